//! Constant expressions, which become values as they enter the tree.

use smallvec::SmallVec;

use super::Checker;
use crate::diagnostic::{Location, Result, bail};
use crate::emit::Value;
use crate::tree::{Constant, Effect, Expression, ExpressionId, ExpressionKind};
use crate::types::Type;
use crate::{Version, limits};

impl Checker<'_> {
    pub(super) fn constant(&self, id: ExpressionId) -> Option<&Constant> {
        match &self.module[id].kind {
            ExpressionKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The value of a constant `int` or `uint`.
    pub(super) fn constant_integer(&self, id: ExpressionId) -> Option<i64> {
        self.constant(id).filter(|_| self.module[id].ty.is_integer())?[0].integer()
    }

    /// Adds a well-typed expression to the tree, as its value if it is constant.
    pub(super) fn add(
        &mut self,
        mut kind: ExpressionKind,
        ty: Type,
        location: Location,
    ) -> Result<ExpressionId> {
        let (operands, precision) = (kind.operands(), self.own_precision(&kind, &ty));
        let own = match kind {
            ExpressionKind::Assign { .. } | ExpressionKind::Call(..) => Effect::Writes,
            ExpressionKind::Texture(..) => Effect::Samples,
            _ => Effect::None,
        };
        let effect = operands.iter().fold(own, |effect, &id| effect.max(self.module[id].effect));
        let constants: Option<SmallVec<[_; 4]>> =
            operands.iter().map(|&id| self.constant(id).cloned()).collect();
        if let Some(constants) = constants {
            self.constant_registers += match kind {
                ExpressionKind::Apply(..) => constants.iter().map(|constant| constant.len()).sum(),
                ExpressionKind::Field(..) | ExpressionKind::Subscript(..) => {
                    ty.extent().registers as usize
                }
                _ => 0,
            };
            if self.constant_registers > limits::CONSTANT_REGISTERS {
                bail!(
                    location,
                    "constants take more than {} registers",
                    limits::CONSTANT_REGISTERS
                );
            }
            kind = self.fold(&kind, &ty, &constants).map_or(kind, ExpressionKind::Constant);
        }
        self.fallbacks.push(self.fallback(&ty));
        self.module.expressions.push(Expression { kind, ty, precision, location, effect });
        Ok(ExpressionId(self.module.expressions.len() as u32 - 1))
    }

    fn fold(
        &mut self,
        kind: &ExpressionKind,
        ty: &Type,
        operands: &[Constant],
    ) -> Option<Constant> {
        let registers = ty.extent().registers as usize;
        let part = |start: u32| operands[0][start as usize..][..registers].into();
        let first_bits = |operand: usize| Some(operands[operand][0].bits()?[0]);
        Some(match *kind {
            ExpressionKind::Field(base, position) => {
                part(self.module[base].ty.fields()[position].offset.registers)
            }
            ExpressionKind::Swizzle(_, lanes) => {
                [operands[0][0].swizzled(lanes, ty.numeric()?.rows)].into()
            }
            ExpressionKind::Subscript(base, _) if self.module[base].ty.is_vector() => {
                [operands[0][0].component(first_bits(1)? as u8)].into()
            }
            ExpressionKind::Subscript(..) => part(first_bits(1)? * registers as u32),
            ExpressionKind::Apply(operation, _) => {
                let values: SmallVec<[_; 3]> =
                    operands.iter().map(|o| Value::from_slice(o)).collect();
                self.folder.apply(operation, ty, &values)[..].into()
            }
            ExpressionKind::Select { .. } => {
                operands[if first_bits(0)? == 0 { 2 } else { 1 }].clone()
            }
            ExpressionKind::Sequence(..)
                if matches!(self.version(), Version::Es100 | Version::Desktop110) =>
            {
                operands[1].clone()
            }
            _ => return None,
        })
    }
}
