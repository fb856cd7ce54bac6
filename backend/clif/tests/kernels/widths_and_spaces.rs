//! 16-bit results and uniform buffers.

use std::array;

use tilepipe_clif::{Kernel, LANES, Options};
use tilepipe_ir::ValidShader;
use tilepipe_random::FLOATS;

use crate::compare::{Batch, check};

fn shader(body: &str) -> ValidShader {
    let header = "FRAG\nDCL IN[0], GENERIC[0], CONSTANT\nDCL OUT[0], COLOR\nDCL CONST[0]";
    format!("{header}\n{body}\nEND").parse().unwrap()
}

#[test]
fn rounding_to_16_bits_is_exact_at_and_beside_every_tie() {
    // From below the least denormal to past the greatest number, in steps of half a last place.
    let ties = (2f32.powi(-27).to_bits()..=2f32.powi(17).to_bits()).step_by(1 << 12);
    let awkward = FLOATS.map(f32::to_bits);
    let numbers: Vec<_> = ties
        .map(|bits| [bits - 1, bits, bits + 1, bits | 1 << 31])
        .chain(awkward.as_chunks().0.iter().copied())
        .collect();
    let batch = |chunk: &[[u32; 4]]| Batch {
        constants: vec![chunk[0]],
        inputs: vec![array::from_fn(|lane| chunk[lane % chunk.len()])],
        lanes: !0,
    };
    let batches: Vec<_> = numbers.chunks(LANES).map(batch).collect();
    for source in ["IN[0]", "CONST[0]"] {
        assert!(check(
            &shader(&format!("MOV_F16 OUT[0], {source}")),
            &Default::default(),
            &batches
        ));
    }
}

#[test]
fn a_uniform_buffer_is_refused() {
    let reader = shader("DCL CONST[1][0]\nMOV OUT[0], CONST[1][0]");
    let error = Kernel::compile(&reader, &Options::default()).unwrap_err();
    assert_eq!(error.to_string(), "the shader reads uniform buffer 1, which the JIT cannot reach");
}
