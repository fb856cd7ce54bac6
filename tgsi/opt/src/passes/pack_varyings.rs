//! Packs the varyings into few slots, numbered from 0.
//!
//! ```text
//! GENERIC[0].xy = a, b / GENERIC[3].xyz = c, c, d   →   GENERIC[0].xyzw = a, b, c, d
//! ```
//!
//! A varying stays within one slot, so that a swizzle can read it. Equal components share a place.

use std::cmp::Reverse;

use tilepipe_ir::{Port, Semantic, WriteMask};

use crate::edit;
use crate::ssa::{Op, Program, Value};

/// What the vertex shader writes for one input of the fragment shader, or into one slot.
struct Varying {
    port: Port,
    /// No two are the same.
    values: Vec<Value>,
}

pub fn run(vertex: &mut Program, fragment: &mut Program) -> bool {
    let zero = vertex.constant(0);
    let inputs = fragment.interface.inputs.clone();
    let written: Vec<_> = inputs.iter().map(|input| written(vertex, input, zero)).collect();
    let mut varyings: Vec<_> = (0..inputs.len())
        .filter(|&index| is_varying(&inputs[index]))
        .map(|index| (index, varying(vertex, inputs[index], written[index])))
        .collect();
    varyings.sort_by_key(|(_, varying)| Reverse(varying.values.len()));
    let mut slots = Vec::new();
    let mut slot_of = vec![None; inputs.len()];
    for (index, varying) in varyings {
        slot_of[index] = Some(place(&mut slots, varying));
    }

    let ports = slots.iter().zip(0..).map(|(slot, number)| Port {
        semantic: Semantic::Generic(number),
        mask: WriteMask::first(slot.values.len()),
        ..slot.port
    });
    let others = inputs.iter().filter(|input| !is_varying(input));
    let packed: Vec<Port> =
        ports.clone().map(|port| Port { raw: false, ..port }).chain(others.copied()).collect();
    edit::replace_inputs(fragment, |index, component| {
        let (index, component) = match slot_of[index] {
            Some(slot) => {
                (slot, slots[slot].values.iter().position(|&v| v == written[index][component])?)
            }
            None => (packed.iter().position(|port| *port == inputs[index])?, component),
        };
        Some(Op::Input(index as u32, component as u8))
    });
    let outputs = vertex.interface.outputs.clone();
    edit::keep_outputs(vertex, |port| if is_varying(port) { WriteMask::NONE } else { port.mask });
    vertex.interface.outputs.extend(ports);
    for slot in &slots {
        let padded = slot.values.iter().copied().chain([zero; 4]);
        vertex.body.exit.values.extend(padded.take(4));
    }
    fragment.interface.inputs = packed;
    outputs != vertex.interface.outputs || inputs != fragment.interface.inputs
}

fn is_varying(port: &Port) -> bool {
    matches!(port.semantic, Semantic::Generic(_))
}

fn output_for(vertex: &Program, input: &Port) -> Option<usize> {
    vertex.interface.outputs.iter().position(|output| output.semantic == input.semantic)
}

fn written(vertex: &Program, input: &Port, zero: Value) -> [Value; 4] {
    std::array::from_fn(|c| output_for(vertex, input).map_or(zero, |index| vertex.output(index)[c]))
}

fn varying(vertex: &Program, mut port: Port, written: [Value; 4]) -> Varying {
    let output = output_for(vertex, &port).map(|at| vertex.interface.outputs[at]);
    port.invariant |= output.is_some_and(|output| output.invariant);
    port.raw = output.is_some_and(|output| output.raw);
    let mut varying = Varying { port, values: Vec::new() };
    varying.take_in(port.mask.components().map(|component| written[component]));
    varying
}

/// Puts `varying` in the first slot that has room, and gives its number.
fn place(slots: &mut Vec<Varying>, varying: Varying) -> usize {
    let kind = |port: Port| (port.interpolation, port.invariant);
    let has_room = |slot: &Varying| {
        let new = varying.values.iter().filter(|value| !slot.values.contains(value)).count();
        kind(slot.port) == kind(varying.port) && slot.values.len() + new <= 4
    };
    let Some(number) = slots.iter().position(has_room) else {
        slots.push(varying);
        return slots.len() - 1;
    };
    slots[number].port.raw |= varying.port.raw;
    slots[number].take_in(varying.values);
    number
}

impl Varying {
    fn take_in(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            if !self.values.contains(&value) {
                self.values.push(value);
            }
        }
    }
}
