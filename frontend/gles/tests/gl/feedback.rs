//! Transform feedback.

use std::ffi::CStr;

use crate::client::*;

const BUFFER: u32 = gl::TRANSFORM_FEEDBACK_BUFFER;

/// Uses a program that draws a red point at the centre. Only what it captures reads `position`.
fn use_capturing(varyings: &[&CStr], mode: u32) -> u32 {
    let program = use_es3_program(
        "in uint position; uniform uint scale; flat out uint scaled; flat out ivec2 ids;
        void main() {
            gl_Position = vec4(0, 0, 0, 1);
            gl_PointSize = 2.0;
            scaled = position * scale;
            ids = ivec2(gl_VertexID, gl_InstanceID);
        }",
        "out vec4 color; void main() { color = vec4(1, 0, 0, 1); }",
    );
    capture_varyings(program, varyings, mode);
    glUniform1ui(location(c"scale"), 10);
    static POSITIONS: [u8; 4] = [1, 2, 3, 4];
    glVertexAttribIPointer(0, 1, gl::UNSIGNED_BYTE, 0, input(&POSITIONS));
    glEnableVertexAttribArray(0);
    program
}

fn new_target(index: u32, words: usize) -> u32 {
    let buffer = new_buffer(BUFFER, &vec![99u32; words]);
    glBindBufferBase(BUFFER, index, buffer);
    buffer
}

#[test]
fn draws_append_whole_primitives_instance_by_instance() {
    let _client = Client::es3();
    use_capturing(&[c"ids", c"scaled"], gl::INTERLEAVED_ATTRIBS);
    glBindBufferRange(BUFFER, 0, new_target(0, 20), 4, 72);
    let query = generate(glGenQueries);
    glBeginQuery(gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, query);
    glBeginTransformFeedback(gl::LINES);
    glDrawArraysInstanced(gl::LINES, 1, 3, 2);
    glPauseTransformFeedback();
    glDrawArrays(gl::TRIANGLES, 0, 3);
    glResumeTransformFeedback();
    fails(|| glDrawArrays(gl::LINES, 0, 4), gl::INVALID_OPERATION);
    glDrawArrays(gl::LINES, 0, 2);
    glEndTransformFeedback();
    glEndQuery(gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    let vertices = [[1, 0, 20], [2, 0, 30], [1, 1, 20], [2, 1, 30], [0, 0, 10], [1, 0, 20]];
    assert_eq!(contents::<u32>(BUFFER), [&[99], vertices.as_flattened(), &[99]].concat());
    assert_eq!(answer(|out| glGetQueryObjectivEXT(query, gl::QUERY_RESULT, out)), 3);
}

#[test]
fn separate_varyings_fill_a_buffer_each_and_the_draw_is_seen_unless_it_is_discarded() {
    let _client = Client::es3();
    use_capturing(&[c"scaled", c"ids"], gl::SEPARATE_ATTRIBS);
    let first = new_target(0, 2);
    fails(|| glBeginTransformFeedback(gl::POINTS), gl::INVALID_OPERATION);
    new_target(1, 4);
    glBeginTransformFeedback(gl::POINTS);
    glEnable(gl::RASTERIZER_DISCARD);
    clear_to(BLUE);
    glDrawArrays(gl::POINTS, 3, 1);
    assert_eq!(pixel(4, 4), CLEAR);
    glDisable(gl::RASTERIZER_DISCARD);
    glDrawArrays(gl::POINTS, 2, 1);
    glEndTransformFeedback();
    assert_eq!((pixel(4, 4), contents::<u32>(BUFFER)), (RED, vec![3, 0, 2, 0]));
    glBindBuffer(BUFFER, first);
    assert_eq!(contents::<u32>(BUFFER), [40, 30]);
}

#[test]
fn an_active_object_holds_on_to_its_program_and_buffers() {
    let _client = Client::es3();
    let program = use_capturing(&[c"scaled"], gl::INTERLEAVED_ATTRIBS);
    let object = generate(glGenTransformFeedbacks);
    glBindTransformFeedback(gl::TRANSFORM_FEEDBACK, object);
    let buffer = new_target(0, 4);
    glBeginTransformFeedback(gl::POINTS);
    let refused = gl::INVALID_OPERATION;
    fails(|| glUseProgram(0), refused);
    fails(|| glBindTransformFeedback(gl::TRANSFORM_FEEDBACK, 0), refused);
    fails(|| glDrawArrays(gl::LINES, 0, 2), refused);
    fails(|| glDrawElements(gl::POINTS, 1, gl::UNSIGNED_BYTE, input(&[0u8])), refused);
    glPauseTransformFeedback();
    fails(|| glBindBufferBase(BUFFER, 0, 0), refused);
    glBindTransformFeedback(gl::TRANSFORM_FEEDBACK, 0);
    fails(|| glLinkProgram(program), refused);
    fails(|| glDeleteTransformFeedbacks(1, input(&[object])), refused);
    glUseProgram(0);
    glBindTransformFeedback(gl::TRANSFORM_FEEDBACK, object);
    fails(|| glResumeTransformFeedback(), refused);
    glUseProgram(program);
    glResumeTransformFeedback();
    glDeleteBuffers(1, input(&[buffer]));
    glDrawArrays(gl::POINTS, 0, 4);
}

#[test]
fn a_strip_is_captured_as_separate_triangles() {
    let _client = Client::es3();
    use_capturing(&[c"scaled"], gl::INTERLEAVED_ATTRIBS);
    new_target(0, 7);
    glBeginTransformFeedback(gl::TRIANGLES);
    glDrawArrays(gl::TRIANGLE_STRIP, 0, 4);
    glEndTransformFeedback();
    assert_eq!(contents::<u32>(BUFFER), [10, 20, 30, 30, 20, 40, 99]);
}
