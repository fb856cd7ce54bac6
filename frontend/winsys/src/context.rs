//! Contexts, and handing them from thread to thread.

use std::{
    cell::Cell,
    ffi::c_void,
    mem::{self, ManuallyDrop},
    sync::Arc,
};

use parking_lot::Mutex;
use tilepipe_gles::{ShareGroup, Version, abi::entry, replace_current};

use crate::{Refusal, Request, Surface};

/// A context of OpenGL or OpenGL ES, which at most one thread has at a time.
pub struct Context {
    /// What it runs, which may be more than was asked for.
    pub version: Version,
    /// The objects that it shares.
    pub shared: Arc<ShareGroup>,
    /// `None` while a thread has it.
    idle_state: Mutex<Option<Box<tilepipe_gles::Context>>>,
}

/// The context is current to a thread.
pub struct Busy;

thread_local! {
    /// Never dropped: programs draw from exit handlers, after thread-local destructors.
    static BOUND: Cell<ManuallyDrop<Option<Arc<Context>>>> =
        const { Cell::new(ManuallyDrop::new(None)) };
}

fn replace_bound(context: Option<Arc<Context>>) -> Option<Arc<Context>> {
    ManuallyDrop::into_inner(BOUND.replace(ManuallyDrop::new(context)))
}

impl Context {
    /// Creates a context. If we lack what is asked for, the program's user has been told, and the
    /// driver need not have been opened: programs fork a child just to try a version.
    pub fn new(request: Request, share_with: Option<&Self>) -> Result<Arc<Self>, Refusal> {
        let version = request.version_on(&crate::caps().ok_or(Refusal::NoDriver)?)?;
        let shared = match share_with {
            None => Arc::default(),
            Some(other) if other.is_desktop() == (version == Version::Gl21) => other.shared.clone(),
            Some(_) => return Err(Refusal::Unshareable),
        };
        let device = crate::device().ok_or(Refusal::NoDriver)?;
        let state = tilepipe_gles::Context::with_version(&device, &shared, request.debug, version);
        let idle_state = Some(state.map_err(|_| Refusal::Lacking)?).into();
        Ok(Arc::new(Self { version, shared, idle_state }))
    }

    /// Whether it is of OpenGL, not OpenGL ES.
    pub fn is_desktop(&self) -> bool {
        self.version == Version::Gl21
    }

    /// Whether this thread has it.
    pub fn is_current(self: &Arc<Self>) -> bool {
        let bound = replace_bound(None);
        let is_current = bound.as_ref().is_some_and(|bound| Arc::ptr_eq(bound, self));
        replace_bound(bound);
        is_current
    }

    /// Whether no thread has it.
    pub fn is_idle(&self) -> bool {
        self.idle_state.lock().is_some()
    }

    /// Makes it this thread's context, with a surface to draw into and one to read from. The thread
    /// must not be in the middle of a GL command.
    pub fn bind(self: &Arc<Self>, surfaces: Option<[&Surface; 2]>) -> Result<(), Busy> {
        let mut state = if self.is_current() {
            flush_current();
            replace_current(None).ok_or(Busy)?
        } else {
            let state = self.idle_state.lock().take().ok_or(Busy)?;
            unbind();
            state
        };
        if let Some([draw, read]) = surfaces {
            draw.drawable.fit_window();
            if !Arc::ptr_eq(&draw.drawable, &read.drawable) {
                read.drawable.fit_window();
            }
        }
        state.set_drawables(surfaces.map(|both| both.map(|surface| surface.drawable.clone())));
        replace_current(Some(state));
        replace_bound(Some(self.clone()));
        Ok(())
    }

    /// Calls `action` on the state tracker's context, unless another thread has it.
    pub fn with_state<T>(
        self: &Arc<Self>,
        action: impl FnOnce(&mut tilepipe_gles::Context) -> T,
    ) -> Result<T, Busy> {
        if self.is_current() {
            return entry::with_current(action).ok_or(Busy);
        }
        // Taken out, so that two threads that each want the other's context do not wait for ever.
        let mut state = self.idle_state.lock().take().ok_or(Busy)?;
        let result = action(&mut state);
        *self.idle_state.lock() = Some(state);
        Ok(result)
    }
}

/// Sends on what this thread's context holds back, and shows what it drew into a front buffer.
pub fn flush_current() {
    entry::with_current(|context| context.show_front());
}

/// Hands this thread's context back, for any thread to take.
pub fn unbind() {
    let Some(context) = replace_bound(None) else { return };
    flush_current();
    let mut state = replace_current(None);
    state.iter_mut().for_each(|state| state.set_drawables(None));
    *context.idle_state.lock() = state;
}

/// Leaves this thread without a context, and the context as it is.
pub(crate) fn forget_current() {
    if !tilepipe_gles::is_in_command() {
        mem::forget(replace_current(None));
    }
    mem::forget(replace_bound(None));
}

/// A GL function for libglvnd, which would make a missing one do nothing, in silence.
pub fn vendor_gl_address(name: &str) -> *const c_void {
    match tilepipe_gles::get_proc_address(name) {
        missing if missing.is_null() && name.starts_with("gl") => entry::unsupported as _,
        address => address,
    }
}
