//! The places where lanes have parted on the way to some code, and what is known before each.
//!
//! Forks are numbered from the outermost, 0, before which every quad is whole.

use rustc_hash::{FxHashMap, FxHashSet};
use tilepipe_ir::Opcode;

use crate::ssa::{Node, Op, Origin, Program, Value};

/// The most arithmetic, in additions, that is taken out of a branch for one derivative or sample.
/// A branch is there to skip work, so long computations stay in it.
const MAX_HOISTED_COST: usize = 48;

#[derive(Default)]
struct Fork {
    /// How many stores the walk had seen before it.
    stores: u32,
    /// What is to be computed just before it.
    nodes: Vec<Node>,
    copies: FxHashMap<Value, Value>,
    groups: FxHashMap<u32, u32>,
}

/// The first fork before which a value is known, and the first before which it could be computed.
#[derive(Clone, Copy, Default)]
struct Reach {
    known: usize,
    computable: usize,
}

pub struct Forks {
    open: Vec<Fork>,
    reaches: Vec<Reach>,
    stores: u32,
    /// For each array, the count of stores after its last one.
    last_stores: Vec<u32>,
}

impl Forks {
    pub fn new(program: &Program) -> Self {
        let last_stores = vec![0; program.interface.temp_arrays.len()];
        Self { open: Vec::new(), reaches: Vec::new(), stores: 0, last_stores }
    }

    pub fn any_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Whether lanes had parted when `value` was computed.
    pub fn is_after_one(&self, value: Value) -> bool {
        self.reach(value).known > 0
    }

    pub fn stores(&self) -> u32 {
        self.stores
    }

    /// Opens a fork at the place where [`Forks::stores`] gave `stores`.
    pub fn open(&mut self, stores: u32) {
        self.open.push(Fork { stores, ..Fork::default() });
    }

    /// Closes the innermost fork, and gives the nodes that belong before it.
    pub fn close(&mut self) -> Vec<Node> {
        self.open.pop().expect("one is open").nodes
    }

    pub fn note_store(&mut self, op: Op) {
        if let Op::Store(element) = op {
            self.stores += 1;
            self.last_stores[usize::from(element.array)] = self.stores;
        }
    }

    /// Notes a value that is computed where the walk is.
    pub fn define(&mut self, program: &Program, value: Value) {
        let (def, known) = (&program[value], self.open.len());
        self.note_store(def.op);
        let first = match def.op {
            Op::Load(element) => {
                let last_store = self.last_stores[usize::from(element.array)];
                self.open.partition_point(|fork| fork.stores < last_store)
            }
            op if op.may_move() => 0,
            _ => known,
        };
        let computable = def.args.iter().map(|&arg| self.reach(arg).computable);
        self.set(value, Reach { known, computable: computable.fold(first, usize::max) });
    }

    /// The first fork before which `values` are known or cheap to compute.
    pub fn best_for(&self, program: &Program, values: &[Value]) -> Option<usize> {
        let reaches = || values.iter().map(|&value| self.reach(program.unsigned(value)));
        let computable = reaches().map(|reach| reach.computable).max()?;
        let known = reaches().map(|reach| reach.known).max()?;
        let innermost = self.open.len() - 1;
        [computable, known.min(innermost)]
            .into_iter()
            .filter(|fork| (computable..=innermost).contains(fork))
            .find(|&fork| self.is_cheap(program, values, fork))
    }

    /// Computes `opcode` of `operand` before `fork`, which [`Forks::best_for`] chose.
    pub fn hoist(
        &mut self,
        program: &mut Program,
        fork: usize,
        opcode: Opcode,
        operand: Value,
        origin: Origin,
    ) -> Value {
        let operand = self.copy(program, fork, operand);
        self.append(program, fork, opcode.into(), &[operand], origin)
    }

    fn is_cheap(&self, program: &Program, values: &[Value], fork: usize) -> bool {
        let (mut left, mut seen, mut cost) = (values.to_vec(), FxHashSet::default(), 0);
        while let Some(value) = left.pop().filter(|_| cost <= MAX_HOISTED_COST) {
            if self.reach(value).known > fork && seen.insert(value) {
                cost += program[value].op.cost().max(1);
                left.extend(&program[value].args);
            }
        }
        cost <= MAX_HOISTED_COST
    }

    fn copy(&mut self, program: &mut Program, fork: usize, value: Value) -> Value {
        if self.reach(value).known <= fork {
            return value;
        }
        if let Some(&copy) = self.open[fork].copies.get(&value) {
            return copy;
        }
        let mut def = program[value].clone();
        def.args.iter_mut().for_each(|arg| *arg = self.copy(program, fork, *arg));
        let copy = self.append(program, fork, def.op, &def.args, def.origin);
        self.open[fork].copies.insert(value, copy);
        copy
    }

    fn append(
        &mut self,
        program: &mut Program,
        fork: usize,
        op: Op,
        args: &[Value],
        origin: Origin,
    ) -> Value {
        let Fork { nodes, groups, .. } = &mut self.open[fork];
        let group = *groups.entry(origin.group).or_insert_with(|| program.new_group());
        let value = program.append(nodes, op, args, Origin { group, ..origin });
        self.set(value, Reach { known: fork, computable: fork });
        value
    }

    /// Leaves, which are never defined, are known everywhere.
    fn reach(&self, value: Value) -> Reach {
        self.reaches.get(value.index()).copied().unwrap_or_default()
    }

    fn set(&mut self, value: Value, reach: Reach) {
        if self.reaches.len() <= value.index() {
            self.reaches.resize(value.index() + 1, Reach::default());
        }
        self.reaches[value.index()] = reach;
    }
}
