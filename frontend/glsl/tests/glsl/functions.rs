//! The built-in functions of floats that GLSL ES 3.00 adds, against Rust's.

use half::f16;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::run::Program;

crate::trials!(
    functions_of_one_number_are_accurate,
    modf_evaluates_each_argument_once,
    pairs_pack_to_the_nearest_step,
    a_matrix_times_its_inverse_is_the_identity,
    determinants_are_those_of_triangular_factors,
);

/// Computes a `vec4` from the `vec4 x`.
fn function(statements: &str, value: &str) -> impl Fn([f32; 4]) -> [f32; 4] + use<> {
    let body = format!(
        "vec4 x = uintBitsToFloat(given); {statements} result = floatBitsToUint(vec4({value}));"
    );
    let program = Program::with_result("", &body);
    move |x| program.result(x.map(f32::to_bits)).map(f32::from_bits)
}

fn functions_of_one_number_are_accurate() {
    type Model = fn(f64) -> f64;
    let cases: [(&str, Model); 11] = [
        ("sinh(x)", f64::sinh),
        ("cosh(x)", f64::cosh),
        ("tanh(x * 8.0)", |x| (8.0 * x).tanh()),
        ("asinh(x)", f64::asinh),
        ("acosh(x)", f64::acosh),
        ("atanh(x)", f64::atanh),
        ("trunc(x)", f64::trunc),
        ("roundEven(x)", f64::round_ties_even),
        ("isnan(sqrt(x))", |x| (x < 0.0).into()),
        ("isinf(-1.0 / x)", |x| (x == 0.0).into()),
        ("mix(x, 1.0 / x, notEqual(x, vec4(0)))", |x| if x == 0.0 { 0.0 } else { 1.0 / x }),
    ];
    for (expression, model) in cases {
        let function = function("", expression);
        for x in (-160..160).map(|step| step as f32 / 8.0) {
            let (value, exact) = (f64::from(function([x; 4])[2]), model(x.into()));
            let is_close = (value - exact).abs() <= 4e-6 * exact.abs().max(1.0);
            assert!(is_close || value == exact || exact.is_nan(), "{expression} of {x}: {value}");
        }
    }
}

fn modf_evaluates_each_argument_once() {
    let function = function("int i = 1; float rest = modf(x.x++, x[i++]);", "rest, x.xy, i");
    assert_eq!(function([-2.75; 4]), [-0.75, -1.75, -2.0, 2.0]);
    assert_eq!(function([f32::INFINITY; 4])[..3], [0.0, f32::INFINITY, f32::INFINITY]);
}

fn pairs_pack_to_the_nearest_step() {
    type Pack = fn(f32) -> u16;
    type Unpack = fn(u16) -> f32;
    let formats: [(&str, Pack, Unpack); 3] = [
        ("Unorm", |x| (x * 65535.0).round_ties_even() as u16, |n| f32::from(n) / 65535.0),
        (
            "Snorm",
            |x| (x.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16,
            |n| f32::from(n as i16) / 32767.0,
        ),
        ("Half", |x| f16::from_f32(x).to_bits(), |n| f16::from_bits(n).to_f32()),
    ];
    let mut random = StdRng::seed_from_u64(1);
    for (name, pack, unpack) in formats {
        let body = format!(
            "uint word = pack{name}2x16(uintBitsToFloat(given.xy));
            result = uvec4(floatBitsToUint(unpack{name}2x16(word)), word, 0);"
        );
        let program = Program::with_result("", &body);
        for _ in 0..200 {
            let pair: [f32; 2] = [(); 2].map(|()| random.random_range(-1.5..1.5));
            let [low, high] = pair.map(pack);
            let word = u32::from(high) << 16 | u32::from(low);
            let expected = [unpack(low).to_bits(), unpack(high).to_bits(), word, 0];
            let given = [pair[0].to_bits(), pair[1].to_bits(), 0, 0];
            assert_eq!(program.result(given), expected, "{name} of {pair:?}");
        }
    }
}

/// A dense matrix `m` whose determinant is the product of the first `size` components of `x`.
fn dense(size: u8) -> String {
    format!(
        "mat{size} m = mat{size}(mat4(1, 2, -1, 3, 0, 1, 2, -2, 0, 0, 1, 1, 0, 0, 0, 1))
            * mat{size}(mat4(x.x, 0, 0, 0, 1, x.y, 0, 0, -2, 3, x.z, 0, 1, -1, 2, x.w));"
    )
}

const DIAGONAL: [f32; 4] = [2.0, -4.0, 0.5, 8.0];

fn a_matrix_times_its_inverse_is_the_identity() {
    for size in 2..=4 {
        let function = function(&dense(size), &format!("m * inverse(m) == mat{size}(1)"));
        assert_eq!(function(DIAGONAL), [1.0; 4], "mat{size}");
    }
}

fn determinants_are_those_of_triangular_factors() {
    for size in 2..=4 {
        let product: f32 = DIAGONAL[..size.into()].iter().product();
        assert_eq!(function(&dense(size), "determinant(m)")(DIAGONAL), [product; 4]);
    }
}
