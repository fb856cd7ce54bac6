//! Indexes varyings where they are, if an array is only a copy of them.
//!
//! ```text
//! TEMP a[2]; MOV a[0], fragment.attrib[3]; MOV a[1], fragment.attrib[4];
//!     →   ATTRIB a[] = {fragment.attrib[3..4]};
//! ```
//!
//! TGSI has no arrays of inputs, so the front end copies varyings that a variable indexes.

use std::collections::BTreeSet;

use tilepipe_ir::{Interpolation, Semantic, Stage};
use tilepipe_opt::ssa::{Element, Node, Op, Program, Value};

/// What is known of one array.
#[derive(Clone, Default)]
struct Survey {
    /// The slot that its first member copies.
    first_slot: Option<u32>,
    /// The members that have been copied, for each component.
    copied: [BTreeSet<u32>; 4],
    is_loaded: bool,
    is_more_than_a_copy: bool,
}

/// Removes the copies. Gives, for each array, the slot of its first member if it now is varyings.
pub fn run(program: &mut Program) -> Vec<Option<u32>> {
    let arrays = &program.interface.temp_arrays;
    if arrays.is_empty() || program.interface.stage != Stage::Fragment {
        return vec![None; arrays.len()];
    }
    let mut surveys = vec![Survey::default(); arrays.len()];
    for node in &program.body.nodes {
        if let Node::Value(value) = node {
            note(program, *value, true, &mut surveys);
        }
        for inner in node.blocks() {
            inner.for_each_value(&mut |value| note(program, value, false, &mut surveys));
        }
    }
    // The language lets a binding be in one such array only.
    let mut taken = BTreeSet::new();
    let claim = |(survey, array): (&Survey, &tilepipe_ir::Array)| {
        let first =
            survey.first_slot.filter(|_| survey.is_loaded && !survey.is_more_than_a_copy)?;
        let is_free = taken.range(first..first + array.len).next().is_none();
        is_free.then(|| taken.extend(first..first + array.len)).map(|()| first)
    };
    let first_slots: Vec<_> = surveys.iter().zip(arrays).map(claim).collect();

    let mut nodes = std::mem::take(&mut program.body.nodes);
    nodes.retain(|node| match node.value().map(|value| program[value].op) {
        Some(Op::Store(element)) => first_slots[usize::from(element.array)].is_none(),
        _ => true,
    });
    program.body.nodes = nodes;
    first_slots
}

fn note(program: &Program, value: Value, always_runs: bool, surveys: &mut [Survey]) {
    let op @ (Op::Load(element) | Op::Store(element)) = program[value].op else { return };
    let survey = &mut surveys[usize::from(element.array)];
    let copied = &mut survey.copied[usize::from(element.component)];
    if let Op::Load(_) = op {
        let len = program.array(element).len;
        survey.is_loaded = true;
        survey.is_more_than_a_copy |= copied.len() < len as usize;
        return;
    }
    match copy(program, value, element).filter(|_| always_runs) {
        Some((member, first)) if *survey.first_slot.get_or_insert(first) == first => {
            copied.insert(member);
        }
        _ => survey.is_more_than_a_copy = true,
    }
}

/// If a store copies a varying: the member that it writes, and the slot that would be member 0.
fn copy(program: &Program, store: Value, element: Element) -> Option<(u32, u32)> {
    let (args, interface) = (&program[store].args, &program.interface);
    let array = program.array(element);
    let member = element.register(array, program.bits(args[0])?) - array.first;
    let Op::Input(input, component) = program[args[1]].op else { return None };
    let port = interface.inputs[input as usize];
    let Semantic::Generic(slot) = port.semantic else { return None };
    let is_plain =
        component == element.component && port.interpolation == Interpolation::Perspective;
    Some((member, u32::from(slot).checked_sub(member).filter(|_| is_plain)?))
}
