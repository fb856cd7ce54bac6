//! Questions about a shader's code.

use crate::{File, Instruction, Opcode, SamplerType, Semantic, Shader, Shape, Stage, WriteMask};

impl Shader {
    /// Which `IN` register has this semantic.
    pub fn input(&self, semantic: Semantic) -> Option<usize> {
        self.inputs.iter().position(|port| port.semantic == semantic)
    }

    /// Which `OUT` register has this semantic.
    pub fn output(&self, semantic: Semantic) -> Option<usize> {
        self.outputs.iter().position(|port| port.semantic == semantic)
    }

    /// Whether it may discard.
    pub fn discards(&self) -> bool {
        self.has_shape(Shape::Discard)
    }

    /// Whether it reads a colour target.
    pub fn fetches_framebuffer(&self) -> bool {
        self.has_shape(Shape::FramebufferFetch)
    }

    /// Whether a fragment's result may depend on its neighbours in the quad.
    pub fn needs_quads(&self) -> bool {
        use Opcode::{Ddx, Ddy, Tex, Txb, Txb2, Txp};
        let uses_neighbours =
            |code: &Instruction| matches!(code.opcode, Ddx | Ddy | Tex | Txp | Txb | Txb2);
        self.stage == Stage::Fragment && self.instructions.iter().any(uses_neighbours)
    }

    /// The `SAMP` registers that the code reads, one bit each.
    pub fn samplers_used(&self) -> u32 {
        let samplers = self.instructions.iter().filter_map(Instruction::sampler);
        samplers.fold(0, |used, sampler| used | 1 << sampler)
    }

    /// The declaration of the sampler that a texture instruction reads.
    pub fn sampler_of(&self, code: &Instruction) -> Option<SamplerType> {
        self.samplers.get(code.sampler()? as usize).copied()
    }

    /// The components of a source operand that an instruction needs, before the swizzle.
    pub fn components_needed(&self, code: &Instruction, source: usize) -> WriteMask {
        match code.opcode.info().shape {
            Shape::PerComponent | Shape::Derivative => code.dst.map_or(WriteMask::NONE, |d| d.mask),
            Shape::Scalar | Shape::Unpack | Shape::Flow => WriteMask::X,
            Shape::Pack => WriteMask::first(2),
            Shape::Dot(count) => WriteMask::first(count.into()),
            Shape::Discard => WriteMask::XYZW,
            Shape::FramebufferFetch => WriteMask::NONE,
            Shape::Texture if source + 1 == code.src.len() => WriteMask::NONE,
            Shape::Texture
                if matches!((code.opcode, source), (Opcode::Txq, 0) | (Opcode::Txb2, 1)) =>
            {
                WriteMask::X
            }
            Shape::Texture => {
                let target = self.sampler_of(code).map(|sampler| sampler.target);
                let axes = target.map_or(0, |target| match source {
                    0 => target.coordinates(),
                    _ => target.info().axes,
                });
                let uses_w =
                    matches!(code.opcode, Opcode::Txp | Opcode::Txb | Opcode::Txl | Opcode::Txf);
                WriteMask::first(axes) | WriteMask(u8::from(uses_w) << 3)
            }
        }
    }

    fn has_shape(&self, shape: Shape) -> bool {
        self.instructions.iter().any(|code| code.opcode.info().shape == shape)
    }
}

impl Instruction {
    /// The `SAMP` register of a texture instruction.
    pub fn sampler(&self) -> Option<u32> {
        self.src.last().filter(|src| src.file == File::Sampler).map(|src| src.index)
    }
}
