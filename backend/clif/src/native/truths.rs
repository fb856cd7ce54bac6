//! Picks instructions for comparisons, and for the logic, selects and exits that use their results.
//!
//! In the dialect a truth is a vector. With AVX-512, a comparison gives a mask, and its value in the
//! dialect is a second node that expands that mask. Users look through that node where they can, so
//! it is only scheduled if the truth is stored or used as a number.

use cranelift_codegen::ir::Block;
use iced_x86::Mnemonic::{self, *};

use super::op::{NodeId, Op};
use super::select::{Selector, binary};

/// The comparison that minima and maxima are spelled with.
pub const LESS: Op = Op::Binary(Vcmpps, Some(0x01));

const EXPAND: Op = Op::Unary(Vpmovm2d, None);

impl Selector<'_> {
    pub fn compare(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        if self.target.has_masks() { self.expanded(op, &[a, b]) } else { self.push(op, &[a, b]) }
    }

    pub fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.before_xor(a, !0), self.before_xor(b, !0)) {
            (_, Some(b)) => self.and_not(a, b),
            (Some(a), _) => self.and_not(b, a),
            _ => self
                .commutative_logic([Vandps, Kandw], a, b, |other, this| [other, this.literal(0)]),
        }
    }

    pub fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.commutative_logic([Vorps, Korw], a, b, |other, this| [this.literal(!0), other])
    }

    /// `mask ? a : b`.
    pub fn blend(&mut self, mask: NodeId, a: NodeId, b: NodeId) -> NodeId {
        if let Some(opposite) = self.before_xor(mask, !0) {
            return self.blend(opposite, b, a);
        }
        let mask = self.before_expansion(mask).unwrap_or(mask);
        let condition = self.node(mask);
        match (condition.op, &condition.args[..]) {
            (LESS, args) if args == [a, b] => self.push(binary(Vminps), &[a, b]),
            (LESS, args) if args == [b, a] => self.push(binary(Vmaxps), &[a, b]),
            _ if self.target.has_masks() && !condition.is_mask => {
                self.push(Op::BitSelect, &[mask, a, b])
            }
            _ => self.push(Op::Blend, &[mask, a, b]),
        }
    }

    /// Leaves the trace if any lane of `condition` is not zero, or else if none is.
    pub fn exit(&mut self, condition: NodeId, if_any: bool, target: Block) {
        if let Some(opposite) = self.before_xor(condition, !0)
            && self.is_scalar_comparison(opposite)
        {
            return self.exit(opposite, !if_any, target);
        }
        let tested = match self.mask(condition) {
            Some(mask) => mask,
            None if self.target.has_masks() => self.push_mask(binary(Vptestmd), &[condition; 2]),
            None => condition,
        };
        self.push(Op::Exit { if_any, target }, &[tested]);
    }

    /// `a & !b`.
    fn and_not(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.before_expansion(b), self.mask(a)) {
            (Some(b), Some(a)) => self.expanded(binary(Kandnw), &[b, a]),
            (Some(b), None) => {
                let zero = self.literal(0);
                self.push(Op::Blend, &[b, zero, a])
            }
            (None, _) => self.push(binary(Vandnps), &[b, a]),
        }
    }

    /// One instruction for two vectors and another for two masks. A mask and a vector make a blend,
    /// whose two `choices` follow from the vector.
    fn commutative_logic(
        &mut self,
        [of_vectors, of_masks]: [Mnemonic; 2],
        a: NodeId,
        b: NodeId,
        choices: impl FnOnce(NodeId, &mut Self) -> [NodeId; 2],
    ) -> NodeId {
        let (mask, vector) = match (self.mask(a), self.mask(b)) {
            (None, None) => return self.push(Op::Commutative(of_vectors), &[a, b]),
            (Some(a), Some(b)) => return self.expanded(binary(of_masks), &[a, b]),
            (Some(mask), None) => (mask, b),
            (None, Some(mask)) => (mask, a),
        };
        let [if_set, if_clear] = choices(vector, self);
        self.push(Op::Blend, &[mask, if_set, if_clear])
    }

    fn is_scalar_comparison(&self, node: NodeId) -> bool {
        let node = self.node(node);
        let compares = |mnemonic| matches!(mnemonic, Vcmpps | Vpcmpeqd | Vpcmpgtd | Vpmovm2d);
        !node.wide && node.op.mnemonic().is_some_and(compares)
    }

    /// `node` as a mask, if it is the expansion of one or the complement of that.
    fn mask(&mut self, node: NodeId) -> Option<NodeId> {
        self.before_expansion(node).or_else(|| {
            let opposite = self.before_expansion(self.before_xor(node, !0)?)?;
            Some(self.push_mask(Op::Unary(Knotw, None), &[opposite]))
        })
    }

    fn before_expansion(&self, node: NodeId) -> Option<NodeId> {
        let node = self.node(node);
        (node.op == EXPAND).then(|| node.args[0])
    }

    /// The vector that stands for the mask which `op` gives.
    fn expanded(&mut self, op: Op, args: &[NodeId]) -> NodeId {
        let mask = self.push_mask(op, args);
        self.push(EXPAND, &[mask])
    }
}
