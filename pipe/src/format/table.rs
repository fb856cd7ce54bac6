//! The one table of texel formats.

use super::ChannelType::{Float, Signed, Snorm, Srgb, Unorm, Unsigned};
use super::{Codec, FormatInfo};

/// Each row is a name, then how it is stored.
macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident = $info:expr;)*) => {
        /// What a texel holds; [`Format::info`] says how. Missing colour channels read as 0, and a
        /// missing alpha as 1; a depth reads as `(depth, 0, 0, 1)`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Format {
            $($(#[$doc])* $name,)*
        }

        static ROWS: [FormatInfo; Format::ALL.len()] = [$($info.checked()),*];

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its row of the table.
            #[inline(always)]
            pub const fn info(self) -> &'static FormatInfo {
                &ROWS[self as usize]
            }

            /// As it is spelled here, and in captures.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            /// Compiles `task` once for each row, in which the layout is then a constant.
            #[inline(always)]
            pub(crate) fn specialized<T: RowTask>(self, task: T) -> T::Output {
                match self {
                    $(Self::$name => task.run(const { &$info }),)*
                }
            }
        }
    };
}

/// Work for [`Format::specialized`]. A closure could not be forced inline.
pub(crate) trait RowTask {
    type Output;
    fn run(self, info: &'static FormatInfo) -> Self::Output;
}

formats! {
    /// Four bytes, red first.
    Rgba8 = FormatInfo::array(Unorm, 8, 4);
    /// [`Format::Rgba8`] whose fourth byte is ignored.
    Rgbx8 = FormatInfo::packed(Unorm, 4, [(0, 8), (8, 8), (16, 8), (0, 0)]);
    /// One word, red in the top bits.
    Rgb565 = FormatInfo::packed(Unorm, 2, [(11, 5), (5, 6), (0, 5), (0, 0)]);
    /// One word, red in the top bits.
    Rgba4444 = FormatInfo::packed(Unorm, 2, [(12, 4), (8, 4), (4, 4), (0, 4)]);
    /// One word, red in the top bits.
    Rgba5551 = FormatInfo::packed(Unorm, 2, [(11, 5), (6, 5), (1, 5), (0, 1)]);
    /// One byte.
    R8 = FormatInfo::array(Unorm, 8, 1);
    /// Two bytes.
    Rg8 = FormatInfo::array(Unorm, 8, 2);
    /// Four half floats.
    Rgba16f = FormatInfo::array(Float, 16, 4);
    /// Four floats.
    Rgba32f = FormatInfo::array(Float, 32, 4);
    /// A 16-bit depth.
    Z16 = FormatInfo::depth(Unorm, 2, (0, 16));
    /// A depth in the top 24 bits of a word.
    Z24x8 = FormatInfo::depth(Unorm, 4, (8, 24));
    /// A depth in the top 24 bits of a word, and stencil in the rest.
    Z24S8 = FormatInfo::depth(Unorm, 4, (8, 24)).with_stencil();
    /// One byte of stencil.
    S8 = FormatInfo::depth(Unorm, 1, (0, 0)).with_stencil();
    /// Four bytes, of which all but alpha are on the sRGB curve.
    Rgba8Srgb = FormatInfo::array(Srgb, 8, 4);
    /// Four signed bytes, for -1 to 1.
    Rgba8Snorm = FormatInfo::array(Snorm, 8, 4);
    /// Four bytes, as integers.
    Rgba8ui = FormatInfo::array(Unsigned, 8, 4);
    /// Two signed integers of 16 bits.
    Rg16i = FormatInfo::array(Signed, 16, 2);
    /// One word, red in the bottom bits.
    Rgb10A2 = FormatInfo::packed(Unorm, 4, [(0, 10), (10, 10), (20, 10), (30, 2)]);
    /// Three floats without signs in one word, red in the bottom bits.
    Rg11fB10f = FormatInfo::packed(Float, 4, [(0, 11), (11, 11), (22, 10), (0, 0)]);
    /// One half float.
    R16f = FormatInfo::array(Float, 16, 1);
    /// A word that starts with stencil, then a float depth.
    Z32fS8 = FormatInfo::depth(Float, 8, (32, 32)).with_stencil();
    /// Ericsson's texture compression.
    Etc1 = FormatInfo::compressed(Codec::Etc1, Unorm, [4, 4]);
    /// One signed byte, for -1 to 1.
    R8Snorm = FormatInfo::array(Snorm, 8, 1);
    /// Two signed bytes, for -1 to 1.
    Rg8Snorm = FormatInfo::array(Snorm, 8, 2);
    /// One channel of 16 bits, for 0 to 1.
    R16 = FormatInfo::array(Unorm, 16, 1);
    /// Two channels of 16 bits, for 0 to 1.
    Rg16 = FormatInfo::array(Unorm, 16, 2);
    /// One channel of 16 bits, for -1 to 1.
    R16Snorm = FormatInfo::array(Snorm, 16, 1);
    /// Two channels of 16 bits, for -1 to 1.
    Rg16Snorm = FormatInfo::array(Snorm, 16, 2);
    /// Two half floats.
    Rg16f = FormatInfo::array(Float, 16, 2);
    /// One float.
    R32f = FormatInfo::array(Float, 32, 1);
    /// Two floats.
    Rg32f = FormatInfo::array(Float, 32, 2);
    /// One signed integer of 8 bits.
    R8i = FormatInfo::array(Signed, 8, 1);
    /// Two signed integers of 8 bits.
    Rg8i = FormatInfo::array(Signed, 8, 2);
    /// Four signed integers of 8 bits.
    Rgba8i = FormatInfo::array(Signed, 8, 4);
    /// One signed integer of 16 bits.
    R16i = FormatInfo::array(Signed, 16, 1);
    /// Four signed integers of 16 bits.
    Rgba16i = FormatInfo::array(Signed, 16, 4);
    /// One signed integer of 32 bits.
    R32i = FormatInfo::array(Signed, 32, 1);
    /// Two signed integers of 32 bits.
    Rg32i = FormatInfo::array(Signed, 32, 2);
    /// Four signed integers of 32 bits.
    Rgba32i = FormatInfo::array(Signed, 32, 4);
    /// One unsigned integer of 8 bits.
    R8ui = FormatInfo::array(Unsigned, 8, 1);
    /// Two unsigned integers of 8 bits.
    Rg8ui = FormatInfo::array(Unsigned, 8, 2);
    /// One unsigned integer of 16 bits.
    R16ui = FormatInfo::array(Unsigned, 16, 1);
    /// Two unsigned integers of 16 bits.
    Rg16ui = FormatInfo::array(Unsigned, 16, 2);
    /// Four unsigned integers of 16 bits.
    Rgba16ui = FormatInfo::array(Unsigned, 16, 4);
    /// One unsigned integer of 32 bits.
    R32ui = FormatInfo::array(Unsigned, 32, 1);
    /// Two unsigned integers of 32 bits.
    Rg32ui = FormatInfo::array(Unsigned, 32, 2);
    /// Four unsigned integers of 32 bits.
    Rgba32ui = FormatInfo::array(Unsigned, 32, 4);
    /// [`Format::Rgb10A2`], as integers.
    Rgb10A2ui = FormatInfo::packed(Unsigned, 4, [(0, 10), (10, 10), (20, 10), (30, 2)]);
    /// [`Format::Rgba16f`] whose fourth half is ignored.
    Rgbx16f = FormatInfo::packed(Float, 8, [(0, 16), (16, 16), (32, 16), (0, 0)]);
    /// Four channels of 16 bits, for 0 to 1.
    Rgba16 = FormatInfo::array(Unorm, 16, 4);
    /// [`Format::Rgba16`] whose fourth channel is ignored.
    Rgbx16 = FormatInfo::packed(Unorm, 8, [(0, 16), (16, 16), (32, 16), (0, 0)]);
    /// Four channels of 16 bits, for -1 to 1.
    Rgba16Snorm = FormatInfo::array(Snorm, 16, 4);
    /// [`Format::Rgba32f`] whose fourth float is ignored.
    Rgbx32f = FormatInfo::packed(Float, 16, [(0, 32), (32, 32), (64, 32), (0, 0)]);
    /// [`Format::Rgba8Srgb`] whose fourth byte is ignored.
    Rgbx8Srgb = FormatInfo::packed(Srgb, 4, [(0, 8), (8, 8), (16, 8), (0, 0)]);
    /// A float depth.
    Z32f = FormatInfo::depth(Float, 4, (0, 32));
    /// Three mantissas of nine bits, red in the bottom bits, and the exponent that they share.
    Rgb9E5 = FormatInfo::compressed(Codec::SharedExponent, Float, [1, 1]);
    /// ETC2, opaque.
    Etc2Rgb = FormatInfo::compressed(Codec::Etc2, Unorm, [4, 4]);
    /// The same, on the sRGB curve.
    Etc2RgbSrgb = FormatInfo::compressed(Codec::Etc2, Srgb, [4, 4]);
    /// ETC2, with one bit of alpha.
    Etc2Rgba1 = FormatInfo::compressed(Codec::Etc2Cutout, Unorm, [4, 4]);
    /// The same, on the sRGB curve.
    Etc2Rgba1Srgb = FormatInfo::compressed(Codec::Etc2Cutout, Srgb, [4, 4]);
    /// ETC2, with EAC for alpha.
    Etc2Rgba = FormatInfo::compressed(Codec::Etc2Eac, Unorm, [4, 4]);
    /// The same, on the sRGB curve.
    Etc2RgbaSrgb = FormatInfo::compressed(Codec::Etc2Eac, Srgb, [4, 4]);
    /// One channel of EAC.
    EacR11 = FormatInfo::compressed(Codec::Eac, Unorm, [4, 4]);
    /// The same, for -1 to 1.
    EacR11Snorm = FormatInfo::compressed(Codec::Eac, Snorm, [4, 4]);
    /// Two channels of EAC.
    EacRg11 = FormatInfo::compressed(Codec::EacPair, Unorm, [4, 4]);
    /// The same, for -1 to 1.
    EacRg11Snorm = FormatInfo::compressed(Codec::EacPair, Snorm, [4, 4]);
    /// S3TC, opaque.
    Dxt1Rgb = FormatInfo::compressed(Codec::Dxt1, Unorm, [4, 4]);
    /// The same, on the sRGB curve.
    Dxt1RgbSrgb = FormatInfo::compressed(Codec::Dxt1, Srgb, [4, 4]);
    /// S3TC, with one bit of alpha.
    Dxt1Rgba = FormatInfo::compressed(Codec::Dxt1Cutout, Unorm, [4, 4]);
    /// The same, on the sRGB curve.
    Dxt1RgbaSrgb = FormatInfo::compressed(Codec::Dxt1Cutout, Srgb, [4, 4]);
    /// S3TC, with four bits of alpha.
    Dxt3 = FormatInfo::compressed(Codec::Dxt3, Unorm, [4, 4]);
    /// The same, on the sRGB curve.
    Dxt3Srgb = FormatInfo::compressed(Codec::Dxt3, Srgb, [4, 4]);
    /// S3TC, with interpolated alpha.
    Dxt5 = FormatInfo::compressed(Codec::Dxt5, Unorm, [4, 4]);
    /// The same, on the sRGB curve.
    Dxt5Srgb = FormatInfo::compressed(Codec::Dxt5, Srgb, [4, 4]);
    /// ASTC, at 8.00 bits a texel.
    Astc4x4 = FormatInfo::compressed(Codec::Astc, Unorm, [4, 4]);
    /// The same, on the sRGB curve.
    Astc4x4Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [4, 4]);
    /// ASTC, at 6.40 bits a texel.
    Astc5x4 = FormatInfo::compressed(Codec::Astc, Unorm, [5, 4]);
    /// The same, on the sRGB curve.
    Astc5x4Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [5, 4]);
    /// ASTC, at 5.12 bits a texel.
    Astc5x5 = FormatInfo::compressed(Codec::Astc, Unorm, [5, 5]);
    /// The same, on the sRGB curve.
    Astc5x5Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [5, 5]);
    /// ASTC, at 4.27 bits a texel.
    Astc6x5 = FormatInfo::compressed(Codec::Astc, Unorm, [6, 5]);
    /// The same, on the sRGB curve.
    Astc6x5Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [6, 5]);
    /// ASTC, at 3.56 bits a texel.
    Astc6x6 = FormatInfo::compressed(Codec::Astc, Unorm, [6, 6]);
    /// The same, on the sRGB curve.
    Astc6x6Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [6, 6]);
    /// ASTC, at 3.20 bits a texel.
    Astc8x5 = FormatInfo::compressed(Codec::Astc, Unorm, [8, 5]);
    /// The same, on the sRGB curve.
    Astc8x5Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [8, 5]);
    /// ASTC, at 2.67 bits a texel.
    Astc8x6 = FormatInfo::compressed(Codec::Astc, Unorm, [8, 6]);
    /// The same, on the sRGB curve.
    Astc8x6Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [8, 6]);
    /// ASTC, at 2.00 bits a texel.
    Astc8x8 = FormatInfo::compressed(Codec::Astc, Unorm, [8, 8]);
    /// The same, on the sRGB curve.
    Astc8x8Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [8, 8]);
    /// ASTC, at 2.56 bits a texel.
    Astc10x5 = FormatInfo::compressed(Codec::Astc, Unorm, [10, 5]);
    /// The same, on the sRGB curve.
    Astc10x5Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [10, 5]);
    /// ASTC, at 2.13 bits a texel.
    Astc10x6 = FormatInfo::compressed(Codec::Astc, Unorm, [10, 6]);
    /// The same, on the sRGB curve.
    Astc10x6Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [10, 6]);
    /// ASTC, at 1.60 bits a texel.
    Astc10x8 = FormatInfo::compressed(Codec::Astc, Unorm, [10, 8]);
    /// The same, on the sRGB curve.
    Astc10x8Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [10, 8]);
    /// ASTC, at 1.28 bits a texel.
    Astc10x10 = FormatInfo::compressed(Codec::Astc, Unorm, [10, 10]);
    /// The same, on the sRGB curve.
    Astc10x10Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [10, 10]);
    /// ASTC, at 1.07 bits a texel.
    Astc12x10 = FormatInfo::compressed(Codec::Astc, Unorm, [12, 10]);
    /// The same, on the sRGB curve.
    Astc12x10Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [12, 10]);
    /// ASTC, at 0.89 bits a texel.
    Astc12x12 = FormatInfo::compressed(Codec::Astc, Unorm, [12, 12]);
    /// The same, on the sRGB curve.
    Astc12x12Srgb = FormatInfo::compressed(Codec::Astc, Srgb, [12, 12]);
}
