//! The levels of detail of samples, in 256ths of a level.

use tilepipe_clif::Sample;
use tilepipe_pipe::fixed::{LOG2_BOW, MAX_FOOTPRINT, MAX_LOD};
use tilepipe_pipe::ir::Lod;
use tilepipe_pipe::{TextureDesc, TextureKind};

use super::place::Place;
use crate::shader::{GROUPS, load_floats};
use crate::simd::{Lanes, each};

/// For one group of a request's lanes, of which `active` run.
#[inline(always)]
pub fn of_group<V: Lanes>(
    desc: &TextureDesc,
    place: &Place<V>,
    request: &Sample<'_>,
    (group, active): (usize, u32),
) -> V {
    let [dx, dy] = match request.lod {
        Lod::Zero => return V::zero(),
        Lod::Explicit(level) => return fixed(load_floats(level, group)),
        Lod::Gradients(dx, dy) => {
            each!(i < 2, each!(axis < 3, load_floats([dx, dy][i][axis], group)))
        }
        Lod::Implicit | Lod::Bias(_) => {
            let coords: [V; 3] = each!(axis < 3, load_floats(request.coords[axis], group));
            let change = each!(axis < 3, coords[axis].fsub(coords[axis].within_quads::<0>()));
            [
                each!(axis < 3, change[axis].within_quads::<0b01_01_01_01>()),
                each!(axis < 3, change[axis].within_quads::<0b10_10_10_10>()),
            ]
        }
    };
    let footprint = squared_texels(desc, place, dx).fmax(squared_texels(desc, place, dy));
    let lod = of_footprint(footprint);
    let quads = V::new([0x0f, 0x0f, 0x0f, 0x0f, 0xf0, 0xf0, 0xf0, 0xf0]);
    let whole_quads = (V::splat(active) & quads).equals(quads);
    match request.lod {
        Lod::Implicit => lod & whole_quads,
        Lod::Bias(bias) => (lod + fixed(load_floats(bias, group))) & whole_quads,
        _ => lod,
    }
}

/// The implicit level of detail of a 2D texture, with a lane for each quad of the batch, and a bit
/// for each of those that has an active lane.
#[inline(always)]
pub fn of_quads<V: Lanes>(desc: &TextureDesc, request: &Sample<'_>) -> (V, u32) {
    let [s, t] = each!(
        axis < 2,
        V::transpose_halves(each!(group < 4, load_floats(request.coords[axis], group)))
    );
    let [across, up] = each!(step < 2, {
        let [u, v] = [s[step + 1].fsub(s[0]), t[step + 1].fsub(t[0])];
        scaled_square(u, desc.width).fadd(scaled_square(v, desc.height))
    });
    let quads = V::new(each!(lane < 8, 0xf << (lane % 4 * 8 + lane / 4 * 4)));
    let active = V::splat(request.active as u32) & quads;
    (of_footprint(across.fmax(up)) & active.equals(quads), active.equals(V::zero()).not().bits())
}

/// Gives each lane of each group its quad's lane of what [`of_quads`] made.
#[inline(always)]
pub fn by_group<V: Lanes>(quads: V) -> [V; GROUPS] {
    [
        quads.within_quads::<0x00>(),
        quads.within_quads::<0x55>(),
        quads.within_quads::<0xaa>(),
        quads.within_quads::<0xff>(),
    ]
}

#[inline(always)]
fn fixed<V: Lanes>(levels: V) -> V {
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
        _ => flat,
    }
}

#[inline(always)]
fn scaled_square<V: Lanes>(change: V, size: u32) -> V {
    let texels = change.fmul(V::splat(size).to_float());
    texels.fmul(texels)
}

/// Half the logarithm of a squared length.
#[inline(always)]
fn of_footprint<V: Lanes>(squared: V) -> V {
    let linear = squared.fmin(V::float(MAX_FOOTPRINT)).shr(15) - V::int(127 << 8);
    let fraction = linear & V::int(255);
    let bow = fraction.times16(V::int(256) - fraction).times16_high(V::int(LOG2_BOW));
    (linear + bow + V::int(1)).signed_shr(1)
}
