//! Creating, querying and destroying contexts.

use std::sync::Arc;

use parking_lot::Mutex;
use tilepipe_winsys::{Api, Lack, Refusal, Request};

use crate::{
    abi::{In, Out},
    attributes::pairs,
    config::Config,
    egl,
    error::{Error, Result},
    process::Process,
    thread::Thread,
};

pub(crate) struct Context {
    pub handle: usize,
    /// Without one, it suits every surface.
    pub config: Option<Config>,
    major_version: i32,
    pub gl: Arc<tilepipe_winsys::Context>,
    pub render_buffer: Mutex<i32>,
}

fn refuse(attribute: (i32, i32)) -> Error {
    Lack::context_attribute(attribute);
    Error::BadAttribute
}

fn boolean(value: i32) -> Result<bool> {
    Error::BadAttribute.unless(matches!(value, egl::FALSE | egl::TRUE)).map(|()| value == egl::TRUE)
}

fn es_request(attributes: In<i32>) -> Result<Request> {
    let mut request = Request::new(Api::Es);
    for attribute in pairs(attributes) {
        match attribute {
            (egl::CONTEXT_MAJOR_VERSION, major) => request.version[0] = major,
            (egl::CONTEXT_MINOR_VERSION, minor) => request.version[1] = minor,
            (egl::CONTEXT_FLAGS_KHR, on @ (0 | egl::CONTEXT_OPENGL_DEBUG_BIT_KHR))
            | (egl::CONTEXT_OPENGL_DEBUG, on) => request.debug = on != 0,
            _ => return Err(refuse(attribute)),
        }
    }
    Ok(request)
}

fn desktop_request(attributes: In<i32>) -> Result<Request> {
    const DEBUG: i32 = egl::CONTEXT_OPENGL_DEBUG_BIT_KHR;
    const FORWARD: i32 = egl::CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR;
    const ROBUST: i32 = egl::CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR;
    let mut request = Request::new(Api::Core);
    let (mut profiles, mut notices_resets) = (egl::CONTEXT_OPENGL_CORE_PROFILE_BIT, false);
    for attribute in pairs(attributes) {
        match attribute {
            (egl::CONTEXT_MAJOR_VERSION, major) => request.version[0] = major,
            (egl::CONTEXT_MINOR_VERSION, minor) => request.version[1] = minor,
            (egl::CONTEXT_OPENGL_PROFILE_MASK, mask) => profiles = mask,
            (egl::CONTEXT_FLAGS_KHR, flags) if flags & !(DEBUG | FORWARD | ROBUST) == 0 => {
                [request.debug, request.forward_compatible, request.robust] =
                    [DEBUG, FORWARD, ROBUST].map(|flag| flags & flag != 0);
            }
            (egl::CONTEXT_OPENGL_DEBUG, on) => request.debug = boolean(on)?,
            (egl::CONTEXT_OPENGL_FORWARD_COMPATIBLE, on) => {
                request.forward_compatible = boolean(on)?;
            }
            (egl::CONTEXT_OPENGL_ROBUST_ACCESS, on) => request.robust = boolean(on)?,
            (
                egl::CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                strategy @ (egl::NO_RESET_NOTIFICATION | egl::LOSE_CONTEXT_ON_RESET),
            ) => notices_resets = strategy == egl::LOSE_CONTEXT_ON_RESET,
            _ => return Err(refuse(attribute)),
        }
    }
    request.robust |= notices_resets;
    request.api = match profiles {
        egl::CONTEXT_OPENGL_CORE_PROFILE_BIT => Api::Core,
        egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT => Api::Compatibility,
        // Earlier versions have no profiles, and ignore the mask.
        _ if request.version < [3, 2] => Api::Compatibility,
        _ => return Err(Error::BadMatch),
    };
    Ok(request)
}

impl Thread {
    pub fn create_context(
        &mut self,
        display: usize,
        config: usize,
        share_with: usize,
        attributes: In<i32>,
    ) -> Result<usize> {
        let mut process = Process::lock();
        let objects = process.objects(display)?;
        let has_config = config != 0 || !objects.traits.has_es3();
        let config = has_config.then(|| Config::new(config)).transpose()?;
        let other = (share_with != 0).then(|| objects.context(share_with)).transpose()?;
        let read = if self.api == egl::OPENGL_API { desktop_request } else { es_request };
        let request = read(attributes)?;
        let other = other.as_ref().map(|other| &*other.gl);
        let gl = tilepipe_winsys::Context::new(request, other);
        let gl = gl.map_err(|refusal| match refusal {
            Refusal::Undefined | Refusal::Lacking => Error::BadMatch,
            Refusal::Unshareable => Error::BadContext,
            Refusal::NoDriver => Error::NotInitialized,
        })?;
        let (handle, major_version) = (process.new_handle(), request.version[0]);
        let context =
            Context { handle, config, major_version, gl, render_buffer: egl::NONE.into() };
        process.objects(display)?.contexts.insert(handle, Arc::new(context));
        Ok(handle)
    }

    pub fn destroy_context(&mut self, display: usize, context: usize) -> Result {
        Error::BadContext
            .unless(Process::lock().objects(display)?.contexts.remove(&context).is_some())
    }

    pub fn query_context(
        &mut self,
        display: usize,
        context: usize,
        name: i32,
        out: Out<i32>,
    ) -> Result {
        let context = Process::lock().objects(display)?.context(context)?;
        out.set(match name {
            egl::CONFIG_ID => context.config.map_or(0, Config::id),
            egl::CONTEXT_CLIENT_TYPE if context.gl.is_desktop() => egl::OPENGL_API,
            egl::CONTEXT_CLIENT_TYPE => egl::OPENGL_ES_API,
            egl::CONTEXT_CLIENT_VERSION => context.major_version,
            egl::RENDER_BUFFER => *context.render_buffer.lock(),
            _ => return Err(Error::BadAttribute),
        });
        Ok(())
    }
}
