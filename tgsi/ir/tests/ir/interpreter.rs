use tilepipe_ir::{Environment, Interpreter, Lod, Quad, Runaway, Sample, Vec4};

/// A texture whose red channel says whether the level of detail was implicit.
pub struct Probe;

impl Environment for Probe {
    fn sample(&mut self, request: &Sample<'_, 4>) -> Quad<Vec4> {
        [[if request.lod_of(0) == Lod::Implicit { 7f32 } else { 3.0 }.to_bits(); 4]; 4]
    }

    fn framebuffer(&mut self, _: u16, lane: usize) -> [f32; 4] {
        [lane as f32; 4]
    }
}

/// Runs a quad whose input is 0, 1, 4 and 9; gives each lane's red, and who discarded.
fn check(code: &str) -> Result<(Quad<f32>, u8), Runaway> {
    let header = "FRAG\nDCL IN[0], GENERIC[0]\nDCL OUT[0], COLOR\nDCL SAMP[0]\nDCL ADDR[0]\n\
        DCL TEMP[0..1]\nDCL TEMP[2..4], ARRAY(1)\nIMM[0] FLT32 {0, 1, 2, 3}\n";
    let mut interpreter =
        Interpreter::new(&(header.to_owned() + &code.replace(" / ", "\n")).parse().unwrap());
    interpreter.inputs[0] = [0f32, 1.0, 4.0, 9.0].map(|value| [value.to_bits(); 4]);
    let discarded = interpreter.run(0xf, &[], &mut Probe)?;
    Ok((interpreter.outputs[0].map(|color| f32::from_bits(color[0])), discarded))
}

#[test]
fn lanes_leave_loops_and_subroutines_on_their_own() {
    let count_but_second = "BGNLOOP / FSGE TEMP[1], TEMP[0].x, IN[0] / UIF TEMP[1] / BRK / ENDIF \
        / ADD TEMP[0].x, TEMP[0], IMM[0].y / SEQ TEMP[1], TEMP[0].x, IMM[0].z / IF TEMP[1] / CONT \
        / ENDIF / ADD TEMP[0].y, TEMP[0], IMM[0].y / ENDLOOP / MOV OUT[0], TEMP[0].y / END";
    assert_eq!(check(count_but_second), Ok(([0.0, 1.0, 3.0, 8.0], 0)));
    let early_return = "CAL :9 / ADD OUT[0], TEMP[0], IMM[0].y / END / 9: BGNSUB / IF IN[0] / ELSE \
        / RET / ENDIF / MOV TEMP[0], IMM[0].z / ENDSUB";
    assert_eq!(check(early_return), Ok(([1.0, 3.0, 3.0, 3.0], 0)));
}

#[test]
fn derivatives_need_the_whole_quad_but_survive_a_discard() {
    assert_eq!(check("DDY OUT[0], IN[0] / END"), Ok(([4.0, 8.0, 4.0, 8.0], 0)));
    assert_eq!(check("KILL_IF -IN[0] / DDX OUT[0], IN[0] / END"), Ok(([1.0, 1.0, 5.0, 5.0], 0xe)));
    assert_eq!(check("IF IN[0] / DDX OUT[0], IN[0] / ENDIF / END"), Ok(([0.0; 4], 0)));
    assert_eq!(check("TEX OUT[0], IN[0], SAMP[0] / END"), Ok(([7.0; 4], 0)));
    let divergent = "IF IN[0] / TEX OUT[0], IN[0], SAMP[0] / ENDIF / END";
    assert_eq!(check(divergent), Ok(([0.0, 3.0, 3.0, 3.0], 0)));
}

#[test]
fn indices_are_clamped_to_their_array() {
    let fill = "MOV TEMP[2], IMM[0].y / MOV TEMP[3], IMM[0].z / MOV TEMP[4], IMM[0].w";
    let read = |index| {
        check(&format!("{fill} / ARL ADDR[0].x, {index} / MOV OUT[0], TEMP[ADDR[0].x+3] / END"))
    };
    assert_eq!(read("IN[0]"), Ok(([2.0, 3.0, 3.0, 3.0], 0)));
    assert_eq!(read("-IN[0]"), Ok(([2.0, 1.0, 1.0, 1.0], 0)));
}

#[test]
fn an_endless_loop_is_stopped() {
    assert_eq!(check("BGNLOOP / ENDLOOP / END"), Err(Runaway));
}

#[test]
fn system_values_are_told_apart() {
    let text = "VERT\nDCL OUT[0], POSITION\nDCL SV[0], INSTANCEID\nDCL SV[1], VERTEXID
        MOV OUT[0], SV[0]\nMOV OUT[0].y, SV[1]\nEND";
    let mut interpreter = Interpreter::new(&text.parse().unwrap());
    (interpreter.vertex_ids, interpreter.instance_id) = ([4, 5, 6, 7], 9);
    interpreter.run(0xf, &[], &mut Probe).unwrap();
    assert_eq!(interpreter.outputs[0][2], [9, 6, 9, 9]);
}
