//! The types that each kind of variable may have, and the locations of fragment outputs.

use tilepipe_ir::Stage;

use super::Checker;
use crate::diagnostic::{Location, Result, bail};
use crate::tree::{Storage, Variable};
use crate::types::{Numeric, Scalar, Type};

impl Checker<'_> {
    pub(super) fn check_storage(&self, variable: &Variable, location: Location) -> Result<()> {
        let ty = &variable.ty;
        // Before GLSL ES 3.00, only floats enter or leave a shader.
        let passes = |ty: &Type| {
            ty.numeric().is_some_and(|Numeric { scalar, .. }| {
                scalar == Scalar::Float || self.is_es300() && scalar != Scalar::Bool
            })
        };
        match variable.storage {
            _ if *ty == Type::Void => bail!(location, "a variable cannot have the type `void`"),
            Storage::Attribute if self.module.stage != Stage::Vertex => {
                bail!(location, "only a vertex shader has attributes")
            }
            Storage::Attribute if !passes(ty) => {
                bail!(location, "an attribute cannot have the type `{ty}`")
            }
            Storage::Varying => {
                let parts: Vec<_> = match ty {
                    Type::Struct(_) if self.is_es300() => {
                        ty.fields().iter().map(|f| &f.ty).collect()
                    }
                    _ => vec![ty.element()],
                };
                if !parts.iter().all(|part| passes(part)) {
                    bail!(location, "a varying cannot have the type `{ty}`");
                } else if !variable.flat && parts.iter().any(|part| part.holds_integers()) {
                    bail!(location, "a varying that holds integers must be `flat`");
                }
                Ok(())
            }
            Storage::Output(_) if !passes(ty.element()) || ty.element().extent().registers > 1 => {
                bail!(location, "a fragment output cannot have the type `{ty}`")
            }
            Storage::PixelLocal(_) => bail!(location, "pixel local storage must be in a block"),
            Storage::Plain | Storage::Const if ty.contains_sampler() => {
                bail!(location, "a sampler must be a uniform or a parameter")
            }
            _ => Ok(()),
        }
    }

    /// The location of a new fragment output. One that names none follows the earlier ones.
    pub(super) fn place_output(&self, new: &Variable, at: Location) -> Result<u32> {
        let targets = |first: u64, ty: &Type| first..first + u64::from(ty.extent().registers);
        let is_output = |variable: &&Variable| matches!(variable.storage, Storage::Output(_));
        let earlier = (self.module.variables.iter().filter(is_output))
            .map(|output| (&output.name, targets(output.location.unwrap_or(0).into(), &output.ty)));
        let next = earlier.clone().map(|(_, taken)| taken.end).max().unwrap_or(0);
        let own = targets(new.location.map_or(next, u64::from), &new.ty);
        let limit = self.module.limits.draw_buffers;
        if own.end > limit.into() {
            bail!(at, "`{}` does not fit within the {limit} draw buffers", new.name);
        }
        for (name, taken) in earlier {
            if taken.start < own.end && own.start < taken.end {
                bail!(at, "`{name}` and `{}` share a location", new.name);
            }
        }
        Ok(own.start as u32)
    }
}
