//! Finds the arithmetic that rounds to 16 bits, for which F16C has a pair of instructions.
//!
//! Cranelift has no such conversion for vectors, so the translation spells it out.

use iced_x86::Code::{self, *};

use super::op::{Node, NodeId, Op};
use crate::translate::{HALF_EXPONENTS, HALF_STEP, REBIAS};

const SIGN: u32 = 1 << 31;

/// `a`, if `size | sign` is what `Builder::round_to_half` makes of it.
pub fn operand(nodes: &[Node], size: NodeId, sign: NodeId) -> Option<NodeId> {
    let arguments = |node: NodeId, code: Code| {
        let node = &nodes[node as usize];
        let is_code = node.op == Op::Commutative(code) || node.op == Op::Binary(code, None);
        is_code.then(|| (node.args[0], node.args[1]))
    };
    let with_literal = |node, code, bits| {
        let (other, literal) = arguments(node, code)?;
        (nodes[literal as usize].op == Op::Literal(bits)).then_some(other)
    };
    let masked = |node, bits| with_literal(node, VEX_Vandps_ymm_ymm_ymmm256, bits);
    let scaled = |node, by: f32| with_literal(node, VEX_Vmulps_ymm_ymm_ymmm256, by.to_bits());

    let a = masked(sign, SIGN)?;
    let rounded = scaled(scaled(size, REBIAS.recip())?, REBIAS)?;
    let (sum, addend) = arguments(rounded, VEX_Vsubps_ymm_ymm_ymmm256)?;
    let (magnitude, added) = arguments(sum, VEX_Vaddps_ymm_ymm_ymmm256)?;
    let [least, greatest] = HALF_EXPONENTS.map(i32::cast_unsigned);
    let power = with_literal(addend, VEX_Vpaddd_ymm_ymm_ymmm256, HALF_STEP)?;
    let power = with_literal(power, VEX_Vpminsd_ymm_ymm_ymmm256, greatest)?;
    let power = with_literal(power, VEX_Vpmaxsd_ymm_ymm_ymmm256, least)?;
    let sources = [masked(magnitude, !SIGN)?, masked(power, f32::INFINITY.to_bits())?];
    (added == addend && sources == [a, a]).then_some(a)
}
