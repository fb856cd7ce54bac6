//! Windows, pixmaps and pbuffers.
//!
//! The server knows none of them as GLX's. A `GLXWindow` has the XID of its X window, so that it
//! is valid on the program's other connections too. The others have unused XIDs of our connection.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

use tilepipe_winsys::{Surface, x11::Native};

use crate::{
    abi::{In, Out, VisualInfo, pairs},
    config::Config,
    context::Context,
    display::Display,
    error::{Error, Result},
    glx, process,
    swap::MAX_INTERVAL,
    thread::Thread,
};

pub(crate) enum Kind {
    /// Before GLX 1.3, programs draw into an X window that they have not declared.
    Window {
        is_declared: AtomicBool,
    },
    Pixmap,
    Pbuffer {
        is_largest: bool,
    },
}

pub(crate) struct Drawable {
    pub id: usize,
    pub kind: Kind,
    config: Config,
    pub surface: Surface,
    pub swap_interval: AtomicU32,
    /// Nothing clobbers our buffers, so no event is ever sent.
    event_mask: AtomicU32,
}

impl Drawable {
    fn is_plain_window(&self) -> bool {
        matches!(&self.kind, Kind::Window { is_declared } if !is_declared.load(Relaxed))
    }

    /// Whether it is a window that the program or the server has destroyed.
    pub fn is_gone(&self) -> bool {
        let window = self.surface.native().filter(|native| native.visual.is_some());
        window.is_some_and(|window| window.size().is_none())
    }

    fn attribute(&self, name: i32) -> Option<u32> {
        Some(match (name, &self.kind) {
            (glx::WIDTH | glx::HEIGHT, kind) => {
                let window = self.surface.native().filter(|_| matches!(kind, Kind::Window { .. }));
                let size = window.and_then(Native::size).unwrap_or(self.surface.drawable.size());
                size[usize::from(name == glx::HEIGHT)]
            }
            (glx::FBCONFIG_ID | glx::SCREEN, _) => self.config.attribute(name)? as u32,
            (glx::PRESERVED_CONTENTS, _) => 1,
            (glx::LARGEST_PBUFFER, kind) => {
                matches!(kind, Kind::Pbuffer { is_largest: true }).into()
            }
            (glx::EVENT_MASK, _) => self.event_mask.load(Relaxed),
            (glx::SWAP_INTERVAL_EXT, _) => self.swap_interval.load(Relaxed),
            (glx::MAX_SWAP_INTERVAL_EXT, _) => MAX_INTERVAL,
            _ => return None,
        })
    }
}

impl Display {
    fn known_drawable(&self, id: usize) -> Option<Arc<Drawable>> {
        self.with_objects(|objects| objects.drawables.get(&id).cloned())?
    }

    /// Of two threads that add the same window, both get the first one's.
    fn add_drawable(
        &self,
        id: usize,
        kind: Kind,
        config: Config,
        surface: Option<Surface>,
    ) -> Result<Arc<Drawable>> {
        let surface = surface.ok_or(Error::BadAlloc)?;
        let (swap_interval, event_mask) = (1.into(), 0.into());
        let new = Arc::new(Drawable { id, kind, config, surface, swap_interval, event_mask });
        self.with_objects(|it| it.drawables.entry(id).or_insert(new).clone()).ok_or(Error::Unraised)
    }

    /// Removes a drawable of the right kind. A thread that has it keeps it until it lets go.
    fn remove_drawable(&self, id: usize, is_right: impl Fn(&Drawable) -> bool) -> bool {
        let is_right = self.known_drawable(id).is_some_and(|drawable| is_right(&drawable));
        is_right && self.with_objects(|objects| objects.drawables.remove(&id)).flatten().is_some()
    }

    fn open(&self, screen: i32, id: usize) -> Option<Native> {
        self.connection(screen).ok()?.open(id.try_into().ok()?).ok()
    }

    fn open_window(&self, screen: i32, id: usize) -> Option<Native> {
        self.open(screen, id).filter(|native| native.visual.is_some())
    }

    /// Nothing tells us when a window is destroyed, so we look whenever another one comes.
    fn forget_gone_windows(&self) {
        let all = self.with_objects(|it| it.drawables.values().cloned().collect::<Vec<_>>());
        for window in all.iter().flatten().filter(|it| it.is_gone()) {
            self.remove_drawable(window.id, |it| std::ptr::eq(it, &**window));
        }
    }

    /// `config`, or else the config of the window's visual, says which buffers it gets.
    fn add_window(&self, window: Native, config: Option<Config>) -> Result<Arc<Drawable>> {
        self.forget_gone_windows();
        let screen = self.screen_of_root(window.root).ok_or(Error::BadMatch)?;
        let visual = window.visual.filter(|&visual| screen.can_show(visual));
        let visual = visual.ok_or(Error::BadMatch)?;
        let config = config.or(screen.config_of_visual(visual)).or(screen.configs.first().copied());
        let config =
            config.filter(|config| config.screen == screen.number).ok_or(Error::BadMatch)?;
        let (id, kind) = (window.id as usize, Kind::Window { is_declared: false.into() });
        let surface = Surface::window(&process::device()?, config.format, window);
        self.add_drawable(id, kind, config, surface)
    }

    /// Any drawable, or a plain window that no context has had yet.
    pub fn drawable(&self, id: usize) -> Result<Arc<Drawable>> {
        self.known_drawable(id).map(Ok).unwrap_or_else(|| {
            let window = self.open_window(self.default_screen, id);
            let window = window.ok_or(Error::GlxBadDrawable(id))?;
            self.add_window(window, None).map_err(|error| match error {
                Error::BadMatch => Error::GlxBadDrawable(id),
                other => other,
            })
        })
    }

    /// The drawable for a context to have. A plain window gets the buffers of its first context.
    pub fn drawable_for(&self, id: usize, context: &Context) -> Result<Arc<Drawable>> {
        let drawable = match self.known_drawable(id) {
            Some(window) if window.is_gone() => {
                let error = if window.is_plain_window() {
                    Error::GlxBadDrawable
                } else {
                    Error::GlxBadWindow
                };
                return Err(error(id));
            }
            Some(drawable) => drawable,
            None => {
                let window = self.open_window(context.screen, id);
                self.add_window(window.ok_or(Error::GlxBadDrawable(id))?, context.config)?
            }
        };
        let suits = context.config.is_none_or(|config| config.is_compatible(drawable.config));
        Error::BadMatch.unless(suits && context.screen == drawable.config.screen)?;
        Ok(drawable)
    }

    fn new_id(&self, screen: i32) -> Result<usize> {
        Ok(self.connection(screen)?.new_id().map_err(|_| Error::BadAlloc)? as usize)
    }

    fn add_pixmap(&self, config: Config, id: usize) -> Result<usize> {
        let pixmap = self.open(config.screen, id).filter(|native| native.visual.is_none());
        let pixmap = pixmap.ok_or(Error::BadPixmap(id))?;
        let screen = self.screen_of_root(pixmap.root).map(|screen| screen.number);
        // Programs take the depth from the visual, or from the config with its alpha.
        let depths = [Some(config.visual.depth.into()), config.attribute(glx::BUFFER_SIZE)];
        let fits = depths.contains(&Some(pixmap.depth.into()));
        Error::BadMatch.unless(fits && screen == Some(config.screen))?;
        let surface = Surface::pixmap(&process::device()?, config.format, pixmap);
        Ok(self.add_drawable(self.new_id(config.screen)?, Kind::Pixmap, config, surface)?.id)
    }
}

impl Thread {
    pub fn create_window(
        &mut self,
        display: Out<u8>,
        config: usize,
        id: usize,
        _attributes: In<i32>,
    ) -> Result<usize> {
        let display = self.display(display)?;
        let config = display.config(config)?;
        let window = display.open_window(config.screen, id).ok_or(Error::BadWindow(id))?;
        // Any visual of the same depth shows the same, and programs count on that.
        Error::BadMatch.unless(window.depth == config.visual.depth)?;
        let differs = |it: &Drawable| it.is_plain_window() && it.config.format != config.format;
        display.remove_drawable(id, differs);
        let drawable = display.known_drawable(id);
        let drawable = drawable.map_or_else(|| display.add_window(window, Some(config)), Ok)?;
        let is_new = match &drawable.kind {
            Kind::Window { is_declared } => !is_declared.swap(true, Relaxed),
            Kind::Pixmap | Kind::Pbuffer { .. } => false,
        };
        Error::BadAlloc.unless(is_new).map(|()| id)
    }

    /// A `GLXWindow` ends with its X window, and cannot be destroyed after that.
    pub fn destroy_window(&mut self, display: Out<u8>, id: usize) -> Result {
        let display = self.display(display)?;
        let is_gone = display.known_drawable(id).is_some_and(|window| window.is_gone());
        let is_right =
            |it: &Drawable| matches!(it.kind, Kind::Window { .. }) && !it.is_plain_window();
        Error::GlxBadWindow(id).unless(display.remove_drawable(id, is_right) && !is_gone)
    }

    pub fn create_pixmap(
        &mut self,
        display: Out<u8>,
        config: usize,
        pixmap: usize,
        _attributes: In<i32>,
    ) -> Result<usize> {
        let display = self.display(display)?;
        display.add_pixmap(display.config(config)?, pixmap)
    }

    pub fn create_glxpixmap(
        &mut self,
        display: Out<u8>,
        visual: Out<VisualInfo>,
        pixmap: usize,
    ) -> Result<usize> {
        let display = self.display(display)?;
        display.add_pixmap(display.config_of_visual(visual)?, pixmap)
    }

    pub fn destroy_pixmap(&mut self, display: Out<u8>, id: usize) -> Result {
        let is_right = |it: &Drawable| matches!(it.kind, Kind::Pixmap);
        Error::GlxBadPixmap(id).unless(self.display(display)?.remove_drawable(id, is_right))
    }

    pub fn destroy_glxpixmap(&mut self, display: Out<u8>, id: usize) -> Result {
        self.destroy_pixmap(display, id)
    }

    pub fn create_pbuffer(
        &mut self,
        display: Out<u8>,
        config: usize,
        attributes: In<i32>,
    ) -> Result<usize> {
        let display = self.display(display)?;
        let config = display.config(config)?;
        let (mut size, mut is_largest) = ([0; 2], false);
        for (name, value) in pairs(attributes) {
            let side = || u32::try_from(value).map_err(|_| Error::BadValue(value));
            match name {
                glx::PBUFFER_WIDTH => size[0] = side()?,
                glx::PBUFFER_HEIGHT => size[1] = side()?,
                glx::LARGEST_PBUFFER => is_largest = value != 0,
                // Contents are always preserved, and no error is specified for other names.
                _ => {}
            }
        }
        let size = if is_largest { size.map(|side| side.min(config.max_size)) } else { size };
        let surface = Surface::pbuffer(&process::device()?, config.format, size);
        let id = display.new_id(config.screen)?;
        Ok(display.add_drawable(id, Kind::Pbuffer { is_largest }, config, surface)?.id)
    }

    pub fn destroy_pbuffer(&mut self, display: Out<u8>, id: usize) -> Result {
        let is_right = |it: &Drawable| matches!(it.kind, Kind::Pbuffer { .. });
        Error::GlxBadPbuffer(id).unless(self.display(display)?.remove_drawable(id, is_right))
    }

    /// A drawable that a command names. This thread's own counts even if it has been destroyed.
    pub fn drawable(&mut self, display: Out<u8>, id: usize) -> Result<Arc<Drawable>> {
        let display = self.display(display)?;
        let is_here = self.current.as_ref().is_some_and(|it| Arc::ptr_eq(&it.display, &display));
        let own = self.drawn().filter(|drawable| is_here && drawable.id == id);
        own.cloned().map_or_else(|| display.drawable(id), Ok)
    }

    /// An attribute that we do not know leaves `out` as it is.
    pub fn query_drawable(
        &mut self,
        display: Out<u8>,
        id: usize,
        name: i32,
        out: Out<u32>,
    ) -> Result {
        out.fill(self.drawable(display, id)?.attribute(name));
        Ok(())
    }

    fn event_source(&mut self, display: Out<u8>, id: usize) -> Result<Arc<Drawable>> {
        let drawable = self.drawable(display, id)?;
        Error::GlxBadDrawable(id).unless(!matches!(drawable.kind, Kind::Pixmap)).map(|()| drawable)
    }

    pub fn select_event(&mut self, display: Out<u8>, id: usize, mask: usize) -> Result {
        self.event_source(display, id).map(|it| it.event_mask.store(mask as u32, Relaxed))
    }

    pub fn get_selected_event(&mut self, display: Out<u8>, id: usize, out: Out<usize>) -> Result {
        self.event_source(display, id).map(|it| out.set(it.event_mask.load(Relaxed) as usize))
    }
}
