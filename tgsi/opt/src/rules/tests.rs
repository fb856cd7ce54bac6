//! Tries every rule on numbers, so that a new line in a table is tested by being there.

use tilepipe_ir::{Shader, Stage, ValueType, math};

use super::{Algebra, BOLD, EXACT, INEXACT, Identity};
use crate::pattern::{Guard, Pattern};
use crate::ssa::{Op, Origin, Program, Value};

const INFINITY: f32 = f32::INFINITY;
const SPECIAL: [f32; 12] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 2.75, -3.3, 1e-40, 3e38, INFINITY, -INFINITY, f32::NAN];
const ORDINARY: [f32; 7] = [0.25, 0.7, 1.0, 1.5, 4.0, -0.3, -2.0];
const INTEGERS: [i32; 6] = [0, 1, -1, 7, i32::MIN, i32::MAX];
const TRIES: u64 = 2000;

fn evaluate(pattern: &Pattern, bits: &[u32; 8]) -> u32 {
    match pattern {
        Pattern::Variable(variable, _) => bits[variable.0],
        Pattern::Literal(bits) => *bits,
        Pattern::Operation { op, args, .. } => {
            let args: Vec<_> = args.iter().map(|arg| evaluate(arg, bits)).collect();
            op.evaluate(&args).unwrap()
        }
    }
}

/// Whether the variables meet their conditions, and no operation leaves the real numbers.
fn admits(pattern: &Pattern, bits: &[u32; 8], table: &Algebra) -> bool {
    match pattern {
        Pattern::Variable(variable, Some(guard)) => passes(*guard, bits[variable.0], table),
        Pattern::Operation { args, .. } => {
            args.iter().all(|arg| admits(arg, bits, table))
                && (table.exact || f32::from_bits(evaluate(pattern, bits)).is_finite())
        }
        _ => true,
    }
}

fn passes(guard: Guard, bits: u32, table: &Algebra) -> bool {
    let mut program = Program::new(Shader::new(Stage::Vertex));
    let literal = program.constant(bits);
    guard.admits(&table.subject(&program, None), literal)
}

/// The values of the variables for which the left side applies, among `pool`.
fn cases<'a>(
    rule: &'a Identity,
    table: &'a Algebra,
    pool: &'a [u32],
) -> impl Iterator<Item = [u32; 8]> {
    let case = move |number: u64| {
        let mixed = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        std::array::from_fn(|index| pool[(mixed >> (8 * index)) as u8 as usize % pool.len()])
    };
    (0..TRIES).map(case).filter(|bits| admits(&rule.pattern, bits, table))
}

fn gives_integer(rule: &Identity) -> bool {
    matches!(rule.pattern.op(), Some(Op::Alu(opcode)) if opcode.info().result != Some(ValueType::Float))
}

#[test]
fn exact_rules_keep_every_bit() {
    let pool = [&SPECIAL.map(f32::to_bits)[..], &INTEGERS.map(i32::cast_unsigned)].concat();
    for rule in EXACT.table.rules() {
        let mut tried = 0;
        for bits in cases(rule, &EXACT, &pool) {
            let [before, after] = [&rule.pattern, &rule.result].map(|side| evaluate(side, &bits));
            let same =
                if gives_integer(rule) { before == after } else { math::same_bits(before, after) };
            assert!(same, "line {} gives {after:#x} for {before:#x} on {bits:x?}", rule.line);
            tried += 1;
        }
        assert!(tried > 0, "line {} never applies", rule.line);
    }
}

#[test]
fn inexact_rules_hold_for_real_numbers() {
    for rule in INEXACT.table.rules().chain(BOLD.table.rules()) {
        let mut tried = 0;
        for bits in cases(rule, &INEXACT, &ORDINARY.map(f32::to_bits)) {
            let [before, after] =
                [&rule.pattern, &rule.result].map(|side| f32::from_bits(evaluate(side, &bits)));
            let near = (before - after).abs() <= 1e-5 * before.abs().max(1.0);
            assert!(near, "line {} gives {after} for {before} on {bits:x?}", rule.line);
            tried += 1;
        }
        assert!(tried > 0, "line {} never applies", rule.line);
    }
}

/// Code that has the form of `pattern`, with the arguments that commute `swapped` or not.
fn instance(program: &mut Program, pattern: &Pattern, bits: &[u32; 8], swapped: bool) -> Value {
    match pattern {
        Pattern::Variable(variable, _) => program.constant(bits[variable.0]),
        Pattern::Literal(bits) => program.constant(*bits),
        Pattern::Operation { op, args, .. } => {
            let mut args: Vec<_> =
                args.iter().map(|arg| instance(program, arg, bits, swapped)).collect();
            if swapped && op.commutes() {
                args.swap(0, 1);
            }
            program.add(*op, &args, Origin::default())
        }
    }
}

#[test]
fn the_filters_before_the_search_let_every_rule_find_its_own_pattern() {
    let pool = [&ORDINARY.map(f32::to_bits)[..], &[0, !0]].concat();
    for algebra in [&*EXACT, &*INEXACT, &*BOLD] {
        for (rule, swapped) in algebra.table.rules().flat_map(|rule| [(rule, false), (rule, true)])
        {
            let bits = cases(rule, algebra, &pool).next().expect("the rule applies to something");
            let mut program = Program::new(Shader::new(Stage::Vertex));
            let root = instance(&mut program, &rule.pattern, &bits, swapped);
            let is_offered =
                algebra.table.candidates(&program, root).any(|it| it.line == rule.line);
            let fits = algebra.subject(&program, None).fit(rule, root).is_some();
            assert!(is_offered && fits, "line {}, swapped: {swapped}", rule.line);
        }
    }
}
