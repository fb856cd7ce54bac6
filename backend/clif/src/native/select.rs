//! Picks the instructions for one trace.
//!
//! Negations fold into `fma` and `fadd`, complements into `band`, and a select between the two
//! sides of its own comparison is a minimum or a maximum. Nodes that this leaves unused are never
//! scheduled.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Opcode, Value, ValueDef};
use iced_x86::Mnemonic::{self, *};
use rustc_hash::FxHashMap;

use super::op::{Address, Node, NodeId, Op, Signs};
use super::rounding;
use super::target::Target;
use super::trace::Trace;
use super::truths::LESS;
use crate::dialect::{self, Base};

const SIGN: u32 = 1 << 31;
const AND: Op = Op::Commutative(Vandps);
const XOR: Op = Op::Commutative(Vxorps);
const SUBTRACT: Op = binary(Vsubps);

pub const fn binary(mnemonic: Mnemonic) -> Op {
    Op::Binary(mnemonic, None)
}

/// The nodes that compute `trace`, and the block to go to after them unless it ends in a call or
/// a return. `following` is the block whose code comes next.
pub fn select(
    target: Target,
    function: &Function,
    trace: &Trace,
    following: Option<Block>,
) -> (Vec<Node>, Option<Block>) {
    let size = trace.iter().map(|(_, segment)| segment.body.len()).sum();
    let mut selector = Selector {
        target,
        function,
        nodes: Vec::with_capacity(size),
        values: FxHashMap::with_capacity_and_hasher(size, Default::default()),
        literals: FxHashMap::default(),
        memory: FxHashMap::default(),
        line: 0,
    };
    let mut onward = None;
    for (index, (_, segment)) in trace.iter().enumerate() {
        segment.body.iter().for_each(|&inst| selector.instruction(inst));
        let next = trace.get(index + 1).map(|(block, _)| *block).or(following);
        onward = selector.end(segment.end, next);
    }
    (selector.nodes, onward)
}

pub struct Selector<'a> {
    pub target: Target,
    function: &'a Function,
    nodes: Vec<Node>,
    values: FxHashMap<Value, NodeId>,
    literals: FxHashMap<u32, NodeId>,
    /// What each address that the trace has touched now holds.
    memory: FxHashMap<Address, NodeId>,
    line: u32,
}

impl Selector<'_> {
    fn instruction(&mut self, inst: Inst) {
        let dfg = &self.function.dfg;
        self.line = dialect::line(self.function.srcloc(inst));
        if let InstructionData::Store { args: [value, pointer], offset, .. } = dfg.insts[inst] {
            return self.store(value, pointer, offset.into());
        }
        let result = dfg.first_result(inst);
        if dfg.value_type(result) == dialect::POINTER {
            // Part of an address or of a call, which its user takes apart.
            return;
        }
        let node = match dfg.insts[inst] {
            InstructionData::UnaryImm { imm, .. } => self.literal(imm.bits() as u32),
            InstructionData::UnaryIeee32 { imm, .. } => self.literal(imm.bits()),
            InstructionData::Load { arg, offset, .. } => self.load(result, arg, offset.into()),
            ref data => {
                let mut args = [0; 3];
                for (node, value) in args.iter_mut().zip(dfg.inst_args(inst)) {
                    *node = self.values[value];
                }
                self.arithmetic(data, args)
            }
        };
        self.values.insert(result, node);
    }

    /// Where control goes on, which is `next` if possible; a branch's other target is an exit.
    fn end(&mut self, inst: Inst, next: Option<Block>) -> Option<Block> {
        let dfg = &self.function.dfg;
        match dfg.insts[inst] {
            InstructionData::Jump { destination, .. } => Some(destination.block(&dfg.value_lists)),
            InstructionData::Brif { arg, blocks, .. } => {
                let [any, none] = blocks.map(|call| call.block(&dfg.value_lists));
                let if_any = Some(none) == next;
                let [target, onward] = if if_any { [any, none] } else { [none, any] };
                self.exit(self.values[&arg], if_any, target);
                Some(onward)
            }
            _ => None,
        }
    }

    fn arithmetic(&mut self, data: &InstructionData, [a, b, c]: [NodeId; 3]) -> NodeId {
        let opcode = data.opcode();
        if opcode == Opcode::Bor
            && let Some(unrounded) = rounding::operand(&self.nodes, a, b)
        {
            return self.push(Op::RoundToHalf, &[unrounded]);
        }
        if let Some(op) = one_instruction(opcode) {
            let count = if matches!(op, Op::Unary(..)) { 1 } else { 2 };
            return self.push(op, &[a, b][..count]);
        }
        match opcode {
            // Registers have no type, a scalar fills its register, and a truth is all ones.
            Opcode::Bitcast | Opcode::Splat | Opcode::Bmask | Opcode::VanyTrue => a,
            Opcode::Fneg => self.with_literal(XOR, a, SIGN),
            Opcode::Fabs => self.with_literal(AND, a, !SIGN),
            Opcode::Bnot => self.with_literal(XOR, a, !0),
            Opcode::Fadd => self.add(a, b),
            Opcode::Fma => self.fma(a, b, c),
            Opcode::Band => self.and(a, b),
            Opcode::Bor => self.or(a, b),
            Opcode::Bitselect | Opcode::Select => self.blend(a, b, c),
            Opcode::Ishl => self.shift(Vpslld, a, b),
            Opcode::Ushr => self.shift(Vpsrld, a, b),
            Opcode::Sshr => self.shift(Vpsrad, a, b),
            Opcode::Fcmp => self.compare(float_comparison(data.fp_cond_code()), a, b),
            Opcode::Icmp => self.compare(integer_comparison(data.cond_code()), a, b),
            _ => unreachable!("{opcode} is not in the dialect"),
        }
    }

    fn add(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.before_xor(a, SIGN), self.before_xor(b, SIGN)) {
            (_, Some(b)) => self.push(SUBTRACT, &[a, b]),
            (Some(a), _) => self.push(SUBTRACT, &[b, a]),
            _ => self.push(Op::Commutative(Vaddps), &[a, b]),
        }
    }

    fn fma(&mut self, a: NodeId, b: NodeId, c: NodeId) -> NodeId {
        let [(a, minus_a), (b, minus_b), (c, negate_addend)] =
            [a, b, c].map(|x| self.before_xor(x, SIGN).map_or((x, false), |x| (x, true)));
        self.push(Op::Fma(Signs { negate_product: minus_a != minus_b, negate_addend }), &[a, b, c])
    }

    fn shift(&mut self, mnemonic: Mnemonic, value: NodeId, count: NodeId) -> NodeId {
        let Op::Literal(count) = self.node(count).op else {
            unreachable!("shifts are by literals")
        };
        self.push(Op::Shift(mnemonic, count as u8 & 31), &[value])
    }

    fn load(&mut self, result: Value, pointer: Value, offset: i32) -> NodeId {
        let wide = self.function.dfg.value_type(result).is_vector();
        match self.address(pointer, offset) {
            Pointer::Element(address, index) => {
                self.push_as(Op::LoadElement(address), index.as_slice(), wide)
            }
            Pointer::Fixed(address) => self.memory.get(&address).copied().unwrap_or_else(|| {
                let node = self.push_as(Op::Memory(address), &[], wide);
                self.memory.insert(address, node);
                node
            }),
        }
    }

    fn store(&mut self, value: Value, pointer: Value, offset: i32) {
        let wide = self.function.dfg.value_type(value).is_vector();
        let value = self.values[&value];
        match self.address(pointer, offset) {
            Pointer::Element(address, None) => {
                self.push_as(Op::StoreElement(address), &[value], wide)
            }
            Pointer::Element(address, Some(index)) => {
                self.push_as(Op::StoreElement(address), &[value, index], wide)
            }
            Pointer::Fixed(address) => {
                self.memory.insert(address, value);
                self.push_as(Op::Store(address), &[value], wide)
            }
        };
    }

    fn address(&self, pointer: Value, offset: i32) -> Pointer {
        let dfg = &self.function.dfg;
        let parameter = |value| Base::ALL[dfg.value_def(value).num()];
        let ValueDef::Result(sum, _) = dfg.value_def(pointer) else {
            return Pointer::Fixed(Address { base: parameter(pointer), offset });
        };
        let (base, extended) = (parameter(dfg.inst_args(sum)[0]), dfg.inst_args(sum)[1]);
        let index = self.values[&dfg.inst_args(dfg.value_def(extended).unwrap_inst())[0]];
        match self.node(index).op {
            Op::Literal(bytes) => {
                Pointer::Element(Address { base, offset: offset + bytes as i32 }, None)
            }
            _ => Pointer::Element(Address { base, offset }, Some(index)),
        }
    }

    /// `x`, if `node` is `x ^ bits`.
    pub fn before_xor(&self, node: NodeId, bits: u32) -> Option<NodeId> {
        let Node { op, args, .. } = self.node(node);
        (*op == XOR && self.node(args[1]).op == Op::Literal(bits)).then(|| args[0])
    }

    fn with_literal(&mut self, op: Op, a: NodeId, bits: u32) -> NodeId {
        let literal = self.literal(bits);
        self.push(op, &[a, literal])
    }

    pub fn literal(&mut self, bits: u32) -> NodeId {
        self.literals.get(&bits).copied().unwrap_or_else(|| {
            let node = self.push(Op::Literal(bits), &[]);
            self.literals.insert(bits, node);
            node
        })
    }

    pub fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }

    pub fn push(&mut self, op: Op, args: &[NodeId]) -> NodeId {
        self.push_as(op, args, args.iter().any(|&arg| self.node(arg).wide))
    }

    pub fn push_mask(&mut self, op: Op, args: &[NodeId]) -> NodeId {
        let node = self.push(op, args);
        self.nodes[node as usize].is_mask = true;
        node
    }

    fn push_as(&mut self, op: Op, args: &[NodeId], wide: bool) -> NodeId {
        self.nodes.push(Node { op, args: args.into(), wide, is_mask: false, line: self.line });
        self.nodes.len() as NodeId - 1
    }
}

enum Pointer {
    /// A variable, an input, an output or a constant. No element aliases one that is written.
    Fixed(Address),
    /// An element of an array, and the bytes to add at run time.
    Element(Address, Option<NodeId>),
}

fn one_instruction(opcode: Opcode) -> Option<Op> {
    // Bit 3 keeps the rounding from raising the inexact flag.
    let round = |mode: u8| Op::Unary(Vroundps, Some(8 | mode));
    Some(match opcode {
        Opcode::Nearest => round(0),
        Opcode::Floor => round(1),
        Opcode::Ceil => round(2),
        Opcode::Trunc => round(3),
        Opcode::Sqrt => Op::Unary(Vsqrtps, None),
        Opcode::FcvtFromSint => Op::Unary(Vcvtdq2ps, None),
        Opcode::X86Cvtt2dq => Op::Unary(Vcvttps2dq, None),
        Opcode::Fsub => SUBTRACT,
        Opcode::Fmul => Op::Commutative(Vmulps),
        Opcode::Fdiv => binary(Vdivps),
        Opcode::Iadd => Op::Commutative(Vpaddd),
        Opcode::Isub => binary(Vpsubd),
        Opcode::Imul => Op::Commutative(Vpmulld),
        Opcode::Smin => Op::Commutative(Vpminsd),
        Opcode::Smax => Op::Commutative(Vpmaxsd),
        Opcode::Umin => Op::Commutative(Vpminud),
        Opcode::Umax => Op::Commutative(Vpmaxud),
        Opcode::Bxor => XOR,
        _ => return None,
    })
}

fn integer_comparison(condition: Option<IntCC>) -> Op {
    match condition {
        Some(IntCC::Equal) => Op::Commutative(Vpcmpeqd),
        Some(IntCC::SignedGreaterThan) => binary(Vpcmpgtd),
        other => unreachable!("{other:?} is not in the dialect"),
    }
}

fn float_comparison(condition: Option<FloatCC>) -> Op {
    let compare = |predicate| Op::Binary(Vcmpps, Some(predicate));
    match condition {
        Some(FloatCC::Equal) => compare(0x00),
        Some(FloatCC::NotEqual) => compare(0x04),
        Some(FloatCC::LessThan) => LESS,
        Some(FloatCC::GreaterThanOrEqual) => compare(0x0d),
        other => unreachable!("{other:?} is not in the dialect"),
    }
}
