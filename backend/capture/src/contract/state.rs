//! The rules for bindings, clears and draws.

use tilepipe_pipe::ir::MAX_UNIFORM_BUFFERS;
use tilepipe_pipe::{
    Attribute, Binding, Clear, Framebuffer, MAX_ATTRIBUTES, MAX_SAMPLERS, SamplerView, TextureKind,
    Viewport,
};

use super::{Contract, Verdict};
use crate::{DrawCall, IndexSource};

/// OpenGL counts vertices with signed integers.
const MAX_VERTICES: u32 = i32::MAX as u32;

fn is_depth(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

impl Contract {
    pub(super) fn check_binding(&self, binding: &Binding) -> Verdict {
        require!(self.objects.is_live(binding), "{binding:?} names something that does not exist");
        let in_range = match *binding {
            Binding::Framebuffer(ref framebuffer) => return self.check_framebuffer(framebuffer),
            Binding::Viewport(Viewport { width, height, near, far, .. }) => {
                width.max(height) <= self.caps.max_texture_size && is_depth(near) && is_depth(far)
            }
            Binding::Rasterizer(rasterizer) => {
                (1.0..=self.caps.max_line_width as f32).contains(&rasterizer.line_width)
            }
            Binding::Blend(blend) => blend.color_mask <= 0xf,
            Binding::Attribute(slot, attribute) => {
                usize::from(slot) < MAX_ATTRIBUTES
                    && match attribute {
                        Attribute::Constant(_) => true,
                        Attribute::Array { format, .. } => (1..=4).contains(&format.count),
                    }
            }
            Binding::Sampler(slot, _) => usize::from(slot) < MAX_SAMPLERS,
            Binding::UniformBuffer(slot, range) => {
                range.map_or(Ok(()), |range| {
                    self.check_range(range.buffer, range.offset, range.size)
                })?;
                u32::from(slot) < self.caps.max_uniform_buffers.min(MAX_UNIFORM_BUFFERS as u32)
            }
            Binding::Program(_)
            | Binding::Scissor(_)
            | Binding::DepthStencil(_)
            | Binding::BlendColor(_) => true,
        };
        require!(in_range, "{binding:?} has a value out of range");
        Ok(())
    }

    fn check_framebuffer(&self, framebuffer: &Framebuffer) -> Verdict {
        let &Framebuffer { colors, depth, stencil, width, height } = framebuffer;
        require!(width.max(height) <= self.caps.max_texture_size, "the framebuffer is too large");
        let mut samples = None;
        for (position, image) in framebuffer.images().enumerate() {
            let desc = self.image(image)?;
            let size = desc.level_rect(image.level);
            require!(
                (size.width, size.height) == (width, height)
                    && *samples.get_or_insert(desc.samples) == desc.samples,
                "a framebuffer's images differ in size or samples"
            );
            let format = desc.format;
            require!(
                (!colors.contains(&Some(image)) || format.is_color_target())
                    && (depth != Some(image) || format.depth_bits() > 0)
                    && (stencil != Some(image) || format.has_stencil()),
                "a {format:?} image cannot take this place in a framebuffer"
            );
            require!(
                !framebuffer.images().take(position).any(|earlier| earlier == image),
                "a framebuffer has the same image twice"
            );
        }
        Ok(())
    }

    fn check_target(&self) -> Verdict {
        let framebuffer = Binding::Framebuffer(self.objects.bound.framebuffer);
        require!(self.objects.is_live(&framebuffer), "the framebuffer has a destroyed image");
        Ok(())
    }

    pub(super) fn check_clear(&self, clear: &Clear) -> Verdict {
        require!(
            clear.color_mask <= 0xf && clear.depth.is_none_or(is_depth),
            "{clear:?} has a value out of range"
        );
        self.check_target()
    }

    pub(super) fn check_draw(&self, draw: &DrawCall) -> Verdict {
        self.program(self.objects.bound.program.ok_or("a draw has no program")?)?;
        let first = match draw.indices {
            IndexSource::From(first) => first,
            IndexSource::Buffer(_, id, _) => self.buffer(id).map(|_| 0)?,
            IndexSource::User(..) => 0,
        };
        require!(first.max(draw.count) <= MAX_VERTICES, "a draw has too many vertices");
        self.check_target()
    }

    /// Bindings that empty each slot which the bound program reads but cannot use.
    ///
    /// They are not an error: a recompiled program may read a slot that the recorded one did not,
    /// and that the state tracker therefore left stale.
    pub fn repairs(&self) -> Vec<Binding> {
        let bound = &self.objects.bound;
        let Some(inputs) = bound.program.and_then(|id| self.inputs.get(&id)) else {
            return Vec::new();
        };
        let attributes = inputs.attributes.iter().filter_map(|&slot| {
            let binding = Binding::Attribute(slot, bound.attributes[usize::from(slot)]);
            (!self.objects.is_live(&binding))
                .then(|| Binding::Attribute(slot, Attribute::default()))
        });
        let samplers = inputs.samplers.iter().filter_map(|&(slot, kind)| {
            let view = bound.samplers[usize::from(slot)]?;
            (!self.can_sample(view, kind)).then_some(Binding::Sampler(slot, None))
        });
        let uniform_buffers = (0..)
            .zip(&bound.uniform_buffers[..inputs.uniform_buffers])
            .filter_map(|(slot, &range)| {
                (!self.objects.is_live(&Binding::UniformBuffer(slot, range)))
                    .then_some(Binding::UniformBuffer(slot, None))
            });
        attributes.chain(samplers).chain(uniform_buffers).collect()
    }

    fn can_sample(&self, view: SamplerView, kind: TextureKind) -> bool {
        self.texture(view.texture).is_ok_and(|desc| desc.kind == kind && desc.samples == 1)
    }
}
