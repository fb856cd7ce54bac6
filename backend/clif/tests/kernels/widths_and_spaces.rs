//! 16-bit results and uniform buffers.

use std::array;

use tilepipe_clif::LANES;
use tilepipe_ir::ValidShader;
use tilepipe_random::FLOATS;

use crate::compare::{Batch, check};

fn shader(body: &str) -> ValidShader {
    let header = "FRAG\nDCL IN[0], GENERIC[0], CONSTANT\nDCL OUT[0], COLOR, RAW\nDCL CONST[0]";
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
        ..Batch::default()
    };
    let batches: Vec<_> = numbers.chunks(LANES).map(batch).collect();
    for source in ["IN[0]", "CONST[0]"] {
        let round_trip = format!(
            "DCL TEMP[0]\nPK2H TEMP[0].x, {source}\nPK2H TEMP[0].y, {source}.zwzw
            UP2H OUT[0].xy, TEMP[0].x\nUP2H OUT[0].zw, TEMP[0].y"
        );
        for code in [format!("MOV_F16 OUT[0], {source}"), round_trip] {
            assert!(check(&shader(&code), &Default::default(), &batches));
        }
    }
}

#[test]
fn a_word_outside_the_bound_range_of_a_buffer_is_zero() {
    let bytes: Vec<u8> = (1..=80).collect();
    let batch = |len| Batch {
        constants: vec![[len as u32 / 16; 4]],
        buffers: if len == 0 { Vec::new() } else { vec![Vec::new(), bytes[..len].to_vec()] },
        inputs: vec![array::from_fn(|lane| [(lane as u32).wrapping_sub(3); 4])],
        lanes: !0,
    };
    let batches: Vec<_> = (0..=bytes.len()).map(batch).collect();
    for index in ["IN[0]", "CONST[0]", "IMM[0]"] {
        let reader = shader(&format!(
            "DCL CONST[2][0..3]\nDCL ADDR[0]\nIMM[0] INT32 {{1, 0, 0, 0}}
            UARL ADDR[0].x, {index}\nMOV OUT[0], CONST[2][ADDR[0].x+1].wxzy"
        ));
        for compiler in [tilepipe_opt::Options::none(), Default::default()] {
            assert!(check(&reader, &compiler, &batches));
        }
    }
}
