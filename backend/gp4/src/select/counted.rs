//! Recognises the loops that `REP` can count by itself.
//!
//! ```text
//! MOV i, 0 / REP / SGE.CC c, i, n / BRK (NE.c) / … / ADD i, i, 1 / ENDREP   →   REP n / … / ENDREP
//! ```

use tilepipe_ir::Opcode as Tgsi;
use tilepipe_opt::ssa::{Block, Jump, Loop, Node, Op, Value};

use super::Selector;
use crate::code::{Term, Type};

pub(super) struct Counted {
    /// The loop runs `limit - first` times, if that is positive.
    limit: Value,
    first: u32,
    /// The node of the body that tests the counter.
    pub test: usize,
    /// The counter's position among the parameters, if nothing else needs it.
    pub idle_counter: Option<usize>,
    /// For each result, the parameter that it is when the count runs out.
    pub results: Vec<usize>,
}

impl Selector<'_> {
    pub(super) fn counted(&self, repeat: &Loop) -> Option<Counted> {
        let (program, nodes) = (self.program, &repeat.body.nodes);
        let is_pure =
            |node: &Node| node.value().is_some_and(|value| program[value].op.is_arithmetic());
        let test = nodes.iter().position(|node| !is_pure(node))?;
        let Node::If(branch) = &nodes[test] else { return None };
        let leaves = branch.arms.iter().position(|arm| arm.exit.jump == Jump::Break)?;
        if !branch.arms[leaves].nodes.is_empty() || branch.arms[1 - leaves] != Block::default() {
            return None;
        }
        let parameter = |value: &Value| repeat.params.iter().position(|param| param == value);
        let results: Vec<_> =
            branch.arms[leaves].exit.values.iter().map(parameter).collect::<Option<_>>()?;

        let (condition, ends_if) = self.without_not(branch.condition, leaves == 0);
        let ending = Op::Alu(if ends_if { Tgsi::Isge } else { Tgsi::Islt });
        let &[counter, limit] = &program[condition].args[..] else { return None };
        let position = parameter(&counter).filter(|_| program[condition].op == ending)?;
        let first = program.bits(repeat.initial[position])?;
        // Any other difference might wrap.
        let span = program
            .bits(limit)
            .and_then(|last| last.cast_signed().checked_sub(first.cast_signed()));
        let is_outside =
            parameter(&limit).is_none() && !nodes[..test].contains(&Node::Value(limit));

        let mut steps = Vec::new();
        repeat.body.for_each_exit(&mut |exit| {
            steps.extend((exit.jump == Jump::Continue).then(|| exit.values[position]));
        });
        let adds_one = |&step: &Value| {
            let is_one = |value| program.bits(value) == Some(1);
            program[step].op == Op::Alu(Tgsi::Uadd)
                && matches!(program[step].args[..], [a, b] if a == counter && is_one(b) || b == counter && is_one(a))
        };
        let are_distinct =
            results.iter().enumerate().all(|(at, result)| !results[..at].contains(result));
        let fits = is_outside
            && (first == 0 || span.is_some())
            && are_distinct
            && steps.iter().all(adds_one);
        let is_idle = self.cover.uses(counter) == 2
            && [condition, branch.condition].iter().all(|&value| self.cover.uses(value) == 1)
            && steps.iter().all(|&step| self.cover.uses(step) as usize == steps.len());
        let idle_counter = (is_idle && !steps.is_empty()).then_some(position);
        fits.then_some(Counted { limit, first, test, idle_counter, results })
    }

    pub(super) fn count(&mut self, counted: &Counted) -> Term {
        match self.program.bits(counted.limit) {
            Some(limit) => Term::literal(limit.wrapping_sub(counted.first)),
            None => self.term(counted.limit, Type::Signed),
        }
    }
}
