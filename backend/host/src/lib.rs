//! The `jit` device: a threaded, deferred tile renderer.
//!
//! The application's thread records commands into batches. A pool of threads turns pieces of those
//! into binned triangles, then draws each pass tile by tile, shading only what is visible.
//! `docs/performance.md` describes the design.
//!
//! The modules form layers, and each uses only those below it:
//!
//! | Layer | Modules |
//! |---|---|
//! | A device that only measures | [`survey`] |
//! | The `pipe` context | `context`, `queries`, `recorder`, `builder`, `resources`, `compressed`, `transfer` |
//! | Threads | `pool`, `queue`, `worker` |
//! | The two phases | `geometry`, `tile` |
//! | Recorded work, and its results | `shader`, `chunk`, `batch`, `state` |
//! | Fixed-function units | `sampler`, `merge`, `bins` |
//! | Storage | `targets`, `texture`, `texel`, `memory`, `uniforms`, `program`, `primitive`, `grid`, `row`, `span` |
//! | Switches | `options`, `faults` |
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
mod bins;
mod builder;
mod chunk;
mod compressed;
mod context;
mod faults;
mod geometry;
mod grid;
mod memory;
mod merge;
mod options;
mod pool;
mod primitive;
mod program;
mod queries;
mod queue;
mod recorder;
mod resources;
mod row;
mod sampler;
mod shader;
mod span;
mod state;
pub mod survey;
mod targets;
mod texel;
mod texture;
mod tile;
mod transfer;
mod uniforms;
mod worker;

use tilepipe_pipe::{Caps, Error};

pub use self::options::Options;

pub use faults::FAULTS;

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

    fn caps(&self) -> Caps {
        Caps::common()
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
