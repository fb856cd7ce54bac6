//! Finds everything that a set of values depends on, through phis, arrays and branch conditions.

use crate::ssa::{Block, Element, Jump, Loop, Node, Op, Program, Value};

/// The edges that a value's arguments do not show.
pub struct Dependences<'a> {
    program: &'a Program,
    /// For each value, the head of its list in `edges`, or 0.
    heads: Vec<u32>,
    /// A value that is depended on, and the next edge of the list. Edge 0 is unused.
    edges: Vec<(Value, u32)>,
    /// For each value, the innermost branch that decides it, or 0.
    guards: Vec<u32>,
    /// Each branch's condition and the branch around it. Branch 0 is unused.
    branches: Vec<(Value, u32)>,
    /// The stores into each array.
    stores: Vec<Vec<Value>>,
    /// The branches that hold a loop or a jump.
    steering: Vec<u32>,
    /// Every `Kill`.
    pub kills: Vec<Value>,
}

struct Search {
    needed: Vec<bool>,
    /// The needed values whose own dependences are still to be followed.
    work: Vec<Value>,
}

impl Search {
    #[inline]
    fn need(&mut self, value: Value) {
        if !std::mem::replace(&mut self.needed[value.index()], true) {
            self.work.push(value);
        }
    }
}

impl<'a> Dependences<'a> {
    pub fn new(program: &'a Program) -> Self {
        let unused = program.values().next().map(|value| (value, 0));
        let mut dependences = Self {
            program,
            heads: vec![0; program.value_count()],
            edges: unused.into_iter().collect(),
            guards: vec![0; program.value_count()],
            branches: unused.into_iter().collect(),
            stores: vec![Vec::new(); program.interface.temp_arrays.len()],
            steering: Vec::new(),
            kills: Vec::new(),
        };
        dependences.block(&program.body, 0, &[], None);
        dependences
    }

    /// For each value, whether `roots` depend on it. Whatever steers a loop counts as a root.
    pub fn slice(&self, roots: impl IntoIterator<Item = Value>) -> Vec<bool> {
        let mut search = Search {
            needed: vec![false; self.program.value_count()],
            work: Vec::with_capacity(64),
        };
        let mut seen_branches = vec![false; self.branches.len()];
        let mut seen_arrays = vec![false; self.stores.len()];
        let mut steer = |mut branch: u32, search: &mut Search| {
            while branch != 0 && !std::mem::replace(&mut seen_branches[branch as usize], true) {
                let (condition, outer) = self.branches[branch as usize];
                search.need(condition);
                branch = outer;
            }
        };
        roots.into_iter().for_each(|root| search.need(root));
        self.steering.iter().for_each(|&branch| steer(branch, &mut search));
        while let Some(value) = search.work.pop() {
            let def = &self.program[value];
            def.args.iter().for_each(|&arg| search.need(arg));
            steer(self.guards[value.index()], &mut search);
            if def.args.is_empty() {
                self.incoming(value).for_each(|incoming| search.need(incoming));
            } else if let Op::Load(element) = def.op
                && !std::mem::replace(&mut seen_arrays[usize::from(element.array)], true)
            {
                self.stores[usize::from(element.array)]
                    .iter()
                    .for_each(|&store| search.need(store));
            }
        }
        search.needed
    }

    /// The values that a phi may take.
    pub fn incoming(&self, phi: Value) -> impl Iterator<Item = Value> {
        let mut edge = self.heads[phi.index()];
        std::iter::from_fn(move || {
            let &(value, next) = self.edges.get(edge as usize).filter(|_| edge != 0)?;
            edge = next;
            Some(value)
        })
    }

    /// The values that a load of `element` may give, but for the zero that an array starts as.
    pub fn stored(&self, element: Element) -> impl Iterator<Item = Value> {
        let stores =
            self.stores[usize::from(element.array)].iter().map(|&store| &self.program[store]);
        let in_column = move |other: Element| other.component == element.component;
        stores
            .filter(move |store| store.op.element().is_some_and(in_column))
            .map(|store| store.args[1])
    }

    fn connect(&mut self, phis: &[Value], values: &[Value]) {
        for (phi, &value) in phis.iter().zip(values) {
            self.edges.push((value, self.heads[phi.index()]));
            self.heads[phi.index()] = self.edges.len() as u32 - 1;
        }
    }

    fn block(&mut self, block: &Block, guard: u32, yielded: &[Value], innermost: Option<&Loop>) {
        for node in &block.nodes {
            match node {
                Node::Value(value) => {
                    self.guards[value.index()] = guard;
                    match self.program[*value].op {
                        Op::Store(element) => self.stores[usize::from(element.array)].push(*value),
                        Op::Kill => self.kills.push(*value),
                        _ => {}
                    }
                }
                Node::If(branch) => {
                    let inner = self.branches.len() as u32;
                    self.branches.push((branch.condition, guard));
                    branch.results.iter().for_each(|phi| self.guards[phi.index()] = inner);
                    for arm in &branch.arms {
                        self.block(arm, inner, &branch.results, innermost);
                    }
                }
                Node::Loop(repeat) => {
                    self.connect(&repeat.params, &repeat.initial);
                    self.block(&repeat.body, guard, &[], Some(repeat));
                }
            }
        }
        let phis = match (block.exit.jump, innermost) {
            (Jump::Break, Some(repeat)) => &repeat.results,
            (Jump::Continue, Some(repeat)) => &repeat.params,
            _ => yielded,
        };
        self.connect(phis, &block.exit.values);
        if !block.yields() {
            self.steering.push(guard);
        }
    }
}
