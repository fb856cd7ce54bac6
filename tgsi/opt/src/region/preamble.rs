//! Moves the work that depends on uniforms alone into a shader that runs once a draw.
//!
//! ```text
//! %0 = rcp const0.x / %1 = mul in0.x, %0   →   out0.x = rcp const0.x   and   %1 = mul in0.x, const1.x
//! ```
//!
//! Arithmetic has a result for all arguments, so it is taken from under branches and loops too.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tilepipe_ir::{Port, Semantic, Shape, WriteMask};

use super::{Region, Uses, leave_calls, shader_of};
use crate::analysis::Instructions;
use crate::ssa::{Op, Program, Value};

/// The most constants that a preamble may add.
const MAX_REGISTERS: usize = 1024;

/// Values that are best in one register.
type Bundle = SmallVec<[Value; 4]>;

/// Gives the preamble, and leaves the rest in `main`.
pub fn split(main: &mut Program, first_constant: u32) -> Option<Program> {
    let starts_a_chain = &mut |value: Value| {
        main[value].args.iter().all(|&arg| is_uniform_leaf(main, arg)) && main[value].op.may_move()
    };
    if !main.body.any_value(starts_a_chain) {
        return None;
    }
    let instructions = Instructions::new(main);
    let moved = uniform_instructions(main, &instructions);
    let mut members = Vec::new();
    main.body.for_each_value(&mut |value| {
        members.extend((moved[value.index()] && !main[value].op.is_modifier()).then_some(value));
    });
    let region = Region::of(main, &[&members], &Uses::new(main))?;
    let outputs = &region.sites[0].outputs;
    let registers = pack(outputs, operands(main, &instructions, &moved));
    if !(1..=MAX_REGISTERS).contains(&registers.len()) {
        return None;
    }

    let mut body = region.outline(main).body;
    let results: FxHashMap<_, _> =
        outputs.iter().copied().zip(body.exit.values.drain(..)).collect();
    let mut constants = FxHashMap::default();
    let mut ports = Vec::new();
    for (number, register) in (0..).zip(&registers) {
        let mask = WriteMask::first(register.len());
        ports.push(Port { mask, ..Port::new(Semantic::Generic(number)) });
        let written = register.iter().map(|value| results[value]).chain([main.constant(0); 4]);
        body.exit.values.extend(written.take(4));
        let places =
            (0..).map(|component| Op::Uniform(first_constant + u32::from(number), component));
        constants.extend(register.iter().copied().zip(places));
    }
    let mut preamble = shader_of(main.clone(), body, ports);
    let interface = &mut preamble.interface;
    (interface.temps, interface.temp_arrays, interface.system_values) = Default::default();
    interface.samplers.clear();

    main.interface.constants = first_constant + registers.len() as u32;
    leave_calls(main, &[region], |editor, _, site, _| {
        site.outputs.iter().map(|output| editor.program.leaf(constants[output])).collect()
    });
    Some(preamble)
}

fn is_uniform_leaf(program: &Program, value: Value) -> bool {
    matches!(program[value].op, Op::Const(_) | Op::Uniform(..))
}

/// For each value, whether it and the other lanes of its instruction depend on uniforms alone.
fn uniform_instructions(program: &Program, instructions: &Instructions) -> Vec<bool> {
    instructions.whole(program, &program.body, |value, moved| {
        let uniform = |&arg: &Value| moved[arg.index()] || is_uniform_leaf(program, arg);
        program[value].op.may_move() && program[value].args.iter().all(uniform)
    })
}

/// The moved values of each vec4 operand that stays behind.
fn operands(program: &Program, instructions: &Instructions, moved: &[bool]) -> Vec<Bundle> {
    let mut bundles: Vec<Bundle> = program.body.exit.values.chunks(4).map(Bundle::from).collect();
    for lanes in instructions.all() {
        let def = &program[lanes[0]];
        match def.op {
            _ if moved[lanes[0].index()] => {}
            Op::Sample(..) => bundles.extend(def.args.chunks(4).map(Bundle::from)),
            Op::Alu(opcode) | Op::Half(opcode) if matches!(opcode.info().shape, Shape::Dot(_)) => {
                bundles.extend(def.args.chunks(def.args.len() / 2).map(Bundle::from));
            }
            _ => bundles.extend((0..def.args.len()).map(|position| {
                lanes.iter().take(4).map(|&lane| program[lane].args[position]).collect()
            })),
        }
    }
    // What only phis read is grouped as it was computed.
    let computed = instructions.all().filter(|lanes| moved[lanes[0].index()]);
    bundles.iter_mut().flatten().for_each(|value| *value = program.unsigned(*value));
    bundles.iter_mut().for_each(|bundle| bundle.retain(|value| moved[value.index()]));
    bundles.retain(|bundle| !bundle.is_empty());
    bundles.sort_by_key(|bundle| Reverse(bundle.iter().filter(|&&v| v != bundle[0]).count()));
    bundles.extend(computed.flat_map(|lanes| lanes.chunks(4)).map(Bundle::from));
    bundles
}

/// Gives each of `outputs` a place, and keeps together those of a bundle that have none yet.
fn pack(outputs: &[Value], bundles: Vec<Bundle>) -> Vec<Bundle> {
    let mut homeless: rustc_hash::FxHashSet<_> = outputs.iter().copied().collect();
    let mut registers: Vec<Bundle> = Vec::new();
    for mut bundle in bundles.into_iter().chain(outputs.chunks(1).map(Bundle::from)) {
        bundle.retain(|value| homeless.remove(value));
        match registers.last_mut() {
            Some(last) if last.len() + bundle.len() <= 4 => last.extend(bundle),
            _ if bundle.is_empty() => {}
            _ => registers.push(bundle),
        }
    }
    registers
}
