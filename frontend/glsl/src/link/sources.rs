//! The units of one stage, with their globals merged and their calls resolved.

use std::fmt;

use rustc_hash::FxHashMap;
use tilepipe_ir::Stage;

use super::globals::Globals;
use crate::cycle::find_recursive;
use crate::diagnostic::{Result, bail, link_error};
use crate::tree::{Function, FunctionId, Module, Variable};
use crate::{Limits, Unit, Version};

/// A function that has a body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Definition {
    pub unit: usize,
    pub function: FunctionId,
}

/// It displays as `vertex shader` or `fragment shader`.
pub struct Sources<'a> {
    pub stage: Stage,
    pub modules: Vec<&'a Module>,
    pub globals: Globals,
    pub main: Definition,
    /// For each function that each unit declares.
    definitions: Vec<Vec<Option<Definition>>>,
}

impl<'a> Sources<'a> {
    pub fn new(units: &[&'a Unit], stage: Stage) -> Result<Self> {
        let modules = units.iter().map(|unit| unit.module()).filter(|module| module.stage == stage);
        let modules: Vec<_> = modules.collect();
        if modules.is_empty() {
            bail!(link, "the program has no {}", describe(stage));
        }
        let variables = modules.iter().flat_map(|module| &module.variables);
        let globals = Globals::merge(
            variables.filter(|variable| variable.global),
            modules[0].dialect.version,
        )?;
        let defined = defined_functions(&modules)?;
        let Some(&main) = defined.get("main()") else {
            bail!(link, "the {} has no `main`", describe(stage));
        };
        let resolve = |module: &&Module| {
            let functions = module.functions.iter();
            functions.map(|function| defined.get(&signature(module, function)).copied()).collect()
        };
        let definitions = modules.iter().map(resolve).collect();
        let sources = Self { stage, modules, globals, main, definitions };
        sources.check_prototypes()?;
        sources.check_recursion()?;
        sources.check_outputs()?;
        Ok(sources)
    }

    pub fn limits(&self) -> Limits {
        self.modules[0].limits
    }

    pub fn version(&self) -> Version {
        self.modules[0].dialect.version
    }

    pub fn is_es(&self) -> bool {
        self.version().is_es()
    }

    pub fn function(&self, definition: Definition) -> &'a Function {
        &self.modules[definition.unit][definition.function]
    }

    /// What a call of `function` within `unit` runs.
    pub fn definition(&self, unit: usize, function: FunctionId) -> Result<Definition> {
        self.definitions[unit][function.0 as usize].ok_or_else(|| {
            let signature = signature(self.modules[unit], &self.modules[unit][function]);
            link_error(format!("`{signature}` is called but never defined"))
        })
    }

    /// Whether the code assigns to the global `name`, even where that never runs.
    pub fn writes(&self, name: &str) -> bool {
        self.globals.get(name).is_some_and(|variable| variable.writes > 0)
    }

    pub fn is_invariant(&self, output: &Variable) -> bool {
        // Passes that mix `ftransform`, its formula and the fixed function must give equal depths.
        let is_conventional = output.name == "gl_Position"
            && self.globals.get("gl_ModelViewProjectionMatrix").is_some();
        output.invariant || is_conventional || self.has_invariant_pragma()
    }

    pub fn has_invariant_pragma(&self) -> bool {
        self.modules.iter().any(|module| module.dialect.invariant_outputs)
    }

    /// Two units can give one name to different structs, or disagree on what a signature omits.
    fn check_prototypes(&self) -> Result<()> {
        for (module, definitions) in self.modules.iter().zip(&self.definitions) {
            for (declared, definition) in module.functions.iter().zip(definitions) {
                let Some(definition) = *definition else { continue };
                let (home, defined) = (self.modules[definition.unit], self.function(definition));
                let agree = declared.parameters.iter().zip(&defined.parameters).all(|(a, b)| {
                    a.direction == b.direction
                        && module[a.variable].ty.matches(&home[b.variable].ty)
                });
                if !agree || !declared.result.matches(&defined.result) {
                    bail!(link, "`{}` is not defined as it is declared", declared.name);
                }
            }
        }
        Ok(())
    }

    fn check_recursion(&self) -> Result<()> {
        let callees = |caller: Definition| {
            let callees = self.function(caller).callees.iter();
            callees.filter_map(move |callee| self.definitions[caller.unit][callee.0 as usize])
        };
        match find_recursive(self.definitions.iter().flatten().flatten().copied(), callees) {
            Some(function) => bail!(link, "`{}` is recursive", self.function(function).name),
            None => Ok(()),
        }
    }

    fn check_outputs(&self) -> Result<()> {
        if self.writes("gl_FragColor") && self.writes("gl_FragData") {
            bail!(link, "a shader cannot write both `gl_FragColor` and `gl_FragData`");
        }
        Ok(())
    }
}

impl fmt::Display for Sources<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(describe(self.stage))
    }
}

fn describe(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vertex shader",
        Stage::Fragment => "fragment shader",
    }
}

/// As in `scale(vec3, float)`.
fn signature(module: &Module, function: &Function) -> String {
    let types: Vec<_> =
        module.parameter_types(&function.parameters).map(|ty| ty.to_string()).collect();
    format!("{}({})", function.name, types.join(", "))
}

fn defined_functions(modules: &[&Module]) -> Result<FxHashMap<String, Definition>> {
    let mut defined = FxHashMap::default();
    for (unit, module) in modules.iter().enumerate() {
        for (id, function) in
            (0..).zip(&module.functions).filter(|(_, function)| function.body.is_some())
        {
            let definition = Definition { unit, function: FunctionId(id) };
            if defined.insert(signature(module, function), definition).is_some() {
                bail!(link, "`{}` is defined more than once", signature(module, function));
            }
        }
    }
    Ok(defined)
}
