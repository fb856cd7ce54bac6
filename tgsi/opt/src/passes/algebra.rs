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
use crate::ssa::Program;

pub fn exact(program: &mut Program) -> bool {
    apply(program, &rules::EXACT)
}

pub fn inexact(program: &mut Program) -> bool {
    apply(program, &rules::INEXACT)
}

pub fn bold(program: &mut Program) -> bool {
    apply(program, &rules::BOLD)
}

fn apply(program: &mut Program, algebra: &Algebra) -> bool {
    let (table, subject, mut found) = (&algebra.table, algebra.subject(program, None), false);
    program.body.for_each_value(&mut |value| {
        let fits = |rule| subject.fit(rule, value).is_some();
        found = found || table.candidates(program, value).any(fits);
    });
    if !found {
        return false;
    }
    let instructions = Instructions::new(program);
    // The rule that the first lane of each instruction chose for all.
    let mut chosen = FxHashMap::default();
    edit::values(program, |editor, value, nodes| {
        let mut candidates = table.candidates(editor.program, value).peekable();
        candidates.peek()?;
        let lanes = instructions.lanes(value);
        let together = lanes.len() > 1 && rules::keeps_lanes_together(editor.program[value].op);
        if together && lanes[0] == value {
            for &lane in lanes {
                let args = editor.program[lane].args.iter().map(|&arg| editor.resolve(arg));
                editor.program[lane].args = args.collect();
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
