//! The first level of a texture of depths or floats.

use bytemuck::Zeroable;
use tilepipe_clif::Taps;
use tilepipe_simd::kernels::filter::{Depth, Floats};
use tilepipe_simd::{Gather, Lanes, each, kernel};

use super::axis::{self, Axis};
use crate::row::load;
use crate::sampler::color::{self, Fetch, Source};
use crate::sampler::level::Level;
use crate::sampler::unit::{Path, Unit};
use crate::span::Strip;
use crate::texel;

#[derive(Zeroable)]
pub struct Memory {
    indices: Strip,
    references: Strip,
    /// Each word of each texel of each sample's square.
    words: [[Strip; 4]; 4],
}

/// Takes one tap, at these coordinates.
#[inline(never)]
pub fn sample<V: Lanes>(
    unit: &Unit,
    axes: [&Axis; 2],
    (request, tap): (&mut Taps<'_>, usize),
    memory: &mut Memory,
) {
    let is_depth = matches!(unit.path, Path::Depth);
    let words = if is_depth { 1 } else { texel::word_count(unit.desc.format) };
    kernel!(V, memory.load::<V>(unit, axes, (request, tap), words));
    if is_depth {
        kernel!(V, memory.filter::<V, Depth<V>>(unit, axes, (request, tap)));
    } else {
        kernel!(V, memory.filter::<V, Floats<V>>(unit, axes, (request, tap)));
    }
}

impl Memory {
    /// Takes the references, and so many words of each texel.
    #[inline(always)]
    fn load<V: Lanes>(
        &mut self,
        unit: &Unit,
        [x, y]: [&Axis; 2],
        (request, tap): (&Taps<'_>, usize),
        words: usize,
    ) {
        let ([.., stride, offset], groups) = (unit.base_level(), request.active.len() * V::GROUPS);
        let references =
            (request.distinct(2) > 0).then(|| request.coords(2, request.taps[tap].coords[2]));
        for group in 0..groups {
            let reference = match references {
                Some(rows) => load(rows(group / V::GROUPS), group % V::GROUPS),
                None => V::zero(),
            };
            self.references.set(group, reference);
        }
        let slab_size = unit.texture.slab_sizes[usize::from(unit.first_level)] as usize;
        for (word, square) in self.words[..words].iter_mut().enumerate() {
            let slab = &unit.texture.words[offset as usize + word * slab_size..];
            let mut gather = Gather::<V>::new(slab, stride as usize, &mut self.indices.0);
            for group in 0..groups {
                gather.push(x.offsets.get::<V>(group) + y.offsets.get(group));
            }
            for group in 0..groups {
                if x.has_weight || y.has_weight {
                    let texels = gather.squares(group);
                    each!(i < 4, square[i].set(group, texels[i / 2][i % 2]));
                } else {
                    square[0].set(group, gather.words(group));
                }
            }
        }
    }

    #[inline(always)]
    fn filter<V: Lanes, C: Fetch<V>>(
        &self,
        unit: &Unit,
        [x, y]: [&Axis; 2],
        (request, tap): (&mut Taps<'_>, usize),
    ) {
        let (components, level) = (request.taps[tap].components, Level::<V>::base(unit));
        for (batch, texels) in request.texels(tap).enumerate() {
            let mut colors = each!(_group < V::GROUPS, C::zero());
            for index in 0..V::GROUPS {
                let group = batch * V::GROUPS + index;
                let source = Source::new(unit, &level, Some(self.references.get(group)), V::ALL);
                macro_rules! texel {
                    ($corner:expr) => {
                        C::decode(
                            &source,
                            #[inline(always)]
                            |word| self.words[word % 4][$corner].get(group),
                        )
                    };
                }
                colors[index] = if x.has_weight || y.has_weight {
                    let square = each!(row < 2, each!(i < 2, texel!(2 * row + i)));
                    C::bilinear(square, each!(i < 2, axis::weight([x, y][i].positions.get(group))))
                } else {
                    texel!(0)
                };
            }
            color::write::<V, C>(unit, &colors, components, texels);
        }
    }
}
