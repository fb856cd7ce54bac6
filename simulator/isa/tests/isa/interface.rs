use tilepipe_isa::{Batch, CoreProgram, Interpolation, Pipe, Semantic, Unplugged, WriteMask};

const TEXT: &str = "!!NVfp4.0
FLAT ATTRIB shade = fragment.attrib[4];
TEMP RC, R0, R1, memory[3];
MUL R1.xy, shade.zwzw, program.local[6].x;   # line 3, 7
DP3.CC RC.y, R1.xyxx, fragment.position.x;
POW memory[1].x (GT.y), R1.x, R1.y;
MOV result.color.xz, memory[1].x;
END
";

#[test]
fn ports_hold_the_components_in_use() {
    let program = CoreProgram::assemble(TEXT).unwrap();
    let inputs: Vec<_> = program
        .inputs()
        .iter()
        .map(|port| (port.semantic, port.mask.0, port.interpolation))
        .collect();
    let position = (Semantic::Position, 0b1, Interpolation::Perspective);
    assert_eq!(inputs, [position, (Semantic::Generic(4), 0b1100, Interpolation::Constant)]);
    assert_eq!(program.outputs()[0].mask, WriteMask(0b101));
    assert_eq!((program.parameters(), program.registers(), program.array_elements()), (7, 1, 3));
    assert!(program.is_straight() && !program.needs_quads() && !program.discards());
    assert_eq!(program.to_string(), TEXT);
}

#[test]
fn each_instruction_has_its_facts() {
    let program = CoreProgram::assemble(TEXT).unwrap();
    let [multiply, dot, power, store] = program.info() else { panic!("four instructions") };
    assert_eq!((multiply.text_line, multiply.components, &multiply.writes[..]), (4, 2, &[0][..]));
    assert_eq!(program.source_lines(0).collect::<Vec<_>>(), [3, 7]);
    assert_eq!(
        (dot.components, &dot.writes[..], dot.read_masks[0]),
        (3, &[1][..], WriteMask(0b11))
    );
    assert_eq!((power.pipe, &power.reads[..], power.array_writes), (Pipe::Special, &[0, 1][..], 1));
    assert_eq!((store.array_reads, &store.reads[..]), (1, &[3][..]));
    assert_eq!(program.instruction_text(3), "MOV result.color.xz, memory[1].x");
}

#[test]
fn an_observer_sees_each_result() {
    let text = "!!NVvp4.0 TEMP R; MOV R.x, 3; MUL R.x, R, R; ADD result.position.x, R, 1; END";
    let (program, mut batch) = (CoreProgram::assemble(text).unwrap(), Batch::new());
    let mut seen = Vec::new();
    batch.bind(&program, &[]);
    let mut observer = |at, _, result: &[[f32; 64]; 4]| seen.push((at, result[0][0]));
    batch.run_observed(&program, 1, &mut Unplugged, &mut observer).unwrap();
    assert_eq!(seen, [(0, 3.), (1, 9.), (2, 10.)]);
}

#[test]
fn an_observer_sees_the_value_that_a_failed_test_keeps() {
    let text = "!!NVvp4.0 TEMP R; MOV.CC R.xy, {3, 0}; ADD R.xy (NE), R, 1;
        MOV result.position, R; END";
    let (program, mut batch) = (CoreProgram::assemble(text).unwrap(), Batch::new());
    let mut seen = Vec::new();
    batch.bind(&program, &[]);
    let mut observer = |_, _, result: &[[f32; 64]; 4]| seen.push([result[0][0], result[1][0]]);
    batch.run_observed(&program, 1, &mut Unplugged, &mut observer).unwrap();
    assert_eq!(seen, [[3., 0.], [4., 0.], [4., 0.]]);
}

#[test]
fn state_assembles_but_is_named_as_unfed() {
    let text = "!!NVvp4.0 PARAM m[5] = {state.matrix.mvp.transpose, state.light[1].half}; END";
    let program = CoreProgram::assemble(text).unwrap();
    assert_eq!(program.unfed_state(), Some("state.matrix.mvp.transpose"));
}

#[test]
fn a_centroid_input_says_so() {
    let text = "!!NVfp4.0 CENTROID ATTRIB v = fragment.attrib[1]; MOV result.color, v; END";
    let program = CoreProgram::assemble(text).unwrap();
    assert_eq!(program.inputs()[0].interpolation, Interpolation::Centroid);
}
