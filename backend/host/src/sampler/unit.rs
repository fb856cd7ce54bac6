//! A texture as a draw samples it.

use std::sync::Arc;

use tilepipe_pipe::{
    Arithmetic, Channel, Field, Filter, Format, Layout, Sampler, SamplerView, TextureDesc,
    TextureKind,
};

use crate::texture::Texture;

/// The code that samples a unit.
#[derive(Clone, Copy)]
pub enum Path {
    /// Level 0 of a 2D texture of bytes.
    FlatBytes(Filter),
    /// A 2D texture of bytes whose level of detail matters.
    MipmappedBytes,
    /// A cube map or 3D texture of bytes.
    LayeredBytes,
    /// Depths in equal steps.
    Depth,
    /// Four halves or four floats.
    Floats,
    /// The definition itself.
    Plain,
}

impl Path {
    fn of(desc: &TextureDesc, sampler: &Sampler) -> Self {
        let (format, info) = (desc.format, desc.format.info());
        let four_of = |bits| [0, 1, 2, 3].map(|channel| Field { shift: channel * bits, bits });
        match (info.layout, info.arithmetic) {
            _ if !info.is_filterable => Self::Plain,
            (Layout::Color(_), Arithmetic::Bytes) => match desc.kind {
                TextureKind::D2 if sampler.needs_lod(desc.levels) => Self::MipmappedBytes,
                TextureKind::D2 => Self::FlatBytes(sampler.mag),
                TextureKind::D3 | TextureKind::Cube => Self::LayeredBytes,
            },
            (Layout::Color(fields), _)
                if format.is_float() && [four_of(16), four_of(32)].contains(&fields) =>
            {
                Self::Floats
            }
            (Layout::DepthStencil { depth, .. }, _)
                if depth.bits != 0 && !format.has_float_depth() =>
            {
                Self::Depth
            }
            (Layout::Color(_) | Layout::DepthStencil { .. } | Layout::Compressed(_), _) => {
                Self::Plain
            }
        }
    }
}

/// A texture, and how it is sampled.
#[derive(Clone)]
pub struct Unit {
    pub(super) texture: Arc<Texture>,
    /// On a fast path, its swizzle names only channels that the format has.
    pub(super) view: SamplerView,
    pub(super) path: Path,
}

impl Unit {
    pub fn new(texture: Arc<Texture>, view: &SamplerView, fast_paths: bool) -> Self {
        let format = texture.desc.format;
        let path = if fast_paths { Path::of(&texture.desc, &view.sampler) } else { Path::Plain };
        let swizzle = match path {
            Path::Plain => view.swizzle,
            _ => view.swizzle.map(|channel| stored_or_constant(format, channel)),
        };
        Self { texture, view: SamplerView { swizzle, ..*view }, path }
    }

    /// Whether the level of detail can change a sample.
    #[inline]
    pub fn needs_lod(&self) -> bool {
        self.view.sampler.needs_lod(self.texture.desc.levels)
    }
}

fn stored_or_constant(format: Format, channel: Channel) -> Channel {
    let bits = match format.info().layout {
        Layout::Color(_) => format.color_bits(),
        Layout::DepthStencil { .. } => [1, 0, 0, 0],
        Layout::Compressed(_) => [8; 4],
    };
    match channel {
        Channel::Alpha if bits[3] == 0 => Channel::One,
        Channel::Red | Channel::Green | Channel::Blue if bits[channel as usize] == 0 => {
            Channel::Zero
        }
        _ => channel,
    }
}
