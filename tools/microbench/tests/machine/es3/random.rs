//! Whatever the driver merges or puts off, pixels, buffers and counts are those of doing each call
//! in turn.

use glow::{DRAW_FRAMEBUFFER, FRAMEBUFFER, READ_FRAMEBUFFER};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tilepipe_client::{Buffer, Gl};
use tilepipe_gles::{Device, DeviceOptions};
use tilepipe_microbench::job::{self, VERTEX_ES3};
use tilepipe_pipe::Screen;
use tilepipe_reference::Reference;

use super::scenes::{self, ATTACHMENTS};
use crate::options;
use crate::scenes::{noise, scatter};

const SIDE: i32 = 24;
const VERTICES: usize = 30;
const GPUS: [&str; 5] = [
    "tile_size=8",
    "architecture=Imr",
    "tile_size=16 tile_pixel_bytes=8 parameter_buffer_kib=2 rendering_elimination=true transaction_elimination=true",
    "architecture=Tbr position_only_binning=true driver.skip_loads=false driver.skip_stores=false",
    "driver.reorder_passes=false driver.resolve_on_chip=false",
];

const VERTEX: &str = "in vec4 position; out vec4 at; flat out int instance;
    uniform Table { vec4 table[30]; };
    void main() {
        instance = gl_InstanceID;
        at = position * 0.5 + 0.5;
        gl_Position = position + 0.2 * vec4(table[gl_InstanceID].xy, 0.0, 0.0);
    }";
const FRAGMENT: &str = "in vec4 at; flat in int instance; out vec4 colors[4];
    uniform Table { vec4 table[30]; }; uniform sampler2D image;
    void main() {
        vec4 color = 0.5 * table[instance + int(at.x * 9.0) & 15] + 0.5 * texture(image, at.xy);
        colors[0] = color; colors[1] = color.yzwx; colors[2] = at; colors[3] = color.wxyz;
    }";

/// Returns all that the program read.
fn play(screen: &dyn Screen, seed: u64) -> Vec<Vec<u8>> {
    let mut random = StdRng::seed_from_u64(seed);
    let device = Device::new(screen, DeviceOptions::default()).unwrap();
    let gl = &Gl::offscreen_es3(&device, [SIDE; 2]).unwrap();
    let (capturing, drawing) = (scenes::capturing(gl), job::program_es3(gl, VERTEX, FRAGMENT));
    let [accumulate, show] = [scenes::ACCUMULATE, scenes::SHOW_STORAGE]
        .map(|text| job::program_es3(gl, VERTEX_ES3, text));
    let buffers = [0, 1, 2].map(|seed| {
        let along = |at: usize| noise(at as u32, seed).map(|byte| f32::from(byte as i8) / 128.0);
        let positions = (0..VERTICES).map(along).map(|[_, x, y, z]| [x, y, z, 1.0]);
        job::table(gl, Buffer::Uniforms, &Vec::from_iter(positions))
    });
    // The third is larger than the framebuffers that it is in.
    let textures =
        [SIDE, SIDE, SIDE + 9, SIDE].map(|side| job::texture(gl, side as u32, glow::LINEAR, noise));
    let depth = gl.depth_buffer(SIDE).ok();
    let framebuffers = [&[0, 1, 2, 3][..], &[0, 2], &[2], &[3, 0]].map(|targets| {
        let framebuffer = gl.new_framebuffer(FRAMEBUFFER).ok();
        for (&at, point) in targets.iter().zip(ATTACHMENTS) {
            gl.framebuffer_texture_2d(FRAMEBUFFER, point, glow::TEXTURE_2D, Some(textures[at]), 0);
        }
        gl.framebuffer_renderbuffer(FRAMEBUFFER, glow::DEPTH_ATTACHMENT, glow::RENDERBUFFER, depth);
        framebuffer
    });
    let framebuffers = [&framebuffers[..], &[None]].concat();
    gl.scissor(5, 9, 14, 11);

    let (mut bound, mut read, mut queries) = (framebuffers[3], Vec::new(), Vec::new());
    for step in 0..100 {
        let [one, other] = [(); 2].map(|()| *buffers.choose(&mut random).unwrap());
        let some = ATTACHMENTS.map(|point| if random.random() { point } else { glow::NONE });
        match random.random_range(0..32) {
            0..3 => {
                bound = *framebuffers.choose(&mut random).unwrap();
                gl.bind_framebuffer(FRAMEBUFFER, bound);
            }
            3..7 if bound.is_some() => {
                gl.draw_buffers(&[ATTACHMENTS[0], some[1], some[2], some[3]])
            }
            3..7 => {
                gl.enable(scenes::LOCAL_STORAGE);
                for program in [accumulate, show] {
                    gl.use_program(program);
                    scatter(gl, 8, step);
                }
                gl.disable(scenes::LOCAL_STORAGE);
            }
            7 => gl.bind_texture(glow::TEXTURE_2D, textures.choose(&mut random).copied()),
            8..15 => {
                gl.use_program(drawing);
                gl.bind_buffer_at(Buffer::Uniforms, 0, other);
                scenes::fetch_from(gl, one);
                let (first, instances) = (3 * random.random_range(0..8), random.random_range(1..4));
                let draw = || gl.draw_arrays_instanced(glow::TRIANGLE_STRIP, first, 4, instances);
                queries.push(scenes::counted(gl, draw));
            }
            15 => gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT),
            16 | 17 => {
                let color = [random.random::<f32>().to_bits(); 4];
                gl.clear_buffer(random.random_range(0..4), glow::FLOAT, color);
            }
            18 | 19 => {
                let all = [glow::DEPTH_TEST, glow::SCISSOR_TEST];
                let switch = if random.random() { Gl::enable } else { Gl::disable };
                switch(gl, *all.choose(&mut random).unwrap());
            }
            20 | 21 if bound.is_some() => {
                gl.invalidate(&Vec::from_iter(some.into_iter().filter(|&at| at != glow::NONE)));
            }
            22 | 23 if one != other => {
                gl.use_program(capturing);
                scenes::fetch_from(gl, one);
                gl.bind_buffer_at(Buffer::Uniforms, 0, one);
                gl.bind_buffer_at(Buffer::Feedback, 0, other);
                gl.begin_transform_feedback(glow::TRIANGLES);
                gl.draw_arrays(glow::TRIANGLES, 3, 9);
                gl.end_transform_feedback();
            }
            24 => {
                gl.bind_buffer(Buffer::Uniforms, one);
                gl.write_buffer(
                    Buffer::Uniforms,
                    16 * random.random_range(0..8),
                    &[random.random::<f32>(); 2],
                );
            }
            25 => {
                gl.bind_buffer(Buffer::Vertices, one);
                gl.bind_buffer(Buffer::Uniforms, other);
                gl.copy_buffer_sub_data(glow::ARRAY_BUFFER, glow::UNIFORM_BUFFER, 160, 16, 96);
            }
            26 if bound.is_some() => {
                let [left, bottom, right, top] =
                    [(); 4].map(|()| random.random_range(-4..SIDE + 4));
                let filter = *[glow::NEAREST, glow::LINEAR].choose(&mut random).unwrap();
                gl.bind_framebuffer(
                    *[DRAW_FRAMEBUFFER, READ_FRAMEBUFFER].choose(&mut random).unwrap(),
                    None,
                );
                gl.blit_framebuffer(
                    left,
                    bottom,
                    right,
                    top,
                    2,
                    3,
                    20,
                    18,
                    glow::COLOR_BUFFER_BIT,
                    filter,
                );
                gl.bind_framebuffer(FRAMEBUFFER, bound);
            }
            27 => read.extend(queries.pop().map(|query| vec![gl.query_result(query) as u8])),
            28 => {
                gl.bind_buffer(Buffer::Vertices, one);
                read.push(gl.read_buffer(Buffer::Vertices, 0, 16 * VERTICES as i32).unwrap());
            }
            _ => gl.swap(),
        }
    }
    read.push(queries.into_iter().map(|query| gl.query_result(query) as u8).collect());
    for (texture, side) in textures.into_iter().zip([SIDE, SIDE, SIDE + 9, SIDE]) {
        read.push(
            gl.draw_into(texture, None, || gl.read_colors_of([side; 2])).unwrap().into_flattened(),
        );
    }
    gl.bind_framebuffer(FRAMEBUFFER, None);
    read.push(gl.read_colors().into_flattened());
    assert_eq!(gl.check_error(), Ok(()));
    device.shutdown();
    read
}

#[test]
fn random_calls_give_the_reference_devices_results() {
    for (seed, settings) in (0..100).zip(GPUS.into_iter().cycle()) {
        let simulated = play(&tilepipe_sim::Screen::new(options(settings)), seed);
        assert!(simulated == play(&Reference, seed), "seed {seed} on `{settings}`");
    }
}
