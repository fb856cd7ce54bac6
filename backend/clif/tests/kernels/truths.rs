//! Comparisons, and the logic, selects and branches on their results. With AVX-512 these go through
//! mask registers, of which there are few.

use std::array;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tilepipe_clif::{Generator, Listing, Options, listing};
use tilepipe_ir::ValidShader;

use crate::compare::{Batch, check};

const TRUTHS: usize = 24;

/// Makes many truths, wide and scalar, and only then uses each: so all are live at once.
fn shader(random: &mut StdRng) -> ValidShader {
    let number = |random: &mut StdRng| {
        let file = ["IN", "IN", "CONST"].choose(random).unwrap();
        format!("{file}[0].{}", ["xxxx", "yyyy", "zzzz", "wwww"].choose(random).unwrap())
    };
    let mut text = format!(
        "VERT\nDCL IN[0]\nDCL OUT[0], GENERIC[0], RAW\nDCL CONST[0]\nDCL TEMP[0..{TRUTHS}]
        MOV TEMP[{TRUTHS}], IN[0]\n"
    );
    for at in 0..TRUTHS {
        let earlier = |random: &mut StdRng| format!("TEMP[{}].xxxx", random.random_range(0..at));
        let (opcodes, sources): (&[_], _) = match random.random_range(0..if at < 4 { 1 } else { 4 })
        {
            0 => (
                &["FSLT", "FSGE", "FSEQ", "FSNE", "ISLT", "ISGE", "USNE"],
                vec![number(random), number(random)],
            ),
            1 => (&["NOT"], vec![earlier(random)]),
            _ => (&["AND", "AND", "OR", "OR", "XOR"], vec![earlier(random), earlier(random)]),
        };
        text +=
            &format!("{} TEMP[{at}].x, {}\n", opcodes.choose(random).unwrap(), sources.join(", "));
    }
    for at in (0..TRUTHS).chain(0..TRUTHS) {
        let (truth, other) = (format!("TEMP[{at}].xxxx"), number(random));
        let (result, sum) = (format!("TEMP[{TRUTHS}]"), format!("TEMP[{TRUTHS}].yzwx"));
        text += &match random.random_range(0..12) {
            0 => format!("UIF {truth}\nUMOD {result}.x, {sum}, {other}\nENDIF\n"),
            1..4 => format!("AND {result}.x, {truth}, {other}\n"),
            4..7 => format!("OR {result}.x, {other}, {truth}\n"),
            _ => format!("UCMP {result}.x, {truth}, {sum}, {other}\n"),
        };
        text += &format!("UMAD {result}.y, {sum}, {other}, {result}.xxxx\n");
        text += &format!("UADD {result}.z, {sum}, {result}\n");
    }
    text += &format!("MOV OUT[0], TEMP[{TRUTHS}]\nEND");
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn logic_on_many_live_comparisons_matches_the_interpreter() {
    let mut options = Options::default();
    options.generator = Generator::Avx512;
    options.compiler = tilepipe_opt::Options::none();
    let mut code = String::new();
    for seed in 0..40 {
        let mut random = StdRng::seed_from_u64(seed);
        let shader = shader(&mut random);
        let numbers = [-1.1, 0.0, 0.3, 2.7, f32::NAN].map(f32::to_bits);
        let mut register = || array::from_fn(|_| *numbers.choose(&mut random).unwrap());
        let batches = [!0, !0, 1 << 3, 1 << 19].map(|lanes| Batch {
            constants: vec![register()],
            inputs: vec![array::from_fn(|_| register())],
            lanes,
            ..Batch::default()
        });
        assert!(check(&shader, &options.compiler, &batches));
        code += &listing(&shader, Listing::Asm, None, &options).unwrap();
    }
    for reached in ["kandw", "kandnw", "korw", "knotw", "kmovw k", "kmovw [", "vpmovm2d"] {
        assert!(code.contains(reached), "no shader has `{reached}`");
    }
}
