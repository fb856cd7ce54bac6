//! Integers of GLSL ES 3.00 behave as Rust's, as constants and at run time.

use tilepipe_ir::Opcode;

use crate::run::Program;

crate::trials!(operators_agree_with_rust, a_counter_that_wraps_at_zero_does_not_end_its_loop);

/// `2³¹` and above tell an unsigned operation from a signed one.
const NUMBERS: [u32; 7] = [0, 1, 7, 0x7fff_ff80, 0x8000_0000, 0xb2d0_5e00, 0xffff_ff00];

type Model = fn(u32, u32) -> u32;

/// `a` and `b` are `uint`s, `both` holds the two, and `s` and `t` are the same as `int`s.
const CASES: &[(&str, Model)] = &[
    ("a + b", u32::wrapping_add),
    ("a - b", u32::wrapping_sub),
    ("a * (b + 3u)", |a, b| a.wrapping_mul(b + 3)),
    ("a / (b + 1u)", |a, b| a / (b + 1)),
    ("a % (b + 1u)", |a, b| a % (b + 1)),
    ("s % (t | 1)", |a, b| (a as i32 % (b | 1) as i32) as u32),
    ("-a", |a, _| a.wrapping_neg()),
    ("~a", |a, _| !a),
    ("a | b & 0xff0u ^ a", |a, b| a | ((b & 0xff0) ^ a)),
    ("a << 1 + 2 >> 2u", |a, _| a << 3 >> 2),
    ("s >> (b & 7u)", |a, b| (a as i32 >> (b & 7)) as u32),
    ("a >> (t & 7)", |a, b| a >> (b & 7)),
    ("(both >> ivec2(1, 4)).y / 3u", |_, b| (b >> 4) / 3),
    ("(0xf00u & both).y", |_, b| b & 0xf00),
    ("a < b", |a, b| (a < b).into()),
    ("a <= b", |a, b| (a <= b).into()),
    ("a > b", |a, b| (a > b).into()),
    ("a >= b", |a, b| (a >= b).into()),
    ("both == both.yx", |a, b| (a == b).into()),
    ("lessThan(both, both.yx).y", |a, b| (b < a).into()),
    ("any(notEqual(both, uvec2(7)))", |a, b| ([a, b] != [7; 2]).into()),
    ("bool(a)", |a, _| (a != 0).into()),
    ("float(a) * 0.5", |a, _| a / 2),
    ("uint(s / 2) / 2u", |a, _| (a as i32 / 2) as u32 / 2),
    ("both[uint(a < b)]", u32::max),
    ("uint[](a, b)[int(a < b)]", u32::max),
    ("max(a, b)", u32::max),
    ("min(both, 7u).y", |_, b| b.min(7)),
    ("min(s, t)", |a, b| (a as i32).min(b as i32) as u32),
    ("clamp(s, 0, 0x3f800000)", |a, _| (a as i32).clamp(0, 0x3f80_0000) as u32),
    ("clamp(a, 5u, 0x90000000u)", |a, _| a.clamp(5, 0x9000_0000)),
    ("abs(s)", |a, _| (a as i32).unsigned_abs()),
    ("sign(s)", |a, _| (a as i32).signum() as u32),
    ("floatBitsToUint(-uintBitsToFloat(a))", |a, _| a ^ 1 << 31),
    ("floatBitsToInt(abs(intBitsToFloat(s))) + 1", |a, _| (a << 1 >> 1) + 1),
];

fn operators_agree_with_rust() {
    for (expression, model) in CASES {
        let program = |qualifier: &str, operands: &str| {
            let body = format!(
                "{qualifier} uvec2 both = uvec2({operands});
                {qualifier} int s = int(both.x), t = int(both.y);
                {qualifier} uint a = both.x, b = both.y, value = uint({expression});
                result = uvec4(value);"
            );
            Program::with_result("", &body)
        };
        let computed = program("", "given");
        for (a, b) in NUMBERS.into_iter().flat_map(|a| NUMBERS.map(|b| (a, b))) {
            let folded = program("const", &format!("{a}u, {b:#x}U"));
            let values = [&computed, &folded].map(|program| program.result([a, b, 0, 0])[0]);
            assert_eq!(values, [model(a, b); 2], "{expression} of {a} and {b}");
        }
    }
}

/// A discarded fragment must leave a loop that might not end, which takes a second `BRK`.
fn a_counter_that_wraps_at_zero_does_not_end_its_loop() {
    let may_not_end = |header: &str| {
        let program = Program::with_result("", &format!("for ({header}) discard;"));
        let code = &program.linked.fragment.instructions;
        code.iter().filter(|code| code.opcode == Opcode::Brk).count() > 1
    };
    assert!(!may_not_end("uint i = 0u; i < 9u; i++"));
    assert!(!may_not_end("uint i = 9u; i >= 1u; i--"));
    assert!(may_not_end("uint i = 9u; i >= 0u; i--"));
    assert!(may_not_end("uint i = 9u; i > 0u; i -= 2u"));
}
