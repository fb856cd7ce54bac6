//! The taps that are spread along a long footprint.

use tilepipe_pipe::fixed::MAX_FOOTPRINT;
use tilepipe_pipe::ir::{Lod, Sample};
use tilepipe_pipe::{TextureDesc, TextureKind};

use super::lod;
use super::place::Place;
use crate::{Lanes, each};

/// How each lane covers a texture.
#[derive(Clone, Copy)]
pub struct Footprint<V> {
    /// Of each tap, in 256ths of a level.
    pub lod: V,
    /// How many taps.
    pub taps: V,
    /// The longer gradient, in texels of the first level.
    line: [V; 3],
}

impl<V: Lanes> Footprint<V> {
    /// One tap.
    #[inline(always)]
    pub fn round(lod: V) -> Self {
        Self { lod, taps: V::int(1), line: [V::zero(); 3] }
    }

    /// [`lod::of_group`], for a sampler that may take so many taps.
    #[inline(always)]
    pub fn of_group<const N: usize>(
        desc: &TextureDesc,
        place: &Place<V>,
        request: &Sample<'_, N>,
        (group, active): (usize, u32),
        max_taps: u8,
    ) -> Self {
        let of_quads = each!(i < 2, {
            each!(axis < 3, {
                let coords = V::load(request.coords[axis], group);
                coords.spread_in_quads(i + 1).fsub(coords.spread_in_quads(0))
            })
        });
        let (gradients, bias, known) = match request.lod {
            Lod::Zero | Lod::Texel(_) | Lod::Size(_) => return Self::round(V::zero()),
            Lod::Explicit(level) => return Self::round(lod::fixed(V::load(level, group))),
            Lod::Implicit => (of_quads, V::zero(), lod::whole_quads(active)),
            Lod::Bias(bias) => {
                (of_quads, lod::fixed(V::load(bias, group)), lod::whole_quads(active))
            }
            Lod::Gradients(dx, dy) => {
                let given = each!(i < 2, each!(axis < 3, V::load([dx, dy][i][axis], group)));
                (given, V::zero(), V::int(-1))
            }
        };
        let own = Self::of_gradients(each!(i < 2, in_texels(desc, place, gradients[i])), max_taps);
        Self { lod: (own.lod + bias) & known, taps: known.select(own.taps, V::int(1)), ..own }
    }

    /// The same for the implicit gradients of a 2D texture, with a lane for each quad.
    #[inline(always)]
    pub fn of_quads(desc: &TextureDesc, quads: &lod::Quads<V>, max_taps: u8) -> Self {
        let size = [V::float(desc.width as f32), V::float(desc.height as f32)];
        let gradients = each!(i < 2, {
            let [u, v] = quads.gradients[i];
            [u.fmul(size[0]), v.fmul(size[1]), V::zero()]
        });
        let own = Self::of_gradients(gradients, max_taps);
        Self { lod: own.lod & quads.whole, taps: quads.whole.select(own.taps, V::int(1)), ..own }
    }

    #[inline(always)]
    fn of_gradients(gradients: [[V; 3]; 2], max_taps: u8) -> Self {
        let [across, up] = each!(i < 2, {
            let [u, v, w] = gradients[i];
            u.fmul(u).fadd(v.fmul(v)).fadd(w.fmul(w))
        });
        let long = across.fmax(up).fmin(V::float(MAX_FOOTPRINT));
        let short = across.fmin(up).fmax(V::float(1.0));
        let mut taps = V::int(1);
        for tried in (1..max_taps).map(f32::from) {
            let too_few = V::float(tried * tried).fmul(short).fless(long);
            if too_few.is_zero() {
                break;
            }
            taps = taps - too_few;
        }
        let is_across = up.fat_most(across);
        Self {
            lod: lod::of_footprint(long.fdiv(taps.times16(taps).to_float())),
            taps,
            line: each!(axis < 3, is_across.select(gradients[0][axis], gradients[1][axis])),
        }
    }

    /// Where a tap lies, from the sample's [`Place::unwrapped`].
    #[inline(always)]
    pub fn coordinate(&self, desc: &TextureDesc, center: [V; 3], tap: u8) -> [V; 3] {
        let (steps, is_spread) = (self.step(desc, tap), self.taps.above(V::int(1)));
        each!(axis < 3, is_spread.select(center[axis].fadd(steps[axis]), center[axis]))
    }

    /// From the centre to a tap, where there is more than one.
    #[inline(always)]
    pub fn step(&self, desc: &TextureDesc, tap: u8) -> [V; 3] {
        let along = V::float(f32::from(tap) + 0.5).fdiv(self.taps.to_float()).fsub(V::float(0.5));
        let size = [desc.width, desc.height, desc.layers];
        each!(axis < 3, along.fmul(self.line[axis]).fdiv(V::float(size[axis] as f32)))
    }

    /// With which a tap after the first is mixed into the mean so far; 0 where there is no such tap.
    #[inline(always)]
    pub fn weight(&self, tap: u8) -> V {
        let tap = i32::from(tap);
        self.taps.above(V::int(tap)) & V::int((512 / (tap + 1) + 1) / 2)
    }
}

#[inline(always)]
fn in_texels<V: Lanes>(desc: &TextureDesc, place: &Place<V>, gradient: [V; 3]) -> [V; 3] {
    let [u, v] = match &place.faces {
        Some(faces) => faces.gradient(gradient),
        None => [gradient[0], gradient[1]],
    };
    let w = match desc.kind {
        TextureKind::D3 => gradient[2].fmul(V::float(desc.layers as f32)),
        TextureKind::D2 | TextureKind::Cube | TextureKind::D2Array => V::zero(),
    };
    [u.fmul(V::float(desc.width as f32)), v.fmul(V::float(desc.height as f32)), w]
}
