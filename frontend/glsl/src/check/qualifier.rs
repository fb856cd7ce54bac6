//! Qualifiers: their order, and where each may stand.

use super::Checker;
use crate::diagnostic::{Result, bail};
use crate::preprocess::Token;
use crate::syntax::{Children, Nodes, Rule};
use crate::tree::{Direction, Storage};
use crate::types::Precision;

/// What is being declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Global,
    Local,
    Parameter,
    Field,
    Result,
}

impl Subject {
    fn allows(self, qualifier: &str) -> bool {
        match qualifier {
            "lowp" | "mediump" | "highp" => true,
            "const" => matches!(self, Self::Global | Self::Local | Self::Parameter),
            "in" | "out" | "inout" => self == Self::Parameter,
            _ => self == Self::Global,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Global => "a global variable",
            Self::Local => "a local variable",
            Self::Parameter => "a parameter",
            Self::Field => "a field",
            Self::Result => "a function's result",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Qualifiers {
    pub invariant: bool,
    pub centroid: bool,
    pub storage: Storage,
    pub direction: Direction,
    pub precision: Option<Precision>,
}

impl Qualifiers {
    fn add(&mut self, word: &str) {
        match word {
            "invariant" => self.invariant = true,
            "centroid" => self.centroid = true,
            "const" => self.storage = Storage::Const,
            "attribute" => self.storage = Storage::Attribute,
            "uniform" => self.storage = Storage::Uniform,
            "varying" => self.storage = Storage::Varying,
            "in" => self.direction = Direction::In,
            "out" => self.direction = Direction::Out,
            "inout" => self.direction = Direction::InOut,
            _ => self.precision = Precision::named(word),
        }
    }
}

/// Qualifiers come in ascending rank, so at most one of each.
fn rank(word: &str) -> u8 {
    match word {
        "invariant" => 0,
        "centroid" => 1,
        "const" | "attribute" | "uniform" | "varying" => 2,
        "in" | "out" | "inout" => 3,
        _ => 4,
    }
}

impl<'a> Checker<'a> {
    /// Reads the qualifiers at the front of `nodes`.
    pub(super) fn qualifiers(&self, nodes: &mut Nodes<'a>, subject: Subject) -> Result<Qualifiers> {
        let mut all = Qualifiers {
            invariant: false,
            centroid: false,
            storage: Storage::Plain,
            direction: Direction::In,
            precision: None,
        };
        let mut previous: Option<&Token<'_>> = None;
        while let Some(node) = nodes.optional(Rule::qualifier) {
            let token @ &Token { text, location, .. } = self.token(&node);
            if !subject.allows(text) {
                bail!(location, "{} cannot be `{text}`", subject.description());
            }
            if let Some(previous) = previous.filter(|previous| rank(previous.text) >= rank(text)) {
                bail!(location, "`{text}` cannot follow `{}`", previous.text);
            }
            all.add(text);
            previous = Some(token);
        }
        let Some(last) = previous else { return Ok(all) };
        if (all.invariant || all.centroid) && all.storage != Storage::Varying {
            bail!(last.location, "only a varying can be declared `invariant` or `centroid`");
        }
        if all.storage == Storage::Const && all.direction != Direction::In {
            bail!(last.location, "an `out` or `inout` parameter cannot be `const`");
        }
        Ok(all)
    }
}
