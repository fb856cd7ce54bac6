//! The common case: a 2D texture of bytes, and a batch whose samples share their levels and cross
//! no seam. Each step runs on the whole batch, so the sampler's state is looked at once.
//!
//! A function that returns `None` leaves the batch to the general path.

use std::sync::atomic::AtomicU32;

use smallvec::SmallVec;
use tilepipe_clif::{LANES, Row, Sample, Taps};
use tilepipe_pipe::Filter;
use tilepipe_pipe::ir::Lod;
use tilepipe_simd::kernels::filter::{Bytes, Texels};
use tilepipe_simd::kernels::lod;
use tilepipe_simd::kernels::neighbors::Neighbors;
use tilepipe_simd::{Lanes, each};

use super::axis::Axis;
use super::color;
use super::unit::Unit;

type Colors<V> = <V as Lanes>::PerGroup<Bytes<V>>;

/// Samples the first level.
#[inline(always)]
pub fn base<V: Lanes>(
    unit: &Unit,
    filter: Filter,
    request: &Sample<'_>,
    texels: &mut [Row; 4],
) -> Option<()> {
    let image = Image::new(unit, 0, filter);
    let y = image.axis::<V>(1, request.coords[1])?;
    let x = image.axis::<V>(0, request.coords[0])?;
    let picks = if y.is_level() { x.picks() } else { None };
    let colors = match &picks {
        Some(picks) => image.upright(&x, picks, &y),
        None => image.scattered(&x, &y),
    };
    color::write::<V, Bytes<V>>(unit, &colors, request.components, texels);
    Some(())
}

/// Samples the first level several times, and works out each coordinate once.
#[inline(always)]
pub fn taps<V: Lanes>(
    unit: &Unit,
    filter: Filter,
    request: &Taps<'_>,
    texels: &mut [[Row; 4]],
) -> Option<()> {
    let image = Image::new(unit, 0, filter);
    let mut columns = SmallVec::<[_; Taps::MOST]>::new();
    for coords in request.coords[0] {
        let x = image.axis::<V>(0, coords)?;
        columns.push((x, x.picks()));
    }
    let mut rows = SmallVec::<[_; Taps::MOST]>::new();
    for coords in request.coords[1] {
        let y = image.axis::<V>(1, coords)?;
        rows.push((y, y.is_level()));
    }
    let (columns, rows) = (&columns[..], &rows[..]);
    for (tap, texels) in request.taps.iter().zip(texels) {
        let colors = match (&columns[tap.coords[0]], &rows[tap.coords[1]]) {
            ((x, Some(picks)), (y, true)) => image.upright(x, picks, y),
            ((x, _), (y, _)) => image.scattered(x, y),
        };
        color::write::<V, Bytes<V>>(unit, &colors, tap.components, texels);
    }
    Some(())
}

/// Samples at an implicit level of detail.
#[inline(always)]
pub fn mipmapped<V: Lanes>(unit: &Unit, request: &Sample<'_>, texels: &mut [Row; 4]) -> Option<()> {
    let (desc, sampler) = (&unit.desc, &unit.view.sampler);
    let (lod, active) = match request.lod {
        Lod::Implicit => lod::of_quads::<V>(desc, request),
        Lod::Zero => (V::zero(), 1),
        _ => return None,
    };
    let lod = lod::clamped(sampler, lod);
    let minified = lod.above(V::int(sampler.last_magnified()));
    let levels = Neighbors::of_levels(lod & minified, desc.levels, sampler.mip);
    let choices = levels.low.shl(1) - minified;
    let choice = choices.lanes()[active.trailing_zeros() as usize % V::COUNT];
    if choices.equals(V::splat(choice)).bits() & active != active {
        return None;
    }
    let (level, filter) = (choice >> 1, if choice & 1 != 0 { sampler.min } else { sampler.mag });
    let mut colors = Image::new(unit, level, filter).sample::<V>(request)?;
    if levels.weight.above(V::zero()).bits() & active != 0 {
        let coarse = Image::new(unit, level + 1, filter).sample::<V>(request)?;
        let weights = lod::by_group(levels.weight);
        colors = each!(group < V::GROUPS, colors[group].mix(coarse[group], weights[group]));
    }
    color::write::<V, Bytes<V>>(unit, &colors, request.components, texels);
    Some(())
}

/// One level, and the filter within it.
struct Image<'a> {
    unit: &'a Unit,
    words: &'a [AtomicU32],
    stride: u32,
    size: [u32; 2],
    filter: Filter,
}

impl<'a> Image<'a> {
    #[inline(always)]
    fn new(unit: &'a Unit, level: u32, filter: Filter) -> Self {
        let (texture, at) = (&*unit.texture, (usize::from(unit.first_level) + level as usize) % 16);
        let (words, stride) = (&texture.words[texture.offsets[at] as usize..], texture.strides[at]);
        let size = [texture.desc.width, texture.desc.height];
        Self { unit, words, stride, size: each!(axis < 2, (size[axis] >> at).max(1)), filter }
    }

    #[inline(always)]
    fn axis<V: Lanes>(&self, axis: usize, coords: &[f32; LANES]) -> Option<Axis<V>> {
        Axis::new(coords, self.size[axis], self.unit.view.sampler.wrap[axis], self.filter)
    }

    #[inline(always)]
    fn sample<V: Lanes>(&self, request: &Sample<'_>) -> Option<Colors<V>> {
        Some(
            self.scattered::<V>(
                &self.axis(0, request.coords[0])?,
                &self.axis(1, request.coords[1])?,
            ),
        )
    }

    /// Each lane loads for itself.
    #[inline(always)]
    fn scattered<V: Lanes>(&self, x: &Axis<V>, y: &Axis<V>) -> Colors<V> {
        let indices = each!(i < V::GROUPS, x.texels[i] + y.texels[i].dot16(V::splat(self.stride)));
        if !(x.has_weight || y.has_weight) {
            return each!(i < V::GROUPS, Bytes::new(V::gather(self.words, indices[i])));
        }
        each!(i < V::GROUPS, {
            let square = V::gather_squares(self.words, indices[i], self.stride as usize);
            bilinear(square, x.weights[i], y.weights[i])
        })
    }

    /// The picture is neither turned nor made smaller, so each row of a group needs one load.
    #[inline(always)]
    fn upright<V: Lanes>(&self, x: &Axis<V>, picks: &V::PerGroup<V>, y: &Axis<V>) -> Colors<V> {
        let (words, stride) = (self.words, self.stride);
        let starts = each!(i < V::GROUPS, {
            let (column, rows) = (x.texels[i].first(), y.texels[i].lanes());
            [column + rows[0] * stride, column + rows[2] * stride]
        });
        macro_rules! texels {
            ($group:expr, $offset:expr) => {
                runs::<V>(words, starts[$group], $offset).permute(picks[$group])
            };
        }
        match (x.has_weight, y.has_weight) {
            (false, false) => each!(i < V::GROUPS, Bytes::new(texels!(i, 0))),
            (true, true) => each!(i < V::GROUPS, {
                let square =
                    [[texels!(i, 0), texels!(i, 1)], [texels!(i, stride), texels!(i, stride + 1)]];
                bilinear(square, x.weights[i], y.weights[i])
            }),
            (along_x, _) => {
                let (step, weights) = if along_x { (1, &x.weights) } else { (stride, &y.weights) };
                each!(
                    i < V::GROUPS,
                    Bytes::new(texels!(i, 0)).mix(Bytes::new(texels!(i, step)), weights[i])
                )
            }
        }
    }
}

/// Half a vector from `offset` after each of `starts`.
#[inline(always)]
fn runs<V: Lanes>(words: &[AtomicU32], starts: [u32; 2], offset: u32) -> V {
    V::load_halves(each!(row < 2, {
        let start = starts[row] as usize + offset as usize;
        &words[start..start + V::COUNT / 2]
    }))
}

#[inline(always)]
fn bilinear<V: Lanes>(square: [[V; 2]; 2], along_x: V, along_y: V) -> Bytes<V> {
    Bytes::bilinear(each!(row < 2, each!(i < 2, Bytes::new(square[row][i]))), [along_x, along_y])
}
