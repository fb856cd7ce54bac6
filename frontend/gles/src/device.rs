//! The one `pipe` context that all GL contexts on a screen share.

use std::{
    ffi::{CStr, CString},
    sync::Arc,
};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use tilepipe_pipe::{
    self as pipe, Binding, BoundState, Caps, FormatSet, ProgramId, Screen, ir::Stage,
};

use crate::{
    Version,
    error::{Result, invalid_operation, out_of_memory, warn},
    extensions::Extensions,
    framebuffer::Unresolved,
    frames::{FrameEnd, Frames},
    query_object::Counters,
    resource::Ledger,
    stencil_use::BlankStencils,
    texture::SharedImages,
};

pub use tilepipe_glsl::OptimizerOptions;

/// Asked at each link for GLSL to use in place of one stage of the application's.
pub type ShaderHook = Arc<dyn Fn(ProgramId, Stage) -> Option<String> + Send + Sync>;

/// How a [`Device`] treats shaders, frames and fences.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// The optimiser's options at link time.
    pub compiler: OptimizerOptions,
    /// May replace a program's GLSL.
    pub replace_shaders: Option<ShaderHook>,
    /// What ends a frame; `None` finds out.
    pub frame_end: Option<FrameEnd>,
    /// Whether a look at a fence gives the same answer however fast the host is.
    pub repeatable: bool,
}

/// A driver's context, behind a lock.
pub struct Device {
    driver: Mutex<Option<Driver>>,
    pub(crate) caps: Caps,
    pub(crate) renderer: CString,
    /// By version.
    pub(crate) extensions: [Extensions; Version::ALL.len()],
    pub(crate) options: DeviceOptions,
    pub(crate) shared_images: SharedImages,
    /// The id of the next program that links. Taken before any other lock, and held while linking.
    pub(crate) next_program: Mutex<ProgramId>,
}

impl Device {
    /// Opens a context on `screen`.
    pub fn new(
        screen: &dyn Screen,
        options: DeviceOptions,
    ) -> std::result::Result<Arc<Self>, pipe::Error> {
        let caps = screen.caps();
        let driver = Driver {
            pipe: screen.create_context()?,
            ledger: Ledger::new(caps.max_memory),
            bound: BoundState::default(),
            owner: None,
            constants_of: None,
            frames: Frames::new(options.frame_end),
            counters: Counters::default(),
            drawings: 0,
            settled: 0,
            unresolved: None,
            blank_stencils: BlankStencils::default(),
            spare_bytes: Vec::new(),
            formats: caps.formats,
            last_error: None,
        };
        Ok(Arc::new(Self {
            driver: Mutex::new(Some(driver)),
            caps,
            renderer: CString::new(format!("tilepipe {}", screen.name())).unwrap_or_default(),
            extensions: Version::ALL.map(|it| Extensions::offered(&caps, it)),
            options,
            shared_images: SharedImages::default(),
            next_program: Mutex::new(ProgramId(0)),
        }))
    }

    /// `GL_RENDERER`.
    pub fn renderer(&self) -> &CStr {
        &self.renderer
    }

    /// The driver's limits.
    pub fn caps(&self) -> Caps {
        self.caps
    }

    /// The highest version of OpenGL ES that the driver backs.
    pub fn highest_version(&self) -> Version {
        Version::highest(&self.caps)
    }

    /// Returns when all work so far is done.
    pub fn finish(&self) {
        if let Ok(mut driver) = self.lock() {
            driver.finish();
        }
    }

    /// The driver's latest error, once all work so far is done. It has been printed too.
    pub fn take_error(&self) -> Option<pipe::Error> {
        self.finish();
        self.lock().ok()?.last_error.take()
    }

    /// Finishes all work and drops the driver's context. Commands that need it fail from then on.
    pub fn shutdown(&self) {
        let driver = self.driver.lock().take();
        if let Some(mut driver) = driver {
            driver.finish();
        }
    }

    /// Says why there were no frames, if `DeviceOptions::frame_end` would have found some.
    pub fn explain_missing_frames(&self) {
        if let Ok(driver) = self.lock() {
            driver.frames.explain_absence();
        }
    }

    /// The driver, after it has freed what was dropped since the last time.
    #[inline]
    pub(crate) fn lock(&self) -> Result<MappedMutexGuard<'_, Driver>> {
        let mut driver = MutexGuard::try_map(self.driver.lock(), Option::as_mut)
            .map_err(|_| out_of_memory("the driver has shut down"))?;
        driver.collect_garbage();
        Ok(driver)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.shutdown();
    }
}

/// The driver's context, and what we know of its state.
pub(crate) struct Driver {
    pub pipe: Box<dyn pipe::Context>,
    pub ledger: Ledger,
    bound: BoundState,
    /// The GL context whose dirty bits describe `bound`.
    pub owner: Option<u64>,
    /// The program whose uniforms are in the `CONST` file.
    pub constants_of: Option<ProgramId>,
    pub frames: Frames,
    pub counters: Counters,
    /// Counts clears and draws.
    pub drawings: u64,
    /// How many of those came before the last wait or the last frame's end.
    pub settled: u64,
    pub unresolved: Option<Unresolved>,
    pub blank_stencils: BlankStencils,
    /// Memory for the next copy of a buffer. Its contents mean nothing.
    pub spare_bytes: Vec<u8>,
    pub formats: FormatSet,
    last_error: Option<pipe::Error>,
}

impl Driver {
    /// Passes a binding on, unless the driver has it already.
    #[inline]
    pub fn bind(&mut self, binding: Binding) {
        let bound = &self.bound;
        let redundant = match binding {
            Binding::Framebuffer(new) => bound.framebuffer == new,
            Binding::Program(new) => bound.program == Some(new),
            Binding::Viewport(new) => bound.viewport == new,
            Binding::Scissor(new) => bound.scissor == new,
            Binding::Rasterizer(new) => bound.rasterizer == new,
            Binding::DepthStencil(new) => bound.depth_stencil == new,
            Binding::Blend(new) => bound.blend == new,
            Binding::BlendColor(new) => bound.blend_color == new,
            Binding::Attribute(slot, new) => bound.attributes[usize::from(slot)] == new,
            Binding::Sampler(slot, new) => bound.samplers[usize::from(slot)] == new,
            Binding::UniformBuffer(slot, new) => bound.uniform_buffers[usize::from(slot)] == new,
        };
        if !redundant {
            self.bound.apply(&binding);
            self.pipe.bind(&binding);
        }
    }

    /// The framebuffer that it has been given last.
    pub fn framebuffer(&self) -> pipe::Framebuffer {
        self.bound.framebuffer
    }

    /// Makes every context work out all its bindings again, as some object's storage has changed.
    pub fn distrust_bindings(&mut self) {
        self.owner = None;
    }

    pub fn clear(&mut self, clear: &pipe::Clear) {
        if clear.stencil & clear.stencil_mask != 0 {
            self.blank_stencils.note_write(self.bound.framebuffer.stencil);
        }
        self.pipe.clear(clear);
        self.note_drawing();
    }

    #[inline]
    pub fn draw(&mut self, draw: &pipe::Draw<'_>) {
        if self.bound.depth_stencil.writes_stencil() {
            self.blank_stencils.note_write(self.bound.framebuffer.stencil);
        }
        self.pipe.draw(draw);
        self.note_drawing();
    }

    #[inline]
    pub fn note_drawing(&mut self) {
        self.drawings += 1;
        self.frames.note_drawing();
    }

    pub fn finish(&mut self) {
        self.resolve_samples();
        self.pipe.finish();
        self.settled = self.drawings;
        self.report_errors();
    }

    pub fn report_errors(&mut self) {
        self.pipe.take_errors().into_iter().for_each(|error| self.report(error));
    }

    /// What an optional call gave. If it failed, the driver's reason is printed.
    pub fn accept<T>(
        &mut self,
        outcome: std::result::Result<T, pipe::Error>,
        why: &'static str,
    ) -> Result<T> {
        outcome.map_err(|error| {
            let is_full = error == pipe::Error::OutOfMemory;
            self.report(error);
            if is_full { out_of_memory(why) } else { invalid_operation(why) }
        })
    }

    /// Prints an error of the driver's, but not the same one over and over.
    pub fn report(&mut self, error: pipe::Error) {
        if self.last_error.as_ref() != Some(&error) {
            warn(format_args!("error: {error}"));
            self.last_error = Some(error);
        }
    }
}
