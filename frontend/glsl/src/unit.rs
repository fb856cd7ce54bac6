//! One compiled source.

use std::sync::Arc;

use tilepipe_ir::Stage;

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::preprocess::{Joined, Pasted};
use crate::syntax::Spelled;
use crate::tree::{Module, Storage};
use crate::types::Type;
use crate::{Options, Varying, Version, check, dump, limits, preprocess};

/// A source that has passed every check short of a link. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Unit(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    module: Module,
    source: String,
    warnings: Diagnostics,
}

impl Unit {
    pub(crate) fn new(module: Module, source: &str, warnings: Vec<Diagnostic>) -> Self {
        Self(Arc::new(Compiled {
            module,
            source: source.to_owned(),
            warnings: Diagnostics(warnings),
        }))
    }

    /// The stage that it was compiled for.
    pub fn stage(&self) -> Stage {
        self.0.module.stage
    }

    /// Its language.
    pub fn version(&self) -> Version {
        self.0.module.dialect.version
    }

    /// Its info log.
    pub fn warnings(&self) -> &Diagnostics {
        &self.0.warnings
    }

    /// The typed syntax tree, one node to a line.
    pub fn dump_ast(&self) -> String {
        dump::dump(&self.0.module)
    }

    /// Whether its code names the global variable `name`, even where that never runs.
    pub fn uses(&self, name: &str) -> bool {
        self.0.module.variables.iter().any(|it| it.global && it.used && it.name == name)
    }

    /// The varyings of numbers that its code names.
    pub fn varyings(&self) -> impl Iterator<Item = Varying> {
        let variables = self.0.module.variables.iter();
        variables.filter(|it| it.storage == Storage::Varying && it.used).filter_map(|it| {
            let array_len = match it.ty {
                Type::Array(_, len) => len.or(Some(it.reach.max(1))),
                _ => None,
            };
            Some(Varying { name: it.name.clone(), ty: it.ty.element().numeric()?, array_len })
        })
    }

    pub(crate) fn module(&self) -> &Module {
        &self.0.module
    }

    pub(crate) fn source(&self) -> &str {
        &self.0.source
    }
}

/// Preprocesses, parses and checks `source`. On failure, the result holds its warnings too.
pub fn compile(source: &str, stage: Stage, options: &Options) -> Result<Unit, Diagnostics> {
    let mut log = Vec::new();
    match limits::recurse(|| analyze(source, stage, options, &mut log)) {
        Ok(module) => Ok(Unit::new(module, source, log)),
        Err(Diagnostics(errors)) => {
            log.extend(errors);
            Err(Diagnostics(log))
        }
    }
}

fn analyze(
    source: &str,
    stage: Stage,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Module, Diagnostics> {
    if source.len() > limits::SOURCE_BYTES {
        let start = Location { line: 1, column: 1, ..Location::default() };
        let message = format!("the source is longer than {} bytes", limits::SOURCE_BYTES);
        return Err(start.error(message).into());
    }
    let (joined, pasted) = (Joined::new(source), Pasted::default());
    let preprocessed = preprocess::preprocess(&joined, &pasted, stage, options, warnings)?;
    let spelled = Spelled::new(&preprocessed)?;
    let declarations = spelled.parse()?;
    check::check(&spelled, declarations, stage, preprocessed.dialect, options).map_err(Diagnostics)
}
