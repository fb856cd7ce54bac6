use tilepipe_isa::Unplugged;

use crate::{fragment, quad, run_on};

fn result(body: &str) -> [f32; 4] {
    run_on(&fragment(body), 1 << 40, &mut Unplugged).unwrap().0[0]
}

#[test]
fn float_instructions() {
    let cases = [
        ("ABS R, {-1, 2, -3, 0};", [1., 2., 3., 0.]),
        ("ADD R, -program.local[0], -|program.local[2].wzyx|;", [-5., -5., -5., -5.]),
        ("SUB R, {5, 6}, -{1, 1, 1, 1};", [6., 7., 1., 2.]),
        ("MAD_SAT R, {1, 2, 3, 4}, 0.5, -0.75;", [0., 0.25, 0.75, 1.]),
        ("MOV.SSAT R, {-3, -.5, 5e-1, 3.};", [-1., -0.5, 0.5, 1.]),
        ("CEIL R, {-1.7, 1, 3.7, .2};", [-1., 1., 4., 1.]),
        ("FLR R, {-1.7, 1, 3.7, .2};", [-2., 1., 3., 0.]),
        ("ROUND R, {-1.7, 2.5, 3.5, .2};", [-2., 2., 4., 0.]),
        ("TRUNC R, {-1.7, 2.5, 3.5, .2};", [-1., 2., 3., 0.]),
        ("FRC R, {-1.75, 2.5, 3, .25};", [0.25, 0.5, 0., 0.25]),
        ("CMP R, {-1, 0, 1, -2}, 7, 8;", [7., 8., 8., 7.]),
        ("DIV R, {2, 4, 6, 8}, program.local[0].y;", [1., 2., 3., 4.]),
        ("DP2 R, {1, 2, 3, 4}, {5, 6, 7, 8};", [17.; 4]),
        ("DP2A R, {1, 2, 3, 4}, {5, 6, 7, 8}, {100, 200};", [117.; 4]),
        ("DP3 R, {1, 2, 3, 4}, {5, 6, 7, 8};", [38.; 4]),
        ("DPH R, {1, 2, 3, 4}, {5, 6, 7, 8};", [46.; 4]),
        ("DP4R R, {1, 2, 3, 4}, {5, 6, 7, 8};", [70.; 4]),
        ("DST R, {1, 2, 3, 4}, {5, 6, 7, 8};", [1., 12., 3., 8.]),
        ("EX2 R.x, 3; LG2 R.y, 32; POW R.z, 4, .5; RSQ R.w, 16;", [8., 5., 2., 0.25]),
        ("RCP R.x, 4; RCC R.y, 0; RCC R.z, -1e30;", [0.25, 2f32.powi(64), -(2f32.powi(-64)), 0.]),
        ("SCS R.xy, 0; SIN R.z, 0; COS R.w, 0;", [1., 0., 0., 1.]),
        ("LIT R, {.5, 4, 0, 2};", [1., 0.5, 16., 1.]),
        ("LIT R, {-1, 4, 0, 2};", [1., 0., 0., 1.]),
        ("LIT R, {1, 0, 0, 0};", [1., 1., 1., 1.]),
        ("LRP R, {0, .25, .5, 1}, 8, 4;", [4., 5., 6., 8.]),
        ("MIN R.xy, {1, 5}, 3; MAX R.zw, {0, 0, 1, 5}, 3;", [1., 3., 3., 5.]),
        ("NRM R.xyz, {0, -4, 0, 9};", [0., -1., 0., 0.]),
        ("RFL R.xyz, {0, 0, 2}, {1, 2, 3};", [-1., -2., 3., 0.]),
        ("XPD R.xyz, {1, 2, 3}, {4, 5, 6};", [-3., 6., -3., 0.]),
        ("X2D R, {100, 200}, {1, 2}, {3, 4, 5, 6};", [111., 217., 111., 217.]),
        ("SLT R.x, 1, 2; SLE R.y, 3, 2; SGT R.z, 3, 2; SGE R.w, 1, 2;", [1., 0., 1., 0.]),
        ("SEQ R.x, 2, 2; SNE R.y, 2, 2; STR R.z, 0, 0; SFL R.w, 0, 0;", [1., 0., 1., 0.]),
        ("SSG R, {-5, 0, 5, -1};", [-1., 0., 1., -1.]),
        ("SWZ R, program.local[0], -w, 0, -1, y;", [-4., 0., -1., 2.]),
        ("PK2H T.x, {1.5, -2}; UP2H R, T.x;", [1.5, -2., 1.5, -2.]),
        ("PK2US T.x, {2, 0}; UP2US R, T.x;", [1., 0., 1., 0.]),
        ("PK4UB T.x, {1, 0, .2, -1}; UP4UB R, T.x;", [1., 0., 0.2, 0.]),
        ("PK4B T.x, {1, 0, -1, 2}; UP4B R, T.x;", [1., 0., -1., 1.]),
        ("MOV R, {1, 2, 3, 4}; MOV R, R.abgr; ADD R.xy, R.yxzw, R.x;", [7., 8., 2., 1.]),
        ("MOV R, {1, 2, 3, 4}; XPD R.xyz, R, R.wwww;", [-4., 8., -4., 4.]),
        ("ADD T, T, 1; MOV R.y, T;", [0., 1., 0., 0.]),
        ("ALIAS S = R; PARAM p = {1, 2}; MOV S, p;", [1., 2., 0., 1.]),
        ("BUFFER b[] = {program.buffer[0][3..5]}; MOV R, b[2];", [20.; 4]),
        ("BUFFER4 b[2] = {program.buffer[0]}; MOV R, b[1];", [10., 20., 30., 40.]),
    ];
    for (body, expected) in cases {
        assert_eq!(result(body), expected, "{body}");
    }
}

#[test]
fn integer_instructions() {
    let cases = [
        ("ADD.S R, {1, -2, 0x7fffffff}, -{3, 3, -1, 1};", [-2, -5, i32::MIN, 0]),
        ("MAD.S R, {1, 2, 3, 4}, -2, 10;", [8, 6, 4, 2]),
        ("MUL.S.HI R.x, -2, 3; MUL.U.HI R.y, 0xfffffffe, 3; MUL.S24 R.z, -4, 5;", [-1, 2, -20, 0]),
        ("DIV.S R.xy, {-7, 7}, 2; MOD.U R.z, 7, 4; DIV.U R.w, 7, 0;", [-3, 3, 3, 0]),
        ("AND R.x, 6, 3; OR R.y, 6, 3; XOR R.z, 6, 3; NOT R.w, 6;", [2, 7, 5, -7]),
        (
            "SHL R.x, 3, 2; SHR R.y, -8, 1; SHR.U R.z, 0x80000000, 31; ABS.S R.w, -5;",
            [12, -4, 1, 5],
        ),
        ("SLT.S R.x, -1, 0; SLT.U R.y, -1, 0; SGE.S R.z, 2, 2; SNE.U R.w, 1, 1;", [-1, 0, -1, 0]),
        (
            "MIN.S R.x, -1, 1; MIN.U R.y, -1, 1; MAX.S R.z, -1, 1; CMP.S R.w, -1, 5, 6;",
            [-1, 1, 1, 5],
        ),
        ("SAD.S R, {1, -5, 7, 0}, 2, 100;", [101, 107, 105, 102]),
        ("FLR.S R.x, -1.5; CEIL.S R.y, -1.5; TRUNC.U R.z, 2.9; ROUND.S R.w, 2.6;", [-2, -1, 2, 3]),
        ("I2F T, {-3, 4}; TRUNC.S R, T;", [-3, 4, 0, 1]),
        ("PK4UB.U R, {1, 0, 0, 0};", [255; 4]),
        ("INT PARAM p = {-1, 2}; MOV.S R, |p|;", [1, 2, 0, 1]),
    ];
    for (body, expected) in cases {
        assert_eq!(result(body).map(|value| value.to_bits() as i32), expected, "{body}");
    }
}

#[test]
fn condition_codes() {
    let floats = "MUL U, {-1, 0, 1, 1e39}, {1, 1, 1, 0}; MOVC1 T, U;";
    let sums = "ADD.S.CC T, {0x7fffffff, -1, 1, -5}, {1, 1, 1, 1};";
    let differences = "SUB.U.CC T, {1, 2, 3, 0}, 2;";
    let cases = [
        (floats, "LT1", [1., 0., 0., 0.]),
        (floats, "LE1", [1., 1., 0., 0.]),
        (floats, "EQ1", [0., 1., 0., 0.]),
        (floats, "GE1", [0., 1., 1., 0.]),
        (floats, "GT1.wzyx", [0., 1., 0., 0.]),
        (floats, "NE1", [1., 0., 1., 1.]),
        (floats, "NAN1", [0., 0., 0., 1.]),
        (floats, "LEG1", [1., 1., 1., 0.]),
        (sums, "OF", [1., 0., 0., 0.]),
        (sums, "CF0", [0., 1., 0., 0.]),
        (sums, "GT", [1., 0., 1., 0.]),
        (sums, "SF", [1., 0., 0., 1.]),
        (differences, "AB", [0., 0., 1., 0.]),
        (differences, "BLE", [1., 1., 0., 1.]),
        ("MOVC T, 1; MOVC T.xy (GT), -1;", "LT", [1., 1., 0., 0.]),
    ];
    for (setup, test, expected) in cases {
        assert_eq!(result(&format!("{setup} MOV R ({test}), 1;")), expected, "{setup} {test}");
    }
}

#[test]
fn indices_are_clamped_to_their_array() {
    let index = "ADD T, lane, -1; TRUNC.S T, T;";
    let parameters = "PARAM p[] = {program.local[1..2], 7};";
    assert_eq!(quad(&format!("{parameters} {index} MOV R, p[T.x + 1];")), [10., -1., 7., 7.]);
    let store = "TEMP a[2], b[1]; MOV a[T.x].x, lane; ADD R, a[1], b[0];";
    assert_eq!(quad(&format!("{index} {store}")), [0., 0., 2., 3.]);
}

#[test]
fn derivatives_need_the_whole_quad() {
    assert_eq!(quad("MUL T, lane, lane; DDX R, T;"), [1., 1., 5., 5.]);
    assert_eq!(quad("MUL T, lane, lane; DDY R, T;"), [4., 8., 4., 8.]);
    assert_eq!(quad("MOV R, 9; MOVC T, lane; IF GT.x; DDX R, lane; ENDIF;"), [9., 0., 0., 0.]);
}

#[test]
fn an_index_is_read_before_any_component_is_written() {
    let table = "PARAM p[] = {program.local[0..2]}; TRUNC.S T, lane;";
    let swizzle = "SWZ T.xy, p[T.x], 0, z, 0, 0; MOV R, T.y;";
    assert_eq!(quad(&format!("{table} {swizzle}")), [3., 30., -3., -3.]);
}
