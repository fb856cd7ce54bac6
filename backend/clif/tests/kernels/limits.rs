//! Endless loops, huge shaders and misuse.

use std::array;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tilepipe_clif::{Kernel, LANES, NoTextures, Options, Row, Sample, Scratch, Textures, Uniforms};
use tilepipe_ir::{MAX_LOOP_ITERATIONS, MAX_NESTING, ValidShader};

use crate::compare::{Batch, check, generators};

const HEADER: &str = "FRAG
    DCL IN[0], GENERIC[0], CONSTANT
    DCL OUT[0], COLOR
    DCL CONST[0]
    DCL TEMP[0..1999]
    IMM[0] INT32 {0, -1, 0, 0}
";

fn parse(body: &str) -> ValidShader {
    format!("{HEADER}{body}\nEND").parse().unwrap()
}

/// A loop that goes round `count` times.
fn countdown(count: &str) -> String {
    format!(
        "MOV TEMP[0].x, {count}\nBGNLOOP\nUIF TEMP[0].xxxx\nELSE\nBRK\nENDIF
        UADD TEMP[0].x, TEMP[0].xxxx, IMM[0].yyyy\nENDLOOP\n"
    )
}

#[test]
fn the_loop_limit_is_exact_and_counts_each_running_lane_by_itself() {
    const HALF: u32 = MAX_LOOP_ITERATIONS / 2;
    let shader = parse(&["CONST[0].xxxx", "IN[0].xxxx", "IN[0].yyyy"].map(countdown).concat());
    for generator in generators() {
        let mut options = Options::default();
        options.generator = generator;
        let kernel = Kernel::compile(&shader, &options).unwrap();
        let ends = |shared: u32, lanes: u32| {
            // Lane 0 takes the second loop, lane 1 the third, and lane 2 both.
            let mut rows = vec![Row::default(); kernel.layout().rows];
            rows[0].0[..3].copy_from_slice(&[HALF, 0, HALF]);
            rows[1].0[..3].copy_from_slice(&[0, HALF, 1]);
            let (constants, mut scratch) = (&[[shared; 4]], Scratch::default());
            let derived = &mut vec![[0; 4]; kernel.layout().derived];
            let uniforms = Uniforms { constants, ..Uniforms::default() };
            let prepared = kernel.prepare(uniforms, derived, &mut scratch, &mut NoTextures);
            let uniforms = Uniforms { derived, ..uniforms };
            prepared
                .and(kernel.run(uniforms, &mut rows, &mut [lanes], &mut scratch, &mut NoTextures))
                .is_ok()
        };
        assert!(ends(HALF, 0b011));
        assert!(!ends(HALF, 0b111));
        assert!(!ends(HALF + 1, 0b001));
        assert!(ends(MAX_LOOP_ITERATIONS, 0b1000));
        assert!(!ends(MAX_LOOP_ITERATIONS + 1, 0b1000));
    }
}

fn check_on_a_small_stack(body: &str) {
    let (shader, compiler) = (parse(body), tilepipe_opt::Options::none());
    let inputs = vec![array::from_fn(|lane| [(lane as f32 / LANES as f32).to_bits(); 4])];
    let batch = Batch { constants: vec![[0; 4]], inputs, lanes: !0, ..Batch::default() };
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    assert!(thread.spawn(move || check(&shader, &compiler, &[batch])).unwrap().join().unwrap());
}

#[test]
fn thousands_of_live_values_need_no_native_stack() {
    let define =
        (1..2000).map(|index| format!("ADD TEMP[{index}].xy, TEMP[{}], IN[0]\n", index - 1));
    let sum = (1..2000).map(|index| format!("ADD TEMP[0].xy, TEMP[0], TEMP[{index}]\n"));
    check_on_a_small_stack(&(define.chain(sum).collect::<String>() + "MOV OUT[0], TEMP[0]"));
}

#[test]
fn the_deepest_nesting_compiles() {
    let open = "ADD TEMP[0].x, TEMP[0], IN[0]\nFRC TEMP[1].x, TEMP[0]\nIF TEMP[1].xxxx\n"
        .repeat(MAX_NESTING - 1);
    check_on_a_small_stack(&(open + &"ENDIF\n".repeat(MAX_NESTING - 1) + "MOV OUT[0], TEMP[0]"));
}

#[test]
fn misuse_and_a_failing_sampler_panic_in_the_caller() {
    struct Failing;
    impl Textures for Failing {
        fn sample(&mut self, _: &Sample<'_>, _: &mut [Row; 4]) {
            panic!("no texture");
        }
    }
    let shader = parse("DCL SAMP[0]\nTEX OUT[0], IN[0], SAMP[0], 2D");
    let kernel = Kernel::compile(&shader, &Options::default()).unwrap();
    let runs = |constants: &[[u32; 4]], rows: usize, textures: &mut dyn Textures| {
        let (uniforms, mut rows) =
            (Uniforms { constants, ..Uniforms::default() }, vec![Row::default(); rows]);
        let run = || kernel.run(uniforms, &mut rows, &mut [1], &mut Scratch::default(), textures);
        catch_unwind(AssertUnwindSafe(run)).is_ok()
    };
    let rows = kernel.layout().rows;
    assert!(runs(&[[0; 4]], rows, &mut NoTextures));
    assert!(!runs(&[], rows, &mut NoTextures));
    assert!(!runs(&[[0; 4]], rows - 1, &mut NoTextures));
    assert!(!runs(&[[0; 4]], rows, &mut Failing));
}
