//! Blending and writing of colours that are floats or integers, a channel to a vector.

use bytemuck::cast;
use tilepipe_pipe::{Arithmetic, Blend, BlendEquation, BlendFactor, BlendOp, ChannelType, Format};

use super::packing::Packing;
use crate::{Lanes, each};

/// [`Blend::write`] for a format that has a [`Packing`].
#[derive(Clone, Copy)]
pub struct WideMerge {
    packing: Packing,
    equations: Option<[BlendEquation; 2]>,
    constant: [f32; 4],
    /// The least value of a source, if the format has no value above 1.
    floor: Option<f32>,
    /// The bits of each word that lie outside the colour mask.
    kept: [u32; 4],
}

impl WideMerge {
    /// `None` if the format has no [`Packing`].
    pub fn new(blend: &Blend, constant: [f32; 4], format: Format) -> Option<Self> {
        let info = format.info();
        Some(Self {
            packing: Packing::of(format)?,
            equations: blend.equations.filter(|_| info.arithmetic != Arithmetic::Integers),
            constant,
            floor: match info.channel_type {
                ChannelType::Unorm | ChannelType::Srgb => Some(0.0),
                ChannelType::Snorm => Some(-1.0),
                ChannelType::Float | ChannelType::Signed | ChannelType::Unsigned => None,
            },
            kept: cast(format.channel_mask(!blend.color_mask).to_le_bytes()),
        })
    }

    /// The words that the target holds afterwards.
    #[inline(always)]
    pub fn apply<V: Lanes>(&self, mut color: [V; 4], stored: &[V; 4]) -> [V; 4] {
        if let Some(equations) = &self.equations {
            let colors = Colors {
                src: each!(i < 4, self.clamped(color[i])),
                dst: self.packing.unpack(stored),
                constant: each!(i < 4, self.clamped(V::float(self.constant[i]))),
            };
            for (channel, value) in color.iter_mut().enumerate() {
                *value = colors.blend(equations[channel / 3], channel);
            }
        }
        let words = self.packing.pack(&color);
        each!(i < 4, words[i] ^ (words[i] ^ stored[i]) & V::splat(self.kept[i]))
    }

    #[inline(always)]
    fn clamped<V: Lanes>(&self, value: V) -> V {
        match self.floor {
            Some(floor) => value.fclamp(floor, 1.0),
            None => value,
        }
    }
}

struct Colors<V> {
    src: [V; 4],
    dst: [V; 4],
    constant: [V; 4],
}

impl<V: Lanes> Colors<V> {
    #[inline(always)]
    fn factor(&self, factor: BlendFactor, channel: usize) -> V {
        let one = V::float(1.0);
        match factor {
            BlendFactor::Zero => V::zero(),
            BlendFactor::One => one,
            BlendFactor::SrcColor => self.src[channel],
            BlendFactor::OneMinusSrcColor => one.fsub(self.src[channel]),
            BlendFactor::SrcAlpha => self.src[3],
            BlendFactor::OneMinusSrcAlpha => one.fsub(self.src[3]),
            BlendFactor::DstColor => self.dst[channel],
            BlendFactor::OneMinusDstColor => one.fsub(self.dst[channel]),
            BlendFactor::DstAlpha => self.dst[3],
            BlendFactor::OneMinusDstAlpha => one.fsub(self.dst[3]),
            BlendFactor::ConstantColor => self.constant[channel],
            BlendFactor::OneMinusConstantColor => one.fsub(self.constant[channel]),
            BlendFactor::ConstantAlpha => self.constant[3],
            BlendFactor::OneMinusConstantAlpha => one.fsub(self.constant[3]),
            BlendFactor::SrcAlphaSaturate if channel == 3 => one,
            BlendFactor::SrcAlphaSaturate => self.src[3].fmin(one.fsub(self.dst[3])),
        }
    }

    #[inline(always)]
    fn blend(&self, equation: BlendEquation, channel: usize) -> V {
        let src = self.src[channel].fmul(self.factor(equation.src, channel));
        let dst = self.dst[channel].fmul(self.factor(equation.dst, channel));
        match equation.op {
            BlendOp::Add => src.fadd(dst),
            BlendOp::Subtract => src.fsub(dst),
            BlendOp::ReverseSubtract => dst.fsub(src),
            BlendOp::Min => self.src[channel].fmin(self.dst[channel]),
            BlendOp::Max => self.src[channel].fmax(self.dst[channel]),
        }
    }
}
