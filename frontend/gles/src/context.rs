//! A GL context, and the objects that it may share with others.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use parking_lot::Mutex;

use crate::{
    Device, Drawable, Error, Fence, Version,
    attribute_stack::AttributeStacks,
    buffer::{Buffer, BufferBindings},
    debug::DebugOutput,
    draw::{Dirty, Validated},
    error::{Result, invalid_operation},
    evaluator::Evaluators,
    fixed::FixedFunction,
    framebuffer::{Framebuffers, Renderbuffer},
    gl,
    immediate::Immediate,
    list::{DisplayLists, ListState},
    names::{Names, Shared},
    pixel::{PixelPath, PixelStores},
    primitive::PrimitiveState,
    program::{CurrentProgram, ShaderObjects, Shaders},
    query_object::Queries,
    state::State,
    texture::{SamplerObject, Texture, TextureUnits},
    transform_feedback::TransformFeedbacks,
    vertex_array::VertexArrays,
};

/// What contexts share: buffers, textures, samplers, renderbuffers, shaders, programs, display
/// lists and syncs.
#[derive(Default)]
pub struct ShareGroup {
    pub(crate) buffers: Mutex<Names<Shared<Buffer>>>,
    pub(crate) textures: Mutex<Names<Shared<Texture>>>,
    pub(crate) samplers: Mutex<Names<Shared<SamplerObject>>>,
    pub(crate) renderbuffers: Mutex<Names<Shared<Renderbuffer>>>,
    pub(crate) programs: Mutex<ShaderObjects>,
    pub(crate) lists: Mutex<DisplayLists>,
    pub(crate) syncs: Mutex<Names<Arc<Fence>>>,
}

/// An OpenGL or OpenGL ES context. It takes commands once [`replace_current`](crate::replace_current)
/// has given it to a thread.
pub struct Context {
    pub(crate) id: u64,
    pub(crate) version: Version,
    pub(crate) device: Arc<Device>,
    pub(crate) shared: Arc<ShareGroup>,
    pub(crate) state: State,
    pub(crate) arrays: VertexArrays,
    pub(crate) buffers: BufferBindings,
    pub(crate) pixels: PixelStores,
    pub(crate) units: TextureUnits,
    pub(crate) framebuffers: Framebuffers,
    pub(crate) program: Option<CurrentProgram>,
    pub(crate) shaders: Shaders,
    pub(crate) feedback: TransformFeedbacks,
    pub(crate) queries: Queries,
    pub(crate) stacks: AttributeStacks,
    pub(crate) evaluators: Evaluators,
    pub(crate) fixed: FixedFunction,
    pub(crate) immediate: Immediate,
    pub(crate) lists: ListState,
    pub(crate) pixel_path: PixelPath,
    pub(crate) primitives: PrimitiveState,
    pub(crate) debug: DebugOutput,
    pub(crate) dirty: Dirty,
    pub(crate) validated: Validated,
    error: Option<u32>,
    has_had_drawable: bool,
}

impl Context {
    /// An OpenGL ES 2.0 context. Contexts of one share group must be on one device.
    pub fn new(device: &Arc<Device>, shared: &Arc<ShareGroup>, debug: bool) -> Box<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Box::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            version: Version::Es2,
            device: device.clone(),
            shared: shared.clone(),
            state: State::default(),
            arrays: VertexArrays::default(),
            buffers: BufferBindings::default(),
            pixels: PixelStores::default(),
            units: TextureUnits::default(),
            framebuffers: Framebuffers::default(),
            program: None,
            shaders: Shaders::default(),
            feedback: TransformFeedbacks::default(),
            queries: Queries::default(),
            stacks: AttributeStacks::default(),
            evaluators: Evaluators::default(),
            fixed: FixedFunction::default(),
            immediate: Immediate::default(),
            lists: ListState::default(),
            pixel_path: PixelPath::default(),
            primitives: PrimitiveState::default(),
            debug: DebugOutput::new(debug),
            dirty: Dirty::all(),
            validated: Validated::default(),
            error: None,
            has_had_drawable: false,
        })
    }

    /// The same for any version that the driver [backs](Version::is_backed).
    pub fn with_version(
        device: &Arc<Device>,
        shared: &Arc<ShareGroup>,
        debug: bool,
        version: Version,
    ) -> Result<Box<Self>> {
        invalid_operation("the driver cannot back that version")
            .unless(version.is_backed(&device.caps))?;
        let mut context = Self::new(device, shared, debug);
        context.version = version;
        Ok(context)
    }

    /// Whether it has the objects and enumerants of OpenGL ES 3.0, most of which OpenGL 2.1 and its
    /// extensions have too.
    #[inline]
    pub(crate) fn has_es3(&self) -> bool {
        self.version >= Version::Es3
    }

    #[inline]
    pub(crate) fn is_desktop(&self) -> bool {
        self.version == Version::Gl21
    }

    /// Sets what framebuffer 0 draws into and reads from. The first drawable sets the viewport.
    pub fn set_drawables(&mut self, draw_and_read: Option<[Arc<Drawable>; 2]>) {
        if let Some([draw, _]) = &draw_and_read
            && !std::mem::replace(&mut self.has_had_drawable, true)
        {
            let [width, height] = draw.size().map(|side| side as i32);
            self.state.viewport = [0, 0, width, height];
            self.state.scissor = self.state.viewport;
            if self.is_desktop() && !draw.is_double_buffered() {
                self.framebuffers.start_in_front();
            }
        }
        self.framebuffers.drawables = draw_and_read;
        if let Err(error) = self.framebuffers.claim_front() {
            self.record("making the context current", error);
        }
        self.dirty = Dirty::all();
    }

    /// Keeps an error for `glGetError`, unless an earlier one is waiting.
    #[cold]
    pub(crate) fn record(&mut self, command: &str, error: Error) {
        self.error.get_or_insert(error.code);
        self.debug.report_error(command, error);
    }

    pub(crate) fn get_error(&mut self) -> u32 {
        self.error.take().unwrap_or(gl::NO_ERROR)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // The share group must learn that the program has one user fewer.
        let _ = self.install_program(0);
        self.free_queries();
    }
}
