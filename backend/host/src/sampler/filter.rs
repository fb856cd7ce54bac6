//! The general path, a vector at a time: the choice of levels, and the filters.

use tilepipe_clif::{Row, Sample};
use tilepipe_pipe::{Filter, TextureDesc, TextureKind};
use tilepipe_simd::kernels::lod;
use tilepipe_simd::kernels::neighbors::{Filters, Neighbors};
use tilepipe_simd::kernels::place::Place;
use tilepipe_simd::{Lanes, each};

use super::color::{self, Fetch, Source};
use super::level::Level;
use super::unit::Unit;
use crate::texel;

/// `kind` is the texture's, and `filter` that of every sample if the level of detail does not
/// matter. Constants there make a shorter kernel.
#[inline(always)]
pub fn sample<V: Lanes, C: Fetch<V>>(
    unit: &Unit,
    kind: TextureKind,
    filter: Option<Filter>,
    request: &Sample<'_>,
    texels: &mut [Row; 4],
) {
    let mut colors = each!(_group < V::GROUPS, C::zero());
    for (group, color) in colors.as_mut().iter_mut().enumerate() {
        let active = (request.active >> (V::COUNT * group)) as u32 & V::ALL;
        if active == 0 {
            continue;
        }
        let coords: [V; 3] = each!(axis < 3, V::load(request.coords[axis], group));
        let place = Place::new(kind, unit.view.sampler.wrap, coords);
        let reference = match request.reference {
            Some(references) => V::load(references, group),
            None => V::zero(),
        };
        let lookup = Lookup { unit, kind, place, reference, active };
        *color = match filter {
            Some(filter) => lookup.within(&Level::base(&unit.texture), Filters::All(filter)),
            None => {
                let desc = TextureDesc { kind, ..unit.texture.desc };
                lookup.at(lod::of_group(&desc, &lookup.place, request, (group, active)))
            }
        };
    }
    color::write::<V, C>(unit, &colors, request.components, texels);
}

/// Mixes the colours of two neighbours, or takes the first if no active lane has a weight.
/// It is a loop so that the long `$color` is compiled once.
macro_rules! across {
    ($lookup:expr, $neighbors:expr, |$end:ident| $color:expr) => {{
        let (mut $end, mut more, mut low) =
            ($neighbors.low, $lookup.any($neighbors.weight), None::<C>);
        loop {
            let color: C = $color;
            if !std::mem::take(&mut more) {
                break if let Some(low) = low { low.mix(color, $neighbors.weight) } else { color };
            }
            ($end, low) = ($neighbors.high, Some(color));
        }
    }};
}

/// A vector of samples.
struct Lookup<'a, V> {
    unit: &'a Unit,
    kind: TextureKind,
    place: Place<V>,
    reference: V,
    active: u32,
}

impl<V: Lanes> Lookup<'_, V> {
    /// `lod` is in 256ths of a level.
    #[inline(always)]
    fn at<C: Fetch<V>>(&self, lod: V) -> C {
        let (texture, sampler) = (&*self.unit.texture, &self.unit.view.sampler);
        let (filters, levels) = Filters::choose(sampler, texture.desc.levels, lod, self.active);
        across!(self, levels, |level| self.within(&Level::numbered(texture, level), filters))
    }

    #[inline(always)]
    fn within<C: Fetch<V>>(&self, level: &Level<V>, filters: Filters<V>) -> C {
        let Self { unit, reference, active, .. } = *self;
        let words = &unit.texture.words[..];
        let source = Source { unit, words, slab_size: level.slab_size, reference, active };
        let [x, y] = each!(axis < 2, self.neighbors(level, axis, filters));
        let layers = match self.kind {
            TextureKind::D3 => self.neighbors(level, 2, filters),
            TextureKind::D2 | TextureKind::Cube => Neighbors::only(match &self.place.faces {
                Some(faces) => faces.layer(),
                None => V::zero(),
            }),
        };
        across!(self, layers, |layer| {
            self.slice(&source, [self.layer_start(level, layer), level.stride], [x, y])
        })
    }

    /// A picture that is drawn texel for pixel has no weights, and needs one fetch.
    #[inline(always)]
    fn slice<C: Fetch<V>>(
        &self,
        source: &Source<'_, V>,
        [first, stride]: [V; 2],
        [x, y]: [Neighbors<V>; 2],
    ) -> C {
        let lower = first + y.low.times(stride);
        if !self.any(x.weight | y.weight) {
            return C::fetch(source, lower + x.low);
        }
        let [lower, upper] = C::along_rows(source, [lower, first + y.high.times(stride)], x);
        lower.mix(upper, y.weight)
    }

    #[inline(always)]
    fn neighbors(&self, level: &Level<V>, axis: usize, filters: Filters<V>) -> Neighbors<V> {
        let (coordinate, size) = (self.place.coordinate[axis], level.size[axis]);
        filters.neighbors(coordinate, size, self.unit.view.sampler.wrap[axis])
    }

    #[inline(always)]
    fn layer_start(&self, level: &Level<V>, layer: V) -> V {
        let slabs = V::splat(texel::word_count(self.unit.texture.desc.format) as u32);
        level.offset + layer.times(slabs).times(level.slab_size)
    }

    /// Whether an active lane has a weight.
    #[inline(always)]
    fn any(&self, weight: V) -> bool {
        weight.above(V::zero()).bits() & self.active != 0
    }
}
