//! Program binaries.

use crate::client::*;

fn binary_of(program: u32) -> Vec<u8> {
    let length = answer(|out| glGetProgramiv(program, gl::PROGRAM_BINARY_LENGTH, out));
    let (mut binary, mut format) = (vec![0u8; length as usize], [0]);
    let mut get = |room, out| {
        glGetProgramBinary(program, room, out, output(&mut format), output(&mut binary))
    };
    fails(|| get(length - 1, no_output()), gl::INVALID_OPERATION);
    assert_eq!(answer(|out| get(length, out)), length);
    assert_eq!(format[0], integer(gl::PROGRAM_BINARY_FORMATS));
    binary
}

fn load(program: u32, binary: &[u8]) -> bool {
    let format = integer(gl::PROGRAM_BINARY_FORMATS) as u32;
    glProgramBinary(program, format, input(binary), binary.len() as i32);
    is_linked(program)
}

#[test]
fn a_binary_holds_the_program_as_it_was_linked_for_another_run() {
    let first_run = Client::es3();
    let program = link(VERTEX, FLAT);
    glBindAttribLocation(program, 5, input(b"position\0"));
    let mut shaders = [0u32; 2];
    glGetAttachedShaders(program, 2, no_output(), output(&mut shaders));
    set_source(shaders[0], "never compiled");
    capture_varyings(program, &[c"uv"], gl::SEPARATE_ATTRIBS);
    glBindAttribLocation(program, 6, input(b"position\0"));
    set_color(RED);
    let binary = binary_of(program);
    drop(first_run);

    let _second_run = Client::es3();
    let program = glCreateProgram();
    assert!(load(program, &binary));
    let captured = [gl::TRANSFORM_FEEDBACK_VARYINGS, gl::TRANSFORM_FEEDBACK_BUFFER_MODE]
        .map(|name| answer(|out| glGetProgramiv(program, name, out)) as u32);
    assert_eq!(captured, [1, gl::SEPARATE_ATTRIBS]);
    glUseProgram(program);
    glVertexAttribPointer(5, 2, gl::FLOAT, 0, 0, input(&QUAD));
    glEnableVertexAttribArray(5);
    clear_to(BLUE);
    draw_quad();
    assert_eq!(pixel(0, 0), CLEAR, "uniforms start afresh");
    set_color(GREEN);
    draw_quad();
    assert_eq!((pixel(0, 0), binary_of(program)), (GREEN, binary));
}

#[test]
fn a_damaged_binary_fails_its_link_and_says_why() {
    let _client = Client::es3();
    let program = link(VERTEX, FLAT);
    let binary = binary_of(program);
    for at in 0..binary.len() {
        let mut damaged = binary.clone();
        damaged[at] ^= 1;
        assert!(!load(program, &damaged) && !load(program, &binary[..at]), "byte {at}");
    }
    let mut log = [0u8; 64];
    let length = answer(|out| glGetProgramInfoLog(program, 64, out, output(&mut log)));
    assert_eq!(&log[..length as usize], b"error: the program binary is damaged\n");
    assert!(load(program, &binary));
}
