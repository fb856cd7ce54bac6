//! The choices that the device offers.

use tilepipe_clif::Generator;
use tilepipe_guest::debug;
use tilepipe_simd::InstructionSet;

/// How the device works. No choice changes a pixel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many threads render. The application's own counts as one, and renders while it waits.
    /// 0, the default, takes one for each processor.
    pub threads: usize,
    /// Which passes run on shaders.
    pub compiler: tilepipe_opt::Options,
    /// Whether to use AVX2 where the processor has it. `TILEPIPE_DEBUG=noavx2` turns it off.
    pub avx2: bool,
    /// Whether to use the vector kernels that stand in for `pipe::fixed`, and to shade opaque
    /// draws last. `TILEPIPE_DEBUG=plainjit` turns it off.
    pub fast_paths: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: 0,
            compiler: tilepipe_opt::Options::default(),
            avx2: tilepipe_simd::has_avx2(),
            fast_paths: !debug::enabled("plainjit"),
        }
    }
}

impl Options {
    pub(crate) fn instructions(&self) -> InstructionSet {
        if self.avx2 { InstructionSet::best() } else { InstructionSet::PORTABLE }
    }

    pub(crate) fn for_kernels(&self) -> tilepipe_clif::Options {
        let generator = if self.avx2 { Generator::default() } else { Generator::Cranelift };
        let mut options = tilepipe_clif::Options::default();
        options.generator = generator;
        options.compiler = self.compiler.clone();
        options
    }
}
