//! Which objects a context has, and what is bound.

use std::collections::BTreeMap;

use tilepipe_pipe::{
    Attribute, Binding, BoundState, BufferId, Program, ProgramId, QueryId, QueryKind, TextureDesc,
    TextureId,
};

use crate::Call;

/// A context's state, less the contents of its resources.
#[derive(Clone, Debug, Default)]
pub(crate) struct Objects {
    pub buffer_sizes: BTreeMap<BufferId, usize>,
    pub textures: BTreeMap<TextureId, TextureDesc>,
    pub programs: BTreeMap<ProgramId, Program>,
    pub queries: BTreeMap<QueryId, Query>,
    pub bound: BoundState,
    /// The size of all buffers and textures.
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Query {
    pub kind: QueryKind,
    pub has_ended: bool,
}

impl Objects {
    pub fn follow<D>(&mut self, call: &Call<D>) {
        match call {
            Call::CreateBuffer { id, size } => {
                self.buffer_sizes.insert(*id, *size);
                self.bytes += *size as u64;
            }
            Call::DestroyBuffer(id) => {
                self.bytes -= self.buffer_sizes.remove(id).unwrap_or(0) as u64;
            }
            Call::CreateTexture { id, desc } => {
                self.textures.insert(*id, *desc);
                self.bytes += desc.bytes();
            }
            Call::DestroyTexture(id) => {
                self.bytes -= self.textures.remove(id).as_ref().map_or(0, TextureDesc::bytes);
            }
            Call::CreateProgram { id, program } => drop(self.programs.insert(*id, program.clone())),
            Call::DestroyProgram(id) => drop(self.programs.remove(id)),
            Call::Bind(binding) => self.bound.apply(binding),
            Call::BeginQuery { id, kind, .. } => {
                _ = self.queries.insert(*id, Query { kind: *kind, has_ended: false })
            }
            Call::EndQuery(id) => {
                _ = self.queries.entry(*id).and_modify(|query| query.has_ended = true)
            }
            Call::DestroyQuery(id) => _ = self.queries.remove(id),
            Call::WriteBuffer { .. }
            | Call::ReadBuffer(_)
            | Call::CopyBuffer { .. }
            | Call::WriteTexture { .. }
            | Call::ReadTexture { .. }
            | Call::CopyTexture { .. }
            | Call::Blit(_)
            | Call::GenerateMipmap(_)
            | Call::Invalidate(_)
            | Call::SetConstants(_)
            | Call::Clear(_)
            | Call::Draw(_)
            | Call::StreamOut { .. }
            | Call::ReadQuery(_)
            | Call::Flush
            | Call::Finish
            | Call::EndFrame(_) => {}
        }
    }

    /// Whether everything that `binding` names exists.
    pub fn is_live(&self, binding: &Binding) -> bool {
        match binding {
            Binding::Framebuffer(framebuffer) => {
                framebuffer.images().all(|image| self.textures.contains_key(&image.texture))
            }
            Binding::Program(id) => self.programs.contains_key(id),
            Binding::Attribute(_, Attribute::Array { buffer: Some(id), .. }) => {
                self.buffer_sizes.contains_key(id)
            }
            Binding::Sampler(_, Some(view)) => self.textures.contains_key(&view.texture),
            Binding::UniformBuffer(_, Some(range)) => self.buffer_sizes.contains_key(&range.buffer),
            Binding::Attribute(..)
            | Binding::Sampler(_, None)
            | Binding::UniformBuffer(_, None)
            | Binding::Viewport(_)
            | Binding::Scissor(_)
            | Binding::Rasterizer(_)
            | Binding::DepthStencil(_)
            | Binding::Blend(_)
            | Binding::BlendColor(_) => true,
        }
    }

    /// The bindings that bring a new context to the bound state, less those that name the dead.
    pub fn bindings(&self) -> impl Iterator<Item = Binding> {
        // Every field is named, so that a new one cannot be left behind.
        let BoundState {
            framebuffer,
            program,
            viewport,
            scissor,
            rasterizer,
            depth_stencil,
            blend,
            blend_color,
            attributes,
            samplers,
            uniform_buffers,
        } = self.bound;
        let fixed = [
            Binding::Framebuffer(framebuffer),
            Binding::Viewport(viewport),
            Binding::Scissor(scissor),
            Binding::Rasterizer(rasterizer),
            Binding::DepthStencil(depth_stencil),
            Binding::Blend(blend),
            Binding::BlendColor(blend_color),
        ];
        let attributes = (0..)
            .zip(attributes)
            .filter(|&(_, attribute)| attribute != Attribute::default())
            .map(|(slot, attribute)| Binding::Attribute(slot, attribute));
        let samplers = (0..)
            .zip(samplers)
            .filter_map(|(slot, view)| Some(Binding::Sampler(slot, Some(view?))));
        let uniform_buffers = (0..)
            .zip(uniform_buffers)
            .filter_map(|(slot, range)| Some(Binding::UniformBuffer(slot, Some(range?))));
        fixed
            .into_iter()
            .chain(program.map(Binding::Program))
            .chain(attributes)
            .chain(samplers)
            .chain(uniform_buffers)
            .filter(|binding| self.is_live(binding))
    }
}
