//! The rules for clears, draws and streamed vertices.

use tilepipe_pipe::{
    Attribute, Binding, Clear, Features, MAX_COLOR_TARGETS, MAX_STREAM_TARGETS, SamplerView,
    StreamTarget, TextureKind,
};

use super::state::is_depth;
use super::{Contract, Verdict};
use crate::{DrawCall, IndexSource};

/// OpenGL counts vertices and instances with signed integers.
const MAX_COUNT: u32 = i32::MAX as u32;

impl Contract {
    fn check_target(&self) -> Verdict {
        let framebuffer = Binding::Framebuffer(self.objects.bound.framebuffer);
        require!(self.objects.is_live(&framebuffer), "the framebuffer has a destroyed image");
        Ok(())
    }

    pub(super) fn check_clear(&self, clear: &Clear) -> Verdict {
        require!(
            clear.color_mask <= 0xf
                && clear.skipped_targets >> MAX_COLOR_TARGETS == 0
                && clear.depth.is_none_or(is_depth),
            "{clear:?} has a value out of range"
        );
        self.check_es3(clear.skipped_targets != 0, "a clear that skips targets")?;
        self.check_target()
    }

    pub(super) fn check_draw(&self, draw: &DrawCall) -> Verdict {
        self.check_vertices(draw)?;
        self.check_target()
    }

    pub(super) fn check_stream(&self, draw: &DrawCall, targets: &[StreamTarget]) -> Verdict {
        self.check_feature(Features::STREAM_OUT)?;
        self.check_vertices(draw)?;
        require!(matches!(draw.indices, IndexSource::From(_)), "a streamed draw has indices");
        require!(targets.len() <= MAX_STREAM_TARGETS, "a draw streams to too many buffers");
        let words: u64 = targets.iter().map(|target| u64::from(target.words)).sum();
        require!(
            words <= 4 * u64::from(self.caps.max_varyings),
            "a vertex has no {words} words to stream"
        );
        targets.iter().try_for_each(|target| {
            require!(target.offset.is_multiple_of(4), "{target:?} does not start at a word");
            let bytes = draw.streamed_bytes(target).unwrap_or(usize::MAX);
            self.check_range(target.buffer, target.offset, bytes)
        })
    }

    fn check_vertices(&self, draw: &DrawCall) -> Verdict {
        self.program(self.objects.bound.program.ok_or("a draw has no program")?)?;
        let first = match draw.indices {
            IndexSource::From(first) => first,
            IndexSource::Buffer(_, id, _) => self.buffer(id).map(|_| 0)?,
            IndexSource::User(..) => 0,
        };
        require!(first.max(draw.count) <= MAX_COUNT, "a draw has too many vertices");
        require!(draw.instances <= MAX_COUNT, "a draw has too many instances");
        self.check_es3(draw.instances != 1, "instances")?;
        self.check_es3(draw.restart, "primitive restart")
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
