//! The rule language: one reader and one matcher, for the optimiser's algebra and for a back end's
//! instruction selection.
//!
//! A rule is one line, `PATTERN -> RESULT`. A pattern is a tree of SSA operations:
//!
//! ```text
//! (op x y)    an operation, named as in the printed IR; both orders are tried if it commutes
//! (op! x y)   the same, if no other instruction reads it
//! (op.f16 x)  the operation with a 16-bit result, which `(op x)` does not match
//! 1.0  1      a float, an integer; -1 is true
//! a … h       variables, which may have a condition:
//!   :lit        a literal
//!   :bool       0 or -1
//!   :f16        of width 16
//!   :pow2       a literal power of two
//!   :divisor    a literal whose reciprocal turns its multiples into whole numbers
//!   :moderate   a literal no greater than 1024 in size
//!   :>=0 :=1 :<=1   so as a real number
//! ```
//!
//! The result is a list of [`Tree`]s over the same variables, and each [`Table`] gives it a meaning
//! of its own. A line that starts with `#` is a comment.

mod matcher;
mod read;
#[cfg(test)]
mod tests;

use tilepipe_ir::Opcode;

pub use self::matcher::{Match, Subject};
pub use self::read::Tree;
use crate::ssa::{Op, Program, Value};

/// One of the letters `a` to `h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(pub(crate) usize);

/// A condition on what a variable matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// `:lit`
    Literal,
    /// `:bool`
    Boolean,
    /// `:f16`
    Half,
    /// `:pow2`
    PowerOfTwo,
    /// `:divisor`
    Divisor,
    /// `:moderate`
    Moderate,
    /// `:>=0`
    NotNegative,
    /// `:=1`
    One,
    /// `:<=1`
    AtMostOne,
}

/// The left side of a rule.
#[derive(Debug)]
pub enum Pattern {
    /// Any value that meets the condition, and the same one wherever the letter occurs.
    Variable(Variable, Option<Guard>),
    /// The literal with these bits.
    Literal(u32),
    /// A value that this operation makes.
    Operation {
        /// The operation.
        op: Op,
        /// Its arguments.
        args: Vec<Pattern>,
        /// Nothing else may read its instruction.
        sole: bool,
    },
}

/// One line of a [`Table`].
#[derive(Debug)]
pub struct Rule<T> {
    /// Counted from 1.
    pub line: u32,
    /// What it matches.
    pub pattern: Pattern,
    /// What the table has made of its right side.
    pub result: T,
    /// What must be among the arguments.
    needs: Marks,
}

/// Rules in the order of their text, found by the operation at their root.
#[derive(Debug)]
pub struct Table<T> {
    by_root: Vec<Vec<Rule<T>>>,
    rootless: Vec<Rule<T>>,
}

/// Why a text is no [`Table`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct RuleError {
    line: u32,
    message: String,
}

/// A small number that tells apart the operations that a pattern can name.
#[inline]
fn kind(op: Op) -> usize {
    // As two lookups, this takes no jump, which the order of a shader's operations would mispredict.
    let first = match op {
        Op::Alu(_) => 0,
        Op::Neg => Opcode::ALL.len(),
        Op::Abs => Opcode::ALL.len() + 1,
        Op::Saturate => Opcode::ALL.len() + 2,
        Op::Const(_) => Opcode::ALL.len() + 3,
        Op::Half(_) => Opcode::ALL.len() + 4,
        _ => 2 * Opcode::ALL.len() + 4,
    };
    first + op.opcode().map_or(0, |opcode| opcode as usize)
}

/// The kinds of some values, and the bits of the literals among them. These sets only rule
/// candidates out, so different members may share a bit.
#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    kinds: u64,
    literals: u64,
}

impl Marks {
    #[inline]
    fn with_kind(self, op: Op) -> Self {
        Self { kinds: self.kinds | 1 << (kind(op) % 64), ..self }
    }

    #[inline]
    fn with(self, op: Op) -> Self {
        let bit = |bits: u32| 1 << (bits.wrapping_add(1).wrapping_mul(0x9e37_79b1) >> 26);
        let literal = if let Op::Const(bits) = op { bit(bits) } else { 0 };
        Self { literals: self.literals | literal, ..self.with_kind(op) }
    }

    /// Adds those of every value that `pattern` matches.
    fn with_pattern(self, pattern: &Pattern) -> Self {
        match *pattern {
            Pattern::Literal(bits) => self.with(Op::Const(bits)),
            _ => pattern.op().map_or(self, |op| self.with_kind(op)),
        }
    }

    #[inline]
    fn holds(self, other: Self) -> bool {
        other.kinds & !self.kinds | other.literals & !self.literals == 0
    }
}

impl<T> Table<T> {
    /// Reads a text, and has `result` give each right side its meaning.
    ///
    /// # Errors
    ///
    /// The first line that is malformed, or that `result` refuses.
    pub fn read(
        text: &str,
        result: impl Fn(&[Tree<'_>]) -> Result<T, String>,
    ) -> Result<Self, RuleError> {
        let by_root = (0..=kind(Op::Phi)).map(|_| Vec::new()).collect();
        let mut table = Self { by_root, rootless: Vec::new() };
        for (line, text) in (1..).zip(text.lines()) {
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let at_line = |message| RuleError { line, message };
            let (pattern, trees) = read::rule(text).map_err(at_line)?;
            let (list, needs) = match &pattern {
                Pattern::Operation { op, args, .. } => (
                    &mut table.by_root[kind(*op)],
                    args.iter().fold(Marks::default(), Marks::with_pattern),
                ),
                _ => (&mut table.rootless, Marks::default()),
            };
            list.push(Rule { line, pattern, result: result(&trees).map_err(at_line)?, needs });
        }
        Ok(table)
    }

    /// Whether any pattern starts with this operation.
    pub fn has_root(&self, op: Op) -> bool {
        !self.by_root[kind(op)].is_empty()
    }

    /// The rules that may match `value`, going by its operation and those of its arguments.
    #[inline]
    pub fn candidates<'a>(
        &'a self,
        program: &Program,
        value: Value,
    ) -> impl Iterator<Item = &'a Rule<T>> + use<'a, T> {
        let def = &program[value];
        let rules = &self.by_root[kind(def.op)];
        let args = if rules.is_empty() { &[] } else { &def.args[..] };
        let present = args.iter().fold(Marks::default(), |set, &arg| set.with(program[arg].op));
        rules.iter().filter(move |rule| present.holds(rule.needs))
    }

    /// The rules whose pattern is no operation. They are never among the candidates.
    pub fn rootless(&self) -> &[Rule<T>] {
        &self.rootless
    }

    #[cfg(test)]
    pub(crate) fn rules(&self) -> impl Iterator<Item = &Rule<T>> {
        self.by_root.iter().flatten().chain(&self.rootless)
    }
}

impl Pattern {
    /// The kind of operation that it alone can match.
    pub(crate) fn op(&self) -> Option<Op> {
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
