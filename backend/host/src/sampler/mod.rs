//! Texture sampling for whole batches, bit for bit as [`tilepipe_pipe::fixed::sample`] defines it.
//!
//! A [`Unit`] picks its [`Path`] when it is bound. [`filter`] takes any state, and is compiled once
//! for each class of format; [`flat`] takes most batches of most programs, in half the time.

mod axis;
mod color;
mod filter;
mod flat;
mod level;
mod plain;
#[cfg(test)]
mod tests;
mod unit;

use std::marker::PhantomData;

use tilepipe_clif::{Row, Sample, Taps, Textures};
use tilepipe_pipe::{Filter, TextureKind};
use tilepipe_simd::kernels::filter::{Bytes, Depth, Floats};
use tilepipe_simd::{Lanes, kernel};

use self::unit::Path;
pub use self::unit::Unit;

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
        if let Some(Some(unit)) = self.units.get(request.sampler as usize)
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
