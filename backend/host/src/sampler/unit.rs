//! A texture as a draw samples it.

use std::sync::Arc;

use tilepipe_pipe::{
    Arithmetic, Channel, Field, Filter, Layout, Sampler, SamplerView, TextureDesc, TextureKind,
    Wrap,
};
use tilepipe_simd::kernels::packing::Packing;

use super::outlet::Outlet;
use crate::texel;
use crate::texture::Texture;

/// The code that samples a unit.
#[derive(Clone, Copy)]
pub enum Path {
    /// The first level of a 2D texture of bytes.
    FlatBytes,
    /// A 2D texture of bytes whose level of detail matters.
    MipmappedBytes,
    /// Any other texture of bytes.
    Bytes,
    Depth,
    /// Four halves or four floats.
    Floats,
    /// Any other floats, and integers.
    Packed(Packing),
    /// The definition itself.
    Plain,
}

impl Path {
    fn of(desc: &TextureDesc, sampler: &Sampler) -> Self {
        let (format, info) = (desc.format, desc.format.info());
        let four_of = |bits| [0, 1, 2, 3].map(|channel| Field { shift: channel * bits, bits });
        match (info.layout, info.arithmetic) {
            (Layout::Color(_), Arithmetic::Bytes) => match desc.kind {
                TextureKind::D2 if sampler.needs_lod(desc.levels) => Self::MipmappedBytes,
                TextureKind::D2 => Self::FlatBytes,
                TextureKind::D3 | TextureKind::Cube | TextureKind::D2Array => Self::Bytes,
            },
            (Layout::Color(fields), _)
                if format.is_float() && [four_of(16), four_of(32)].contains(&fields) =>
            {
                Self::Floats
            }
            (Layout::Color(_), _) => Packing::of(format).map_or(Self::Plain, Self::Packed),
            (Layout::DepthStencil { depth, .. }, _) if depth.bits != 0 => Self::Depth,
            (Layout::DepthStencil { .. } | Layout::Compressed(_), _) => Self::Plain,
        }
    }
}

/// A texture, and how it is sampled.
#[derive(Clone)]
pub struct Unit {
    pub(super) texture: Arc<Texture>,
    /// Its sampler asks for nothing that the texture ignores.
    pub(super) view: SamplerView,
    /// The first level that is seen, and the shape of a texture that would start there.
    pub(super) first_level: u8,
    pub(super) desc: TextureDesc,
    /// The view's, but for a texture of bytes it names only channels that the format has.
    pub(super) swizzle: [Channel; 4],
    pub(super) outlet: Outlet,
    pub(super) path: Path,
    /// If a filter can reach it.
    pub(super) border: Option<[f32; 4]>,
    /// Whether the texture has its aprons for as long as this is used.
    pub(super) has_aprons: bool,
}

impl Unit {
    pub fn new(texture: Arc<Texture>, view: &SamplerView, fast_paths: bool) -> Self {
        let (first_level, desc) = view.window(&texture.desc);
        let is_filterable = desc.format.info().is_filterable;
        let mut sampler = if is_filterable { view.sampler } else { view.sampler.unfiltered() };
        sampler.seamless &= desc.kind == TextureKind::Cube;
        if sampler.seamless {
            sampler.wrap = [Wrap::ClampToEdge; 3];
        }
        let (view, path) = if fast_paths {
            (SamplerView { sampler, ..*view }, Path::of(&desc, &sampler))
        } else {
            (*view, Path::Plain)
        };
        let swizzle = match texel::byte_channels(desc.format) {
            Some(bits) => view.swizzle.map(|channel| stored_or_constant(bits, channel)),
            None => view.swizzle,
        };
        let border = sampler.has_border().then(|| sampler.border_of(desc.format));
        let (has_aprons, outlet) = (texture.has_aprons(), Outlet::new(swizzle));
        Self { texture, view, first_level, desc, swizzle, outlet, path, border, has_aprons }
    }

    /// The first that is seen, as in [`Texture::levels`].
    #[inline(always)]
    pub fn base_level(&self) -> [u32; 4] {
        self.texture.levels[usize::from(self.first_level) % self.texture.levels.len()]
    }

    /// Whether infinities and signed zeros can reach its filters.
    #[inline(always)]
    pub fn filters_any_float(&self) -> bool {
        match self.path {
            Path::FlatBytes | Path::MipmappedBytes | Path::Bytes => false,
            Path::Depth => {
                self.desc.format.has_float_depth() && self.view.sampler.compare.is_none()
            }
            Path::Floats | Path::Packed(_) | Path::Plain => true,
        }
    }

    /// Whether it lacks aprons that would make it quicker.
    pub fn wants_aprons(&self) -> bool {
        let Sampler { wrap, min, mag, .. } = self.view.sampler;
        !self.has_aprons
            && matches!(self.path, Path::FlatBytes | Path::MipmappedBytes)
            && wrap[..2].contains(&Wrap::Repeat)
            && [min, mag].contains(&Filter::Linear)
    }

    /// No pass may have yet to draw into the texture.
    pub fn make_aprons(&mut self) {
        self.texture.make_aprons();
        self.has_aprons = true;
    }

    /// Whether the level of detail can change a sample.
    #[inline]
    pub fn needs_lod(&self) -> bool {
        self.view.sampler.needs_lod(self.desc.levels)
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
