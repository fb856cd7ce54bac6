//! Shaders that sample each kind of texture through ranges of its levels.

use rand::Rng;
use tilepipe_pipe::Format::*;
use tilepipe_pipe::TextureKind::{Cube, D2, D2Array, D3};
use tilepipe_pipe::*;

use crate::harness::{check, check_with_simulator};
use crate::shaders::{PASS_ON, SAMPLING_VERTEX, TEXTURED};

/// Each takes floats from `TEMP[0]`, or integers from `TEMP[1]`.
const INSTRUCTIONS: &[(TextureKind, &str)] = &[
    (D2, "TEX OUT[0], TEMP[0], SAMP[0], 2D"),
    (D2, "TXB OUT[0], TEMP[0], SAMP[0], 2D, (1, -8, 0)"),
    (D2, "TEX OUT[0], TEMP[0], SAMP[0], SHADOW2D"),
    (D2, "TXF OUT[0], TEMP[1], SAMP[0], 2D, (2, 1, 0)"),
    (D3, "TXL OUT[0], TEMP[0], SAMP[0], 3D, (0, 7, -1)"),
    (D3, "TXF OUT[0], TEMP[1], SAMP[0], 3D"),
    (Cube, "TEX OUT[0], TEMP[0], SAMP[0], CUBE"),
    (Cube, "TXB2 OUT[0], TEMP[0], IN[0], SAMP[0], SHADOWCUBE"),
    (D2Array, "TXD OUT[0], TEMP[0], IN[0], IN[0].zwxy, SAMP[0], 2D_ARRAY"),
    (D2Array, "TEX OUT[0], TEMP[0], SAMP[0], SHADOW2D_ARRAY"),
    (D2Array, "TXF OUT[0], TEMP[1], SAMP[0], 2D_ARRAY"),
    (D2Array, "TXQ TEMP[1], TEMP[1], SAMP[0], 2D_ARRAY\nI2F OUT[0], TEMP[1]"),
];

#[test]
fn every_target_and_kind_of_request() {
    check_with_simulator(5, |script| {
        for &(kind, instruction) in INSTRUCTIONS {
            let is_shadow = instruction.contains("SHADOW");
            let formats = if is_shadow { [Z16, Z24S8, Z32f] } else { [Rgbx8, Rgba8Srgb, Etc2Rgba] };
            let (format, layers) = (script.pick(&formats), kind.fixed_layers().unwrap_or(5));
            let flat = TextureDesc::flat(format, 16, 16);
            let texture = script.texture(TextureDesc { kind, layers, levels: 4, ..flat }).texture;
            let [min, mag, mip] = [(); 3].map(|()| script.pick(&[Filter::Nearest, Filter::Linear]));
            let sampler = Sampler {
                min,
                mag,
                mip: Some(mip),
                compare: is_shadow.then_some(CompareFunc::LessEqual),
                lod_range: script.pick(&[Sampler::ANY_LOD, [80, 400]]),
                max_anisotropy: script.pick(&[1, 4]),
                seamless: true,
                ..Sampler::default()
            };
            let levels = script.pick(&[SamplerView::ALL_LEVELS, [1, 2], [2, 2]]);
            let view = SamplerView { levels, ..SamplerView::new(texture, sampler) };
            script.bind(Binding::Sampler(0, Some(view)));
            let fragment = format!(
                "FRAG
                DCL IN[0], GENERIC[0], PERSPECTIVE
                DCL OUT[0], COLOR
                DCL SAMP[0]
                DCL TEMP[0..1]
                IMM[0] FLT32 {{5.0, 5.0, 3.0, 1.5}}
                IMM[1] FLT32 {{-2.0, -1.5, -1.0, 0.0}}
                MAD TEMP[0], IN[0], IMM[0], IMM[1]
                F2I TEMP[1], TEMP[0]
                {instruction}
                END"
            );
            script.targets([24, 20], 1, &[Rgba32f]);
            script.program(PASS_ON, &fragment);
            (0..2).for_each(|_| script.triangles());
        }
    });
}

#[test]
fn one_level_is_drawn_from_others() {
    check_with_simulator(10, |script| {
        let desc = TextureDesc { levels: 4, ..TextureDesc::flat(Rgba8, 140, 40) };
        let texture = script.texture(desc).texture;
        let vertex = script.pick(&[PASS_ON, SAMPLING_VERTEX]);
        script.program(vertex, TEXTURED);
        for level in [1, 2, 3, 0] {
            let [width, height, _] = desc.level_size(level);
            let colors = [Some(Image { texture, level, layer: 0 }), None, None, None];
            script.draw_into(Framebuffer { colors, width, height, ..Framebuffer::default() });
            for _ in 0..3 {
                // At times the range holds the target too.
                let levels = script.pick(&[[0, 0], [1, 1], [1, 2], [3, 9]]);
                let sampler = Sampler { mip: Some(Filter::Linear), ..Sampler::default() };
                let view = SamplerView { levels, ..SamplerView::new(texture, sampler) };
                script.bind(Binding::Sampler(0, Some(view)));
                script.triangles();
            }
        }
    });
}

#[test]
fn each_layer_of_an_array_gets_its_own_mipmaps() {
    check_with_simulator(8, |script| {
        let (format, width) = (script.pick(&[Rgba8, Rgb565, Rgba8Srgb]), script.pick(&[40, 37]));
        let flat = TextureDesc::flat(format, width, 12);
        let image = script.texture(TextureDesc { kind: D2Array, layers: 3, levels: 5, ..flat });
        script.context.generate_mipmap(image.texture);
    });
}

#[test]
fn a_seam_shows_each_change_of_a_repeating_texture() {
    check(8, |script| {
        let fragment = "FRAG
            DCL IN[0], GENERIC[0], PERSPECTIVE
            DCL OUT[0], COLOR
            DCL SAMP[0]
            DCL TEMP[0]
            ADD TEMP[0], IN[0], IN[0]
            TEX OUT[0], TEMP[0], SAMP[0], 2D
            END";
        script.program(PASS_ON, fragment);
        let (width, height) = (script.pick(&[4, 5, 16]), 4);
        let desc = TextureDesc { levels: 3, ..TextureDesc::flat(Rgba8, width, height) };
        let (image, other) = (script.texture(desc), script.texture(desc));
        let (min, mag, wrap) = (Filter::Linear, Filter::Linear, [Wrap::Repeat; 3]);
        let lod_range = script.pick(&[Sampler::ANY_LOD, [300, 300]]);
        let sampler = Sampler { min, mag, mip: Some(min), wrap, lod_range, ..Sampler::default() };
        script.bind(Binding::Sampler(0, Some(SamplerView::new(image.texture, sampler))));
        for change in (0..7).chain(0..7) {
            match change {
                0 => script.write_noise(image, desc.level_rect(0)),
                1 => script.context.generate_mipmap(image.texture),
                2 => script.context.invalidate(image),
                3 => script.context.copy_texture(image, [0, 0], other, desc.level_rect(0)),
                4 | 5 => {
                    let colors = [Some(image), None, None, None];
                    script.draw_into(Framebuffer {
                        colors,
                        width,
                        height,
                        ..Framebuffer::default()
                    });
                    let color = script.random.random();
                    script.context.clear(&Clear { color, color_mask: 0xf, ..Clear::default() });
                    if change == 5 {
                        script.context.finish();
                    }
                }
                _ => script.write_noise(Image { level: 1, ..image }, desc.level_rect(1)),
            }
            script.targets([40, 40], 1, &[Rgba8]);
            let vertices = script.vertices(12, 1.0);
            script.draw(Topology::Triangles, &vertices);
        }
    });
}
