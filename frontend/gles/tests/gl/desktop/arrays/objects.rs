//! Buffers, queries, and the state that OpenGL 2.1 shares with OpenGL ES.

use super::*;

#[test]
fn a_buffer_is_read_back_and_mapped_with_any_access() {
    let _client = Client::desktop();
    let target = gl::ARRAY_BUFFER;
    let access = || answer(|out| glGetBufferParameteriv(target, gl::BUFFER_ACCESS, out)) as u32;
    new_buffer(target, &[1u8, 2, 3, 4]);
    assert_eq!(access(), gl::READ_WRITE);
    for (wanted, first) in [(gl::READ_ONLY, 1), (gl::READ_WRITE, 9)] {
        let address = glMapBuffer(target, wanted);
        assert_eq!((access(), read_mapped(address, 4)), (wanted, vec![1, 2, 3, 4]));
        write_mapped(address, &[9]);
        fails(|| glGetBufferSubData(target, 0, 1, output(&mut [0u8])), gl::INVALID_OPERATION);
        glUnmapBuffer(target);
        assert_eq!(contents::<u8>(target), [first, 2, 3, 4]);
    }
    let mut bytes = [0u8; 3];
    glGetBufferSubData(target, 1, 2, output(&mut bytes));
    assert_eq!(bytes, [2, 3, 0]);
    fails(|| glGetBufferSubData(target, 2, 3, output(&mut bytes)), gl::INVALID_VALUE);
}

#[test]
fn a_query_of_any_name_counts_samples() {
    let _client = Client::desktop();
    use_positions(&CORNERS);
    glBeginQuery(gl::SAMPLES_PASSED, 77);
    fails(|| glBeginQuery(gl::ANY_SAMPLES_PASSED, 78), gl::INVALID_OPERATION);
    glDrawArrays(gl::QUADS, 0, 4);
    glViewport(0, 0, 2, 3);
    glRectf(-1.0, -1.0, 1.0, 1.0);
    glEndQuery(gl::SAMPLES_PASSED);
    assert_eq!(answer(|out| glGetQueryObjectiv(77, gl::QUERY_RESULT, out)), SIDE * SIDE + 6);
    fails(|| glBeginQuery(gl::SAMPLES_PASSED, 0), gl::INVALID_OPERATION);
}

#[test]
fn deleting_an_active_query_ends_it() {
    let _client = Client::desktop();
    glBeginQuery(gl::SAMPLES_PASSED, 1);
    glDeleteQueries(1, input(&[1]));
    fails(|| glEndQuery(gl::SAMPLES_PASSED), gl::INVALID_OPERATION);
}

#[test]
fn doubles_set_and_read_depths() {
    let _client = Client::desktop();
    glDepthRange(0.25, 7.0);
    glClearDepth(-1.0);
    let mut depths = [9f64; 3];
    glGetDoublev(gl::DEPTH_RANGE, output(&mut depths));
    glGetDoublev(gl::DEPTH_CLEAR_VALUE, output(&mut depths[2..]));
    assert_eq!(depths, [0.25, 1.0, 0.0]);
}

#[test]
fn neither_api_has_what_only_the_other_has() {
    let client = Client::desktop();
    for name in [gl::MAJOR_VERSION, gl::RASTERIZER_DISCARD, gl::UNIFORM_BUFFER_BINDING] {
        fails(|| integer(name), gl::INVALID_ENUM);
    }
    fails(|| glBlendFunc(gl::ONE, gl::SRC_ALPHA_SATURATE), gl::INVALID_ENUM);
    fails(|| glBeginQuery(gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, 1), gl::INVALID_ENUM);
    drop(client);

    let _client = Client::es3();
    for name in [gl::FOG_HINT, gl::MULTISAMPLE, gl::BLEND_SRC, gl::VERTEX_ARRAY_SIZE] {
        fails(|| integer(name), gl::INVALID_ENUM);
    }
    fails(|| glVertexAttribPointer(0, 2, gl::DOUBLE, 0, 0, offset(0)), gl::INVALID_ENUM);
    fails(|| glBeginQuery(gl::SAMPLES_PASSED, generate(glGenQueries)), gl::INVALID_ENUM);
}
