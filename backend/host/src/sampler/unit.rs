//! A texture as a draw samples it.

use std::sync::Arc;

use tilepipe_pipe::{
    Arithmetic, Channel, Field, Filter, Layout, Sampler, SamplerView, TextureDesc, TextureKind,
};

use crate::texel;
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
    /// On a fast path for bytes, its swizzle names only channels that the format has.
    pub(super) view: SamplerView,
    pub(super) path: Path,
}

impl Unit {
    pub fn new(texture: Arc<Texture>, view: &SamplerView, fast_paths: bool) -> Self {
        let format = texture.desc.format;
        let path = if fast_paths { Path::of(&texture.desc, &view.sampler) } else { Path::Plain };
        let swizzle = match texel::byte_channels(format).filter(|_| fast_paths) {
            Some(bits) => view.swizzle.map(|channel| stored_or_constant(bits, channel)),
            None => view.swizzle,
        };
        Self { texture, view: SamplerView { swizzle, ..*view }, path }
    }

    /// Whether the level of detail can change a sample.
    #[inline]
    pub fn needs_lod(&self) -> bool {
        self.view.sampler.needs_lod(self.texture.desc.levels)
    }
}

fn stored_or_constant(bits: [u32; 4], channel: Channel) -> Channel {
    match channel {
        Channel::Alpha if bits[3] == 0 => Channel::One,
        Channel::Red | Channel::Green | Channel::Blue if bits[channel as usize] == 0 => {
            Channel::Zero
        }
        _ => channel,
    }
}
