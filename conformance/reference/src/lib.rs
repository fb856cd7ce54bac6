//! The plainest possible device: the TGSI interpreter and the fixed-function definitions, one
//! primitive at a time.
//!
//! The other devices are tested against it, it breaks the tie when they disagree, and it is the
//! example to start from when adding a driver.
//!
//! ```
//! use tilepipe_pipe::{Format, Image, Screen, TextureDesc, TextureId};
//!
//! let mut context = tilepipe_reference::Reference.create_context()?;
//! context.create_texture(TextureId(0), &TextureDesc::flat(Format::R8, 2, 1))?;
//! assert_eq!(context.inspect(Image::base(TextureId(0))), [0, 0]);
//! # Ok::<(), tilepipe_pipe::Error>(())
//! ```
#![forbid(unsafe_code)]

mod device;
mod environment;
mod fragment;
mod texture;
mod transfer;
mod vertex;

use tilepipe_pipe::{Caps, Context, Error, Screen};

pub use device::Device;
pub use environment::{Invocation, Surroundings};

/// The `reference` device.
#[derive(Clone, Copy, Debug)]
pub struct Reference;

impl Screen for Reference {
    fn name(&self) -> String {
        "reference".into()
    }

    fn caps(&self) -> Caps {
        let mut caps = Caps::common();
        caps.max_uniform_buffers = tilepipe_ir::MAX_UNIFORM_BUFFERS as u32;
        caps
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Ok(Box::new(Device::default()))
    }
}
