//! The application's windows and pixmaps.

use std::sync::Arc;

use parking_lot::Mutex;
use x11rb::{
    connection::Connection as _,
    protocol::xproto::{ConnectionExt, CreateGCAux, GcontextWrapper, ImageFormat},
};

use super::{Connection, Fallible, canvas::Canvas, socket::Link};

/// A window or a pixmap.
pub struct Native {
    pub(super) connection: Connection,
    /// Its XID.
    pub id: u32,
    /// The root window of its screen.
    pub root: u32,
    /// The bits of a pixel.
    pub depth: u8,
    /// A window's visual. A pixmap has none.
    pub visual: Option<u32>,
    /// Its size when we first saw it.
    pub first_size: [u32; 2],
    pub(super) pen: GcontextWrapper<Arc<Link>>,
    canvas: Mutex<Option<Canvas>>,
}

impl Connection {
    /// One of the application's windows or pixmaps.
    pub fn open(&self, id: u32) -> Fallible<Native> {
        // The request that makes it may still be in the application's buffer.
        self.application.sync()?;
        let link = &self.link;
        let (attributes, geometry) = (link.get_window_attributes(id)?, link.get_geometry(id)?);
        let visual = attributes.reply().ok().map(|window| window.visual);
        let geometry = geometry.reply()?;
        let quiet = CreateGCAux::new().graphics_exposures(0);
        Ok(Native {
            connection: self.clone(),
            id,
            root: geometry.root,
            depth: geometry.depth,
            visual,
            first_size: [geometry.width.into(), geometry.height.into()],
            pen: GcontextWrapper::create_gc(link.clone(), id, &quiet)?,
            canvas: Mutex::new(None),
        })
    }
}

impl Native {
    /// Its size, once the server has done all that the application asked; `None` if it is gone.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.connection.application.sync().ok()?;
        self.ask_size()
    }

    fn ask_size(&self) -> Option<[u32; 2]> {
        let link = &self.connection.link;
        let geometry = link.get_geometry(self.id).ok()?.reply().ok();
        // Errors of requests without a reply would pile up in the queue of events.
        while let Ok(Some(_)) = link.poll_for_event() {}
        geometry.map(|it| [it.width.into(), it.height.into()])
    }

    /// Shows the BGRA pixels that `paint` writes, top row first, and returns the window's size.
    pub(crate) fn present(
        &self,
        size: [u32; 2],
        paint: impl FnOnce(&mut [u8]),
    ) -> Option<[u32; 2]> {
        let size = size.map(|side| side as u16);
        let mut slot = self.canvas.lock();
        slot.take_if(|canvas| canvas.size != size);
        let canvas = slot.get_or_insert_with(|| Canvas::new(&self.connection.link, size));
        paint(canvas.pixels());
        self.connection.application.sync().ok()?;
        canvas.show(self).ok()?;
        self.ask_size()
    }

    /// The pixels that were presented last, if they were of this size.
    pub(crate) fn presented(&self, size: [u32; 2]) -> Option<Vec<u8>> {
        let mut slot = self.canvas.lock();
        let canvas = slot.as_mut().filter(|canvas| canvas.size.map(u32::from) == size)?;
        Some(canvas.pixels().to_vec())
    }

    /// What a pixmap holds, as BGRA with the top row first.
    pub(crate) fn read(&self) -> Option<Vec<u8>> {
        self.connection.application.sync().ok()?;
        let [width, height] = self.first_size.map(|side| side as u16);
        let link = &self.connection.link;
        let image = link.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, width, height, !0).ok()?;
        let mut pixels = image.reply().ok()?.data;
        if self.depth < 32 {
            pixels.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
        }
        (pixels.len() == usize::from(width) * usize::from(height) * 4).then_some(pixels)
    }
}
