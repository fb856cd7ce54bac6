//! Draws a texture as a rectangle whose fragments pass all of the current fragment pipeline.

use tilepipe_pipe::{Format, Rect, Sampler, SamplerView, TextureDesc, Wrap};

use super::{PixelRole, PixelSource, placement::Piece};
use crate::{
    Context,
    device::Driver,
    draw::{Dirty, Geometry, Layout, Mode, Vertices},
    error::Result,
    framebuffer::Target,
    gl,
    resource::Surface,
    state::Enables,
    vertex_array::{Slot, TEXTURE_COORDS},
};

/// What differs between a rectangle and the application's own draws.
const CHANGED: Dirty = Dirty::VIEWPORT
    .union(Dirty::RASTERIZER)
    .union(Dirty::TEXTURES)
    .union(Dirty::SHADER_KEY)
    .union(Dirty::BUILT_INS);

/// The position, both colours, the fog coordinate and the texture coordinates.
const ATTRIBUTES: usize = 4 + TEXTURE_COORDS;

/// A view that gives each texel as it is.
pub(super) fn plain_view(texture: &Surface) -> SamplerView {
    let sampler = Sampler { wrap: [Wrap::ClampToEdge; 3], ..Sampler::default() };
    SamplerView::new(texture.storage.id, sampler)
}

/// The corners of a rectangle in clip space, as an anticlockwise strip, if the viewport is `whole`.
pub(super) fn corners(rect: Rect, whole: Rect) -> [[f32; 4]; 4] {
    let clip = |at: u32, side: u32| (2.0 * f64::from(at) / f64::from(side) - 1.0) as f32;
    [[0, 0], [rect.width, 0], [0, rect.height], [rect.width, rect.height]]
        .map(|[x, y]| [clip(rect.x + x, whole.width), clip(rect.y + y, whole.height), 0.0, 1.0])
}

impl Driver {
    pub(super) fn texture_of(
        &mut self,
        format: Format,
        size: Rect,
        texels: &[u8],
    ) -> Result<Surface> {
        let texture = self.create_texture(TextureDesc::flat(format, size.width, size.height))?;
        self.pipe.write_texture(texture.image(), texture.rect(), texels);
        Ok(texture)
    }
}

impl Context {
    /// The pixels that may be written.
    pub(super) fn drawn_bounds(&self, target: &Target) -> Rect {
        self.state.pipe_scissor().map_or(target.rect(), |scissor| scissor.intersect(target.rect()))
    }

    /// Draws a piece into a framebuffer of the size `whole`, with the raster position's data.
    pub(super) fn draw_piece(
        &mut self,
        role: PixelRole,
        texture: &Surface,
        piece: Piece,
        whole: Rect,
    ) -> Result {
        let raster = self.raster_position();
        let slots = [Slot::POSITION, Slot::COLOR, Slot::SECONDARY_COLOR, Slot::FOG_COORD];
        let slots = slots.into_iter().chain((0..TEXTURE_COORDS).map(Slot::texture_coord));
        let layout: Layout = slots.map(|slot| (slot, 4)).collect();
        let vertices = corners(piece.window, whole).map(|position| {
            let mut vertex = [[raster.distance; 4]; ATTRIBUTES];
            vertex[..3].copy_from_slice(&[position, raster.color, raster.secondary_color]);
            vertex[4..].copy_from_slice(&raster.texture_coords);
            vertex
        });
        let depth = raster.window[2];

        let state = &mut self.state;
        let saved = (state.viewport, state.depth_range, state.front_face, state.enables);
        state.viewport = [0, 0, whole.width as i32, whole.height as i32];
        // The depth then reaches every fragment unrounded, and no plane can clip it.
        state.depth_range = [depth; 2];
        state.front_face = gl::CCW;
        state.enables -= Enables::CULL_FACE | Enables::POLYGON_OFFSET_FILL;
        self.pixel_path.source =
            Some(PixelSource { role, view: plain_view(texture), mapping: piece.mapping });
        self.dirty |= CHANGED;

        let vertices = Vertices::Host(&layout, vertices.as_flattened().as_flattened());
        let outcome = self.draw_on_device(&Geometry::new(Mode::TriangleStrip, 4, vertices));

        let state = &mut self.state;
        (state.viewport, state.depth_range, state.front_face, state.enables) = saved;
        self.pixel_path.source = None;
        self.dirty |= CHANGED;
        outcome
    }
}
