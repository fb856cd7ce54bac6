//! The samplers of a random shader, and random instructions that read them.

use rand::Rng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use tilepipe_ir::ReturnType::{Float, Signed, Unsigned};
use tilepipe_ir::TextureTarget::{Cube, D2, D2Array, D3, Shadow2D, Shadow2DArray, ShadowCube};
use tilepipe_ir::{Opcode, SamplerType, TEXEL_OFFSETS, ValueType};

pub const OPCODES: [Opcode; 8] = {
    use Opcode::{Tex, Txb, Txb2, Txd, Txf, Txl, Txp, Txq};
    [Tex, Txp, Txb, Txb2, Txl, Txd, Txf, Txq]
};

const SAMPLERS: [SamplerType; 8] = [
    SamplerType { target: D2, returns: Float },
    SamplerType { target: Cube, returns: Float },
    SamplerType { target: D2Array, returns: Float },
    SamplerType { target: Shadow2D, returns: Float },
    SamplerType { target: Shadow2DArray, returns: Float },
    SamplerType { target: ShadowCube, returns: Float },
    SamplerType { target: D3, returns: Signed },
    SamplerType { target: D2, returns: Unsigned },
];

pub fn declarations() -> String {
    let declare = |(index, sampler): (usize, &SamplerType)| {
        let (target, returns) = (sampler.target.info().name, sampler.returns.name());
        format!("\nDCL SAMP[{index}]\nDCL SVIEW[{index}], {target}, {returns}")
    };
    SAMPLERS.iter().enumerate().map(declare).collect()
}

/// What ends an instruction with this opcode, from its sampler on, and the type of its result.
pub fn ending(opcode: Opcode, random: &mut StdRng) -> (String, Option<ValueType>) {
    let suitable = SAMPLERS.iter().enumerate().filter(|(_, sampler)| sampler.target.takes(opcode));
    let (index, sampler) = *suitable.collect::<Vec<_>>().choose(random).unwrap();
    let axes =
        if opcode == Opcode::Txq || random.random() { 0 } else { sampler.target.offset_axes() };
    let [x, y, z] =
        [0, 1, 2].map(|axis| if axis < axes { random.random_range(TEXEL_OFFSETS) } else { 0 });
    let result = if sampler.returns == Float { opcode.info().result } else { Some(ValueType::Int) };
    (format!("SAMP[{index}], {}, ({x}, {y}, {z})", sampler.target.info().name), result)
}
