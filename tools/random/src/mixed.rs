//! Random shaders with 16-bit results and a uniform buffer.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use tilepipe_ir::{File, ReturnType, Shader, ValidShader, ValueType, Width};

/// One of [`shader`](crate::shader)'s, with about a third of its float results at 16 bits.
pub fn with_halves(shader: &ValidShader, seed: u64) -> ValidShader {
    let (mut shader, mut random) = (Shader::clone(shader), StdRng::seed_from_u64(seed));
    for code in &mut shader.instructions {
        let returns = code.sampler().map(|index| shader.samplers[index as usize].returns);
        if code.opcode.info().result == Some(ValueType::Float)
            && returns.is_none_or(|returns| returns == ReturnType::Float)
            && random.random_ratio(1, 3)
        {
            code.width = Width::Half;
        }
    }
    shader.validate().expect("a float result may have 16 bits")
}

/// One of [`shader`](crate::shader)'s, with about half of its reads of float constants going to
/// uniform buffer 1, which [`Operands::uniform_buffer`](crate::Operands::uniform_buffer) fills.
pub fn with_uniform_buffer(shader: &ValidShader, seed: u64) -> ValidShader {
    let (mut shader, mut random) = (Shader::clone(shader), StdRng::seed_from_u64(seed));
    shader.uniform_buffers = vec![shader.constants - 1];
    for src in shader.instructions.iter_mut().flat_map(|code| &mut code.src) {
        if src.file == File::Const && src.index > 0 && random.random() {
            (src.buffer, src.index) = (1, src.index - 1);
        }
    }
    shader.validate().expect("the buffer is declared")
}
