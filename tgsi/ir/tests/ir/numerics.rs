use tilepipe_ir::{Opcode, eval, math};

fn worst(inputs: impl Iterator<Item = f32>, error: impl Fn(f32) -> f64) -> f64 {
    inputs.map(error).inspect(|error| assert!(!error.is_nan())).fold(0.0, f64::max)
}

fn between(low: f32, high: f32) -> impl Iterator<Item = f32> {
    (0..200_003).map(move |step| low + (high - low) * (step as f32 / 200_003.0))
}

#[test]
fn exponentials_and_logarithms_are_as_accurate_as_stated() {
    let ex2 = |a: f32| (f64::from(math::ex2(a)) / f64::from(a).exp2() - 1.0).abs();
    assert!(worst(between(-126.0, 127.99).chain(between(-1.0, 1.0)), ex2) < 2f64.powi(-22));
    let lg2 = |a: f32| (f64::from(math::lg2(a)) / f64::from(a).log2() - 1.0).abs();
    let normals = (0x0080_0000..0x7f80_0000).step_by(4099).map(f32::from_bits);
    assert!(worst(normals.chain(between(0.5, 2.0)).filter(|&a| a != 1.0), lg2) < 2f64.powi(-21));
    for power in -126..=127 {
        assert_eq!(math::ex2(power as f32), 2f64.powi(power) as f32);
        assert_eq!(math::lg2(2f64.powi(power) as f32), power as f32);
    }
}

/// The bounds of the table in section 4.5.1 of the GLSL ES 3.00 specification.
#[test]
fn exponentials_and_logarithms_are_accurate_enough_for_highp() {
    let last_places = |got: f32, exact: f64| {
        (f64::from(got) - exact).abs() / (exact.abs().log2().ceil() - 24.0).exp2()
    };
    let ex2 = |a: f32| last_places(math::ex2(a), f64::from(a).exp2()) - 2.0 * f64::from(a).abs();
    assert!(worst(between(-0.01, 0.01).chain(between(-4.0, 4.0)), ex2) <= 3.0);
    let lg2 = |a: f32| last_places(math::lg2(a), f64::from(a).log2());
    assert!(worst(between(0.01, 0.5).chain(between(2.0, 50.0)), lg2) <= 3.0);
}

#[test]
fn sines_are_as_accurate_as_stated_and_bounded() {
    let angles = || between(-7.0, 7.0).chain(between(-1e6, 1e6));
    assert!(
        worst(angles(), |a| (f64::from(math::sin(a)) - f64::from(a).sin()).abs()) < 2f64.powi(-21)
    );
    assert!(
        worst(angles(), |a| (f64::from(math::cos(a)) - f64::from(a).cos()).abs()) < 2f64.powi(-21)
    );
    let finite = (0..0x7f80_0000).step_by(4099).map(f32::from_bits).chain(between(1.56, 1.58));
    assert_eq!(worst(finite, |a| math::sin(a).abs().max(math::cos(a).abs()).into()), 1.0);
    assert_eq!((math::sin(0.0), math::cos(0.0)), (0.0, 1.0));
}

#[test]
fn special_floats_follow_the_rules() {
    use Opcode::*;
    let (nan, inf) = (f32::NAN, f32::INFINITY);
    for (opcode, a, b, expected) in [
        (Min, nan, 1.0, 1.0),
        (Min, 1.0, nan, 1.0),
        (Max, 0.0, nan, 0.0),
        (Max, nan, nan, nan),
        (Frc, -1e-9, 0.0, 1f32.next_down()),
        (Frc, inf, 0.0, nan),
        (Sqrt, 49.0, 0.0, 7.0),
        (Max, -0.0, 0.0, 0.0),
        (Max, 0.0, -0.0, -0.0),
        (Sge, nan, 0.0, 0.0),
        (Sne, nan, nan, 1.0),
        (Ssg, nan, 0.0, 0.0),
        (Sqrt, 0.0, 0.0, 0.0),
        (Sqrt, inf, 0.0, inf),
        (Ex2, nan, 0.0, nan),
        (Ex2, -inf, 0.0, 0.0),
        (Ex2, 128.0, 0.0, inf),
        (Lg2, -0.0, 0.0, -inf),
        (Lg2, 1e-40, 0.0, -inf),
        (Lg2, -1.0, 0.0, nan),
        (Lg2, inf, 0.0, inf),
        (Pow, 0.0, 8.0, 0.0),
        (Pow, 0.0, 0.0, 1.0),
        (Pow, 1.0, inf, 1.0),
        (Pow, -0.5, 3.0, -0.125),
        (Pow, -0.5, 16.0, nan),
        (Sin, inf, 0.0, nan),
    ] {
        let result = eval::scalar(opcode, [a, b, 0.0].map(f32::to_bits)).unwrap();
        assert_eq!(result, math::pin_nan(f32::to_bits(expected)), "{opcode:?} {a} {b}");
    }
}

#[test]
fn undefined_integer_cases_are_pinned() {
    assert_eq!((math::idiv(7, 0), math::imod(7, 0)), (0, 7));
    assert_eq!((math::idiv(-7, 2), math::imod(-7, 2)), (-3, -1));
    assert_eq!((math::idiv(i32::MIN, -1), math::imod(i32::MIN, -1)), (i32::MIN, 0));
    assert_eq!([f32::NAN, 3e9, -2.9].map(math::f2i), [i32::MIN, i32::MIN, -2]);
}
