//! The rules for bindings.

use tilepipe_pipe::ir::MAX_UNIFORM_BUFFERS;
use tilepipe_pipe::{
    Attribute, Binding, ComponentType, Features, Framebuffer, MAX_ATTRIBUTES, MAX_SAMPLERS,
    Sampler, SamplerView, VertexFormat, Viewport,
};

use super::{Contract, Verdict};

pub(super) fn is_depth(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

fn format_needs_es3(format: VertexFormat) -> bool {
    use ComponentType::*;
    match format.component {
        I8 | U8 | I16 | U16 | Fixed | F16 | F32 => format.integer,
        I32 | U32 | PackedI10 | PackedU10 => true,
    }
}

fn view_needs_es3(view: SamplerView) -> bool {
    let Sampler { wrap, min, mag, mip, compare, lod_bias, border, adds_srgb_curve, .. } =
        view.sampler;
    view.levels != SamplerView::ALL_LEVELS
        || view.sampler
            != Sampler {
                wrap,
                min,
                mag,
                mip,
                compare,
                lod_bias,
                border,
                adds_srgb_curve,
                ..Sampler::default()
            }
}

fn view_needs_gl2(SamplerView { sampler, .. }: SamplerView) -> bool {
    sampler.has_border() || sampler.lod_bias != 0 || sampler.adds_srgb_curve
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
                        Attribute::Array { format, divisor, .. } => {
                            self.check_es3(divisor != 0, "divisors")?;
                            self.check_es3(format_needs_es3(format), "this vertex format")?;
                            format.is_valid()
                        }
                    }
            }
            Binding::Sampler(slot, view) => {
                self.check_es3(view.is_some_and(view_needs_es3), "this view of a texture")?;
                if view.is_some_and(view_needs_gl2) {
                    self.check_feature(Features::GL2_SAMPLERS)?;
                }
                let taps = view.map_or(1, |view| view.sampler.max_anisotropy);
                usize::from(slot) < MAX_SAMPLERS && (1..=Sampler::MAX_ANISOTROPY).contains(&taps)
            }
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
                size.width >= width && size.height >= height,
                "a framebuffer is larger than one of its images"
            );
            let differs = (size.width, size.height) != (width, height);
            self.check_es3(differs, "a framebuffer whose images differ in size from it")?;
            require!(
                *samples.get_or_insert(desc.samples) == desc.samples,
                "a framebuffer's images differ in samples"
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
}
