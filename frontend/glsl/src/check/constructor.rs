//! Constructors.

use super::Checker;
use super::type_specifier::within_limit;
use crate::Version;
use crate::diagnostic::{Location, Result, bail};
use crate::emit::Operation;
use crate::syntax::Node;
use crate::tree::{Arguments, ExpressionId, ExpressionKind};
use crate::types::{Numeric, Type};

impl<'a> Checker<'a> {
    pub(super) fn constructor(
        &mut self,
        ty: Type,
        list: Node<'a>,
        at: Location,
    ) -> Result<ExpressionId> {
        let mut arguments = self.arguments(list)?;
        let ty = match ty {
            Type::Array(element, None) if !arguments.is_empty() => {
                within_limit(Type::Array(element, Some(arguments.len() as u32)), at)?
            }
            ty => ty,
        };
        match &ty {
            _ if ty.contains_sampler() => bail!(at, "`{ty}` has no constructor"),
            Type::Numeric(numeric) => self.check_components(*numeric, &arguments, at)?,
            Type::Struct(structure) => {
                check_count(&ty, structure.fields.len(), &arguments, at)?;
                for (argument, field) in arguments.iter_mut().zip(&structure.fields) {
                    *argument = self.convert(*argument, &field.ty)?;
                }
            }
            Type::Array(element, len) => {
                self.need(self.version().has_array_values(), at, "array constructors")?;
                check_count(&ty, len.unwrap_or(1) as usize, &arguments, at)?;
                for argument in &mut arguments {
                    *argument = self.convert(*argument, element)?;
                }
            }
            Type::Void | Type::Sampler(_) => bail!(at, "`{ty}` has no constructor"),
        }
        self.add(ExpressionKind::Apply(Operation::Construct, arguments), ty, at)
    }

    fn check_components(&self, wanted: Numeric, arguments: &Arguments, at: Location) -> Result<()> {
        let mut given = 0;
        for &argument in arguments {
            let (ty, location) = (&self.module[argument].ty, self.module[argument].location);
            let Some(part) = ty.numeric() else {
                bail!(location, "cannot make a `{wanted}` from a `{ty}`");
            };
            if part.is_matrix() && wanted.is_matrix() {
                if self.version() == Version::Desktop110 || arguments.len() > 1 {
                    bail!(location, "cannot make a `{wanted}` from a `{ty}` here");
                }
                return Ok(());
            } else if given >= wanted.components() {
                bail!(location, "too many arguments for a `{wanted}`");
            }
            given += part.components();
        }
        if given != 1 && given < wanted.components() {
            bail!(at, "a `{wanted}` has {} components, not {given}", wanted.components());
        }
        Ok(())
    }
}

fn check_count(ty: &Type, wanted: usize, arguments: &Arguments, at: Location) -> Result<()> {
    if arguments.len() != wanted {
        bail!(at, "expected {wanted} argument(s) for `{ty}`, found {}", arguments.len());
    }
    Ok(())
}
