//! Images, by which contexts that share nothing else share a texture's level or a renderbuffer.

use tilepipe_gles::{ImageError, ImageSource, SharedImage};
use tilepipe_winsys::flush_current;

use crate::{
    abi::In,
    attributes::{Word, pairs},
    egl,
    error::{Error, Result},
    process::{self, Process},
    thread::Thread,
};

/// The level that an image's attributes name.
fn level<T: Word>(attributes: In<T>) -> Result<i32> {
    pairs(attributes).try_fold(0, |level, attribute| match attribute {
        (egl::GL_TEXTURE_LEVEL, level) => Ok(level),
        // The contents are always kept.
        (egl::IMAGE_PRESERVED, egl::FALSE | egl::TRUE) => Ok(level),
        _ => Err(Error::BadParameter),
    })
}

fn source(target: i32, buffer: usize, level: i32) -> Result<ImageSource> {
    let name = u32::try_from(buffer).map_err(|_| Error::BadParameter)?;
    Ok(match target {
        egl::GL_TEXTURE_2D => ImageSource::Texture2D { name, level },
        egl::GL_TEXTURE_CUBE_MAP_POSITIVE_X..=egl::GL_TEXTURE_CUBE_MAP_NEGATIVE_Z => {
            let face = (target - egl::GL_TEXTURE_CUBE_MAP_POSITIVE_X) as u8;
            ImageSource::CubeFace { name, face, level }
        }
        egl::GL_RENDERBUFFER => ImageSource::Renderbuffer { name },
        _ => return Err(Error::BadParameter),
    })
}

impl Thread {
    pub fn create_image<T: Word>(
        &mut self,
        display: usize,
        context: usize,
        target: i32,
        buffer: usize,
        attributes: In<T>,
    ) -> Result<usize> {
        let mut process = Process::lock();
        let context = process.objects(display)?.context(context);
        let source = source(target, buffer, level(attributes)?)?;
        flush_current();
        let image = SharedImage::new(&process::device()?, &context?.gl.shared, source);
        let image = image.map_err(|error| match error {
            ImageError::NoSuchLevel => Error::BadMatch,
            ImageError::AlreadyShared => Error::BadAccess,
            ImageError::OutOfMemory => Error::BadAlloc,
            _ => Error::BadParameter,
        })?;
        let handle = image.handle();
        process.objects(display)?.images.insert(handle, image);
        Ok(handle)
    }

    pub fn destroy_image(&mut self, display: usize, image: usize) -> Result {
        Error::BadParameter
            .unless(Process::lock().objects(display)?.images.remove(&image).is_some())
    }
}
