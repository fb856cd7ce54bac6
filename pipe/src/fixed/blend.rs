//! Blending, in the target format's [`Arithmetic`]. Integers are written as they come.

use super::number::{clamp, max, min, to_unorm8};
use super::texel::{load, store};
use crate::{Arithmetic, Blend, BlendEquation, BlendFactor, BlendOp, ChannelType, Format, Layout};

/// The arithmetic of one channel.
trait Number: Copy {
    const ZERO: Self;
    const ONE: Self;
    fn times(self, other: Self) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn least(self, other: Self) -> Self;
    fn greatest(self, other: Self) -> Self;
}

impl Number for u8 {
    const ZERO: Self = 0;
    const ONE: Self = 255;

    /// The product over 255, rounded to nearest.
    fn times(self, other: Self) -> Self {
        (((u32::from(self) * u32::from(other) + 128) * 257) >> 16) as Self
    }
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }
    fn minus(self, other: Self) -> Self {
        self.saturating_sub(other)
    }
    fn least(self, other: Self) -> Self {
        self.min(other)
    }
    fn greatest(self, other: Self) -> Self {
        self.max(other)
    }
}

impl Number for f32 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn times(self, other: Self) -> Self {
        self * other
    }
    fn plus(self, other: Self) -> Self {
        self + other
    }
    fn minus(self, other: Self) -> Self {
        self - other
    }
    fn least(self, other: Self) -> Self {
        min(self, other)
    }
    fn greatest(self, other: Self) -> Self {
        max(self, other)
    }
}

struct Colors<T> {
    src: [T; 4],
    dst: [T; 4],
    constant: [T; 4],
}

impl<T: Number> Colors<T> {
    #[inline(always)]
    fn factor(&self, factor: BlendFactor, channel: usize) -> T {
        match factor {
            BlendFactor::Zero => T::ZERO,
            BlendFactor::One => T::ONE,
            BlendFactor::SrcColor => self.src[channel],
            BlendFactor::OneMinusSrcColor => T::ONE.minus(self.src[channel]),
            BlendFactor::SrcAlpha => self.src[3],
            BlendFactor::OneMinusSrcAlpha => T::ONE.minus(self.src[3]),
            BlendFactor::DstColor => self.dst[channel],
            BlendFactor::OneMinusDstColor => T::ONE.minus(self.dst[channel]),
            BlendFactor::DstAlpha => self.dst[3],
            BlendFactor::OneMinusDstAlpha => T::ONE.minus(self.dst[3]),
            BlendFactor::ConstantColor => self.constant[channel],
            BlendFactor::OneMinusConstantColor => T::ONE.minus(self.constant[channel]),
            BlendFactor::ConstantAlpha => self.constant[3],
            BlendFactor::OneMinusConstantAlpha => T::ONE.minus(self.constant[3]),
            BlendFactor::SrcAlphaSaturate if channel == 3 => T::ONE,
            BlendFactor::SrcAlphaSaturate => self.src[3].least(T::ONE.minus(self.dst[3])),
        }
    }

    #[inline(always)]
    fn blend(&self, equation: BlendEquation, channel: usize) -> T {
        let src = self.src[channel].times(self.factor(equation.src, channel));
        let dst = self.dst[channel].times(self.factor(equation.dst, channel));
        match equation.op {
            BlendOp::Add => src.plus(dst),
            BlendOp::Subtract => src.minus(dst),
            BlendOp::ReverseSubtract => dst.minus(src),
            BlendOp::Min => self.src[channel].least(self.dst[channel]),
            BlendOp::Max => self.src[channel].greatest(self.dst[channel]),
        }
    }

    #[inline(always)]
    fn merge(&self, blend: &Blend) -> [T; 4] {
        std::array::from_fn(|channel| match blend.equations {
            _ if blend.color_mask >> channel & 1 == 0 => self.dst[channel],
            Some(equations) => self.blend(equations[channel / 3], channel),
            None => self.src[channel],
        })
    }
}

impl Blend {
    /// Blends a fragment's colour into one sample of a target, within the colour mask. Nothing is
    /// dithered.
    #[inline]
    pub fn write(&self, format: Format, color: [f32; 4], constant: [f32; 4], texel: &mut [u8]) {
        if self.color_mask == 0 {
            return;
        }
        let info = format.info();
        let merged = match (info.arithmetic, self.equations) {
            _ if *self == Self::default() => return format.pack(color, texel),
            (Arithmetic::Bytes, _) => {
                let (src, constant) = (color.map(to_unorm8), constant.map(to_unorm8));
                let colors = Colors { src, dst: format.unpack8(texel), constant };
                return format.pack8(colors.merge(self), texel);
            }
            (Arithmetic::Floats, None) | (Arithmetic::Integers, _) => color,
            (Arithmetic::Floats, Some(_)) => {
                let [src, constant] = [color, constant].map(|color| match info.channel_type {
                    ChannelType::Unorm | ChannelType::Srgb => {
                        color.map(|value| clamp(value, 0.0, 1.0))
                    }
                    ChannelType::Snorm => color.map(|value| clamp(value, -1.0, 1.0)),
                    ChannelType::Float | ChannelType::Signed | ChannelType::Unsigned => color,
                });
                Colors { src, dst: format.unpack(texel), constant }.merge(self)
            }
        };
        // A masked channel keeps its very bits, even those of a NaN.
        let (mut packed, kept) = ([0; 16], format.channel_mask(!self.color_mask));
        format.pack(merged, &mut packed);
        store(info, load(info, texel) & kept | load(info, &packed) & !kept, texel);
    }
}

impl Format {
    /// The bits of a texel that hold the channels of `color_mask`, in which bit 0 is red.
    #[inline]
    pub fn channel_mask(self, color_mask: u8) -> u128 {
        match self.info().layout {
            Layout::Color(fields) => {
                let chosen = (0..4).filter(|channel| color_mask >> channel & 1 != 0);
                chosen.fold(0, |mask, channel| mask | fields[channel].mask())
            }
            Layout::DepthStencil { .. } | Layout::Compressed(_) => 0,
        }
    }
}
