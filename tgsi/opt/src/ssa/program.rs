//! The arena of values.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tilepipe_ir::{Array, Opcode, Shader};

use super::{Block, Element, Node, Op};

/// A handle on a scalar of any type. Index the [`Program`] with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    /// A number below [`Program::value_count`], for side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where a value came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The GLSL line, or 0.
    pub line: u32,
    /// Values with the same group and operation were components of one vec4 instruction. Only a
    /// hint: passes may have made them depend on each other. 0 is no group.
    pub group: u32,
    /// Which component of that instruction, or of its variable for a phi.
    pub lane: u8,
    /// Forbids rewrites that change its rounding.
    pub precise: bool,
    /// GLSL asks no more than `mediump` of it. No pass acts on this; one that merges two values
    /// keeps the higher precision.
    pub relaxed: bool,
}

/// The definition of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Def {
    /// The operation.
    pub op: Op,
    /// Its arguments.
    pub args: SmallVec<[Value; 4]>,
    /// Where it came from.
    pub origin: Origin,
}

/// Straight-line arithmetic that [`Op::Call`] runs. It sees its parameters and the leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subroutine {
    /// Phis, one for each argument.
    pub params: Vec<Value>,
    /// Yields the results.
    pub body: Block,
}

/// A shader in SSA form.
#[derive(Clone, Debug)]
pub struct Program {
    /// The shader's declarations, without code, immediates or `ADDR` registers. Its `TEMP`s are
    /// just the arrays that [`Op::Load`] and [`Op::Store`] name.
    pub interface: Shader,
    /// The code. It yields four values for each output, in order; those never written are zero.
    pub body: Block,
    /// What [`Op::Call`] runs.
    pub subroutines: Vec<Subroutine>,
    defs: Vec<Def>,
    leaves: FxHashMap<Op, Value>,
    groups: u32,
    /// How many more values unrolling may add.
    pub(crate) growth_left: usize,
}

impl Program {
    /// A program with no code.
    pub(crate) fn new(interface: Shader) -> Self {
        let (body, subroutines, defs, leaves) = Default::default();
        Self { interface, body, subroutines, defs, leaves, groups: 0, growth_left: 0 }
    }

    /// The size of the arena, dead values included.
    pub fn value_count(&self) -> usize {
        self.defs.len()
    }

    /// Every value of the arena, dead ones included.
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.defs.len() as u32).map(Value)
    }

    /// Defines a value. The caller gives it a node.
    #[inline]
    pub fn add(&mut self, op: impl Into<Op>, args: &[Value], origin: Origin) -> Value {
        let args = match *args {
            // A copy of a length that is not known here would call the C library.
            [a] => SmallVec::from_buf_and_len([a; 4], 1),
            [a, b] => SmallVec::from_buf_and_len([a, b, b, b], 2),
            [a, b, c] => SmallVec::from_buf_and_len([a, b, c, c], 3),
            _ => SmallVec::from_slice(args),
        };
        self.defs.push(Def { op: op.into(), args, origin });
        Value(self.defs.len() as u32 - 1)
    }

    /// Defines a value, and appends its node to `nodes`.
    #[inline]
    pub fn append(
        &mut self,
        nodes: &mut Vec<Node>,
        op: impl Into<Op>,
        args: &[Value],
        origin: Origin,
    ) -> Value {
        let value = self.add(op, args, origin);
        nodes.push(Node::Value(value));
        value
    }

    /// The one value of a leaf operation.
    pub fn leaf(&mut self, op: Op) -> Value {
        debug_assert!(op.is_leaf());
        *self.leaves.entry(op).or_insert_with(|| {
            self.defs.push(Def { op, args: SmallVec::new(), origin: Origin::default() });
            Value(self.defs.len() as u32 - 1)
        })
    }

    /// The literal with these bits.
    pub fn constant(&mut self, bits: u32) -> Value {
        self.leaf(Op::Const(bits))
    }

    /// The literal for this float.
    pub fn float(&mut self, number: f32) -> Value {
        self.constant(number.to_bits())
    }

    /// The bits of `value`, if it is a literal.
    pub fn bits(&self, value: Value) -> Option<u32> {
        match self[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The literal that `op` gives for `args`, if they are all literals and it is arithmetic.
    pub(crate) fn fold(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        let mut bits = SmallVec::<[u32; 8]>::new();
        for &arg in args {
            bits.push(self.bits(arg)?);
        }
        Some(self.constant(op.evaluate(&bits)?))
    }

    /// `value` without any [`Op::Neg`] and [`Op::Abs`] around it.
    pub(crate) fn unsigned(&self, mut value: Value) -> Value {
        while matches!(self[value].op, Op::Neg | Op::Abs) {
            value = self[value].args[0];
        }
        value
    }

    /// Whether the modifiers around `value` negate it, and whether they first take its size.
    pub(crate) fn signs(&self, mut value: Value) -> [bool; 2] {
        let mut negate = false;
        while self[value].op == Op::Neg {
            (negate, value) = (!negate, self[value].args[0]);
        }
        [negate, self[value].op == Op::Abs]
    }

    /// A number above every [`Origin::group`], for side tables.
    pub(crate) fn group_count(&self) -> usize {
        self.groups as usize + 1
    }

    /// Makes room for so many more values.
    pub(crate) fn reserve(&mut self, values: usize) {
        self.defs.reserve(values);
    }

    /// A group that no [`Origin`] has yet.
    pub(crate) fn new_group(&mut self) -> u32 {
        self.groups += 1;
        self.groups
    }

    /// New phis for the same variables as `phis`, in groups of their own.
    pub(crate) fn phis_like(&mut self, phis: &[Value]) -> Vec<Value> {
        let mut last_group = None;
        let like = |&phi: &Value| {
            let origin = self[phi].origin;
            if last_group.replace(origin.group) != Some(origin.group) {
                self.new_group();
            }
            self.add(Op::Phi, &[], Origin { group: self.groups, ..origin })
        };
        phis.iter().map(like).collect()
    }

    /// The four components of `OUT[index]`.
    pub fn output(&self, index: usize) -> &[Value] {
        &self.body.exit.values[4 * index..][..4]
    }

    /// How many coordinates address this sampler, with a layer and a shadow reference.
    pub fn coordinates(&self, sampler: u32) -> usize {
        self.interface.samplers[sampler as usize].target.coordinates()
    }

    /// The array that an element is in.
    pub fn array(&self, element: Element) -> Array {
        let array = self.interface.array(element.space, element.array.into());
        array.expect("the verifier demands that it is declared")
    }

    /// Visits every use of a value in `block`: arguments, conditions, initial values and exits.
    pub fn for_each_use(&self, block: &Block, visit: &mut impl FnMut(Value)) {
        for node in &block.nodes {
            match node {
                Node::Value(value) => self[*value].args.iter().for_each(|&arg| visit(arg)),
                Node::If(branch) => visit(branch.condition),
                Node::Loop(repeat) => repeat.initial.iter().for_each(|&value| visit(value)),
            }
            node.blocks().iter().for_each(|inner| self.for_each_use(inner, visit));
        }
        block.exit.values.iter().for_each(|&value| visit(value));
    }

    /// Changes every use of a value in `block`.
    pub(crate) fn map_uses(&mut self, block: &mut Block, map: &impl Fn(Value) -> Value) {
        let map_all = |values: &mut [Value]| values.iter_mut().for_each(|use_| *use_ = map(*use_));
        for node in &mut block.nodes {
            match node {
                Node::Value(value) => map_all(&mut self[*value].args),
                Node::If(branch) => branch.condition = map(branch.condition),
                Node::Loop(repeat) => map_all(&mut repeat.initial),
            }
            node.blocks_mut().iter_mut().for_each(|inner| self.map_uses(inner, map));
        }
        map_all(&mut block.exit.values);
    }

    /// Whether the code has a loop.
    pub(crate) fn has_loop(&self) -> bool {
        let mut found = false;
        self.body.for_each_node(&mut |node| found |= matches!(node, Node::Loop(_)));
        found
    }

    /// Whether the code has no branch and no loop.
    pub(crate) fn is_straight(&self) -> bool {
        self.body.nodes.iter().all(|node| node.value().is_some())
    }

    /// How often each value is used, by [`Value::index`].
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.defs.len()];
        for block in self.subroutines.iter().map(|routine| &routine.body).chain([&self.body]) {
            self.for_each_use(block, &mut |value| counts[value.index()] += 1);
        }
        counts
    }

    /// Whether `value` is known to be all zeros or all ones. Looks only a few values deep.
    pub fn is_boolean(&self, value: Value) -> bool {
        self.is_boolean_within(value, 5)
    }

    fn is_boolean_within(&self, value: Value, depth: u32) -> bool {
        use Opcode::*;
        let def = &self[value];
        let all = |args: &[Value]| {
            depth > 0 && args.iter().all(|&arg| self.is_boolean_within(arg, depth - 1))
        };
        match def.op {
            Op::Const(bits) => bits == 0 || bits == !0,
            Op::Alu(Fslt | Fsge | Fseq | Fsne | Islt | Isge | Uslt | Usge | Useq | Usne) => true,
            Op::Alu(Not | And | Or | Xor) => all(&def.args),
            Op::Alu(Ucmp) => all(&def.args[1..]),
            _ => false,
        }
    }
}

impl Index<Value> for Program {
    type Output = Def;

    fn index(&self, value: Value) -> &Def {
        &self.defs[value.index()]
    }
}

impl IndexMut<Value> for Program {
    fn index_mut(&mut self, value: Value) -> &mut Def {
        &mut self.defs[value.index()]
    }
}
