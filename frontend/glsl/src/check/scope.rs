//! What names mean.

use rustc_hash::FxHashMap;
use tilepipe_ir::Stage;

use super::Checker;
use super::precision::Defaults;
use crate::diagnostic::{Diagnostic, Location, Result, bail};
use crate::preprocess::{Dialect, Token};
use crate::tree::{Variable, VariableId};
use crate::types::Type;
use crate::{Extension, Extensions, Version, builtin};

#[derive(Clone)]
pub enum Symbol {
    Variable(VariableId),
    /// A field of an interface block that has no instance name.
    Member(VariableId, usize),
    /// The name of an interface block, which nothing else may have.
    Block,
    Struct(Type),
    /// Never in GLSL 1.10, whose functions have names of their own.
    Function,
}

#[derive(Default)]
pub struct Scope<'a> {
    pub symbols: FxHashMap<&'a str, Symbol>,
    pub precisions: Defaults,
}

impl Scope<'_> {
    pub fn global(stage: Stage, version: Version) -> Self {
        Self { symbols: FxHashMap::default(), precisions: Defaults::predeclared(stage, version) }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = inside(self);
        self.scopes.pop();
        result
    }

    pub(super) fn at_global_scope(&self) -> bool {
        self.scopes.len() == 1
    }

    pub(super) fn innermost(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the global scope is never left")
    }

    /// What the source has declared `name` to be.
    pub(super) fn declared(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.symbols.get(name))
    }

    /// The same, with built-in variables and structs.
    pub(super) fn look_up(&mut self, name: &'a str) -> Option<&Symbol> {
        if name.starts_with("gl_") && self.declared(name).is_none() {
            let (stage, dialect) = (self.module.stage, &self.module.dialect);
            let symbol = match builtin::variable(name, stage, dialect, self.options) {
                Some(variable) => Symbol::Variable(self.add_variable(variable)),
                None => Symbol::Struct(builtin::structure(name, dialect)?),
            };
            self.scopes[0].symbols.insert(name, symbol);
        }
        self.declared(name)
    }

    pub(super) fn look_up_variable(&mut self, name: &'a str, at: Location) -> Result<VariableId> {
        match self.look_up(name) {
            Some(&Symbol::Variable(variable)) => Ok(variable),
            Some(Symbol::Struct(_)) => bail!(at, "`{name}` is a type, not a variable"),
            Some(Symbol::Function) => bail!(at, "`{name}` is a function, not a variable"),
            Some(Symbol::Member(..)) => bail!(at, "`{name}` is a member of a block"),
            Some(Symbol::Block) => bail!(at, "`{name}` is the name of a block, not a variable"),
            None => Err(self.undeclared(name, at)),
        }
    }

    pub(super) fn undeclared(&self, name: &str, location: Location) -> Diagnostic {
        let Dialect { version, .. } = self.module.dialect;
        let exists_with = |extension: &Extension| {
            let mut extensions = Extensions::NONE;
            extensions.set(*extension, extension.extends(version));
            builtin::exists(name, self.module.stage, &Dialect { extensions, ..self.module.dialect })
        };
        location.error(match Extension::ALL.into_iter().filter(exists_with).collect::<Vec<_>>()[..]
        {
            [] => format!("`{name}` is not declared"),
            [extension] => format!("`{name}` needs `#extension {} : enable`", extension.name()),
            _ => format!("`{name}` is a function, not a variable"),
        })
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.module.variables.push(variable);
        VariableId(self.module.variables.len() as u32 - 1)
    }

    pub(super) fn declare(&mut self, name: &Token<'a>, symbol: Symbol) -> Result<()> {
        check_not_reserved(name)?;
        if self.innermost().symbols.insert(name.text, symbol).is_some() {
            bail!(name.location, "`{}` is already declared in this scope", name.text);
        }
        Ok(())
    }
}

pub fn check_not_reserved(name: &Token<'_>) -> Result<()> {
    if name.text.starts_with("gl_") {
        bail!(name.location, "cannot declare `{}`: the prefix `gl_` is reserved", name.text);
    }
    Ok(())
}
