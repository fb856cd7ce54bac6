//! The values of uniforms, which depend on the seed and on their names alone.

use tilepipe_glsl::{Linked, Numeric, Scalar, Uniform, UniformType};
use tilepipe_pipe::ir::Vec4;

use crate::dice::Dice;
use crate::program::{OPAQUE_TRUE, OPAQUE_ZERO};

/// One register for each column of each element.
pub fn columns(seed: u64, special: bool, uniform: &Uniform, ty: Numeric) -> Vec<Vec4> {
    let mut dice = Dice::new(seed, &uniform.name);
    let mut component = |_| match ty.scalar {
        _ if uniform.name == OPAQUE_ZERO => 0,
        Scalar::Float => dice.number(2.0, special).to_bits(),
        Scalar::Int | Scalar::Uint => dice.between(0..=5).wrapping_sub(1),
        Scalar::Bool => u32::from(uniform.name == OPAQUE_TRUE || dice.one_in(2)).wrapping_neg(),
    };
    let count = u32::from(ty.columns) * uniform.array_len.unwrap_or(1);
    (0..count).map(|_| std::array::from_fn(&mut component)).collect()
}

/// The whole `CONST` file.
pub fn registers(seed: u64, special: bool, linked: &Linked) -> Vec<Vec4> {
    let mut registers = linked.constants.clone();
    for uniform in &linked.uniforms {
        if let UniformType::Numeric(ty) = uniform.ty {
            let values = columns(seed, special, uniform, ty);
            registers[uniform.register as usize..][..values.len()].copy_from_slice(&values);
        }
    }
    registers
}
