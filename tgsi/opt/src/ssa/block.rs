//! Structured control flow: a tree of blocks that pass values through their exits.

use super::Value;

/// Nodes that run in order, then an exit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// What runs.
    pub nodes: Vec<Node>,
    /// Where control goes afterwards.
    pub exit: Exit,
}

/// One step of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Computes the value, or has its effect.
    Value(Value),
    /// A branch.
    If(Box<If>),
    /// A loop.
    Loop(Box<Loop>),
}

/// The end of a block. All values are read before any phi is written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exit {
    /// Where control goes.
    pub jump: Jump,
    /// One value for each phi there.
    pub values: Vec<Value>,
}

/// Where an [`Exit`] leads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Jump {
    /// To the end of the enclosing [`If`], setting its `results`. From a program's body it sets
    /// the outputs, and from a subroutine's the call's results.
    #[default]
    Yield,
    /// To the end of the innermost [`Loop`], setting its `results`.
    Break,
    /// To the start of the innermost [`Loop`], setting its `params`. This is going round once.
    Continue,
}

/// A two-way branch. At least one arm yields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct If {
    /// Any bits but zero choose the first arm.
    pub condition: Value,
    /// The arm for true, then the arm for false.
    pub arms: [Block; 2],
    /// Phis, visible after the branch.
    pub results: Vec<Value>,
    /// The GLSL line, or 0.
    pub line: u32,
}

/// A loop, left only by [`Jump::Break`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The first value of each of `params`.
    pub initial: Vec<Value>,
    /// Phis, visible in the body alone.
    pub params: Vec<Value>,
    /// Ends in a break or a continue.
    pub body: Block,
    /// Phis, visible after the loop.
    pub results: Vec<Value>,
    /// The GLSL line, or 0.
    pub line: u32,
}

impl Exit {
    /// An exit by `jump` that passes `values`.
    pub const fn new(jump: Jump, values: Vec<Value>) -> Self {
        Self { jump, values }
    }
}

impl Node {
    /// Its value, unless it is a branch or a loop.
    pub const fn value(&self) -> Option<Value> {
        match self {
            Self::Value(value) => Some(*value),
            _ => None,
        }
    }

    /// The values that it makes visible to the nodes after it.
    pub fn results(&self) -> &[Value] {
        match self {
            Self::Value(value) => std::slice::from_ref(value),
            Self::If(branch) => &branch.results,
            Self::Loop(repeat) => &repeat.results,
        }
    }

    /// The blocks directly inside it.
    pub fn blocks(&self) -> &[Block] {
        match self {
            Self::Value(_) => &[],
            Self::If(branch) => &branch.arms,
            Self::Loop(repeat) => std::slice::from_ref(&repeat.body),
        }
    }

    /// The blocks directly inside it.
    pub(crate) fn blocks_mut(&mut self) -> &mut [Block] {
        match self {
            Self::Value(_) => &mut [],
            Self::If(branch) => &mut branch.arms,
            Self::Loop(repeat) => std::slice::from_mut(&mut repeat.body),
        }
    }
}

impl Block {
    /// Whether control goes on after the branch that this block is an arm of.
    pub fn yields(&self) -> bool {
        self.exit.jump == Jump::Yield
    }

    /// Visits every node in program order, a branch or loop before its contents.
    pub fn for_each_node<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        for node in &self.nodes {
            visit(node);
            node.blocks().iter().for_each(|block| block.for_each_node(visit));
        }
    }

    /// Visits every value that has a node, in program order.
    pub fn for_each_value(&self, visit: &mut impl FnMut(Value)) {
        for node in &self.nodes {
            match node {
                Node::Value(value) => visit(*value),
                _ => node.blocks().iter().for_each(|block| block.for_each_value(visit)),
            }
        }
    }

    /// Whether a value that has a node passes `test`. They are tried in program order.
    pub(crate) fn any_value(&self, test: &mut impl FnMut(Value) -> bool) -> bool {
        self.nodes.iter().any(|node| match node {
            Node::Value(value) => test(*value),
            _ => node.blocks().iter().any(|block| block.any_value(test)),
        })
    }

    /// Visits this block's exit and those of the branches in it, but none of an inner loop.
    pub fn for_each_exit<'a>(&'a self, visit: &mut impl FnMut(&'a Exit)) {
        for node in &self.nodes {
            if let Node::If(branch) = node {
                branch.arms.iter().for_each(|arm| arm.for_each_exit(visit));
            }
        }
        visit(&self.exit);
    }

    /// As [`Block::for_each_exit`], to change them.
    pub(crate) fn for_each_exit_mut(&mut self, visit: &mut impl FnMut(&mut Exit)) {
        for node in &mut self.nodes {
            if let Node::If(branch) = node {
                branch.arms.iter_mut().for_each(|arm| arm.for_each_exit_mut(visit));
            }
        }
        visit(&mut self.exit);
    }

    /// How many of the exits that [`Block::for_each_exit`] visits are by `jump`.
    pub(crate) fn count_exits(&self, jump: Jump) -> usize {
        let mut count = 0;
        self.for_each_exit(&mut |exit| count += usize::from(exit.jump == jump));
        count
    }

    /// How deep branches and loops nest in it.
    pub(crate) fn depth(&self) -> usize {
        self.nodes.iter().flat_map(Node::blocks).map(|inner| 1 + inner.depth()).max().unwrap_or(0)
    }

    /// Appends a branch. If neither arm yields, the second arm's code and exit become this block's
    /// instead, and the answer is `false`: nothing can follow.
    pub(crate) fn push_branch(&mut self, mut branch: Box<If>) -> bool {
        if branch.arms.iter().any(Self::yields) {
            self.nodes.push(Node::If(branch));
            return true;
        }
        let rest = std::mem::take(&mut branch.arms[1]);
        branch.results.clear();
        self.nodes.push(Node::If(branch));
        self.nodes.extend(rest.nodes);
        self.exit = rest.exit;
        false
    }
}
