//! The X11 window system, over a connection of our own.

mod canvas;
mod font;
mod native;
mod socket;
mod xlib;

use std::{error::Error as StdError, mem, sync::Arc};

pub use font::Glyph;
pub use native::Native;
use socket::{Address, Link};
use x11rb::{
    connection::Connection as _,
    protocol::xproto::{ImageOrder, Screen, Setup, VisualClass, Visualtype},
};
use xlib::Application;
pub use xlib::{ErrorEvent, ExtensionCodes, XlibDisplay};

/// A value, or what went wrong between us and the server.
pub type Fallible<T> = Result<T, Box<dyn StdError>>;

/// A visual whose pixels are blue, green, red and one more byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Visual {
    /// Its XID.
    pub id: u32,
    /// 32 if a compositor takes the fourth byte as alpha, and otherwise 24.
    pub depth: u8,
    /// Otherwise it is `DirectColor`.
    pub is_true_color: bool,
}

/// The visuals that we can present to: the screen's default, then `TrueColor`, shallowest first.
fn bgra_visuals(setup: &Setup, screen: &Screen) -> Vec<Visual> {
    let fits = |depth| {
        setup.image_byte_order == ImageOrder::LSB_FIRST
            && setup
                .pixmap_formats
                .iter()
                .any(|format| (format.depth, format.bits_per_pixel) == (depth, 32))
    };
    let mut visuals = Vec::new();
    for allowed in screen.allowed_depths.iter().filter(|allowed| fits(allowed.depth)) {
        let is_bgra = |it: &&Visualtype| (it.red_mask, it.blue_mask) == (0xff_0000, 0xff);
        visuals.extend(allowed.visuals.iter().filter(is_bgra).map(|visual| Visual {
            id: visual.visual_id,
            depth: allowed.depth,
            is_true_color: visual.class == VisualClass::TRUE_COLOR,
        }));
    }
    visuals.sort_by_key(|it| (it.id != screen.root_visual, !it.is_true_color, it.depth));
    visuals
}

/// One screen of an X server.
pub struct Server {
    address: Address,
    application: Arc<Application>,
    /// `None` in a forked child, until it needs one of its own.
    link: Option<Arc<Link>>,
    root: u32,
    visuals: Vec<Visual>,
}

impl Server {
    /// Connects to the application's server, or else to the one that `DISPLAY` names.
    pub fn connect(xlib: Option<XlibDisplay>, screen: Option<usize>) -> Fallible<Self> {
        let address = xlib.map(XlibDisplay::address).transpose()?.unwrap_or_default();
        let (link, default_screen) = address.connect()?;
        let screen = link.setup().roots.get(screen.unwrap_or(default_screen));
        let screen = screen.ok_or("it has no such screen")?;
        let (root, visuals) = (screen.root, bgra_visuals(link.setup(), screen));
        visuals.first().ok_or("its screen has no 24-bit colour, which is all that we draw in")?;
        let application = Arc::new(Application::new(xlib));
        Ok(Self { address, application, link: Some(Arc::new(link)), root, visuals })
    }

    /// The visuals that we can present to, best first. There is at least one.
    pub fn visuals(&self) -> &[Visual] {
        &self.visuals
    }

    /// The screen's root window.
    pub fn root(&self) -> u32 {
        self.root
    }

    /// Leaves the socket to the parent of this process.
    pub fn forget_connection(&mut self) {
        mem::forget(self.link.take());
    }

    /// Stops using the application's connection, which it is closing. Surfaces may outlive that.
    pub fn leave_application(&self) {
        self.application.leave();
    }

    /// A way to the server that needs no hold on this value.
    pub fn connection(&mut self) -> Fallible<Connection> {
        let link = match self.link.take() {
            Some(link) => link,
            None => Arc::new(self.address.connect()?.0),
        };
        let link = self.link.insert(link).clone();
        Ok(Connection { link, application: self.application.clone() })
    }
}

/// Our connection, beside the application's. Most methods wait for the latter, and so for any thread
/// that has locked it.
#[derive(Clone)]
pub struct Connection {
    link: Arc<Link>,
    application: Arc<Application>,
}

impl Connection {
    /// An XID that no client of the server has.
    pub fn new_id(&self) -> Fallible<u32> {
        Ok(self.link.generate_id()?)
    }
}
