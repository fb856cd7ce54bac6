//! Texels on their way through the filters, for each class of format.

use tilepipe_pipe::fixed::{WEIGHT_BITS, to_unorm8};
use tilepipe_pipe::{CompareFunc, Format};

use crate::{Lanes, each};

/// A texel for each lane.
pub trait Texels<V: Lanes>: Copy {
    /// Zero in every channel.
    fn zero() -> Self;

    /// One colour in every lane.
    fn splat(color: [f32; 4]) -> Self;

    /// `weight` 256ths of the way to `other`.
    fn mix(self, other: Self, weight: V) -> Self;

    /// These in the lanes of `mask`, and `other` in the rest.
    fn or(self, mask: V, other: Self) -> Self;

    /// Red, green, blue or alpha, as floats.
    fn channel(&self, channel: usize) -> V;

    /// Mixes each of two rows, and then the rows.
    #[inline(always)]
    fn bilinear(square: [[Self; 2]; 2], [along_x, along_y]: [V; 2]) -> Self {
        let [lower, upper] = each!(row < 2, square[row][0].mix(square[row][1], along_x));
        lower.mix(upper, along_y)
    }
}

/// Red and blue, then green and alpha, each times -128, which one multiplication makes of a byte.
#[derive(Clone, Copy)]
pub struct Bytes<V>(pub [V; 2]);

impl<V: Lanes> Bytes<V> {
    /// From four bytes, red lowest.
    #[inline(always)]
    pub fn new(words: V) -> Self {
        Self([words.dot8(V::splat(0x0080_0080)), words.dot8(V::splat(0x8000_8000))])
    }

    /// A channel as floats, from the one of the two vectors that holds it.
    #[inline(always)]
    pub fn channel_of(pair: V, channel: usize) -> V {
        let minus_one_half = V::splat(0xffff << (channel / 2 * 16));
        pair.dot16(minus_one_half).to_float().fmul(V::float(1.0 / 32640.0))
    }

    /// The nearest four bytes.
    #[inline(always)]
    pub fn rounded(self) -> V {
        let [even, odd] =
            each!(i < 2, V::splat(0x0040_0040).sub16(self.0[i]).shr(7) & V::splat(0x00ff_00ff));
        even | odd.shl(8)
    }
}

impl<V: Lanes> Texels<V> for Bytes<V> {
    #[inline(always)]
    fn zero() -> Self {
        Self([V::zero(); 2])
    }

    #[inline(always)]
    fn splat(color: [f32; 4]) -> Self {
        Self::new(V::splat(u32::from_le_bytes(color.map(to_unorm8))))
    }

    #[inline(always)]
    fn mix(self, other: Self, weight: V) -> Self {
        let weight = weight.times(V::splat(0x0001_0001 << (15 - WEIGHT_BITS)));
        Self(each!(i < 2, self.0[i].sub16(self.0[i].sub16(other.0[i]).scale16(weight))))
    }

    #[inline(always)]
    fn or(self, mask: V, other: Self) -> Self {
        Self(each!(i < 2, mask.select(self.0[i], other.0[i])))
    }

    #[inline(always)]
    fn channel(&self, channel: usize) -> V {
        Self::channel_of(V::int(-(channel as i32 & 1)).select(self.0[1], self.0[0]), channel)
    }
}

/// A depth, or the outcome of comparing it.
#[derive(Clone, Copy)]
pub struct Depth<V>(V);

impl<V: Lanes> Depth<V> {
    /// From the bits of a format's depth.
    #[inline(always)]
    pub fn new(stored: V, format: Format) -> Self {
        if format.has_float_depth() {
            return Self(stored);
        }
        Self(stored.to_float().fdiv(V::splat(format.depth_field().largest()).to_float()))
    }

    /// 1 where the reference passes, and 0 elsewhere.
    #[inline(always)]
    pub fn compared(self, func: CompareFunc, reference: V, format: Format) -> Self {
        let reference =
            if format.has_float_depth() { reference } else { reference.fclamp(0.0, 1.0) };
        Self(passes(func, reference, self.0) & V::float(1.0))
    }
}

impl<V: Lanes> Texels<V> for Depth<V> {
    #[inline(always)]
    fn zero() -> Self {
        Self(V::zero())
    }

    #[inline(always)]
    fn splat(color: [f32; 4]) -> Self {
        Self(V::float(color[0]))
    }

    #[inline(always)]
    fn mix(self, other: Self, weight: V) -> Self {
        Self(mix_floats(self.0, other.0, weight))
    }

    #[inline(always)]
    fn or(self, mask: V, other: Self) -> Self {
        Self(mask.select(self.0, other.0))
    }

    #[inline(always)]
    fn channel(&self, channel: usize) -> V {
        match channel {
            0 => self.0,
            3 => V::float(1.0),
            _ => V::zero(),
        }
    }
}

#[inline(always)]
fn passes<V: Lanes>(func: CompareFunc, reference: V, depth: V) -> V {
    match func {
        CompareFunc::Never => V::zero(),
        CompareFunc::Less => reference.fless(depth),
        CompareFunc::Equal => reference.fat_most(depth) & depth.fat_most(reference),
        CompareFunc::LessEqual => reference.fat_most(depth),
        CompareFunc::Greater => depth.fless(reference),
        CompareFunc::NotEqual => (reference.fat_most(depth) & depth.fat_most(reference)).not(),
        CompareFunc::GreaterEqual => depth.fat_most(reference),
        CompareFunc::Always => V::int(-1),
    }
}

/// Four floats.
#[derive(Clone, Copy)]
pub struct Floats<V>(pub [V; 4]);

impl<V: Lanes> Texels<V> for Floats<V> {
    #[inline(always)]
    fn zero() -> Self {
        Self([V::zero(); 4])
    }

    #[inline(always)]
    fn splat(color: [f32; 4]) -> Self {
        Self(each!(i < 4, V::float(color[i])))
    }

    #[inline(always)]
    fn mix(self, other: Self, weight: V) -> Self {
        Self(each!(i < 4, mix_floats(self.0[i], other.0[i], weight)))
    }

    #[inline(always)]
    fn or(self, mask: V, other: Self) -> Self {
        Self(each!(i < 4, mask.select(self.0[i], other.0[i])))
    }

    #[inline(always)]
    fn channel(&self, channel: usize) -> V {
        self.0[channel % 4]
    }
}

/// The half float in the top of each lane.
#[inline(always)]
pub fn widen_half<V: Lanes>(words: V) -> V {
    const REBIAS: f32 = f32::from_bits((127 + 127 - 15) << 23);
    let magnitude = (words & V::splat(0x7fff_0000)).shr(3);
    let not_finite = magnitude.above(V::splat(0x7bff << 13)) & V::float(f32::INFINITY);
    magnitude.fmul(V::float(REBIAS)) | not_finite | words & V::float(-0.0)
}

/// A neighbour without weight does not show, even if it is infinite.
#[inline(always)]
fn mix_floats<V: Lanes>(from: V, to: V, weight: V) -> V {
    let t = weight.to_float().fmul(V::float(1.0 / (1 << WEIGHT_BITS) as f32));
    weight.equals(V::zero()).select(from, to.fsub(from).fmul(t).fadd(from))
}
