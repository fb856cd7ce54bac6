//! The short, seeded form of the parser fuzzing.

mod mutate;

use std::path::Path;
use std::{fs, panic};

use rand::SeedableRng;
use rand::rngs::StdRng;
use tilepipe_parsers::{PARSERS, Parser};

/// For each parser.
const MUTANTS: u64 = 1000;

fn accepts(parser: &Parser, input: &[u8], what: &str) -> bool {
    let verdict = panic::catch_unwind(|| parser.read(input));
    let shown = input.escape_ascii();
    verdict.unwrap_or_else(|_| panic!("{} panics on {what}: {shown}", parser.name)).is_ok()
}

#[test]
fn every_seed_is_accepted() {
    for parser in PARSERS {
        for (number, seed) in parser.seeds().unwrap().iter().enumerate() {
            assert_eq!(parser.read(seed), Ok(()), "seed {number} of {}", parser.name);
        }
    }
}

#[test]
fn mutants_are_accepted_or_refused_without_a_panic() {
    for parser in PARSERS {
        let seeds = parser.seeds().unwrap();
        let accepted = (0..MUTANTS).filter(|&number| {
            let mutant = mutate::mutant(&seeds, &mut StdRng::seed_from_u64(number));
            accepts(parser, &mutant, &format!("mutant {number}"))
        });
        let accepted = accepted.count() as u64;
        // Mutants that all fared alike would say little about the parser.
        assert!((10..MUTANTS - 10).contains(&accepted), "{} accepts {accepted}", parser.name);
    }
}

#[test]
fn every_parser_has_a_fuzz_target() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz");
    for Parser { name, .. } in PARSERS {
        let target = fs::read_to_string(package.join(format!("src/bin/{name}.rs"))).unwrap();
        assert!(target.contains(&format!("{name:?}")), "{name}");
    }
}
