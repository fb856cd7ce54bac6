//! Reading, writing, clearing and copying texels. A texel is the start of a byte slice.
//!
//! Formats whose arithmetic is [`Arithmetic::Bytes`] all go through four bytes, red first. An
//! integer travels as the float with its bits. A compressed block reads as its first texel, and
//! cannot be written unless that is all it has.

use super::channel;
use super::codec::shared_exponent;
use super::number::{clamp, from_unorm8, head, to_unorm, to_unorm8};
use crate::format::RowTask;
use crate::{Arithmetic, Blend, ChannelType, Clear, Codec, Field, Format, FormatInfo, Layout};

/// A texel as one number.
#[inline(always)]
pub(super) fn load(info: &FormatInfo, texel: &[u8]) -> u128 {
    match info.block.bytes {
        1 => texel[0].into(),
        2 => u16::from_le_bytes(head(texel)).into(),
        4 => u32::from_le_bytes(head(texel)).into(),
        8 => u64::from_le_bytes(head(texel)).into(),
        _ => u128::from_le_bytes(head(texel)),
    }
}

#[inline(always)]
pub(super) fn store(info: &FormatInfo, bits: u128, texel: &mut [u8]) {
    let bytes = bits.to_le_bytes();
    match info.block.bytes {
        1 => texel[0] = bytes[0],
        2 => texel[..2].copy_from_slice(&bytes[..2]),
        4 => texel[..4].copy_from_slice(&bytes[..4]),
        8 => texel[..8].copy_from_slice(&bytes[..8]),
        _ => texel[..16].copy_from_slice(&bytes),
    }
}

#[inline(always)]
fn extract(bits: u128, field: Field) -> u32 {
    (bits >> field.shift) as u32 & field.largest()
}

/// `array::from_fn` is not always inlined, and the layout would then not be a constant.
macro_rules! each_channel {
    (|$index:ident| $value:expr) => {
        [
            {
                let $index = 0;
                $value
            },
            {
                let $index = 1;
                $value
            },
            {
                let $index = 2;
                $value
            },
            {
                let $index = 3;
                $value
            },
        ]
    };
}

#[inline(always)]
fn type_of(info: &FormatInfo, channel: usize) -> ChannelType {
    if (info.channel_type, channel) == (ChannelType::Srgb, 3) {
        ChannelType::Unorm
    } else {
        info.channel_type
    }
}

#[inline(always)]
fn store_color(info: &FormatInfo, fields: [Field; 4], values: [u32; 4], texel: &mut [u8]) {
    let [red, green, blue, alpha] =
        each_channel!(|index| u128::from(values[index]) << fields[index].shift);
    store(info, red | green | blue | alpha | !info.used_bits(), texel);
}

/// Reads a texel whose arithmetic is in bytes.
struct ToBytes<'a>(&'a [u8]);

impl RowTask for ToBytes<'_> {
    type Output = Option<[u8; 4]>;

    #[inline(always)]
    fn run(self, info: &'static FormatInfo) -> Self::Output {
        let (Arithmetic::Bytes, Layout::Color(fields)) = (info.arithmetic, info.layout) else {
            return None;
        };
        let bits = load(info, self.0);
        Some(each_channel!(|index| match fields[index] {
            Field { bits: 0, .. } if index < 3 => 0,
            field => channel::widen(field, extract(bits, field)),
        }))
    }
}

/// Writes such a texel, and says whether it was one.
struct FromBytes<'a>([u8; 4], &'a mut [u8]);

impl RowTask for FromBytes<'_> {
    type Output = bool;

    #[inline(always)]
    fn run(self, info: &'static FormatInfo) -> bool {
        let (Arithmetic::Bytes, Layout::Color(fields)) = (info.arithmetic, info.layout) else {
            return false;
        };
        store_color(
            info,
            fields,
            each_channel!(|index| channel::narrow(fields[index], self.0[index])),
            self.1,
        );
        true
    }
}

/// Reads any other texel.
struct ToFloats<'a>(&'a [u8]);

impl RowTask for ToFloats<'_> {
    type Output = [f32; 4];

    #[inline(always)]
    fn run(self, info: &'static FormatInfo) -> [f32; 4] {
        let bits = load(info, self.0);
        match info.layout {
            Layout::Color(fields) => each_channel!(|index| match fields[index] {
                Field { bits: 0, .. } if index < 3 => 0.0,
                Field { bits: 0, .. } => f32::from_bits(info.arithmetic.one()),
                field => channel::decode(type_of(info, index), field, extract(bits, field)),
            }),
            Layout::DepthStencil { depth: Field { bits: 0, .. }, .. } => {
                [self.0[0], 0, 0, 255].map(from_unorm8)
            }
            Layout::DepthStencil { depth, .. } => {
                [channel::decode(info.channel_type, depth, extract(bits, depth)), 0.0, 0.0, 1.0]
            }
            Layout::Compressed(_) => unreachable!("a block is decoded first"),
        }
    }
}

/// Writes any other colour.
struct FromFloats<'a>([f32; 4], &'a mut [u8]);

impl RowTask for FromFloats<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, info: &'static FormatInfo) {
        let Layout::Color(fields) = info.layout else { return };
        let values = each_channel!(|index| match fields[index] {
            Field { bits: 0, .. } => 0,
            field => channel::encode(type_of(info, index), field, self.0[index]),
        });
        store_color(info, fields, values, self.1);
    }
}

impl Arithmetic {
    /// The bits of 1 as a shader sees it.
    #[inline(always)]
    pub const fn one(self) -> u32 {
        match self {
            Self::Bytes | Self::Floats => 1f32.to_bits(),
            Self::Integers => 1,
        }
    }
}

impl Format {
    /// A texel as four bytes.
    #[inline(always)]
    pub fn unpack8(self, texel: &[u8]) -> [u8; 4] {
        #[inline(never)]
        fn convert(format: Format, texel: &[u8]) -> [u8; 4] {
            format
                .specialized(ToBytes(texel))
                .unwrap_or_else(|| format.unpack_wide(texel).map(to_unorm8))
        }
        if self.is_four_bytes() {
            (u32::from_le_bytes(head(texel)) | self.ignored_bits()).to_le_bytes()
        } else {
            convert(self, texel)
        }
    }

    /// Stores four bytes as a texel.
    #[inline(always)]
    pub fn pack8(self, color: [u8; 4], texel: &mut [u8]) {
        #[inline(never)]
        fn convert(format: Format, color: [u8; 4], texel: &mut [u8]) {
            if !format.specialized(FromBytes(color, texel)) {
                format.pack_wide(color.map(from_unorm8), texel);
            }
        }
        if self.is_four_bytes() {
            let word = u32::from_le_bytes(color) | self.ignored_bits();
            texel[..4].copy_from_slice(&word.to_le_bytes());
        } else {
            convert(self, color, texel);
        }
    }

    /// Of a format that [`Format::is_four_bytes`].
    #[inline(always)]
    fn ignored_bits(self) -> u32 {
        if self.color_bits()[3] == 0 { 0xff << 24 } else { 0 }
    }

    /// A texel as floats. This is also what a framebuffer fetch reads, from sample 0.
    #[inline]
    pub fn unpack(self, texel: &[u8]) -> [f32; 4] {
        match self.info().arithmetic {
            Arithmetic::Bytes => self.unpack8(texel).map(from_unorm8),
            Arithmetic::Floats | Arithmetic::Integers => self.unpack_wide(texel),
        }
    }

    /// Stores floats as a texel. Every NaN is stored as the same NaN.
    #[inline]
    pub fn pack(self, color: [f32; 4], texel: &mut [u8]) {
        match self.info().arithmetic {
            Arithmetic::Bytes => self.pack8(color.map(to_unorm8), texel),
            Arithmetic::Floats | Arithmetic::Integers => self.pack_wide(color, texel),
        }
    }

    fn unpack_wide(self, texel: &[u8]) -> [f32; 4] {
        if self.is_compressed() {
            return self.unpack_at(texel, 0, 0);
        }
        self.specialized(ToFloats(texel))
    }

    fn pack_wide(self, color: [f32; 4], texel: &mut [u8]) {
        match self.info().layout {
            Layout::Color(_) => self.specialized(FromFloats(color, texel)),
            Layout::DepthStencil { depth: Field { bits: 0, .. }, .. } => {
                texel[0] = to_unorm8(color[0])
            }
            Layout::DepthStencil { .. } => self.store_depth(self.quantize_depth(color[0]), texel),
            Layout::Compressed(Codec::SharedExponent) => {
                store(self.info(), shared_exponent::encode(color).into(), texel);
            }
            Layout::Compressed(_) => {}
        }
    }

    /// Whether its depth is a float, which is stored and compared as its bits.
    #[inline]
    pub const fn has_float_depth(self) -> bool {
        !self.is_color() && matches!(self.info().channel_type, ChannelType::Float)
    }

    /// The stored value of depth 1.
    #[inline]
    pub const fn largest_depth(self) -> u32 {
        if self.has_float_depth() { 1f32.to_bits() } else { self.depth_field().largest() }
    }

    /// A depth, clamped to [0, 1], as the integer that this format stores and compares.
    #[inline]
    pub fn quantize_depth(self, depth: f32) -> u32 {
        if self.has_float_depth() {
            clamp(depth, 0.0, 1.0).abs().to_bits()
        } else {
            to_unorm(depth, self.depth_field().largest())
        }
    }

    /// The depth in a texel of a format that has one.
    #[inline]
    pub fn load_depth(self, texel: &[u8]) -> u32 {
        extract(load(self.info(), texel), self.depth_field())
    }

    /// Replaces the depth in a texel, and keeps its stencil.
    #[inline]
    pub fn store_depth(self, depth: u32, texel: &mut [u8]) {
        let (info, field) = (self.info(), self.depth_field());
        let depth = u128::from(depth & field.largest()) << field.shift;
        store(info, load(info, texel) & !field.mask() | depth, texel);
    }

    /// Gives the ignored bits of a run of texels the values that they are read back with.
    pub fn normalize(self, texels: &mut [u8]) {
        struct Normalize<'a>(&'a mut [u8]);

        impl RowTask for Normalize<'_> {
            type Output = ();

            #[inline(always)]
            fn run(self, info: &'static FormatInfo) {
                let used = info.used_bits();
                let ignored = match info.layout {
                    _ if used == info.all_bits() => return,
                    Layout::Color(_) | Layout::Compressed(_) => !used,
                    Layout::DepthStencil { .. } => 0,
                };
                for texel in self.0.chunks_exact_mut(info.block.bytes) {
                    store(info, load(info, texel) & used | ignored, texel);
                }
            }
        }

        self.specialized(Normalize(texels));
    }

    /// Whether [`copy_pixel`] can turn this format into `other`.
    pub fn converts_to(self, other: Self) -> bool {
        let class = |format: Self| match (format.info().layout, format.info().channel_type) {
            (Layout::DepthStencil { .. } | Layout::Compressed(_), _) => None,
            (Layout::Color(_), integer @ (ChannelType::Signed | ChannelType::Unsigned)) => {
                Some(integer)
            }
            (
                Layout::Color(_),
                ChannelType::Unorm | ChannelType::Snorm | ChannelType::Srgb | ChannelType::Float,
            ) => Some(ChannelType::Float),
        };
        self == other || class(self).is_some_and(|own| class(other) == Some(own))
    }
}

impl Clear {
    /// The channels that it clears in a colour target.
    #[inline]
    pub fn mask_of(&self, target: usize) -> u8 {
        if self.skipped_targets >> target & 1 == 0 { self.color_mask } else { 0 }
    }

    /// Whether its mask has every colour channel that the format has.
    #[inline]
    pub fn covers_channels(&self, format: Format) -> bool {
        let mut channels = format.color_bits().into_iter().zip(0..);
        channels.all(|(bits, channel)| bits == 0 || self.color_mask >> channel & 1 != 0)
    }

    /// Clears a texel of a colour target.
    #[inline]
    pub fn color_texel(&self, format: Format, texel: &mut [u8]) {
        let replace = Blend { equations: None, color_mask: self.color_mask };
        replace.write(format, self.color, [0.0; 4], texel);
    }

    /// Clears a texel of the depth image.
    #[inline]
    pub fn depth_texel(&self, format: Format, texel: &mut [u8]) {
        if let Some(depth) = self.depth {
            format.store_depth(format.quantize_depth(depth), texel);
        }
    }

    /// Clears a texel of the stencil image.
    #[inline]
    pub fn stencil_texel(&self, texel: &mut [u8]) {
        texel[0] = self.stencil & self.stencil_mask | texel[0] & !self.stencil_mask;
    }
}

/// Copies one pixel or block, converting its format. `pixel` is exactly its samples, one or four:
/// colours are averaged, and integers, depth and stencil come from the first.
#[inline]
pub fn copy_pixel(from: Format, pixel: &[u8], to: Format, texel: &mut [u8]) {
    let size = from.bytes();
    let sample = |index: usize| &pixel[index * size..][..size];
    let is_averaged = pixel.len() != size && from.is_color();
    match from.info().arithmetic {
        Arithmetic::Bytes if is_averaged => {
            let [a, b, c, d] = [0, 1, 2, 3].map(|index| from.unpack8(sample(index)).map(u16::from));
            to.pack8(std::array::from_fn(|i| ((a[i] + b[i] + c[i] + d[i] + 2) / 4) as u8), texel);
        }
        Arithmetic::Floats if is_averaged => {
            let [a, b, c, d] = [0, 1, 2, 3].map(|index| from.unpack(sample(index)));
            to.pack(std::array::from_fn(|i| ((a[i] + b[i]) + (c[i] + d[i])) * 0.25), texel);
        }
        _ if from == to => texel[..size].copy_from_slice(sample(0)),
        Arithmetic::Bytes => to.pack8(from.unpack8(pixel), texel),
        Arithmetic::Floats | Arithmetic::Integers => to.pack(from.unpack(pixel), texel),
    }
}

/// [`copy_pixel`] for a run of single-sampled pixels that are not compressed.
pub fn convert_pixels(from: Format, pixels: &[u8], to: Format) -> Vec<u8> {
    let pixels = pixels.chunks_exact(from.bytes());
    let mut texels = vec![0; pixels.len() * to.bytes()];
    for (pixel, texel) in pixels.zip(texels.chunks_exact_mut(to.bytes())) {
        copy_pixel(from, pixel, to, texel);
    }
    texels
}

/// Copies a single-sampled pixel to each sample of a pixel of the same format.
#[inline]
pub fn copy_to_samples(texel: &[u8], pixel: &mut [u8]) {
    pixel.chunks_exact_mut(texel.len()).for_each(|sample| sample.copy_from_slice(texel));
}
