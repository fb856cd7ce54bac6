//! Qualifiers: their order, and where each may stand.

use tilepipe_ir::Stage;

use super::Checker;
use super::layout::Layout;
use crate::Extension;
use crate::diagnostic::{Location, Result, bail};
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
    /// That of an interface block.
    Member,
    Result,
}

impl Subject {
    fn description(self) -> &'static str {
        match self {
            Self::Global => "a global variable",
            Self::Local => "a local variable",
            Self::Parameter => "a parameter",
            Self::Field => "a field",
            Self::Member => "a block's member",
            Self::Result => "a function's result",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Qualifiers {
    pub invariant: bool,
    pub centroid: bool,
    pub flat: bool,
    smooth: bool,
    pub layout: Option<Layout>,
    pub storage: Storage,
    pub direction: Direction,
    pub precision: Option<Precision>,
}

impl Qualifiers {
    const NONE: Self = Self {
        invariant: false,
        centroid: false,
        flat: false,
        smooth: false,
        layout: None,
        storage: Storage::Plain,
        direction: Direction::In,
        precision: None,
    };

    fn add(&mut self, word: &str) {
        match word {
            "invariant" => self.invariant = true,
            "centroid" => self.centroid = true,
            "flat" => self.flat = true,
            "smooth" => self.smooth = true,
            "const" => self.storage = Storage::Const,
            "attribute" => self.storage = Storage::Attribute,
            "uniform" => self.storage = Storage::Uniform,
            "varying" => self.storage = Storage::Varying,
            "__pixel_localEXT" => self.storage = Storage::PixelLocal(Direction::InOut),
            "__pixel_local_inEXT" => self.storage = Storage::PixelLocal(Direction::In),
            "__pixel_local_outEXT" => self.storage = Storage::PixelLocal(Direction::Out),
            "in" => self.direction = Direction::In,
            "out" => self.direction = Direction::Out,
            "inout" => self.direction = Direction::InOut,
            _ => self.precision = Precision::named(word),
        }
    }
}

/// Qualifiers come in ascending rank, so at most one of each.
fn rank(word: &str, subject: Subject) -> u8 {
    match word {
        "invariant" | "layout" => 0,
        "flat" | "smooth" => 1,
        "centroid" => 2,
        "in" | "out" | "inout" if subject == Subject::Parameter => 4,
        "lowp" | "mediump" | "highp" => 5,
        _ => 3,
    }
}

impl<'a> Checker<'a> {
    /// Reads the qualifiers at the front of `nodes`.
    pub(super) fn qualifiers(&self, nodes: &mut Nodes<'a>, subject: Subject) -> Result<Qualifiers> {
        let mut all = Qualifiers::NONE;
        let mut previous: Option<&Token<'_>> = None;
        while let Some(node) = nodes.optional(Rule::qualifier) {
            let token @ &Token { text, location, .. } = self.token(&node);
            if !self.allows(subject, text) {
                bail!(location, "{} cannot be `{text}`", subject.description());
            }
            if let Some(previous) =
                previous.filter(|p| rank(p.text, subject) >= rank(text, subject))
            {
                bail!(location, "`{text}` cannot follow `{}`", previous.text);
            }
            match (text, subject) {
                ("layout", _) => all.layout = Some(self.layout(node)?),
                ("in" | "out" | "inout", Subject::Global) => all.storage = self.port(token)?,
                _ => all.add(text),
            }
            previous = Some(token);
        }
        previous.map_or(Ok(()), |last| self.check_combination(&all, last.location))?;
        Ok(all)
    }

    fn allows(&self, subject: Subject, qualifier: &str) -> bool {
        use Subject::{Global, Local, Member, Parameter};
        match qualifier {
            "lowp" | "mediump" | "highp" => true,
            "const" => matches!(subject, Global | Local | Parameter),
            "in" | "out" | "inout" => subject == Parameter || subject == Global && self.is_es300(),
            "invariant" | "centroid" | "flat" | "smooth" | "attribute" | "varying" => {
                subject == Global
            }
            _ => matches!(subject, Global | Member),
        }
    }

    /// What a global `in`, `out` or `inout` declares.
    fn port(&self, word: &Token<'_>) -> Result<Storage> {
        let fetch = Extension::FramebufferFetch;
        Ok(match (word.text, self.module.stage) {
            ("in", Stage::Vertex) => Storage::Attribute,
            ("out", Stage::Vertex) | ("in", Stage::Fragment) => Storage::Varying,
            ("out", Stage::Fragment) => Storage::Output(Direction::Out),
            (_, Stage::Vertex) => bail!(word.location, "a vertex shader has no `inout` globals"),
            _ if self.module.dialect.extensions.contains(fetch) => {
                Storage::Output(Direction::InOut)
            }
            _ => bail!(word.location, "a global `inout` needs `{}`", fetch.name()),
        })
    }

    /// Whether `invariant` applies to variables of `storage`.
    pub(super) fn can_be_invariant(&self, storage: Storage) -> bool {
        match storage {
            Storage::Varying => !self.is_es300() || self.module.stage == Stage::Vertex,
            Storage::Special(special) => !(self.is_es300() && special.is_input()),
            Storage::Output(_) => true,
            Storage::Plain
            | Storage::Const
            | Storage::Uniform
            | Storage::Attribute
            | Storage::Block
            | Storage::PixelLocal(_) => false,
        }
    }

    fn check_combination(&self, all: &Qualifiers, location: Location) -> Result<()> {
        let varies = all.storage == Storage::Varying;
        if !self.is_es300() && (all.invariant || all.centroid) && !varies {
            bail!(location, "only a varying can be declared `invariant` or `centroid`");
        } else if all.invariant && !self.can_be_invariant(all.storage) {
            bail!(location, "only an output can be declared `invariant`");
        } else if (all.centroid || all.flat || all.smooth) && !varies {
            bail!(
                location,
                "only a vertex output or fragment input can be `flat`, `smooth` or `centroid`"
            );
        } else if all.storage == Storage::Const && all.direction != Direction::In {
            bail!(location, "an `out` or `inout` parameter cannot be `const`");
        } else if matches!(all.storage, Storage::PixelLocal(_))
            && self.module.stage == Stage::Vertex
        {
            bail!(location, "only a fragment shader has pixel local storage");
        }
        Ok(())
    }
}
