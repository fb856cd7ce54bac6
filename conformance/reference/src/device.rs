//! The context, which does each call at once.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Instant;

use tilepipe_ir::{Interpreter, Runaway, Stage, ValidShader, Vec4};
use tilepipe_pipe::{
    Binding, Blit, BoundState, BufferId, Clear, Context, Draw, Error, Features, Image, Program,
    ProgramId, QueryId, QueryKind, Rect, StreamTarget, Tallies, TextureDesc, TextureId,
};

use crate::fragment::coverage;
use crate::texture::{Texture, Textures};
use crate::{Invocation, Surroundings};

/// A context of the `reference` device.
#[derive(Clone, Debug, Default)]
pub struct Device {
    pub(crate) state: BoundState,
    pub(crate) constants: Vec<Vec4>,
    pub(crate) buffers: HashMap<BufferId, Vec<u8>>,
    pub(crate) textures: Textures,
    frozen: Option<Textures>,
    programs: HashMap<ProgramId, Program>,
    pub(crate) tallies: Tallies,
    errors: Vec<Error>,
}

impl Device {
    /// What a shader sees from the quad that holds a pixel.
    pub fn surroundings(&self, [x, y]: [u32; 2]) -> Surroundings<'_> {
        let (state, textures, frozen) = (&self.state, &self.textures, self.frozen.as_ref());
        Surroundings { state, textures, frozen, quad: [x & !1, y & !1] }
    }

    /// The invocations that a draw would spend on a pixel: each covering primitive's vertices, and
    /// then its fragment. Without a pixel, those of every vertex.
    pub fn invocations(&self, draw: &Draw<'_>, pixel: Option<[u32; 2]>) -> Vec<Invocation> {
        let mut interpreter = self.interpreter(&self.program().vertex);
        let mut invocations = Vec::new();
        for corners in self.primitives(draw) {
            let Ok(primitive) = self.primitive(draw, corners, &mut interpreter) else { break };
            let instance = corners.instance;
            let covers =
                |t: &&_| pixel.is_some_and(|at| coverage(t, at, self.setup().samples) != 0);
            let triangle = primitive.triangles.iter().find(covers);
            if pixel.is_none() || triangle.is_some() {
                invocations.extend(corners.indices.map(|vertex| {
                    let inputs = self.attributes(draw, [vertex; 4], instance);
                    Invocation { stage: Stage::Vertex, inputs, vertex, instance, pixel: [0, 0] }
                }));
            }
            if let Some((triangle, pixel)) = triangle.zip(pixel) {
                let inputs = self.varyings(&primitive, triangle, pixel.map(|along| along & !1));
                invocations.push(Invocation {
                    stage: Stage::Fragment,
                    inputs,
                    vertex: 0,
                    instance: 0,
                    pixel,
                });
            }
        }
        invocations
    }

    pub(crate) fn program(&self) -> &Program {
        &self.programs[&self.state.program.expect("a program is bound before a draw")]
    }

    /// An interpreter that sees the bound uniform buffers.
    pub(crate) fn interpreter(&self, shader: &ValidShader) -> Interpreter {
        let mut interpreter = Interpreter::new(shader);
        for (registers, range) in
            interpreter.uniform_buffers.iter_mut().zip(self.state.uniform_buffers)
        {
            let Some((range, bytes)) =
                range.and_then(|range| Some((range, self.buffers.get(&range.buffer)?)))
            else {
                continue;
            };
            let words = bytes[range.offset..][..range.size].as_chunks().0;
            let register = |words: &[[u8; 4]]| {
                std::array::from_fn(|at| words.get(at).copied().map_or(0, u32::from_le_bytes))
            };
            *registers = words.chunks(4).map(register).collect();
        }
        interpreter
    }

    /// Copies of the textures that are both sampled and drawn to.
    fn feedback_textures(&self) -> Textures {
        let sampled = |id| self.state.samplers.iter().flatten().any(|view| view.texture == id);
        let targets = self.state.framebuffer.images().map(|image| image.texture);
        let copy = |id| (id, self.textures.get(id).clone());
        Textures(targets.filter(|&id| sampled(id)).map(copy).collect())
    }

    /// Fails with the stage whose shader never ends.
    fn try_draw(&mut self, draw: &Draw<'_>) -> Result<(), Stage> {
        let mut vertex = self.interpreter(&self.program().vertex);
        let mut fragment = self.interpreter(&self.program().fragment);
        for corners in self.primitives(draw) {
            let primitive =
                self.primitive(draw, corners, &mut vertex).map_err(|Runaway| Stage::Vertex)?;
            for triangle in &primitive.triangles {
                self.rasterize(&primitive, triangle, &mut fragment)
                    .map_err(|Runaway| Stage::Fragment)?;
            }
        }
        Ok(())
    }

    fn clear_image(&mut self, image: Option<Image>, clear: impl Fn(&mut [u8], &TextureDesc)) {
        let Some(image) = image else { return };
        let bounds = self.state.bounds();
        let texture = self.textures.get_mut(image.texture);
        let desc = texture.desc;
        for y in (bounds.y..bounds.y + bounds.height).filter(|_| bounds.width != 0) {
            let row = texture.pixels_mut(image.level, [bounds.x, y, image.layer], bounds.width);
            row.chunks_exact_mut(desc.format.bytes()).for_each(|texel| clear(texel, &desc));
        }
    }
}

impl Context for Device {
    fn create_buffer(&mut self, id: BufferId, size: usize) -> Result<(), Error> {
        self.buffers.insert(id, vec![0; size]);
        Ok(())
    }

    fn write_buffer(&mut self, id: BufferId, offset: usize, data: &[u8]) {
        let buffer = self.buffers.get_mut(&id).expect("the caller names live buffers");
        buffer[offset..][..data.len()].copy_from_slice(data);
    }

    fn inspect_buffer(
        &mut self,
        id: BufferId,
        offset: usize,
        data: &mut [u8],
    ) -> Result<(), Error> {
        data.copy_from_slice(&self.buffers[&id][offset..][..data.len()]);
        Ok(())
    }

    fn destroy_buffer(&mut self, id: BufferId) {
        self.buffers.remove(&id);
    }

    fn create_texture(&mut self, id: TextureId, desc: &TextureDesc) -> Result<(), Error> {
        self.textures.0.insert(id, Texture::new(*desc));
        Ok(())
    }

    fn write_texture(&mut self, image: Image, rect: Rect, data: &[u8]) {
        self.textures.get_mut(image.texture).write(image, rect, data);
    }

    fn read_texture(&mut self, image: Image, rect: Rect, data: &mut [u8]) {
        data.copy_from_slice(&self.textures.get(image.texture).read(image, rect));
    }

    fn copy_texture(&mut self, dst: Image, [x, y]: [u32; 2], src: Image, rect: Rect) {
        let data = self.copied(dst, src, rect);
        self.write_texture(dst, Rect { x, y, ..rect }, &data);
    }

    fn blit(&mut self, blit: &Blit) -> Result<(), Error> {
        let (rect, data) = self.blitted(blit);
        self.write_texture(blit.dst, rect, &data);
        Ok(())
    }

    fn generate_mipmap(&mut self, id: TextureId) {
        self.textures.get_mut(id).generate_mipmap();
    }

    fn invalidate(&mut self, image: Image) {
        let desc = self.textures.get(image.texture).desc;
        let zeros = vec![0; desc.image_bytes(image.level)];
        self.write_texture(image, desc.level_rect(image.level), &zeros);
    }

    fn destroy_texture(&mut self, id: TextureId) {
        self.textures.0.remove(&id);
    }

    fn create_program(&mut self, id: ProgramId, program: &Program) -> Result<(), Error> {
        self.programs.insert(id, program.clone());
        Ok(())
    }

    fn destroy_program(&mut self, id: ProgramId) {
        self.programs.remove(&id);
    }

    fn bind(&mut self, binding: &Binding) {
        self.state.apply(binding);
    }

    fn set_constants(&mut self, constants: &[Vec4]) {
        constants.clone_into(&mut self.constants);
    }

    fn clear(&mut self, clear: &Clear) {
        let framebuffer = self.state.framebuffer;
        for (target, image) in framebuffer.colors.into_iter().enumerate() {
            let image = image.filter(|_| clear.mask_of(target) != 0);
            self.clear_image(image, |texel, desc| clear.color_texel(desc.format, texel));
        }
        self.clear_image(framebuffer.depth, |texel, desc| clear.depth_texel(desc.format, texel));
        self.clear_image(framebuffer.stencil, |texel, _| clear.stencil_texel(texel));
    }

    fn draw(&mut self, draw: &Draw<'_>) {
        self.tallies.add_primitives(draw.primitives(self.index_bytes(draw)));
        self.frozen = Some(self.feedback_textures());
        if let Err(stage) = self.try_draw(draw) {
            self.errors.extend(self.state.program.map(|id| Error::Runaway(id, stage)));
        }
        self.frozen = None;
    }

    fn stream_out(&mut self, draw: &Draw<'_>, targets: &[StreamTarget]) -> Result<(), Error> {
        match self.streamed(draw, targets) {
            Ok(streams) => {
                for (target, bytes) in targets.iter().zip(streams) {
                    self.write_buffer(target.buffer, target.offset, &bytes);
                }
            }
            Err(Runaway) => {
                self.errors.extend(self.state.program.map(|id| Error::Runaway(id, Stage::Vertex)));
            }
        }
        Ok(())
    }

    fn begin_query(&mut self, id: QueryId, kind: QueryKind, start: u64) -> Result<(), Error> {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        if kind == QueryKind::Timestamp {
            self.tallies.set_time(EPOCH.elapsed().as_nanos() as u64);
        }
        self.tallies.begin(id, kind, start, Features::all())
    }

    fn end_query(&mut self, id: QueryId) {
        self.tallies.end(id);
    }

    fn read_query(&mut self, id: QueryId) -> Result<u64, Error> {
        Ok(self.tallies.read(id))
    }

    fn destroy_query(&mut self, id: QueryId) {
        self.tallies.destroy(id);
    }

    fn flush(&mut self) {}

    fn finish(&mut self) {}

    fn end_frame(&mut self, _picture: Option<Image>) {}

    fn inspect(&mut self, image: Image) -> Vec<u8> {
        let texture = self.textures.get(image.texture);
        texture.read(image, texture.desc.level_rect(image.level))
    }

    fn take_errors(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.errors)
    }
}
