//! Which objects a context has, and what is bound.

use std::collections::BTreeMap;

use tilepipe_pipe::{
    Attribute, Binding, BoundState, BufferId, Program, ProgramId, TextureDesc, TextureId,
};

use crate::Call;

/// A context's state, less the contents of its resources.
#[derive(Clone, Debug, Default)]
pub(crate) struct Objects {
    pub buffer_sizes: BTreeMap<BufferId, usize>,
    pub textures: BTreeMap<TextureId, TextureDesc>,
    pub programs: BTreeMap<ProgramId, Program>,
    pub bound: BoundState,
    /// The size of all buffers and textures.
    pub bytes: u64,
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
            _ => {}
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
            _ => true,
        }
    }

    /// The bindings that bring a new context to the bound state, less those that name the dead.
    pub fn bindings(&self) -> impl Iterator<Item = Binding> {
        let bound = &self.bound;
        let fixed = [
            Binding::Framebuffer(bound.framebuffer),
            Binding::Viewport(bound.viewport),
            Binding::Scissor(bound.scissor),
            Binding::Rasterizer(bound.rasterizer),
            Binding::DepthStencil(bound.depth_stencil),
            Binding::Blend(bound.blend),
            Binding::BlendColor(bound.blend_color),
        ];
        let attributes = (0..)
            .zip(bound.attributes)
            .filter(|&(_, attribute)| attribute != Attribute::default())
            .map(|(slot, attribute)| Binding::Attribute(slot, attribute));
        let samplers = (0..)
            .zip(bound.samplers)
            .filter_map(|(slot, view)| Some(Binding::Sampler(slot, Some(view?))));
        fixed
            .into_iter()
            .chain(bound.program.map(Binding::Program))
            .chain(attributes)
            .chain(samplers)
            .filter(|binding| self.is_live(binding))
    }
}
