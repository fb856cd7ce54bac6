//! Declarations of variables, default precisions and invariance.

use tilepipe_ir::Stage;

use super::Checker;
use super::qualifier::{Qualifiers, Subject};
use super::scope::Symbol;
use crate::diagnostic::{Location, Result, bail};
use crate::preprocess::Token;
use crate::syntax::{Children, Node, Rule};
use crate::tree::{
    Block, ExpressionId, Initializer, Special, StatementKind, Storage, Variable, VariableId,
};
use crate::types::{Precision, Type};
use crate::{Extension, Version, builtin};

impl<'a> Checker<'a> {
    pub(super) fn declaration_statement(&mut self, node: Node<'a>, out: &mut Block) -> Result<()> {
        match node.as_rule() {
            Rule::default_precision => self.default_precision(node),
            Rule::invariant_list => {
                node.into_inner().try_for_each(|name| self.make_invariant(&name))
            }
            Rule::default_layout => self.set_default_layout(node),
            Rule::interface_block => self.interface_block(node),
            Rule::declaration => self.declaration(node, out),
            _ => Ok(()),
        }
    }

    fn default_precision(&mut self, node: Node<'a>) -> Result<()> {
        let mut parts = node.into_inner();
        let word = self.token(&parts.required());
        let Some(precision) = Precision::named(word.text) else {
            bail!(word.location, "expected `lowp`, `mediump` or `highp`");
        };
        let ty = self.type_specifier(parts.required())?;
        if ty.precision_class().as_ref() != Some(&ty) {
            bail!(word.location, "only `float`, `int` and samplers have a default precision");
        }
        self.innermost().precisions.set(ty, precision);
        Ok(())
    }

    fn make_invariant(&mut self, name: &Node<'a>) -> Result<()> {
        let Token { text, location, .. } = *self.token(name);
        if !self.at_global_scope() {
            bail!(location, "`invariant` is allowed only outside functions");
        }
        let variable = self.look_up_variable(text, location)?;
        let allowed = self.can_be_invariant(self.module[variable].storage);
        let variable = &mut self.module[variable];
        if !allowed || variable.storage == Storage::Special(Special::FrontFacing) {
            bail!(location, "`{text}` cannot be made invariant");
        } else if variable.used {
            bail!(location, "`{text}` is made invariant after its first use");
        }
        variable.invariant = true;
        Ok(())
    }

    fn declaration(&mut self, node: Node<'a>, out: &mut Block) -> Result<()> {
        let mut parts = node.into_inner();
        let specifier = parts.required();
        if let Some(function) = parts.optional(Rule::function) {
            return self.function(specifier, function);
        }
        let location = self.location(&specifier);
        let subject = if self.at_global_scope() { Subject::Global } else { Subject::Local };
        let (qualifiers, ty) = self.qualified_type(specifier, subject)?;
        if qualifiers.precision.is_some() {
            self.declared_precision(&ty, qualifiers.precision, location)?;
        }
        self.variable_location(&qualifiers)?;
        if parts.peek().is_none() && ty.is_unsized() && self.is_es300() {
            bail!(location, "an array needs a size");
        }
        parts.try_for_each(|declarator| self.declarator(declarator, qualifiers, &ty, out).map(drop))
    }

    pub(super) fn declarator(
        &mut self,
        node: Node<'a>,
        qualifiers: Qualifiers,
        base: &Type,
        out: &mut Block,
    ) -> Result<VariableId> {
        let mut parts = node.into_inner();
        let name = self.token(&parts.required());
        let ty = self.sized(base.clone(), parts.optional(Rule::array_size))?;
        let mut variable = Variable {
            global: self.at_global_scope(),
            invariant: qualifiers.invariant || self.pragma_makes_invariant(qualifiers.storage),
            centroid: qualifiers.centroid,
            flat: qualifiers.flat,
            location: self.variable_location(&qualifiers)?,
            ..Variable::new(name.text, ty, qualifiers.storage)
        };
        self.check_storage(&variable, name.location)?;
        variable.precision =
            self.declared_precision(&variable.ty, qualifiers.precision, name.location)?;
        // The name is not yet in scope within its own initialiser.
        let value = parts.next().map(|node| self.initializer(node, &mut variable)).transpose()?;
        if value.is_none() && variable.storage == Storage::Const {
            bail!(name.location, "the constant `{}` needs an initialiser", name.text);
        } else if variable.ty.is_unsized() && self.is_es300() {
            bail!(name.location, "an array needs a size or an initialiser");
        } else if let Storage::Output(_) = variable.storage {
            variable.location = Some(self.place_output(&variable, name.location)?);
        }
        let runs = variable.storage == Storage::Plain && (value.is_some() || !variable.global);
        let variable = match self.redeclared(name, &variable) {
            Some(earlier) => self.redeclare(earlier, variable, name.location)?,
            None => {
                let variable = self.add_variable(variable);
                self.declare(name, Symbol::Variable(variable))?;
                variable
            }
        };
        if runs {
            out.push(name.location.line, StatementKind::Declare(variable, value));
        }
        Ok(variable)
    }

    /// `#pragma STDGL invariant(all)` covers outputs, so not a fragment shader's varyings.
    fn pragma_makes_invariant(&self, storage: Storage) -> bool {
        self.module.dialect.invariant_outputs
            && (self.module.stage, storage) == (Stage::Vertex, Storage::Varying)
    }

    fn initializer(&mut self, node: Node<'a>, variable: &mut Variable) -> Result<ExpressionId> {
        let location = self.location(&node);
        match variable.storage {
            Storage::Attribute | Storage::Varying => {
                bail!(location, "an attribute or varying cannot have an initialiser");
            }
            Storage::Output(_) => bail!(location, "an output cannot have an initialiser"),
            Storage::Uniform => {
                let allowed = self.version() == Version::Desktop120;
                self.need(allowed, location, "an initialiser for a uniform")?;
            }
            _ => {}
        }
        let value = self.expression(node)?;
        let found = &self.module[value].ty;
        if variable.ty.is_unsized() && found.is_array() && found.element() == variable.ty.element()
        {
            variable.ty = found.clone();
        }
        self.check_whole_value(&variable.ty, location, "initialise")?;
        let value = self.convert(value, &variable.ty)?;
        self.consume_at(value, variable.precision);
        variable.initializer = match self.constant(value) {
            Some(constant) => Initializer::Constant(constant.clone()),
            None => Initializer::Computed,
        };
        if variable.initializer == Initializer::Computed {
            let (name, extension) = (&variable.name, Extension::NonConstantGlobalInitializers);
            let free =
                !self.version().is_es() || self.module.dialect.extensions.contains(extension);
            if variable.storage != Storage::Plain {
                bail!(location, "the initialiser of `{name}` must be constant");
            } else if variable.global && !free {
                let directive = format!("#extension {} : enable", extension.name());
                bail!(location, "the initialiser of `{name}` is not constant; add `{directive}`");
            }
        }
        Ok(value)
    }

    /// The variable that a declaration of `new` completes, rather than clashes with: an array
    /// without a size, or one of the built-in variables that may be declared again.
    fn redeclared(&mut self, name: &Token<'a>, new: &Variable) -> Option<VariableId> {
        self.look_up(name.text);
        let &Symbol::Variable(earlier) = self.innermost().symbols.get(name.text)? else {
            return None;
        };
        let old = &self.module[earlier];
        let allowed = match old.storage {
            Storage::Special(Special::LastFragData) => {
                old.ty == new.ty && new.storage == Storage::Plain
            }
            storage if storage != new.storage => false,
            _ if old.ty.is_unsized() => new.ty.is_array() && old.ty.element() == new.ty.element(),
            storage => old.is_built_in() && storage == Storage::Varying && old.ty == new.ty,
        };
        allowed.then_some(earlier)
    }

    fn redeclare(&mut self, id: VariableId, new: Variable, at: Location) -> Result<VariableId> {
        let old = &mut self.module[id];
        if let Type::Array(_, Some(len)) = new.ty {
            if len < old.reach {
                bail!(at, "`{}` has already been indexed with {}", old.name, old.reach - 1);
            } else if old.name == "gl_TexCoord" && len > builtin::TEXTURE_COORDS {
                bail!(at, "`gl_TexCoord` is longer than `gl_MaxTextureCoords`");
            }
        }
        old.ty = new.ty;
        old.precision = new.precision;
        old.initializer = new.initializer;
        old.invariant |= new.invariant;
        old.centroid |= new.centroid;
        Ok(id)
    }
}
