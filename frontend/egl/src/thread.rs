//! Each thread's error and current context.

use std::{
    cell::RefCell,
    mem::{self, ManuallyDrop},
    sync::{Arc, atomic::Ordering::Relaxed},
};

use tilepipe_gles::Version;
use tilepipe_winsys::{Busy, Lack, Request, ThreadExit};

use crate::{
    context::Context,
    egl,
    error::{Error, Result},
    process::Process,
    surface::Surface,
};

/// What `eglMakeCurrent` bound. These objects live on while they are here, even if destroyed.
pub(crate) struct Current {
    pub display: usize,
    pub context: Arc<Context>,
    /// For drawing, then for reading.
    pub surfaces: Option<[Arc<Surface>; 2]>,
}

impl Current {
    fn surfaces(&self) -> impl Iterator<Item = &Arc<Surface>> {
        self.surfaces.iter().flatten()
    }
}

/// A thread's EGL state. Each EGL command is one of its methods.
pub(crate) struct Thread {
    pub error: i32,
    /// What `eglBindAPI` chose.
    pub api: i32,
    pub current: Option<Current>,
}

thread_local! {
    /// Never dropped: programs call EGL from exit handlers, after thread-local destructors.
    static THREAD: RefCell<ManuallyDrop<Thread>> =
        const { RefCell::new(ManuallyDrop::new(Thread { error: egl::SUCCESS, api: egl::OPENGL_ES_API, current: None })) };
}

/// Calls `action` on this thread's state, unless the thread is in the middle of a command.
pub(crate) fn with<T>(action: impl FnOnce(&mut Thread) -> T) -> Option<T> {
    tilepipe_winsys::enter(|| THREAD.with_borrow_mut(|thread| action(thread)))
}

/// Leaves this thread without a context, and the context as it is.
pub(crate) fn forget_current() {
    with(|thread| mem::forget(thread.current.take()));
}

static RELEASE: ThreadExit = ThreadExit::new(|| _ = with(Thread::release_thread));

impl Thread {
    /// Hands the context and surfaces back, for any thread to take.
    fn unbind(&mut self, _exclusive: &mut Process) {
        if let Some(current) = self.current.take() {
            tilepipe_winsys::unbind();
            *current.context.render_buffer.lock() = egl::NONE;
            current.surfaces().for_each(|surface| surface.is_bound.store(false, Relaxed));
        }
    }

    /// Fails if another thread has any part of `next`.
    fn check_access(&self, next: &Current) -> Result {
        let ours = self.current.as_ref();
        let has_context = ours.is_some_and(|ours| Arc::ptr_eq(&ours.context, &next.context));
        let has_surface = |surface| {
            ours.into_iter().flat_map(Current::surfaces).any(|bound| Arc::ptr_eq(bound, surface))
        };
        Error::BadAccess.unless(has_context || next.context.gl.is_idle())?;
        Error::BadAccess.unless(
            next.surfaces().all(|surface| has_surface(surface) || !surface.is_bound.load(Relaxed)),
        )
    }

    pub fn make_current(
        &mut self,
        display: usize,
        draw: usize,
        read: usize,
        context: usize,
    ) -> Result {
        Error::BadAccess.unless(!tilepipe_gles::is_in_command())?;
        let mut process = Process::lock();
        if (draw, read, context) == (0, 0, 0) {
            process.display(display)?;
            self.unbind(&mut process);
            return Ok(());
        }
        let objects = process.objects(display)?;
        let context = (context != 0).then(|| objects.context(context)).transpose()?;
        let [draw, read] =
            [draw, read].map(|handle| (handle != 0).then(|| objects.surface(handle)).transpose());
        let (context, surfaces) = match (context, draw?, read?) {
            (Some(context), Some(draw), Some(read)) => (context, Some([draw, read])),
            (Some(context), None, None) => (context, None),
            _ => return Err(Error::BadMatch),
        };
        let next = Current { display, context, surfaces };
        self.check_access(&next)?;
        let suits = |surface: &Arc<Surface>| {
            next.context.config.is_none_or(|config| config == surface.config)
        };
        Error::BadMatch.unless(next.surfaces().all(suits))?;

        self.unbind(&mut process);
        next.surfaces().for_each(|surface| surface.is_bound.store(true, Relaxed));
        let images = next.surfaces.as_ref().map(|both| both.each_ref().map(|it| &it.images));
        next.context.gl.bind(images).map_err(|Busy| Error::BadAccess)?;
        if next.surfaces.is_some() {
            *next.context.render_buffer.lock() = egl::BACK_BUFFER;
        }
        self.current = Some(next);
        RELEASE.request();
        Ok(())
    }

    pub fn release_thread(&mut self) -> Result {
        Error::BadAccess.unless(!tilepipe_gles::is_in_command())?;
        self.unbind(&mut Process::lock());
        self.api = egl::OPENGL_ES_API;
        Ok(())
    }

    pub fn get_error(&mut self) -> Result<i32> {
        Ok(self.error)
    }

    pub fn bind_api(&mut self, api: i32) -> Result {
        // Before a display is initialised there is no driver to ask; creating a context finds out.
        let caps = tilepipe_winsys::device_if_open().map(|device| device.caps());
        let (kind, name) = match api {
            egl::OPENGL_API if caps.is_some_and(|caps| !Version::Gl21.is_backed(&caps)) => {
                (Lack::OpenGl, "OpenGL")
            }
            egl::OPENVG_API => (Lack::Api, "OpenVG"),
            egl::OPENGL_API | egl::OPENGL_ES_API => {
                self.api = api;
                return Ok(());
            }
            _ => return Err(Error::BadParameter),
        };
        kind.report(name, caps.as_ref().map_or("OpenGL and OpenGL ES", Request::offered));
        Err(Error::BadParameter)
    }

    pub fn query_api(&mut self) -> Result<i32> {
        Ok(self.api)
    }

    pub fn get_current_display(&mut self) -> Result<usize> {
        Ok(self.current.as_ref().map_or(0, |current| current.display))
    }

    pub fn get_current_context(&mut self) -> Result<usize> {
        Ok(self.current.as_ref().map_or(0, |current| current.context.handle))
    }

    pub fn get_current_surface(&mut self, which: i32) -> Result<usize> {
        Error::BadParameter.unless(matches!(which, egl::DRAW | egl::READ))?;
        let surfaces = self.current.as_ref().and_then(|current| current.surfaces.as_ref());
        Ok(surfaces.map_or(0, |surfaces| surfaces[usize::from(which == egl::READ)].handle))
    }

    /// The surface that this thread draws into.
    pub fn draw_surface(&self) -> Option<&Arc<Surface>> {
        self.current.as_ref()?.surfaces().next()
    }
}
