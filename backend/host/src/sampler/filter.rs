//! The general path, eight lanes at a time: the choice of levels, and the filters.

use tilepipe_clif::{Row, Sample};
use tilepipe_pipe::{Filter, TextureDesc, TextureKind};

use super::color::{self, Color, Source};
use super::level::{Level, Span};
use super::place::Place;
use super::{Unit, lod};
use crate::shader::{GROUPS, load_floats};
use crate::simd::{Lanes, each};
use crate::texel;

/// `kind` is the texture's, and `filter` that of every sample if the level of detail does not
/// matter. Constants there make a shorter kernel.
#[inline(always)]
pub fn sample<V: Lanes, C: Color<V>>(
    unit: &Unit,
    kind: TextureKind,
    filter: Option<Filter>,
    request: &Sample<'_>,
    texels: &mut [Row; 4],
) {
    let mut colors = [C::zero(); GROUPS];
    for (group, color) in colors.iter_mut().enumerate() {
        let active = (request.active >> (8 * group) & 0xff) as u32;
        if active == 0 {
            continue;
        }
        let coords: [V; 3] = each!(axis < 3, load_floats(request.coords[axis], group));
        let place = Place::new(kind, unit.view.sampler.wrap, coords);
        let reference = match request.reference {
            Some(references) => load_floats(references, group),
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
    color::write(unit, &colors, request.components, texels);
}

/// Mixes the colours at both ends of a span, or takes the first if no active lane has a weight.
/// It is a loop so that the long `$color` is compiled once.
macro_rules! across {
    ($lookup:expr, $span:expr, |$end:ident| $color:expr) => {{
        let (mut $end, mut more, mut low) = ($span.low, $lookup.any($span.weight), None::<C>);
        loop {
            let color: C = $color;
            if !std::mem::take(&mut more) {
                break if let Some(low) = low { low.mix(color, $span.weight) } else { color };
            }
            ($end, low) = ($span.high, Some(color));
        }
    }};
}

/// Each lane's filter within a level.
#[derive(Clone, Copy)]
enum Filters<V> {
    All(Filter),
    /// Linear in the lanes of this mask, and nearest in the rest.
    Mixed(V),
}

/// Eight samples.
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
    fn at<C: Color<V>>(&self, lod: V) -> C {
        let (texture, sampler) = (&*self.unit.texture, &self.unit.view.sampler);
        let minified = lod.above(V::int(sampler.last_magnified()));
        let filters = match minified.bits() & self.active {
            0 => Filters::All(sampler.mag),
            lanes if lanes == self.active || sampler.min == sampler.mag => {
                Filters::All(sampler.min)
            }
            _ if sampler.min == Filter::Linear => Filters::Mixed(minified),
            _ => Filters::Mixed(minified.not()),
        };
        let levels = Span::of_levels(lod & minified, texture.desc.levels, sampler.mip);
        across!(self, levels, |level| self.within(&Level::numbered(texture, level), filters))
    }

    #[inline(always)]
    fn within<C: Color<V>>(&self, level: &Level<V>, filters: Filters<V>) -> C {
        let Self { unit, reference, active, .. } = *self;
        let words = &unit.texture.words[..];
        let source = Source { unit, words, plane_size: level.plane_size, reference, active };
        let [x, y] = each!(axis < 2, self.span(level, axis, filters));
        let only = |layer| Span { low: layer, high: layer, weight: V::zero() };
        let layers = match (self.kind, &self.place.faces) {
            (_, Some(faces)) => only(faces.layer()),
            (TextureKind::D3, _) => self.span(level, 2, filters),
            _ => only(V::zero()),
        };
        across!(self, layers, |layer| {
            self.slice(&source, [self.layer_start(level, layer), level.stride], [x, y])
        })
    }

    /// A picture that is drawn texel for pixel has no weights, and needs one fetch.
    #[inline(always)]
    fn slice<C: Color<V>>(
        &self,
        source: &Source<'_, V>,
        [first, stride]: [V; 2],
        [x, y]: [Span<V>; 2],
    ) -> C {
        let lower = first + y.low.times(stride);
        if !self.any(x.weight | y.weight) {
            return C::fetch(source, lower + x.low);
        }
        let [lower, upper] = C::along_rows(source, [lower, first + y.high.times(stride)], x);
        lower.mix(upper, y.weight)
    }

    #[inline(always)]
    fn span(&self, level: &Level<V>, axis: usize, filters: Filters<V>) -> Span<V> {
        let (coordinate, size) = (self.place.coordinate[axis], level.size[axis]);
        let wrap = self.unit.view.sampler.wrap[axis];
        match filters {
            Filters::All(Filter::Nearest) => Span::nearest(coordinate, size, wrap),
            Filters::All(Filter::Linear) => Span::linear(coordinate, size, wrap),
            Filters::Mixed(linear) => Span::linear(coordinate, size, wrap)
                .or_nearest(linear, Span::nearest(coordinate, size, wrap)),
        }
    }

    #[inline(always)]
    fn layer_start(&self, level: &Level<V>, layer: V) -> V {
        let planes = V::splat(texel::word_count(self.unit.texture.desc.format) as u32);
        level.offset + layer.times(planes).times(level.plane_size)
    }

    /// Whether an active lane has a weight.
    #[inline(always)]
    fn any(&self, weight: V) -> bool {
        weight.above(V::zero()).bits() & self.active != 0
    }
}
