//! What a context of each version offers.

use std::sync::Arc;

use tilepipe_gles::{Context, Version};

use crate::{client::*, spy::Spy};

#[test]
fn a_modest_driver_gets_no_es3_context() {
    let (_spy, client) = Spy::client();
    assert_eq!(client.device.highest_version(), Version::Es2);
    assert!(Context::with_version(&client.device, &Arc::default(), false, Version::Es3).is_err());
    fails(|| integer(gl::TIMESTAMP_EXT), gl::INVALID_ENUM);
}

#[test]
fn an_es2_context_refuses_what_es3_adds() {
    let client = Client::new();
    assert_eq!(client.device.highest_version(), Version::Es3);
    assert!(string(glGetString(gl::VERSION)).starts_with("OpenGL ES 2.0 "));
    fails(|| glDrawArraysInstanced(gl::POINTS, 0, 1, 1), gl::INVALID_OPERATION);
    fails(|| glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0), gl::INVALID_OPERATION);
    fails(|| glGetStringi(gl::EXTENSIONS, 0), gl::INVALID_OPERATION);
    fails(|| glBindBuffer(gl::UNIFORM_BUFFER, 1), gl::INVALID_ENUM);
    fails(|| glEnable(gl::RASTERIZER_DISCARD), gl::INVALID_ENUM);
    fails(|| glVertexAttribPointer(0, 1, gl::INT, 0, 0, offset(0)), gl::INVALID_ENUM);
    fails(|| glBeginQueryEXT(gl::ANY_SAMPLES_PASSED, generate(glGenQueriesEXT)), gl::INVALID_ENUM);
    for name in [gl::MAJOR_VERSION, gl::COPY_READ_BUFFER_BINDING, gl::TRANSFORM_FEEDBACK_ACTIVE] {
        fails(|| integer(name), gl::INVALID_ENUM);
    }
    let es3 = "#version 300 es\nvoid main() {}";
    assert!(!is_linked(link(es3, es3)));
}

#[test]
fn an_es2_context_knows_its_extensions_commands_by_their_later_names() {
    let _client = Client::new();
    let array = generate(glGenVertexArrays);
    glBindVertexArray(array);
    assert_eq!(integer(gl::VERTEX_ARRAY_BINDING_OES), array as i32);
}

#[test]
fn an_es2_context_takes_half_float_attributes_by_either_name() {
    let _client = Client::new();
    use_fragment(FLAT);
    let halves = QUAD.map(|side| if side < 0.0 { 0xbc00u16 } else { 0x3c00 });
    for (name, color) in [(gl::HALF_FLOAT_OES, RED), (gl::HALF_FLOAT, GREEN)] {
        glVertexAttribPointer(0, 2, name, 0, 0, input(&halves));
        set_color(color);
        draw_quad();
        let reported = answer(|out| glGetVertexAttribiv(0, gl::VERTEX_ATTRIB_ARRAY_TYPE, out));
        assert_eq!((pixel(0, 0), reported as u32), (color, name));
    }
}

#[test]
fn an_es3_context_says_so_and_lists_its_extensions_both_ways() {
    let _client = Client::es3();
    assert!(string(glGetString(gl::VERSION)).starts_with("OpenGL ES 3.0 "));
    assert_eq!(string(glGetString(gl::SHADING_LANGUAGE_VERSION)), "OpenGL ES GLSL ES 3.00");
    assert_eq!([gl::MAJOR_VERSION, gl::MINOR_VERSION].map(integer), [3, 0]);
    let count = integer(gl::NUM_EXTENSIONS) as u32;
    let names: Vec<_> = (0..count).map(|at| string(glGetStringi(gl::EXTENSIONS, at))).collect();
    assert_eq!(names.join(" "), string(glGetString(gl::EXTENSIONS)));
    fails(|| glGetStringi(gl::EXTENSIONS, count), gl::INVALID_VALUE);
}

#[test]
fn a_number_that_its_type_cannot_hold_gives_the_nearest() {
    let _client = Client::es3();
    let mut wide = [0i64];
    glGetInteger64v(gl::MAX_ELEMENT_INDEX, output(&mut wide));
    assert_eq!((wide[0], integer(gl::MAX_ELEMENT_INDEX)), (u32::MAX.into(), i32::MAX));
}

#[test]
fn the_new_objects_take_labels() {
    let _client = Client::es3();
    let (query, feedback) = (generate(glGenQueries), generate(glGenTransformFeedbacks));
    fails(|| glObjectLabel(gl::QUERY, query, -1, input(b"early\0")), gl::INVALID_VALUE);
    glBeginQuery(gl::ANY_SAMPLES_PASSED, query);
    glBindTransformFeedback(gl::TRANSFORM_FEEDBACK, feedback);
    for (kind, name, label) in
        [(gl::QUERY, query, b"seen\0"), (gl::TRANSFORM_FEEDBACK, feedback, b"kept\0")]
    {
        let mut text = [1u8; 5];
        glObjectLabel(kind, name, -1, input(label));
        glGetObjectLabel(kind, name, 5, no_output(), output(&mut text));
        assert_eq!(&text, label);
    }
    let (sync, mut text) = (glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0), [1u8; 5]);
    glObjectPtrLabel(offset(sync), -1, input(b"done\0"));
    glGetObjectPtrLabel(offset(sync), 5, no_output(), output(&mut text));
    assert_eq!(&text, b"done\0");
    glDeleteSync(sync);
    fails(|| glObjectPtrLabel(offset(sync), -1, input(b"gone\0")), gl::INVALID_VALUE);
}
