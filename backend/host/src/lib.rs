//! The `jit` device: a threaded, deferred tile renderer.
//!
//! The application's thread records commands into batches. A pool of threads turns pieces of those
//! into binned triangles, then draws each pass tile by tile, shading only what is visible.
//! `docs/performance.md` describes the design.
//!
//! ```
//! use tilepipe_host::{Options, Screen};
//! use tilepipe_pipe::{Binding, Clear, Format, Framebuffer, Image, Screen as _};
//! use tilepipe_pipe::{TextureDesc, TextureId};
//!
//! let mut options = Options::default();
//! options.threads = 2;
//! let mut context = Screen::new(options).create_context()?;
//! let image = Image::base(TextureId(0));
//! context.create_texture(image.texture, &TextureDesc::flat(Format::Rgba8, 1, 1))?;
//! let colors = [Some(image), None, None, None];
//! let framebuffer = Framebuffer { colors, width: 1, height: 1, ..Framebuffer::default() };
//! context.bind(&Binding::Framebuffer(framebuffer));
//! context.clear(&Clear { color: [1.0, 0.0, 0.0, 1.0], color_mask: 0xf, ..Clear::default() });
//! assert_eq!(context.inspect(image), [255, 0, 0, 255]);
//! # Ok::<(), tilepipe_pipe::Error>(())
//! ```

mod batch;
mod context;
mod faults;
mod geometry;
mod memory;
mod pool;
mod primitive;
mod program;
mod queue;
mod recorder;
mod resources;
mod sampler;
mod shader;
mod simd;
mod state;
mod targets;
mod texel;
mod texture;
mod tile;
mod transfer;
mod worker;

use tilepipe_clif::Generator;
use tilepipe_guest::debug;
use tilepipe_pipe::Error;

pub use faults::FAULTS;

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
            avx2: !debug::enabled("noavx2"),
            fast_paths: !debug::enabled("plainjit"),
        }
    }
}

impl Options {
    fn for_kernels(&self) -> tilepipe_clif::Options {
        let generator = if self.avx2 { Generator::default() } else { Generator::Cranelift };
        let mut options = tilepipe_clif::Options::default();
        options.generator = generator;
        options.compiler = self.compiler.clone();
        options
    }
}

/// The `jit` device.
#[derive(Clone, Debug)]
pub struct Screen {
    options: Options,
}

impl Default for Screen {
    fn default() -> Self {
        Self::new(Options::default())
    }
}

impl Screen {
    /// A device whose contexts each have their own threads.
    pub fn new(mut options: Options) -> Self {
        if options.threads == 0 {
            options.threads = std::thread::available_parallelism().map_or(1, usize::from);
        }
        Self { options }
    }
}

impl tilepipe_pipe::Screen for Screen {
    fn name(&self) -> String {
        "jit".into()
    }

    fn create_context(&self) -> Result<Box<dyn tilepipe_pipe::Context>, Error> {
        Ok(Box::new(context::Context::new(&self.options)))
    }
}

#[test]
fn zero_threads_are_one_for_each_processor() {
    let threads = |threads| Screen::new(Options { threads, ..Options::default() }).options.threads;
    assert_eq!([0, 3].map(threads), [std::thread::available_parallelism().unwrap().get(), 3]);
}
