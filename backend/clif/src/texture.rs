//! How a kernel asks its caller for texels.

use tilepipe_ir::{Lod, WriteMask};

use crate::service::RowAt;
use crate::span::Span;
use crate::{LANES, LaneMask, Row};

/// The renderer's samplers.
pub trait Textures {
    /// Samples for a whole batch.
    fn sample(&mut self, request: &Sample<'_>, texels: &mut [Row; 4]);

    /// Does the same for each tap of each batch.
    fn sample_taps(&mut self, request: &mut Taps<'_>) {
        for batch in 0..request.active.len() {
            for tap in 0..request.taps.len() {
                let (sample, texels) = request.sample(tap, batch);
                self.sample(&sample, texels);
            }
        }
    }
}

impl<T: Textures + ?Sized> Textures for &mut T {
    fn sample(&mut self, request: &Sample<'_>, texels: &mut [Row; 4]) {
        T::sample(self, request, texels);
    }

    fn sample_taps(&mut self, request: &mut Taps<'_>) {
        T::sample_taps(self, request);
    }
}

/// One texture instruction of one batch.
pub type Sample<'a> = tilepipe_ir::Sample<'a, LANES>;

/// One or more `TEX` instructions on one 2D texture, which may share coordinates, in one or more
/// batches.
pub struct Taps<'a> {
    /// The `SAMP` register.
    pub sampler: u32,
    /// Whether the level of detail is implicit, and not zero.
    pub is_implicit: bool,
    /// At most [`Taps::MOST`].
    pub taps: &'a [Tap],
    /// The lanes of each batch that execute the instructions.
    pub active: &'a [LaneMask],
    /// The distinct coordinates along each axis. The third is the depth reference, if any.
    pub(crate) coords: [&'a [RowAt]; 3],
    /// Where the first tap's texels start in each frame.
    pub(crate) result: usize,
    pub(crate) span: Span<'a>,
}

/// One of [`Taps`].
#[derive(Clone, Copy, Debug)]
pub struct Tap {
    /// For each axis, which of its distinct coordinates.
    pub coords: [usize; 3],
    /// The components of the result that are used.
    pub components: WriteMask,
}

impl Taps<'_> {
    /// How many taps one request may have.
    pub const MOST: usize = 16;

    /// How many distinct coordinates there are along an axis. Only a shadow sampler has a third.
    #[inline(always)]
    pub fn distinct(&self, axis: usize) -> usize {
        self.coords[axis].len()
    }

    /// Gives one of those in any batch.
    #[inline(always)]
    pub fn coords<'a>(&'a self, axis: usize, index: usize) -> impl Fn(usize) -> &'a Row + Copy {
        let (rows, stride) = self.span.column(self.coords[axis][index]);
        move |batch| &rows[batch * stride]
    }

    /// Where a tap's texels go in each batch.
    #[inline(always)]
    pub fn texels(&mut self, tap: usize) -> impl Iterator<Item = &mut [Row; 4]> {
        let (stride, first) = (self.span.frame_stride, self.result + 4 * tap);
        let frames = self.span.frames[..self.active.len() * stride].chunks_mut(stride);
        frames.map(move |frame| frame[first..].first_chunk_mut().expect("the service fits"))
    }

    /// One tap of one batch as a request of its own, and where its texels go.
    #[inline(always)]
    pub fn sample(&mut self, tap: usize, batch: usize) -> (Sample<'_>, &mut [Row; 4]) {
        let Tap { coords: [s, t, r], components } = self.taps[tap];
        let (rows, texels) = self.span.around_texels(batch, self.result + 4 * tap);
        let coords = [rows.get(self.coords[0][s]).floats(), rows.get(self.coords[1][t]).floats()];
        let lod = if self.is_implicit { Lod::Implicit } else { Lod::Zero };
        let active = self.active[batch].into();
        let reference = self.coords[2].get(r).map(|&at| rows.get(at).floats());
        (Sample { active, components, reference, ..Sample::new(self.sampler, coords, lod) }, texels)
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
