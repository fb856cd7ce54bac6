//! Each stage's vector kernels against its definition.

use rand::Rng;
use tilepipe_pipe::Format::*;
use tilepipe_pipe::*;

use crate::harness::{check, check_with_simulator};
use crate::shaders::{
    CENTROID, COLOR, FRAGMENT, NUMBERING_VERTEX, PASS_ON, STREAMED, STREAMING_VERTEX,
};
use crate::states::{TOPOLOGIES, color_formats};

#[test]
fn attributes_of_every_format() {
    use ComponentType::*;
    check_with_simulator(12, |script| {
        script.program(STREAMING_VERTEX, STREAMED);
        let mut noise = script.bytes(700);
        // Infinities, NaNs, and the least of each signed type.
        (0..200).for_each(|at| noise[at] = script.pick(&[0, 0, 0x7c, 0x7f, 0x80, 0xfd, 0xff]));
        let buffer = Some(script.buffer(&noise));
        for component in [I8, U8, I16, U16, I32, U32, PackedI10, PackedU10, Fixed, F16, F32] {
            for [normalized, integer] in [[false, false], [true, false], [false, true]] {
                let count = script.pick(&[1, 2, 3, 4, 4]);
                let format = VertexFormat { component, count, normalized, integer };
                if !format.is_valid() {
                    continue;
                }
                let (offset, stride) =
                    (script.random.random_range(0..9), script.pick(&[0, 5, 12, 16]));
                let array = Attribute::Array { buffer, offset, stride, format, divisor: 0 };
                script.bind(Binding::Attribute(0, array));
                let target =
                    StreamTarget { buffer: script.buffer(&[0; 70 * 16]), offset: 0, words: 4 };
                script.context.stream_out(&Draw::new(Topology::Points, 70), &[target]).unwrap();
            }
        }
    });
}

#[test]
fn topologies_and_indices() {
    check(3, |script| {
        script.targets([24, 24], 1, &[Rgba32f]);
        script.accumulate();
        script.program(NUMBERING_VERTEX, COLOR);
        script.attributes(None);
        let vertices = script.vertices(256, 0.1);
        let vertices: Vec<_> =
            vertices.iter().map(|&[[x, y, z, w], a, b]| [[x * 0.2, y * 0.2, z, w], a, b]).collect();
        for topology in TOPOLOGIES {
            // The longest reaches into a second piece.
            let count = script.pick(&[1, 2, 7, 100, 1500]);
            let kind = script.pick(&[IndexType::U8, IndexType::U16, IndexType::U32]);
            let index = |&byte: &u8| u32::from(byte).to_le_bytes()[..kind as usize].to_vec();
            let bytes: Vec<_> = script.bytes(count as usize - 1).iter().flat_map(index).collect();
            let indices = script.pick(&[Indices::From(3), Indices::User(kind, &bytes)]);
            script.draw_bound(topology, count, indices, bytemuck::cast_slice(&vertices));
        }
    });
}

#[test]
fn clipping_culling_and_coverage() {
    check(30, |script| {
        let (size, samples) = (script.size(), script.pick(&[1, 1, 4]));
        script.targets(size, samples, &[Rgba32f, Z24x8]);
        script.accumulate();
        script
            .bind(Binding::DepthStencil(DepthStencil { depth_write: true, ..Default::default() }));
        script.program(PASS_ON, COLOR);
        script.bind_rasterizer();
        script.bind_viewport();
        script.bind_scissor();
        script.triangles();
        let mut vertices = script.vertices(24, 0.3);
        for [position, ..] in &mut vertices {
            let special = script.pick(&[0.0, -1.0, 1.0, 1e-30, 1e4, 1e35, f32::INFINITY, f32::NAN]);
            if script.one_in(3) {
                position[script.random.random_range(0..4)] = special;
            }
        }
        script.draw(Topology::Triangles, &vertices);
    });
}

#[test]
fn edges_through_pixel_centres() {
    check(10, |script| {
        script.targets([128, 64], 1, &[Rgba32f]);
        script.accumulate();
        script.program(PASS_ON, COLOR);
        let spread = script.pick(&[0.05, 0.2, 0.5]);
        let mut vertices = script.vertices(90, spread);
        for [position, ..] in &mut vertices {
            let snapped =
                |axis: usize, halves: f32| (position[axis] / position[3] * halves).round() / halves;
            *position = [snapped(0, 128.0), snapped(1, 64.0), 0.0, 1.0];
        }
        script.draw(Topology::Triangles, &vertices);
    });
}

#[test]
fn blending_in_every_format() {
    check(4, |script| {
        script.program(PASS_ON, COLOR);
        for format in color_formats().repeat(8) {
            script.targets([16, 12], 1, &[format]);
            script.bind_blend();
            script.set_constants();
            let vertices = script.vertices(9, 2.0);
            script.draw(Topology::Triangles, &vertices);
        }
    });
}

#[test]
fn any_shader_under_any_state() {
    check(40, |script| {
        let (size, samples) = (script.size(), script.pick(&[1, 1, 1, 4]));
        let first = script.pick(&color_formats());
        let colors = [&[Rgba8][..], &[first], &[Rgba32f], &[first, Rgba8], &[]];
        let colors = script.pick(&colors);
        let others = script.pick(&[&[Z24S8][..], &[Z24x8], &[Z16, S8], &[S8], &[Z24S8, Z16]]);
        script.targets(size, samples, &[colors, others].concat());
        if script.one_in(10) {
            let first = script.framebuffer.colors[0];
            script.draw_into(Framebuffer {
                colors: [first, first, None, None],
                ..script.framebuffer
            });
        }
        for _ in 0..3 {
            let fragment = script.pick(FRAGMENT);
            script.program(PASS_ON, fragment);
            for _ in 0..4 {
                match script.random.random_range(0..8) {
                    0 => script.bind_blend(),
                    1 => script.bind_rasterizer(),
                    2 => script.bind_scissor(),
                    3 => script.clear(),
                    4 => script.set_constants(),
                    5 => script.bind(Binding::Blend(Blend::default())),
                    _ => script.bind_tests(),
                }
                if script.one_in(5) {
                    let (topology, vertices) = (script.pick(&TOPOLOGIES), script.vertices(8, 0.3));
                    script.draw(topology, &vertices);
                } else {
                    script.triangles();
                }
            }
        }
    });
}

#[test]
fn centroids_of_partly_covered_pixels() {
    check_with_simulator(10, |script| {
        script.targets([70, 35], 4, &[Rgba32f, Z16]);
        script.program(PASS_ON, CENTROID);
        script.bind_rasterizer();
        script.bind_scissor();
        script.triangles();
        script.bind_tests();
        let (topology, vertices) = (script.pick(&TOPOLOGIES), script.vertices(12, 0.4));
        script.draw(topology, &vertices);
    });
}

#[test]
fn images_larger_than_their_framebuffer() {
    check_with_simulator(30, |script| {
        let ([width, height], samples) = (script.size(), script.pick(&[1, 1, 4]));
        let [first, second, depth] = [Rgba8, Rgba16f, Z24S8].map(|format| {
            let [wider, taller] = [(); 2].map(|()| script.pick(&[0, 1, 9, 70]));
            let desc = TextureDesc::flat(format, width + wider, height + taller);
            Some(script.texture(TextureDesc { samples, ..desc }))
        });
        let colors = [first, second, None, None];
        script.program(PASS_ON, FRAGMENT[1]);
        for _ in 0..6 {
            // Each pass finds the tiles that one of another size has cleared.
            let [width, height] = [width, height].map(|most| most.min(script.pick(&[5, 64, 200])));
            script.draw_into(Framebuffer { colors, depth, stencil: depth, width, height });
            script.clear();
            script.bind_tests();
            match script.random.random_range(0..4) {
                0 => {
                    let image = script.pick(&[first, second, depth]).unwrap();
                    script.context.invalidate(image);
                }
                1 => script.triangles(),
                _ => {}
            }
        }
    });
}

#[test]
fn opaque_draws_that_hide_each_other() {
    check(12, |script| {
        script.targets([130, 70], 1, &[Rgba32f, Z24x8]);
        script.context.clear(&Clear { depth: Some(1.0), ..Clear::default() });
        for _ in 0..4 {
            let depth_func = script.pick(&[CompareFunc::Less, CompareFunc::Always]);
            let depth_write = !script.one_in(3);
            script.bind(Binding::DepthStencil(DepthStencil {
                depth_func,
                depth_write,
                stencil: None,
            }));
            let fragment = script.pick(&FRAGMENT[..5]);
            script.program(PASS_ON, fragment);
            for _ in 0..3 {
                script.set_constants();
                script.triangles();
            }
        }
    });
}

#[test]
fn copies_resolves_and_mipmaps() {
    let mut bytes = color_formats();
    bytes.retain(|format| format.info().arithmetic == Arithmetic::Bytes);
    check(40, |script| {
        let (size, samples) = (script.size(), script.pick(&[1, 4]));
        let [from, to] =
            [(); 2].map(|()| if script.one_in(2) { Rgba8 } else { script.pick(&bytes) });
        let source =
            script.texture(TextureDesc { samples, ..TextureDesc::flat(from, size[0], size[1]) });
        let target = script.texture(TextureDesc { levels: 4, ..TextureDesc::flat(to, 144, 74) });
        let rect = script.rect(size);
        script.context.copy_texture(target, [3, 2], source, rect);
        script.context.copy_texture(target, [1, 1], target, rect);
        script.context.generate_mipmap(target.texture);
    });
}
