//! Instances, restart, and the attributes that OpenGL ES 3.0 adds.

use crate::client::*;

/// Draws a point at each vertex's column, in its instance's row.
fn use_grid(declaration: &str, color: &str) {
    use_es3_program(
        &format!(
            "in float position; layout(location = 1) {declaration}; flat out vec4 color;
            void main() {{
                gl_Position = vec4((vec2(position, gl_InstanceID) + 0.5) / 4.0 - 1.0, 0.0, 1.0);
                gl_PointSize = 1.0;
                color = {color} / 255.0;
            }}"
        ),
        "flat in vec4 color; out vec4 result; void main() { result = color; }",
    );
    static COLUMNS: [u8; 4] = [0, 1, 2, 3];
    glVertexAttribPointer(0, 1, gl::UNSIGNED_BYTE, 0, 0, input(&COLUMNS));
    glEnableVertexAttribArray(0);
}

#[test]
fn an_array_with_a_divisor_steps_by_instance_wherever_it_lies() {
    let _client = Client::es3();
    use_grid("in vec4 tint", "tint");
    let tints = [RED, GREEN];
    glEnableVertexAttribArray(1);
    glVertexAttribDivisor(1, 2);
    for is_in_buffer in [false, true] {
        clear_to(CLEAR);
        let pointer = if is_in_buffer {
            new_buffer(gl::ARRAY_BUFFER, &tints);
            offset(0)
        } else {
            input(&tints)
        };
        glVertexAttribPointer(1, 4, gl::UNSIGNED_BYTE, 0, 0, pointer);
        glDrawArraysInstanced(gl::POINTS, 2, 2, 3);
        assert_eq!([0, 1, 2, 3].map(|row| pixel(3, row)), [RED, RED, GREEN, CLEAR]);
        assert_eq!(pixel(1, 0), CLEAR);
    }
}

#[test]
fn a_restart_index_is_no_vertex_of_the_applications_arrays() {
    let _client = Client::es3();
    use_grid("in vec4 tint", "tint");
    glVertexAttrib4f(1, 255.0, 0.0, 0.0, 255.0);
    glEnable(gl::PRIMITIVE_RESTART_FIXED_INDEX);
    glDrawElements(gl::POINTS, 2, gl::UNSIGNED_INT, input(&[u32::MAX; 2]));
    glDrawRangeElements(gl::POINTS, 1, 3, 3, gl::UNSIGNED_INT, input(&[1, u32::MAX, 3]));
    assert_eq!([0, 1, 2, 3].map(|column| pixel(column, 0)), [CLEAR, RED, CLEAR, RED]);
}

#[test]
fn integers_reach_the_shader_as_they_are() {
    let _client = Client::es3();
    use_grid("in uvec4 bits", "vec4(bits & 255u)");
    glVertexAttribI4ui(1, 0xffff_ff01, 2, 3, 4);
    glDrawArrays(gl::POINTS, 0, 1);
    let mut current = [0u32; 4];
    glGetVertexAttribIuiv(1, gl::CURRENT_VERTEX_ATTRIB, output(&mut current));
    assert_eq!(current, [0xffff_ff01, 2, 3, 4]);

    let words = [0u32, 0, 0x7fff_ff05, 6];
    glVertexAttribIPointer(1, 2, gl::UNSIGNED_INT, 0, input(&words));
    glEnableVertexAttribArray(1);
    glDrawArrays(gl::POINTS, 1, 1);
    assert_eq!([pixel(0, 0), pixel(1, 0)], [[1, 2, 3, 4], [5, 6, 0, 1]]);
    fails(|| glVertexAttribIPointer(1, 2, gl::FLOAT, 0, offset(0)), gl::INVALID_ENUM);
}

#[test]
fn a_packed_attribute_has_four_components() {
    let _client = Client::es3();
    use_grid("in vec4 tint", "tint");
    let (packed, word) = (gl::UNSIGNED_INT_2_10_10_10_REV, [7u32 | 8 << 10 | 9 << 20 | 2 << 30]);
    fails(|| glVertexAttribPointer(1, 3, packed, 0, 0, input(&word)), gl::INVALID_OPERATION);
    glVertexAttribPointer(1, 4, packed, 0, 0, input(&word));
    glEnableVertexAttribArray(1);
    glDrawArrays(gl::POINTS, 0, 1);
    assert_eq!(pixel(0, 0), [7, 8, 9, 2]);
}

#[test]
fn the_limit_on_a_draw_counts_all_its_instances() {
    let _client = Client::es3();
    fails(|| glDrawArraysInstanced(gl::POINTS, 0, 1 << 16, 1 << 16), gl::OUT_OF_MEMORY);
}

#[test]
fn the_instance_id_is_an_active_attribute_without_a_location() {
    let _client = Client::es3();
    use_grid("in vec4 tint", "tint");
    let (program, mut name, mut ty) = (integer(gl::CURRENT_PROGRAM) as u32, [0u8; 14], [0u32]);
    assert_eq!(answer(|out| glGetProgramiv(program, gl::ACTIVE_ATTRIBUTES, out)), 3);
    glGetActiveAttrib(program, 2, 14, no_output(), no_output(), output(&mut ty), output(&mut name));
    assert_eq!((&name, ty[0]), (b"gl_InstanceID\0", gl::INT));
    assert_eq!(glGetAttribLocation(program, input(&name)), -1);
}
