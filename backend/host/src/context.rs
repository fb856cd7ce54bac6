//! The `pipe` context.

use std::sync::Arc;

use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{
    Binding, Blit, BufferId, Clear, Draw, Error, Fence, FenceState, Image, ProgramId, QueryId,
    QueryKind, Rect, StreamTarget, TextureDesc, TextureId,
};
use tilepipe_simd::InstructionSet;

use crate::compressed::{Blocks, Decoded};
use crate::geometry::{Streams, has_restart};
use crate::options::Options;
use crate::program::CompiledProgram;
use crate::queries::Queries;
use crate::recorder::Recorder;
use crate::texture::Texture;
use crate::transfer::Transfer;

/// Up to this size, copying a buffer that draws still need is quicker than waiting for them.
const SMALL_BUFFER: usize = 16 << 10;

pub struct Context {
    recorder: Recorder,
    compiler: tilepipe_clif::Options,
    instructions: InstructionSet,
    queries: Queries,
}

impl Context {
    pub fn new(options: &Options) -> Self {
        Self {
            recorder: Recorder::new(options),
            compiler: options.for_kernels(),
            instructions: options.instructions,
            queries: Queries::default(),
        }
    }

    /// A texture, once no pass has yet to draw into it.
    fn readable(&mut self, id: TextureId) -> Arc<Texture> {
        self.recorder.end_pass();
        let entry = self.recorder.resources.texture(id);
        let (texture, last_write) = (entry.texture.clone(), entry.last_write);
        self.recorder.wait_for(last_write);
        texture
    }

    /// A texture, once no pass needs it.
    fn writable(&mut self, id: TextureId) -> Arc<Texture> {
        self.recorder.wait_for_texture(id);
        self.recorder.resources.texture(id).texture.clone()
    }

    /// `None` unless the texture is compressed.
    fn blocks(&mut self, id: TextureId) -> Option<&mut Blocks> {
        self.recorder.resources.texture(id).blocks.as_mut()
    }

    /// Zeroes an image once no pass needs it.
    fn zero(&mut self, image: Image) {
        let (texture, instructions) = (self.writable(image.texture), self.instructions);
        match self.blocks(image.texture) {
            Some(blocks) => blocks.zero(image, Decoded(texture.surface(image), instructions)),
            None => texture.surface(image).zero(),
        }
    }

    fn has_pixels(&self) -> bool {
        self.recorder.bound.bounds().area() != 0
    }

    fn has_images(&self) -> bool {
        self.recorder.bound.framebuffer.images().next().is_some()
    }
}

impl tilepipe_pipe::Context for Context {
    fn create_buffer(&mut self, id: BufferId, size: usize) -> Result<(), Error> {
        self.recorder.resources.create_buffer(id, size)
    }

    fn write_buffer(&mut self, id: BufferId, offset: usize, data: &[u8]) {
        let bytes = &self.recorder.resources.buffer(id).bytes;
        if Arc::strong_count(bytes) > 1 && bytes.len() > SMALL_BUFFER {
            self.recorder.wait_for_geometry();
        }
        let (entry, range) = (self.recorder.resources.buffer(id), offset..offset + data.len());
        Arc::make_mut(&mut entry.bytes)[range.clone()].copy_from_slice(data);
        entry.listed = None;
        self.recorder.builder.buffer_was_written(id, range);
    }

    fn inspect_buffer(
        &mut self,
        id: BufferId,
        offset: usize,
        data: &mut [u8],
    ) -> Result<(), Error> {
        data.copy_from_slice(&self.recorder.resources.buffer(id).bytes[offset..][..data.len()]);
        Ok(())
    }

    fn destroy_buffer(&mut self, id: BufferId) {
        let held = self.recorder.resources.destroy_buffer(id);
        self.recorder.retire(held);
    }

    fn create_texture(&mut self, id: TextureId, desc: &TextureDesc) -> Result<(), Error> {
        self.recorder.resources.create_texture(id, desc)?;
        if desc.format.is_compressed() {
            desc.images(id).for_each(|image| self.zero(image));
        }
        Ok(())
    }

    fn write_texture(&mut self, image: Image, rect: Rect, data: &[u8]) {
        let (texture, instructions) = (self.writable(image.texture), self.instructions);
        let surface = texture.surface(image);
        match self.blocks(image.texture) {
            Some(blocks) => blocks.write(image, rect, data, Decoded(surface, instructions)),
            None => instructions.run(Transfer::Write(surface, rect, data)),
        }
    }

    fn read_texture(&mut self, image: Image, rect: Rect, data: &mut [u8]) {
        let texture = self.readable(image.texture);
        match self.blocks(image.texture) {
            Some(blocks) => data.copy_from_slice(&blocks.read(image, rect)),
            None => self.instructions.run(Transfer::Read(texture.surface(image), rect, data)),
        }
    }

    fn copy_texture(&mut self, dst: Image, origin @ [x, y]: [u32; 2], src: Image, rect: Rect) {
        let (from, to) = (self.readable(src.texture), self.writable(dst.texture));
        if let Some(data) = self.blocks(src.texture).map(|blocks| blocks.read(src, rect)) {
            return self.write_texture(dst, Rect { x, y, ..rect }, &data);
        }
        self.instructions.run(Transfer::Copy {
            to: to.surface(dst),
            origin,
            from: from.surface(src),
            rect,
            fast_paths: self.recorder.fast_paths,
        });
    }

    fn blit(&mut self, blit: &Blit) -> Result<(), Error> {
        let (mut from, to) = (self.readable(blit.src.texture), self.writable(blit.dst.texture));
        if blit.src == blit.dst {
            from = Arc::new(from.duplicate().ok_or(Error::OutOfMemory)?);
        }
        self.instructions.run(Transfer::Blit {
            blit,
            to: to.surface(blit.dst),
            from: from.surface(blit.src),
            fast_paths: self.recorder.fast_paths,
        });
        Ok(())
    }

    fn generate_mipmap(&mut self, id: TextureId) {
        self.recorder.end_pass();
        let texture = self.writable(id);
        self.instructions
            .run(Transfer::Mipmap { texture: &texture, fast_paths: self.recorder.fast_paths });
    }

    fn invalidate(&mut self, image: Image) {
        if let Some(fill) =
            self.recorder.open_targets().and_then(|targets| targets.invalidate(image))
        {
            return self.recorder.fill(fill);
        }
        self.zero(image);
    }

    fn destroy_texture(&mut self, id: TextureId) {
        let held = self.recorder.resources.destroy_texture(id);
        self.recorder.retire(held);
    }

    fn create_program(
        &mut self,
        id: ProgramId,
        program: &tilepipe_pipe::Program,
    ) -> Result<(), Error> {
        let program = CompiledProgram::compile(id, program, &self.compiler)?;
        self.recorder.resources.programs.insert(id, Arc::new(program));
        Ok(())
    }

    fn destroy_program(&mut self, id: ProgramId) {
        self.recorder.resources.programs.remove(&id);
    }

    fn bind(&mut self, binding: &Binding) {
        self.recorder.bind(binding);
    }

    fn set_constants(&mut self, constants: &[Vec4]) {
        self.recorder.builder.set_constants(constants);
    }

    fn clear(&mut self, clear: &Clear) {
        if self.has_pixels() && self.has_images() {
            let rect = self.recorder.bound.bounds();
            let fill = self.recorder.begin_pass().clear(clear, rect);
            self.recorder.fill(fill);
        }
    }

    fn draw(&mut self, draw: &Draw<'_>) {
        let indices = if draw.restart { self.recorder.resources.index_bytes(draw) } else { &[] };
        let draw = Draw { restart: draw.restart && has_restart(draw, indices), ..*draw };
        let primitives = draw.primitives(indices);
        self.queries.tallies.add_primitives(primitives);
        let has_effect = self.has_images() || self.recorder.is_counting();
        if primitives > 0 && has_effect && self.has_pixels() {
            self.recorder.draw(&draw);
        }
    }

    fn stream_out(&mut self, draw: &Draw<'_>, targets: &[StreamTarget]) -> Result<(), Error> {
        let mut streams = Streams::new(targets);
        if draw.primitives(&[]) > 0 {
            self.recorder.stream(draw, &mut streams);
        }
        for (target, bytes) in targets.iter().zip(streams.bytes()) {
            self.write_buffer(target.buffer, target.offset, bytes);
        }
        Ok(())
    }

    fn begin_query(&mut self, id: QueryId, kind: QueryKind, start: u64) -> Result<(), Error> {
        self.queries.begin(&mut self.recorder, id, kind, start)
    }

    fn end_query(&mut self, id: QueryId) {
        self.queries.end(&mut self.recorder, id);
    }

    fn read_query(&mut self, id: QueryId) -> Result<u64, Error> {
        Ok(self.queries.read(&mut self.recorder, id))
    }

    fn destroy_query(&mut self, id: QueryId) {
        self.queries.destroy(&mut self.recorder, id);
    }

    fn flush(&mut self) {
        if self.recorder.pool.is_concurrent() {
            self.recorder.end_pass();
        } else {
            self.recorder.finish();
        }
    }

    fn finish(&mut self) {
        self.recorder.finish();
    }

    fn fence(&mut self) -> Fence {
        Fence(self.recorder.newest_pass())
    }

    fn look_at(&mut self, Fence(pass): Fence) -> FenceState {
        self.recorder.state_of(pass)
    }

    fn end_frame(&mut self, _picture: Option<Image>) {
        self.recorder.end_frame();
    }

    fn inspect(&mut self, image: Image) -> Vec<u8> {
        let entry = self.recorder.resources.texture(image.texture);
        let desc = entry.blocks.as_ref().map_or(entry.texture.desc, |blocks| blocks.desc);
        let mut data = vec![0; desc.image_bytes(image.level)];
        self.read_texture(image, desc.level_rect(image.level), &mut data);
        data
    }

    fn scan_out(&mut self, image: Image, _width: u32, bgra: &mut [u8]) {
        let texture = self.readable(image.texture);
        debug_assert!(texture.desc.format.is_four_bytes());
        let rect = texture.desc.level_rect(image.level);
        self.instructions.run(Transfer::ScanOut(texture.surface(image), rect, bgra));
    }

    fn take_errors(&mut self) -> Vec<Error> {
        let mut errors = std::mem::take(&mut self.recorder.errors);
        errors.append(&mut self.recorder.pool.take_errors());
        errors
    }
}
