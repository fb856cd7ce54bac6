//! The one check of the processor, and the choice of lanes that follows from it.

use std::fmt;
use std::sync::LazyLock;

use crate::Lanes;
#[cfg(target_arch = "x86_64")]
use crate::{avx2, avx512};

/// Where each operation is a call, wider lanes make fewer calls.
#[cfg(target_arch = "x86_64")]
type Portable = crate::Portable16;
#[cfg(not(target_arch = "x86_64"))]
type Portable = crate::Portable8;

/// Work that can be done with any kind of lanes.
pub trait Job {
    /// What it gives.
    type Output;

    /// Does it. The parts that use `V` belong in a [`kernel!`](crate::kernel).
    fn run<V: Lanes>(self) -> Self::Output;
}

/// Vector instructions that this processor has. All sets give the same bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct InstructionSet(Kind);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Detected),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Detected),
}

/// Whether [`InstructionSet::best`] has AVX2.
pub fn has_avx2() -> bool {
    InstructionSet::best().register_bits().is_some()
}

impl InstructionSet {
    /// None but the compiler's baseline.
    pub const PORTABLE: Self = Self(Kind::Portable);

    /// Those that the processor has and `TILEPIPE_DEBUG` leaves on, from the slowest to the fastest.
    /// The word `noavx512` takes away AVX-512, and `noavx2` takes away AVX2 as well.
    pub fn available() -> &'static [Self] {
        static AVAILABLE: LazyLock<Vec<InstructionSet>> = LazyLock::new(detect);
        &AVAILABLE
    }

    /// The fastest that is [available](Self::available).
    pub fn best() -> Self {
        Self::available().last().copied().unwrap_or(Self::PORTABLE)
    }

    /// 256 for AVX2, which comes with FMA, F16C, BMI1, BMI2 and POPCNT. 512 for AVX-512, which adds
    /// its parts F, BW, DQ and VL to those. `None` for the portable set.
    pub fn register_bits(self) -> Option<u32> {
        match self.0 {
            Kind::Portable => None,
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(_) => Some(256),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(_) => Some(512),
        }
    }

    /// Runs a job with this set's lanes.
    #[inline(always)]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            Kind::Portable => job.run::<Portable>(),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(detected) => detected.run(job),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(detected) => detected.run(job),
        }
    }

    /// Runs plain code, which is compiled for this set as far as it is inlined. AVX-512 runs the
    /// copy for AVX2, which keeps the build short.
    #[inline(always)]
    pub fn widen<R>(self, code: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if let Some(detected) = match self.0 {
            Kind::Portable => None,
            Kind::Avx2(detected) => Some(detected),
            Kind::Avx512(detected) => Some(detected.avx2()),
        } {
            return detected.widen(code);
        }
        code()
    }
}

impl fmt::Debug for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Kind::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(_) => "AVX-512",
        })
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self::best()
    }
}

/// The sets that the processor has and `TILEPIPE_DEBUG` leaves on, from the slowest to the fastest.
fn detect() -> Vec<InstructionSet> {
    let kinds = [Some(Kind::Portable)].into_iter();
    #[cfg(target_arch = "x86_64")]
    let kinds = {
        use tilepipe_guest::debug;
        let narrow = avx2::Detected::new().filter(|_| !debug::enabled("noavx2"));
        let wide = narrow.and_then(avx512::Detected::new).filter(|_| !debug::enabled("noavx512"));
        kinds.chain([narrow.map(Kind::Avx2), wide.map(Kind::Avx512)])
    };
    kinds.flatten().map(InstructionSet).collect()
}
