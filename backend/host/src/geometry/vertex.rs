//! Vertex shading, and the viewport transform of its results.

use tilepipe_clif::{LANES, Row};
use tilepipe_pipe::fixed::{MIN_W, Setup};
use tilepipe_pipe::ir::Vec4;
use tilepipe_simd::{Lanes, each, kernel};

use super::assemble::Assembly;
use super::fetch::fetch;
use crate::batch::Sources;
use crate::row::{load, store};
use crate::shader::{Buffers, Core, Draw};

/// In place of `1 / w`: the vertex may need clipping.
pub const UNPROJECTED: u32 = 1 << 31;
/// With [`UNPROJECTED`]: it lies before the near plane, or beyond the far one.
pub const OUT_OF_DEPTH: u32 = 0b11;

/// Shaded vertices' positions, by slot. These vectors never shrink.
#[derive(Default)]
pub struct Positions {
    /// x and y in sub-pixels, depth, and `1 / w`.
    pub window: Vec<[u32; 4]>,
    /// The clip position and the point size, for each batch of slots.
    clip: Vec<[Row; 5]>,
}

impl Positions {
    /// A vertex's clip position and point size.
    pub fn clip(&self, slot: u32) -> ([f32; 4], f32) {
        let rows = &self.clip[slot as usize / LANES];
        let [x, y, z, w, size] = rows.each_ref().map(|row| row.floats()[slot as usize % LANES]);
        ([x, y, z, w], size)
    }
}

/// Which of the kernel's rows are kept, and where: each vertex has a block for each four.
pub struct Outputs<'a> {
    pub rows: &'a [[usize; 4]],
    /// With room for whole vectors of vertices.
    pub blocks: &'a mut [Vec4],
}

/// The vertices of the primitives that a thread is working on.
#[derive(Default)]
pub struct Vertices {
    pub assembly: Assembly,
    pub positions: Positions,
    pub fast_paths: bool,
    /// The results of the vertex shader's preamble.
    derived: Vec<Vec4>,
}

impl Vertices {
    pub fn new(fast_paths: bool) -> Self {
        Self { fast_paths, ..Self::default() }
    }

    /// Shades the assembled vertices.
    pub fn shade<V: Lanes>(
        &mut self,
        core: &mut Core,
        draw: &Draw<'_>,
        sources: &Sources,
        Outputs { rows: kept, blocks: varyings }: Outputs<'_>,
    ) {
        let (program, groups) = (draw.program, self.assembly.vertex_groups::<V>());
        self.derived.clear();
        core.prepare::<V>(draw, &program.vertex, &mut self.derived);
        let batches = groups.len().div_ceil(V::GROUPS);
        if self.positions.clip.len() < batches {
            self.positions.clip.resize(batches, Default::default());
            self.positions.window.resize(LANES * batches, [0; 4]);
        }
        let attributes = &sources.attributes[draw.call.attributes..];
        let (blocks, instances) = (kept.len(), self.assembly.instance_groups::<V>());
        let mut buffers = Buffers::new();
        let uniforms = draw.uniforms(&self.derived, &mut buffers);
        kernel!(V, {
            let mut shader = core.bind::<V>(draw, &program.vertex, uniforms, 1);
            for (batch, indices) in groups.chunks(V::GROUPS).enumerate() {
                let instances = &instances[V::GROUPS * batch..][..indices.len()];
                for (attribute, &source) in program.attributes.iter().zip(attributes) {
                    let rows = (shader.rows(), attribute.rows);
                    fetch::<V>(
                        (source, draw.call, sources),
                        [indices, instances],
                        rows,
                        self.fast_paths,
                    );
                }
                for (row, ids) in [(program.vertex_id, indices), (program.instance_id, instances)] {
                    let Some(row) = row else { continue };
                    for (group, &ids) in ids.iter().enumerate() {
                        store(&mut shader.rows()[row], group, V::new(ids));
                    }
                }
                let lanes = u32::MAX >> (LANES - V::COUNT * indices.len());
                // Another thread may have read this room last; it arrives while the shader runs.
                V::prefetch_to_write(
                    &varyings[LANES * batch * blocks..][..V::COUNT * indices.len() * blocks],
                );
                shader.run(&mut [lanes]);
                for group in 0..indices.len() {
                    let clip = &mut self.positions.clip[batch];
                    for (to, &row) in clip.iter_mut().zip(&program.position) {
                        store(to, group, load::<V>(&shader.rows()[row], group));
                    }
                    let first = batch * LANES + group * V::COUNT;
                    let window =
                        project::<V>(&draw.state.setup, each!(i < 4, load(&clip[i], group)));
                    self.positions.window[first..][..V::COUNT].copy_from_slice(window.as_ref());
                    let varyings = &mut varyings[first * blocks..][..V::COUNT * blocks];
                    interleave::<V>(shader.rows(), group, kept, varyings);
                }
            }
        });
    }
}

#[inline(always)]
fn project<V: Lanes>(setup: &Setup, [x, y, z, w]: [V; 4]) -> V::PerLane<[u32; 4]> {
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
    if inside.bits() != V::ALL {
        let [near, far] = [z.fless(w ^ V::float(-0.0)), w.fless(z)];
        let code = V::splat(UNPROJECTED) | near & V::splat(1) | far & V::splat(2);
        inverse_w = inside.select(inverse_w, code);
    }
    V::rows([column, row, depth, inverse_w])
}

/// Stores a group's varyings, each vertex's together.
#[inline(always)]
fn interleave<V: Lanes>(rows: &[Row], group: usize, sources: &[[usize; 4]], varyings: &mut [Vec4]) {
    for (block, places) in sources.iter().enumerate() {
        let vertices = V::rows(each!(i < 4, load::<V>(&rows[places[i]], group)));
        each!(lane < V::COUNT, varyings[lane * sources.len() + block] = vertices[lane]);
    }
}
