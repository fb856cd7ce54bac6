//! The context, which does each call at once.

use std::collections::HashMap;

use tilepipe_ir::{AddressSpace, Interpreter, Runaway, Stage, Vec4};
use tilepipe_pipe::{
    Binding, BoundState, BufferId, Clear, Context, Draw, Error, Image, Program, ProgramId, Rect,
    TextureDesc, TextureId, fixed,
};

use crate::fragment::coverage;
use crate::texture::{Texture, Textures, pixels_of};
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
        let mut interpreter = Interpreter::new(&self.program().vertex);
        let mut invocations = Vec::new();
        for n in 0..draw.topology.primitive_count(draw.count) {
            let Ok(primitive) = self.primitive(draw, n, &mut interpreter) else { break };
            let covers =
                |t: &&_| pixel.is_some_and(|at| coverage(t, at, self.setup().samples) != 0);
            let triangle = primitive.triangles.iter().find(covers);
            if pixel.is_none() || triangle.is_some() {
                invocations.extend(primitive.indices.map(|vertex| {
                    let inputs = self.attributes(draw, [vertex; 4]);
                    Invocation { stage: Stage::Vertex, inputs, vertex, pixel: [0, 0] }
                }));
            }
            if let Some((triangle, pixel)) = triangle.zip(pixel) {
                let inputs = self.varyings(&primitive, triangle, pixel.map(|along| along & !1));
                invocations.push(Invocation { stage: Stage::Fragment, inputs, vertex: 0, pixel });
            }
        }
        invocations
    }

    pub(crate) fn program(&self) -> &Program {
        &self.programs[&self.state.program.expect("a program is bound before a draw")]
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
        let mut vertex = Interpreter::new(&self.program().vertex);
        let mut fragment = Interpreter::new(&self.program().fragment);
        for n in 0..draw.topology.primitive_count(draw.count) {
            let primitive =
                self.primitive(draw, n, &mut vertex).map_err(|Runaway| Stage::Vertex)?;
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
        let (from, to) = (self.format(src), self.format(dst));
        let source = self.textures.get(src.texture);
        let mut data = vec![0; rect.area() * to.bytes()];
        for ((x, y), texel) in pixels_of(rect).zip(data.chunks_exact_mut(to.bytes())) {
            fixed::copy_pixel(from, source.pixels(src.level, [x, y, src.layer], 1), to, texel);
        }
        self.write_texture(dst, Rect { x, y, ..rect }, &data);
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
        let mut spaces = program.vertex.address_spaces().chain(program.fragment.address_spaces());
        spaces.try_for_each(|space| match space {
            AddressSpace::Constants | AddressSpace::Private => Ok(()),
            AddressSpace::UniformBuffer(_) => Err(Error::Compile(format!(
                "the shader reads {space}, which the reference device cannot reach"
            ))),
        })?;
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
        for image in framebuffer.colors {
            self.clear_image(image, |texel, desc| clear.color_texel(desc.format, texel));
        }
        self.clear_image(framebuffer.depth, |texel, desc| clear.depth_texel(desc.format, texel));
        self.clear_image(framebuffer.stencil, |texel, _| clear.stencil_texel(texel));
    }

    fn draw(&mut self, draw: &Draw<'_>) {
        self.frozen = Some(self.feedback_textures());
        if let Err(stage) = self.try_draw(draw) {
            self.errors.extend(self.state.program.map(|id| Error::Runaway(id, stage)));
        }
        self.frozen = None;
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

#[cfg(test)]
mod tests {
    use tilepipe_ir::ValidShader;
    use tilepipe_pipe::Origin;

    use super::*;

    #[test]
    fn a_program_that_reads_a_uniform_buffer_is_refused() {
        let [vertex, fragment]: [ValidShader; 2] =
            ["VERT\nEND", "FRAG\nDCL CONST[3][0]\nKILL_IF CONST[3][0]\nEND"]
                .map(|text| text.parse().unwrap());
        let (vertex_source, fragment_source, symbols) = Default::default();
        let origin = Origin {
            vertex_source,
            fragment_source,
            vertex: vertex.clone(),
            fragment: fragment.clone(),
            symbols,
        };
        let program = Program { vertex, fragment, origin: origin.into() };
        let error = Device::default().create_program(ProgramId(0), &program).unwrap_err();
        assert!(error.to_string().contains("reads uniform buffer 3"), "{error}");
    }
}
