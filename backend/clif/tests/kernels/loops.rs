//! Loops without calls, whose variables the native generator keeps in registers.

use std::array;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tilepipe_ir::ValidShader;

use crate::compare::{Batch, check};

/// Mixes and swaps the components of `registers` temporaries, and leaves on a wide or a scalar test.
fn shader(random: &mut StdRng, registers: usize) -> ValidShader {
    let swizzle = |random: &mut StdRng| -> String {
        (0..4).map(|_| ['x', 'y', 'z', 'w'].choose(random).unwrap()).collect()
    };
    let mut text = format!(
        "VERT\nDCL IN[0]\nDCL OUT[0], GENERIC[0], RAW\nDCL CONST[0]\nDCL TEMP[0..{registers}]
        IMM[0] INT32 {{0, 1, 9, 7}}\n"
    );
    for at in 0..registers {
        let file = ["IN", "IN", "CONST"].choose(random).unwrap();
        text += &format!("MOV TEMP[{at}], {file}[0].{}\n", swizzle(random));
    }
    let count = format!("TEMP[{registers}]");
    text += &format!("MOV {count}, IMM[0]\nBGNLOOP\nUADD {count}.x, {count}, IMM[0].yyyy\n");
    let limit = ["IN[0]", "CONST[0]"].choose(random).unwrap();
    text += &format!(
        "AND {count}.y, {limit}.xxxx, IMM[0].wwww
        ISLT {count}.y, {count}, {count}.xxxx\nUIF {count}.yyyy\nBRK\nENDIF\n"
    );
    for _ in 0..2 * registers {
        let [own, other] = [(); 2].map(|()| random.random_range(0..registers));
        let opcode = ["UADD", "UMUL", "XOR"].choose(random).unwrap();
        let mask = ["x", "xy", "zw", "xyzw"].choose(random).unwrap();
        let [first, second] = [(); 2].map(|()| swizzle(random));
        text +=
            &format!("{opcode} TEMP[{own}].{mask}, TEMP[{own}].{first}, TEMP[{other}].{second}\n");
    }
    text += "ENDLOOP\n";
    for at in 1..registers {
        text += &format!("UMAD TEMP[0], TEMP[0], IMM[0].zzzz, TEMP[{at}]\n");
    }
    text += "MOV OUT[0], TEMP[0]\nEND";
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn variables_reach_the_next_iteration() {
    for seed in 0..90 {
        let mut random = StdRng::seed_from_u64(seed);
        let shader = shader(&mut random, [1, 2, 6][seed as usize % 3]);
        let batch = Batch {
            constants: vec![random.random::<[u32; 4]>().map(|bits| bits | 3)],
            inputs: vec![array::from_fn(|_| random.random())],
            lanes: !0,
            ..Batch::default()
        };
        assert!(check(&shader, &tilepipe_opt::Options::none(), &[batch]));
    }
}
