//! Unsigned types, which these tests switch on although no accepted version has them.

use tilepipe_ir::{Environment, Interpreter, Opcode, Quad, Sample, Stage};

use crate::preprocess::{Joined, preprocess};
use crate::syntax::Spelled;
use crate::tree::StatementKind;
use crate::{Diagnostics, Options, Unit, check, compile, lower_alone};

/// `2³¹` and above tell an unsigned operation from a signed one.
const NUMBERS: [u32; 7] = [0, 1, 7, 0x7fff_ff80, 0x8000_0000, 0xb2d0_5e00, 0xffff_ff00];

fn compile_unsigned(source: &str) -> Result<Unit, Diagnostics> {
    let (joined, options) = (Joined::new(source), Options::default());
    let mut preprocessed = preprocess(&joined, &options, &mut Vec::new())?;
    preprocessed.dialect.unsigned = true;
    let spelled = Spelled::new(&preprocessed)?;
    let module =
        check::check(&spelled, spelled.parse()?, Stage::Vertex, preprocessed.dialect, &options);
    Ok(Unit::new(module.map_err(Diagnostics)?, source, Vec::new()))
}

struct NoEnvironment;

impl Environment for NoEnvironment {
    fn sample(&mut self, _: &Sample<'_, 4>) -> Quad<[u32; 4]> {
        unreachable!("no test samples")
    }

    fn framebuffer(&mut self, _: u16, _: usize) -> [f32; 4] {
        unreachable!("no test reads a target")
    }
}

/// The `uint` that `expression` makes of `a` and `b`, which are constants or come from an attribute.
fn evaluate(expression: &str, [a, b]: [u32; 2], constant: bool) -> u32 {
    let (qualifier, operands) =
        if constant { ("const", format!("{a}u, {b:#x}U")) } else { ("", "given.xy".to_owned()) };
    let source = format!(
        "attribute vec4 given;
        void main() {{
            {qualifier} uvec2 both = uvec2({operands});
            {qualifier} uint a = both.x, b = both.y, result = {expression};
            gl_Position = vec4(result / 65536u, result - result / 65536u * 65536u, 0, 0);
        }}"
    );
    let shader = lower_alone(&compile_unsigned(&source).unwrap()).unwrap();
    let computes = shader.instructions.iter().any(|code| code.opcode == Opcode::U2f);
    assert_eq!(computes, !constant, "{shader}");
    let mut interpreter = Interpreter::new(&shader);
    if let Some(given) = interpreter.inputs.first_mut() {
        given[0] = [a, b, 0, 0].map(|number| (number as f32).to_bits());
    }
    interpreter.run(1, &[], &mut NoEnvironment).unwrap();
    let [high, low, ..] = interpreter.outputs[0][0].map(|bits| f32::from_bits(bits) as u32);
    high << 16 | low
}

#[test]
fn operators_and_conversions_agree_with_rust_folded_or_not() {
    type Model = fn(u32, u32) -> u32;
    let cases: [(&str, Model); 16] = [
        ("a + b", u32::wrapping_add),
        ("a - b", u32::wrapping_sub),
        ("a * (b + 3u)", |a, b| a.wrapping_mul(b + 3)),
        ("a / (b + 1u)", |a, b| a / (b + 1)),
        ("-a", |a, _| a.wrapping_neg()),
        ("uint(a < b)", |a, b| (a < b).into()),
        ("uint(a <= b)", |a, b| (a <= b).into()),
        ("uint(a > b)", |a, b| (a > b).into()),
        ("uint(a >= b)", |a, b| (a >= b).into()),
        ("uint(both == both.yx)", |a, b| (a == b).into()),
        ("uvec2(lessThan(both, both.yx)).y", |a, b| (b < a).into()),
        ("uint(any(notEqual(both, uvec2(7))))", |a, b| ([a, b] != [7; 2]).into()),
        ("uint(bool(a))", |a, _| (a != 0).into()),
        ("uint(float(a) * 0.5)", |a, _| a / 2),
        ("uint(int(a) / 2) / 2u", |a, _| (a.cast_signed() / 2).cast_unsigned() / 2),
        ("both[uint(a < b)]", u32::max),
    ];
    for (expression, model) in cases {
        for (a, b) in NUMBERS.into_iter().flat_map(|a| NUMBERS.map(|b| (a, b))) {
            let values = [true, false].map(|constant| evaluate(expression, [a, b], constant));
            assert_eq!(values, [model(a, b); 2], "{expression} of {a} and {b}");
        }
    }
}

#[test]
fn the_tree_shows_them_with_the_default_precision_of_int() {
    let source = "precision lowp int; uvec2 v[2u]; void main() { v[1u].x++; }";
    let tree = compile_unsigned(source).unwrap().dump_ast();
    for line in ["v: lowp uvec2[2]\n", "postfix +=: lowp uint\n", " 1u: lowp uint\n"] {
        assert!(tree.contains(line), "{tree}");
    }
}

#[test]
fn misuse_is_refused() {
    for (statement, message) in [
        ("1u + 1;", "there is no `uint + int`"),
        ("uint a = 1;", "expected `uint`, found `int`"),
        ("uvec2(1) < uvec2(2);", "there is no `uvec2 < uvec2`"),
        ("vec2(1)[4294967295u];", "the index 4294967295 is out of range"),
        ("float a[4294967295u];", "takes more than 65536 registers"),
        ("4294967296u;", "does not fit in 32 bits"),
        ("1.0u;", "is not a valid number"),
        ("precision lowp uint;", "only `float`, `int` and samplers have a default precision"),
    ] {
        let log = compile_unsigned(&format!("void main() {{ {statement} }}")).unwrap_err();
        assert!(log.to_string().contains(message), "{log}");
    }
}

#[test]
fn a_counter_that_wraps_at_zero_does_not_end_its_loop() {
    let is_counted = |header: &str| {
        let unit = compile_unsigned(&format!("void main() {{ for ({header}); }}")).unwrap();
        let main = unit.module().functions[0].body.as_ref().unwrap();
        matches!(&main.statements[1].kind, StatementKind::Loop(repeated) if repeated.counted)
    };
    assert!(is_counted("uint i = 0u; i < 9u; i++"));
    assert!(is_counted("uint i = 9u; i >= 1u; i--"));
    assert!(!is_counted("uint i = 9u; i >= 0u; i--"));
    assert!(!is_counted("uint i = 9u; i > 0u; i -= 2u"));
}

#[test]
fn accepted_versions_do_not_have_them() {
    let accepts = |source| compile(source, Stage::Vertex, &Options::default()).is_ok();
    assert!(accepts("float uint, uvec2;"));
    assert!(!accepts("uint a;"));
    assert!(!accepts("void main() { 1u; }"));
}
