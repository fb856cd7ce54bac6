//! The one table of texel formats.

use super::ChannelType::{Float, Signed, Snorm, Srgb, Unorm, Unsigned};
use super::{Block, Codec, FormatInfo};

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
    Etc1 = FormatInfo::compressed(Codec::Etc1, Block { width: 4, height: 4, bytes: 8 });
}
