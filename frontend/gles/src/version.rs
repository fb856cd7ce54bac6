//! The versions of OpenGL ES, and what each needs of a driver.

use tilepipe_pipe::{Caps, Features};

use crate::texture::has_es3_formats;

/// `GL_MAX_COMBINED_UNIFORM_BLOCKS`.
pub(crate) const UNIFORM_BLOCKS: usize = 24;

/// A version of OpenGL ES.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Version {
    /// OpenGL ES 2.0, which every driver backs.
    #[default]
    Es2,
    /// OpenGL ES 3.0.
    Es3,
}

impl Version {
    /// The highest version that a driver backs.
    pub fn highest(caps: &Caps) -> Self {
        let needed = Features::READ_BUFFERS
            | Features::COUNT_SAMPLES
            | Features::BLIT
            | Features::STREAM_OUT
            | Features::ES3_DRAWS;
        let is_backed = caps.features.contains(needed)
            && has_es3_formats(caps.formats)
            && caps.max_texture_3d_size >= 256
            && caps.max_uniform_buffers as usize >= UNIFORM_BLOCKS;
        if is_backed { Self::Es3 } else { Self::Es2 }
    }
}
