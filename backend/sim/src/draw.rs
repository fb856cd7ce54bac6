//! From the bound state to the command of a draw or of a feedback job.

use tilepipe_gpu::{self as gpu, Block, Bytes, Capture, Command, LoadedProgram, Texture};
use tilepipe_pipe::{
    Attribute, BufferId, Draw, Framebuffer, Indices, MAX_ATTRIBUTES, MAX_SAMPLERS, SamplerView,
    StreamTarget, TextureId,
};

use crate::batches::Batch;
use crate::context::Context;

type Textures = [Option<(Texture, SamplerView)>; MAX_SAMPLERS];

/// What a draw or a feedback job reads.
struct Inputs {
    program: LoadedProgram,
    textures: Textures,
    attributes: [gpu::Attribute; MAX_ATTRIBUTES],
    indices: gpu::Indices,
    uniform_buffers: Vec<Option<Bytes>>,
    /// Every buffer among those.
    buffers: Vec<BufferId>,
    /// The blocks that last for this command alone.
    temporaries: Vec<Block>,
}

impl Context {
    pub fn submit_draw(&mut self, draw: &Draw<'_>) {
        let primitives = match draw.indices {
            Indices::Buffer(_, id, offset) if draw.restart => {
                let bytes = self.gpu.read(self.buffers[&id]);
                draw.primitives(bytes.get(offset as usize..).unwrap_or_default())
            }
            Indices::User(_, bytes) => draw.primitives(bytes),
            Indices::Buffer(..) | Indices::From(_) => draw.primitives(&[]),
        };
        self.queries.tallies.add_primitives(primitives);
        let Some(inputs) = self.inputs(draw) else { return };
        let (framebuffer, tests) = (self.state.framebuffer, self.state.depth_stencil);
        self.enter_with(framebuffer, &inputs, &[]);
        let writes_color = self.state.blend.color_mask != 0;
        self.note_writes(|_| writes_color, [tests.depth_write, tests.writes_stencil()]);

        let batch = self.batches.last_mut().expect("one has been entered");
        batch.queries.extend(self.queries.counting.keys());
        let ranges = inputs
            .program
            .fragment_buffers()
            .filter_map(|slot| *self.state.uniform_buffers.get(slot)?);
        batch.fetched_late.extend(ranges.map(|range| range.buffer));
        if self.options.gpu.position_only_binning {
            batch.fetched_late.extend(&inputs.buffers);
        }
        let skipped_targets = batch.skipped_targets(&framebuffer);
        self.submit_with(draw, inputs, skipped_targets, None);
    }

    /// Feedback joins the bound framebuffer's batch if one is open, and otherwise one without
    /// targets.
    pub fn submit_feedback(&mut self, draw: &Draw<'_>, targets: &[StreamTarget]) {
        let Some(inputs) = self.inputs(draw) else { return };
        let written: Vec<_> = targets.iter().map(|target| target.buffer).collect();
        self.flush_if(|batch| written.iter().any(|id| batch.fetched_late.contains(id)));
        let bound = self.state.framebuffer;
        self.submit_timestamps(Some(bound));
        let host = self.batches.iter().rfind(|batch| self.goes_on(batch, &bound));
        let framebuffer = host.map_or_else(Framebuffer::default, |batch| batch.framebuffer);
        self.enter_with(framebuffer, &inputs, &written);
        let capture = |&StreamTarget { buffer, offset, words }: &_| Capture {
            block: self.buffers[&buffer],
            offset,
            words,
        };
        let captures: Vec<_> = targets.iter().map(capture).collect();
        self.submit_with(draw, inputs, 0, Some(&captures));
    }

    /// Enters a framebuffer's batch, after submitting the others that write the buffers that a
    /// command reads, or need those that it writes.
    fn enter_with(&mut self, framebuffer: Framebuffer, inputs: &Inputs, written: &[BufferId]) {
        let own = self.enter_batch(framebuffer).number;
        let conflicts = |batch: &Batch| {
            inputs.buffers.iter().any(|id| batch.captured.contains(id))
                || written.iter().any(|&id| batch.needs_buffer(id))
        };
        self.flush_if(|batch| batch.number != own && conflicts(batch));
        let last = self.batches.len() - 1;
        self.select(last);
        let batch = &mut self.batches[last];
        // A draw has a copy of each target that it samples.
        let is_live = |&&(texture, _): &&(Texture, _)| !inputs.temporaries.contains(&texture.block);
        batch
            .sampled
            .extend(inputs.textures.iter().flatten().filter(is_live).map(|(_, view)| view.texture));
        batch.fetched.extend(&inputs.buffers);
        batch.captured.extend(written);
        batch.has_draws = true;
    }

    fn submit_with(
        &mut self,
        draw: &Draw<'_>,
        inputs: Inputs,
        skipped_targets: u8,
        captures: Option<&[Capture]>,
    ) {
        let state = &self.state;
        let counting = self.queries.counting.values().copied().filter(|_| captures.is_none());
        let command = gpu::Draw {
            program: &inputs.program,
            parameters: &self.constants,
            topology: draw.topology,
            count: draw.count,
            indices: inputs.indices,
            restart: draw.restart,
            instances: draw.instances,
            attributes: &inputs.attributes,
            textures: &inputs.textures,
            buffers: &inputs.uniform_buffers,
            queries: &Vec::from_iter(counting),
            skipped_targets,
            viewport: state.viewport,
            bounds: state.bounds(),
            rasterizer: state.rasterizer,
            depth_stencil: state.depth_stencil,
            blend: state.blend,
            blend_color: state.blend_color,
        };
        self.gpu.submit(match captures {
            Some(captures) => Command::StreamOut(&command, captures),
            None => Command::Draw(&command),
        });
        inputs.temporaries.into_iter().for_each(|block| self.gpu.free(block));
    }

    fn inputs(&mut self, draw: &Draw<'_>) -> Option<Inputs> {
        let program = self.programs.get(&self.state.program?)?.clone();
        let (mut temporaries, mut buffers) = (Vec::new(), Vec::new());
        let textures = self.sampled_textures(&program, &mut temporaries);
        let attributes = self.attributes(&program, draw, &mut temporaries, &mut buffers);
        let indices = match draw.indices {
            Indices::From(first) => gpu::Indices::From(first),
            Indices::Buffer(kind, id, offset) => {
                buffers.push(id);
                gpu::Indices::Array(kind, self.buffers[&id], offset)
            }
            Indices::User(kind, bytes) => {
                let block = self.gpu.upload(bytes.to_vec());
                temporaries.push(block);
                gpu::Indices::Array(kind, block, 0)
            }
        };
        let mut uniform_buffers = Vec::new();
        for slot in program.buffers() {
            let range = self.state.uniform_buffers.get(slot).copied().flatten();
            let Some(range) = range.filter(|range| self.buffers.contains_key(&range.buffer)) else {
                continue;
            };
            uniform_buffers.resize(uniform_buffers.len().max(slot + 1), None);
            uniform_buffers[slot] = Some(self.bytes(range));
            buffers.push(range.buffer);
        }
        Some(Inputs {
            program,
            textures,
            attributes,
            indices,
            uniform_buffers,
            buffers,
            temporaries,
        })
    }

    /// Submits the batches that draw what the program samples. A texture that the framebuffer draws
    /// into is sampled as it was before the draw.
    fn sampled_textures(
        &mut self,
        program: &LoadedProgram,
        temporaries: &mut Vec<Block>,
    ) -> Textures {
        let mut textures: Textures = [None; _];
        let mut copies: Vec<(TextureId, Texture)> = Vec::new();
        for unit in program.texture_units().filter(|&unit| unit < MAX_SAMPLERS) {
            let Some(view) = self.state.samplers[unit] else { continue };
            let copy = copies.iter().find(|(id, _)| *id == view.texture).map(|&(_, copy)| copy);
            let mut texture = copy.unwrap_or(self.textures[&view.texture]);
            if self.state.framebuffer.images().all(|image| image.texture != view.texture) {
                self.flush_if(|batch| batch.writes_texture(view.texture));
            } else if copy.is_none() {
                self.flush_if(|batch| batch.has_changed(view.texture));
                texture = self.gpu.freeze(texture);
                copies.push((view.texture, texture));
                temporaries.push(texture.block);
            }
            textures[unit] = Some((texture, view));
        }
        textures
    }

    fn attributes(
        &mut self,
        program: &LoadedProgram,
        draw: &Draw<'_>,
        temporaries: &mut Vec<Block>,
        buffers: &mut Vec<BufferId>,
    ) -> [gpu::Attribute; MAX_ATTRIBUTES] {
        let mut attributes = [gpu::Attribute::Constant([0; 4]); _];
        let mut user = None;
        for location in program.attributes().filter(|&location| location < MAX_ATTRIBUTES) {
            attributes[location] = match self.state.attributes[location] {
                Attribute::Constant(value) => gpu::Attribute::Constant(value),
                Attribute::Array { buffer, offset, stride, format, divisor } => {
                    buffers.extend(buffer);
                    let upload = || self.gpu.upload(draw.user_vertices.to_vec());
                    let (block, first_vertex) = match buffer {
                        Some(id) => (self.buffers[&id], 0),
                        None => (*user.get_or_insert_with(upload), draw.first_user_vertex),
                    };
                    gpu::Attribute::Array { block, offset, stride, format, first_vertex, divisor }
                }
            };
        }
        temporaries.extend(user);
        attributes
    }
}
