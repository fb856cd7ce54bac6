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
use crate::rules::{self, Matcher, Rule, Table};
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

fn apply(program: &mut Program, table: &Table) -> bool {
    let mut found = false;
    program.body.for_each_value(&mut |value| {
        let mut matcher = Matcher::new(program, table, None);
        found = found || table.candidates(program, value).any(|rule| matcher.matches(rule, value));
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
        let mut matcher = Matcher::new(editor.program, table, Some(&instructions));
        let rule = if !together {
            candidates.find(|rule| matcher.matches(rule, value))?
        } else if lanes[0] == value {
            let suits_all =
                |rule: &&Rule| lanes.iter().rev().all(|&lane| matcher.matches(rule, lane));
            *chosen.entry(instructions.id(value)).or_insert(candidates.find(suits_all)?)
        } else {
            *chosen.get(&instructions.id(value)).filter(|rule| matcher.matches(rule, value))?
        };
        let bindings = matcher.bindings;
        rule.rewrite(editor, value, &bindings, nodes)
    })
}
