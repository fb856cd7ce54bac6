//! Showing what has been drawn, and keeping in step with X.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use tilepipe_pipe::Rect;
use tilepipe_winsys::flush_current;

use crate::{
    abi::Out,
    drawable::{Drawable, Kind},
    error::{Error, Result},
    glx, process,
    thread::Thread,
};

/// Intervals are kept and reported, but X11's image requests have no vertical blank to wait for.
pub(crate) const MAX_INTERVAL: u32 = 1;

impl Drawable {
    fn set_interval(&self, interval: u32) {
        self.swap_interval.store(interval.min(MAX_INTERVAL), Relaxed);
    }
}

impl Thread {
    /// A single-buffered window or pbuffer has nothing to swap, but its frame ends too.
    pub fn swap_buffers(&mut self, display: Out<u8>, id: usize) -> Result {
        let drawable = self.drawable(display, id)?;
        if let Kind::Pixmap = drawable.kind {
            flush_current();
        } else if !drawable.surface.swap(true) {
            let is_own = self.drawn().is_some_and(|own| Arc::ptr_eq(own, &drawable));
            return Err(if is_own {
                Error::GlxBadCurrentDrawable(id)
            } else {
                Error::GlxBadWindow(id)
            });
        }
        Ok(())
    }

    pub fn copy_sub_buffer_mesa(
        &mut self,
        display: Out<u8>,
        id: usize,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
    ) -> Result {
        let drawable = self.drawable(display, id)?;
        Error::BadValue(width.min(height)).unless(width >= 0 && height >= 0)?;
        let [[x, width], [y, height]] = [(x, width), (y, height)].map(|(start, length)| {
            let [start, end] = [start, start.saturating_add(length)].map(|it| it.max(0) as u32);
            [start, end - start]
        });
        flush_current();
        let shown = drawable.surface.drawable.show_part(Rect { x, y, width, height });
        shown.map_err(|_| Error::BadAlloc)
    }

    pub fn check_current_drawable(&self) -> Result {
        let gone = self.drawn().filter(|drawable| drawable.is_gone());
        gone.map_or(Ok(()), |gone| Err(Error::GlxBadCurrentDrawable(gone.id)))
    }

    pub fn wait_gl(&mut self) -> Result {
        self.current_display()?;
        flush_current();
        process::device()?.finish();
        self.check_current_drawable()
    }

    /// What X has drawn into a pixmap is taken over. A window's pixels may be hidden, and are not.
    pub fn wait_x(&mut self) -> Result {
        let display = self.current_display()?;
        if display.with_objects(|_| ()).is_some() {
            display.xlib.sync().map_err(|_| Error::Unraised)?;
        }
        self.check_current_drawable()?;
        for drawable in self.current.iter().flat_map(|current| current.drawables.iter().flatten()) {
            if let Kind::Pixmap = drawable.kind {
                flush_current();
                drawable.surface.take_over_pixmap();
            } else {
                drawable.surface.drawable.fit_window();
            }
        }
        Ok(())
    }

    pub fn swap_interval(&mut self, display: Out<u8>, id: usize, interval: i32) -> Result {
        let drawable = self.drawable(display, id).map_err(|_| Error::BadWindow(id))?;
        drawable.set_interval(interval.try_into().map_err(|_| Error::BadValue(interval))?);
        Ok(())
    }

    pub fn swap_interval_sgi(&mut self, interval: i32) -> Result<i32> {
        if interval == 0 { Ok(glx::BAD_VALUE) } else { self.swap_interval_mesa(interval as u32) }
    }

    pub fn swap_interval_mesa(&mut self, interval: u32) -> Result<i32> {
        let Some(current) = &self.current else { return Ok(glx::BAD_CONTEXT) };
        if i32::try_from(interval).is_err() {
            return Ok(glx::BAD_VALUE);
        }
        current.drawables.iter().for_each(|[draw, _]| draw.set_interval(interval));
        Ok(glx::SUCCESS)
    }

    pub fn get_swap_interval_mesa(&mut self) -> Result<i32> {
        Ok(self.drawn().map_or(0, |drawable| drawable.swap_interval.load(Relaxed) as i32))
    }
}
