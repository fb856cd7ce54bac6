//! Attachments, draw and read buffers, clears and invalidation.

use super::*;

const FIRST_TWO: [u32; 2] = [gl::COLOR_ATTACHMENT0, gl::COLOR_ATTACHMENT1];

fn describe(point: u32, name: u32) -> u32 {
    answer(|out| glGetFramebufferAttachmentParameteriv(gl::FRAMEBUFFER, point, name, out)) as u32
}

#[test]
fn only_the_pixels_that_all_attachments_have_are_drawn() {
    let _client = Client::es3();
    draw_into(new_texture(4, RED));
    attach_new(gl::DEPTH_STENCIL_ATTACHMENT, gl::DEPTH32F_STENCIL8, 2, 0);
    clear_to(GREEN);
    assert_eq!([pixel(1, 1), pixel(2, 1)], [GREEN, RED]);
    assert_eq!([gl::DEPTH_BITS, gl::STENCIL_BITS].map(integer), [32, 8]);
    attach_new(gl::STENCIL_ATTACHMENT, gl::STENCIL_INDEX8, 2, 0);
    assert_eq!(status(), gl::FRAMEBUFFER_UNSUPPORTED);
}

#[test]
fn samples_that_resolve_keep_the_part_of_a_larger_image_that_a_clear_misses() {
    let _client = Client::es3();
    draw_into(0);
    for (point, side) in FIRST_TWO.into_iter().zip([4, 2]) {
        glFramebufferTexture2DMultisampleEXT(
            gl::FRAMEBUFFER,
            point,
            D2,
            new_texture(side, RED),
            0,
            4,
        );
    }
    clear_to(GREEN);
    assert_eq!([pixel(1, 1), pixel(2, 1)], [GREEN, RED]);
}

#[test]
fn a_layer_is_drawn_to_alone_and_a_level_only_within_a_whole_mipmap() {
    let _client = Client::es3();
    let array = gl::TEXTURE_2D_ARRAY;
    let texture = new_empty(array);
    let define = |level, side| {
        glTexImage3D(
            array,
            level,
            gl::RGBA8,
            side,
            side,
            2,
            0,
            gl::RGBA,
            gl::UNSIGNED_BYTE,
            offset(0),
        )
    };
    define(1, 1);
    draw_into(0);
    glFramebufferTextureLayer(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, texture, 1, 1);
    assert_eq!(status(), gl::FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
    define(0, 2);
    clear_to(GREEN);
    let layer =
        |z| bytes(evaluate("sampler2DArray", &format!("texelFetch(image, ivec3(0, 0, {z}), 1)")));
    assert_eq!([0, 1].map(layer), [CLEAR, GREEN]);
    assert_eq!(describe(gl::COLOR_ATTACHMENT0, gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER), 1);
    glFramebufferTextureLayer(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, texture, 1, 2);
    assert_eq!(status(), gl::FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
}

#[test]
fn each_draw_buffer_is_cleared_and_read_by_itself() {
    let _client = Client::es3();
    draw_into(new_texture(1, RED));
    attach_new(gl::COLOR_ATTACHMENT1, gl::RGBA32UI, 1, 0);
    glDrawBuffers(2, input(&FIRST_TWO));
    glColorMask(1, 1, 0, 1);
    glClearBufferuiv(gl::COLOR, 1, input(&[u32::MAX, 2, 3, 0x7fa0_0000]));
    assert_eq!(pixel(0, 0), RED);
    glReadBuffer(gl::COLOR_ATTACHMENT1);
    assert_eq!(read::<u32>(gl::RGBA_INTEGER, gl::UNSIGNED_INT), [u32::MAX, 2, 0, 0x7fa0_0000]);
    fails!(INVALID_VALUE: glClearBufferuiv(gl::COLOR, 4, input(&[0; 4])));
    fails!(INVALID_OPERATION: glReadBuffer(gl::BACK));
    glReadBuffer(gl::NONE);
    fails!(INVALID_OPERATION: pixel(0, 0));
}

#[test]
fn a_float_output_leaves_an_integer_target_alone() {
    let _client = Client::es3();
    draw_into(new_texture(1, RED));
    attach_new(gl::COLOR_ATTACHMENT1, gl::R32I, 1, 0);
    glDrawBuffers(2, input(&FIRST_TWO));
    use_es3("out vec4 colors[2]; void main() { colors[0] = colors[1] = vec4(0.2, 0, 0, 1); }");
    let both = || {
        glReadBuffer(gl::COLOR_ATTACHMENT0);
        let color = pixel(0, 0);
        glReadBuffer(gl::COLOR_ATTACHMENT1);
        (color[0], read::<i32>(gl::RGBA_INTEGER, gl::INT)[0])
    };
    for number in [5, 6] {
        glClearBufferiv(gl::COLOR, 1, input(&[number; 4]));
        draw_quad();
        assert_eq!(both(), (51, number));
    }
    use_es3("layout(location = 1) out int number; void main() { number = -9; }");
    draw_quad();
    assert_eq!(both(), (51, -9));
}

#[test]
fn samples_are_counted_though_no_image_takes_the_output() {
    let _client = Client::es3();
    use_fragment(FLAT);
    set_color(GREEN);
    for (format, buffer) in
        [(gl::RGBA8, gl::NONE), (gl::R32UI, gl::NONE), (gl::R32UI, gl::COLOR_ATTACHMENT0)]
    {
        new_target(format, 2);
        glDrawBuffers(1, input(&[buffer]));
        let query = generate(glGenQueries);
        glBeginQuery(gl::ANY_SAMPLES_PASSED, query);
        draw_quad();
        glEndQuery(gl::ANY_SAMPLES_PASSED);
        let mut passed = [0u32];
        glGetQueryObjectuiv(query, gl::QUERY_RESULT, output(&mut passed));
        let [format, data_type] =
            [gl::IMPLEMENTATION_COLOR_READ_FORMAT, gl::IMPLEMENTATION_COLOR_READ_TYPE]
                .map(|name| integer(name) as u32);
        assert_eq!(
            (passed, read::<u8>(format, data_type)),
            ([1], CLEAR),
            "{format:#x}, {buffer:#x}"
        );
    }
}

#[test]
fn only_a_whole_image_is_invalidated() {
    let _client = Client::es3();
    draw_into(new_texture(4, RED));
    glBindFramebuffer(gl::DRAW_FRAMEBUFFER, 0);
    let invalidate = |x, side| {
        glInvalidateSubFramebuffer(gl::READ_FRAMEBUFFER, 1, input(&FIRST_TWO), x, 0, side, side)
    };
    invalidate(1, 4);
    assert_eq!(pixel(0, 0), RED);
    invalidate(-1, 5);
    assert_eq!(pixel(0, 0), CLEAR);
    fails!(INVALID_VALUE: invalidate(0, -1));
    fails!(INVALID_ENUM: glInvalidateFramebuffer(gl::DRAW_FRAMEBUFFER, 1, input(&FIRST_TWO)));
    fails!(INVALID_OPERATION: glInvalidateFramebuffer(gl::READ_FRAMEBUFFER, 1, input(&[gl::COLOR_ATTACHMENT9])));
}

#[test]
fn attachments_and_formats_describe_themselves() {
    let _client = Client::es3();
    let (kind, encoding) =
        (gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING);
    assert_eq!(describe(gl::BACK, gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE), gl::FRAMEBUFFER_DEFAULT);
    assert_eq!(describe(gl::DEPTH, gl::FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE), 24);
    for (format, expected, counts) in [
        (gl::SRGB8_ALPHA8, [gl::UNSIGNED_NORMALIZED, gl::SRGB, 8], 1),
        (gl::R11F_G11F_B10F, [gl::FLOAT, gl::LINEAR, 10], 1),
        (gl::RG8I, [gl::INT, gl::LINEAR, 0], 0),
    ] {
        new_target(format, 1);
        let names = [kind, encoding, gl::FRAMEBUFFER_ATTACHMENT_BLUE_SIZE];
        assert_eq!(names.map(|name| describe(gl::COLOR_ATTACHMENT0, name)), expected);
        assert_eq!(
            answer(|out| glGetInternalformativ(
                gl::RENDERBUFFER,
                format,
                gl::NUM_SAMPLE_COUNTS,
                1,
                out
            )),
            counts
        );
    }
    fails!(INVALID_OPERATION: describe(gl::DEPTH_ATTACHMENT, kind));
    fails!(INVALID_OPERATION: glRenderbufferStorageMultisample(gl::RENDERBUFFER, 1, gl::RG8I, 1, 1));
}
