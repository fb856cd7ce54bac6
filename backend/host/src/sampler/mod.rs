//! Texture sampling for whole batches, bit for bit as [`tilepipe_pipe::fixed::sample`] defines it.
//!
//! A [`Unit`] picks its [`Path`] when it is bound. [`filter`] takes any state, and is compiled once
//! for each class of format; [`flat`] takes most batches of most programs, in half the time.

mod axis;
mod color;
mod filter;
mod flat;
mod level;
mod lod;
mod place;
mod plain;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;
use std::sync::Arc;

use tilepipe_clif::{Row, Sample, Taps, Textures};
use tilepipe_pipe::{Channel, Filter, Format, SamplerView, TextureKind};

use self::color::{Bytes, Depth, Floats};
use crate::simd::{Lanes, kernel};
use crate::texture::Texture;

/// The code that samples a unit.
#[derive(Clone, Copy)]
enum Path {
    /// Level 0 of a 2D texture of bytes.
    FlatBytes(Filter),
    /// A 2D texture of bytes whose level of detail matters.
    MipmappedBytes,
    /// A cube map or 3D texture of bytes.
    LayeredBytes,
    Depth,
    Floats,
    /// The definition itself.
    Plain,
}

/// A texture, and how it is sampled.
#[derive(Clone)]
pub struct Unit {
    texture: Arc<Texture>,
    /// Its swizzle names only channels that the format has.
    view: SamplerView,
    path: Path,
}

impl Unit {
    pub fn new(texture: Arc<Texture>, view: &SamplerView, fast_paths: bool) -> Self {
        let (desc, sampler) = (texture.desc, view.sampler);
        let path = match desc.format {
            format if !fast_paths || format == Format::S8 => {
                return Self { texture, view: *view, path: Path::Plain };
            }
            format if format.is_float() => Path::Floats,
            format if !format.is_color() => Path::Depth,
            _ if desc.kind != TextureKind::D2 => Path::LayeredBytes,
            _ if sampler.needs_lod(desc.levels) => Path::MipmappedBytes,
            _ => Path::FlatBytes(sampler.mag),
        };
        let swizzle = view.swizzle.map(|channel| stored_or_constant(desc.format, channel));
        Self { texture, view: SamplerView { swizzle, ..*view }, path }
    }

    /// Whether the level of detail can change a sample.
    #[inline]
    pub fn needs_lod(&self) -> bool {
        self.view.sampler.needs_lod(self.texture.desc.levels)
    }
}

fn stored_or_constant(format: Format, channel: Channel) -> Channel {
    let stored = match format {
        Format::Rgbx8 | Format::Rgb565 => 3,
        Format::Rg8 => 2,
        _ if format == Format::R8 || !format.is_color() => 1,
        _ => 4,
    };
    match channel {
        Channel::Alpha if stored < 4 => Channel::One,
        Channel::Green | Channel::Blue if stored <= channel as usize => Channel::Zero,
        _ => channel,
    }
}

/// A draw's units, by `SAMP` register.
pub struct Samplers<'a, V> {
    units: &'a [Option<Unit>],
    lanes: PhantomData<V>,
}

impl<'a, V> Samplers<'a, V> {
    #[inline]
    pub fn new(units: &'a [Option<Unit>]) -> Self {
        Self { units, lanes: PhantomData }
    }
}

impl<V: Lanes> Textures for Samplers<'_, V> {
    #[inline(always)]
    fn sample(&mut self, request: &Sample<'_>, texels: &mut [Row; 4]) {
        let Some(Some(unit)) = self.units.get(request.sampler as usize) else {
            *texels = [0.0, 0.0, 0.0, 1.0].map(|value: f32| Row([value.to_bits(); _]));
            return;
        };
        let done = match unit.path {
            _ if request.offset != [0; 3] => return plain::sample(unit, request, texels),
            _ if !V::NATIVE => None,
            Path::FlatBytes(filter) => kernel!(V, flat::base::<V>(unit, filter, request, texels)),
            Path::MipmappedBytes => kernel!(V, flat::mipmapped::<V>(unit, request, texels)),
            _ => None,
        };
        if done.is_none() {
            sample_generally::<V>(unit, request, texels);
        }
    }

    #[inline(never)]
    fn sample_taps(&mut self, request: &Taps<'_>, texels: &mut [[Row; 4]]) {
        if V::NATIVE
            && let Some(Some(unit)) = self.units.get(request.sampler as usize)
            && let Path::FlatBytes(filter) = unit.path
            && kernel!(V, flat::taps::<V>(unit, filter, request, texels)).is_some()
        {
            return;
        }
        for (tap, texels) in request.taps.iter().zip(texels) {
            self.sample(&request.sample(tap), texels);
        }
    }
}

#[inline(never)]
fn sample_generally<V: Lanes>(unit: &Unit, request: &Sample<'_>, texels: &mut [Row; 4]) {
    macro_rules! compiled_for {
        ($color:ident, $kind:expr, $filter:expr) => {
            kernel!(V, filter::sample::<V, $color<V>>(unit, $kind, $filter, request, texels))
        };
    }
    let kind = unit.texture.desc.kind;
    let filter = (!unit.needs_lod()).then_some(unit.view.sampler.mag);
    match unit.path {
        Path::FlatBytes(Filter::Linear) if V::NATIVE => {
            compiled_for!(Bytes, TextureKind::D2, Some(Filter::Linear))
        }
        Path::MipmappedBytes if V::NATIVE => compiled_for!(Bytes, TextureKind::D2, None),
        Path::FlatBytes(_) | Path::MipmappedBytes | Path::LayeredBytes => {
            compiled_for!(Bytes, kind, filter)
        }
        Path::Depth => compiled_for!(Depth, kind, filter),
        Path::Floats => compiled_for!(Floats, kind, filter),
        Path::Plain => plain::sample(unit, request, texels),
    }
}
