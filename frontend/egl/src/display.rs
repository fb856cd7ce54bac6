//! Displays, and the objects that each owns.

use std::{collections::HashMap, mem, sync::Arc};

use tilepipe_gles::{Fence, SharedImage, abi::warn};
use tilepipe_winsys::{
    Lack,
    x11::{Server, XlibDisplay},
};

use crate::{
    abi::{In, Out, platform::foreign_window_system},
    attributes::{Word, pairs},
    config::Traits,
    context::Context,
    device, egl,
    error::{Error, Result},
    process::{self, Process},
    surface::Surface,
    thread::Thread,
};

/// What the application asked for; asking again gives the same display.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Platform {
    /// X11 if a server answers, and otherwise no window system.
    Default,
    X11 {
        xlib: Option<XlibDisplay>,
        screen: Option<usize>,
    },
    Surfaceless,
    /// Our one device, with no window system.
    Device,
}

/// The platforms of other drivers.
const FOREIGN_PLATFORMS: [(i32, &str); 4] =
    [(0x3141, "Android"), (0x31d7, "GBM"), (0x31d8, "Wayland"), (0x31dc, "XCB")];

fn refuse_platform(name: &str) -> Error {
    let offered = "X11 through Xlib, and the surfaceless and device platforms";
    Lack::Platform.report(format_args!("EGL on {name}"), offered);
    Error::BadParameter
}

pub(crate) struct Display {
    handle: usize,
    platform: Platform,
    /// `None` until it is initialised.
    objects: Option<Objects>,
}

/// An initialised display.
pub(crate) struct Objects {
    pub traits: Traits,
    pub server: Option<Server>,
    pub contexts: HashMap<usize, Arc<Context>>,
    pub surfaces: HashMap<usize, Arc<Surface>>,
    pub fences: HashMap<usize, Arc<Fence>>,
    pub images: HashMap<usize, SharedImage>,
}

impl Objects {
    pub fn context(&self, handle: usize) -> Result<Arc<Context>> {
        self.contexts.get(&handle).cloned().ok_or(Error::BadContext)
    }

    pub fn surface(&self, handle: usize) -> Result<Arc<Surface>> {
        self.surfaces.get(&handle).cloned().ok_or(Error::BadSurface)
    }
}

impl Display {
    fn connect(&self) -> Result<Option<Server>> {
        match self.platform {
            Platform::Default => Ok(Server::connect(None, None).ok()),
            Platform::Surfaceless | Platform::Device => Ok(None),
            Platform::X11 { xlib, screen } => {
                Server::connect(xlib, screen).map(Some).map_err(|error| {
                    warn(format_args!("cannot use the X server: {error}"));
                    Error::NotInitialized
                })
            }
        }
    }

    /// Drops its objects without running their destructors.
    pub fn forget_objects(&mut self) {
        if let Some(Objects { server, contexts, surfaces, fences, images, .. }) = &mut self.objects
        {
            mem::forget((mem::take(contexts), mem::take(surfaces), mem::take(fences)));
            mem::forget(mem::take(images));
            server.iter_mut().for_each(Server::forget_connection);
        }
    }
}

impl Process {
    pub fn display(&mut self, handle: usize) -> Result<&mut Display> {
        self.displays.iter_mut().find(|display| display.handle == handle).ok_or(Error::BadDisplay)
    }

    pub fn objects(&mut self, display: usize) -> Result<&mut Objects> {
        self.display(display)?.objects.as_mut().ok_or(Error::NotInitialized)
    }

    fn display_on(&mut self, platform: Platform) -> usize {
        let known = self.displays.iter().find(|display| display.platform == platform);
        known.map(|display| display.handle).unwrap_or_else(|| {
            let handle = self.new_handle();
            self.displays.push(Display { handle, platform, objects: None });
            handle
        })
    }
}

impl Thread {
    pub fn get_display(&mut self, native: Out<u8>) -> Result<usize> {
        if let Some(name) = foreign_window_system(native) {
            return Err(refuse_platform(name));
        }
        let platform = match XlibDisplay::new(native.address()) {
            None => Platform::Default,
            xlib => Platform::X11 { xlib, screen: None },
        };
        Ok(Process::lock().display_on(platform))
    }

    pub fn get_platform_display<T: Word>(
        &mut self,
        platform: i32,
        native: Out<u8>,
        attributes: In<T>,
    ) -> Result<usize> {
        let mut platform = match (platform, native.address()) {
            (egl::PLATFORM_X11_KHR, at) => {
                Platform::X11 { xlib: XlibDisplay::new(at), screen: None }
            }
            (egl::PLATFORM_SURFACELESS_MESA, 0) => Platform::Surfaceless,
            (egl::PLATFORM_DEVICE_EXT, at) => device::check(at).map(|()| Platform::Device)?,
            (other, _) => {
                let known = FOREIGN_PLATFORMS.iter().find(|(code, _)| *code == other);
                return Err(known.map_or(Error::BadParameter, |(_, name)| refuse_platform(name)));
            }
        };
        for (name, value) in pairs(attributes) {
            let (egl::PLATFORM_X11_SCREEN_KHR, Platform::X11 { screen, .. }) =
                (name, &mut platform)
            else {
                return Err(Error::BadAttribute);
            };
            *screen = Some(value.try_into().map_err(|_| Error::BadAttribute)?);
        }
        Ok(Process::lock().display_on(platform))
    }

    pub fn initialize(&mut self, display: usize, major: Out<i32>, minor: Out<i32>) -> Result {
        let mut process = Process::lock();
        if process.display(display)?.objects.is_none() {
            let server = process.display(display)?.connect()?;
            let visual = server.as_ref().map(|server| server.visuals()[0].id);
            let traits = Traits { visual, caps: process::device()?.caps() };
            let (contexts, surfaces, fences, images) = Default::default();
            process.display(display)?.objects =
                Some(Objects { traits, server, contexts, surfaces, fences, images });
        }
        major.set(1);
        minor.set(4);
        Ok(())
    }

    pub fn terminate(&mut self, display: usize) -> Result {
        Process::lock().display(display)?.objects = None;
        Ok(())
    }

    pub fn query_string(&mut self, display: usize, name: i32) -> Result<usize> {
        const VERSION: &str = concat!("1.4 tilepipe ", env!("CARGO_PKG_VERSION"), "\0");
        if (display, name) == (0, egl::EXTENSIONS) {
            return Ok(egl::CLIENT_EXTENSIONS.as_ptr().expose_provenance());
        }
        let traits = Process::lock().objects(display)?.traits;
        let text = match name {
            egl::VENDOR => c"tilepipe".as_ptr(),
            egl::VERSION => VERSION.as_ptr().cast(),
            egl::CLIENT_APIS if traits.has_desktop() => c"OpenGL OpenGL_ES".as_ptr(),
            egl::CLIENT_APIS => c"OpenGL_ES".as_ptr(),
            egl::EXTENSIONS if traits.has_es3() => egl::ES3_EXTENSIONS.as_ptr(),
            egl::EXTENSIONS => egl::ES2_EXTENSIONS.as_ptr(),
            _ => return Err(Error::BadParameter),
        };
        Ok(text.expose_provenance())
    }
}
