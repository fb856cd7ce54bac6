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
    /// The vector instructions of the kernels and the shaders. The default is the fastest set that
    /// `TILEPIPE_DEBUG` leaves on.
    pub instructions: InstructionSet,
    /// Whether to use the vector kernels that stand in for `pipe::fixed`, and to shade opaque
    /// draws last. `TILEPIPE_DEBUG=plainjit` turns it off.
    pub fast_paths: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: 0,
            compiler: tilepipe_opt::Options::default(),
            instructions: InstructionSet::best(),
            fast_paths: !debug::enabled("plainjit"),
        }
    }
}

impl Options {
    pub(crate) fn for_kernels(&self) -> tilepipe_clif::Options {
        let mut options = tilepipe_clif::Options::default();
        options.generator = Generator::for_instructions(self.instructions);
        options.compiler = self.compiler.clone();
        options
    }
}
