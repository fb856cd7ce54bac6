//! Shades queued blocks, a batch at a time, and merges the results into the tile.

use tilepipe_clif::{LaneMask, Row};
use tilepipe_pipe::fixed::{SUBPIXEL_BITS, sample_positions};
use tilepipe_simd::kernels::interpolate::plane_at;
use tilepipe_simd::{Array, Lanes, each, kernel};

use super::interpolate::Fragments;
use crate::grid::block_pixels;
use crate::merge::{Group, Groups, Tester, Tests, Tile};
use crate::row::load;
use crate::shader::{Buffers, Core};
use crate::targets::DEPTH;

impl Fragments<'_> {
    pub fn shade<V: Lanes>(&self, core: &mut Core, tile: &mut Tile<'_>, mut groups: &[Group]) {
        let (state, stage) = (self.draw.state, &self.draw.program.fragment);
        for output in state.outputs.iter().flatten() {
            tile.open::<V>(output.aspect, true);
        }
        if let Some(late) = &state.late {
            late.open::<V>(tile);
        }
        if state.fetches_framebuffer {
            (0..DEPTH).for_each(|aspect| tile.open::<V>(aspect, false));
        }
        let masks_samples = state.setup.samples > 1 && state.setup.rasterizer.alpha_to_coverage;
        let (mut buffers, mut passed) = (Buffers::new(), 0);
        let uniforms = self.draw.uniforms(self.derived, &mut buffers);
        kernel!(V, {
            let mut shader = core.bind::<V>(self.draw, stage, uniforms);
            while !groups.is_empty() {
                let mut batch = self.next_batch::<V>(&mut groups);
                self.interpolate::<V>(&batch, tile, shader.rows());
                let running = self.running::<V>(&batch);
                let kept = shader.run(running);
                if kept != running {
                    for (index, group) in batch.as_mut().iter_mut().enumerate() {
                        group.keep::<V>(kept >> (V::COUNT * index) & V::ALL);
                    }
                }
                if masks_samples {
                    kernel!(V, self.alpha_to_coverage::<V>(shader.rows(), &mut batch));
                }
                if let Some(late) = &state.late {
                    kernel!(V, self.test_late::<V>(late, shader.rows(), tile, &mut batch));
                }
                for output in state.outputs.iter().flatten() {
                    output.write::<V>(shader.rows(), &batch, tile);
                }
                passed += state.countable(batch.as_ref());
            }
        });
        state.count(passed);
    }

    /// Takes up to a batch of groups, and pads it with groups that cover nothing.
    #[inline(always)]
    fn next_batch<V: Lanes>(&self, groups: &mut &[Group]) -> Groups<V> {
        let fetches = self.draw.state.fetches_framebuffer;
        if let Some(&batch) = Groups::<V>::chunks(groups).first().filter(|_| !fetches) {
            *groups = &groups[V::GROUPS..];
            return batch;
        }
        let empty = Group::new(groups[0].block as usize, 0, groups[0].entries[0]);
        let mut batch = each!(_index < V::GROUPS, empty);
        for taken in 0..V::GROUPS.min(groups.len()) {
            let earlier = &batch.as_ref()[..taken];
            // A shader that reads the framebuffer has to wait for earlier writes to its block.
            if fetches && earlier.iter().any(|group| group.block == groups[0].block) {
                break;
            }
            (batch[taken], *groups) = (groups[0], &groups[1..]);
        }
        batch
    }

    /// The lanes that the shader runs in, helpers included.
    #[inline(always)]
    fn running<V: Lanes>(&self, batch: &Groups<V>) -> LaneMask {
        let mut lanes = 0;
        each!(index < V::GROUPS, lanes |= batch[index].lanes::<V>() << (V::COUNT * index));
        if !self.draw.state.whole_quads {
            return lanes;
        }
        let pairs = lanes | lanes >> 2;
        ((pairs | pairs >> 1) & 0x1111_1111) * 0xf
    }

    #[inline(always)]
    fn alpha_to_coverage<V: Lanes>(&self, rows: &[Row], batch: &mut Groups<V>) {
        let Some([.., alpha]) = self.draw.program.colors[0] else { return };
        for (index, group) in batch.as_mut().iter_mut().enumerate() {
            let kept = load::<V>(&rows[alpha], index).fclamp(0.0, 1.0).fmul(V::float(4.0)).round();
            let [a, b, c, d] = each!(sample < 4, {
                Group::of_sample::<V>(kept.above(V::int(sample as i32)).bits(), sample)
            });
            group.coverage &= a | b | c | d;
        }
    }

    #[inline(always)]
    fn test_late<V: Lanes>(
        &self,
        tests: &Tests,
        rows: &[Row],
        tile: &mut Tile<'_>,
        batch: &mut Groups<V>,
    ) {
        let origin = tile.origin;
        for (sample, position) in sample_positions(self.draw.state.setup.samples).iter().enumerate()
        {
            let mut tester = tests.on(tile, sample);
            for (index, group) in batch.as_mut().iter_mut().enumerate() {
                let (primitive, block) =
                    (self.entries[group.entries[0] as usize].primitive, group.block as usize);
                let depth = match self.draw.program.depth {
                    Some(row) => load(&rows[row], index),
                    None => {
                        let pixels = block_pixels::<V>(origin, block);
                        let offset = each!(axis < 2, {
                            let within = position[axis] as f32 / (1 << SUBPIXEL_BITS) as f32;
                            pixels[axis].to_float().fadd(V::float(within - primitive.origin[axis]))
                        });
                        plane_at(each!(i < 3, V::float(primitive.depth[i])), offset)
                    }
                };
                let passed =
                    tester.test(block, group.covered::<V>(sample), depth, primitive.is_front());
                group.coverage &= !Group::of_sample::<V>(passed.not().bits(), sample);
            }
        }
    }
}
