//! Finds the arithmetic that rounds to 16 bits, for which F16C has a pair of instructions.
//!
//! Cranelift has no such conversion for vectors, so the translation spells it out.

use iced_x86::Mnemonic::{self, *};

use super::op::{Node, NodeId, Op};
use crate::translate::{HALF_EXPONENTS, HALF_STEP, REBIAS};

const SIGN: u32 = 1 << 31;

/// `a`, if `size | sign` is what `Builder::round_to_half` makes of it.
pub fn operand(nodes: &[Node], size: NodeId, sign: NodeId) -> Option<NodeId> {
    let arguments = |node: NodeId, mnemonic: Mnemonic| {
        let node = &nodes[node as usize];
        let matches = node.op == Op::Commutative(mnemonic) || node.op == Op::Binary(mnemonic, None);
        matches.then(|| (node.args[0], node.args[1]))
    };
    let with_literal = |node, mnemonic, bits| {
        let (other, literal) = arguments(node, mnemonic)?;
        (nodes[literal as usize].op == Op::Literal(bits)).then_some(other)
    };
    let masked = |node, bits| with_literal(node, Vandps, bits);
    let scaled = |node, by: f32| with_literal(node, Vmulps, by.to_bits());

    let a = masked(sign, SIGN)?;
    let rounded = scaled(scaled(size, REBIAS.recip())?, REBIAS)?;
    let (sum, addend) = arguments(rounded, Vsubps)?;
    let (magnitude, added) = arguments(sum, Vaddps)?;
    let [least, greatest] = HALF_EXPONENTS.map(i32::cast_unsigned);
    let power = with_literal(addend, Vpaddd, HALF_STEP)?;
    let power = with_literal(power, Vpminsd, greatest)?;
    let power = with_literal(power, Vpmaxsd, least)?;
    let sources = [masked(magnitude, !SIGN)?, masked(power, f32::INFINITY.to_bits())?];
    (added == addend && sources == [a, a]).then_some(a)
}
