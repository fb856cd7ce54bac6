//! Global variables that several units declare.

use rustc_hash::FxHashMap;

use crate::Version;
use crate::diagnostic::{Result, bail};
use crate::tree::{Initializer, Variable};
use crate::types::Type;

/// One variable for each name, in the order of first declaration. Every array has a length.
#[derive(Default)]
pub struct Globals {
    pub variables: Vec<Variable>,
    positions: FxHashMap<String, usize>,
    version: Version,
}

impl Globals {
    pub fn merge<'v>(
        mut declarations: impl Iterator<Item = &'v Variable>,
        version: Version,
    ) -> Result<Self> {
        let mut all = Self { version, ..Self::default() };
        declarations.try_for_each(|variable| all.add(variable))?;
        all.variables.iter_mut().for_each(Variable::settle_length);
        Ok(all)
    }

    pub fn add(&mut self, variable: &Variable) -> Result<()> {
        if let Some(position) = self.position(&variable.name) {
            return merge(&mut self.variables[position], variable, self.version);
        }
        self.positions.insert(variable.name.clone(), self.variables.len());
        self.variables.push(variable.clone());
        Ok(())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.position(name).map(|position| &self.variables[position])
    }
}

fn merge(known: &mut Variable, other: &Variable, version: Version) -> Result<()> {
    let name = &other.name;
    if known.storage != other.storage
        || (known.invariant, known.centroid) != (other.invariant, other.centroid)
            && !known.is_built_in()
    {
        bail!(link, "`{name}` is declared with different qualifiers");
    }
    known.reach = known.reach.max(other.reach);
    merge_type(known, &other.ty)?;
    let same_precision = known.precision == other.precision
        && known.ty.field_precisions() == other.ty.field_precisions();
    // Programs in GLSL ES 1.00 rely on an unused uniform being let off.
    if !same_precision && (known.used && other.used || version == Version::Es300) {
        bail!(link, "`{name}` is declared with different precisions");
    }
    match (&known.initializer, &other.initializer) {
        (_, Initializer::None) => {}
        (Initializer::None, given) => known.initializer = given.clone(),
        (Initializer::Constant(a), Initializer::Constant(b)) if a == b => {}
        _ => bail!(link, "`{name}` has more than one initialiser, and they are not one constant"),
    }
    known.invariant |= other.invariant;
    known.used |= other.used;
    known.writes += other.writes;
    Ok(())
}

fn merge_type(known: &mut Variable, other: &Type) -> Result<()> {
    let Variable { name, ty, reach, .. } = known;
    match (&mut *ty, other) {
        (Type::Array(a, len), Type::Array(b, other_len))
            if a.matches(b) && (len.is_none() || other_len.is_none()) =>
        {
            *len = len.or(*other_len);
            if len.is_some_and(|len| len < *reach) {
                bail!(link, "the index {} is out of range for `{ty} {name}`", *reach - 1);
            }
        }
        (ty, other) if ty.matches(other) => {}
        (ty, other) if ty.to_string() == other.to_string() => {
            bail!(link, "`{name}` is declared with different definitions of `{}`", ty.element())
        }
        _ => bail!(link, "`{name}` is declared with different types, `{ty}` and `{other}`"),
    }
    Ok(())
}
