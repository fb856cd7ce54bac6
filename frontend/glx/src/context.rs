//! Creating, querying, copying and destroying contexts.

use std::sync::Arc;

use tilepipe_winsys::{Api, Busy, Lack, Refusal, Request, flush_current, x11::XlibDisplay};

use crate::{
    abi::{In, Out, VisualInfo, pairs},
    choose::report_color_index,
    config::Config,
    display::Display,
    error::{Error, Result},
    glx,
    process::Process,
    thread::Thread,
};

/// Its handle is its address, which no other vendor's context can have.
pub(crate) struct Context {
    /// It is destroyed when this is closed.
    pub maker: XlibDisplay,
    pub screen: i32,
    /// Without one, it suits every drawable of its screen.
    pub config: Option<Config>,
    pub gl: Arc<tilepipe_winsys::Context>,
}

impl Context {
    pub fn find(handle: usize) -> Result<Arc<Self>> {
        Process::lock().contexts.get(&handle).cloned().ok_or(Error::GlxBadContext)
    }

    pub fn handle(self: &Arc<Self>) -> usize {
        Arc::as_ptr(self).addr()
    }
}

fn check_render_type(kind: i32) -> Result {
    match kind {
        glx::RGBA_TYPE => Ok(()),
        glx::COLOR_INDEX_TYPE => {
            report_color_index();
            Err(Error::BadMatch)
        }
        _ => Err(Error::BadValue(kind)),
    }
}

/// What `glXCreateContextAttribsARB` asks for, and the screen if it names one.
fn read_attributes(attributes: In<i32>) -> Result<(Request, Option<i32>)> {
    const DEBUG: i32 = glx::CONTEXT_DEBUG_BIT_ARB;
    const FORWARD: i32 = glx::CONTEXT_FORWARD_COMPATIBLE_BIT_ARB;
    let (mut request, mut screen) = (Request::new(Api::Core), None);
    for attribute in pairs(attributes) {
        match attribute {
            (glx::CONTEXT_MAJOR_VERSION_ARB, major) => request.version[0] = major,
            (glx::CONTEXT_MINOR_VERSION_ARB, minor) => request.version[1] = minor,
            (glx::CONTEXT_FLAGS_ARB, flags) if flags & !(DEBUG | FORWARD) == 0 => {
                [request.debug, request.forward_compatible] =
                    [DEBUG, FORWARD].map(|flag| flags & flag != 0);
            }
            (glx::CONTEXT_PROFILE_MASK_ARB, profile) => {
                request.api = match profile {
                    glx::CONTEXT_CORE_PROFILE_BIT_ARB => Api::Core,
                    glx::CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB => Api::Compatibility,
                    glx::CONTEXT_ES_PROFILE_BIT_EXT => Api::Es,
                    _ => return Err(Error::GlxBadProfile),
                }
            }
            (glx::RENDER_TYPE, kind) => check_render_type(kind)?,
            (glx::SCREEN, number) => screen = Some(number),
            (name, _) => {
                Lack::context_attribute(attribute);
                return Err(Error::BadValue(name));
            }
        }
    }
    Ok((request, screen))
}

/// Where a new context may draw.
struct Home {
    screen: i32,
    config: Option<Config>,
}

impl From<Config> for Home {
    fn from(config: Config) -> Self {
        Self { screen: config.screen, config: Some(config) }
    }
}

impl Display {
    fn add_context(
        &self,
        Home { screen, config }: Home,
        request: Request,
        share_with: usize,
        is_direct: i32,
    ) -> Result<usize> {
        let other = (share_with != 0).then(|| Context::find(share_with)).transpose()?;
        Error::BadMatch.unless(other.as_ref().is_none_or(|other| other.screen == screen))?;
        let other = other.as_ref().map(|other| &*other.gl);
        let gl = tilepipe_winsys::Context::new(request, other);
        let gl = gl.map_err(|refusal| match refusal {
            Refusal::Undefined if request.api == Api::Es => Error::GlxBadProfile,
            Refusal::Undefined | Refusal::Unshareable => Error::BadMatch,
            Refusal::Lacking => Error::GlxBadFbConfig,
            Refusal::NoDriver => Error::BadAlloc,
        })?;
        if is_direct == 0 {
            Lack::Indirect.report("indirect rendering", "direct rendering, which it gets instead");
        }
        let context = Arc::new(Context { maker: self.xlib, screen, config, gl });
        let handle = context.handle();
        Process::lock().contexts.insert(handle, context);
        Ok(handle)
    }
}

impl Thread {
    pub fn create_context(
        &mut self,
        display: Out<u8>,
        visual: Out<VisualInfo>,
        share_with: usize,
        is_direct: i32,
    ) -> Result<usize> {
        let display = self.display(display)?;
        let home = display.config_of_visual(visual)?.into();
        display.add_context(home, Request::new(Api::Compatibility), share_with, is_direct)
    }

    pub fn create_new_context(
        &mut self,
        display: Out<u8>,
        config: usize,
        render_type: i32,
        share_with: usize,
        is_direct: i32,
    ) -> Result<usize> {
        let display = self.display(display)?;
        let home = display.config(config)?.into();
        check_render_type(render_type)?;
        display.add_context(home, Request::new(Api::Compatibility), share_with, is_direct)
    }

    pub fn create_context_attribs(
        &mut self,
        display: Out<u8>,
        config: usize,
        share_with: usize,
        is_direct: i32,
        attributes: In<i32>,
    ) -> Result<usize> {
        let display = self.display(display)?;
        let (request, screen) = read_attributes(attributes)?;
        let home = match screen {
            None if config == 0 => return Err(Error::BadValue(glx::SCREEN)),
            Some(screen) if config == 0 => {
                let has_type = pairs(attributes).any(|(name, _)| name == glx::RENDER_TYPE);
                Error::BadValue(glx::RENDER_TYPE).unless(!has_type)?;
                display.screen(screen).ok_or(Error::BadValue(screen))?;
                Home { screen, config: None }
            }
            _ => display.config(config)?.into(),
        };
        Error::BadValue(glx::SCREEN).unless(screen.is_none_or(|screen| screen == home.screen))?;
        display.add_context(home, request, share_with, is_direct)
    }

    /// A thread that has the context keeps it until it lets go.
    pub fn destroy_context(&mut self, display: Out<u8>, context: usize) -> Result {
        self.display(display)?;
        if context != 0 {
            let _until_unlocked = self.context(context)?;
            Process::lock().contexts.remove(&context);
        }
        Ok(())
    }

    pub fn is_direct(&mut self, display: Out<u8>, context: usize) -> Result<bool> {
        self.display(display)?;
        self.context(context).map(|_| true)
    }

    pub fn query_context(
        &mut self,
        display: Out<u8>,
        context: usize,
        name: i32,
        out: Out<i32>,
    ) -> Result<i32> {
        self.display(display)?;
        let context = self.context(context)?;
        out.set(match name {
            glx::FBCONFIG_ID => context.config.map_or(0, Config::id),
            glx::VISUAL_ID => context.config.map_or(0, |config| config.visual.id as i32),
            glx::RENDER_TYPE => context.config.map_or(glx::DONT_CARE, |_| glx::RGBA_TYPE),
            glx::SCREEN => context.screen,
            _ => return Ok(glx::BAD_ATTRIBUTE),
        });
        Ok(glx::SUCCESS)
    }

    pub fn copy_context(
        &mut self,
        display: Out<u8>,
        from: usize,
        to: usize,
        groups: usize,
    ) -> Result {
        self.display(display)?;
        let (from, to) = (self.context(from)?, self.context(to)?);
        let is_desktop = from.gl.is_desktop() && to.gl.is_desktop();
        Error::BadMatch.unless(from.screen == to.screen && is_desktop)?;
        Error::BadAccess.unless(to.gl.is_idle())?;
        if from.gl.is_current() {
            self.check_current_drawable()?;
            flush_current();
        }
        let copied = from
            .gl
            .with_state(|from| to.gl.with_state(|to| to.copy_attributes_from(from, groups as u32)));
        // A state that `to` cannot take, such as a buffer that it lacks, is left as `glPopAttrib` would.
        copied.and_then(|inner| inner.map(drop)).map_err(|Busy| Error::BadAccess)
    }
}
