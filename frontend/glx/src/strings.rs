//! What GLX and the renderer say of themselves. We are our own server, so client and server agree.

use std::ffi::CStr;

use tilepipe_gles::Version;

use crate::{
    abi::Out,
    error::{Error, Result},
    glx, process,
    thread::Thread,
};

const VENDOR: &CStr = c"tilepipe";
const VERSION: &str = concat!("1.4 tilepipe ", env!("CARGO_PKG_VERSION"), "\0");

fn string(name: i32) -> Result<usize> {
    let text = match name {
        glx::VENDOR => VENDOR.as_ptr(),
        glx::VERSION => VERSION.as_ptr().cast(),
        glx::EXTENSIONS => glx::EXTENSION_NAMES.as_ptr(),
        _ => return Err(Error::Unraised),
    };
    Ok(text.expose_provenance())
}

fn renderer_integers(name: i32) -> Result<Vec<u32>> {
    const NO_PCI_ID: u32 = u32::MAX;
    let caps = tilepipe_winsys::caps().ok_or(Error::Unraised)?;
    let has = |version: Version| version.is_backed(&caps);
    Ok(match name {
        glx::RENDERER_VENDOR_ID_MESA | glx::RENDERER_DEVICE_ID_MESA => vec![NO_PCI_ID],
        glx::RENDERER_VERSION_MESA => {
            let numbers = env!("CARGO_PKG_VERSION").split(['.', '-']).take(3);
            numbers.map(|number| number.parse().unwrap_or(0)).collect()
        }
        glx::RENDERER_ACCELERATED_MESA => vec![0],
        glx::RENDERER_VIDEO_MEMORY_MESA => {
            vec![(caps.max_memory >> 20).min(u32::MAX.into()) as u32]
        }
        glx::RENDERER_UNIFIED_MEMORY_ARCHITECTURE_MESA => vec![1],
        glx::RENDERER_PREFERRED_PROFILE_MESA => {
            vec![glx::CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB as u32]
        }
        glx::RENDERER_OPENGL_COMPATIBILITY_PROFILE_VERSION_MESA if has(Version::Gl21) => vec![2, 1],
        glx::RENDERER_OPENGL_ES2_PROFILE_VERSION_MESA if has(Version::Es3) => vec![3, 0],
        glx::RENDERER_OPENGL_ES2_PROFILE_VERSION_MESA => vec![2, 0],
        glx::RENDERER_OPENGL_COMPATIBILITY_PROFILE_VERSION_MESA
        | glx::RENDERER_OPENGL_CORE_PROFILE_VERSION_MESA
        | glx::RENDERER_OPENGL_ES_PROFILE_VERSION_MESA => vec![0, 0],
        _ => return Err(Error::Unraised),
    })
}

/// The device's name lasts as long as the driver is open.
fn renderer_string(name: i32) -> Result<usize> {
    let device = process::device().map_err(|_| Error::Unraised)?;
    let text = match name {
        glx::RENDERER_VENDOR_ID_MESA => VENDOR,
        glx::RENDERER_DEVICE_ID_MESA => device.renderer(),
        _ => return Err(Error::Unraised),
    };
    Ok(text.as_ptr().expose_provenance())
}

impl Thread {
    pub fn query_extension(
        &mut self,
        display: Out<u8>,
        first_error: Out<i32>,
        first_event: Out<i32>,
    ) -> Result<bool> {
        let codes = self.display(display)?.codes;
        first_error.set(codes.first_error);
        first_event.set(codes.first_event);
        Ok(true)
    }

    pub fn query_version(&mut self, _: Out<u8>, major: Out<i32>, minor: Out<i32>) -> Result<bool> {
        major.set(1);
        minor.set(4);
        Ok(true)
    }

    pub fn get_client_string(&mut self, _display: Out<u8>, name: i32) -> Result<usize> {
        string(name)
    }

    pub fn query_server_string(
        &mut self,
        display: Out<u8>,
        screen: i32,
        name: i32,
    ) -> Result<usize> {
        let display = self.display(display)?;
        // A screen that we cannot draw on is explained now, but programs expect strings of it too.
        Error::Unraised.unless(display.screen(screen).is_some() || display.has_screen(screen))?;
        string(name)
    }

    pub fn query_extensions_string(&mut self, display: Out<u8>, screen: i32) -> Result<usize> {
        self.query_server_string(display, screen, glx::EXTENSIONS)
    }

    /// Each screen has one renderer.
    fn check_renderer(&mut self, display: Out<u8>, screen: i32, renderer: i32) -> Result {
        Error::Unraised.unless(self.display(display)?.has_screen(screen) && renderer == 0)
    }

    pub fn query_renderer_integer_mesa(
        &mut self,
        display: Out<u8>,
        screen: i32,
        renderer: i32,
        name: i32,
        out: Out<u32>,
    ) -> Result<bool> {
        self.check_renderer(display, screen, renderer)?;
        out.fill(renderer_integers(name)?);
        Ok(true)
    }

    pub fn query_renderer_string_mesa(
        &mut self,
        display: Out<u8>,
        screen: i32,
        renderer: i32,
        name: i32,
    ) -> Result<usize> {
        self.check_renderer(display, screen, renderer)?;
        renderer_string(name)
    }

    pub fn query_current_renderer_integer_mesa(
        &mut self,
        name: i32,
        out: Out<u32>,
    ) -> Result<bool> {
        self.current_display()?;
        out.fill(renderer_integers(name)?);
        Ok(true)
    }

    pub fn query_current_renderer_string_mesa(&mut self, name: i32) -> Result<usize> {
        self.current_display()?;
        renderer_string(name)
    }
}
