//! The selects that pin a NaN's bits: where the import puts them, and where it puts none.

use libtest_mimic::Trial;
use tilepipe_ir::{Opcode, ValidShader};
use tilepipe_opt::Options;

use crate::trial;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("bits::only_a_computed_float_that_is_seen_is_pinned", pins),
        trial("bits::tests_for_nan_and_infinity_survive", tests_survive),
        trial("bits::a_lone_vertex_shader_keeps_each_captured_word", captured_words),
    ]
}

fn fragment(code: &str) -> ValidShader {
    let header = "FRAG / DCL IN[0], GENERIC[0], CONSTANT / DCL IN[1], GENERIC[1], PERSPECTIVE \
        / DCL OUT[0].x, COLOR / DCL OUT[1].x, COLOR[1], RAW / DCL SVIEW[0], 2D / DCL SVIEW[1], 2D, SINT \
        / DCL TEMP[0] / DCL TEMP[1..2], ARRAY(1) / DCL ADDR[0] / IMM[0] FLT32 {inf, 0, 0, 0}";
    format!("{header} / {code} / END").replace(" / ", "\n").parse().unwrap()
}

fn count(shader: &ValidShader, opcode: Opcode) -> usize {
    shader.instructions.iter().filter(|code| code.opcode == opcode).count()
}

fn pins() {
    for (code, expected) in [
        ("RCP OUT[0].x, IN[1]", 0),
        ("MOV OUT[1].x, -IN[0]", 0),
        ("I2F OUT[1].x, IN[0]", 0),
        ("TEX OUT[1].x, IN[1], SAMP[1]", 0),
        ("RCP TEMP[0], IN[0] / F2I OUT[1].x, TEMP[0]", 0),
        ("RCP TEMP[0], IN[0] / MOV OUT[0].x, TEMP[0] / NOT TEMP[0], TEMP[0]", 0),
        ("RCP TEMP[0], IN[0] / UCMP OUT[1].x, TEMP[0], IN[0].y, IN[0].z", 0),
        ("RCP OUT[1].x, IN[0]", 1),
        ("MOV OUT[1].x, IN[1]", 1),
        ("TEX OUT[1].x, IN[1], SAMP[0]", 1),
        ("RCP TEMP[0], IN[0] / I2F OUT[0].x, TEMP[0]", 1),
        ("UIF IN[0] / TEX TEMP[0], IN[0], SAMP[0] / ENDIF / MOV OUT[1].x, -TEMP[0]", 1),
        ("UARL ADDR[0], IN[0] / RCP TEMP[1].x, IN[0] / MOV OUT[1].x, TEMP[ADDR[0].x+1]", 1),
    ] {
        let once = tilepipe_opt::alone(&fragment(code), &Options::default());
        let twice = tilepipe_opt::alone(&once, &Options::default());
        assert_eq!(
            [&once, &twice].map(|s| count(s, Opcode::Fsne)),
            [expected; 2],
            "{code}\n{twice}"
        );
    }
}

fn tests_survive() {
    let boldest = "all,+bold-algebra,+reassociate".parse().unwrap();
    for operation in
        ["SQRT TEMP[0], IN[0]", "ADD TEMP[0], IN[0], -IN[0]", "DIV TEMP[0], IN[0], IN[0]"]
    {
        let tests = "FSNE OUT[0].x, TEMP[0], TEMP[0] / FSEQ OUT[1].x, |TEMP[0]|, IMM[0]";
        let shader = tilepipe_opt::alone(&fragment(&format!("{operation} / {tests}")), &boldest);
        assert_eq!(
            [Opcode::Fsne, Opcode::Fseq].map(|test| count(&shader, test)),
            [1; 2],
            "{shader}"
        );
    }
}

fn captured_words() {
    let shader: ValidShader = "VERT
        DCL IN[0], GENERIC[0]
        DCL IN[1], GENERIC[1]
        DCL OUT[0], GENERIC[0], RAW
        DCL OUT[1], GENERIC[1], RAW
        DCL OUT[2].xy, GENERIC[2], RAW
        DCL CONST[0]
        MOV OUT[0], IN[1].xxxx
        MOV OUT[1], CONST[0]
        END"
    .parse()
    .unwrap();
    let optimised = tilepipe_opt::alone(&shader, &Options::default());
    assert_eq!((&optimised.inputs, &optimised.outputs), (&shader.inputs, &shader.outputs));
}
