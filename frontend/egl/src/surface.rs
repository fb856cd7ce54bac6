//! Windows and pbuffers.

use std::{
    ffi::c_ulong,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use tilepipe_winsys::{
    Surface as Images,
    x11::{Native, Server},
};

use crate::{
    abi::{In, Out},
    attributes::{Word, pairs},
    config::Config,
    egl,
    error::{Error, Result},
    process::{self, Process},
    thread::Thread,
};

enum Kind {
    Window { render_buffer: i32 },
    Pbuffer { largest: bool },
}

pub(crate) struct Surface {
    pub handle: usize,
    pub config: Config,
    pub images: Images,
    kind: Kind,
    /// Whether it is current to some thread.
    pub is_bound: AtomicBool,
    preserves: AtomicBool,
}

/// Checks an attribute that any kind of surface takes, and that we have only the default of.
fn check_common(attribute: (i32, i32)) -> Result {
    match attribute {
        (egl::VG_COLORSPACE, egl::VG_COLORSPACE_sRGB)
        | (egl::VG_ALPHA_FORMAT, egl::VG_ALPHA_FORMAT_NONPRE)
        | (egl::GL_COLORSPACE, egl::GL_COLORSPACE_LINEAR) => Ok(()),
        (egl::VG_COLORSPACE, egl::VG_COLORSPACE_LINEAR)
        | (egl::VG_ALPHA_FORMAT, egl::VG_ALPHA_FORMAT_PRE) => Err(Error::BadMatch),
        _ => Err(Error::BadAttribute),
    }
}

fn open_window(server: &mut Server, id: u32) -> Result<Native> {
    let native = server.connection().and_then(|connection| connection.open(id));
    let native = native.map_err(|_| Error::BadNativeWindow)?;
    let visual = native.visual.ok_or(Error::BadNativeWindow)?;
    Error::BadMatch.unless(server.visuals().iter().any(|ours| ours.id == visual))?;
    Ok(native)
}

impl Surface {
    fn window_id(&self) -> Option<u32> {
        self.images.native().map(|window| window.id)
    }

    /// `None` for what only a pbuffer has, if this is a window.
    fn attribute(&self, name: i32) -> Result<Option<i32>> {
        Ok(Some(match (name, &self.kind) {
            (egl::WIDTH | egl::HEIGHT, _) => {
                self.images.drawable.fit_window();
                self.images.drawable.size()[usize::from(name == egl::HEIGHT)] as i32
            }
            (egl::CONFIG_ID, _) => self.config.id(),
            (egl::RENDER_BUFFER, Kind::Window { render_buffer }) => *render_buffer,
            (egl::RENDER_BUFFER, _) => egl::BACK_BUFFER,
            (egl::SWAP_BEHAVIOR, _) if self.preserves.load(Relaxed) => egl::BUFFER_PRESERVED,
            (egl::SWAP_BEHAVIOR, _) => egl::BUFFER_DESTROYED,
            (egl::MULTISAMPLE_RESOLVE, _) => egl::MULTISAMPLE_RESOLVE_DEFAULT,
            (egl::HORIZONTAL_RESOLUTION..=egl::PIXEL_ASPECT_RATIO, _) => egl::UNKNOWN,
            (egl::VG_COLORSPACE, _) => egl::VG_COLORSPACE_sRGB,
            (egl::VG_ALPHA_FORMAT, _) => egl::VG_ALPHA_FORMAT_NONPRE,
            (egl::LARGEST_PBUFFER, &Kind::Pbuffer { largest }) => largest.into(),
            (egl::TEXTURE_FORMAT | egl::TEXTURE_TARGET, Kind::Pbuffer { .. }) => egl::NO_TEXTURE,
            (egl::MIPMAP_TEXTURE | egl::MIPMAP_LEVEL, Kind::Pbuffer { .. }) => 0,
            (egl::LARGEST_PBUFFER | egl::TEXTURE_FORMAT..=egl::MIPMAP_LEVEL, _) => return Ok(None),
            _ => return Err(Error::BadAttribute),
        }))
    }
}

impl Process {
    fn add_surface(
        &mut self,
        display: usize,
        config: Config,
        kind: Kind,
        images: Option<Images>,
    ) -> Result<usize> {
        let (handle, images) = (self.new_handle(), images.ok_or(Error::BadAlloc)?);
        let (is_bound, preserves) = Default::default();
        let surface = Surface { handle, config, images, kind, is_bound, preserves };
        self.objects(display)?.surfaces.insert(handle, Arc::new(surface));
        Ok(handle)
    }
}

impl Thread {
    pub fn create_window_surface<T: Word>(
        &mut self,
        display: usize,
        config: usize,
        native: usize,
        attributes: In<T>,
    ) -> Result<usize> {
        let mut process = Process::lock();
        let objects = process.objects(display)?;
        let config = Config::new(config)?;
        let mut render_buffer = egl::BACK_BUFFER;
        for attribute in pairs(attributes) {
            match attribute {
                (egl::RENDER_BUFFER, it @ (egl::BACK_BUFFER | egl::SINGLE_BUFFER)) => {
                    render_buffer = it
                }
                other => check_common(other)?,
            }
        }
        let id = u32::try_from(native).map_err(|_| Error::BadNativeWindow)?;
        Error::BadAlloc
            .unless(objects.surfaces.values().all(|other| other.window_id() != Some(id)))?;
        let window = open_window(objects.server.as_mut().ok_or(Error::BadNativeWindow)?, id)?;
        let images = Images::window(&process::device()?, config.format(), window);
        process.add_surface(display, config, Kind::Window { render_buffer }, images)
    }

    pub fn create_platform_window_surface<T: Word>(
        &mut self,
        display: usize,
        config: usize,
        native: Out<u8>,
        attributes: In<T>,
    ) -> Result<usize> {
        let has_windows = Process::lock().objects(display)?.server.is_some();
        let id = has_windows.then(|| native.as_input::<c_ulong>().get(0)).flatten();
        self.create_window_surface(display, config, id.unwrap_or(0) as usize, attributes)
    }

    pub fn create_pbuffer_surface(
        &mut self,
        display: usize,
        config: usize,
        attributes: In<i32>,
    ) -> Result<usize> {
        let mut process = Process::lock();
        let max_size = process.objects(display)?.traits.max_size();
        let config = Config::new(config)?;
        let (mut size, mut largest, mut is_texture) = ([0; 2], false, [false; 2]);
        for attribute in pairs(attributes) {
            match attribute {
                (name @ (egl::WIDTH | egl::HEIGHT), side) => {
                    let side = u32::try_from(side).map_err(|_| Error::BadParameter)?;
                    size[usize::from(name == egl::HEIGHT)] = side;
                }
                (egl::LARGEST_PBUFFER, on) => largest = on != 0,
                (egl::TEXTURE_FORMAT, it @ egl::NO_TEXTURE..=egl::TEXTURE_RGBA) => {
                    is_texture[0] = it != egl::NO_TEXTURE;
                }
                (egl::TEXTURE_TARGET, it @ (egl::NO_TEXTURE | egl::TEXTURE_2D)) => {
                    is_texture[1] = it != egl::NO_TEXTURE;
                }
                (egl::MIPMAP_TEXTURE, _) => {}
                other => check_common(other)?,
            }
        }
        Error::BadMatch.unless(is_texture[0] == is_texture[1])?;
        // No config can be bound to a texture.
        Error::BadAttribute.unless(!is_texture[0])?;
        let size = if largest { size.map(|side| side.min(max_size)) } else { size };
        let images = Images::pbuffer(&process::device()?, config.format(), size);
        process.add_surface(display, config, Kind::Pbuffer { largest }, images)
    }

    pub fn destroy_surface(&mut self, display: usize, surface: usize) -> Result {
        Error::BadSurface
            .unless(Process::lock().objects(display)?.surfaces.remove(&surface).is_some())
    }

    pub fn query_surface(
        &mut self,
        display: usize,
        surface: usize,
        name: i32,
        out: Out<i32>,
    ) -> Result {
        let surface = Process::lock().objects(display)?.surface(surface)?;
        surface.attribute(name).map(|value| out.fill(value))
    }

    pub fn surface_attrib(
        &mut self,
        display: usize,
        surface: usize,
        name: i32,
        value: i32,
    ) -> Result {
        let surface = Process::lock().objects(display)?.surface(surface)?;
        match (name, value) {
            (egl::SWAP_BEHAVIOR, egl::BUFFER_PRESERVED | egl::BUFFER_DESTROYED) => {
                surface.preserves.store(value == egl::BUFFER_PRESERVED, Relaxed);
                Ok(())
            }
            (egl::MULTISAMPLE_RESOLVE, egl::MULTISAMPLE_RESOLVE_DEFAULT)
            | (egl::MIPMAP_LEVEL, _) => Ok(()),
            (egl::MULTISAMPLE_RESOLVE, egl::MULTISAMPLE_RESOLVE_BOX) => Err(Error::BadMatch),
            (egl::SWAP_BEHAVIOR | egl::MULTISAMPLE_RESOLVE, _) => Err(Error::BadParameter),
            _ => Err(Error::BadAttribute),
        }
    }

    /// A pbuffer's contents stay as they are, but its frame ends too.
    pub fn swap_buffers(&mut self, display: usize, surface: usize) -> Result {
        let surface = Process::lock().objects(display)?.surface(surface)?;
        Error::BadSurface
            .unless(self.draw_surface().is_some_and(|bound| Arc::ptr_eq(bound, &surface)))?;
        let keeps = matches!(surface.kind, Kind::Pbuffer { .. }) || surface.preserves.load(Relaxed);
        Error::BadNativeWindow.unless(surface.images.swap(keeps))
    }

    /// Any interval is accepted; X11's image requests have no vertical blank to wait for.
    pub fn swap_interval(&mut self, display: usize, _interval: i32) -> Result {
        Process::lock().objects(display)?;
        Error::BadContext
            .unless(self.current.as_ref().is_some_and(|current| current.display == display))?;
        Error::BadSurface.unless(self.draw_surface().is_some())
    }
}
