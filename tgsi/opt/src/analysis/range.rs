//! Bounds on a value as a real number. They ignore NaN and rounding, so they serve only rewrites
//! that may change bits.

use tilepipe_ir::Opcode::*;

use crate::ssa::{Op, Program, Value};

/// How far back from a value the search goes.
const MAX_DEPTH: u32 = 4;

/// By how much the squared length of a vector of literals may miss 1, and count as 1.
const UNIT_TOLERANCE: f32 = 1e-6;

const ANY: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];
const POSITIVE: [f32; 2] = [0.0, f32::INFINITY];

/// The least and the greatest that `value` can be.
pub fn range(program: &Program, value: Value) -> [f32; 2] {
    range_within(program, value, MAX_DEPTH)
}

fn range_within(program: &Program, value: Value, depth: u32) -> [f32; 2] {
    let def = &program[value];
    let args = &def.args[..];
    let of = |at: usize| if depth == 0 { ANY } else { range_within(program, args[at], depth - 1) };
    let both = |pick: fn(f32, f32) -> f32| {
        let (a, b) = (of(0), of(1));
        [pick(a[0], b[0]), pick(a[1], b[1])]
    };
    let product = || match (of(0), of(1)) {
        ([low, a], [other_low, b]) if low >= 0.0 && other_low >= 0.0 => [0.0, a * b],
        _ if args[0] == args[1] => POSITIVE,
        _ => ANY,
    };
    let [low, high] = match def.op {
        Op::Const(bits) => [f32::from_bits(bits); 2],
        Op::Neg => {
            let [low, high] = of(0);
            [-high, -low]
        }
        Op::Abs => [0.0, of(0).into_iter().fold(0.0, |most, bound| bound.abs().max(most))],
        Op::Saturate | Op::Alu(Frc) => [0.0, 1.0],
        Op::Alu(Sin | Cos | Ssg) => [-1.0, 1.0],
        Op::Alu(Rsq | Sqrt | Ex2) => POSITIVE,
        Op::Alu(Rcp | Pow) if of(0)[0] >= 0.0 => POSITIVE,
        Op::Alu(Div) if of(0)[0] >= 0.0 && of(1)[0] >= 0.0 => POSITIVE,
        Op::Alu(Add) => both(|a, b| a + b),
        Op::Alu(Min) => both(f32::min),
        Op::Alu(Max) => both(f32::max),
        Op::Alu(Mul) => product(),
        Op::Alu(Ucmp) => {
            let (a, b) = (of(1), of(2));
            [a[0].min(b[0]), a[1].max(b[1])]
        }
        Op::Alu(Dp2 | Dp3 | Dp4) => match args.split_at(args.len() / 2) {
            (a, b) if a == b && is_normalised(program, a) => [1.0; 2],
            (a, b) if is_unit(program, a) && is_unit(program, b) => [-1.0, 1.0],
            (a, b) if a == b => POSITIVE,
            _ => ANY,
        },
        _ => ANY,
    };
    if low <= high { [low, high] } else { ANY }
}

/// Whether `value` is a component of `v * rsq(dot(v, v))`. Back ends have one instruction for that,
/// so it is kept whole.
pub fn is_normalising(program: &Program, value: Value) -> bool {
    normalised(program, value).is_some()
}

/// For a component of `v * rsq(dot(v, v))`: its component of `v`, and all of `v`.
fn normalised(program: &Program, value: Value) -> Option<(Value, &[Value])> {
    let &[a, b] = args_of(program, value, Op::Alu(Mul))? else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(component, scale)| {
        let square = &program[args_of(program, scale, Op::Alu(Rsq))?[0]];
        let (vector, again) = square.args.split_at(square.args.len() / 2);
        let is_square = matches!(square.op, Op::Alu(Dp2 | Dp3 | Dp4)) && vector == again;
        is_square.then_some((component, vector))
    })
}

fn args_of(program: &Program, value: Value, op: Op) -> Option<&[Value]> {
    (program[value].op == op).then_some(&program[value].args)
}

/// Whether `vector` is no longer than 1: literals, a normalised vector or a reflection of one.
fn is_unit(program: &Program, vector: &[Value]) -> bool {
    let square = |&value: &Value| program.bits(value).map(|bits| f32::from_bits(bits).powi(2));
    let literal = vector.iter().map(square).sum::<Option<f32>>();
    literal.is_some_and(|square| square <= 1.0 + UNIT_TOLERANCE)
        || is_normalised(program, vector)
        || reflected(program, vector).is_some_and(|incident| is_unit(program, incident))
}

fn is_normalised(program: &Program, vector: &[Value]) -> bool {
    let part = |value| normalised(program, program.unsigned(value));
    let Some((_, whole)) = part(vector[0]) else { return false };
    whole.len() == vector.len()
        && vector.iter().zip(whole).all(|(&value, &component)| {
            part(value).is_some_and(|(own, of)| {
                of == whole && program.unsigned(own) == program.unsigned(component)
            })
        })
}

/// The `i` of `i - 2 * dot(n, i) * n`, where `n` is normalised.
fn reflected<'a>(program: &'a Program, vector: &[Value]) -> Option<&'a [Value]> {
    let scale = args_of(program, vector[0], Op::Alu(Mad))?[0];
    let twice = args_of(program, scale, Op::Neg)?[0];
    let &[cosine, two] = args_of(program, twice, Op::Alu(Mul))? else { return None };
    let (normal, incident) = args_of(program, cosine, Op::Alu(Dp3))?.split_at(3);
    let fits = |lane: usize| {
        args_of(program, vector[lane], Op::Alu(Mad)) == Some(&[scale, normal[lane], incident[lane]])
    };
    let is_reflection = program.bits(two) == Some(2f32.to_bits()) && vector.len() == 3;
    (is_reflection && (0..3).all(fits) && is_normalised(program, normal)).then_some(incident)
}
