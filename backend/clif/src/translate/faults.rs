//! The deliberate mistakes of `--inject-fault`.

use tilepipe_ir::Opcode;

use super::builder::{Builder, Operand};

tilepipe_guest::faults! {
    UNFUSED_MAD "jit-unfused-mad" "The JIT rounds the product in `MAD`"
    RSQ_ESTIMATE "jit-rsq-estimate" "The JIT's `RSQ` keeps 11 bits, like a CPU's estimate"
    FLOOR_TRUNCATES "jit-floor-truncates" "The JIT's `FLR` and `FRC` round towards zero"
    SWAPPED_MIN_MAX "jit-swapped-min-max" "The JIT's `MAX` takes the lesser value"
}

/// Keeps the sign, the exponent and 11 bits of the mantissa.
const ESTIMATE_BITS: Operand = Operand::Literal(!0 << 12);

impl Builder<'_, '_> {
    /// The wrong result of `opcode`, if the injected fault concerns it.
    pub fn faulty_arithmetic(&mut self, opcode: Opcode, args: &[Operand]) -> Option<Operand> {
        Some(match opcode {
            Opcode::Mad if UNFUSED_MAD.injected() => {
                let product = self.fmul(args[0], args[1]);
                self.fadd(product, args[2])
            }
            Opcode::Rsq if RSQ_ESTIMATE.injected() => {
                let exact = self.arithmetic(opcode, args)?;
                self.band(exact, ESTIMATE_BITS)
            }
            Opcode::Flr if FLOOR_TRUNCATES.injected() => self.trunc(args[0]),
            Opcode::Frc if FLOOR_TRUNCATES.injected() => {
                let whole = self.trunc(args[0]);
                self.fsub(args[0], whole)
            }
            Opcode::Max if SWAPPED_MIN_MAX.injected() => self.min(args[0], args[1]),
            _ => return None,
        })
    }
}
