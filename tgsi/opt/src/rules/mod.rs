//! Algebraic rules: three tables in text, and what reads and applies them.
//!
//! The top of `exact.rules` explains the notation.

mod matcher;
mod parse;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

pub use matcher::Matcher;
use smallvec::SmallVec;
use tilepipe_ir::{Opcode, ValueType};

use crate::edit::Editor;
use crate::ssa::{Node, Op, Program, Value};

/// The rules that hold for all bits.
pub static EXACT: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("exact.rules"), true));

/// The rules that move a result by a rounding or two.
pub static INEXACT: LazyLock<Table> =
    LazyLock::new(|| Table::new(include_str!("inexact.rules"), false));

/// The other rules that hold for real numbers.
pub static BOLD: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("bold.rules"), false));

/// The value of each variable, from `a` to `h`.
pub type Bindings = [Option<Value>; 8];

/// A condition on what a variable matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Guard {
    Literal,
    Boolean,
    PowerOfTwo,
    Divisor,
    Moderate,
    NotNegative,
    One,
    AtMostOne,
}

#[derive(Debug)]
enum Pattern {
    Variable(usize, Option<Guard>),
    Literal(u32),
    Operation {
        op: Op,
        args: Vec<Pattern>,
        /// Nothing else may read its instruction.
        sole: bool,
    },
}

#[derive(Debug)]
pub struct Rule {
    /// Its line in its table.
    line: u32,
    before: Pattern,
    after: Pattern,
    /// The [`kind`]s that must be among the arguments.
    needs: u128,
}

pub struct Table {
    /// By the [`kind`] of their outermost operation.
    rules: Vec<Vec<Rule>>,
    /// Whether they may rewrite precise values.
    exact: bool,
}

/// Whether a rule must suit every lane of an instruction with this operation. Booleans, integers
/// and modifiers mostly end up as scalars or as nothing, and are simplified lane by lane.
pub fn keeps_lanes_together(op: Op) -> bool {
    matches!(op, Op::Alu(opcode) if opcode.info().result != Some(ValueType::Int))
}

/// A number below 128 that tells apart the operations that a pattern can name.
fn kind(op: Op) -> usize {
    match op {
        Op::Alu(opcode) => opcode as usize,
        Op::Neg => Opcode::ALL.len(),
        Op::Abs => Opcode::ALL.len() + 1,
        Op::Saturate => Opcode::ALL.len() + 2,
        Op::Const(_) => Opcode::ALL.len() + 3,
        _ => Opcode::ALL.len() + 4,
    }
}

impl Table {
    /// # Panics
    ///
    /// If a rule is malformed.
    fn new(text: &str, exact: bool) -> Self {
        let mut rules: Vec<Vec<Rule>> = (0..=kind(Op::Phi)).map(|_| Vec::new()).collect();
        for (line, text) in (1..).zip(text.lines()) {
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let (before, after) = parse::rule(text).unwrap_or_else(|why| panic!("{text}: {why}"));
            let Pattern::Operation { op, args, .. } = &before else {
                panic!("{text}: a rule starts with an operation");
            };
            let needs = args.iter().filter_map(Pattern::op).fold(0, |set, op| set | 1 << kind(op));
            rules[kind(*op)].push(Rule { line, before, after, needs });
        }
        Self { rules, exact }
    }

    /// The rules that may match `value`, going by its operation and those of its arguments.
    pub fn candidates<'a>(
        &'a self,
        program: &Program,
        value: Value,
    ) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let def = &program[value];
        let kinds = def.args.iter().fold(0u128, |set, &arg| set | 1 << kind(program[arg].op));
        self.rules[kind(def.op)].iter().filter(move |rule| rule.needs & !kinds == 0)
    }
}

impl Pattern {
    /// The kind of operation that it alone can match.
    fn op(&self) -> Option<Op> {
        use Guard::*;
        match self {
            Self::Operation { op, .. } => Some(*op),
            Self::Literal(_) => Some(Op::Const(0)),
            Self::Variable(_, Some(Literal | PowerOfTwo | Divisor | Moderate)) => {
                Some(Op::Const(0))
            }
            Self::Variable(..) => None,
        }
    }
}

impl Rule {
    /// Rewrites `value`, which has matched: in place, or by giving the value that stands for it.
    pub fn rewrite(
        &self,
        editor: &mut Editor<'_>,
        value: Value,
        bindings: &Bindings,
        nodes: &mut Vec<Node>,
    ) -> Option<Value> {
        let mut builder = Builder { editor, value, bindings, nodes, step: self.line << 8 };
        let Pattern::Operation { op, args, .. } = &self.after else {
            return Some(builder.build(&self.after));
        };
        let args = builder.build_all(args);
        let literal = editor.program.fold(*op, &args);
        if literal.is_none() {
            editor.redefine(value, *op, &args);
        }
        literal
    }
}

struct Builder<'a, 'b> {
    editor: &'a mut Editor<'b>,
    value: Value,
    bindings: &'a Bindings,
    nodes: &'a mut Vec<Node>,
    step: u32,
}

impl Builder<'_, '_> {
    fn build(&mut self, pattern: &Pattern) -> Value {
        match pattern {
            Pattern::Variable(index, _) => self.bindings[*index].expect("the left side binds it"),
            Pattern::Literal(bits) => self.editor.program.constant(*bits),
            Pattern::Operation { op, args, .. } => {
                let args = self.build_all(args);
                self.step += 1;
                let origin = self.editor.step_of(self.value, self.step);
                self.editor.build(self.nodes, *op, &args, origin)
            }
        }
    }

    fn build_all(&mut self, patterns: &[Pattern]) -> SmallVec<[Value; 8]> {
        patterns.iter().map(|pattern| self.build(pattern)).collect()
    }
}
