//! The levels of detail of samples, in 256ths of a level.

use tilepipe_pipe::fixed::{LOG2_BOW, MAX_FOOTPRINT, MAX_LOD};
use tilepipe_pipe::ir::{Lod, Sample};
use tilepipe_pipe::{Sampler, TextureDesc, TextureKind};

use super::place::Place;
use crate::{BATCH_LANES, Lanes, each};

/// For the vector `group` of a request's lanes, of which `active` run. `desc` is the view's, and the
/// sampler takes one tap.
#[inline(always)]
pub fn of_group<V: Lanes, const N: usize>(
    desc: &TextureDesc,
    place: &Place<V>,
    request: &Sample<'_, N>,
    (group, active): (usize, u32),
) -> V {
    let [across, up] = match request.lod {
        Lod::Zero | Lod::Texel(_) | Lod::Size(_) => return V::zero(),
        Lod::Explicit(level) => return fixed(V::load(level, group)),
        Lod::Gradients(dx, dy) => each!(i < 2, {
            squared_texels(desc, place, each!(axis < 3, V::load([dx, dy][i][axis], group)))
        }),
        Lod::Implicit | Lod::Bias(_) => {
            let coords = each!(axis < 3, V::load(request.coords[axis], group));
            let change = each!(axis < 3, coords[axis].fsub(coords[axis].spread_in_quads(0)));
            if place.faces.is_some() {
                // Each lane measures the quad's gradients on its own face.
                each!(i < 2, {
                    let gradient = each!(axis < 3, change[axis].spread_in_quads(i + 1));
                    squared_texels(desc, place, gradient)
                })
            } else {
                let lengths = squared_texels(desc, place, change);
                each!(i < 2, lengths.spread_in_quads(i + 1))
            }
        }
    };
    let lod = of_footprint(across.fmax(up));
    match request.lod {
        Lod::Implicit => lod & whole_quads(active),
        Lod::Bias(bias) => (lod + fixed(V::load(bias, group))) & whole_quads(active),
        Lod::Zero | Lod::Explicit(_) | Lod::Gradients(..) | Lod::Texel(_) | Lod::Size(_) => lod,
    }
}

/// With the sampler's bias, and within its range.
#[inline(always)]
pub fn clamped<V: Lanes>(sampler: &Sampler, lod: V) -> V {
    let [least, greatest] = sampler.lod_range;
    (lod + V::int(sampler.lod_bias.into())).max(V::int(least.into())).min(V::int(greatest.into()))
}

/// The mask of the quads whose lanes are all active.
#[inline(always)]
pub(super) fn whole_quads<V: Lanes>(active: u32) -> V {
    let quads = V::from_fn(|lane| 0xf << (lane & !3));
    (V::splat(active) & quads).equals(quads)
}

/// The implicit level of detail of a 2D texture, with a lane for each quad of a batch.
#[inline(always)]
pub fn of_quads<V: Lanes>(desc: &TextureDesc, quads: &Quads<V>) -> V {
    let [across, up] = each!(step < 2, {
        let [u, v] = quads.gradients[step];
        scaled_square(u, desc.width).fadd(scaled_square(v, desc.height))
    });
    of_footprint(across.fmax(up)) & quads.whole
}

/// The quads of a batch, one in each lane: lane `4 * q + g` has quad `q` of group `g`. Where a batch
/// has fewer than four groups, lanes repeat.
pub struct Quads<V> {
    /// The change of two coordinates across the quad, and up it.
    pub gradients: [[V; 2]; 2],
    /// The mask of those whose lanes are all active.
    pub whole: V,
    /// The mask of those that have an active lane.
    pub running: V,
}

impl<V: Lanes> Quads<V> {
    /// From two coordinates of a batch, whose lanes `active` run.
    #[inline(always)]
    pub fn new(coords: [&[f32; BATCH_LANES]; 2], active: u32) -> Self {
        let [s, t] =
            each!(axis < 2, V::transpose_quads(each!(i < 4, V::load(coords[axis], i % V::GROUPS))));
        let lanes = V::from_fn(|lane| 0xf << (lane % V::GROUPS * V::COUNT + lane / 4 * 4));
        let active = V::splat(active) & lanes;
        Self {
            gradients: each!(step < 2, [s[step + 1].fsub(s[0]), t[step + 1].fsub(t[0])]),
            whole: active.equals(lanes),
            running: active.equals(V::zero()).not(),
        }
    }
}

/// One bit for each group that has a quad in a mask of [`Quads`].
#[inline(always)]
pub fn groups_of<V: Lanes>(quads: V) -> u32 {
    let (bits, mut groups) = (quads.bits(), 0);
    each!(quad < V::QUADS, groups |= bits >> (4 * quad));
    groups & ((1 << V::GROUPS) - 1)
}

/// Gives each lane of each group its quad's lane of a value of [`Quads`].
#[inline(always)]
pub fn by_group<V: Lanes>(quads: V) -> V::PerGroup<V> {
    each!(group < V::GROUPS, quads.spread_in_quads(group))
}

#[inline(always)]
pub(super) fn fixed<V: Lanes>(levels: V) -> V {
    levels.fclamp(-MAX_LOD, MAX_LOD).fmul(V::float(256.0)).round()
}

/// The squared length of a gradient, in texels of level 0.
#[inline(always)]
fn squared_texels<V: Lanes>(desc: &TextureDesc, place: &Place<V>, gradient: [V; 3]) -> V {
    let [u, v] = match &place.faces {
        Some(faces) => faces.gradient(gradient),
        None => [gradient[0], gradient[1]],
    };
    let flat = scaled_square(u, desc.width).fadd(scaled_square(v, desc.height));
    match desc.kind {
        TextureKind::D3 => flat.fadd(scaled_square(gradient[2], desc.layers)),
        TextureKind::D2 | TextureKind::Cube | TextureKind::D2Array => flat,
    }
}

#[inline(always)]
fn scaled_square<V: Lanes>(change: V, size: u32) -> V {
    let texels = change.fmul(V::splat(size).to_float());
    texels.fmul(texels)
}

/// Half the logarithm of a squared length.
#[inline(always)]
pub(super) fn of_footprint<V: Lanes>(squared: V) -> V {
    let linear = squared.fmin(V::float(MAX_FOOTPRINT)).shr(15) - V::int(127 << 8);
    let fraction = linear & V::int(255);
    let bow = fraction.times16(V::int(256) - fraction).times16_high(V::int(LOG2_BOW));
    (linear + bow + V::int(1)).signed_shr(1)
}
