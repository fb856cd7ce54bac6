//! Shades queued blocks, a span at a time, and merges the results into the tile.

use bytemuck::Zeroable;
use tilepipe_clif::{LaneMask, MOST_BATCHES, Row};
use tilepipe_pipe::fixed::{SUBPIXEL_BITS, sample_positions};
use tilepipe_pipe::ir::Vec4;
use tilepipe_simd::kernels::interpolate::plane_at;
use tilepipe_simd::{Array, Lanes, each, kernel};

use super::entry::Entry;
use super::interpolants::Interpolants;
use super::interpolate::Varyings;
use super::raster::Sink;
use super::special::Specials;
use super::visibility::{Marker, Owners};
use crate::grid::block_places;
use crate::merge::{Group, Tester, Tests, Tile};
use crate::row::load;
use crate::shader::{Buffers, Core, Draw};
use crate::span::{MOST_GROUPS, Strip};
use crate::targets::DEPTH;

/// What one draw's groups refer to.
pub struct Fragments<'a> {
    pub draw: &'a Draw<'a>,
    pub derived: &'a [Vec4],
    pub entries: &'a [Entry<'a>],
    /// If the draw is deferred.
    pub owners: Option<Owners<'a>>,
}

/// One thread's working memory.
pub struct ShadingMemory {
    tables: Interpolants,
    span: [Group; MOST_GROUPS],
    strips: Box<[Strip; 3]>,
}

impl Default for ShadingMemory {
    fn default() -> Self {
        let tables = Interpolants::default();
        Self { tables, span: Zeroable::zeroed(), strips: bytemuck::zeroed_box() }
    }
}

impl Fragments<'_> {
    /// The `groups` after the first `plain` ones are mixed. A `marker` gets the lanes that are written,
    /// as an entry with this number.
    pub fn shade<V: Lanes>(
        &self,
        (core, memory): (&mut Core, &mut ShadingMemory),
        tile: &mut Tile<'_>,
        (mut groups, mut plain): (&[Group], usize),
        mut marker: Option<(Marker<'_>, u32)>,
    ) {
        let (state, program) = (self.draw.state, self.draw.program);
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
        let ShadingMemory { tables, span, strips } = memory;
        let (stage, stride) = (&program.fragment, program.fragment.stride());
        let batches = stage.kernel.span_batches().min(groups.len().div_ceil(V::GROUPS));
        kernel!(V, {
            if !program.varying_rows.is_empty() {
                tables.fill(self.entries, program.varying_rows.len(), tile.origin);
            }
            let varyings = Varyings { tables, places: &program.varying_rows, stride };
            let mut shader = core.bind::<V>(self.draw, stage, uniforms, batches);
            while !groups.is_empty() {
                let (span, taken) = self.next_span::<V>(groups, &mut span[..batches * V::GROUPS]);
                let mixed = if plain < taken { plain / V::GROUPS * V::GROUPS } else { span.len() };
                (groups, plain) = (&groups[taken..], plain.saturating_sub(taken));
                self.fill_inputs::<V>(varyings, (span, mixed), tile, strips, shader.rows());

                let mut masks = [0; MOST_BATCHES];
                let masks = &mut masks[..span.len() / V::GROUPS];
                for (lanes, batch) in masks.iter_mut().zip(V::PerGroup::<Group>::chunks(span)) {
                    *lanes = self.running::<V>(batch);
                }
                if !shader.run(masks) {
                    break;
                }
                if stage.layout().discards {
                    for (index, group) in span.iter_mut().enumerate() {
                        let kept = masks[index / V::GROUPS] >> (index % V::GROUPS * V::COUNT);
                        group.keep::<V>(kept & V::ALL);
                    }
                }
                if masks_samples {
                    kernel!(V, self.alpha_to_coverage::<V>(shader.rows(), span));
                }
                if let Some(late) = &state.late {
                    kernel!(V, self.test_late::<V>(late, shader.rows(), tile, span));
                }
                for output in state.outputs.iter().flatten() {
                    output.write::<V>((shader.rows(), stride), span, tile);
                }
                if let Some((marker, entry)) = &mut marker {
                    for group in &*span {
                        marker.take::<V>(group.block as usize, *entry, group.covered(0));
                    }
                }
                passed += state.countable(span);
            }
        });
        state.count(passed);
    }

    /// Copies the first of `groups` to `room`, and pads them to whole batches with groups that cover
    /// nothing. Also returns how many it took.
    #[inline(always)]
    fn next_span<'a, V: Lanes>(
        &self,
        groups: &[Group],
        room: &'a mut [Group],
    ) -> (&'a mut [Group], usize) {
        let mut taken = groups.len().min(room.len());
        if self.draw.state.fetches_framebuffer {
            // Such a shader has to wait for earlier writes to its block.
            let repeats =
                |&at: &usize| groups[..at].iter().any(|own| own.block == groups[at].block);
            taken = (1..taken).find(repeats).unwrap_or(taken);
        }
        let span = &mut room[..taken.next_multiple_of(V::GROUPS)];
        span[..taken].copy_from_slice(&groups[..taken]);
        span[taken..].fill(Group { coverage: 0, ..groups[taken - 1] });
        (span, taken)
    }

    #[inline(always)]
    fn fill_inputs<V: Lanes>(
        &self,
        varyings: Varyings<'_>,
        (span, first_mixed): (&[Group], usize),
        tile: &Tile<'_>,
        strips: &mut [Strip; 3],
        rows: &mut [Row],
    ) {
        let (program, stride) = (self.draw.program, varyings.stride);
        let (plain, mixed) = span.split_at(first_mixed);
        if !varyings.places.is_empty() {
            let weights = strips.first_chunk_mut().expect("three are at least two");
            V::enter_with(
                plain,
                weights,
                &mut *rows,
                #[inline(always)]
                move |groups, weights, rows| varyings.by_group::<V>(groups, weights, rows),
            );
            if let Some(owners) = self.owners.filter(|_| !mixed.is_empty()) {
                let rows = &mut rows[plain.len() / V::GROUPS * stride..];
                if self.draw.state.whole_quads {
                    kernel!(V, varyings.by_quad::<V>(mixed, owners, rows));
                } else {
                    V::enter_with(
                        mixed,
                        strips,
                        rows,
                        #[inline(always)]
                        move |groups, strips, rows| {
                            varyings.by_lane::<V>(groups, owners, strips, rows);
                        },
                    );
                }
            }
        }
        let specials = Specials { draw: self.draw, entries: self.entries, owners: self.owners };
        if !program.centroids.is_empty() && tile.targets.samples > 1 {
            kernel!(V, {
                for (batch, rows) in span.chunks_exact(V::GROUPS).zip(rows.chunks_mut(stride)) {
                    specials.move_to_centroids::<V>(batch, tile.origin, rows);
                }
            });
        }
        if !program.specials.is_empty() {
            kernel!(V, specials.fill::<V>(span, tile, (rows, stride)));
        }
    }

    /// The lanes that the shader runs in, helpers included.
    #[inline(always)]
    fn running<V: Lanes>(&self, batch: &V::PerGroup<Group>) -> LaneMask {
        let mut lanes = 0;
        each!(index < V::GROUPS, lanes |= batch[index].lanes::<V>() << (V::COUNT * index));
        if !self.draw.state.whole_quads {
            return lanes;
        }
        let pairs = lanes | lanes >> 2;
        ((pairs | pairs >> 1) & 0x1111_1111) * 0xf
    }

    /// One of a span's rows, in one of its groups.
    #[inline(always)]
    fn output<V: Lanes>(&self, rows: &[Row], row: usize, group: usize) -> V {
        load(
            &rows[group / V::GROUPS * self.draw.program.fragment.stride() + row],
            group % V::GROUPS,
        )
    }

    #[inline(always)]
    fn alpha_to_coverage<V: Lanes>(&self, rows: &[Row], span: &mut [Group]) {
        let Some([.., alpha]) = self.draw.program.colors[0] else { return };
        for (index, group) in span.iter_mut().enumerate() {
            let kept =
                self.output::<V>(rows, alpha, index).fclamp(0.0, 1.0).fmul(V::float(4.0)).round();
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
        span: &mut [Group],
    ) {
        let origin = tile.origin;
        for (sample, position) in sample_positions(self.draw.state.setup.samples).iter().enumerate()
        {
            let mut tester = tests.on(tile, sample);
            for (index, group) in span.iter_mut().enumerate() {
                let (primitive, block) =
                    (self.entries[group.entry as usize].primitive, group.block as usize);
                let depth = match self.draw.program.depth {
                    Some(row) => self.output(rows, row, index),
                    None => {
                        let places = block_places::<V>(block);
                        let offset = each!(axis < 2, {
                            let within = position[axis] as f32 / (1 << SUBPIXEL_BITS) as f32;
                            let first = origin[axis] as f32 + within - primitive.origin[axis];
                            places[axis].fadd(V::float(first))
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
