//! The general path, a vector at a time: the choice of levels, and the filters.

use tilepipe_clif::{Row, Sample};
use tilepipe_pipe::{Filter, TextureDesc, TextureKind};
use tilepipe_simd::kernels::anisotropy::Footprint;
use tilepipe_simd::kernels::neighbors::{Filters, Neighbors};
use tilepipe_simd::kernels::place::{self, Faces, Place};
use tilepipe_simd::kernels::{border, lod, seams};
use tilepipe_simd::{Lanes, each, kernel};

use super::color::{self, Fetch, Source};
use super::level::Level;
use super::unit::Unit;

/// Takes one tap, with no offset.
///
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
        let Some(lookup) = Lookup::<V>::new(unit, kind, request, group) else { continue };
        *color = match filter {
            Some(filter) => lookup.within(&Level::base(unit), Filters::All(filter)),
            None => {
                let desc = TextureDesc { kind, ..unit.desc };
                lookup.at(lod::of_group(&desc, &lookup.place, request, (group, lookup.active)))
            }
        };
    }
    color::write::<V, C>(unit, &colors, request.components, texels);
}

/// Takes offsets, and as many taps as each footprint needs.
#[inline(always)]
pub fn sample_displaced<V: Lanes, C: Fetch<V>>(
    unit: &Unit,
    request: &Sample<'_>,
    texels: &mut [Row; 4],
) {
    let (desc, max_taps) = (&unit.desc, unit.view.sampler.max_taps());
    let mut colors = each!(_group < V::GROUPS, C::zero());
    for (group, mean) in colors.as_mut().iter_mut().enumerate() {
        let Some(center) = Lookup::<V>::new(unit, desc.kind, request, group) else { continue };
        let footprint = if unit.needs_lod() {
            Footprint::of_group(desc, &center.place, request, (group, center.active), max_taps)
        } else {
            Footprint::round(V::zero())
        };
        for tap in 0..max_taps {
            let active = center.active & footprint.taps.above(V::int(tap.into())).bits();
            if active == 0 {
                break;
            }
            let unwrapped = footprint.coordinate(desc, center.place.unwrapped, tap);
            let place = Place { unwrapped, ..center.place };
            let lookup = Lookup { place, offset: Some(request.offset), active, ..center };
            let color = lookup.at(footprint.lod);
            *mean = if tap == 0 { color } else { mean.mix(color, footprint.weight(tap)) };
        }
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
    /// With it, each level wraps the place for itself.
    offset: Option<[i8; 3]>,
    reference: V,
    active: u32,
}

impl<'a, V: Lanes> Lookup<'a, V> {
    /// `None` if no lane of the group is active.
    #[inline(always)]
    fn new(unit: &'a Unit, kind: TextureKind, request: &Sample<'_>, group: usize) -> Option<Self> {
        let active = (request.active >> (V::COUNT * group)) as u32 & V::ALL;
        if active == 0 {
            return None;
        }
        let coords: [V; 3] = each!(axis < 3, V::load(request.coords[axis], group));
        let place = Place::new(kind, unit.view.sampler.wrap, coords);
        let reference = match request.reference {
            Some(references) => V::load(references, group),
            None => V::zero(),
        };
        Some(Self { unit, kind, place, offset: None, reference, active })
    }

    /// `lod` is in 256ths of a level.
    #[inline(always)]
    fn at<C: Fetch<V>>(&self, lod: V) -> C {
        let Unit { view, desc, .. } = self.unit;
        let (filters, levels) = Filters::choose(&view.sampler, desc.levels, lod, self.active);
        across!(self, levels, |level| self.within(&Level::numbered(self.unit, level), filters))
    }

    #[inline(always)]
    fn within<C: Fetch<V>>(&self, level: &Level<V>, filters: Filters<V>) -> C {
        let Self { unit, reference, active, .. } = *self;
        let source = Source::new(unit, level, Some(reference), active);
        let [x, y] = match self.place.faces.filter(|_| unit.view.sampler.seamless) {
            Some(faces) => {
                let size = level.size[0];
                let neighbors = each!(
                    axis < 2,
                    filters.unbounded_neighbors(self.coordinate(level, axis), size)
                );
                if seams::crossed(size, neighbors).bits() & active != 0 {
                    return across_seams(source, *level, faces, neighbors);
                }
                neighbors
            }
            None => each!(axis < 2, self.neighbors(level, axis, filters)),
        };
        let layers = match self.kind {
            TextureKind::D3 => self.neighbors(level, 2, filters),
            TextureKind::D2Array => {
                Neighbors::only(place::array_layer(self.place.unwrapped[2], unit.desc.layers))
            }
            TextureKind::D2 | TextureKind::Cube => Neighbors::only(match &self.place.faces {
                Some(faces) => faces.layer(),
                None => V::zero(),
            }),
        };
        if let Some(color) = &unit.border {
            let mut crossed = border::crossed(level.size[0], x) | border::crossed(level.size[1], y);
            if self.kind == TextureKind::D3 {
                crossed = crossed | border::crossed(level.size[2], layers);
            }
            if crossed.bits() & active != 0 {
                return into_border(source, *level, color, [x, y, layers]);
            }
        }
        across!(self, layers, |layer| {
            self.slice(&source, [level.layer_start(unit, layer), level.stride], [x, y])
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

    /// Wrapped.
    #[inline(always)]
    fn coordinate(&self, level: &Level<V>, axis: usize) -> V {
        let Some(offset) = self.offset else { return self.place.coordinate[axis] };
        let mut moved = self.place.unwrapped[axis];
        if offset[axis] != 0 {
            moved = moved.fadd(V::float(offset[axis].into()).fdiv(level.size[axis].to_float()));
        }
        place::wrapped(moved, self.unit.view.sampler.wrap[axis])
    }

    #[inline(always)]
    fn neighbors(&self, level: &Level<V>, axis: usize, filters: Filters<V>) -> Neighbors<V> {
        let wrap = self.unit.view.sampler.wrap[axis];
        filters.neighbors(self.coordinate(level, axis), level.size[axis], wrap)
    }

    /// Whether an active lane has a weight.
    #[inline(always)]
    fn any(&self, weight: V) -> bool {
        weight.above(V::zero()).bits() & self.active != 0
    }
}

#[inline(never)]
fn across_seams<V: Lanes, C: Fetch<V>>(
    source: Source<'_, V>,
    level: Level<V>,
    faces: Faces<V>,
    neighbors: [Neighbors<V>; 2],
) -> C {
    kernel!(V, {
        seams::filter(
            &faces,
            level.size[0],
            neighbors,
            #[inline(always)]
            |at| C::fetch(&source, level.index(source.unit, at)),
        )
    })
}

#[inline(never)]
fn into_border<V: Lanes, C: Fetch<V>>(
    source: Source<'_, V>,
    level: Level<V>,
    color: &[f32; 4],
    [x, y, z]: [Neighbors<V>; 3],
) -> C {
    kernel!(V, {
        let (unit, beyond) = (source.unit, C::splat(*color).tested(&source));
        let is_deep = unit.desc.kind == TextureKind::D3;
        let layers = if is_deep { level.size[2] } else { V::splat(unit.desc.layers) };
        let mut slices = [C::zero(); 2];
        for (slice, layer) in slices.iter_mut().zip([z.low, z.high]).take(1 + usize::from(is_deep))
        {
            let inside = border::inside(layers, layer);
            let texels = border::filter(
                beyond,
                [level.size[0], level.size[1]],
                [x, y],
                #[inline(always)]
                |[x, y]| C::fetch(&source, level.index(unit, [x, y, inside])),
            );
            *slice = beyond.or(border::outside(layers, layer), texels);
        }
        slices[0].mix(slices[1], z.weight)
    })
}
