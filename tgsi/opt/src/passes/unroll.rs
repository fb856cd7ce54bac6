//! Unrolls the loops that end after a known, small number of iterations.
//!
//! ```text
//! loop (%0) from (0) { if (isge %0, 2) { break } / f(%0) / continue (uadd %0, 1) }   →   f(0) / f(1)
//! ```
//!
//! The count comes from running the loop on what is constant, so any form of counter will do. The
//! copies go into a loop that never goes round, which keeps breaks that depend on data.

use crate::analysis::{Constants, Known};
use crate::edit::{self, Copier, Editor};
use crate::ssa::{Block, Exit, Jump, Loop, Node, Op, Program};

/// The most iterations, and the most work that they may leave, by [`Op::cost`].
const MAX_ITERATIONS: usize = 256;
const MAX_WORK: usize = 1024;

/// The most iterations if data may end the loop early. Each then keeps a branch, so more pay only
/// where they take an array out of memory.
const MAX_UNCERTAIN_ITERATIONS: usize = 3;
const MAX_UNCERTAIN_ARRAY_ITERATIONS: usize = 9;

/// The most continues in the body, as each nests the rest deeper.
const MAX_CONTINUES: usize = 5;

pub fn run(program: &mut Program) -> bool {
    if !program.has_loop() {
        return false;
    }
    let mut constants = Constants::new(program, Known::Varies);
    edit::nodes(program, |editor, mut node, _| {
        if let Node::Loop(repeat) = &mut node
            && let Some(iterations) = count(editor.program, repeat, &mut constants)
        {
            unroll(editor, repeat, iterations);
        }
        Some(node)
    })
}

/// How often the body is entered at most, if the loop is worth unrolling.
fn count(program: &mut Program, repeat: &Loop, constants: &mut Constants) -> Option<usize> {
    if !(1..=MAX_CONTINUES).contains(&repeat.body.count_exits(Jump::Continue)) {
        return None;
    }
    let (mut size, mut max_uncertain) = (1, MAX_UNCERTAIN_ITERATIONS);
    repeat.body.for_each_node(&mut |node| {
        size += node.results().len().max(1);
        if node.value().is_some_and(|value| matches!(program[value].op, Op::Load(_) | Op::Store(_)))
        {
            max_uncertain = MAX_UNCERTAIN_ARRAY_ITERATIONS;
        }
    });
    let literal = |&value| program.bits(value).map_or(Known::Varies, Known::Bits);
    let mut params: Vec<_> = repeat.initial.iter().map(literal).collect();
    let mut limit = MAX_ITERATIONS.min(program.growth_left / size);
    (constants.work, constants.steps) = (Some(0), MAX_ITERATIONS);
    for iteration in 1.. {
        if iteration > limit || constants.work > Some(MAX_WORK) {
            break;
        }
        let jumps = constants.pass(program, &repeat.body, &repeat.params, &params);
        let Some(next) = jumps.continues else {
            program.growth_left -= iteration * size;
            return Some(iteration);
        };
        if jumps.breaks.is_some() {
            limit = limit.min(max_uncertain);
        }
        if std::mem::replace(&mut params, next) == params {
            break;
        }
    }
    None
}

fn unroll(editor: &mut Editor<'_>, repeat: &mut Loop, iterations: usize) {
    let mut body = std::mem::take(&mut repeat.body);
    let params = std::mem::take(&mut repeat.params);
    edit::merge_jumps(editor, &mut body, Jump::Continue, &params);
    let exit = Exit::new(Jump::Continue, std::mem::take(&mut repeat.initial));
    let mut copies = Block { nodes: Vec::new(), exit };
    for _ in 0..iterations {
        if copies.exit.jump == Jump::Continue {
            let mut copier = Copier::default();
            copier.bind(&params, &copies.exit.values);
            copier.block(editor.program, &body, &mut copies);
        }
    }
    // The last copy is known to break before its end, though copying may not have seen that.
    if copies.exit.jump == Jump::Continue {
        let unused = editor.program.constant(0);
        copies.exit = Exit::new(Jump::Break, vec![unused; repeat.results.len()]);
    }
    repeat.body = copies;
    editor.changed = true;
}
