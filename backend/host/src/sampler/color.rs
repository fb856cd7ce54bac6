//! Fetches each class of format for the filters, and hands their results to the shader.

use std::sync::atomic::AtomicU32;

use tilepipe_clif::Row;
use tilepipe_pipe::Channel;
use tilepipe_pipe::ir::WriteMask;
use tilepipe_simd::kernels::filter::{Bytes, Depth, Floats, Texels, widen_half};
use tilepipe_simd::kernels::neighbors::Neighbors;
use tilepipe_simd::kernels::packing::Packing;
use tilepipe_simd::{Lanes, each, kernel};

use super::level::Level;
use super::unit::{Path, Unit};
use crate::row::store;
use crate::texel;

/// What it takes to turn indices into texels.
pub struct Source<'a, V> {
    pub unit: &'a Unit,
    words: &'a [AtomicU32],
    /// From one word of a texel to the next.
    slab_size: V,
    /// What a shadow sampler compares with; `None` for a request that ignores the sampler.
    reference: Option<V>,
    /// One bit for each lane whose result is used.
    active: u32,
}

impl<'a, V: Lanes> Source<'a, V> {
    #[inline(always)]
    pub fn new(unit: &'a Unit, level: &Level<V>, reference: Option<V>, active: u32) -> Self {
        Self { unit, words: &unit.texture.words, slab_size: level.slab_size, reference, active }
    }
}

pub trait Fetch<V: Lanes>: Texels<V> {
    /// From a texel's words, which `word` is asked for by number.
    fn decode(source: &Source<'_, V>, word: impl Fn(usize) -> V) -> Self;

    #[inline(always)]
    fn fetch(source: &Source<'_, V>, indices: V) -> Self {
        Self::decode(
            source,
            #[inline(always)]
            |word| V::gather(source.words, indices + source.slab_size.times(V::splat(word as u32))),
        )
    }

    /// What a texel becomes before it is filtered.
    #[inline(always)]
    fn tested(self, _source: &Source<'_, V>) -> Self {
        self
    }

    /// Filters along each of two rows, given where they start.
    #[inline(always)]
    fn along_rows(source: &Source<'_, V>, rows: [V; 2], x: Neighbors<V>) -> [Self; 2] {
        let mut colors = [Self::zero(); 2];
        for (color, row) in colors.iter_mut().zip(rows) {
            let left = Self::fetch(source, row + x.low);
            *color = left.mix(Self::fetch(source, row + x.high), x.weight);
        }
        colors
    }
}

/// Swizzles a batch's colours into the components that are asked for.
#[inline(always)]
pub fn write<V: Lanes, C: Texels<V>>(
    unit: &Unit,
    colors: &V::PerGroup<C>,
    components: WriteMask,
    texels: &mut [Row; 4],
) {
    // Unrolled, so that a channel in its usual place goes straight from registers.
    each!(component < 4, {
        if components.0 >> component & 1 != 0 {
            let values = match unit.swizzle[component] {
                channel if channel as usize == component => {
                    each!(group < V::GROUPS, colors[group].channel(component))
                }
                Channel::Zero => each!(_group < V::GROUPS, V::zero()),
                Channel::One => {
                    each!(_group < V::GROUPS, V::splat(unit.desc.format.info().arithmetic.one()))
                }
                channel => each!(group < V::GROUPS, colors[group].channel(channel as usize)),
            };
            each!(group < V::GROUPS, store(&mut texels[component], group, values[group]));
        }
    });
}

impl<V: Lanes> Fetch<V> for Bytes<V> {
    #[inline(always)]
    fn decode(_: &Source<'_, V>, word: impl Fn(usize) -> V) -> Self {
        Self::new(word(0))
    }

    /// One load gets both texels of a row, except across the seam of a repeating texture.
    #[inline(always)]
    fn along_rows(source: &Source<'_, V>, rows: [V; 2], x: Neighbors<V>) -> [Self; 2] {
        let mut pairs = each!(i < 2, V::gather_pairs(source.words, rows[i] + x.low));
        if x.low.above(x.high).bits() & source.active != 0 {
            for (pair, row) in pairs.iter_mut().zip(rows) {
                pair[1] = V::gather(source.words, row + x.high);
            }
        }
        let weight = x.weight.without(x.low.equals(x.high));
        each!(i < 2, Self::new(pairs[i][0]).mix(Self::new(pairs[i][1]), weight))
    }
}

impl<V: Lanes> Fetch<V> for Depth<V> {
    #[inline(always)]
    fn decode(source: &Source<'_, V>, word: impl Fn(usize) -> V) -> Self {
        Self::new(word(0), source.unit.desc.format).tested(source)
    }

    #[inline(always)]
    fn tested(self, source: &Source<'_, V>) -> Self {
        match source.unit.view.sampler.compare.zip(source.reference) {
            Some((func, reference)) => self.compared(func, reference, source.unit.desc.format),
            None => self,
        }
    }
}

impl<V: Lanes> Fetch<V> for Floats<V> {
    #[inline(always)]
    fn decode(source: &Source<'_, V>, word: impl Fn(usize) -> V) -> Self {
        let (mut words, format) = ([V::zero(); 4], source.unit.desc.format);
        for (index, own) in words.iter_mut().enumerate().take(texel::word_count(format)) {
            *own = word(index);
        }
        Self(match &source.unit.path {
            Path::Packed(packing) => unpack(packing, &words),
            _ if format.bytes() == 8 => {
                each!(i < 4, widen_half(words[i / 2].shl(if i.is_multiple_of(2) { 16 } else { 0 })))
            }
            _ => words,
        })
    }
}

/// A call, since a copy in every fetch of every filter would be long.
#[inline(never)]
fn unpack<V: Lanes>(packing: &Packing, words: &[V; 4]) -> [V; 4] {
    kernel!(V, packing.unpack(words))
}
