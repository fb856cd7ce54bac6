//! Making a context current.

use std::sync::Arc;

use tilepipe_gles::abi::entry::with_current;
use tilepipe_winsys::{Busy, ThreadExit};

use crate::{
    abi::Out,
    context::Context,
    display::Display,
    drawable::Drawable,
    error::{Error, Result},
    thread::{self, Thread},
};

/// What a thread has bound. These objects live on while they are here, even if destroyed.
pub(crate) struct Current {
    pub display: Arc<Display>,
    pub context: Arc<Context>,
    /// For drawing, then for reading.
    pub drawables: Option<[Arc<Drawable>; 2]>,
}

static RELEASE: ThreadExit = ThreadExit::new(|| _ = thread::with(Thread::release));

impl Thread {
    /// Hands the context back, for any thread to take.
    pub fn release(&mut self) {
        if self.current.is_some() && !tilepipe_gles::is_in_command() {
            tilepipe_winsys::unbind();
            self.current = None;
        }
    }

    /// A context that exists, or that has been destroyed and is still this thread's.
    pub fn context(&self, handle: usize) -> Result<Arc<Context>> {
        let ours = self.current.as_ref().filter(|current| current.context.handle() == handle);
        ours.map_or_else(|| Context::find(handle), |current| Ok(current.context.clone()))
    }

    /// The drawable that this thread draws into.
    pub fn drawn(&self) -> Option<&Arc<Drawable>> {
        self.current.as_ref()?.drawables.as_ref().map(|[draw, _]| draw)
    }

    /// For a command that names no display: its error goes to the current one.
    pub fn current_display(&mut self) -> Result<Arc<Display>> {
        self.named_display = self.current.as_ref().map(|current| current.display.clone());
        self.named_display.clone().ok_or(Error::Unraised)
    }

    pub fn make_context_current(
        &mut self,
        display: Out<u8>,
        draw: usize,
        read: usize,
        context: usize,
    ) -> Result<bool> {
        // libglvnd names no display when a thread lets go of a context whose display is closed.
        let display = self.display(display);
        Error::BadAccess.unless(!tilepipe_gles::is_in_command())?;
        Error::GlxBadContextState.unless(with_current(|it| it.is_rendering()) != Some(false))?;
        if context == 0 {
            Error::BadMatch.unless((draw, read) == (0, 0))?;
            self.release();
            return Ok(true);
        }
        let (display, context) = (display?, self.context(context)?);
        let drawables = match (draw, read) {
            // OpenGL needs a drawable until version 3.0.
            (0, 0) if !context.gl.is_desktop() => None,
            (0, _) | (_, 0) => return Err(Error::BadMatch),
            _ => {
                let drawn = display.drawable_for(draw, &context)?;
                let read = if read == draw {
                    drawn.clone()
                } else {
                    display.drawable_for(read, &context)?
                };
                Some([drawn, read])
            }
        };
        let surfaces = drawables.as_ref().map(|both| both.each_ref().map(|it| &it.surface));
        context.gl.bind(surfaces).map_err(|Busy| Error::BadAccess)?;
        surfaces.iter().flatten().for_each(|surface| surface.take_over_pixmap());
        self.current = Some(Current { display, context, drawables });
        RELEASE.request();
        Ok(true)
    }

    pub fn make_current(&mut self, display: Out<u8>, draw: usize, context: usize) -> Result<bool> {
        self.make_context_current(display, draw, draw, context)
    }

    pub fn get_current_context(&mut self) -> Result<usize> {
        Ok(self.current.as_ref().map_or(0, |current| current.context.handle()))
    }

    pub fn get_current_display(&mut self) -> Result<usize> {
        Ok(self.current.as_ref().map_or(0, |current| current.display.xlib.pointer()))
    }

    pub fn get_current_drawable(&mut self) -> Result<usize> {
        Ok(self.drawn().map_or(0, |drawable| drawable.id))
    }

    pub fn get_current_read_drawable(&mut self) -> Result<usize> {
        let drawables = self.current.as_ref().and_then(|current| current.drawables.as_ref());
        Ok(drawables.map_or(0, |[_, read]| read.id))
    }
}
