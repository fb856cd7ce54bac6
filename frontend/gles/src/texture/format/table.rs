//! The one table of internal formats: the pixels that fill each, and how a driver stores it.

use tilepipe_pipe::Format::{self, *};

use crate::gl::{self, *};

/// What a context must have to know a format, or to draw to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    Es3,
    Extension(&'static str),
    /// No context has it.
    Never,
}

use Needs::{Es3, Never, Nothing};

const HALF_TARGETS: Needs = Needs::Extension("GL_EXT_color_buffer_half_float");
const FLOAT_TARGETS: Needs = Needs::Extension("GL_EXT_color_buffer_float");
pub(super) const S3TC: Needs = Needs::Extension("GL_EXT_texture_compression_s3tc");
pub(super) const S3TC_SRGB: Needs = Needs::Extension("GL_EXT_texture_compression_s3tc_srgb");
const ASTC: Needs = Needs::Extension("GL_KHR_texture_compression_astc_ldr");

/// An internal format.
pub(crate) struct Row {
    /// Its sized name, or `GL_NONE` if it has none.
    pub name: u32,
    /// The format of the pixels that fill it, or `GL_NONE` if it is compressed.
    pub base: u32,
    /// The types of those pixels. The first has the bits of `stored`, less what pads a texel.
    pub types: &'static [u32],
    pub stored: Format,
    pub as_texture: Needs,
    /// For a renderbuffer too.
    pub as_target: Needs,
}

const fn row(
    name: u32,
    base: u32,
    types: &'static [u32],
    stored: Format,
    needs: [Needs; 2],
) -> Row {
    Row { name, base, types, stored, as_texture: needs[0], as_target: needs[1] }
}

const fn compressed(name: u32, stored: Format, as_texture: Needs) -> Row {
    Row { name, base: NONE, types: &[], stored, as_texture, as_target: Never }
}

const ALWAYS: [Needs; 2] = [Nothing, Nothing];
const ALWAYS_SAMPLED: [Needs; 2] = [Nothing, Never];
const IN_ES3: [Needs; 2] = [Es3, Es3];
const SAMPLED: [Needs; 2] = [Es3, Never];

const U8: u32 = UNSIGNED_BYTE;
const U16: u32 = UNSIGNED_SHORT;
const U32: u32 = UNSIGNED_INT;
const U1010102: u32 = UNSIGNED_INT_2_10_10_10_REV;
const HALF: u32 = HALF_FLOAT;

/// Where two rows have the same pixels first, the earlier one says what those pixels mean.
#[rustfmt::skip]
pub(super) static SIZED: &[Row] = &[
    row(RGBA8,              RGBA,            &[U8],                     Rgba8,      ALWAYS),
    row(RGB8,               RGB,             &[U8],                     Rgbx8,      ALWAYS),
    row(RG8,                RG,              &[U8],                     Rg8,        ALWAYS),
    row(gl::R8,             RED,             &[U8],                     Format::R8, ALWAYS),
    row(BGRA8_EXT,          BGRA_EXT,        &[U8],                     Rgba8,      ALWAYS),
    row(RGB565,             RGB,             &[UNSIGNED_SHORT_5_6_5, U8], Rgb565,   ALWAYS),
    row(RGBA4,              RGBA,            &[UNSIGNED_SHORT_4_4_4_4, U8], Rgba4444, ALWAYS),
    row(RGB5_A1,            RGBA,            &[UNSIGNED_SHORT_5_5_5_1, U8, U1010102], Rgba5551, ALWAYS),
    row(ALPHA8_OES,         ALPHA,           &[U8],                     Format::R8, ALWAYS_SAMPLED),
    row(LUMINANCE8_OES,     LUMINANCE,       &[U8],                     Format::R8, ALWAYS_SAMPLED),
    row(LUMINANCE8_ALPHA8_OES, LUMINANCE_ALPHA, &[U8],                  Rg8,        ALWAYS_SAMPLED),
    row(LUMINANCE4_ALPHA4_OES, LUMINANCE_ALPHA, &[U8],                  Rg8,        ALWAYS_SAMPLED),
    row(RGB10_A2,           RGBA,            &[U1010102],               Rgb10A2,    IN_ES3),
    row(SRGB8_ALPHA8,       RGBA,            &[U8],                     Rgba8Srgb,  IN_ES3),
    row(SRGB8,              RGB,             &[U8],                     Rgba8Srgb,  SAMPLED),
    row(RGBA8_SNORM,        RGBA,            &[BYTE],                   Rgba8Snorm, SAMPLED),
    row(RGB8_SNORM,         RGB,             &[BYTE],                   Rgba8Snorm, SAMPLED),
    row(RG8_SNORM,          RG,              &[BYTE],                   Rg8Snorm,   SAMPLED),
    row(R8_SNORM,           RED,             &[BYTE],                   R8Snorm,    SAMPLED),

    row(RGBA16F,            RGBA,            &[HALF, FLOAT],            Rgba16f,    [Es3, HALF_TARGETS]),
    row(RGB16F,             RGB,             &[HALF, FLOAT],            Rgbx16f,    [Es3, HALF_TARGETS]),
    row(RG16F,              RG,              &[HALF, FLOAT],            Rg16f,      [Es3, HALF_TARGETS]),
    row(R16F,               RED,             &[HALF, FLOAT],            R16f,       [Es3, HALF_TARGETS]),
    row(RGBA32F,            RGBA,            &[FLOAT],                  Rgba32f,    [Es3, FLOAT_TARGETS]),
    row(RGB32F,             RGB,             &[FLOAT],                  Rgba32f,    SAMPLED),
    row(RG32F,              RG,              &[FLOAT],                  Rg32f,      [Es3, FLOAT_TARGETS]),
    row(R32F,               RED,             &[FLOAT],                  R32f,       [Es3, FLOAT_TARGETS]),
    row(R11F_G11F_B10F,     RGB,             &[UNSIGNED_INT_10F_11F_11F_REV, HALF, FLOAT], Rg11fB10f, [Es3, FLOAT_TARGETS]),
    row(RGB9_E5,            RGB,             &[UNSIGNED_INT_5_9_9_9_REV, HALF, FLOAT], Rgb9E5, SAMPLED),

    row(RGBA8UI,            RGBA_INTEGER,    &[U8],                     Rgba8ui,    IN_ES3),
    row(RGB8UI,             RGB_INTEGER,     &[U8],                     Rgba8ui,    SAMPLED),
    row(RG8UI,              RG_INTEGER,      &[U8],                     Rg8ui,      IN_ES3),
    row(R8UI,               RED_INTEGER,     &[U8],                     R8ui,       IN_ES3),
    row(RGBA8I,             RGBA_INTEGER,    &[BYTE],                   Rgba8i,     IN_ES3),
    row(RGB8I,              RGB_INTEGER,     &[BYTE],                   Rgba8i,     SAMPLED),
    row(RG8I,               RG_INTEGER,      &[BYTE],                   Rg8i,       IN_ES3),
    row(R8I,                RED_INTEGER,     &[BYTE],                   R8i,        IN_ES3),
    row(RGBA16UI,           RGBA_INTEGER,    &[U16],                    Rgba16ui,   IN_ES3),
    row(RGB16UI,            RGB_INTEGER,     &[U16],                    Rgba16ui,   SAMPLED),
    row(RG16UI,             RG_INTEGER,      &[U16],                    Rg16ui,     IN_ES3),
    row(R16UI,              RED_INTEGER,     &[U16],                    R16ui,      IN_ES3),
    row(RGBA16I,            RGBA_INTEGER,    &[SHORT],                  Rgba16i,    IN_ES3),
    row(RGB16I,             RGB_INTEGER,     &[SHORT],                  Rgba16i,    SAMPLED),
    row(RG16I,              RG_INTEGER,      &[SHORT],                  Rg16i,      IN_ES3),
    row(R16I,               RED_INTEGER,     &[SHORT],                  R16i,       IN_ES3),
    row(RGBA32UI,           RGBA_INTEGER,    &[U32],                    Rgba32ui,   IN_ES3),
    row(RGB32UI,            RGB_INTEGER,     &[U32],                    Rgba32ui,   SAMPLED),
    row(RG32UI,             RG_INTEGER,      &[U32],                    Rg32ui,     IN_ES3),
    row(R32UI,              RED_INTEGER,     &[U32],                    R32ui,      IN_ES3),
    row(RGBA32I,            RGBA_INTEGER,    &[INT],                    Rgba32i,    IN_ES3),
    row(RGB32I,             RGB_INTEGER,     &[INT],                    Rgba32i,    SAMPLED),
    row(RG32I,              RG_INTEGER,      &[INT],                    Rg32i,      IN_ES3),
    row(R32I,               RED_INTEGER,     &[INT],                    R32i,       IN_ES3),
    row(RGB10_A2UI,         RGBA_INTEGER,    &[U1010102],               Rgb10A2ui,  IN_ES3),

    row(DEPTH_COMPONENT16,  DEPTH_COMPONENT, &[U16, U32],               Z16,        ALWAYS),
    row(DEPTH_COMPONENT24,  DEPTH_COMPONENT, &[U32],                    Z24x8,      ALWAYS),
    row(DEPTH_COMPONENT32F, DEPTH_COMPONENT, &[FLOAT],                  Z32f,       IN_ES3),
    row(DEPTH24_STENCIL8,   DEPTH_STENCIL,   &[UNSIGNED_INT_24_8],      Z24S8,      ALWAYS),
    row(DEPTH32F_STENCIL8,  DEPTH_STENCIL,   &[FLOAT_32_UNSIGNED_INT_24_8_REV], Z32fS8, IN_ES3),
    row(STENCIL_INDEX8,     STENCIL,         &[],                       S8,         [Never, Nothing]),
];

/// The floats of `OES_texture_float` and `OES_texture_half_float` that no row above stands for.
#[rustfmt::skip]
pub(super) static UNSIZED_FLOATS: &[Row] = &[
    row(NONE, ALPHA,           &[HALF],  Rgba16f, ALWAYS_SAMPLED),
    row(NONE, LUMINANCE,       &[HALF],  Rgba16f, ALWAYS_SAMPLED),
    row(NONE, LUMINANCE_ALPHA, &[HALF],  Rgba16f, ALWAYS_SAMPLED),
    row(NONE, ALPHA,           &[FLOAT], Rgba32f, ALWAYS_SAMPLED),
    row(NONE, LUMINANCE,       &[FLOAT], Rgba32f, ALWAYS_SAMPLED),
    row(NONE, LUMINANCE_ALPHA, &[FLOAT], Rgba32f, ALWAYS_SAMPLED),
];

#[rustfmt::skip]
pub(super) static COMPRESSED: &[Row] = &[
    compressed(ETC1_RGB8_OES,                             Etc1,          Nothing),
    compressed(COMPRESSED_R11_EAC,                        EacR11,        Es3),
    compressed(COMPRESSED_SIGNED_R11_EAC,                 EacR11Snorm,   Es3),
    compressed(COMPRESSED_RG11_EAC,                       EacRg11,       Es3),
    compressed(COMPRESSED_SIGNED_RG11_EAC,                EacRg11Snorm,  Es3),
    compressed(COMPRESSED_RGB8_ETC2,                      Etc2Rgb,       Es3),
    compressed(COMPRESSED_SRGB8_ETC2,                     Etc2RgbSrgb,   Es3),
    compressed(COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2,  Etc2Rgba1,     Es3),
    compressed(COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, Etc2Rgba1Srgb, Es3),
    compressed(COMPRESSED_RGBA8_ETC2_EAC,                 Etc2Rgba,      Es3),
    compressed(COMPRESSED_SRGB8_ALPHA8_ETC2_EAC,          Etc2RgbaSrgb,  Es3),
    compressed(COMPRESSED_RGB_S3TC_DXT1_EXT,              Dxt1Rgb,       S3TC),
    compressed(COMPRESSED_RGBA_S3TC_DXT1_EXT,             Dxt1Rgba,      S3TC),
    compressed(COMPRESSED_RGBA_S3TC_DXT3_EXT,             Dxt3,          S3TC),
    compressed(COMPRESSED_RGBA_S3TC_DXT5_EXT,             Dxt5,          S3TC),
    compressed(COMPRESSED_SRGB_S3TC_DXT1_EXT,             Dxt1RgbSrgb,   S3TC_SRGB),
    compressed(COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT,       Dxt1RgbaSrgb,  S3TC_SRGB),
    compressed(COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT,       Dxt3Srgb,      S3TC_SRGB),
    compressed(COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT,       Dxt5Srgb,      S3TC_SRGB),
    compressed(COMPRESSED_RGBA_ASTC_4x4_KHR,              Astc4x4,       ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR,      Astc4x4Srgb,   ASTC),
    compressed(COMPRESSED_RGBA_ASTC_5x4_KHR,              Astc5x4,       ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_5x4_KHR,      Astc5x4Srgb,   ASTC),
    compressed(COMPRESSED_RGBA_ASTC_5x5_KHR,              Astc5x5,       ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_5x5_KHR,      Astc5x5Srgb,   ASTC),
    compressed(COMPRESSED_RGBA_ASTC_6x5_KHR,              Astc6x5,       ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_6x5_KHR,      Astc6x5Srgb,   ASTC),
    compressed(COMPRESSED_RGBA_ASTC_6x6_KHR,              Astc6x6,       ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_6x6_KHR,      Astc6x6Srgb,   ASTC),
    compressed(COMPRESSED_RGBA_ASTC_8x5_KHR,              Astc8x5,       ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_8x5_KHR,      Astc8x5Srgb,   ASTC),
    compressed(COMPRESSED_RGBA_ASTC_8x6_KHR,              Astc8x6,       ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_8x6_KHR,      Astc8x6Srgb,   ASTC),
    compressed(COMPRESSED_RGBA_ASTC_8x8_KHR,              Astc8x8,       ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_8x8_KHR,      Astc8x8Srgb,   ASTC),
    compressed(COMPRESSED_RGBA_ASTC_10x5_KHR,             Astc10x5,      ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_10x5_KHR,     Astc10x5Srgb,  ASTC),
    compressed(COMPRESSED_RGBA_ASTC_10x6_KHR,             Astc10x6,      ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_10x6_KHR,     Astc10x6Srgb,  ASTC),
    compressed(COMPRESSED_RGBA_ASTC_10x8_KHR,             Astc10x8,      ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_10x8_KHR,     Astc10x8Srgb,  ASTC),
    compressed(COMPRESSED_RGBA_ASTC_10x10_KHR,            Astc10x10,     ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_10x10_KHR,    Astc10x10Srgb, ASTC),
    compressed(COMPRESSED_RGBA_ASTC_12x10_KHR,            Astc12x10,     ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_12x10_KHR,    Astc12x10Srgb, ASTC),
    compressed(COMPRESSED_RGBA_ASTC_12x12_KHR,            Astc12x12,     ASTC),
    compressed(COMPRESSED_SRGB8_ALPHA8_ASTC_12x12_KHR,    Astc12x12Srgb, ASTC),
];
