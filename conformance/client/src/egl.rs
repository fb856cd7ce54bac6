//! A context of the system's driver.

use std::error::Error;
use std::ffi::c_void;

use khronos_egl as egl;

use crate::Version;

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31dd;

/// Where the system's EGL gets its display.
#[derive(Clone, Copy, Debug)]
pub enum Platform {
    /// Where any program would.
    Default,
    /// From Mesa, without a window system.
    Surfaceless,
}

/// Makes a new context current on a pbuffer, and returns what finds its entry points.
pub fn make_current(
    version: Version,
    platform: Platform,
    [width, height]: [i32; 2],
) -> Result<impl Fn(&str) -> *const c_void, Box<dyn Error>> {
    // SAFETY: the system's libEGL is an implementation of EGL.
    let loaded = unsafe { egl::DynamicInstance::<egl::EGL1_0>::load() };
    let loaded = &*Box::leak(Box::new(loaded.map_err(|why| format!("cannot load libEGL: {why}"))?));
    let library = loaded.upcast::<egl::EGL1_4>().ok_or("libEGL is older than EGL 1.4")?;
    // SAFETY: both platforms take the default display, and no attributes.
    let display = unsafe {
        match platform {
            Platform::Default => {
                library.get_display(egl::DEFAULT_DISPLAY).ok_or("no EGL display")?
            }
            Platform::Surfaceless => {
                let library =
                    loaded.upcast::<egl::EGL1_5>().ok_or("libEGL is older than EGL 1.5")?;
                let none = [egl::ATTRIB_NONE];
                library.get_platform_display(
                    PLATFORM_SURFACELESS_MESA,
                    egl::DEFAULT_DISPLAY,
                    &none,
                )?
            }
        }
    };
    library.initialize(display)?;
    let list = |pairs: &[[egl::Int; 2]]| [pairs.as_flattened(), &[egl::NONE]].concat();
    let (api, major, renderable) = match version {
        Version::Es2 => (egl::OPENGL_ES_API, 2, egl::OPENGL_ES2_BIT),
        Version::Gl21 => (egl::OPENGL_API, 2, egl::OPENGL_BIT),
        _ => (egl::OPENGL_ES_API, 3, egl::OPENGL_ES3_BIT),
    };
    library.bind_api(api)?;
    let wishes = list(&[
        [egl::SURFACE_TYPE, egl::PBUFFER_BIT],
        [egl::RENDERABLE_TYPE, renderable],
        [egl::RED_SIZE, 8],
        [egl::ALPHA_SIZE, 8],
        [egl::DEPTH_SIZE, 24],
    ]);
    let config = library.choose_first_config(display, &wishes)?.ok_or("no EGL config")?;
    let shape = list(&[[egl::WIDTH, width], [egl::HEIGHT, height]]);
    let surface = library.create_pbuffer_surface(display, config, &shape)?;
    let version = list(&[[egl::CONTEXT_CLIENT_VERSION, major]]);
    let context = library.create_context(display, config, None, &version)?;
    library.make_current(display, Some(surface), Some(surface), Some(context))?;
    Ok(|name: &str| library.get_proc_address(name).map_or(std::ptr::null(), |entry| entry as _))
}
