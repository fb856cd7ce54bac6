//! `SHORT` variables and the suffix `H`, with and without half precision.

use tilepipe_isa::{BufferLoad, CoreProgram, LANES, Mask, Register, Sample, Unplugged, Wiring};

use crate::run_on;

/// From 2,048 on, binary16 numbers are 2 apart; a tie goes to the multiple of 4.
const TIE: f32 = 2049.0;

fn assemble(option: &str, body: &str, half_precision: bool) -> CoreProgram {
    let text = format!("!!NVfp4.0 {option} TEMP R; SHORT TEMP H; {body} END");
    CoreProgram::assemble_for(&text, half_precision).unwrap_or_else(|error| panic!("{error}"))
}

/// Answers each sample with [`TIE`], and notes the bytes of arrays that lane 0 touches.
#[derive(Default)]
struct Ties(Vec<std::ops::Range<u32>>);

impl Wiring for Ties {
    fn sample(&mut self, _: &Sample, out: &mut Register) {
        *out = [[TIE; LANES]; 4];
    }

    fn load_buffer(&mut self, load: &BufferLoad, out: &mut Register) {
        Unplugged.load_buffer(load, out);
    }

    fn fetch_color(&mut self, _: u16, _: Mask, _: &mut Register) {}

    fn access_array(&mut self, elements: &[u32; LANES], _: Mask, _: bool) {
        self.0.push(16 * elements[0]..16 * elements[0] + 16);
    }

    fn access_half_array(&mut self, elements: &[u32; LANES], _: Mask, _: bool) {
        self.0.push(8 * elements[0]..8 * elements[0] + 8);
    }
}

/// `w` of the colour in the last lane.
fn result(program: &CoreProgram) -> f32 {
    run_on(program, !0, &mut Ties::default()).unwrap().0[LANES - 1][3]
}

#[test]
fn short_results_round_only_where_the_machine_or_the_option_says_so() {
    for (body, half, full) in [
        ("ADD H, 2048, 1;", 2048.0, TIE),
        ("ADD H, 2048, 3;", 2052.0, 2051.0),
        ("SUB H, 2050, 1;", 2048.0, TIE),
        ("MUL H, 256, 256;", f32::INFINITY, 65536.0),
        ("MOV H, 65519;", 65504.0, 65519.0),
        ("MUL H, 0.000244140625, 0.0003662109375;", 2f32.powi(-23), 1.5 * 2f32.powi(-24)),
        ("RCP H, 3;", 1365.0 / 4096.0, 1.0 / 3.0),
        ("MAX H, H, 2049;", 2048.0, TIE),
        ("TEX H, R, texture[0], 2D;", 2048.0, TIE),
        ("I2F H, 2049;", 2048.0, TIE),
        // Sources and inner steps keep their 32 bits.
        ("MAD H, 2049, 1, -2048;", 1.0, 1.0),
        ("DP3 H, {2048, 1, -2048}, 1;", 1.0, 1.0),
        ("ADDH R, 2048, 1; SUB H, R, 2000;", 48.0, 49.0),
        ("ADDR H, 2048, 1;", 2048.0, TIE),
        ("SHORT TEMP A[2]; ADD A[R.x + 1], 2048, 1; SUB H, A[1], 2000;", 48.0, 49.0),
        // The condition code is that of the rounded result.
        ("SHORT TEMP C; MUL.CC C, 0.0001, 0.0001; MOV H (EQ), 1;", 1.0, 0.0),
    ] {
        let body = format!("{body} MOV result.color, H;");
        let programs = [("", true), ("OPTION TP_exact_half;", false), ("", false)];
        let results = programs.map(|(option, native)| result(&assemble(option, &body, native)));
        assert_eq!(results, [half, half, full], "{body}");
    }
}

/// A batch with few lanes runs a shorter kernel, which has to reach all of them.
#[test]
fn every_lane_of_a_partial_batch_is_rounded() {
    let body = "TEX H, R, texture[0], 2D; MOV result.color, H;";
    let program = assemble("", body, true);
    for count in 1..LANES {
        let (lanes, _) = run_on(&program, (1 << count) - 1, &mut Ties::default()).unwrap();
        assert_eq!(lanes, vec![[2048.0; 4]; count]);
    }
}

#[test]
fn a_short_output_rounds_however_it_is_named() {
    let body = "SHORT OUTPUT color = result.color; MOV result.color, 2049;";
    let [half, full] = [true, false].map(|native| assemble("", body, native));
    assert_eq!((result(&half), half.is_half_output(0)), (2048.0, true));
    assert_eq!((result(&full), full.is_half_output(0)), (TIE, false));
}

#[test]
fn an_integer_makes_a_short_variable_long() {
    let program = assemble("", "MOV.S H, 100001; I2F result.color, H;", true);
    assert_eq!((result(&program), program.register_bytes()), (100_001.0, 16));
}

#[test]
fn only_a_machine_with_half_precision_saves_room_and_time() {
    let body = "SHORT TEMP I, J, A[3]; TEMP B[2];
        MUL H, R, R; MULR I, H, H; MULH R, I, I; MOV J, A[2]; ADD result.color, J, B[1];";
    let facts = |native| {
        let (program, mut wiring) =
            (assemble("OPTION TP_exact_half;", body, native), Ties::default());
        run_on(&program, 1, &mut wiring).unwrap();
        let halves: Vec<_> = program.info().iter().map(|info| info.is_half).collect();
        let sizes = [program.register_bytes(), program.registers(), program.array_bytes()];
        (halves, sizes, wiring.0[..2].to_vec())
    };
    assert_eq!(
        facts(true),
        (vec![true, false, true, true, false], [40, 3, 56], vec![48..56, 16..32])
    );
    assert_eq!(facts(false), (vec![false; 5], [64, 4, 80], vec![32..48, 64..80]));
}
