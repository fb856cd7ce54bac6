//! Reading, writing, clearing and copying texels. A texel is the start of a byte slice.
//!
//! Formats of at most eight bits a channel all go through four bytes, red first.

use half::f16;

use super::number::{from_unorm8, head, to_unorm, to_unorm8};
use crate::{Blend, Clear, Format};

/// The bits of each channel of a format that is one word, from the top.
type Widths = [u32; 4];
const RGB565: Widths = [5, 6, 5, 0];
const RGBA4444: Widths = [4; 4];
const RGBA5551: Widths = [5, 5, 5, 1];

#[inline(always)]
fn widen(texel: &[u8], widths: Widths) -> [u8; 4] {
    let word = u32::from(u16::from_le_bytes(head(texel)));
    let mut shift = 16;
    widths.map(|width| {
        shift -= width;
        let largest = (1 << width) - 1;
        ((word >> shift & largest) * 255 + largest / 2).checked_div(largest).unwrap_or(255) as u8
    })
}

#[inline(always)]
fn narrow(color: [u8; 4], widths: Widths, texel: &mut [u8]) {
    let word = color.into_iter().zip(widths).fold(0, |word, (channel, width)| {
        (word << width) | ((u32::from(channel) * ((1 << width) - 1) + 127) / 255)
    });
    texel[..2].copy_from_slice(&(word as u16).to_le_bytes());
}

impl Format {
    /// Whether it is a colour format of at most eight bits a channel, which is filtered and
    /// blended in fixed point.
    #[inline]
    pub(crate) const fn is_unorm8(self) -> bool {
        !self.is_float() && self.is_color()
    }

    /// Whether it holds floats.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Rgba16f | Self::Rgba32f)
    }

    /// Whether it holds colour.
    #[inline]
    pub const fn is_color(self) -> bool {
        self.depth_bits() == 0 && !self.has_stencil()
    }

    /// A texel as four bytes.
    #[inline(always)]
    pub fn unpack8(self, texel: &[u8]) -> [u8; 4] {
        match self {
            Self::Rgba8 => head(texel),
            Self::Rgbx8 => (u32::from_le_bytes(head(texel)) | 0xff << 24).to_le_bytes(),
            Self::Rgb565 => widen(texel, RGB565),
            Self::Rgba4444 => widen(texel, RGBA4444),
            Self::Rgba5551 => widen(texel, RGBA5551),
            Self::R8 | Self::S8 => [texel[0], 0, 0, 255],
            Self::Rg8 => [texel[0], texel[1], 0, 255],
            _ => self.unpack_wide(texel).map(to_unorm8),
        }
    }

    /// Stores four bytes as a texel.
    #[inline(always)]
    pub fn pack8(self, color: [u8; 4], texel: &mut [u8]) {
        match self {
            Self::Rgba8 => texel[..4].copy_from_slice(&color),
            Self::Rgbx8 => texel[..4].copy_from_slice(&[color[0], color[1], color[2], 255]),
            Self::Rgb565 => narrow(color, RGB565, texel),
            Self::Rgba4444 => narrow(color, RGBA4444, texel),
            Self::Rgba5551 => narrow(color, RGBA5551, texel),
            Self::R8 | Self::S8 => texel[0] = color[0],
            Self::Rg8 => texel[..2].copy_from_slice(&color[..2]),
            _ => self.pack_wide(color.map(from_unorm8), texel),
        }
    }

    /// A texel as floats. This is also what a framebuffer fetch reads, from sample 0.
    #[inline]
    pub fn unpack(self, texel: &[u8]) -> [f32; 4] {
        if self.is_wide() { self.unpack_wide(texel) } else { self.unpack8(texel).map(from_unorm8) }
    }

    /// Stores floats as a texel. Every NaN is stored as the same NaN.
    #[inline]
    pub fn pack(self, color: [f32; 4], texel: &mut [u8]) {
        if self.is_wide() {
            self.pack_wide(color, texel);
        } else {
            self.pack8(color.map(to_unorm8), texel);
        }
    }

    #[inline(always)]
    const fn is_wide(self) -> bool {
        self.is_float() || self.depth_bits() != 0
    }

    fn unpack_wide(self, texel: &[u8]) -> [f32; 4] {
        match self {
            Self::Rgba16f => [0, 2, 4, 6].map(|at| f16::from_le_bytes(head(&texel[at..])).to_f32()),
            Self::Rgba32f => [0, 4, 8, 12].map(|at| f32::from_le_bytes(head(&texel[at..]))),
            _ => [self.load_depth(texel) as f32 / self.largest_depth() as f32, 0.0, 0.0, 1.0],
        }
    }

    fn pack_wide(self, color: [f32; 4], texel: &mut [u8]) {
        let color = color.map(|channel| if channel.is_nan() { f32::NAN } else { channel });
        match self {
            Self::Rgba16f => {
                let halves = color.map(|channel| f16::from_f32(channel).to_le_bytes());
                texel[..8].copy_from_slice(halves.as_flattened());
            }
            Self::Rgba32f => {
                texel[..16].copy_from_slice(color.map(f32::to_le_bytes).as_flattened())
            }
            _ => self.store_depth(self.quantize_depth(color[0]), texel),
        }
    }

    /// The stored value of depth 1.
    #[inline]
    pub const fn largest_depth(self) -> u32 {
        (1 << self.depth_bits()) - 1
    }

    /// A depth, clamped to [0, 1], as the integer that this format stores and compares.
    #[inline]
    pub fn quantize_depth(self, depth: f32) -> u32 {
        to_unorm(depth, self.largest_depth())
    }

    /// The depth in a texel of a format that has one.
    #[inline]
    pub fn load_depth(self, texel: &[u8]) -> u32 {
        match self {
            Self::Z16 => u16::from_le_bytes(head(texel)).into(),
            _ => u32::from_le_bytes(head(texel)) >> 8,
        }
    }

    /// Replaces the depth in a texel, and keeps its stencil, which is always its first byte.
    #[inline]
    pub fn store_depth(self, depth: u32, texel: &mut [u8]) {
        match self {
            Self::Z16 => texel[..2].copy_from_slice(&(depth as u16).to_le_bytes()),
            _ => texel[1..4].copy_from_slice(&depth.to_le_bytes()[..3]),
        }
    }

    /// Gives the ignored bytes of a run of texels the values that they are read back with.
    pub fn normalize(self, texels: &mut [u8]) {
        let (at, value) = match self {
            Self::Rgbx8 => (3, 255),
            Self::Z24x8 => (0, 0),
            _ => return,
        };
        texels.chunks_exact_mut(4).for_each(|texel| texel[at] = value);
    }
}

impl Clear {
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

/// Copies one pixel, converting its format. `pixel` is exactly its samples, one or four: colours
/// are averaged, and depth and stencil come from the first.
#[inline]
pub fn copy_pixel(from: Format, pixel: &[u8], to: Format, texel: &mut [u8]) {
    let size = from.bytes();
    let sample = |index: usize| &pixel[index * size..][..size];
    if pixel.len() == size || !from.is_color() {
        if from == to {
            texel[..size].copy_from_slice(sample(0));
        } else if from.is_unorm8() {
            to.pack8(from.unpack8(pixel), texel);
        } else {
            to.pack(from.unpack(pixel), texel);
        }
    } else if from.is_unorm8() {
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| from.unpack8(sample(index)).map(u16::from));
        to.pack8(std::array::from_fn(|i| ((a[i] + b[i] + c[i] + d[i] + 2) / 4) as u8), texel);
    } else {
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| from.unpack(sample(index)));
        to.pack(std::array::from_fn(|i| ((a[i] + b[i]) + (c[i] + d[i])) * 0.25), texel);
    }
}
