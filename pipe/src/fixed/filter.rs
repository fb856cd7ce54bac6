//! Addressing and filtering within one level, and the making of the next level.

use super::number::{clamp, min, round};
use crate::{Arithmetic, Filter, Format, TextureDesc, Wrap};

/// The bits of a filter weight.
pub const WEIGHT_BITS: u32 = 8;
const WHOLE: i32 = 1 << WEIGHT_BITS;
/// The coordinates beyond which even a level of one texel shows nothing but the border.
pub const BORDER_REACH: [f32; 2] = [-0.5, 1.5];

/// A texel on its way through the filters.
pub trait Filtered: Copy {
    /// `weight` 256ths of the way to `other`.
    fn mix(self, other: Self, weight: i32) -> Self;
}

/// Four bytes with seven fraction bits each.
#[derive(Clone, Copy)]
pub struct Unorm15([i16; 4]);

impl Unorm15 {
    #[inline(always)]
    pub fn new(color: [u8; 4]) -> Self {
        Self(color.map(|channel| i16::from(channel) << 7))
    }

    #[inline(always)]
    pub fn to_floats(self) -> [f32; 4] {
        self.0.map(|channel| f32::from(channel) * (1.0 / 32640.0))
    }
}

impl Filtered for Unorm15 {
    #[inline(always)]
    fn mix(self, other: Self, weight: i32) -> Self {
        Self(std::array::from_fn(|i| {
            let step = i32::from(other.0[i].wrapping_sub(self.0[i])) * weight;
            self.0[i].wrapping_add(((step + WHOLE / 2) >> WEIGHT_BITS) as i16)
        }))
    }
}

impl Filtered for [f32; 4] {
    #[inline(always)]
    fn mix(self, other: Self, weight: i32) -> Self {
        // A neighbour without weight must not show, even if it is infinite.
        if weight == 0 {
            return self;
        }
        let t = weight as f32 / WHOLE as f32;
        std::array::from_fn(|i| (other[i] - self[i]) * t + self[i])
    }
}

/// The two texels along one axis that a sample lies between.
#[derive(Clone, Copy)]
pub struct Neighbors {
    pub(super) texels: [u32; 2],
    pub(super) weight: i32,
}

impl Neighbors {
    #[inline(always)]
    pub fn single(texel: u32) -> Self {
        Self { texels: [texel; 2], weight: 0 }
    }

    /// At `coordinate`, which has been through [`wrapped`]. A texel of the border is below 0 as a
    /// signed number, or at least `size`.
    #[inline(always)]
    pub fn new(coordinate: f32, size: u32, wrap: Wrap, filter: Filter) -> Self {
        let position = round(coordinate * (size << WEIGHT_BITS) as f32);
        match filter {
            Filter::Nearest if wrap == Wrap::ClampToBorder => {
                Self::single((position >> WEIGHT_BITS) as u32)
            }
            Filter::Linear if wrap.has_border() => Self::unbounded(coordinate, size),
            Filter::Nearest => {
                let texel = (position >> WEIGHT_BITS) as u32;
                let after = if wrap == Wrap::Repeat { 0 } else { size - 1 };
                Self::single(if texel < size { texel } else { after })
            }
            Filter::Linear => Self::at(position, size, wrap),
        }
    }

    /// At a coordinate near [0, 1], where the first texels beyond the edges are `u32::MAX` and `size`.
    #[inline(always)]
    pub(super) fn unbounded(coordinate: f32, size: u32) -> Self {
        let from_center = round(coordinate * (size << WEIGHT_BITS) as f32) - WHOLE / 2;
        let low = from_center >> WEIGHT_BITS;
        Self { texels: [low as u32, (low + 1) as u32], weight: from_center & (WHOLE - 1) }
    }

    /// At `position`, in 256ths of a texel from the image's edge.
    #[inline(always)]
    pub(super) fn at(position: i32, size: u32, wrap: Wrap) -> Self {
        let from_center = position - WHOLE / 2;
        let (low, last) = (from_center >> WEIGHT_BITS, size - 1);
        let [before, after] = if wrap == Wrap::Repeat { [last, 0] } else { [0, last] };
        let high = (low + 1) as u32;
        Self {
            texels: [u32::try_from(low).unwrap_or(before), if high > last { after } else { high }],
            weight: from_center & (WHOLE - 1),
        }
    }
}

/// Brings a coordinate into [0, 1], or into [`BORDER_REACH`]; NaN becomes the lower end.
#[inline(always)]
pub fn wrapped(coordinate: f32, wrap: Wrap) -> f32 {
    if (0.0..1.0).contains(&coordinate) {
        return coordinate;
    }
    let fraction = |value: f32| value - value.floor();
    let folded = match wrap {
        Wrap::Repeat => fraction(coordinate),
        Wrap::ClampToEdge | Wrap::Clamp => coordinate,
        Wrap::ClampToBorder => return clamp(coordinate, BORDER_REACH[0], BORDER_REACH[1]),
        Wrap::MirroredRepeat => {
            let there_and_back = 2.0 * fraction(coordinate * 0.5);
            min(there_and_back, 2.0 - there_and_back)
        }
    };
    clamp(folded, 0.0, 1.0)
}

/// Mixes along x, then y, then between slices.
#[inline(always)]
pub fn linear<T: Filtered>([x, y, z]: [Neighbors; 3], mut texel: impl FnMut([u32; 3]) -> T) -> T {
    let mut slice = |layer: u32| {
        let mut row = |row: u32| {
            texel([x.texels[0], row, layer]).mix(texel([x.texels[1], row, layer]), x.weight)
        };
        row(y.texels[0]).mix(row(y.texels[1]), y.weight)
    };
    let near = slice(z.texels[0]);
    if z.weight == 0 { near } else { near.mix(slice(z.texels[1]), z.weight) }
}

/// The texel that a nearest filter takes.
#[inline(always)]
pub fn nearest([x, y, z]: [Neighbors; 3]) -> [u32; 3] {
    [x.texels[0], y.texels[0], z.texels[0]]
}

/// Either filter, where the neighbours may lie outside a level of this size.
#[inline(never)]
pub fn bordered<T: Filtered>(
    neighbors: [Neighbors; 3],
    size: [u32; 3],
    filter: Filter,
    border: T,
    texel: &mut dyn FnMut([u32; 3]) -> T,
) -> T {
    let mut or_border = |at: [u32; 3]| {
        let inside = [0, 1, 2].map(|axis| (at[axis] as i32).clamp(0, size[axis] as i32 - 1) as u32);
        let nearest = texel(inside);
        if inside == at { nearest } else { border }
    };
    match filter {
        Filter::Nearest => or_border(nearest(neighbors)),
        Filter::Linear => linear(neighbors, or_border),
    }
}

/// Makes the texel at `[x, y, layer]` of `level` by filtering the level before it at that texel's
/// centre, which is a box filter where sizes are even. `fetch` returns a texel of that level.
#[inline]
pub fn downsample<Bytes: AsRef<[u8]>>(
    desc: &TextureDesc,
    level: u8,
    at: [u32; 3],
    mut fetch: impl FnMut([u32; 3]) -> Bytes,
    texel: &mut [u8],
) {
    let (from, to) = (desc.level_size(level - 1), desc.level_size(level));
    let neighbors = [0, 1, 2].map(|axis| {
        let center = u64::from(2 * at[axis] + 1) * u64::from(from[axis] << (WEIGHT_BITS - 1));
        Neighbors::at((center / u64::from(to[axis])) as i32, from[axis], Wrap::ClampToEdge)
    });
    mix_into(desc.format, neighbors, &mut fetch, desc.format, texel);
}

/// Filters texels of the format `from`, and stores the result as one of the format `to`.
#[inline]
pub(super) fn mix_into<Bytes: AsRef<[u8]>>(
    from: Format,
    neighbors: [Neighbors; 3],
    mut fetch: impl FnMut([u32; 3]) -> Bytes,
    to: Format,
    texel: &mut [u8],
) {
    match from.info().arithmetic {
        Arithmetic::Bytes => {
            let Unorm15(color) =
                linear(neighbors, |at| Unorm15::new(from.unpack8(fetch(at).as_ref())));
            to.pack8(color.map(|channel| ((channel + 64) >> 7) as u8), texel);
        }
        Arithmetic::Floats => {
            to.pack(linear(neighbors, |at| from.unpack(fetch(at).as_ref())), texel);
        }
        Arithmetic::Integers => to.pack(from.unpack(fetch(nearest(neighbors)).as_ref()), texel),
    }
}
