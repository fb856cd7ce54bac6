//! Uploads, read-backs, copies, blits and resolves, and the batches that each must wait for.

use tilepipe_gpu::{Command, Parts, Use};
use tilepipe_pipe::{Aspect, Blit, Image, Rect, TextureId};

use crate::batches::{Batch, Resolve};
use crate::contents::uploaded_parts;
use crate::context::Context;

/// Past this many bytes of old copies, a write to a busy texture waits instead of making another.
pub const MOST_RETIRED_BYTES: usize = 64 << 20;

/// Copying more would take longer than most passes take to store and load their tiles.
const MOST_COPIED_BYTES: usize = 64 << 10;

impl Context {
    pub fn upload(&mut self, image: Image, rect: Rect, data: &[u8]) {
        self.make_writable(image, rect);
        let surface = self.surface(image);
        self.gpu.write_rect(surface, rect, data);
        self.contents.define(image, uploaded_parts(surface.format(), data));
    }

    /// Makes a texture idle, for a write to this rectangle. One that is only being sampled may move
    /// to a copy, so that no batch need end.
    fn make_writable(&mut self, image: Image, rect: Rect) {
        let (id, texture) = (image.texture, self.textures[&image.texture]);
        if self.gpu.use_of(texture.block) == Use::Target {
            self.flush_if(|batch| batch.writes_texture(id));
            self.submit_alone(Command::Wait);
        }
        if self.gpu.use_of(texture.block) == Use::Sampled && !self.rename(image, rect) {
            self.flush_if(|batch| batch.sampled.contains(&id));
            self.submit_alone(Command::Wait);
        }
    }

    /// Moves a texture that is being sampled, and of which a rectangle is about to be replaced, to
    /// an idle copy. Says whether that was worth while.
    pub fn rename(&mut self, image: Image, rect: Rect) -> bool {
        let (id, texture) = (image.texture, self.textures[&image.texture]);
        let replaced = (rect == self.surface(image).rect()).then_some(image);
        let is_kept =
            |&at: &Image| Some(at) != replaced && !self.contents.get(at).defined.is_empty();
        let kept: Vec<_> =
            texture.desc.images(id).filter(is_kept).map(|at| self.surface(at)).collect();
        let renames = self.switches().rename_textures
            && kept.iter().map(|image| image.range().len()).sum::<usize>() <= MOST_COPIED_BYTES
            && self.gpu.retired_bytes() < MOST_RETIRED_BYTES;
        if renames {
            self.textures.insert(id, self.gpu.duplicate(texture, &kept));
            self.gpu.free(texture.block);
            self.batches.iter_mut().for_each(|batch| _ = batch.sampled.remove(&id));
        }
        renames
    }

    pub fn read_back(&mut self, image: Image, rect: Rect, data: &mut [u8]) {
        self.flush_unless_reordering();
        self.flush_if(|batch| batch.writes(image));
        self.submit_alone(Command::Wait);
        let surface = self.surface(image);
        self.gpu.read_back(surface, rect, data);
        surface.format().normalize(data);
    }

    pub fn copy(&mut self, dst: Image, origin: [u32; 2], src: Image, rect: Rect) {
        let (from, to) = (self.surface(src), self.surface(dst));
        let is_whole = [rect, to.rect()] == [from.rect(); 2];
        let may_fold = is_whole && self.switches().resolve_on_chip;
        let [resolves, expands] = [from, to].map(|side| may_fold && side.texture.desc.samples > 1);
        let source = self.contents.get(src).defined;
        if resolves && from.format().is_color() && self.resolve_on_chip(src, dst) {
            return self.contents.define(dst, Parts::VALUES);
        }
        self.flush_unless_reordering();
        self.flush_if(|batch| batch.writes(src) || batch.needs(dst));
        if expands {
            self.submit_alone(Command::Expand { from, to });
            let content = self.contents.get_mut(dst);
            (content.defined, content.stand_in) = (source, Some(src));
        } else {
            self.submit_alone(Command::Copy { from, rect, to, origin });
            self.contents.define(dst, source | Parts::of(to.format()) & Parts::VALUES);
        }
    }

    pub fn submit_blit(&mut self, blit: &Blit) {
        let &Blit { src, dst, aspect, .. } = blit;
        let (from, to) = (self.surface(src), self.surface(dst));
        let written = blit.written(&from.texture.desc);
        if written.area() == 0 {
            return;
        }
        let resolves = aspect == Aspect::Color
            && from.texture.desc.samples > 1
            && blit.from == blit.to
            && [written, to.rect()] == [from.rect(); 2];
        if !(resolves && self.switches().resolve_on_chip && self.resolve_on_chip(src, dst)) {
            self.flush_unless_reordering();
            self.flush_if(|batch| batch.writes(src) || batch.needs(dst));
            self.submit_alone(Command::Blit { from, to, blit: *blit });
        }
        let parts = match aspect {
            Aspect::Color | Aspect::Depth => Parts::VALUES,
            Aspect::Stencil => Parts::STENCIL,
            Aspect::DepthStencil => Parts::all(),
        };
        self.contents.define(dst, parts);
    }

    /// Has the batch that draws `from` resolve it as it stores each tile, if there is one.
    fn resolve_on_chip(&mut self, from: Image, to: Image) -> bool {
        self.flush_if(|batch| batch.needs(to) && !batch.has_target(from));
        let samples = self.surface(from);
        let can = |batch @ Batch { framebuffer, .. }: &Batch| {
            let whole = Rect { x: 0, y: 0, width: framebuffer.width, height: framebuffer.height };
            batch.has_target(from) && !batch.needs(to) && whole == samples.rect()
        };
        let Some(index) = self.batches.iter().position(can) else { return false };
        self.select(index);
        self.gpu.submit(Command::Resolve { from: samples, to: self.surface(to) });
        self.batches[index].resolves.push(Resolve { from, to, samples });
        true
    }

    /// Samples that were resolved into the frame's picture are not stored. The picture stands for
    /// them, should the next frame draw on without a clear.
    pub fn drop_shown_samples(&mut self, picture: Image) {
        let shown = |(index, batch): (usize, &Batch)| {
            Some((index, *batch.resolves.iter().find(|resolve| resolve.to == picture)?))
        };
        let found = self.batches.iter().enumerate().find_map(shown);
        if let Some((index, Resolve { from, samples, .. })) =
            found.filter(|_| self.switches().skip_stores)
        {
            self.select(index);
            self.gpu.submit(Command::Store(samples, false));
            if self.textures.contains_key(&from.texture) {
                self.contents.get_mut(from).stand_in = Some(picture);
            }
        }
    }

    pub fn make_mipmap(&mut self, id: TextureId) {
        self.flush_unless_reordering();
        self.flush_if(|batch| batch.writes_texture(id) || batch.sampled.contains(&id));
        let texture = self.textures[&id];
        self.submit_alone(Command::Mipmap(texture));
        for image in texture.desc.images(id).filter(|image| image.level > 0) {
            self.contents.define(image, Parts::of(texture.desc.format));
        }
    }
}
