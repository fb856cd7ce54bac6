//! Algebraic rules: three tables in the language of [`crate::pattern`], whose results are SSA too.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use smallvec::SmallVec;
use tilepipe_ir::ValueType;

use crate::analysis::Instructions;
use crate::edit::Editor;
use crate::pattern::{Match, Pattern, Rule, Subject, Table, Tree};
use crate::ssa::{Node, Op, Program, Value};

/// The rules that hold for all bits.
pub static EXACT: LazyLock<Algebra> =
    LazyLock::new(|| Algebra::new(include_str!("exact.rules"), true));

/// The rules that move a result by a rounding or two.
pub static INEXACT: LazyLock<Algebra> =
    LazyLock::new(|| Algebra::new(include_str!("inexact.rules"), false));

/// The other rules that hold for real numbers.
pub static BOLD: LazyLock<Algebra> =
    LazyLock::new(|| Algebra::new(include_str!("bold.rules"), false));

pub type Identity = Rule<Pattern>;

pub struct Algebra {
    pub table: Table<Pattern>,
    /// Whether its rules may rewrite precise values.
    exact: bool,
}

/// A program as the rules of one table see it.
pub struct Rewritable<'a> {
    program: &'a Program,
    exact: bool,
    /// Without them, every instruction is taken to have one reader.
    instructions: Option<&'a Instructions>,
}

/// Whether a rule must suit every lane of an instruction with this operation. Booleans, integers
/// and modifiers mostly end up as scalars or as nothing, and are simplified lane by lane.
pub fn keeps_lanes_together(op: Op) -> bool {
    op.opcode().is_some_and(|opcode| opcode.info().result != Some(ValueType::Int))
}

impl Algebra {
    /// # Panics
    ///
    /// If a rule is malformed.
    fn new(text: &str, exact: bool) -> Self {
        let result = |trees: &[Tree<'_>]| match trees {
            [tree] => Pattern::new(tree),
            _ => Err("an identity has one result".into()),
        };
        let table = Table::read(text, result).unwrap_or_else(|error| panic!("{error}"));
        assert!(table.rootless().is_empty(), "an identity starts with an operation");
        Self { table, exact }
    }

    pub fn subject<'a>(
        &self,
        program: &'a Program,
        instructions: Option<&'a Instructions>,
    ) -> Rewritable<'a> {
        Rewritable { program, exact: self.exact, instructions }
    }
}

impl Rewritable<'_> {
    #[inline]
    pub fn fit(&self, rule: &Identity, value: Value) -> Option<Match> {
        rule.pattern.find(self, value, |_| true)
    }
}

impl Subject for Rewritable<'_> {
    fn program(&self) -> &Program {
        self.program
    }

    fn may_cover(&self, _: Value, value: Value) -> bool {
        self.exact || !self.program[value].origin.precise
    }

    fn has_one_reader(&self, value: Value) -> bool {
        self.instructions.is_none_or(|known| known.has_one_reader(value))
    }
}

/// Rewrites `value`, which has matched: in place, or by giving the value that stands for it.
pub fn rewrite(
    editor: &mut Editor<'_>,
    rule: &Identity,
    value: Value,
    found: &Match,
    nodes: &mut Vec<Node>,
) -> Option<Value> {
    let mut builder = Builder { editor, value, found, nodes, step: rule.line << 8 };
    let Pattern::Operation { op, args, .. } = &rule.result else {
        return Some(builder.build(&rule.result));
    };
    let args = builder.build_all(args);
    let literal = editor.program.fold(*op, &args);
    if literal.is_none() {
        // A negation or a select has no precision, so the comparison that it takes in says it.
        let def = &editor.program[value];
        if !reads_floats(def.op) && reads_floats(*op) {
            editor.program[value].origin.relaxed = editor.program[def.args[0]].origin.relaxed;
        }
        editor.redefine(value, *op, &args);
    }
    literal
}

fn reads_floats(op: Op) -> bool {
    op.opcode().is_none_or(|opcode| opcode.info().sources[0] != ValueType::Int)
}

struct Builder<'a, 'b> {
    editor: &'a mut Editor<'b>,
    value: Value,
    found: &'a Match,
    nodes: &'a mut Vec<Node>,
    step: u32,
}

impl Builder<'_, '_> {
    fn build(&mut self, pattern: &Pattern) -> Value {
        match pattern {
            Pattern::Variable(variable, _) => self.found[*variable],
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
