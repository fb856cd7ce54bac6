//! What `glPushAttrib` saves.

use std::sync::Arc;

use super::enables::SavedEnables;
use crate::{
    Context,
    draw::Dirty,
    error::Result,
    fixed::SavedFixed,
    framebuffer::BufferNames,
    gl,
    pixel::PixelModes,
    primitive::{LineState, PolygonState, PolygonStipple, RasterPosition},
    state::State,
    texture::SavedTextures,
    vertex_array::CurrentValues,
};

/// A colour buffer's name means something only to the framebuffer that was bound.
#[derive(Clone, Copy)]
struct OfFramebuffer<T> {
    framebuffer: u32,
    names: T,
}

/// Each optional field is there if the mask has its group.
pub(super) struct ServerAttributes {
    mask: u32,
    state: State,
    fixed: SavedFixed,
    accumulation: Option<[f32; 4]>,
    current: Option<(CurrentValues, RasterPosition)>,
    draw_buffers: Option<OfFramebuffer<BufferNames>>,
    enables: Option<SavedEnables>,
    line: Option<LineState>,
    list_base: Option<u32>,
    pixel_modes: Option<PixelModes>,
    polygon: Option<PolygonState>,
    read_buffer: Option<OfFramebuffer<u32>>,
    stipple: Option<PolygonStipple>,
    textures: Option<SavedTextures>,
}

impl Context {
    pub(super) fn save_attributes(&mut self, mask: u32) -> ServerAttributes {
        let has = |bit| mask & bit != 0;
        let enables = has(gl::ENABLE_BIT).then(|| self.save_enables());
        let fixed = self.save_fixed(mask);
        let Self { primitives, framebuffers, pixel_path, .. } = &*self;
        ServerAttributes {
            mask,
            state: self.state,
            fixed,
            accumulation: has(gl::ACCUM_BUFFER_BIT).then_some(pixel_path.clear_accumulation),
            current: has(gl::CURRENT_BIT).then(|| (self.arrays.values.clone(), primitives.raster)),
            draw_buffers: has(gl::COLOR_BUFFER_BIT).then(|| OfFramebuffer {
                framebuffer: framebuffers.binding(false),
                names: framebuffers.saved_draw_buffers(),
            }),
            enables,
            line: has(gl::LINE_BIT).then_some(primitives.line),
            list_base: has(gl::LIST_BIT).then_some(self.lists.base),
            pixel_modes: has(gl::PIXEL_MODE_BIT).then_some(pixel_path.transfer.modes),
            polygon: has(gl::POLYGON_BIT).then_some(primitives.polygon),
            read_buffer: has(gl::PIXEL_MODE_BIT).then(|| OfFramebuffer {
                framebuffer: framebuffers.binding(true),
                names: framebuffers.read_buffer_name(),
            }),
            stipple: has(gl::POLYGON_STIPPLE_BIT).then_some(primitives.stipple),
            textures: has(gl::TEXTURE_BIT).then(|| self.saved_textures()),
        }
    }

    /// Puts back a group if it was saved.
    fn put<T>(&mut self, saved: Option<T>, place: fn(&mut Self) -> &mut T, dirty: Dirty) {
        if let Some(saved) = saved {
            *place(self) = saved;
            self.dirty |= dirty;
        }
    }

    pub(super) fn restore_attributes(&mut self, saved: ServerAttributes) -> Result {
        let (none, shaders) = (Dirty::empty(), Dirty::SHADER_KEY | Dirty::BUILT_INS);
        self.dirty |= self.state.restore(&saved.state, saved.mask);
        // Materials follow the colour, and must be restored after it.
        if let Some((values, raster)) = saved.current {
            self.restore_current_values(&values);
            self.primitives.raster = raster;
        }
        self.restore_fixed(saved.fixed);
        self.put(saved.accumulation, |it| &mut it.pixel_path.clear_accumulation, none);
        self.put(saved.line, |it| &mut it.primitives.line, shaders);
        self.put(saved.list_base, |it| &mut it.lists.base, none);
        self.put(saved.pixel_modes, |it| &mut it.pixel_path.transfer.modes, none);
        self.put(saved.polygon, |it| &mut it.primitives.polygon, shaders);
        self.put(saved.stipple, |it| &mut it.primitives.stipple, shaders);
        if let Some(textures) = &saved.textures {
            self.restore_textures(textures);
        }
        if let Some(enables) = &saved.enables {
            self.restore_enables(enables)?;
        }
        self.restore_buffer_names(saved.draw_buffers, saved.read_buffer)
    }

    /// Leaves alone what has not changed, as a new binding of the framebuffer is not free.
    fn restore_buffer_names(
        &mut self,
        draw: Option<OfFramebuffer<BufferNames>>,
        read: Option<OfFramebuffer<u32>>,
    ) -> Result {
        if let Some(OfFramebuffer { framebuffer, names }) = draw
            && framebuffer == self.framebuffers.binding(false)
            && names != self.framebuffers.saved_draw_buffers()
        {
            self.restore_draw_buffers(names)?;
        }
        if let Some(OfFramebuffer { framebuffer, names }) = read
            && framebuffer == self.framebuffers.binding(true)
            && names != self.framebuffers.read_buffer_name()
        {
            self.read_buffer(names)?;
        }
        Ok(())
    }

    /// Takes the groups of a `glPushAttrib` mask from another OpenGL 2.1 context. Textures are
    /// bound only if the two contexts share them.
    pub fn copy_attributes_from(&mut self, source: &mut Self, mask: u32) -> Result {
        let mut saved = source.save_attributes(mask);
        if saved.textures.take_if(|_| !Arc::ptr_eq(&self.shared, &source.shared)).is_some() {
            let (to, from) = (&mut self.units, &source.units);
            (to.active, to.enabled, to.lod_bias) = (from.active, from.enabled, from.lod_bias);
            self.dirty |= Dirty::SHADER_KEY | Dirty::TEXTURES;
        }
        // Each context has framebuffer objects of its own.
        saved.draw_buffers.take_if(|it| it.framebuffer != 0);
        saved.read_buffer.take_if(|it| it.framebuffer != 0);
        self.restore_attributes(saved)
    }
}
