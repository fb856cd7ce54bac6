//! Creating, querying and destroying contexts.

use std::sync::Arc;

use parking_lot::Mutex;
use tilepipe_gles::{ShareGroup, Version};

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
    pub shared: Arc<ShareGroup>,
    /// `None` while a thread has it.
    pub idle_state: Mutex<Option<Box<tilepipe_gles::Context>>>,
    pub render_buffer: Mutex<i32>,
}

/// The version that a context's attributes ask for, and whether they ask for debug output.
fn read_attributes(attributes: In<i32>) -> Result<([i32; 2], bool)> {
    let (mut version, mut debug) = ([1, 0], false);
    for attribute in pairs(attributes) {
        match attribute {
            (egl::CONTEXT_MAJOR_VERSION, major) => version[0] = major,
            (egl::CONTEXT_MINOR_VERSION, minor) => version[1] = minor,
            (egl::CONTEXT_FLAGS_KHR, on @ (0 | egl::CONTEXT_OPENGL_DEBUG_BIT_KHR))
            | (egl::CONTEXT_OPENGL_DEBUG, on) => debug = on != 0,
            _ => return Err(Error::BadAttribute),
        }
    }
    Ok((version, debug))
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
        let shared = match share_with {
            0 => Arc::default(),
            other => objects.context(other)?.shared.clone(),
        };
        let (version, major_version, debug) = match read_attributes(attributes)? {
            ([major @ 1, 0..=5] | [major @ 2, 0..=1], debug) if self.api == egl::OPENGL_API => {
                (Version::Gl21, major, debug)
            }
            _ if self.api == egl::OPENGL_API => return Err(Error::BadMatch),
            ([major @ 2, 0], debug) => (Version::Es2, major, debug),
            ([major @ 3, 0], debug) => (Version::Es3, major, debug),
            _ => return Err(Error::BadMatch),
        };
        let state =
            tilepipe_gles::Context::with_version(&process.device()?, &shared, debug, version);
        let state = state.map_err(|_| Error::BadMatch)?;
        let (handle, idle_state) = (process.new_handle(), Some(state).into());
        let context = Context {
            handle,
            config,
            major_version,
            shared,
            idle_state,
            render_buffer: egl::NONE.into(),
        };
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
            egl::CONTEXT_CLIENT_TYPE => egl::OPENGL_ES_API,
            egl::CONTEXT_CLIENT_VERSION => context.major_version,
            egl::RENDER_BUFFER => *context.render_buffer.lock(),
            _ => return Err(Error::BadAttribute),
        });
        Ok(())
    }
}
