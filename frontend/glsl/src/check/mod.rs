//! The checker: from the parse tree to the typed tree, with every error that the specifications
//! ask of a compiler.

mod block;
mod call;
mod constant;
mod constructor;
mod declaration;
mod expression;
mod function;
mod interface;
mod layout;
mod operator;
mod precision;
mod qualifier;
mod scope;
mod statement;
mod switch;
mod target;
mod type_specifier;

use rustc_hash::FxHashMap;
use tilepipe_ir::Stage;

use crate::diagnostic::{Diagnostic, Location, Result, bail};
use crate::emit::Emitter;
use crate::preprocess::{Dialect, Token};
use crate::syntax::{Node, Nodes, Spelled};
use crate::tree::{Block, ExpressionId, FunctionId, Module};
use crate::{Options, Version, limits};
use layout::DefaultLayouts;
use precision::Fallback;
use scope::Scope;

struct Checker<'a> {
    source: &'a Spelled<'a>,
    options: &'a Options,
    module: Module,
    /// Outermost first. Built-ins enter the outermost when they are first named.
    scopes: Vec<Scope<'a>>,
    overloads: FxHashMap<&'a str, Vec<FunctionId>>,
    /// The function whose body is being checked.
    function: Option<FunctionId>,
    loop_depth: usize,
    switch_depth: usize,
    default_layouts: DefaultLayouts,
    /// The places that name write-only storage, and that nothing has been seen to assign to.
    unassigned: Vec<ExpressionId>,
    /// One for each expression of the module.
    fallbacks: Vec<Fallback>,
    /// Evaluates constant expressions, and so never writes an instruction.
    folder: Emitter,
    constant_registers: usize,
    errors: Vec<Diagnostic>,
}

pub fn check<'a>(
    source: &'a Spelled<'a>,
    declarations: Nodes<'a>,
    stage: Stage,
    dialect: Dialect,
    options: &'a Options,
) -> Result<Module, Vec<Diagnostic>> {
    let module = Module {
        stage,
        dialect,
        limits: options.limits,
        variables: Vec::new(),
        functions: Vec::new(),
        expressions: Vec::new(),
        initializers: Block::default(),
        discards: false,
    };
    let mut checker = Checker {
        source,
        options,
        module,
        scopes: vec![Scope::global(stage, dialect.version)],
        overloads: FxHashMap::default(),
        function: None,
        loop_depth: 0,
        switch_depth: 0,
        default_layouts: DefaultLayouts::default(),
        unassigned: Vec::new(),
        fallbacks: Vec::new(),
        folder: Emitter::new(stage),
        constant_registers: 0,
        errors: Vec::new(),
    };
    let result = checker.unit(declarations);
    checker.errors.extend(result.err());
    if checker.errors.is_empty() { Ok(checker.module) } else { Err(checker.errors) }
}

impl<'a> Checker<'a> {
    fn unit(&mut self, declarations: Nodes<'a>) -> Result<()> {
        let mut initializers = Block::default();
        for node in declarations {
            self.declaration_statement(node, &mut initializers)?;
        }
        self.module.initializers = initializers;
        self.check_write_only_storage()?;
        self.check_recursion()?;
        // A global array may still get its length from another unit.
        let locals = self.module.variables.iter_mut().filter(|variable| !variable.global);
        locals.for_each(|variable| variable.settle_length());
        self.complete_precisions();
        Ok(())
    }

    fn token(&self, node: &Node<'a>) -> &'a Token<'a> {
        self.source.token(node)
    }

    fn location(&self, node: &Node<'a>) -> Location {
        self.token(node).location
    }

    fn version(&self) -> Version {
        self.module.dialect.version
    }

    fn is_es300(&self) -> bool {
        self.version() == Version::Es300
    }

    /// Refuses `what` unless this version has it.
    fn need(&self, has_it: bool, location: Location, what: &str) -> Result<()> {
        if !has_it {
            bail!(location, "{} does not allow {what}", self.version());
        }
        Ok(())
    }

    /// Notes an error after which checking can go on without making up others.
    fn recover(&mut self, result: Result<()>) -> Result<()> {
        match result {
            Err(error) if self.errors.len() + 1 < limits::ERRORS => self.errors.push(error),
            result => return result,
        }
        Ok(())
    }
}
