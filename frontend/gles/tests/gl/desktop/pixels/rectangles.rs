//! `glDrawPixels` and `glCopyPixels`.

use tilepipe_gles::{DeviceOptions, SurfaceFormat, Version};
use tilepipe_reference::Reference;

use super::*;

#[test]
fn a_rectangle_is_zoomed_from_the_raster_position() {
    let _client = Client::desktop();
    let colors = [RED, GREEN, BLUE, WHITE];
    glWindowPos2f(0.6, 0.5);
    draw_colors(2, &colors);
    glWindowPos2i(9, 3);
    glPixelZoom(-2.0, -1.5);
    draw_colors(2, &colors);
    shows(&[".....ggr", ".bw..ggr", ".rg..wwb"]);
}

#[test]
fn a_rectangle_ignores_the_state_of_polygons_and_leaves_it_as_it_was() {
    let _client = Client::desktop();
    glViewport(4, 0, 2, 1);
    glEnable(gl::CULL_FACE);
    glFrontFace(gl::CW);
    glPolygonMode(gl::FRONT, gl::POINT);
    glEnable(gl::POLYGON_STIPPLE);
    glPolygonStipple(input(&[0u8; 128]));
    glClipPlane(gl::CLIP_PLANE0, input(&[0.0f64, 0.0, 0.0, -1.0]));
    glEnable(gl::CLIP_PLANE0);
    draw_colors(3, &[RED, GREEN, BLUE]);
    glDisable(gl::POLYGON_STIPPLE);
    glDisable(gl::CLIP_PLANE0);
    glRectf(-1.0, -1.0, 1.0, 1.0);
    shows(&["rgb....."]);
    glDisable(gl::CULL_FACE);
    glRectf(-1.0, -1.0, 1.0, 1.0);
    shows(&["rgb.ww.."]);
}

#[test]
fn fragments_are_textured_tested_and_shaded() {
    let _client = Client::desktop();
    new_texture(1, [0, 255, 255, 255]);
    glEnable(gl::TEXTURE_2D);
    glEnable(gl::ALPHA_TEST);
    glAlphaFunc(gl::GREATER, 0.5);
    draw_colors(3, &[[255, 255, 0, 255], [255, 255, 255, 9], BLUE]);
    let program = link(VERTEX, "void main() { gl_FragColor = gl_Color.gbra; }");
    glUseProgram(program);
    glWindowPos2i(4, 0);
    draw_colors(2, &[GREEN, BLUE]);
    shows(&["g.b.rg.."]);
}

#[test]
fn nothing_is_drawn_at_an_invalid_position_or_with_no_area() {
    let _client = Client::desktop();
    for zoom in [0.0, f32::NAN, f32::INFINITY, 1e-30] {
        glPixelZoom(zoom, 1.0);
        draw_colors(1, &[RED]);
    }
    glPixelZoom(1.0, 1.0);
    glCopyPixels(i32::MIN, i32::MAX, i32::MAX, i32::MAX, gl::COLOR);
    glRasterPos2f(-2.0, -1.0);
    draw_colors(8, &[RED; 8]);
    shows(&["........"]);
    fails(|| glCopyPixels(0, 0, 1, -1, gl::COLOR), gl::INVALID_VALUE);
    fails(|| glCopyPixels(0, 0, 1, 1, gl::RGBA), gl::INVALID_ENUM);
}

#[test]
fn an_image_may_be_wider_than_a_texture() {
    let _client = Client::desktop();
    let side = integer(gl::MAX_TEXTURE_SIZE) as usize;
    let colors: Vec<_> = [RED, GREEN, BLUE, WHITE].iter().flat_map(|&it| vec![it; side]).collect();
    glPixelZoom(2.0 / side as f32, 1.0);
    draw_colors(colors.len() as i32, &colors);
    shows(&["rrggbbww"]);
}

#[test]
fn a_copy_may_overlap_itself_and_start_outside() {
    let _client = Client::desktop();
    draw_colors(3, &[RED, GREEN, BLUE]);
    glCopyPixels(-1, 0, 4, 1, gl::COLOR);
    shows(&["rrgb...."]);
}

#[test]
fn depths_are_tested_and_bring_the_raster_colour() {
    let _client = Client::desktop();
    glClearDepth(0.5);
    glClear(gl::DEPTH_BUFFER_BIT);
    glEnable(gl::DEPTH_TEST);
    glColor3f(0.0, 1.0, 0.0);
    glWindowPos3f(0.0, 0.0, 1.0);
    draw_row(3, gl::DEPTH_COMPONENT, gl::UNSIGNED_BYTE, &[10u8, 200, 30]);
    shows(&["g.g....."]);
    reads_as(3, gl::DEPTH_COMPONENT, gl::UNSIGNED_BYTE, [10u8, 128, 30]);
    glWindowPos3f(0.0, 0.0, 0.1);
    draw_colors(3, &[RED; 3]);
    shows(&["grr....."]);
}

#[test]
fn depth_and_stencil_keep_every_bit_and_pass_no_test() {
    for samples in [1, 4] {
        let mut format = SurfaceFormat::default();
        format.samples = samples;
        let _client =
            Client::with_version(&Reference, DeviceOptions::default(), format, Version::Gl21);
        glEnable(gl::DEPTH_TEST);
        glDepthFunc(gl::NEVER);
        glEnable(gl::STENCIL_TEST);
        glStencilFunc(gl::NEVER, 0, 0);
        let words = [0x0000_0181u32, 0x7fff_ff42, 0xc000_0124, 0xffff_fe18];
        draw_row(4, gl::DEPTH_STENCIL, gl::UNSIGNED_INT_24_8, &words);
        glWindowPos2i(4, 0);
        glCopyPixels(0, 0, 4, 1, gl::DEPTH_STENCIL);
        let found: [u32; 8] = read(8, gl::DEPTH_STENCIL, gl::UNSIGNED_INT_24_8);
        assert_eq!(found, [words; 2].as_flattened());
        shows(&["........"]);
    }
}

#[test]
fn stencil_obeys_its_mask_and_the_scissor_and_counts_for_no_query() {
    let _client = Client::desktop();
    glClearStencil(0x55);
    glClear(gl::STENCIL_BUFFER_BIT);
    glStencilMask(0x0f);
    glEnable(gl::SCISSOR_TEST);
    glScissor(1, 0, 2, 1);
    let query = generate(glGenQueries);
    glBeginQuery(gl::SAMPLES_PASSED, query);
    draw_colors(4, &[RED; 4]);
    draw_row(4, gl::STENCIL_INDEX, gl::UNSIGNED_BYTE, &[0u8, 0xfa, 0x03, 0]);
    glEndQuery(gl::SAMPLES_PASSED);
    reads_as(4, gl::STENCIL_INDEX, gl::UNSIGNED_BYTE, [0x55u8, 0x5a, 0x53, 0x55]);
    assert_eq!(answer(|out| glGetQueryObjectiv(query, gl::QUERY_RESULT, out)), 2);
}

#[test]
fn a_float_target_is_drawn_to_and_read_unclamped() {
    let _client = Client::desktop();
    draw_into_renderbuffer(gl::RGBA32F, &[gl::COLOR_ATTACHMENT0]);
    let color = [-2.0f32, 0.25, 1.0, 9.0];
    draw_row(1, gl::RGBA, gl::FLOAT, &color);
    reads_as(1, gl::RGBA, gl::FLOAT, color);
    reads_as(1, gl::RGBA, gl::BYTE, [0i8, 32, 127, 127]);
}
