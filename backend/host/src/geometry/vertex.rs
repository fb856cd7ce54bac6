//! Vertex shading, and the viewport transform of its results.

use tilepipe_clif::{LANES, Row};
use tilepipe_pipe::fixed::{MIN_W, Setup};
use tilepipe_pipe::ir::Vec4;

use super::Geometry;
use super::fetch::fetch;
use crate::batch::Sources;
use crate::primitive::Block;
use crate::shader::{Core, Draw, GROUPS, load, store};
use crate::simd::{Lanes, each, kernel};

/// In place of `1 / w`: the vertex may need clipping.
pub const UNPROJECTED: u32 = 1 << 31;
/// With [`UNPROJECTED`]: it lies before the near plane, or beyond the far one.
pub const OUT_OF_DEPTH: u32 = 0b11;

/// Shaded vertices' positions, by slot. These vectors never shrink.
#[derive(Default)]
pub struct Positions {
    /// x and y in sub-pixels, depth, and `1 / w`.
    pub window: Vec<[u32; 4]>,
    /// The clip position and the point size, for each vector of slots.
    clip: Vec<[Block; 5]>,
}

impl Positions {
    /// A vertex's clip position and point size.
    pub fn clip(&self, slot: u32) -> ([f32; 4], f32) {
        let group = &self.clip[slot as usize / 8];
        let [x, y, z, w, size] =
            group.each_ref().map(|row| f32::from_bits(row.0[slot as usize % 8]));
        ([x, y, z, w], size)
    }
}

impl Geometry {
    /// Shades the assembled vertices.
    pub(super) fn shade<V: Lanes>(
        &mut self,
        core: &mut Core,
        draw: &Draw<'_>,
        sources: &Sources,
        varyings: &mut [Vec4],
    ) {
        let (program, groups) = (draw.program, self.assembly.vertex_groups());
        if self.positions.clip.len() < groups.len() {
            self.positions.clip.resize(groups.len(), Default::default());
            self.positions.window.resize(8 * groups.len(), [0; 4]);
        }
        let attributes = &sources.attributes[draw.call.attributes..];
        let blocks = program.varying_sources.len();
        kernel!(V, {
            let mut shader = core.bind::<V>(draw, &program.vertex, &self.derived);
            for (batch, indices) in groups.chunks(GROUPS).enumerate() {
                for (attribute, &source) in program.attributes.iter().zip(attributes) {
                    let rows = (shader.rows(), attribute.rows);
                    fetch::<V>((source, draw.call, sources), indices, rows, self.fast_paths);
                }
                if let Some(row) = program.vertex_id {
                    for (group, &indices) in indices.iter().enumerate() {
                        store(&mut shader.rows()[row], group, V::new(indices));
                    }
                }
                let lanes = u32::MAX >> (LANES - 8 * indices.len());
                // Another thread may have read this room last; it arrives while the shader runs.
                V::prefetch_to_write(
                    &varyings[LANES * batch * blocks..][..8 * indices.len() * blocks],
                );
                shader.run(lanes);
                for group in 0..indices.len() {
                    let at = batch * GROUPS + group;
                    let clip = &mut self.positions.clip[at];
                    for (to, &row) in clip.iter_mut().zip(&program.position) {
                        to.0 = load::<V>(&shader.rows()[row], group).lanes();
                    }
                    let window = &mut self.positions.window.as_chunks_mut().0[at];
                    project(&draw.state.setup, each!(i < 4, V::new(clip[i].0)), window);
                    let varyings = &mut varyings[8 * at * blocks..][..8 * blocks];
                    interleave::<V>(shader.rows(), group, &program.varying_sources, varyings);
                }
            }
        });
    }
}

#[inline(always)]
fn project<V: Lanes>(setup: &Setup, [x, y, z, w]: [V; 4], window: &mut [[u32; 4]; 8]) {
    // Below this, the guard band is finite, so all that lies within it is finite too.
    const MAX_W: f32 = 1e30;
    let inside = x.fabs().fat_most(w.fmul(V::float(setup.guard[0])))
        & y.fabs().fat_most(w.fmul(V::float(setup.guard[1])))
        & z.fabs().fat_most(w)
        & V::float(MIN_W).fat_most(w)
        & w.fat_most(V::float(MAX_W));
    let mut inverse_w = V::float(1.0).fdiv(w);
    let [column, row] = each!(axis < 2, {
        let scaled = [x, y][axis].fmul(inverse_w).fmul(V::float(setup.scale[axis]));
        scaled.round() + V::int(setup.center[axis])
    });
    let depth = z.fmul(inverse_w).fma(V::float(setup.depth_scale), V::float(setup.depth_center));
    if inside.bits() != 0xff {
        let [near, far] = [z.fless(w ^ V::float(-0.0)), w.fless(z)];
        let code = V::splat(UNPROJECTED) | near & V::splat(1) | far & V::splat(2);
        inverse_w = inside.select(inverse_w, code);
    }
    let vertices = V::transpose_halves([column, row, depth, inverse_w]);
    for (lane, pair) in vertices.into_iter().enumerate() {
        [window[lane], window[lane + 4]] = pair.halves();
    }
}

/// Stores eight vertices' varyings, each vertex's together.
#[inline(always)]
fn interleave<V: Lanes>(rows: &[Row], group: usize, sources: &[[usize; 4]], varyings: &mut [Vec4]) {
    for (block, places) in sources.iter().enumerate() {
        let vertices = V::transpose_halves(each!(i < 4, load::<V>(&rows[places[i]], group)));
        for (lane, pair) in vertices.into_iter().enumerate() {
            let [low, high] = each!(half < 2, (lane + 4 * half) * sources.len() + block);
            [varyings[low], varyings[high]] = pair.halves();
        }
    }
}
