//! The X11 window system, over a connection of our own.

mod canvas;
mod socket;
mod xlib;

use std::{error::Error as StdError, mem, sync::Arc};

use canvas::Canvas;
use parking_lot::Mutex;
use socket::{Address, Link};
use x11rb::{
    connection::Connection,
    protocol::xproto::{
        ConnectionExt, CreateGCAux, GcontextWrapper, ImageOrder, Screen, Setup, VisualClass,
    },
};
pub(crate) use xlib::XlibDisplay;

use crate::error::{Error, Result};

type Fallible<T> = std::result::Result<T, Box<dyn StdError>>;

/// The visuals of a screen whose pixels are blue, green, red and one more byte, shallowest first.
fn bgra_visuals(setup: &Setup, screen: &Screen) -> Vec<u32> {
    let fits = |depth| {
        setup.image_byte_order == ImageOrder::LSB_FIRST
            && setup
                .pixmap_formats
                .iter()
                .any(|format| (format.depth, format.bits_per_pixel) == (depth, 32))
    };
    let depths = screen.allowed_depths.iter().filter(|allowed| fits(allowed.depth));
    let mut visuals: Vec<_> =
        depths.flat_map(|depth| depth.visuals.iter().map(|visual| (depth.depth, visual))).collect();
    visuals.retain(|(_, visual)| (visual.red_mask, visual.blue_mask) == (0xff_0000, 0xff));
    visuals.sort_by_key(|&(depth, visual)| {
        (visual.visual_id != screen.root_visual, visual.class != VisualClass::TRUE_COLOR, depth)
    });
    visuals.into_iter().map(|(_, visual)| visual.visual_id).collect()
}

/// One screen of an X server.
pub(crate) struct Server {
    address: Address,
    xlib: Option<XlibDisplay>,
    /// `None` in a forked child, until it needs one of its own.
    connection: Option<Arc<Link>>,
    /// The ones that we can present to; at least one.
    visuals: Vec<u32>,
}

impl Server {
    /// Connects to the application's server, or else to the one that `DISPLAY` names.
    pub fn connect(xlib: Option<XlibDisplay>, screen: Option<usize>) -> Fallible<Self> {
        let address = xlib.map(XlibDisplay::address).transpose()?.unwrap_or_default();
        let (connection, default_screen) = address.connect()?;
        let setup = connection.setup();
        let screen = setup.roots.get(screen.unwrap_or(default_screen));
        let visuals = bgra_visuals(setup, screen.ok_or("it has no such screen")?);
        visuals.first().ok_or("its screen has no 24-bit colour")?;
        Ok(Self { address, xlib, connection: Some(Arc::new(connection)), visuals })
    }

    /// The visual that windows should have.
    pub fn visual(&self) -> u32 {
        self.visuals[0]
    }

    pub fn forget_connection(&mut self) {
        mem::forget(self.connection.take());
    }

    fn connection(&mut self) -> Fallible<Arc<Link>> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => Arc::new(self.address.connect()?.0),
        };
        Ok(self.connection.insert(connection).clone())
    }

    /// One of the application's windows, and its size.
    pub fn window(&mut self, id: u32) -> Result<(Window, [u32; 2])> {
        let (window, visual) = self.open_window(id).map_err(|_| Error::BadNativeWindow)?;
        Error::BadMatch.unless(self.visuals.contains(&visual))?;
        let size = window.size().ok_or(Error::BadNativeWindow)?;
        Ok((window, size))
    }

    fn open_window(&mut self, id: u32) -> Fallible<(Window, u32)> {
        // The request that makes the window may still be in the application's buffer.
        self.xlib.map(XlibDisplay::sync).transpose()?;
        let connection = self.connection()?;
        let visual = connection.get_window_attributes(id)?.reply()?.visual;
        let depth = connection.get_geometry(id)?.reply()?.depth;
        let quiet = CreateGCAux::new().graphics_exposures(0);
        let pen = GcontextWrapper::create_gc(connection.clone(), id, &quiet)?;
        Ok((
            Window { connection, xlib: self.xlib, id, depth, pen, canvas: Mutex::new(None) },
            visual,
        ))
    }
}

pub(crate) struct Window {
    connection: Arc<Link>,
    xlib: Option<XlibDisplay>,
    id: u32,
    depth: u8,
    pen: GcontextWrapper<Arc<Link>>,
    canvas: Mutex<Option<Canvas>>,
}

impl Window {
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Its size, once the server has done all that the application asked; `None` if it is gone.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.follow_application()?;
        self.ask_size()
    }

    fn follow_application(&self) -> Option<()> {
        self.xlib.map_or(Ok(()), XlibDisplay::sync).ok()
    }

    fn ask_size(&self) -> Option<[u32; 2]> {
        let geometry = self.connection.get_geometry(self.id).ok()?.reply().ok();
        // Errors of requests without a reply would pile up in the queue of events.
        while let Ok(Some(_)) = self.connection.poll_for_event() {}
        geometry.map(|window| [window.width.into(), window.height.into()])
    }

    /// Shows the BGRA pixels that `paint` writes, top row first, and returns the window's size.
    pub fn present(&self, size: [u32; 2], paint: impl FnOnce(&mut [u8])) -> Option<[u32; 2]> {
        let size = size.map(|side| side as u16);
        let mut slot = self.canvas.lock();
        slot.take_if(|canvas| canvas.size != size);
        let canvas = slot.get_or_insert_with(|| Canvas::new(&self.connection, size));
        paint(canvas.pixels());
        self.follow_application()?;
        canvas.show(self).ok()?;
        self.ask_size()
    }
}
