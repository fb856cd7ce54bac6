//! Blending of eight-bit colours, four bytes to a lane.
//!
//! The state becomes masks of bytes, so the colour and alpha equations run together, unbranched.

use tilepipe_pipe::fixed::to_unorm8;
use tilepipe_pipe::{Blend, BlendEquation, BlendFactor, BlendOp};

use crate::{Lanes, each};

/// The alpha byte of a colour.
const ALPHA: u32 = 0xff00_0000;
const EVEN_BYTES: u32 = 0x00ff_00ff;

/// The bits that are set whenever a colour is read whose channels have so many `bits`.
#[inline(always)]
pub const fn implied_alpha(bits: [u32; 4]) -> u32 {
    if bits[3] == 0 { ALPHA } else { 0 }
}

/// The bits of such a colour that a write of the channels of `color_mask` may change.
#[inline]
pub fn written_bits(color_mask: u8, bits: [u32; 4]) -> u32 {
    u32::from_le_bytes(each!(channel < 4, 0xff * (color_mask >> channel & 1))) | implied_alpha(bits)
}

/// Four channels of floats as bytes, red lowest.
#[inline(always)]
pub fn to_bytes<V: Lanes>(channels: [V; 4]) -> V {
    // A NaN gets through the minimum, and like a negative value it saturates to zero.
    V::pack_bytes(each!(i < 4, V::float(1.0).fmin(channels[i]).fmul(V::float(255.0)).round()))
}

/// The fastest way to do [`Blend::write`] on bytes. Where the target has no alpha, that byte may
/// hold anything, before and after.
#[derive(Clone, Copy)]
pub enum Merge {
    /// The source replaces the target.
    Replace,
    /// A sum that is weighted by the source's alpha or by constants.
    SourceAlpha(SourceAlpha),
    /// Any state.
    General(General),
}

impl Merge {
    /// For a target whose channels have so many `bits`, at most eight.
    #[inline]
    pub fn new(blend: &Blend, constant: [f32; 4], bits: [u32; 4]) -> Self {
        let implied = implied_alpha(bits);
        let written = written_bits(blend.color_mask, bits);
        let is_narrow = !matches!(bits, [8, 8, 8, 0 | 8]);
        let blender = blend
            .equations
            .map(|equations| Blender::new(equations, u32::from_le_bytes(constant.map(to_unorm8))));
        let is_whole = written == !0 && !is_narrow;
        match blender {
            None if is_whole => Self::Replace,
            Some(blender) if is_whole && blender.is_by_source_alpha() => {
                Self::SourceAlpha(SourceAlpha(blender))
            }
            _ => {
                let narrowing = is_narrow.then(|| Narrowing::new(bits));
                Self::General(General { blender, narrowing, implied, written })
            }
        }
    }

    /// What the target holds afterwards. A hot loop matches first, and calls each case's `apply`.
    #[inline(always)]
    pub fn apply<V: Lanes>(&self, src: V, dst: V) -> V {
        match self {
            Self::Replace => src,
            Self::SourceAlpha(merge) => merge.apply(src, dst),
            Self::General(merge) => merge.apply(src, dst),
        }
    }
}

/// A case of [`Merge`].
#[derive(Clone, Copy)]
pub struct SourceAlpha(Blender);

impl SourceAlpha {
    /// What the target holds afterwards.
    #[inline(always)]
    pub fn apply<V: Lanes>(&self, src: V, dst: V) -> V {
        times(src, self.0.src.by_source_alpha(src))
            .saturating_add8(times(dst, self.0.dst.by_source_alpha(src)))
    }
}

/// A case of [`Merge`].
#[derive(Clone, Copy)]
pub struct General {
    blender: Option<Blender>,
    narrowing: Option<Narrowing>,
    /// The bits that are set whenever the target is read.
    implied: u32,
    /// The bits within the colour mask.
    written: u32,
}

impl General {
    /// What the target holds afterwards.
    #[inline(always)]
    pub fn apply<V: Lanes>(&self, src: V, dst: V) -> V {
        let mut color = src;
        if let Some(blender) = &self.blender {
            color = blender.any(src, dst | V::splat(self.implied));
        }
        if let Some(narrowing) = &self.narrowing {
            color = narrowing.apply(color);
        }
        dst ^ (dst ^ color) & V::splat(self.written)
    }
}

/// Which bytes of a weight come from where.
#[derive(Clone, Copy, Default)]
struct Factor {
    src: u32,
    src_alpha: u32,
    dst: u32,
    dst_alpha: u32,
    saturated_alpha: u32,
    /// Flips the bits: 255 turns `x` into `1 - x`, and any byte turns zero into a constant.
    flip: u32,
}

impl Factor {
    /// Makes `bytes` follow `factor`.
    fn set(&mut self, bytes: u32, factor: BlendFactor, constant: u32) {
        use BlendFactor::*;
        match factor {
            Zero | One => {}
            SrcColor | OneMinusSrcColor => self.src |= bytes,
            SrcAlpha | OneMinusSrcAlpha => self.src_alpha |= bytes,
            DstColor | OneMinusDstColor => self.dst |= bytes,
            DstAlpha | OneMinusDstAlpha => self.dst_alpha |= bytes,
            ConstantColor | OneMinusConstantColor => self.flip |= bytes & constant,
            ConstantAlpha | OneMinusConstantAlpha => {
                self.flip |= bytes & ((constant >> 24) * 0x0101_0101)
            }
            SrcAlphaSaturate if bytes == ALPHA => self.flip |= bytes,
            SrcAlphaSaturate => self.saturated_alpha |= bytes,
        }
        if matches!(
            factor,
            One | OneMinusSrcColor
                | OneMinusSrcAlpha
                | OneMinusDstColor
                | OneMinusDstAlpha
                | OneMinusConstantColor
                | OneMinusConstantAlpha
        ) {
            self.flip ^= bytes;
        }
    }

    #[inline]
    fn reads_source_alpha_at_most(&self) -> bool {
        self.src | self.dst | self.dst_alpha | self.saturated_alpha == 0
    }

    #[inline(always)]
    fn by_source_alpha<V: Lanes>(&self, src: V) -> V {
        src.spread_top_byte() & V::splat(self.src_alpha) ^ V::splat(self.flip)
    }

    #[inline(always)]
    fn any<V: Lanes>(&self, src: V, dst: V) -> V {
        let dst_alpha = dst.spread_top_byte();
        let others = src & V::splat(self.src)
            | dst & V::splat(self.dst)
            | dst_alpha & V::splat(self.dst_alpha)
            | src.spread_top_byte().min8(dst_alpha.not()) & V::splat(self.saturated_alpha);
        others ^ self.by_source_alpha(src)
    }
}

/// Both equations of a draw.
#[derive(Clone, Copy, Default)]
struct Blender {
    src: Factor,
    dst: Factor,
    /// The bytes that each [`BlendOp`] gives.
    ops: [u32; 5],
}

impl Blender {
    fn new(equations: [BlendEquation; 2], constant: u32) -> Self {
        let mut blender = Self::default();
        for (equation, bytes) in equations.into_iter().zip([!ALPHA, ALPHA]) {
            blender.src.set(bytes, equation.src, constant);
            blender.dst.set(bytes, equation.dst, constant);
            blender.ops[equation.op as usize] |= bytes;
        }
        blender
    }

    /// Whether [`SourceAlpha`] will do.
    #[inline]
    fn is_by_source_alpha(&self) -> bool {
        self.ops[BlendOp::Add as usize] == !0
            && self.src.reads_source_alpha_at_most()
            && self.dst.reads_source_alpha_at_most()
    }

    #[inline(always)]
    fn any<V: Lanes>(&self, src: V, dst: V) -> V {
        let [a, b] = [times(src, self.src.any(src, dst)), times(dst, self.dst.any(src, dst))];
        a.saturating_add8(b) & V::splat(self.ops[BlendOp::Add as usize])
            | a.saturating_sub8(b) & V::splat(self.ops[BlendOp::Subtract as usize])
            | b.saturating_sub8(a) & V::splat(self.ops[BlendOp::ReverseSubtract as usize])
            | src.min8(dst) & V::splat(self.ops[BlendOp::Min as usize])
            | src.max8(dst) & V::splat(self.ops[BlendOp::Max as usize])
    }
}

/// The even bytes or the odd ones, in 16 bits each.
#[inline(always)]
fn half<V: Lanes>(bytes: V, odd: usize) -> V {
    (if odd == 0 { bytes } else { bytes.shr(8) }) & V::splat(EVEN_BYTES)
}

/// The product of 16-bit halves over 255, rounded.
#[inline(always)]
fn times_half<V: Lanes>(a: V, b: V) -> V {
    a.times16(b).add16(V::splat(0x0080_0080)).times16_high(V::splat(0x0101_0101))
}

#[inline(always)]
fn times<V: Lanes>(a: V, b: V) -> V {
    let [even, odd] = each!(odd < 2, times_half(half(a, odd), half(b, odd)));
    even | odd.shl(8)
}

/// Rounds bytes to what a format with narrower channels can hold.
#[derive(Clone, Copy)]
struct Narrowing {
    /// These hold pairs of channels: the even ones, then the odd ones. The largest stored value.
    largest: [u32; 2],
    /// A stored value times this fills nine bits.
    up: [u32; 2],
    /// That times this over 2¹⁵ is the nearest byte.
    widen: [u32; 2],
}

impl Narrowing {
    fn new(bits: [u32; 4]) -> Self {
        let pairs = |value: &dyn Fn(u32) -> u32| {
            [0, 1].map(|odd| value(bits[odd]) | value(bits[odd + 2]) << 16)
        };
        let largest = |bits: u32| (1 << bits) - 1;
        Self {
            largest: pairs(&largest),
            up: pairs(&|bits| 1 << (9 - bits)),
            widen: pairs(&|bits| {
                ((255 << (6 + bits)) + largest(bits) / 2).checked_div(largest(bits)).unwrap_or(0)
            }),
        }
    }

    #[inline(always)]
    fn apply<V: Lanes>(&self, colors: V) -> V {
        let [even, odd] = each!(odd < 2, {
            let stored = times_half(half(colors, odd), V::splat(self.largest[odd]));
            stored.times16(V::splat(self.up[odd])).scale16(V::splat(self.widen[odd]))
        });
        even | odd.shl(8)
    }
}
