//! From the typed trees of one stage to TGSI, with every call inlined.
//!
//! Attributes, varyings and built-in variables are temporaries here. The link, which by then knows
//! which of them the code reaches, adds the moves from `IN` and to `OUT`.

mod buffer;
mod call;
mod expression;
mod place;
mod statement;
mod subscript;

use rustc_hash::FxHashSet;
use tilepipe_ir::{Array, File};

use crate::diagnostic::{Result, bail};
use crate::emit::{Emitter, Operand};
use crate::limits;
use crate::link::{Sources, Uniforms};
use crate::tree::{Loop, Module, Storage, VariableId};
use crate::types::{Order, Type};
use place::Place;

/// The code of one stage, without inputs or outputs.
pub struct Body {
    pub emitter: Emitter,
    /// The first temporary of each of the stage's globals that the code reaches, uniforms apart.
    pub globals: Vec<Option<u32>>,
}

/// One inlined call.
#[derive(Default)]
struct Frame<'a> {
    /// The position of the callee's unit.
    unit: usize,
    /// The callee's own open loops.
    loops: Vec<&'a Loop>,
    /// Where `return` leaves its value.
    result: Option<Place>,
    /// A boolean that `return` clears.
    running: Option<Place>,
}

struct Lowerer<'a, 'u> {
    sources: &'a Sources<'a>,
    uniforms: &'u mut Uniforms,
    emitter: Emitter,
    globals: Vec<Option<u32>>,
    /// Where each variable of each unit lies. Without recursion, it has one place at a time.
    places: Vec<Vec<Option<Place>>>,
    /// The first register of each declared array.
    arrays: FxHashSet<(File, u32)>,
    frame: Frame<'a>,
    /// A boolean that `discard` sets, in a shader that has one.
    discarded: Option<Place>,
    /// Open loops and branches, those of callers too.
    open_loops: usize,
    open_branches: usize,
    depth: usize,
    work: usize,
}

pub fn lower(sources: &Sources<'_>, uniforms: &mut Uniforms) -> Result<Body> {
    let modules = &sources.modules;
    let mut lowerer = Lowerer {
        sources,
        uniforms,
        emitter: Emitter::new(sources.stage),
        globals: vec![None; sources.globals.variables.len()],
        places: modules.iter().map(|module| vec![None; module.variables.len()]).collect(),
        arrays: FxHashSet::default(),
        frame: Frame::default(),
        discarded: None,
        open_loops: 0,
        open_branches: 0,
        depth: 0,
        work: 0,
    };
    if modules.iter().any(|module| module.discards) {
        lowerer.discarded = Some(lowerer.allocate(&Type::BOOL));
    }
    for (unit, module) in modules.iter().enumerate() {
        lowerer.frame.unit = unit;
        lowerer.statements(&module.initializers.statements)?;
    }
    lowerer.inline(sources.main)?;
    lowerer.check_size()?;
    lowerer.emitter.builder.line = sources.function(sources.main).location.line;
    Ok(Body { emitter: lowerer.emitter, globals: lowerer.globals })
}

impl<'a> Lowerer<'a, '_> {
    fn module(&self) -> &'a Module {
        self.sources.modules[self.frame.unit]
    }

    /// Runs one level of the recursion over the tree, within the limits.
    fn descend<T>(&mut self, level: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.work += 1;
        self.check_size()?;
        if self.depth == limits::INLINED_DEPTH {
            let limit = limits::INLINED_DEPTH;
            bail!(link, "operators, statements and calls nest more than {limit} deep");
        }
        self.depth += 1;
        let result = limits::recurse(|| level(self));
        self.depth -= 1;
        result
    }

    fn check_size(&self) -> Result<()> {
        let shader = &self.emitter.builder.shader;
        let (limit, what) = if shader.instructions.len() > limits::INSTRUCTIONS {
            (limits::INSTRUCTIONS, "instructions")
        } else if shader.temps as usize > limits::TEMPORARIES {
            (limits::TEMPORARIES, "temporaries")
        } else if self.work > limits::INLINED_SIZE {
            (limits::INLINED_SIZE, "operations")
        } else {
            return Ok(());
        };
        bail!(link, "the {} has more than {limit} {what} once calls are inlined", self.sources)
    }

    /// Fresh temporaries, which hold zero until the first time round a loop ends.
    fn allocate(&mut self, ty: &Type) -> Place {
        let len = ty.extent().registers;
        Place::registers(File::Temp, Array { first: self.emitter.temps(len), len })
    }

    /// Fresh temporaries that hold zero each time the code gets here.
    fn allocate_zeroed(&mut self, ty: &Type) -> Place {
        let place = self.allocate(ty);
        if self.open_loops > 0 {
            self.store(&place, &Operand::zeros(ty));
        }
        place
    }

    fn allocate_with(&mut self, ty: &Type, value: &[Operand]) -> Place {
        let place = self.allocate(ty);
        self.store(&place, value);
        place
    }

    fn bind(&mut self, variable: VariableId, place: Place) {
        self.places[self.frame.unit][variable.0 as usize] = Some(place);
    }

    /// Where a variable lies. Globals, and those that a condition declares, get room on first use.
    fn variable(&mut self, id: VariableId) -> Result<Place> {
        if let Some(place) = &self.places[self.frame.unit][id.0 as usize] {
            return Ok(place.clone());
        }
        let variable = &self.module()[id];
        let place = if variable.storage == Storage::Uniform {
            let (first, extent) = self.uniforms.activate(&variable.name, self.sources)?;
            let registers = Array { first: first.registers, len: extent.registers };
            Place::registers(File::Const, registers).with_sampler(first.samplers)
        } else if variable.storage == Storage::Block {
            Place::in_buffer(self.uniforms.blocks.first_slot(variable), Order::default())
        } else if variable.global {
            let position = self.sources.globals.position(&variable.name);
            let position = position.expect("every global has been merged");
            let len = self.sources.globals.variables[position].ty.extent().registers;
            let first = *self.globals[position].get_or_insert_with(|| self.emitter.temps(len));
            Place::registers(File::Temp, Array { first, len })
        } else {
            self.allocate(&variable.ty)
        };
        self.bind(id, place.clone());
        Ok(place)
    }
}
