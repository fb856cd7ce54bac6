//! The commands for what no config offers: pixmaps, surfaces as textures and OpenVG. Each
//! fails with the error that the specification has for that.

use crate::{
    abi::{In, Out},
    config::Config,
    egl,
    error::{Error, Result},
    process::Process,
    thread::Thread,
};

impl Thread {
    pub fn create_pixmap_surface<N, T>(
        &mut self,
        display: usize,
        config: usize,
        _pixmap: N,
        _attributes: In<T>,
    ) -> Result<usize> {
        Process::lock().objects(display)?;
        Config::new(config)?;
        Err(Error::BadMatch)
    }

    pub fn create_platform_pixmap_surface<T>(
        &mut self,
        display: usize,
        config: usize,
        pixmap: Out<u8>,
        attributes: In<T>,
    ) -> Result<usize> {
        self.create_pixmap_surface(display, config, pixmap, attributes)
    }

    pub fn copy_buffers(&mut self, display: usize, surface: usize, _pixmap: usize) -> Result {
        Process::lock().objects(display)?.surface(surface)?;
        Err(Error::BadNativePixmap)
    }

    pub fn bind_tex_image(&mut self, display: usize, surface: usize, buffer: i32) -> Result {
        Process::lock().objects(display)?.surface(surface)?;
        Error::BadParameter.unless(buffer == egl::BACK_BUFFER)?;
        Err(Error::BadSurface)
    }

    pub fn release_tex_image(&mut self, display: usize, surface: usize, buffer: i32) -> Result {
        self.bind_tex_image(display, surface, buffer)
    }

    pub fn create_pbuffer_from_client_buffer(
        &mut self,
        display: usize,
        _kind: i32,
        _buffer: usize,
        config: usize,
        _attributes: In<i32>,
    ) -> Result<usize> {
        Process::lock().objects(display)?;
        Config::new(config)?;
        Err(Error::BadParameter)
    }
}
