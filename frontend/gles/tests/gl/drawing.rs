//! Vertices, indices and uniforms.

use std::sync::Arc;

use tilepipe_gles::{DeviceOptions, SurfaceFormat};
use tilepipe_pipe::ir::Stage;
use tilepipe_reference::Reference;

use crate::client::*;

#[test]
fn a_draw_keeps_the_data_that_it_was_given() {
    let _client = Client::new();
    use_fragment(FLAT);
    new_buffer(gl::ARRAY_BUFFER, &QUAD);
    glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, offset(0));
    set_color(RED);
    draw_quad();
    set_color(GREEN);
    glBufferSubData(gl::ARRAY_BUFFER, 0, 32, input(&QUAD.map(|along| along.min(0.0))));
    draw_quad();
    assert_eq!([pixel(1, 1), pixel(6, 6)], [GREEN, RED]);
}

#[test]
fn client_arrays_may_be_interleaved_or_apart() {
    let _client = Client::new();
    let vertex = "attribute vec4 position, a, b; varying vec4 sum;
        void main() { gl_Position = position; sum = a + b; }";
    let program = link(vertex, "varying lowp vec4 sum; void main() { gl_FragColor = sum; }");
    glUseProgram(program);
    let [a, b] = [b"a\0", b"b\0"].map(|name| glGetAttribLocation(program, input(name)) as u32);
    // The first two vertices are not drawn.
    let corners = [[0, 0], [0, 0], [-1, -1], [1, -1], [-1, 1], [1, 1]];
    let interleaved = corners.map(|[x, y]: [i8; 2]| [x, y, 1, 0]);
    let apart = vec![GREEN; 6];
    glVertexAttribPointer(0, 2, gl::BYTE, 0, 4, input(&interleaved));
    glVertexAttribPointer(a, 2, gl::BYTE, 0, 4, input(&interleaved.as_flattened()[2..]));
    glVertexAttribPointer(b, 4, gl::UNSIGNED_BYTE, 1, 0, input(&apart));
    [0, a, b].into_iter().for_each(|index| glEnableVertexAttribArray(index));
    glDrawElements(gl::TRIANGLE_STRIP, 4, gl::UNSIGNED_SHORT, input(&[2u16, 3, 4, 5]));
    assert_eq!([pixel(0, 0), pixel(7, 7)], [[255, 255, 0, 255]; 2]);
}

#[test]
fn indices_past_the_end_of_their_buffer_are_dropped() {
    let _client = Client::new();
    use_fragment(FLAT);
    set_color(RED);
    new_buffer(gl::ELEMENT_ARRAY_BUFFER, &[0u8, 1, 2]);
    glDrawElements(gl::TRIANGLE_STRIP, 1 << 20, gl::UNSIGNED_BYTE, offset(0));
    glDrawElements(gl::TRIANGLE_STRIP, 4, gl::UNSIGNED_BYTE, offset(1 << 40));
    assert_eq!([pixel(1, 1), pixel(6, 6)], [RED, CLEAR]);
}

#[test]
fn a_mapped_buffer_is_drawn_only_once_it_is_unmapped() {
    let _client = Client::new();
    use_fragment(FLAT);
    set_color(RED);
    new_buffer(gl::ARRAY_BUFFER, &[0f32; 8]);
    glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, offset(0));
    write_mapped(glMapBufferOES(gl::ARRAY_BUFFER, gl::WRITE_ONLY_OES), bytemuck::bytes_of(&QUAD));
    draw_quad();
    assert_eq!((glGetError(), pixel(4, 4)), (gl::INVALID_OPERATION, CLEAR));
    assert!(glUnmapBufferOES(gl::ARRAY_BUFFER));
    draw_quad();
    assert_eq!(pixel(4, 4), RED);
}

#[test]
fn a_mapping_starts_with_what_its_own_buffer_holds() {
    let _client = Client::new();
    use_fragment(FLAT);
    set_color(RED);
    for values in [[f32::NAN; 8], QUAD] {
        new_buffer(gl::ARRAY_BUFFER, &values);
        write_mapped(glMapBufferOES(gl::ARRAY_BUFFER, gl::WRITE_ONLY_OES), &(-1f32).to_ne_bytes());
        assert!(glUnmapBufferOES(gl::ARRAY_BUFFER));
    }
    glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, offset(0));
    draw_quad();
    assert_eq!([pixel(0, 0), pixel(7, 7)], [RED; 2]);
}

#[test]
fn a_driver_that_cannot_read_its_indices_back_says_so() {
    let (spy, client) = crate::spy::Spy::client();
    use_fragment(FLAT);
    new_buffer(gl::ELEMENT_ARRAY_BUFFER, &[0u8, 1, 2]);
    glDrawElements(gl::TRIANGLES, 3, gl::UNSIGNED_BYTE, offset(0));
    assert_eq!((glGetError(), spy.take().draws), (gl::INVALID_OPERATION, 0));
    assert_eq!(
        client.device.take_error().unwrap().to_string(),
        "the driver cannot read buffers back"
    );
}

#[test]
fn uniform_arrays_have_a_location_for_each_element() {
    let _client = Client::new();
    use_fragment(
        "uniform lowp vec4 colors[3]; uniform int chosen;
        void main() { gl_FragColor = colors[chosen]; }",
    );
    assert_eq!(location(c"colors"), location(c"colors[0]"));
    assert_eq!([location(c"colors[3]"), location(c"colors[01]"), location(c"chosen[0]")], [-1; 3]);
    // The third value has no element to go to.
    let values = [0f32, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 9.0, 9.0, 9.0, 9.0];
    glUniform1i(location(c"chosen"), 2);
    glUniform4fv(location(c"colors[1]"), 3, input(&values));
    draw_quad();
    assert_eq!(pixel(0, 0), BLUE);
}

#[test]
fn the_depth_range_reaches_the_shader() {
    let _client = Client::new();
    use_fragment(
        "void main() { gl_FragColor = vec4(gl_DepthRange.near, gl_DepthRange.far, 0, 1); }",
    );
    draw_quad();
    assert_eq!(pixel(0, 0), GREEN);
    glDepthRangef(1.0, 0.0);
    draw_quad();
    assert_eq!(pixel(0, 0), RED);
}

#[test]
fn the_hook_replaces_a_stage() {
    let blue = "void main() { gl_FragColor = vec4(0, 0, 1, 1); }";
    let hook = move |_, stage| (stage == Stage::Fragment).then(|| blue.to_owned());
    let mut options = DeviceOptions::default();
    options.replace_shaders = Some(Arc::new(hook));
    let _client = Client::on(&Reference, options, SurfaceFormat::default());
    use_fragment(FLAT);
    draw_quad();
    assert_eq!(pixel(0, 0), BLUE);
}

#[test]
fn multisampled_pixels_are_resolved_when_read() {
    let mut format = SurfaceFormat::default();
    format.samples = 4;
    let _client = Client::on(&Reference, DeviceOptions::default(), format);
    use_fragment(FLAT);
    set_color([200, 0, 0, 200]);
    glEnable(gl::SAMPLE_COVERAGE);
    glSampleCoverage(0.25, 0);
    draw_quad();
    assert_eq!((integer(gl::SAMPLES), pixel(3, 3)), (4, [50, 0, 0, 50]));
}

#[test]
fn a_vertex_array_object_takes_client_indices_but_no_client_array() {
    let _client = Client::new();
    use_fragment(FLAT);
    set_color(RED);
    glBindVertexArrayOES(generate(glGenVertexArraysOES));
    new_buffer(gl::ARRAY_BUFFER, &QUAD);
    glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, offset(0));
    glEnableVertexAttribArray(0);
    glBindBuffer(gl::ARRAY_BUFFER, 0);
    for pointer in [input(&QUAD), offset(4)] {
        glVertexAttribPointer(0, 1, gl::BYTE, 0, 0, pointer);
        assert_eq!(glGetError(), gl::INVALID_OPERATION);
    }
    glDrawElements(gl::TRIANGLE_STRIP, 4, gl::UNSIGNED_BYTE, input(&[0u8, 1, 2, 3]));
    assert_eq!([pixel(0, 0), pixel(7, 7)], [RED; 2]);

    // A null pointer detaches the buffer.
    glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, offset(0));
    assert_eq!(
        answer(|out| glGetVertexAttribiv(0, gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING, out)),
        0
    );
}
