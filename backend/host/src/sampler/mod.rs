//! Texture sampling for whole batches, bit for bit as [`tilepipe_pipe::fixed::sample`] defines it.
//!
//! A [`Unit`] picks its [`Path`] when it is bound. [`filter`] takes any state, and is compiled once
//! for each class of format. [`flat`] takes most batches of most programs, a span at a time.

mod color;
mod filter;
mod flat;
mod level;
mod outlet;
mod plain;
#[cfg(test)]
mod tests;
mod unfiltered;
mod unit;

use std::marker::PhantomData;

use bit_iter::BitIter;
use tilepipe_clif::{Row, Sample, Taps, Textures};
use tilepipe_pipe::TextureKind;
use tilepipe_pipe::ir::Lod;
use tilepipe_simd::kernels::filter::{Bytes, Depth, Floats};
use tilepipe_simd::{Lanes, kernel};

use self::color::Fetch;
pub use self::flat::SamplingMemory;
use self::unit::Path;
pub use self::unit::Unit;

/// A draw's units, by `SAMP` register.
pub struct Samplers<'a, V> {
    units: &'a [Option<Unit>],
    memory: &'a mut SamplingMemory,
    lanes: PhantomData<V>,
}

impl<'a, V> Samplers<'a, V> {
    #[inline]
    pub fn new(units: &'a [Option<Unit>], memory: &'a mut SamplingMemory) -> Self {
        Self { units, memory, lanes: PhantomData }
    }
}

impl<V: Lanes> Textures for Samplers<'_, V> {
    #[inline(always)]
    fn sample(&mut self, request: &Sample<'_>, texels: &mut [Row; 4]) {
        let Some(Some(unit)) = self.units.get(request.sampler as usize) else {
            *texels = [0.0, 0.0, 0.0, 1.0].map(|value: f32| Row([value.to_bits(); _]));
            return;
        };
        sample_generally::<V>(unit, request, texels);
    }

    #[inline(never)]
    fn sample_taps(&mut self, request: &mut Taps<'_>) {
        let all = (1 << request.active.len()) - 1;
        let left = match self.units.get(request.sampler as usize) {
            Some(Some(unit)) => flat::sample::<V>(unit, request, self.memory).unwrap_or(all),
            _ => all,
        };
        for batch in BitIter::from(left) {
            for tap in 0..request.taps.len() {
                let (sample, texels) = request.sample(tap, batch);
                self.sample(&sample, texels);
            }
        }
    }
}

/// Whether it is more than a filtered sample at its coordinates.
#[inline(always)]
fn is_unusual(request: &Sample<'_>) -> bool {
    request.offset != [0; 3] || matches!(request.lod, Lod::Texel(_) | Lod::Size(_))
}

#[inline(never)]
fn sample_generally<V: Lanes>(unit: &Unit, request: &Sample<'_>, texels: &mut [Row; 4]) {
    macro_rules! compiled_for {
        ($color:ident, $kind:expr, $filter:expr) => {
            kernel!(V, filter::sample::<V, $color<V>>(unit, $kind, $filter, request, texels))
        };
    }
    if is_unusual(request) || unit.view.sampler.max_taps() > 1 {
        return match unit.path {
            Path::FlatBytes | Path::MipmappedBytes | Path::Bytes => {
                sample_unusually::<V, Bytes<V>>(unit, request, texels)
            }
            Path::Depth => sample_unusually::<V, Depth<V>>(unit, request, texels),
            Path::Floats | Path::Packed(_) => {
                sample_unusually::<V, Floats<V>>(unit, request, texels)
            }
            Path::Plain => plain::sample(unit, request, texels),
        };
    }
    let kind = unit.desc.kind;
    let filter = (!unit.needs_lod()).then_some(unit.view.sampler.mag);
    match unit.path {
        Path::MipmappedBytes if V::NATIVE => compiled_for!(Bytes, TextureKind::D2, None),
        Path::FlatBytes | Path::MipmappedBytes | Path::Bytes => {
            compiled_for!(Bytes, kind, filter)
        }
        Path::Depth => compiled_for!(Depth, kind, filter),
        Path::Floats | Path::Packed(_) => compiled_for!(Floats, kind, filter),
        Path::Plain => plain::sample(unit, request, texels),
    }
}

#[inline(never)]
fn sample_unusually<V: Lanes, C: Fetch<V>>(
    unit: &Unit,
    request: &Sample<'_>,
    texels: &mut [Row; 4],
) {
    match request.lod {
        Lod::Size(levels) => unfiltered::size(unit, levels, request, texels),
        Lod::Texel(levels) => kernel!(V, unfiltered::texels::<V, C>(unit, levels, request, texels)),
        Lod::Zero | Lod::Implicit | Lod::Bias(_) | Lod::Explicit(_) | Lod::Gradients(..) => {
            kernel!(V, filter::sample_displaced::<V, C>(unit, request, texels))
        }
    }
}
