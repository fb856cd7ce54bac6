//! Uniform blocks, and the uniforms that OpenGL ES 3.0 adds.

use crate::client::*;

/// Uses a program that paints [`QUAD`] with an expression's value, in 255ths.
fn paint(declarations: &str, color: &str) -> u32 {
    glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, input(&QUAD));
    glEnableVertexAttribArray(0);
    use_es3_program(
        "in vec4 position; void main() { gl_Position = position; }",
        &format!("{declarations} out vec4 result; void main() {{ result = {color} / 255.0; }}"),
    )
}

fn painted() -> [u8; 4] {
    draw_quad();
    pixel(0, 0)
}

#[test]
fn a_block_reads_the_range_at_its_binding_point_as_it_is_at_the_draw() {
    let _client = Client::es3();
    let program = paint("uniform Tint { vec4 tint; };", "tint");
    assert_eq!(painted(), CLEAR);
    let values = [1f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    let buffer = new_buffer(gl::UNIFORM_BUFFER, &values);
    glBindBufferBase(gl::UNIFORM_BUFFER, 0, buffer);
    glBindBufferRange(gl::UNIFORM_BUFFER, 5, buffer, 16, 400);
    assert_eq!(painted(), [1, 2, 3, 4]);
    glUniformBlockBinding(program, glGetUniformBlockIndex(program, input(b"Tint\0")), 5);
    assert_eq!(painted(), [5, 6, 7, 8]);
    glBufferSubData(gl::UNIFORM_BUFFER, 16, 4, input(&[9f32]));
    assert_eq!(painted(), [9, 6, 7, 8]);
    glBufferData(gl::UNIFORM_BUFFER, 24, input(&values), gl::STREAM_DRAW);
    assert_eq!(painted(), [5, 6, 0, 0]);

    glMapBufferRange(gl::UNIFORM_BUFFER, 0, 4, gl::MAP_READ_BIT);
    fails(draw_quad, gl::INVALID_OPERATION);
    glDeleteBuffers(1, input(&[buffer]));
    assert_eq!(painted(), CLEAR);
}

#[test]
fn members_of_blocks_are_listed_with_the_other_uniforms() {
    let _client = Client::es3();
    let program = paint(
        "uniform float loose;
        layout(std140) uniform Light { float power; layout(row_major) mat2 turns[2]; } lights[2];",
        "vec4(lights[0].turns[1]) * lights[1].power * loose",
    );
    assert_eq!(answer(|out| glGetProgramiv(program, gl::ACTIVE_UNIFORMS, out)), 3);
    let names = [c"loose", c"Light.turns", c"Light.turns[0]", c"Light.power[0]"];
    let mut indices = [0u32; 4];
    glGetUniformIndices(program, 4, input(&names.map(|it| it.as_ptr())), output(&mut indices));
    assert_eq!(indices[2..], [indices[1], gl::INVALID_INDEX]);
    for (name, expected) in [
        (gl::UNIFORM_TYPE, [gl::FLOAT as i32, gl::FLOAT_MAT2 as i32]),
        (gl::UNIFORM_SIZE, [1, 2]),
        (gl::UNIFORM_BLOCK_INDEX, [-1, 0]),
        (gl::UNIFORM_OFFSET, [-1, 16]),
        (gl::UNIFORM_ARRAY_STRIDE, [-1, 32]),
        (gl::UNIFORM_MATRIX_STRIDE, [-1, 16]),
        (gl::UNIFORM_IS_ROW_MAJOR, [0, 1]),
    ] {
        let mut values = [7; 2];
        glGetActiveUniformsiv(program, 2, input(&indices), name, output(&mut values));
        assert_eq!(values, expected, "{name:#x}");
    }
    assert_eq!(location(c"Light.power"), -1);

    let block = glGetUniformBlockIndex(program, input(b"Light[1]\0"));
    let of_block = |name| answer(|out| glGetActiveUniformBlockiv(program, block, name, out));
    assert_eq!(
        [gl::UNIFORM_BLOCK_DATA_SIZE, gl::UNIFORM_BLOCK_ACTIVE_UNIFORMS].map(of_block),
        [80, 2]
    );
    assert_eq!(glGetUniformBlockIndex(0, input(b"Light\0")), gl::INVALID_INDEX);
    assert_eq!(glGetError(), gl::INVALID_VALUE);
}

#[test]
fn matrices_may_be_given_row_by_row() {
    let _client = Client::es3();
    paint("uniform mat2x3 parts[2];", "vec4(parts[1][0], parts[0][1].x)");
    let rows: [f32; 12] = std::array::from_fn(|index| index as f32);
    glUniformMatrix2x3fv(location(c"parts"), 2, 1, input(&rows));
    assert_eq!(painted(), [6, 8, 10, 1]);
}

#[test]
fn an_unsigned_uniform_keeps_its_top_bit() {
    let _client = Client::es3();
    let program = paint("uniform highp uvec2 bits;", "vec4(bits.xyxy >> 24)");
    fails(|| glUniform2i(location(c"bits"), 0, 0), gl::INVALID_OPERATION);
    glUniform2ui(location(c"bits"), 0xf000_0001, 0x0100_0000);
    let mut bits = [0u32; 2];
    glGetUniformuiv(program, location(c"bits"), output(&mut bits));
    assert_eq!((painted(), bits), ([0xf0, 1, 0xf0, 1], [0xf000_0001, 0x0100_0000]));
}

#[test]
fn an_output_is_found_by_its_name_or_an_elements() {
    let _client = Client::es3();
    let program = use_es3_program(
        "void main() {}",
        "layout(location = 0) out vec4 lone; layout(location = 2) out vec4 pair[2];
        void main() { lone = vec4(0); pair[0] = lone; pair[1] = lone; }",
    );
    let found = [c"lone", c"lone[0]", c"pair", c"pair[1]", c"pair[2]"]
        .map(|name| glGetFragDataLocation(program, input(name.to_bytes_with_nul())));
    assert_eq!(found, [0, -1, 2, 3, -1]);
}
