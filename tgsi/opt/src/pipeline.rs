//! Runs a list of passes, with the verifier and the debug printout between them.

use std::fmt::Display;

use tilepipe_guest::debug;
use tilepipe_ir::Stage;

use crate::Options;
use crate::analysis::Dependences;
use crate::passes::{Keeps, Pass, Run};
use crate::ssa::Program;

/// How often the repeated passes go round before they are stopped. It keeps compile time linear.
const MAX_ROUNDS: usize = 12;

/// Runs those of the passes that keep at least `keeps` on a lone shader, or on a vertex and a
/// fragment shader.
///
/// The repeated passes go round in their order until none finds more to do. Each other pass runs
/// once, when the repeated ones that are listed before it have settled. Says whether they all
/// have in the end.
pub fn run(programs: &mut [Program], options: &Options, keeps: Keeps) -> bool {
    let passes: Vec<&Pass> = options.passes().filter(|pass| pass.keeps >= keeps).collect();
    // For each program, which passes have nothing to do until it changes.
    let mut quiet = vec![vec![false; passes.len()]; programs.len()];
    programs.iter().for_each(|program| inspect(program, "import"));
    for (position, pass) in passes.iter().enumerate() {
        if matches!(pass.run, Run::Repeated(_) | Run::OnRequest) {
            continue;
        }
        for (program, quiet) in programs.iter_mut().zip(&mut quiet) {
            settle(program, &passes[..position], quiet);
            if let Run::Once(run) = pass.run {
                apply(program, pass, run, quiet);
            }
        }
        if let (Run::Linked(run, reopened), [vertex, fragment]) = (pass.run, &mut *programs) {
            mark_invariant(fragment);
            if run(vertex, fragment) {
                for (program, quiet) in programs.iter().zip(&mut quiet) {
                    if reopened.contains(&program.interface.stage) {
                        quiet.fill(false);
                    }
                    inspect(program, pass.name);
                }
            }
        }
    }
    let mut settled = true;
    for (program, quiet) in programs.iter_mut().zip(&mut quiet) {
        settled &= settle(program, &passes, quiet);
    }
    settled
}

/// Says whether the passes found nothing more to do, and were not just stopped.
fn settle(program: &mut Program, passes: &[&Pass], quiet: &mut [bool]) -> bool {
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        for (position, pass) in passes.iter().enumerate() {
            if let Run::Repeated(run) = pass.run
                && !std::mem::replace(&mut quiet[position], true)
            {
                changed |= apply(program, pass, run, quiet);
            }
        }
        if !changed {
            return true;
        }
    }
    false
}

fn apply(
    program: &mut Program,
    pass: &Pass,
    run: fn(&mut Program) -> bool,
    quiet: &mut [bool],
) -> bool {
    if pass.keeps <= Keeps::Meaning {
        mark_invariant(program);
    }
    let changed = run(program);
    if changed {
        quiet.fill(false);
        inspect(program, pass.name);
    }
    changed
}

/// Makes all that an `invariant` output depends on precise, so that it keeps the bits that it has
/// without optimisation, whatever else the shader does.
fn mark_invariant(program: &mut Program) {
    let ports = program.interface.outputs.iter().enumerate().filter(|(_, port)| port.invariant);
    let roots: Vec<_> = ports.flat_map(|(index, _)| program.output(index)).copied().collect();
    if roots.is_empty() {
        return;
    }
    let dependences = Dependences::new(program);
    let needed = dependences.slice(roots.iter().chain(&dependences.kills).copied());
    for value in program.values().filter(|value| needed[value.index()]) {
        program[value].origin.precise = true;
    }
}

/// Prints and verifies a program that the pass named `after` has changed.
pub fn inspect(program: &Program, after: &str) {
    Inspector::default().inspect(program.interface.stage, after, program, Program::verify);
}

/// What stands between two passes, here and in a back end.
#[derive(Debug, Default)]
pub struct Inspector {
    printed: Option<String>,
}

impl Inspector {
    /// Prints `code` if `TILEPIPE_DEBUG=passes` asks for it and it has changed, and verifies it.
    ///
    /// # Panics
    ///
    /// If the pass named `after` broke a rule of the form. Release builds look only when they print.
    pub fn inspect<C: Display, E: Display>(
        &mut self,
        stage: Stage,
        after: &str,
        code: &C,
        verify: fn(&C) -> Result<(), E>,
    ) {
        let printing = debug::enabled("passes");
        if printing {
            let text = code.to_string();
            if self.printed.as_ref() != Some(&text) {
                tilepipe_guest::say(format!("; {} shader after {after}\n{text}", stage.name()));
                self.printed = Some(text);
            }
        }
        if (printing || cfg!(debug_assertions))
            && let Err(error) = verify(code)
        {
            panic!("after {after}: {error}\n{code}");
        }
    }
}
