//! The internal formats of OpenGL 2.1, any of which takes pixels of any format and type.

use tilepipe_pipe::Format::{self, *};

use super::table::{Needs, Row};
use crate::gl::{self, *};

const fn drawn(name: u32, base: u32, stored: Format) -> Row {
    Row { as_target: Needs::Nothing, ..sampled(name, base, stored) }
}

const fn sampled(name: u32, base: u32, stored: Format) -> Row {
    Row { name, base, types: &[], stored, as_texture: Needs::Nothing, as_target: Needs::Never }
}

const fn stencil(name: u32) -> Row {
    Row { as_texture: Needs::Never, ..drawn(name, STENCIL, S8) }
}

/// `ARB_texture_rg` has these, though the registry gives them to OpenGL 3.0 alone.
const COMPRESSED_RED: u32 = 0x8225;
const COMPRESSED_RG: u32 = 0x8226;

const BYTE: Format = Format::R8;
const WORD: Format = Format::R16;

#[rustfmt::skip]
pub(super) static DESKTOP: &[Row] = &[
    drawn(RGBA,                        RGBA,            Rgba8),
    drawn(RGBA8,                       RGBA,            Rgba8),
    drawn(4,                           RGBA,            Rgba8),
    drawn(RGB,                         RGB,             Rgbx8),
    drawn(RGB8,                        RGB,             Rgbx8),
    drawn(3,                           RGB,             Rgbx8),
    drawn(RGBA2,                       RGBA,            Rgba4444),
    drawn(RGBA4,                       RGBA,            Rgba4444),
    drawn(RGB5_A1,                     RGBA,            Rgba5551),
    drawn(RGB10_A2,                    RGBA,            Rgb10A2),
    drawn(RGBA12,                      RGBA,            Rgba16),
    drawn(RGBA16,                      RGBA,            Rgba16),
    drawn(RGBA16F,                     RGBA,            Rgba16f),
    drawn(RGBA32F,                     RGBA,            Rgba32f),
    drawn(R3_G3_B2,                    RGB,             Rgb565),
    drawn(RGB4,                        RGB,             Rgb565),
    drawn(RGB5,                        RGB,             Rgb565),
    drawn(RGB565,                      RGB,             Rgb565),
    drawn(RGB10,                       RGB,             Rgbx16),
    drawn(RGB12,                       RGB,             Rgbx16),
    drawn(RGB16,                       RGB,             Rgbx16),
    drawn(RGB16F,                      RGB,             Rgbx16f),
    drawn(RGB32F,                      RGB,             Rgbx32f),
    drawn(RG,                          RG,              Rg8),
    drawn(RG8,                         RG,              Rg8),
    drawn(RG16,                        RG,              Rg16),
    drawn(RG16F,                       RG,              Rg16f),
    drawn(RG32F,                       RG,              Rg32f),
    drawn(RED,                         RED,             BYTE),
    drawn(gl::R8,                      RED,             BYTE),
    drawn(gl::R16,                     RED,             WORD),
    drawn(R16F,                        RED,             R16f),
    drawn(R32F,                        RED,             R32f),

    sampled(ALPHA,                     ALPHA,           BYTE),
    sampled(ALPHA4,                    ALPHA,           BYTE),
    sampled(ALPHA8,                    ALPHA,           BYTE),
    sampled(ALPHA12,                   ALPHA,           WORD),
    sampled(ALPHA16,                   ALPHA,           WORD),
    sampled(ALPHA16F_ARB,              ALPHA,           R16f),
    sampled(ALPHA32F_ARB,              ALPHA,           R32f),
    sampled(1,                         LUMINANCE,       BYTE),
    sampled(LUMINANCE,                 LUMINANCE,       BYTE),
    sampled(LUMINANCE4,                LUMINANCE,       BYTE),
    sampled(LUMINANCE8,                LUMINANCE,       BYTE),
    sampled(LUMINANCE12,               LUMINANCE,       WORD),
    sampled(LUMINANCE16,               LUMINANCE,       WORD),
    sampled(LUMINANCE16F_ARB,          LUMINANCE,       R16f),
    sampled(LUMINANCE32F_ARB,          LUMINANCE,       R32f),
    sampled(2,                         LUMINANCE_ALPHA, Rg8),
    sampled(LUMINANCE_ALPHA,           LUMINANCE_ALPHA, Rg8),
    sampled(LUMINANCE4_ALPHA4,         LUMINANCE_ALPHA, Rg8),
    sampled(LUMINANCE6_ALPHA2,         LUMINANCE_ALPHA, Rg8),
    sampled(LUMINANCE8_ALPHA8,         LUMINANCE_ALPHA, Rg8),
    sampled(LUMINANCE12_ALPHA4,        LUMINANCE_ALPHA, Rg16),
    sampled(LUMINANCE12_ALPHA12,       LUMINANCE_ALPHA, Rg16),
    sampled(LUMINANCE16_ALPHA16,       LUMINANCE_ALPHA, Rg16),
    sampled(LUMINANCE_ALPHA16F_ARB,    LUMINANCE_ALPHA, Rg16f),
    sampled(LUMINANCE_ALPHA32F_ARB,    LUMINANCE_ALPHA, Rg32f),
    sampled(INTENSITY,                 INTENSITY,       BYTE),
    sampled(INTENSITY4,                INTENSITY,       BYTE),
    sampled(INTENSITY8,                INTENSITY,       BYTE),
    sampled(INTENSITY12,               INTENSITY,       WORD),
    sampled(INTENSITY16,               INTENSITY,       WORD),
    sampled(INTENSITY16F_ARB,          INTENSITY,       R16f),
    sampled(INTENSITY32F_ARB,          INTENSITY,       R32f),

    // Only samples have the sRGB curve; see `TexelFormat::sampled`.
    drawn(SRGB,                        RGB,             Rgbx8),
    drawn(SRGB8,                       RGB,             Rgbx8),
    drawn(SRGB_ALPHA,                  RGBA,            Rgba8),
    drawn(SRGB8_ALPHA8,                RGBA,            Rgba8),
    sampled(SLUMINANCE,                LUMINANCE,       Rgbx8),
    sampled(SLUMINANCE8,               LUMINANCE,       Rgbx8),
    sampled(SLUMINANCE_ALPHA,          LUMINANCE_ALPHA, Rgba8),
    sampled(SLUMINANCE8_ALPHA8,        LUMINANCE_ALPHA, Rgba8),

    drawn(DEPTH_COMPONENT,             DEPTH_COMPONENT, Z24x8),
    drawn(DEPTH_COMPONENT16,           DEPTH_COMPONENT, Z16),
    drawn(DEPTH_COMPONENT24,           DEPTH_COMPONENT, Z24x8),
    drawn(DEPTH_COMPONENT32,           DEPTH_COMPONENT, Z24x8),
    drawn(DEPTH_STENCIL,               DEPTH_STENCIL,   Z24S8),
    drawn(DEPTH24_STENCIL8,            DEPTH_STENCIL,   Z24S8),
    drawn(DEPTH_COMPONENT32F,          DEPTH_COMPONENT, Z32f),
    drawn(DEPTH32F_STENCIL8,           DEPTH_STENCIL,   Z32fS8),
    stencil(STENCIL_INDEX),
    stencil(STENCIL_INDEX1),
    stencil(STENCIL_INDEX4),
    stencil(STENCIL_INDEX8),
    stencil(STENCIL_INDEX16),
];

/// The formats that leave the compression to us, as they are stored without any.
#[rustfmt::skip]
pub(super) static GENERIC: &[Row] = &[
    sampled(COMPRESSED_RGB,              RGB,             Rgbx8),
    sampled(COMPRESSED_RGBA,             RGBA,            Rgba8),
    sampled(COMPRESSED_RED,              RED,             BYTE),
    sampled(COMPRESSED_RG,               RG,              Rg8),
    sampled(COMPRESSED_ALPHA,            ALPHA,           BYTE),
    sampled(COMPRESSED_LUMINANCE,        LUMINANCE,       BYTE),
    sampled(COMPRESSED_LUMINANCE_ALPHA,  LUMINANCE_ALPHA, Rg8),
    sampled(COMPRESSED_INTENSITY,        INTENSITY,       BYTE),
    sampled(COMPRESSED_SRGB,             RGB,             Rgbx8),
    sampled(COMPRESSED_SRGB_ALPHA,       RGBA,            Rgba8),
    sampled(COMPRESSED_SLUMINANCE,       LUMINANCE,       Rgbx8),
    sampled(COMPRESSED_SLUMINANCE_ALPHA, LUMINANCE_ALPHA, Rgba8),
];

/// What an internal format stands for in a texture that can hold blocks.
pub(super) fn with_blocks(name: u32) -> u32 {
    match name {
        COMPRESSED_RGB => COMPRESSED_RGB_S3TC_DXT1_EXT,
        COMPRESSED_RGBA => COMPRESSED_RGBA_S3TC_DXT5_EXT,
        COMPRESSED_SRGB => COMPRESSED_SRGB_S3TC_DXT1_EXT,
        COMPRESSED_SRGB_ALPHA => COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT,
        _ => name,
    }
}
