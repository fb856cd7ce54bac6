//! The `CONST` and `SAMP` files, which both stages share. A uniform is active, and has registers,
//! once the lowering of either stage reaches it. A sampler may turn out to be
//! [unread](super::samplers) later.

use rustc_hash::FxHashMap;
use tilepipe_ir::{SamplerType, Shader, Vec4};

use super::Sources;
use super::blocks::Blocks;
use super::globals::Globals;
use crate::diagnostic::{Result, bail};
use crate::tree::{Initializer, Storage, Variable};
use crate::types::{Extent, Type};
use crate::{Limits, Uniform, UniformType, Unit};

/// The registers that the code of [`desktop`](super::desktop) may add.
const HIDDEN_REGISTERS: u32 = 48;

#[derive(Clone, Copy, Default)]
struct Usage {
    first: Option<Extent>,
    /// By stage.
    counted: [bool; 2],
}

#[derive(Clone, Copy, Default)]
struct Demand {
    components: u32,
    samplers: u32,
}

pub struct Uniforms {
    declared: Globals,
    usage: Vec<Usage>,
    /// By stage.
    demand: [Demand; 2],
    pub constants: Vec<Vec4>,
    samplers: Vec<SamplerType>,
    pub blocks: Blocks,
    /// The first register of each constant array that lies among the uniforms.
    tables: FxHashMap<Vec<Vec4>, u32>,
    /// The registers that are left for those, even if every uniform turns out to be active.
    spare: u32,
}

impl Uniforms {
    pub fn new(units: &[&Unit]) -> Result<Self> {
        let variables = units.iter().flat_map(|unit| &unit.module().variables);
        let uniforms = variables.filter(|variable| variable.storage == Storage::Uniform);
        let declared = Globals::merge(uniforms, units[0].version())?;
        let sizes = declared.variables.iter().map(|uniform| uniform.ty.extent().registers);
        let reserved = sizes.fold(HIDDEN_REGISTERS, u32::saturating_add);
        Ok(Self {
            tables: FxHashMap::default(),
            spare: units[0].module().limits.constants.saturating_sub(reserved),
            usage: vec![Usage::default(); declared.variables.len()],
            declared,
            demand: Default::default(),
            constants: Vec::new(),
            samplers: Vec::new(),
            blocks: Blocks::new(units)?,
        })
    }

    /// Declares the program's `CONST` and `SAMP` registers in `shader`.
    pub fn declare_in(&self, shader: &mut Shader) {
        shader.constants = self.constants.len() as u32;
        shader.samplers.clone_from(&self.samplers);
    }

    /// Adds a uniform for the link's own code, and says where it starts. It does not count against
    /// the stage's limits.
    pub fn hidden(&mut self, name: &str, ty: Type, user: &Sources<'_>) -> Result<Extent> {
        self.declared.add(&Variable::new(name, ty, Storage::Uniform))?;
        self.usage.resize(self.declared.variables.len(), Usage::default());
        let position = self.declared.position(name).expect("it has just been added");
        self.usage[position].first.map_or_else(|| self.allocate(position, user.limits()), Ok)
    }

    /// Where the uniform `name` starts, and its size.
    pub fn activate(&mut self, name: &str, user: &Sources<'_>) -> Result<(Extent, Extent)> {
        let position = self.declared.position(name).expect("every uniform has been merged");
        if !std::mem::replace(&mut self.usage[position].counted[user.stage as usize], true) {
            self.count(position, user)?;
        }
        let first = match self.usage[position].first {
            Some(first) => first,
            None => self.allocate(position, user.limits())?,
        };
        Ok((first, self.declared.variables[position].ty.extent()))
    }

    /// The first of some `CONST` registers that hold `values`, if there is room for them.
    pub fn table(&mut self, values: Vec<Vec4>) -> Option<u32> {
        if let Some(&first) = self.tables.get(&values) {
            return Some(first);
        }
        self.spare = self.spare.checked_sub(values.len() as u32)?;
        let first = self.constants.len() as u32;
        self.constants.extend(&values);
        self.tables.insert(values, first);
        Some(first)
    }

    /// As in Mesa, a uniform with an initialiser is active even if no code reaches it.
    pub fn activate_initialized(&mut self, limits: Limits) -> Result<()> {
        for position in 0..self.usage.len() {
            if self.usage[position].first.is_none()
                && self.declared.variables[position].initializer != Initializer::None
            {
                self.allocate(position, limits)?;
            }
        }
        Ok(())
    }

    fn count(&mut self, position: usize, user: &Sources<'_>) -> Result<()> {
        let (ty, limits) = (&self.declared.variables[position].ty, user.limits());
        let demand = &mut self.demand[user.stage as usize];
        ty.for_each_register(&mut |_, width| demand.components += u32::from(width));
        demand.samplers += ty.extent().samplers;
        if demand.components > 4 * limits.uniform_vectors {
            bail!(link, "the {user} uses more than {} uniform vectors", limits.uniform_vectors);
        } else if demand.samplers > limits.texture_units {
            bail!(link, "the {user} uses more than {} samplers", limits.texture_units);
        }
        Ok(())
    }

    fn allocate(&mut self, position: usize, limits: Limits) -> Result<Extent> {
        let variable = &self.declared.variables[position];
        let first =
            Extent { registers: self.constants.len() as u32, samplers: self.samplers.len() as u32 };
        let end = first.plus(variable.ty.extent());
        if end.registers > limits.constants {
            bail!(link, "the program's uniforms take more than {} registers", limits.constants);
        } else if end.samplers > limits.combined_texture_units {
            bail!(link, "the program uses more than {} samplers", limits.combined_texture_units);
        }
        if let Initializer::Constant(value) = &variable.initializer {
            self.constants.extend(value.iter().filter_map(|operand| operand.bits()));
        }
        self.constants.resize(end.registers as usize, [0; 4]);
        if variable.ty.contains_sampler() {
            flatten(String::new(), &variable.ty, first, &mut |leaf| {
                if let UniformType::Sampler(kind) = leaf.ty {
                    self.samplers
                        .extend((0..leaf.array_len.unwrap_or(1)).map(|_| kind.declaration()));
                }
            });
        }
        Ok(*self.usage[position].first.insert(first))
    }

    /// The active uniforms, in the order of their declarations.
    pub fn reflect(&self) -> Vec<Uniform> {
        let mut all = Vec::new();
        for (variable, usage) in self.declared.variables.iter().zip(&self.usage) {
            if let Some(first) = usage.first {
                flatten(variable.name.clone(), &variable.ty, first, &mut |leaf| all.push(leaf));
            }
        }
        all
    }
}

/// Takes structs, and arrays of them, apart.
fn flatten(name: String, ty: &Type, first: Extent, visit: &mut impl FnMut(Uniform)) {
    let array_len = if let Type::Array(_, len) = *ty { len } else { None };
    let (ty, register) = match (ty.element(), array_len) {
        (&Type::Numeric(numeric), _) => (UniformType::Numeric(numeric), first.registers),
        (&Type::Sampler(kind), _) => (UniformType::Sampler(kind), first.samplers),
        (Type::Struct(structure), None) => {
            for field in &structure.fields {
                let name = format!("{name}.{}", field.name);
                flatten(name, &field.ty, first.plus(field.offset), visit);
            }
            return;
        }
        (element, len) => {
            for index in 0..len.unwrap_or(0) {
                let first = first.plus(element.extent().times(index));
                flatten(format!("{name}[{index}]"), element, first, visit);
            }
            return;
        }
    };
    visit(Uniform { name, ty, array_len, register });
}
