//! Interface blocks. Each becomes a variable of a struct type. Without an instance name, the
//! variable has the block's name, and each member's name stands for one of its fields.

use std::sync::Arc;

use super::Checker;
use super::layout::Layout;
use super::qualifier::Subject;
use super::scope::Symbol;
use super::type_specifier::within_limit;
use crate::builtin::PackedFormat;
use crate::diagnostic::{Location, Result, bail};
use crate::syntax::{Children, Node, Rule};
use crate::tree::{Direction, Storage, Variable};
use crate::types::{BlockLayout, MemberLayout, Struct, Type};

impl<'a> Checker<'a> {
    pub(super) fn interface_block(&mut self, node: Node<'a>) -> Result<()> {
        let mut parts = node.into_inner();
        let qualifiers = self.qualifiers(&mut parts, Subject::Global)?;
        let (name, storage) = (self.token(&parts.required()), qualifiers.storage);
        let default = *self.default_layout(&qualifiers, name.location)?;
        let layout = default.overridden(qualifiers.layout, storage)?;
        self.declare(name, Symbol::Block)?;
        let (mut structure, mut names) = (Struct::named(name.text), Vec::new());
        while let Some(members) = parts.optional(Rule::members) {
            let mut parts = members.into_inner();
            let specifier = parts.required();
            let at = self.location(&specifier);
            let (own, base) = self.qualified_type(specifier, Subject::Member)?;
            if ![Storage::Plain, storage].contains(&own.storage) {
                bail!(at, "a member cannot have another storage qualifier than its block");
            } else if own.layout.is_some_and(|own| own.packing.is_some()) {
                bail!(at, "only a whole block can be `shared`, `packed` or `std140`");
            }
            let layout = layout.overridden(own.layout, storage)?;
            for declarator in parts {
                let (name, ty) = self.field_declarator(declarator, &base, &structure)?;
                let precision = self.declared_precision(&ty, own.precision, name.location)?;
                let layout = member_layout(storage, layout, &ty, name.location)?;
                structure.push(name.text, ty, precision, layout);
                names.push(name);
            }
        }
        let instance = parts.optional(Rule::name).map(|instance| self.token(&instance));
        let packing = layout.packing.unwrap_or_default();
        structure.block = Some(BlockLayout { packing, has_instance_name: instance.is_some() });
        let ty = within_limit(Type::Struct(Arc::new(structure)), name.location)?;
        let ty = self.sized(ty, parts.next())?;
        match storage {
            _ if ty.is_unsized() => bail!(name.location, "an array of blocks needs a size"),
            Storage::PixelLocal(direction) => {
                self.check_pixel_local(&ty, direction, name.location)?
            }
            _ => {}
        }
        let storage = if storage == Storage::Uniform { Storage::Block } else { storage };
        let variable = Variable::new(instance.unwrap_or(name).text, ty, storage);
        let variable = self.add_variable(Variable { global: true, ..variable });
        match instance {
            Some(instance) => self.declare(instance, Symbol::Variable(variable)),
            None => (names.into_iter().enumerate())
                .try_for_each(|(field, name)| self.declare(name, Symbol::Member(variable, field))),
        }
    }

    fn check_pixel_local(&self, ty: &Type, direction: Direction, at: Location) -> Result<()> {
        let limit = self.module.limits.pixel_local_bytes;
        let clashes = |other: &Variable| {
            matches!(other.storage, Storage::PixelLocal(other)
                if other == direction || [other, direction].contains(&Direction::InOut))
        };
        if ty.is_array() {
            bail!(at, "there are no arrays of pixel local blocks");
        } else if 4 * ty.extent().registers > limit {
            bail!(at, "`{ty}` takes more than the {limit} bytes of pixel local storage");
        } else if self.module.variables.iter().any(clashes) {
            bail!(at, "a shader has one pixel local block, or one to read and one to write");
        }
        Ok(())
    }
}

fn member_layout(
    storage: Storage,
    layout: Layout,
    ty: &Type,
    at: Location,
) -> Result<MemberLayout> {
    if ty.contains_sampler() {
        bail!(at, "a block cannot hold a sampler");
    } else if storage == Storage::Uniform {
        return Ok(MemberLayout::Uniform(layout.order.unwrap_or_default()));
    }
    let format = layout.format.unwrap_or(PackedFormat::WORD);
    if ty.element().numeric() != Some(format.numeric()) {
        bail!(at, "the format `{}` holds a `{}`, not a `{ty}`", format.name, format.numeric());
    }
    Ok(MemberLayout::PixelLocal(format))
}
