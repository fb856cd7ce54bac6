//! The promises that the caller of a [`Context`](tilepipe_pipe::Context) makes, as checks.

/// Leaves the function with a [`Verdict`] unless a condition holds.
macro_rules! require {
    ($condition:expr, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($cause)+));
        }
    };
}

mod draws;
mod program;
mod resources;
mod state;

use rustc_hash::{FxHashMap, FxHashSet};
use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{
    BufferId, BufferRange, Caps, Features, Program, ProgramId, QueryId, TextureId,
};

use crate::Call;
use crate::objects::{Objects, Query};
use program::Inputs;

/// On failure, the rule that was broken.
pub(crate) type Verdict<T = ()> = Result<T, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Id {
    Buffer(BufferId),
    Texture(TextureId),
    Program(ProgramId),
    Query(QueryId),
}

/// What it takes to judge the next call of one context.
pub(crate) struct Contract {
    caps: Caps,
    objects: Objects,
    used_ids: FxHashSet<Id>,
    inputs: FxHashMap<ProgramId, Inputs>,
}

impl Contract {
    pub fn new(caps: Caps) -> Self {
        Self {
            caps,
            objects: Objects::default(),
            used_ids: FxHashSet::default(),
            inputs: FxHashMap::default(),
        }
    }

    pub fn check(&self, call: &Call) -> Verdict {
        if let Some(id) = created_id(call) {
            require!(!self.used_ids.contains(&id), "{id:?} is created twice");
        }
        match *call {
            Call::CreateBuffer { size, .. } => self.check_room(size as u64),
            Call::WriteBuffer { id, offset, ref data } => self.check_range(id, offset, data.len()),
            Call::ReadBuffer(range) => self.check_source(range),
            Call::CopyBuffer { dst, offset, src } => {
                self.check_source(src)?;
                self.check_range(dst, offset, src.size)
            }
            Call::DestroyBuffer(id) => self.buffer(id).map(drop),
            Call::CreateTexture { ref desc, .. } => self.check_texture(desc),
            Call::WriteTexture { image, rect, ref data } => {
                self.check_write(image, rect, data.len())
            }
            Call::ReadTexture { image, rect, bytes } => self.check_read(image, rect, bytes),
            Call::CopyTexture { dst, origin, src, rect } => self.check_copy(dst, origin, src, rect),
            Call::Blit(ref blit) => self.check_blit(blit),
            Call::GenerateMipmap(id) => self.check_mipmap(id),
            Call::Invalidate(image) => self.image(image).map(drop),
            Call::DestroyTexture(id) => self.texture(id).map(drop),
            Call::CreateProgram { ref program, .. } => {
                program::check(program, &self.caps)?;
                self.check_es3(program::needs_es3(program), "the TGSI of GLSL ES 3.00")
            }
            Call::DestroyProgram(id) => self.program(id).map(drop),
            Call::Bind(ref binding) => self.check_binding(binding),
            Call::SetConstants(ref data) => self.check_constants(data.len()),
            Call::Clear(ref clear) => self.check_clear(clear),
            Call::Draw(ref draw) => self.check_draw(draw),
            Call::StreamOut { ref draw, ref targets } => self.check_stream(draw, targets),
            Call::BeginQuery { kind, .. } => self.check_feature(kind.feature()),
            Call::EndQuery(id) => {
                require!(!self.query(id)?.has_ended, "query {} ends twice", id.0);
                Ok(())
            }
            Call::ReadQuery(id) | Call::DestroyQuery(id) => self.query(id).map(drop),
            Call::EndFrame(Some(picture)) => self.check_picture(picture),
            Call::Flush | Call::Finish | Call::EndFrame(None) => Ok(()),
        }
    }

    /// Takes note of a call that the context has taken.
    pub fn follow(&mut self, call: &Call) {
        self.used_ids.extend(created_id(call));
        self.objects.follow(call);
        match call {
            Call::CreateProgram { id, program } => {
                drop(self.inputs.insert(*id, Inputs::of(program)))
            }
            Call::DestroyProgram(id) => drop(self.inputs.remove(id)),
            _ => {}
        }
    }

    fn program(&self, id: ProgramId) -> Verdict<&Program> {
        self.objects.programs.get(&id).ok_or_else(|| format!("program {} does not exist", id.0))
    }

    fn query(&self, id: QueryId) -> Verdict<&Query> {
        self.objects.queries.get(&id).ok_or_else(|| format!("query {} does not exist", id.0))
    }

    fn check_feature(&self, feature: Features) -> Verdict {
        require!(self.caps.features.contains(feature), "the device lacks {feature:?}");
        Ok(())
    }

    /// Refuses `what`, if the call `uses` it and the device is one for OpenGL ES 2.0.
    fn check_es3(&self, uses: bool, what: &str) -> Verdict {
        let feature = Features::ES3_DRAWS;
        require!(
            !uses || self.caps.features.contains(feature),
            "the device lacks {feature:?}, which it needs for {what}"
        );
        Ok(())
    }

    fn check_source(&self, range: BufferRange) -> Verdict {
        self.check_feature(Features::READ_BUFFERS)?;
        self.check_range(range.buffer, range.offset, range.size)
    }

    fn check_constants(&self, bytes: usize) -> Verdict {
        let register = size_of::<Vec4>();
        require!(
            bytes.is_multiple_of(register) && bytes / register <= self.caps.max_constants as usize,
            "{bytes} bytes are not a file of constants"
        );
        Ok(())
    }
}

fn created_id(call: &Call) -> Option<Id> {
    match *call {
        Call::CreateBuffer { id, .. } => Some(Id::Buffer(id)),
        Call::CreateTexture { id, .. } => Some(Id::Texture(id)),
        Call::CreateProgram { id, .. } => Some(Id::Program(id)),
        Call::BeginQuery { id, .. } => Some(Id::Query(id)),
        _ => None,
    }
}
