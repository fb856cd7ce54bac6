//! Wide targets in tile memory, pixel local storage, and blits.

use glow::{COLOR_BUFFER_BIT, RGBA8, RGBA16F, RGBA32F};
use tilepipe_client::Gl;
use tilepipe_gpu::stats::Counter::*;
use tilepipe_microbench::job::{self, VERTEX_ES3};
use tilepipe_pipe::{Binding, Clear, Format, Framebuffer, Image, Screen, TextureDesc, TextureId};

use super::scenes::{self, ATTACHMENTS, FOUR_TARGETS, SHOW_POSITION, local_storage, targets};
use super::{PIXELS, SIDE, UNCACHED, counters, film};
use crate::options;

#[test]
fn targets_that_overflow_a_tile_buffer_shrink_the_tile() {
    let cases = [
        (RGBA8, 16, [32, 32], ""),
        (RGBA16F, 32, [32, 32], ""),
        (RGBA32F, 64, [32, 16], ""),
        (RGBA32F, 64, [16, 8], "tile_pixel_bytes=8"),
        (RGBA32F, 64, [32, 32], "tile_pixel_bytes=64"),
    ];
    for (format, bytes, size, settings) in cases {
        let frames = film(&format!("{UNCACHED} {settings}"), |gl| {
            targets(gl, SIDE, &[format; 4]);
            job::program_es3(gl, VERTEX_ES3, FOUR_TARGETS);
            job::cover(gl, 0.0);
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
            gl.swap();
        });
        let (pass, tiles) = (&frames[0].passes[0], PIXELS / u64::from(size[0] * size[1]));
        let map = pass.tile_map.as_ref().unwrap();
        assert_eq!([map.tile_size, map.tile_height.unwrap_or(map.tile_size)], size);
        let shrunk = if size == [32, 32] { 0 } else { tiles };
        assert_eq!([TilesRendered, TilesShrunk].map(|at| pass.counters[at]), [tiles, shrunk]);
        // The blend unit writes four pixels of four bytes a cycle.
        let counts = [WriteColor, BlendBusy, FurtherColorBytes].map(|at| pass.counters[at]);
        assert_eq!(counts, [bytes * PIXELS, bytes * PIXELS / 16, (bytes - 4) * PIXELS]);
    }
}

#[test]
fn targets_that_no_tile_can_hold_are_refused() {
    let screen = tilepipe_sim::Screen::new(options("tile_size=4 tile_pixel_bytes=8"));
    let (mut context, image) = (screen.create_context().unwrap(), Image::base(TextureId(0)));
    context.create_texture(image.texture, &TextureDesc::flat(Format::Rgba32f, 8, 8)).unwrap();
    let colors = [Some(image), None, None, None];
    let framebuffer = Framebuffer { colors, width: 8, height: 8, ..Framebuffer::default() };
    context.bind(&Binding::Framebuffer(framebuffer));
    context.clear(&Clear { color_mask: 0xf, ..Clear::default() });
    let errors = context.take_errors();
    assert!(errors[0].to_string().contains("256 bytes, and a tile buffer holds 128"), "{errors:?}");
}

#[test]
fn pixel_local_storage_never_leaves_the_chip() {
    let frames = |settings: &str, uses: u32| {
        let mut frames = film(&format!("{UNCACHED} {settings}"), |gl| {
            gl.enable(glow::DEPTH_TEST);
            for _ in 0..3 {
                job::clear(gl);
                for seed in 0..uses {
                    local_storage(gl, seed);
                    job::program_es3(gl, VERTEX_ES3, SHOW_POSITION);
                    job::cover(gl, -1.0);
                }
                gl.swap();
            }
        });
        let frame = frames.remove(2).counters;
        [Passes, ReadColor, WriteColor, ReadDepth, WriteDepth].map(|at| frame[at])
    };
    // It comes after the clear and goes before the last draw, and only the picture is stored.
    for (settings, uses) in [("", 1), ("", 2), ("architecture=Tbr", 1), ("tile_pixel_bytes=8", 1)] {
        assert_eq!(frames(settings, uses), [1, 0, 4 * PIXELS, 0, 0], "`{settings}`, {uses}");
    }
    let apart = frames("driver.merge_passes=false", 1);
    assert_eq!(apart[..3], [3, 2 * 4 * PIXELS, 3 * 4 * PIXELS]);
}

#[test]
fn a_g_buffer_that_is_fetched_and_invalidated_never_leaves_the_chip() {
    const LIGHT: &str = "#extension GL_EXT_shader_framebuffer_fetch : require
        inout vec4 colors[4]; void main() { colors[0] = colors[1] * colors[2] + colors[3]; }";
    let frame = counters(UNCACHED, |gl| {
        targets(gl, SIDE, &[RGBA8, RGBA16F, RGBA16F, RGBA8]);
        job::clear(gl);
        for shader in [FOUR_TARGETS, LIGHT] {
            job::program_es3(gl, VERTEX_ES3, shader);
            job::cover(gl, 0.0);
        }
        gl.invalidate(&ATTACHMENTS[1..]);
        gl.bind_framebuffer(glow::FRAMEBUFFER, None);
    });
    // The lit texture, and the window.
    assert_eq!([Passes, ReadColor, WriteColor].map(|at| frame[at]), [2, 0, 2 * 4 * PIXELS]);
}

fn blit_to_window(gl: &Gl, side: i32, to_side: i32, filter: u32) {
    gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
    gl.blit_framebuffer(0, 0, side, side, 0, 0, to_side, to_side, COLOR_BUFFER_BIT, filter);
}

#[test]
fn a_blit_reads_only_the_lines_that_it_samples() {
    // A line holds 4×4 texels. At an eighth, a pixel's centre lies where four lines meet.
    let cases = [(128, glow::NEAREST, 1024), (16, glow::NEAREST, 256), (16, glow::LINEAR, 1024)];
    for (side, filter, lines) in cases {
        let frame = counters(UNCACHED, |gl| {
            scenes::targets(gl, SIDE, &[RGBA8]);
            job::clear(gl);
            blit_to_window(gl, SIDE as i32, side, filter);
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
        });
        let counts = [Transfers, ReadTextures, WriteTextures].map(|at| frame[at]);
        assert_eq!(counts, [1, 64 * lines, 4 * (side * side) as u64], "{side}, {filter:#x}");
        assert!(side == 128 || frame[Blits] == 1);
    }
}

#[test]
fn a_blit_that_resolves_whole_is_part_of_its_pass() {
    let frames = film(UNCACHED, |gl| {
        let samples = gl.multisampled_renderbuffer(RGBA8, [SIDE as i32; 2], 4).ok();
        let own = gl.new_framebuffer(glow::FRAMEBUFFER).ok();
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, ATTACHMENTS[0], glow::RENDERBUFFER, samples);
        job::clear(gl);
        job::program_es3(gl, VERTEX_ES3, SHOW_POSITION);
        job::cover(gl, 0.0);
        blit_to_window(gl, SIDE as i32, SIDE as i32, glow::NEAREST);
        gl.bind_framebuffer(glow::FRAMEBUFFER, own);
        gl.invalidate(&ATTACHMENTS[..1]);
        gl.bind_framebuffer(glow::FRAMEBUFFER, None);
        gl.swap();
    });
    let frame = &frames[0].counters;
    assert_eq!([Passes, Transfers, WriteColor].map(|at| frame[at]), [1, 0, 4 * PIXELS]);
}
