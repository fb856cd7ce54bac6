//! `switch`, which becomes `if`s, so that `continue` and `return` within it need nothing new.
//!
//! If each section ends in its only `break`, they are the arms of one chain. Otherwise a flag says
//! whether the statements run:
//!
//! ```text
//! case 1: a;                    runs = x == 1;          if (runs) a;
//! case 2: if (c) break; b;      runs = runs || x == 2;  if (runs) { if (c) runs = false; }
//!                                                       if (runs) b;
//! ```

use std::mem;

use rustc_hash::FxHashSet;

use super::Checker;
use crate::diagnostic::{Location, Result, bail};
use crate::emit::{BinaryOperator, Operand};
use crate::limits::recurse;
use crate::syntax::{Children, Node, Nodes, Rule};
use crate::tree::{Block, ExpressionId, Returns, StatementKind, Storage, Variable, VariableId};

/// Labels, and the statements up to the next label.
#[derive(Default)]
struct Section {
    /// Whether the selector equals one of its `case`s.
    test: Option<ExpressionId>,
    is_default: bool,
    body: Block,
}

impl<'a> Checker<'a> {
    pub(super) fn switch(&mut self, node: Node<'a>, out: &mut Block) -> Result<()> {
        let at = self.location(&node);
        let mut parts = node.into_inner();
        let value = self.expression(parts.required())?;
        if !self.module[value].ty.is_integer() {
            bail!(at, "`switch` takes an `int` or a `uint`, not a `{}`", self.module[value].ty);
        }
        let selector = self.hidden_variable("switch", value);
        out.push(at.line, StatementKind::Declare(selector, Some(value)));
        self.switch_depth += 1;
        let sections = self.sections(parts, selector);
        self.switch_depth -= 1;
        let sections = sections?;
        let others = &sections[..sections.len().saturating_sub(1)];
        if others.iter().all(|section| never_falls_through(&section.body))
            && !sections.iter().any(|section| breaks_early(&section.body))
        {
            out.push(at.line, chain(sections));
            return Ok(());
        }
        self.flagged_sections(sections, at, out)
    }

    /// A variable for `value`, which no name stands for.
    pub(super) fn hidden_variable(&mut self, name: &str, value: ExpressionId) -> VariableId {
        let value = &self.module[value];
        let variable = Variable::new(name, value.ty.clone(), Storage::Plain);
        self.add_variable(Variable {
            precision: value.precision.or(variable.precision),
            ..variable
        })
    }

    fn sections(&mut self, nodes: Nodes<'a>, selector: VariableId) -> Result<Vec<Section>> {
        let (mut sections, mut seen) = (Vec::<Section>::new(), FxHashSet::default());
        // The label that still waits for a statement.
        let mut open = None;
        for node in nodes {
            let at = self.location(&node);
            let is_label = node.as_rule() == Rule::label;
            if is_label && open.is_none() {
                sections.push(Section::default());
            }
            let Some(section) = sections.last_mut() else {
                bail!(at, "a statement cannot come before the first label");
            };
            open = is_label.then_some(at);
            if is_label {
                self.label(node, selector, section, &mut seen)?;
            } else {
                recurse(|| self.statement(node, &mut section.body))?;
            }
        }
        open.map_or(Ok(sections), |at| Err(at.error("a statement must follow the last label")))
    }

    /// `seen` holds the values of the earlier labels, with `None` for `default`.
    fn label(
        &mut self,
        node: Node<'a>,
        selector: VariableId,
        section: &mut Section,
        seen: &mut FxHashSet<Option<i64>>,
    ) -> Result<()> {
        let at = self.location(&node);
        let Some(value) = node.into_inner().next() else {
            section.is_default = true;
            return if seen.insert(None) { Ok(()) } else { Err(at.error("`default` comes twice")) };
        };
        let (value, ty) = (self.expression(value)?, &self.module[selector].ty);
        let Some(number) = self.constant_integer(value).filter(|_| self.module[value].ty == *ty)
        else {
            bail!(at, "this `case` needs a constant `{ty}`");
        };
        if !seen.insert(Some(number)) {
            bail!(at, "`case {number}` comes twice");
        }
        let selector = self.variable(selector, at)?;
        let equal = self.binary(BinaryOperator::Equal, selector, value, at)?;
        section.test = Some(self.either(section.test, equal, at)?);
        Ok(())
    }

    fn either(
        &mut self,
        a: Option<ExpressionId>,
        b: ExpressionId,
        at: Location,
    ) -> Result<ExpressionId> {
        a.map_or(Ok(b), |a| self.binary(BinaryOperator::Or, a, b, at))
    }

    fn flagged_sections(
        &mut self,
        sections: Vec<Section>,
        at: Location,
        out: &mut Block,
    ) -> Result<()> {
        let no = self.scalar(Operand::bool(false), at)?;
        let flag = self.hidden_variable("case", no);
        out.push(at.line, StatementKind::Declare(flag, Some(no)));
        let runs = self.variable(flag, at)?;
        let stop = self.assignment(None, runs, no, at)?;
        let mut any_other = no;
        for test in sections.iter().filter(|section| !section.is_default).filter_map(|s| s.test) {
            any_other = self.either(Some(any_other), test, at)?;
        }
        let no_other = self.binary(BinaryOperator::Equal, any_other, no, at)?;
        for Section { test, is_default, body } in sections {
            let enters = test.filter(|_| !is_default).unwrap_or(no_other);
            let enters_or_falls = self.either(Some(runs), enters, at)?;
            let update = self.assignment(None, runs, enters_or_falls, at)?;
            out.push(at.line, StatementKind::Evaluate(update));
            Flag { runs, stop, line: at.line }.guard(body, out);
        }
        Ok(())
    }
}

fn never_falls_through(body: &Block) -> bool {
    let last = body.statements.last().map(|statement| &statement.kind);
    body.returns == Returns::Always
        || matches!(last, Some(StatementKind::Break | StatementKind::Continue))
}

/// Whether it has a `break` other than as its last statement.
fn breaks_early(body: &Block) -> bool {
    let mut kinds = body.statements.iter().rev().map(|statement| &statement.kind).peekable();
    kinds.next_if(|last| matches!(last, StatementKind::Break));
    kinds.any(may_break)
}

/// A `break` within a loop is that loop's, and those of an inner `switch` are gone by now.
fn may_break(kind: &StatementKind) -> bool {
    match kind {
        StatementKind::Break => true,
        StatementKind::If(arms, otherwise) => {
            let blocks = arms.iter().map(|(_, arm)| arm).chain([otherwise]);
            recurse(|| blocks.flat_map(|block| &block.statements).any(|s| may_break(&s.kind)))
        }
        _ => false,
    }
}

fn chain(sections: Vec<Section>) -> StatementKind {
    let (mut arms, mut otherwise) = (Vec::new(), Block::default());
    for Section { test, is_default, mut body } in sections {
        body.statements.pop_if(|last| matches!(last.kind, StatementKind::Break));
        match test.filter(|_| !is_default) {
            Some(test) => arms.push((test, body)),
            None => otherwise = body,
        }
    }
    StatementKind::If(arms, otherwise)
}

#[derive(Clone, Copy)]
struct Flag {
    /// Reads it.
    runs: ExpressionId,
    /// Clears it.
    stop: ExpressionId,
    line: u32,
}

impl Flag {
    /// Appends `body` so that it runs only while the flag is set.
    fn guard(self, body: Block, out: &mut Block) {
        for piece in self.pieces(body) {
            out.push(self.line, StatementKind::If(vec![(self.runs, piece)], Block::default()));
        }
    }

    /// Cuts `body` after each statement that may `break`, and makes that clear the flag instead.
    fn pieces(self, body: Block) -> Vec<Block> {
        let (mut pieces, mut piece) = (Vec::new(), Block::default());
        for statement in body.statements {
            let cuts = may_break(&statement.kind);
            let kind = match statement.kind {
                StatementKind::Break => StatementKind::Evaluate(self.stop),
                StatementKind::If(arms, otherwise) if cuts => recurse(|| {
                    let arms = arms.into_iter().map(|(test, arm)| (test, self.entered(arm)));
                    StatementKind::If(arms.collect(), self.entered(otherwise))
                }),
                other => other,
            };
            piece.push(statement.line, kind);
            pieces.extend(cuts.then(|| mem::take(&mut piece)));
        }
        pieces.extend((!piece.statements.is_empty()).then_some(piece));
        pieces
    }

    /// As [`Self::guard`], where the flag is known to be set at the start.
    fn entered(self, body: Block) -> Block {
        let mut pieces = self.pieces(body).into_iter();
        let mut first = pieces.next().unwrap_or_default();
        for piece in pieces {
            first.push(self.line, StatementKind::If(vec![(self.runs, piece)], Block::default()));
        }
        first
    }
}
