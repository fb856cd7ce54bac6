use tilepipe_isa::{CoreProgram, Fault, Mask, Register, Sample, Unplugged, Wiring};

use crate::{fragment, quad, run_on};

#[test]
fn lanes_take_their_own_paths() {
    let cases = [
        (
            "SUBC T, lane, 2; IF LT.x; MOV R, 5; ELSE; IF GT.x; MOV R, 6; ENDIF; ENDIF;",
            [5., 5., 0., 6.],
        ),
        ("REP lane; ADD R, R, 2; ENDREP;", [0., 2., 4., 6.]),
        ("REP.S 2; REP lane; ADD R, R, 1; ENDREP; ENDREP;", [0., 2., 4., 6.]),
        ("REP; SUBC T, R, lane; BRK (GT.x); ADD R, R, 1; ENDREP;", [1., 2., 3., 4.]),
        (
            "REP 4; ADD U, U, 1; SUBC T, U, lane; IF LE.x; CONT; ENDIF; ADD R, R, U; ENDREP;",
            [10., 9., 7., 4.],
        ),
        (
            "sum: REP; SUBC T, T, 1; RET (LT.x); ADD R, R, 3; ENDREP;
             main: MOVC T, lane; MOV R, 1; CAL sum (NE.x); ADD R, R, 100;",
            [101., 104., 107., 110.],
        ),
        (
            "down: SUBC T, T, 1; CAL down (GT.x); ADD R, R, 1; main: MOV T, lane; CAL down;",
            [1., 1., 2., 3.],
        ),
        ("MOV R, 8; SUBC T, lane, 1; RET (GT.x);", [8., 8., 0., 0.]),
    ];
    for (body, expected) in cases {
        assert_eq!(quad(body), expected, "{body}");
    }
}

#[test]
fn killed_lanes_run_on_as_helpers() {
    let program = fragment("SUB T, lane, 1; KIL T.x; SUBC T, lane, 3; KIL EQ.x; DDX R, lane;");
    let (colors, alive) = run_on(&program, 0xf, &mut Unplugged).unwrap();
    assert_eq!((colors, alive), (vec![[1.; 4]; 4], 0b0110));
}

#[test]
fn endless_programs_are_stopped() {
    let run = |body| run_on(&fragment(body), 1, &mut Unplugged).map(|_| ());
    assert_eq!(run("REP; BRK (FL); ENDREP;"), Err(Fault::Runaway));
    assert_eq!(run("main: CAL main;"), Err(Fault::CallDepth));
    let doubling: String = (0..40).map(|n| format!("f{n}: CAL f{0}; CAL f{0};", n + 1)).collect();
    assert_eq!(run(&format!("{doubling} f40: RET; main: CAL f0;")), Err(Fault::Runaway));
}

/// Answers a sample with its coordinates plus 100 for each texel of offset, and keeps a log.
#[derive(Default)]
pub struct Recorder {
    pub issued: Vec<(u32, Mask)>,
}

impl Wiring for Recorder {
    fn sample(&mut self, sample: &Sample, out: &mut Register) {
        [out[0], out[1]] = [0, 1]
            .map(|axis| sample.coords[axis].map(|at| at + f32::from(sample.offset[axis]) * 100.0));
        out[2] = [sample.sampler as f32; 64];
        out[3] = match sample.lod {
            tilepipe_isa::Lod::Zero => [0.; 64],
            tilepipe_isa::Lod::Implicit => [-1.; 64],
            tilepipe_isa::Lod::Bias(lod) | tilepipe_isa::Lod::Explicit(lod) => *lod,
            tilepipe_isa::Lod::Gradients(_, down) => *down[1],
        };
    }

    fn texture_size(&mut self, _: u32) -> [u32; 3] {
        [16, 8, 1]
    }

    fn fetch_color(&mut self, target: u16, _: Mask, out: &mut Register) {
        *out = [[f32::from(target); 64]; 4];
    }

    fn issue(&mut self, instruction: u32, mask: Mask) {
        self.issued.push((instruction, mask));
    }
}

#[test]
fn instructions_are_reported_with_their_lanes() {
    let program = fragment("MOVC T, lane; IF GT.x; IF FL; MOV R, 1; ENDIF; ELSE; MOV R, 2; ENDIF;");
    let mut wiring = Recorder::default();
    run_on(&program, 0b111, &mut wiring).unwrap();
    let expected = [(0, 7), (1, 7), (2, 6), (4, 6), (5, 7), (6, 1), (7, 7), (8, 7)];
    assert_eq!(wiring.issued[..8], expected);
}

#[test]
fn texture_requests() {
    let cases = [
        ("TEX R, {.25, .5}, texture[3], 2D;", [0.25, 0.5, 3., -1.]),
        ("TXP R, {1, 2, 0, 4}, texture, 2D;", [0.25, 0.5, 0., -1.]),
        ("TXB R, {1, 2, 0, 4}, texture, 1D;", [1., 0.5, 0., 4.]),
        ("TXL R, {4, 2, 0, 3}, texture, RECT;", [0.25, 0.25, 0., 3.]),
        ("TXD R, {0, 0}, {1, 2}, {3, 4}, texture, 2D, (4, -2);", [400., -200., 0., 4.]),
        ("TXF R, {1, 0, 0, 2}, texture, 2D;", [0.375, 0.25, 0., 2.]),
        ("TXQ T, 1, texture, 2D; I2F R.xyz, T;", [8., 4., 1., 0.]),
    ];
    for (body, expected) in cases {
        let (colors, _) = run_on(&fragment(body), 1, &mut Recorder::default()).unwrap();
        assert_eq!(colors, [expected], "{body}");
    }
    let text = "!!NVfp4.0 OPTION TP_framebuffer_fetch; MOV result.color, fragment.target[2]; END";
    let fetched = run_on(&CoreProgram::assemble(text).unwrap(), 1, &mut Recorder::default());
    assert_eq!(fetched.unwrap().0, [[2.; 4]]);
}
