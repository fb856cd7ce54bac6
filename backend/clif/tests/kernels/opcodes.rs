//! Each arithmetic opcode, on every combination of special operands and on random bits.

use std::array;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use tilepipe_clif::LANES;
use tilepipe_ir::{Opcode, Shape, ValidShader, ValueType};
use tilepipe_random::{FLOATS, INTEGERS};

use crate::compare::{Batch, check};

/// Applies `opcode` to the first registers of `file`, and shows every bit of the result.
fn shader(opcode: Opcode, file: &str) -> ValidShader {
    let info = opcode.info();
    let sources: Vec<_> = (0..info.sources.len()).map(|index| format!("{file}[{index}]")).collect();
    let text = format!(
        "VERT\nDCL IN[0..2]\nDCL OUT[0], GENERIC[0], RAW\nDCL OUT[1], GENERIC[1]\nDCL CONST[0..2]
        DCL TEMP[0]\n{} TEMP[0], {}\nMOV OUT[0], TEMP[0]\nMOV_SAT OUT[1], -TEMP[0]\nEND",
        info.name,
        sources.join(", ")
    );
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Triples of operands: every combination of special values, then random ones.
fn operands(opcode: Opcode) -> Vec<[u32; 3]> {
    let mut triples = vec![[0; 3]];
    for (index, kind) in opcode.info().sources.iter().enumerate() {
        let values = match kind {
            ValueType::Int => INTEGERS.map(i32::cast_unsigned).to_vec(),
            _ => FLOATS.map(f32::to_bits).to_vec(),
        };
        let with = |triple: [u32; 3], value| {
            array::from_fn(|at| if at == index { value } else { triple[at] })
        };
        triples = triples
            .iter()
            .flat_map(|&triple| values.iter().map(move |&value| with(triple, value)))
            .collect();
    }
    let mut random = StdRng::seed_from_u64(opcode as u64);
    triples.extend((0..2048).map(|_| random.random::<[u32; 3]>()));
    triples.extend(
        (0..2048).map(|_| array::from_fn(|_| random.random_range(-40.0f32..40.0).to_bits())),
    );
    triples
}

fn arithmetic_opcodes() -> impl Iterator<Item = Opcode> {
    Opcode::ALL.iter().copied().filter(|&opcode| {
        let arithmetic = matches!(
            opcode.info().shape,
            Shape::PerComponent | Shape::Scalar | Shape::Dot(_) | Shape::Pack | Shape::Unpack
        );
        arithmetic && !matches!(opcode, Opcode::Arl | Opcode::Uarl)
    })
}

/// Four operands from `first` on, so that each triple is in `x` once.
fn register(triples: &[[u32; 3]], first: usize, source: usize) -> [u32; 4] {
    array::from_fn(|component| triples[(first + 37 * component) % triples.len()][source])
}

#[test]
fn every_opcode_on_wide_operands() {
    for opcode in arithmetic_opcodes() {
        let triples = operands(opcode);
        let batch = |first| {
            let input = |source| array::from_fn(|lane| register(&triples, first + lane, source));
            Batch {
                constants: vec![[0; 4]; 3],
                inputs: (0..3).map(input).collect(),
                lanes: !0,
                ..Batch::default()
            }
        };
        let batches: Vec<_> = (0..triples.len()).step_by(LANES).map(batch).collect();
        check(&shader(opcode, "IN"), &tilepipe_opt::Options::none(), &batches);
    }
}

#[test]
fn every_opcode_on_uniform_operands() {
    for opcode in arithmetic_opcodes() {
        let triples = operands(opcode);
        let batch = |first| {
            let constants = (0..3).map(|source| register(&triples, first, source)).collect();
            Batch {
                constants,
                inputs: vec![[[0; 4]; LANES]; 3],
                lanes: 1 << 29,
                ..Batch::default()
            }
        };
        let batches: Vec<_> =
            (0..triples.len()).step_by((triples.len() / 700) | 1).map(batch).collect();
        check(&shader(opcode, "CONST"), &tilepipe_opt::Options::none(), &batches);
    }
}
