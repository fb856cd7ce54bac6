//! Matches a pattern, trying both orders of each operation that commutes.

use std::ops::Index;

use smallvec::SmallVec;
use tilepipe_ir::Width;

use super::{Guard, Pattern, Variable};
use crate::analysis::range;
use crate::ssa::{Op, Program, Value};

/// A program, and what the user of a table knows and allows in it.
pub trait Subject {
    /// The program.
    fn program(&self) -> &Program;

    /// Whether a pattern at `root` may take in the operation that makes `value`.
    fn may_cover(&self, root: Value, value: Value) -> bool;

    /// What `(op! …)` asks.
    fn has_one_reader(&self, value: Value) -> bool;

    /// What `:bool` asks.
    fn is_boolean(&self, value: Value) -> bool {
        self.program().is_boolean(value)
    }

    /// Whether an operation that commutes is worth trying in its other order too.
    fn tries_both_orders(&self, _op: Op, _args: &[Pattern]) -> bool {
        true
    }
}

/// One way in which a pattern fits. Index it with a [`Variable`] of the pattern.
#[derive(Clone, Debug, Default)]
pub struct Match {
    bindings: [Option<Value>; 8],
    covered: SmallVec<[Value; 8]>,
}

impl Match {
    /// The values that the pattern's operations matched.
    pub fn covered(&self) -> &[Value] {
        &self.covered
    }
}

impl Index<Variable> for Match {
    type Output = Value;

    fn index(&self, variable: Variable) -> &Value {
        self.bindings[variable.0].as_ref().expect("the reader has checked that it is bound")
    }
}

impl Pattern {
    /// The first way in which it fits at `root` that `accept` takes. The written order comes before
    /// the swapped one, and an outer or earlier operation changes its order last.
    #[inline]
    pub fn find(
        &self,
        subject: &impl Subject,
        root: Value,
        accept: impl FnMut(&Match) -> bool,
    ) -> Option<Match> {
        if !self.has_shape(subject.program(), root) {
            return None;
        }
        let mut search = Search { subject, root, accept, found: Match::default() };
        let goal = Goal { patterns: std::slice::from_ref(self), values: &[root], outer: None };
        search.reach(goal).then_some(search.found)
    }

    /// Whether its operations and literals are in place, whatever the variables match. Most tries
    /// end here, which costs far less than a search.
    #[inline]
    fn has_shape(&self, program: &Program, value: Value) -> bool {
        match self {
            Self::Variable(..) => true,
            Self::Literal(bits) => program.bits(value) == Some(*bits),
            Self::Operation { op, args, .. } => {
                program[value].op.is(op) && have_shapes(program, *op, args, &program[value].args)
            }
        }
    }
}

fn have_shapes(program: &Program, op: Op, patterns: &[Pattern], values: &[Value]) -> bool {
    let fits = |pattern: usize, value: usize| patterns[pattern].has_shape(program, values[value]);
    let in_order = |from| (from..patterns.len().min(values.len())).all(|at| fits(at, at));
    if op.commutes() {
        (fits(0, 0) && fits(1, 1) || fits(0, 1) && fits(1, 0)) && in_order(2)
    } else {
        in_order(0)
    }
}

/// What remains to be matched: a list of arguments, and then those of the operations around them.
#[derive(Clone, Copy)]
struct Goal<'a> {
    patterns: &'a [Pattern],
    values: &'a [Value],
    outer: Option<&'a Goal<'a>>,
}

struct Search<'a, S, A> {
    subject: &'a S,
    root: Value,
    accept: A,
    found: Match,
}

impl<S: Subject, A: FnMut(&Match) -> bool> Search<'_, S, A> {
    fn reach(&mut self, goal: Goal<'_>) -> bool {
        let (Some((pattern, patterns)), Some((&value, values))) =
            (goal.patterns.split_first(), goal.values.split_first())
        else {
            return match goal.outer {
                Some(&outer) => self.reach(outer),
                None => (self.accept)(&self.found),
            };
        };
        let (subject, rest) = (self.subject, Goal { patterns, values, ..goal });
        match *pattern {
            Pattern::Literal(bits) => {
                subject.program().bits(value) == Some(bits) && self.reach(rest)
            }
            Pattern::Variable(Variable(index), guard) => {
                let before = self.found.bindings[index].replace(value);
                let reached = before.is_none_or(|bound| bound == value)
                    && guard.is_none_or(|guard| guard.admits(subject, value))
                    && self.reach(rest);
                if !reached {
                    self.found.bindings[index] = before;
                }
                reached
            }
            Pattern::Operation { op, ref args, sole } => {
                let def = &subject.program()[value];
                if !def.op.is(&op)
                    || !subject.may_cover(self.root, value)
                    || sole && !subject.has_one_reader(value)
                {
                    return false;
                }
                let inner = Goal { patterns: args, values: &def.args, outer: Some(&rest) };
                let swapped = || [1, 0, def.args.len() - 1].map(|position| def.args[position]);
                self.found.covered.push(value);
                let reached = self.reach(inner)
                    || op.commutes()
                        && subject.tries_both_orders(op, args)
                        && self.reach(Goal { values: &swapped(), ..inner });
                if !reached {
                    self.found.covered.pop();
                }
                reached
            }
        }
    }
}

impl Guard {
    pub(crate) fn admits(self, subject: &impl Subject, value: Value) -> bool {
        let program = subject.program();
        let literal = program.bits(value).map(f32::from_bits);
        let invertible = literal.filter(|number| number.is_normal() && number.recip().is_normal());
        match self {
            Self::Literal => literal.is_some(),
            Self::Boolean => subject.is_boolean(value),
            Self::Half => program.width(value) == Width::Half,
            Self::PowerOfTwo => invertible.is_some_and(|number| number.to_bits() << 9 == 0),
            Self::Divisor => invertible.is_some_and(|number| {
                number.mul_add(number.recip(), -1.0).abs() <= f32::EPSILON / 4.0
            }),
            Self::Moderate => literal.is_some_and(|number| number.abs() <= 1024.0),
            Self::NotNegative => range(program, value)[0] >= 0.0,
            Self::One => range(program, value) == [1.0; 2],
            Self::AtMostOne => range(program, value)[1] <= 1.0,
        }
    }
}
