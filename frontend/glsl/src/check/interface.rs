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

    /// Checks a new fragment output against the earlier ones.
    pub(super) fn check_output(&self, new: &Variable, at: Location) -> Result<()> {
        let targets = |output: &Variable| {
            let first = u64::from(output.location.unwrap_or(0));
            first..first + u64::from(output.ty.extent().registers)
        };
        let (own, limit) = (targets(new), self.module.limits.draw_buffers);
        if own.end > limit.into() {
            bail!(at, "`{}` does not fit within the {limit} draw buffers", new.name);
        }
        let is_output = |variable: &&Variable| matches!(variable.storage, Storage::Output(_));
        for earlier in self.module.variables.iter().filter(is_output) {
            if earlier.location.is_none() || new.location.is_none() {
                bail!(at, "with several outputs, each needs a `layout(location = …)`");
            } else if targets(earlier).start < own.end && own.start < targets(earlier).end {
                bail!(at, "`{}` and `{}` share a location", earlier.name, new.name);
            }
        }
        Ok(())
    }
}
