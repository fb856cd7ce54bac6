//! Applies the algebraic rules of one of the tables in `rules/`.
//!
//! ```text
//! %0 = max a, 0.0 / %1 = min %0, 1.0   →   %1 = sat a
//! ```
//!
//! A rule on floats is applied to all lanes of a vec4 instruction or to none. Otherwise
//! `v * vec4(2, 1, 0, 3)` would become three instructions.

use rustc_hash::FxHashMap;

use crate::analysis::Instructions;
use crate::edit;
use crate::rules::{self, Algebra, Identity};
use crate::ssa::{Program, Value};

pub fn exact(program: &mut Program) -> bool {
    apply(program, &rules::EXACT)
}

pub fn inexact(program: &mut Program) -> bool {
    apply(program, &rules::INEXACT)
}

pub fn bold(program: &mut Program) -> bool {
    apply(program, &rules::BOLD)
}

/// The rules must suit all of these lanes, or else `value` alone.
fn lanes_together<'a>(
    program: &Program,
    known: &'a Instructions,
    value: Value,
) -> Option<&'a [Value]> {
    let lanes = known.lanes(value);
    (lanes.len() > 1 && rules::keeps_lanes_together(program[value].op)).then_some(lanes)
}

/// The program's instructions, if any rule applies. Mostly none does, and looking is cheaper than
/// a walk that edits.
fn prospects(program: &Program, algebra: &Algebra) -> Option<Instructions> {
    let (alone, mut known) = (algebra.subject(program, None), None);
    let applies = program.body.any_value(&mut |value| {
        let mut fitting = algebra.table.candidates(program, value);
        fitting.any(|rule| {
            alone.fit(rule, value).is_some() && {
                let known = known.get_or_insert_with(|| Instructions::new(program));
                let (subject, own) = (algebra.subject(program, Some(known)), [value]);
                let lanes = lanes_together(program, known, value).unwrap_or(&own);
                lanes.iter().all(|&lane| subject.fit(rule, lane).is_some())
            }
        })
    });
    known.filter(|_| applies)
}

fn apply(program: &mut Program, algebra: &Algebra) -> bool {
    let Some(instructions) = prospects(program, algebra) else { return false };
    let table = &algebra.table;
    // The rule that the first lane of each instruction chose for all.
    let mut chosen = FxHashMap::default();
    edit::values(program, |editor, value, nodes| {
        let mut candidates = table.candidates(editor.program, value).peekable();
        candidates.peek()?;
        let lanes = instructions.lanes(value);
        let together = lanes_together(editor.program, &instructions, value).is_some();
        if together && lanes[0] == value {
            for &lane in lanes {
                editor.resolve_arguments(lane);
            }
        }
        let subject = algebra.subject(editor.program, Some(&instructions));
        let fit = |rule| Some((rule, subject.fit(rule, value)?));
        let (rule, found) = if !together {
            candidates.find_map(fit)?
        } else if lanes[0] == value {
            let suits_all =
                |rule: &&Identity| lanes.iter().all(|&lane| subject.fit(rule, lane).is_some());
            fit(*chosen.entry(instructions.id(value)).or_insert(candidates.find(suits_all)?))?
        } else {
            fit(*chosen.get(&instructions.id(value))?)?
        };
        rules::rewrite(editor, rule, value, &found, nodes)
    })
}
