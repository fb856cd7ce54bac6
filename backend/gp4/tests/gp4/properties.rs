//! Random shaders keep the interpreter's bits.

use tilepipe_gp4::{Compiled, MIN_REGISTERS, Options};
use tilepipe_ir::Stage;
use tilepipe_random::{Flavour, shader};

use crate::execute::check;

fn compiled(first_seed: u64, options: Options) -> impl Iterator<Item = Compiled> {
    let count = crate::seeds(200);
    let stage = |seed| if seed % 4 == 0 { Stage::Vertex } else { Stage::Fragment };
    (first_seed..first_seed + count)
        .map(move |seed| check(&shader(seed, stage(seed), Flavour::Any), &options, seed))
}

/// A word that none of the programs has is a gap in the generator.
fn assert_all_occur(programs: impl Iterator<Item = Compiled>, words: &[&str]) {
    let all: String = programs.map(|program| program.main.text).collect();
    let missing: Vec<_> = words.iter().filter(|word| !all.contains(*word)).collect();
    assert!(missing.is_empty(), "no program has {missing:?}");
}

#[test]
fn optimised_code_keeps_every_bit() {
    let words = ["NRM", "DPH", "DP2A", "SWZ", ".SAT", ".CC ", "BRK (", "REP.S", "TXD", "table0[R"];
    let textures = ["TXF.U", "TEX.S", "TXQ ", "TXB2", "ARRAY2D, (", "SHADOWARRAY2D", "SHADOWCUBE"];
    let others = ["PK2H.S", "UP2H.S", "CENTROID", "FLAT", "vertex.instance", "vertex.id"];
    assert_all_occur(compiled(0, Options::default()), &[&words[..], &textures, &others].concat());
}

#[test]
fn unoptimised_code_keeps_every_bit() {
    let mut options = Options::default();
    options.passes = tilepipe_opt::Options::none();
    assert_all_occur(compiled(1 << 20, options), &["ELSE", "CONT", "array0[R", ".NTC"]);
}

#[test]
fn four_registers_are_enough() {
    let mut options = Options::default();
    options.registers = MIN_REGISTERS;
    assert_all_occur(compiled(2 << 20, options), &["spill["]);
}

/// This shader splits variables that share a register only by coalescing.
#[test]
fn splitting_ties_no_more_variables_than_fit_a_register() {
    let (seed, passes) = (2_098_177, tilepipe_opt::Options::default());
    check(&shader(seed, Stage::Fragment, Flavour::Any), &Options::new(passes, MIN_REGISTERS), seed);
}
