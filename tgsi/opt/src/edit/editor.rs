//! One walk over a program, in which values can be replaced and nodes rewritten.

use rustc_hash::FxHashMap;

use crate::ssa::{Block, Node, Op, Origin, Program, Value};

/// Where in the program the walk is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Place {
    /// The number of the block.
    pub block: u32,
    /// The number of the straight line. The same lanes are active all along one.
    pub line: u32,
    /// How many branches and loops are around it.
    pub depth: usize,
}

pub struct Editor<'a> {
    /// The program, without its body.
    pub program: &'a mut Program,
    pub place: Place,
    /// What the walk answers. [`Editor::replace`] and [`Editor::redefine`] set it.
    pub changed: bool,
    replacements: Vec<Option<Value>>,
    /// For each block so far, whether the walk is inside it.
    open: Vec<bool>,
    /// The groups that [`Editor::step_of`] made.
    steps: FxHashMap<(u32, u32), u32>,
}

/// Calls `visit` on each node in program order, on a branch or loop after its contents, and says
/// whether anything changed.
///
/// The node's uses have been replaced by then. `visit` gives back the node if it is to stay, and
/// may append others to the block first. If it makes the block jump, the rest is dropped.
pub fn nodes(
    program: &mut Program,
    mut visit: impl FnMut(&mut Editor<'_>, Node, &mut Block) -> Option<Node>,
) -> bool {
    let mut body = std::mem::take(&mut program.body);
    let (place, changed, replacements, open, steps) = Default::default();
    let mut editor = Editor { program, place, changed, replacements, open, steps };
    editor.block(&mut body, &mut visit);
    editor.program.body = body;
    editor.changed
}

/// As [`nodes`], for values alone. `visit` answers with the value that takes this one's place.
pub fn values(
    program: &mut Program,
    mut visit: impl FnMut(&mut Editor<'_>, Value, &mut Vec<Node>) -> Option<Value>,
) -> bool {
    nodes(program, |editor, node, block| {
        let Node::Value(value) = node else { return Some(node) };
        let Some(other) = visit(editor, value, &mut block.nodes) else { return Some(node) };
        editor.replace(value, other);
        None
    })
}

impl Editor<'_> {
    /// Makes the uses of `value` that the walk has yet to see use `other`.
    pub fn replace(&mut self, value: Value, other: Value) {
        if self.replacements.len() <= value.index() {
            self.replacements.resize(self.program.value_count(), None);
        }
        self.replacements[value.index()] = Some(other);
        self.changed = true;
    }

    pub fn replace_all(&mut self, values: &[Value], others: &[Value]) {
        values.iter().zip(others).for_each(|(&value, &other)| self.replace(value, other));
        self.changed = true;
    }

    /// Gives `value` another definition.
    pub fn redefine(&mut self, value: Value, op: impl Into<Op>, args: &[Value]) {
        let def = &mut self.program[value];
        (def.op, def.args) = (op.into(), args.into());
        self.changed = true;
    }

    /// What has taken the place of `value`.
    pub fn resolve(&self, value: Value) -> Value {
        resolve(&self.replacements, value)
    }

    /// Makes the replacements in a value that the walk has yet to see.
    pub fn resolve_arguments(&mut self, value: Value) {
        self.resolve_uses(&mut Node::Value(value));
    }

    /// Makes the replacements in a block that the walk has already seen.
    pub fn refresh(&mut self, block: &mut Block) {
        self.program.map_uses(block, &|value| resolve(&self.replacements, value));
    }

    /// Whether the values of the block with this number are in scope.
    pub fn is_inside(&self, block: u32) -> bool {
        self.open[block as usize]
    }

    /// An origin for one step of a rewrite of `value`. The other lanes of its instruction get the
    /// same group for the same `step`, so that the step is one vec4 instruction again.
    pub fn step_of(&mut self, value: Value, step: u32) -> Origin {
        let origin = self.program[value].origin;
        if origin.group == 0 {
            return origin;
        }
        let group = self.steps.entry((origin.group, step));
        Origin { group: *group.or_insert_with(|| self.program.new_group()), ..origin }
    }

    /// Appends a value to `nodes`, unless it is a literal.
    pub fn build(
        &mut self,
        nodes: &mut Vec<Node>,
        op: impl Into<Op>,
        args: &[Value],
        origin: Origin,
    ) -> Value {
        let op = op.into();
        self.program.fold(op, args).unwrap_or_else(|| self.program.append(nodes, op, args, origin))
    }

    fn block(
        &mut self,
        block: &mut Block,
        visit: &mut impl FnMut(&mut Self, Node, &mut Block) -> Option<Node>,
    ) {
        let number = self.open.len() as u32;
        self.open.push(true);
        self.place = Place { block: number, line: self.place.line + 1, ..self.place };
        let room = Block { nodes: Vec::with_capacity(block.nodes.len()), ..Block::default() };
        let Block { nodes, mut exit } = std::mem::replace(block, room);
        for mut node in nodes {
            self.resolve_uses(&mut node);
            for inner in node.blocks_mut() {
                self.place.depth += 1;
                self.block(inner, visit);
                let Place { line, depth, .. } = self.place;
                self.place = Place { block: number, line: line + 1, depth: depth - 1 };
            }
            match visit(self, node, block) {
                Some(Node::If(branch)) => _ = block.push_branch(branch),
                Some(kept) => block.nodes.push(kept),
                None => {}
            }
            if !block.yields() {
                exit = std::mem::take(&mut block.exit);
                break;
            }
        }
        exit.values.iter_mut().for_each(|value| *value = self.resolve(*value));
        block.exit = exit;
        self.open[number as usize] = false;
    }

    #[inline]
    fn resolve_uses(&mut self, node: &mut Node) {
        if self.replacements.is_empty() {
            return;
        }
        let uses = match node {
            Node::Value(value) => &mut self.program[*value].args[..],
            Node::If(branch) => std::slice::from_mut(&mut branch.condition),
            Node::Loop(repeat) => &mut repeat.initial,
        };
        uses.iter_mut().for_each(|value| *value = resolve(&self.replacements, *value));
    }
}

#[inline]
fn resolve(replacements: &[Option<Value>], mut value: Value) -> Value {
    while let Some(&Some(other)) = replacements.get(value.index()) {
        value = other;
    }
    value
}
