use tilepipe_isa::{Fault, Unplugged};

use crate::wiring::Recorder;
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

#[test]
fn instructions_are_reported_with_their_lanes() {
    let program = fragment("MOVC T, lane; IF GT.x; IF FL; MOV R, 1; ENDIF; ELSE; MOV R, 2; ENDIF;");
    let mut wiring = Recorder::default();
    run_on(&program, 0b111, &mut wiring).unwrap();
    let expected = [(0, 7), (1, 7), (2, 6), (4, 6), (5, 7), (6, 1), (7, 7), (8, 7)];
    assert_eq!(wiring.issued[..8], expected);
}
