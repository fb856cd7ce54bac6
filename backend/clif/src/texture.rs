//! How a kernel asks its caller for texels.

use tilepipe_ir::{Lod, WriteMask};

use crate::{LANES, LaneMask, Row};

/// The renderer's samplers.
pub trait Textures {
    /// Samples for a whole batch.
    fn sample(&mut self, request: &Sample<'_>, texels: &mut [Row; 4]);

    /// Does the same for each tap.
    fn sample_taps(&mut self, request: &Taps<'_>, texels: &mut [[Row; 4]]) {
        for (tap, texels) in request.taps.iter().zip(texels) {
            self.sample(&request.sample(tap), texels);
        }
    }
}

impl<T: Textures + ?Sized> Textures for &mut T {
    fn sample(&mut self, request: &Sample<'_>, texels: &mut [Row; 4]) {
        T::sample(self, request, texels);
    }

    fn sample_taps(&mut self, request: &Taps<'_>, texels: &mut [[Row; 4]]) {
        T::sample_taps(self, request, texels);
    }
}

/// One texture instruction of one batch.
pub type Sample<'a> = tilepipe_ir::Sample<'a, LANES>;

/// Several `TEX` instructions on one 2D texture, which may share coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Taps<'a> {
    /// The `SAMP` register.
    pub sampler: u32,
    /// The distinct coordinates along each axis.
    pub coords: [&'a [&'a [f32; LANES]]; 2],
    /// At most [`Taps::MOST`].
    pub taps: &'a [Tap],
    /// Zero or implicit.
    pub lod: Lod<&'a [f32; LANES]>,
    /// The lanes that execute the instructions.
    pub active: LaneMask,
}

/// One of [`Taps`].
#[derive(Clone, Copy, Debug)]
pub struct Tap {
    /// For each axis, an index into [`Taps::coords`].
    pub coords: [usize; 2],
    /// The components of the result that are used.
    pub components: WriteMask,
}

impl<'a> Taps<'a> {
    /// How many taps one request may have.
    pub const MOST: usize = 16;

    /// One tap as a request of its own.
    #[inline]
    pub fn sample(&self, tap: &Tap) -> Sample<'a> {
        let [s, t] = [self.coords[0][tap.coords[0]], self.coords[1][tap.coords[1]]];
        let Self { sampler, lod, active, .. } = *self;
        Sample {
            active: active.into(),
            components: tap.components,
            ..Sample::new(sampler, [s, t], lod)
        }
    }
}

/// For kernels that sample nothing; every texel is zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoTextures;

impl Textures for NoTextures {
    fn sample(&mut self, _: &Sample<'_>, texels: &mut [Row; 4]) {
        *texels = Default::default();
    }
}
