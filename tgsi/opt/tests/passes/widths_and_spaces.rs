//! Widths and address spaces on their way into SSA, through the verifier and out again.

use libtest_mimic::Trial;
use tilepipe_ir::{AddressSpace, Opcode, ValidShader, Width};
use tilepipe_opt::Options;
use tilepipe_opt::ssa::{Element, Op, Program};

use crate::trial;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("widths_and_spaces::both_survive_all_passes", survive),
        trial("widths_and_spaces::values_know_their_width", widths),
        trial("widths_and_spaces::the_verifier_checks_both", verifier),
    ]
}

fn shader() -> ValidShader {
    "VERT
    DCL IN[0], GENERIC[0]
    DCL OUT[0], POSITION
    DCL CONST[2][0..3]
    DCL TEMP[0]
    DCL ADDR[0]
    ARL ADDR[0].x, IN[0]
    MUL_F16_SAT OUT[0].xy, IN[0], CONST[2][ADDR[0].x+1]
    DP3_F16 TEMP[0], IN[0], CONST[2][3]
    MOV OUT[0].z, -TEMP[0]
    ADD OUT[0].w, TEMP[0], IN[0]
    END"
    .parse()
    .unwrap()
}

fn survive() {
    let text = tilepipe_opt::alone(&shader(), &Options::default()).to_string();
    for part in ["DCL CONST[2][0..3]", "CONST[2][ADDR[0].x+1]", "CONST[2][3]", "DP3_F16 ", " ADD "]
    {
        assert_eq!(text.matches(part).count(), 1, "{part}\n{text}");
    }
    assert!(text.matches("MUL").count() == 1 && text.contains("MUL_F16_SAT "), "{text}");
}

fn widths() {
    let program = Program::from_tgsi(&shader());
    let widths: Vec<_> = program.output(0).iter().map(|&value| program.width(value)).collect();
    assert_eq!(widths, [Width::Half, Width::Half, Width::Half, Width::Full]);
}

fn verifier() {
    let fault = |damage: &dyn Fn(Op) -> Option<Op>| {
        let mut program = Program::from_tgsi(&shader());
        assert_eq!(program.verify(), Ok(()));
        for value in program.values() {
            program[value].op = damage(program[value].op).unwrap_or(program[value].op);
        }
        program.verify().unwrap_err().to_string()
    };
    let integer = fault(&|op| (op == Op::Half(Opcode::Mul)).then_some(Op::Half(Opcode::Umul)));
    assert_eq!(integer, "`umul.f16` with 2 arguments is no node");
    assert!(
        fault(&|op| op.element().map(Op::Load)).ends_with("wrong operation for uniform buffer 2")
    );
    let space = AddressSpace::UniformBuffer(1);
    let moved = fault(&|op| Some(Op::LoadUniform(Element { space, ..op.element()? })));
    assert!(moved.ends_with("outside what is declared of uniform buffer 1"));
    assert!(fault(&|op| Some(op.with_offset(4))).contains("outside what is declared"));
}
