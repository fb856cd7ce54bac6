//! Random nests of `switch`, `if`, loops and jumps take the path that a model does.

use std::fmt;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use crate::run::Program;

crate::trials!(random_programs_follow_the_model);

/// Each step changes `path`, on which the branches depend.
enum Code {
    Step(u32),
    Jump(Jump),
    Sequence(Vec<Code>),
    If(Box<[Code; 2]>),
    Twice(Box<Code>),
    /// Each label, with `None` for `default`, and what follows it.
    Switch(Vec<(Option<u32>, Option<Code>)>),
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Continue,
    Return,
}

fn generate(random: &mut StdRng, depth: u32, jumps: &[Jump]) -> Code {
    let with = |more: &[Jump]| [jumps, more].concat();
    match random.random_range(0..if depth == 0 { 3 } else { 9 }) {
        0 | 1 => Code::Step(random.random_range(1..100)),
        2 => Code::Jump(jumps[random.random_range(0..jumps.len())]),
        3 | 4 => Code::Sequence((0..3).map(|_| generate(random, depth - 1, jumps)).collect()),
        5 => Code::If(Box::new([(); 2].map(|()| generate(random, depth - 1, jumps)))),
        6 => Code::Twice(generate(random, depth - 1, &with(&[Jump::Break, Jump::Continue])).into()),
        _ => {
            let mut labels = [Some(0), Some(1), Some(2), Some(3), None];
            labels.shuffle(random);
            let (count, tidy) = (random.random_range(0..=4), random.random());
            let section = |(position, &label)| {
                let body = (position + 1 == count || random.random_bool(0.8)).then(|| {
                    let code = generate(random, depth - 1, &with(&[Jump::Break; 3]));
                    if tidy { Code::Sequence(vec![code, Code::Jump(Jump::Break)]) } else { code }
                });
                (label, body)
            };
            Code::Switch(labels[..count].iter().enumerate().map(section).collect())
        }
    }
}

impl Code {
    fn run(&self, path: &mut u32) -> Result<(), Jump> {
        let absorb = |result, jump| if result == Err(jump) { Ok(()) } else { result };
        match self {
            Self::Step(step) => *path = path.wrapping_mul(33).wrapping_add(*step),
            Self::Jump(jump) => return Err(*jump),
            Self::Sequence(all) => all.iter().try_for_each(|code| code.run(path))?,
            Self::If(arms) => arms[usize::from(path.is_multiple_of(3))].run(path)?,
            Self::Twice(body) => {
                let rounds = (0..2).try_for_each(|_| absorb(body.run(path), Jump::Continue));
                absorb(rounds, Jump::Break)?;
            }
            Self::Switch(sections) => {
                let find = |wanted| sections.iter().position(|(label, _)| *label == wanted);
                let start = find(Some(*path % 5)).or(find(None)).unwrap_or(sections.len());
                *path = path.wrapping_add(1);
                let mut bodies = sections[start..].iter().flat_map(|(_, body)| body);
                absorb(bodies.try_for_each(|body| body.run(path)), Jump::Break)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(step) => write!(f, "path = path * 33u + {step}u;"),
            Self::Jump(jump) => f.write_str(["break;", "continue;", "return;"][*jump as usize]),
            Self::Sequence(all) => all.iter().try_for_each(|code| writeln!(f, "{code}")),
            Self::If(arms) => {
                write!(f, "if (path % 3u != 0u) {{ {} }} else {{ {} }}", arms[0], arms[1])
            }
            Self::Twice(body) => write!(f, "for (int i = 0; i < 2; i++) {{ {body} }}"),
            Self::Switch(sections) => {
                writeln!(f, "switch (path++ % 5u) {{")?;
                for (label, body) in sections {
                    match label {
                        Some(value) => write!(f, "case {value}u: ")?,
                        None => write!(f, "default: ")?,
                    }
                    body.iter().try_for_each(|body| writeln!(f, "{body}"))?;
                }
                f.write_str("}")
            }
        }
    }
}

fn random_programs_follow_the_model() {
    for seed in 0..400 {
        let random = &mut StdRng::seed_from_u64(seed);
        let code = Code::Sequence(vec![generate(random, 4, &[Jump::Return]), Code::Step(7)]);
        let function = format!("void walk(inout uint path) {{ {code} }}");
        let program = Program::with_result(&function, "result = given; walk(result.x);");
        for start in 0..15 {
            let mut path = start;
            let _ = code.run(&mut path);
            assert_eq!(program.result([start; 4])[0], path, "from {start}:\n{code}");
        }
    }
}
