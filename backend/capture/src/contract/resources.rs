//! The rules for buffers and textures.

use tilepipe_pipe::{
    Aspect, Blit, BufferId, Features, Image, Rect, TextureDesc, TextureId, TextureKind,
};

use super::{Contract, Verdict};

impl Contract {
    /// A live buffer's size.
    pub(super) fn buffer(&self, id: BufferId) -> Verdict<usize> {
        let size = self.objects.buffer_sizes.get(&id);
        size.copied().ok_or_else(|| format!("buffer {} does not exist", id.0))
    }

    pub(super) fn texture(&self, id: TextureId) -> Verdict<&TextureDesc> {
        self.objects.textures.get(&id).ok_or_else(|| format!("texture {} does not exist", id.0))
    }

    /// The texture of an image that exists.
    pub(super) fn image(&self, image: Image) -> Verdict<&TextureDesc> {
        let Image { texture, level, layer } = image;
        let desc = self.texture(texture)?;
        require!(
            level < desc.levels && layer < desc.level_size(level)[2],
            "texture {} has no layer {layer} at level {level}",
            texture.0
        );
        Ok(desc)
    }

    /// The texture of an image that holds `rect`.
    fn region(&self, image: Image, rect: Rect) -> Verdict<&TextureDesc> {
        let desc = self.image(image)?;
        let whole = desc.level_rect(image.level);
        let fits = |start: u32, size, end| start.checked_add(size).is_some_and(|last| last <= end);
        require!(
            fits(rect.x, rect.width, whole.width) && fits(rect.y, rect.height, whole.height),
            "{rect:?} reaches outside texture {}",
            image.texture.0
        );
        let block = desc.format.info().block;
        let is_whole = |start: u32, size: u32, end, side| {
            start.is_multiple_of(side) && (size.is_multiple_of(side) || start + size == end)
        };
        require!(
            is_whole(rect.x, rect.width, whole.width, block.width)
                && is_whole(rect.y, rect.height, whole.height, block.height),
            "{rect:?} cuts through blocks of {:?}",
            desc.format
        );
        Ok(desc)
    }

    pub(super) fn check_room(&self, bytes: u64) -> Verdict {
        let limit = self.caps.max_memory;
        require!(
            self.objects.bytes.saturating_add(bytes) <= limit,
            "its resources need more than the device's {limit} bytes"
        );
        Ok(())
    }

    pub(super) fn check_range(&self, id: BufferId, offset: usize, bytes: usize) -> Verdict {
        let size = self.buffer(id)?;
        require!(
            offset.checked_add(bytes).is_some_and(|end| end <= size),
            "{bytes} bytes at offset {offset} reach outside buffer {}",
            id.0
        );
        Ok(())
    }

    pub(super) fn check_texture(&self, desc: &TextureDesc) -> Verdict {
        let &TextureDesc { kind, format, width, height, layers, levels, samples } = desc;
        require!(self.caps.formats.contains(format), "the device lacks the format {format:?}");
        let (longest, limit, layers_fit) = match kind {
            TextureKind::D2 => (width.max(height), self.caps.max_texture_size, layers == 1),
            TextureKind::Cube => {
                (width, self.caps.max_texture_size, layers == 6 && width == height)
            }
            TextureKind::D3 => {
                (width.max(height).max(layers), self.caps.max_texture_3d_size, layers > 0)
            }
            TextureKind::D2Array => {
                self.check_es3(true, "array textures")?;
                let layers_fit = (1..=self.caps.max_texture_3d_size).contains(&layers);
                (width.max(height), self.caps.max_texture_size, layers_fit)
            }
        };
        require!(
            layers_fit && width > 0 && height > 0 && longest <= limit,
            "no {kind:?} texture has the size {width}×{height}×{layers}"
        );
        require!(
            (1..=kind.full_chain([width, height, layers])).contains(&levels),
            "a texture of size {longest} cannot have {levels} levels"
        );
        require!(
            samples == 1
                || (samples == 4
                    && levels == 1
                    && kind.fixed_layers() == Some(1)
                    && format.info().is_renderable),
            "this texture cannot have {samples} samples"
        );
        self.check_room(desc.bytes())
    }

    pub(super) fn check_write(&self, image: Image, rect: Rect, bytes: usize) -> Verdict {
        let desc = self.region(image, rect)?;
        require!(
            desc.samples == 1 || rect == desc.level_rect(image.level),
            "a multisampled image can only be written whole"
        );
        let needed = desc.format.rect_bytes(rect.width, rect.height) * usize::from(desc.samples);
        require!(bytes == needed, "{rect:?} takes {needed} bytes, not {bytes}");
        Ok(())
    }

    pub(super) fn check_read(&self, image: Image, rect: Rect, bytes: usize) -> Verdict {
        require!(self.image(image)?.samples == 1, "a multisampled image cannot be read");
        self.check_write(image, rect, bytes)
    }

    pub(super) fn check_copy(
        &self,
        dst: Image,
        [x, y]: [u32; 2],
        src: Image,
        rect: Rect,
    ) -> Verdict {
        let from = self.region(src, rect)?;
        let to = self.region(dst, Rect { x, y, ..rect })?;
        if to.samples > 1 {
            self.check_feature(Features::COPY_TO_SAMPLES)?;
            require!(
                (from.samples, from.format) == (1, to.format)
                    && [from.level_rect(src.level), to.level_rect(dst.level)] == [rect; 2],
                "a copy to a multisampled image takes all of a single-sampled one of the same \
                 format and size"
            );
        }
        let (from, to) = (from.format, to.format);
        require!(from.converts_to(to), "{from:?} cannot be copied to {to:?}");
        Ok(())
    }

    pub(super) fn check_blit(&self, blit: &Blit) -> Verdict {
        self.check_feature(Features::BLIT)?;
        let (from, to) = (self.image(blit.src)?.format, self.region(blit.dst, blit.bounds)?);
        require!(to.samples == 1, "a blit cannot write a multisampled image");
        let to = to.format;
        let have_depth = from.depth_bits() > 0 && to.depth_bits() > 0;
        let have_stencil = from.has_stencil() && to.has_stencil();
        let formats_fit = match blit.aspect {
            Aspect::Color => to.is_color_target() && from.converts_to(to),
            Aspect::Depth => have_depth,
            Aspect::Stencil => have_stencil,
            Aspect::DepthStencil => have_depth && have_stencil,
        };
        require!(formats_fit, "a blit of {:?} cannot go from {from:?} to {to:?}", blit.aspect);
        Ok(())
    }

    pub(super) fn check_mipmap(&self, id: TextureId) -> Verdict {
        let desc = self.texture(id)?;
        require!(
            desc.samples == 1 && desc.format.is_color_target(),
            "texture {} cannot be filtered",
            id.0
        );
        Ok(())
    }

    pub(super) fn check_picture(&self, picture: Image) -> Verdict {
        let desc = self.image(picture)?;
        require!(
            desc.samples == 1 && desc.format.is_color_target(),
            "a frame's picture must be a single-sampled colour image"
        );
        Ok(())
    }
}
