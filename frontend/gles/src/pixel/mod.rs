//! Pixel rectangles and bitmaps.

mod accumulation;
mod bitmap;
mod depth_stencil;
mod fill;
mod format;
mod maps;
mod number;
mod pack;
mod placement;
mod quad;
mod read;
mod rectangle;
mod row;
mod shuffle;
mod store;
mod transfer;
mod unpack;

pub(crate) use format::{Contents, PixelFormat};
pub(crate) use maps::MAX_PIXEL_MAP_TABLE;
pub(crate) use store::{PixelLayout, PixelStores, Unpacked};
use tilepipe_pipe::SamplerView;
pub(crate) use transfer::{PixelModes, PixelTransfer};
pub(crate) use unpack::ClientImage;

use crate::{Context, gl, query::Value};

/// What a rectangle's texture means to the fragment shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PixelRole {
    /// It is the primary colour.
    Color,
    /// Where its red is 0, there is no fragment.
    Bitmap,
    /// Its red is the depth.
    Depth,
}

/// The texture of the rectangle that is being drawn.
#[derive(Clone, Copy)]
struct PixelSource {
    role: PixelRole,
    view: SamplerView,
    mapping: [f32; 4],
}

#[derive(Default)]
pub(crate) struct PixelPath {
    pub transfer: PixelTransfer,
    pub clear_accumulation: [f32; 4],
    source: Option<PixelSource>,
    glyphs: bitmap::Glyphs,
    programs: fill::FillPrograms,
}

impl Context {
    /// `Some` during the draw of a pixel rectangle or a bitmap.
    #[inline]
    pub(crate) fn pixel_role(&self) -> Option<PixelRole> {
        self.pixel_path.source.as_ref().map(|source| source.role)
    }

    pub(crate) fn pixel_view(&self) -> Option<SamplerView> {
        self.pixel_path.source.as_ref().map(|source| source.view)
    }

    /// The scale in x and y, then the bias, from window coordinates to that texture's.
    pub(crate) fn pixel_mapping(&self) -> [f32; 4] {
        self.pixel_path.source.as_ref().map_or([0.0; 4], |source| source.mapping)
    }

    pub(crate) fn query_pixel(&self, name: u32) -> Option<Value> {
        let PixelTransfer { modes, maps } = &self.pixel_path.transfer;
        match name {
            gl::ACCUM_CLEAR_VALUE => Some(Value::fractions(self.pixel_path.clear_accumulation)),
            _ => modes.query(name).or_else(|| maps.query(name)),
        }
    }
}
