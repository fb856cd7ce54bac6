//! Which NaN each kind of instruction gives.

use tilepipe_ir::math::NAN_BITS;
use tilepipe_ir::{Environment, Interpreter, Quad, Sample, Vec4};

const ODD_NAN: u32 = 0xff80_1234;

/// Everything that it holds is that NaN.
struct Odd;

impl Environment for Odd {
    fn sample(&mut self, _: &Sample<'_, 4>) -> Quad<Vec4> {
        [[ODD_NAN; 4]; 4]
    }

    fn framebuffer(&mut self, _: u16, _: usize) -> [f32; 4] {
        [f32::from_bits(ODD_NAN); 4]
    }
}

#[test]
fn a_copy_keeps_a_nan_and_all_else_gives_the_same_one() {
    let header =
        "FRAG\nDCL IN[0], GENERIC[0], CONSTANT\nDCL IN[1], GENERIC[1], PERSPECTIVE, CENTROID
        DCL OUT[0], COLOR, RAW\nDCL OUT[1], COLOR[1]\nDCL SVIEW[0], 2D\nDCL SVIEW[1], 2D, UINT";
    for (code, expected) in [
        ("MOV OUT[0], IN[0]", ODD_NAN),
        ("MOV OUT[0], -IN[0]", ODD_NAN ^ 1 << 31),
        ("UCMP OUT[0], IN[0], IN[0], IN[1]", ODD_NAN),
        ("TEX OUT[0], IN[0], SAMP[1]", ODD_NAN),
        ("FBFETCH OUT[0], OUT[0]", ODD_NAN),
        ("MOV OUT[0], IN[1]", NAN_BITS),
        ("MOV OUT[0], -IN[1]", NAN_BITS | 1 << 31),
        ("ADD OUT[0], IN[0], IN[0]", NAN_BITS),
        ("MAX OUT[0], IN[0], IN[0]", NAN_BITS),
        ("DP3 OUT[0], IN[0], IN[0]", NAN_BITS),
        ("DDX OUT[0], IN[0]", NAN_BITS),
        ("MOV_F16 OUT[0], IN[0]", NAN_BITS),
        ("TEX OUT[0], IN[0], SAMP[0]", NAN_BITS),
        ("FBFETCH OUT[0], OUT[1]", NAN_BITS),
        ("PK2H OUT[0], IN[0]", 0x7e00_7e00),
    ] {
        let mut interpreter = Interpreter::new(&format!("{header}\n{code}\nEND").parse().unwrap());
        interpreter.inputs.fill([[ODD_NAN; 4]; 4]);
        interpreter.run(0xf, &[], &mut Odd).unwrap();
        assert_eq!(interpreter.outputs[0][0][0], expected, "{code}");
    }
}
