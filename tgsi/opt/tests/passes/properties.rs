//! Each pass keeps the interpreter's bits on seeded random shaders.
//!
//! A pass that may change rounding must keep those of an invariant output, and all of them where
//! no arithmetic rounds. `TILEPIPE_OPT_SEEDS=N` tries N shaders in place of the usual number.
//! A third as many again have 16-bit results and a uniform buffer.

use libtest_mimic::Trial;
use tilepipe_ir::{Semantic, Stage, ValidShader};
use tilepipe_opt::Options;
use tilepipe_random::Flavour;

use crate::execute::{self, Inputs, Outcome};
use crate::{passes, trial};

const SEEDS: u64 = 100;
const INPUTS_PER_SHADER: u64 = 4;

const RAW_COLOR: Semantic = Semantic::Color(2);

/// What most passes need done before they find anything.
const GROUNDWORK: &str = "sccp,phis,unroll,dce";

pub fn trials() -> Vec<Trial> {
    let lists = passes().into_iter().map(|pass| (pass.clone(), format!("{GROUNDWORK},-{pass}")));
    let check = |(pass, others): (String, String)| {
        trial(format!("properties::{pass}"), move || check(&pass, &others))
    };
    let exact = Options::default().bit_preserving().to_string();
    let mut trials: Vec<_> = lists.map(check).collect();
    trials.push(trial("properties::all_that_keep_bits", move || self::check(&exact, "dce")));
    trials.push(trial("properties::all", || self::check("all", "dce")));
    let bold = "all,+bold-algebra,+reassociate";
    trials.push(trial("properties::all_and_bold", || self::check(bold, "dce")));
    trials
}

/// Tries the passes `tested` alone, and after `others`.
fn check(tested: &str, others: &str) {
    let parse = |list: &str| list.parse::<Options>().unwrap();
    let flavours: &[_] = if parse(tested) == parse(tested).bit_preserving() {
        &[Flavour::Any]
    } else {
        &[Flavour::Invariant, Flavour::WholeNumbers]
    };
    let seeds = std::env::var("TILEPIPE_OPT_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for &flavour in flavours {
        let mut had_effect = false;
        for seed in 0..seeds + seeds / 3 {
            let others = if seed % 4 == 0 { "none" } else { others };
            let original = Compiled::unlinked(seed, flavour, seed >= seeds);
            let unoptimised = original.with(&Options::none());
            let optimised = original.with(&parse(&format!("{others},{tested}")));
            had_effect = had_effect
                || !parse(others).is_none() && optimised != original.with(&parse(others));
            for number in 0..INPUTS_PER_SHADER {
                let inputs = Inputs::new(seed * INPUTS_PER_SHADER + number, flavour);
                let [want, got] =
                    [&unoptimised, &optimised].map(|compiled| compiled.run(&inputs, flavour));
                assert!(
                    got == want,
                    "seed {seed}: {got:x?}, not {want:x?}\n{original}\n{optimised}"
                );
            }
        }
        assert!(had_effect, "no shader gave `{tested}` anything to do");
    }
}

/// A program as a back end runs it.
#[derive(PartialEq)]
struct Compiled {
    position: Part,
    vertex: Part,
    fragment: Part,
}

#[derive(PartialEq)]
struct Part {
    linked: ValidShader,
    preamble: Option<ValidShader>,
    main: ValidShader,
}

impl Compiled {
    fn unlinked(seed: u64, flavour: Flavour, is_mixed: bool) -> Self {
        let part = |seed, stage| {
            let mut main = tilepipe_random::shader(seed, stage, flavour);
            if is_mixed {
                main = tilepipe_random::with_uniform_buffer(&main, seed);
                main = tilepipe_random::with_halves(&main, seed);
            }
            Part { linked: main.clone(), preamble: None, main }
        };
        let [position, vertex] = [0; 2].map(|_| part(2 * seed, Stage::Vertex));
        Self { position, vertex, fragment: part(2 * seed + 1, Stage::Fragment) }
    }

    fn with(&self, options: &Options) -> Self {
        let (vertex, fragment) =
            tilepipe_opt::link(&self.vertex.main, &self.fragment.main, options);
        let position = tilepipe_opt::position_only(&vertex, options);
        let [position, vertex, fragment] =
            [position, vertex, fragment].map(|s| Part::new(&s, options));
        Self { position, vertex, fragment }
    }

    /// The position, from both vertex shaders, and the colours. Lane n of the fragment shader gets
    /// the varyings of vertex n.
    fn run(&self, inputs: &Inputs, flavour: Flavour) -> [Outcome; 3] {
        let mut outcomes = [&self.position, &self.vertex].map(|part| part.run(inputs));
        let varyings = Inputs { ports: outcomes[1].ports.clone(), ..inputs.clone() };
        let mut colours = self.fragment.run(&varyings);
        outcomes.iter_mut().for_each(|o| o.ports.retain(|&port, _| port == Semantic::Position));
        let [position, vertex] = outcomes;
        if flavour == Flavour::Invariant {
            // The varyings are not invariant, so only the position is bound to stay.
            colours = Outcome { ports: Default::default(), discarded: 0 };
        }
        [position, vertex, colours].map(|mut outcome| {
            let floats = outcome.ports.iter_mut().filter(|(port, _)| **port != RAW_COLOR);
            for bits in floats.flat_map(|(_, quad)| quad).flatten() {
                *bits = match f32::from_bits(*bits) {
                    0.0 if flavour == Flavour::WholeNumbers => 0,
                    number if number.is_nan() => f32::NAN.to_bits(),
                    _ => *bits,
                };
            }
            outcome
        })
    }
}

impl Part {
    fn new(shader: &ValidShader, options: &Options) -> Self {
        let split = tilepipe_opt::preamble(shader, shader.constants, options);
        let mut main = tilepipe_opt::prepare(split.as_ref().map_or(shader, |s| &s.main), options);
        tilepipe_opt::outline(&mut main, options);
        main.verify().unwrap();
        let preamble = split.map(|split| split.preamble);
        Self { linked: shader.clone(), preamble, main: main.to_tgsi().unwrap() }
    }

    fn run(&self, inputs: &Inputs) -> Outcome {
        let mut inputs = inputs.clone();
        if let Some(preamble) = &self.preamble {
            let derived = execute::run(preamble, &inputs).ports;
            inputs.constants.extend(derived.values().map(|quad| quad[0]));
        }
        execute::run(&self.main, &inputs)
    }
}

impl std::fmt::Display for Compiled {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [&self.vertex, &self.fragment].into_iter();
        let mut shaders = parts.flat_map(|part| part.preamble.iter().chain([&part.main]));
        shaders.try_for_each(|shader| writeln!(out, "{shader}"))
    }
}
