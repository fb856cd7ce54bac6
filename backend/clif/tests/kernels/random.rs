//! Seeded random shaders with control flow, arrays, textures and discards.

use std::array;

use tilepipe_clif::{Generator, Listing, Options, listing};
use tilepipe_ir::Stage;
use tilepipe_random::{Flavour, Operands, shader, with_halves, with_uniform_buffer};

use crate::compare::{Batch, check};

/// `TILEPIPE_JIT_SEEDS` asks for a longer run. Half as many again have 16-bit results, from a
/// third of their floats to nearly all. Every third has a uniform buffer, which may be cut short at any byte.
#[test]
fn random_shaders_match_the_interpreter() {
    let count = std::env::var("TILEPIPE_JIT_SEEDS").map_or(200, |count| count.parse().unwrap());
    for seed in 0..count + count / 2 {
        let stage = if seed % 5 == 0 { Stage::Vertex } else { Stage::Fragment };
        let shader = shader(seed, stage, Flavour::Any);
        let rounds = if seed < count { 0 } else { 1 + seed % 7 };
        let shader =
            (0..rounds).fold(shader, |shader, round| with_halves(&shader, 7 * seed + round));
        let shader = if seed % 3 == 0 { with_uniform_buffer(&shader, seed) } else { shader };
        let mut operands = Operands::new(seed, Flavour::Any);
        let scattered = (seed as u32).wrapping_mul(0x9e37_79b9) | 1;
        let batches = [!0, !0, !0, 0xf0, 1 << 31, scattered].map(|lanes| {
            let ports = shader.inputs.iter();
            let inputs = ports.map(|port| array::from_fn(|_| operands.input(port.semantic)));
            let inputs = inputs.collect();
            let mut buffer = bytemuck::cast_slice(&operands.uniform_buffer()).to_vec();
            buffer.truncate((lanes ^ scattered) as usize % 128);
            Batch { inputs, constants: operands.constants(), buffers: vec![buffer], lanes }
        });
        let compiler =
            if seed % 2 == 0 { tilepipe_opt::Options::none() } else { Default::default() };
        assert!(check(&shader, &compiler, &batches), "seed {seed} has short loops");
    }
}

/// A machine without AVX-512 cannot run this code, but it can see that it is made.
#[test]
fn random_shaders_encode_for_avx512() {
    let mut options = Options::default();
    options.generator = Generator::Avx512;
    let print = |seed| {
        let shader = with_halves(&shader(seed, Stage::Fragment, Flavour::Any), seed);
        listing(&shader, Listing::Asm, None, &options).unwrap()
    };
    let text: String = (0..40).map(print).collect();
    assert!(text.contains("zmm31") && !text.contains("(bad)"));
}
