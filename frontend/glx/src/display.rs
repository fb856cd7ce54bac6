//! The program's Xlib connections, from the first command that names one until it is closed.

use std::{collections::BTreeMap, mem, sync::Arc};

use tilepipe_gles::abi::warn;
use tilepipe_winsys::x11::{Connection, ExtensionCodes, Server, XlibDisplay};

use crate::{
    abi::Out,
    drawable::Drawable,
    error::{Error, Result},
    process::Process,
    screen::Screen,
    thread::{self, Thread},
};

/// The numbers of GLX on a server without that extension. Servers count up from 128.
const OWN_OPCODE: i32 = 255;
const OWN_FIRST_ERROR: i32 = 240;

pub(crate) struct Display {
    pub xlib: XlibDisplay,
    pub codes: ExtensionCodes,
    pub default_screen: i32,
    screen_count: i32,
}

/// What lives as long as a display.
pub(crate) struct Objects {
    display: Arc<Display>,
    /// Those that have been asked about; `None` for one that we cannot draw on.
    screens: BTreeMap<i32, Option<(Server, Arc<Screen>)>>,
    pub drawables: BTreeMap<usize, Arc<Drawable>>,
}

impl Objects {
    pub fn forget_parent(&mut self) {
        mem::forget(mem::take(&mut self.drawables));
        self.screens.values_mut().flatten().for_each(|(server, _)| server.forget_connection());
    }
}

impl Display {
    fn find(xlib: XlibDisplay) -> Option<Arc<Self>> {
        if let Some(objects) = Process::lock().displays.get(&xlib) {
            return Some(objects.display.clone());
        }
        let mut codes = xlib.add_extension(c"GLX", close).ok()?;
        if codes.opcode == 0 {
            (codes.opcode, codes.first_error) = (OWN_OPCODE, OWN_FIRST_ERROR);
        }
        let [default_screen, screen_count] = xlib.screens().ok()?;
        let display = Arc::new(Self { xlib, codes, default_screen, screen_count });
        let objects = Objects { display, screens: BTreeMap::new(), drawables: BTreeMap::new() };
        Some(Process::lock().displays.entry(xlib).or_insert(objects).display.clone())
    }

    /// Calls `action` under the process's lock, unless the display has been closed.
    pub fn with_objects<T>(&self, action: impl FnOnce(&mut Objects) -> T) -> Option<T> {
        let mut process = Process::lock();
        let objects = process.displays.get_mut(&self.xlib)?;
        // A later display may have the same address.
        std::ptr::eq(&*objects.display, self).then(|| action(objects))
    }

    pub fn has_screen(&self, number: i32) -> bool {
        (0..self.screen_count).contains(&number)
    }

    /// A screen's configs.
    pub fn screen(&self, number: i32) -> Option<Arc<Screen>> {
        let screen_of = |known: &Option<(_, Arc<Screen>)>| Some(known.as_ref()?.1.clone());
        if let Some(known) = self.with_objects(|it| it.screens.get(&number).map(screen_of))? {
            return known;
        }
        self.has_screen(number).then_some(())?;
        let server = Server::connect(Some(self.xlib), Some(number as usize))
            .inspect_err(|error| warn(format_args!("cannot use the X server: {error}")));
        let new = server.ok().and_then(|server| {
            let screen = Screen::new(number, &server, tilepipe_winsys::caps()?);
            Some((server, Arc::new(screen)))
        });
        self.with_objects(|objects| screen_of(objects.screens.entry(number).or_insert(new)))?
    }

    /// The screen that has this root window.
    pub fn screen_of_root(&self, root: u32) -> Option<Arc<Screen>> {
        let numbers = [self.default_screen].into_iter().chain(0..self.screen_count);
        numbers.filter_map(|number| self.screen(number)).find(|screen| screen.root == root)
    }

    /// Our own connection to its server.
    pub fn connection(&self, screen: i32) -> Result<Connection> {
        self.screen(screen);
        let connect =
            |objects: &mut Objects| objects.screens.get_mut(&screen)?.as_mut()?.0.connection().ok();
        self.with_objects(connect).flatten().ok_or(Error::BadAlloc)
    }

    pub fn raise(&self, command: &str, error: Error) {
        let is_open = || self.with_objects(|_| ()).is_some();
        if let Some(event) = error.event(command, self.codes).filter(|_| is_open()) {
            self.xlib.raise(event);
        }
    }
}

/// Called by `XCloseDisplay`. Contexts and drawables that other threads have live on, without it.
extern "C" fn close(xlib: XlibDisplay, _codes: usize) -> i32 {
    thread::with(|thread| {
        if thread.current.as_ref().is_some_and(|current| current.display.xlib == xlib) {
            thread.release();
        }
        let mut process = Process::lock();
        let objects = process.displays.remove(&xlib);
        let contexts: Vec<_> = process.contexts.extract_if(.., |_, it| it.maker == xlib).collect();
        drop(process);
        let servers = objects.iter().flat_map(|objects| objects.screens.values().flatten());
        servers.for_each(|(server, _)| server.leave_application());
        drop(contexts);
    });
    0
}

impl Thread {
    /// The display that a command names, and that gets its error.
    pub fn display(&mut self, pointer: Out<u8>) -> Result<Arc<Display>> {
        self.named_display = XlibDisplay::new(pointer.address()).and_then(Display::find);
        self.named_display.clone().ok_or(Error::Unraised)
    }

    /// A screen that a command names, where a wrong one gives no X error.
    pub fn screen(&mut self, display: Out<u8>, number: i32) -> Result<Arc<Screen>> {
        self.display(display)?.screen(number).ok_or(Error::Unraised)
    }
}
