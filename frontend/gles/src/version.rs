//! The versions of OpenGL and OpenGL ES, and what each needs of a driver.

use tilepipe_pipe::{Caps, Features};

use crate::{
    error::{Result, invalid_operation},
    texture::{has_desktop_formats, has_es3_formats},
};

/// `GL_MAX_COMBINED_UNIFORM_BLOCKS`.
pub(crate) const UNIFORM_BLOCKS: usize = 24;

bitflags::bitflags! {
    /// The versions that have a command.
    #[derive(Clone, Copy)]
    pub(crate) struct Apis: u8 {
        const ES2 = 1 << Version::Es2 as u8;
        const ES3 = 1 << Version::Es3 as u8;
        const GL = 1 << Version::Gl21 as u8;
    }
}

/// A version of OpenGL ES or OpenGL. Each needs all that the earlier ones need of a driver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Version {
    /// OpenGL ES 2.0, which every driver backs.
    #[default]
    Es2,
    /// OpenGL ES 3.0.
    Es3,
    /// OpenGL 2.1.
    Gl21,
}

impl Version {
    pub(crate) const ALL: [Self; 3] = [Self::Es2, Self::Es3, Self::Gl21];

    /// Whether a driver has all that this version needs.
    pub fn is_backed(self, caps: &Caps) -> bool {
        match self {
            Self::Es2 => true,
            Self::Es3 => Self::highest(caps) == Self::Es3,
            Self::Gl21 => {
                Self::Es3.is_backed(caps)
                    && caps.features.contains(Features::GL2_SAMPLERS)
                    && has_desktop_formats(caps.formats)
            }
        }
    }

    /// Refuses a command of other versions.
    #[inline]
    pub(crate) fn admit(self, apis: Apis) -> Result {
        if apis.bits() >> self as u8 & 1 != 0 {
            return Ok(());
        }
        Err(invalid_operation(match self {
            Self::Es2 if apis.contains(Apis::ES3) => "the command needs an OpenGL ES 3.0 context",
            Self::Es2 | Self::Es3 => "the command needs an OpenGL 2.1 context",
            Self::Gl21 => "the command needs an OpenGL ES context",
        }))
    }

    /// The highest version of OpenGL ES that a driver backs.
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
