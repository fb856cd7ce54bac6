//! Anisotropic taps, wide texels, and fetches.

use glow::TEXTURE_2D;
use tilepipe_gpu::stats::Counter::*;
use tilepipe_gpu::stats::Counters;
use tilepipe_microbench::job::{self, VERTEX_ES3};

use super::{PIXELS, counters};

/// Shows an expression of `image`, which is a texture of 128×128 in this format.
fn show(settings: &str, expression: &str, format: u32, anisotropy: i32) -> Counters {
    counters(settings, |gl| {
        let main = format!("void main() {{ color = {expression}; }}");
        let fragment = format!("in vec4 at; out vec4 color; uniform sampler2D image; {main}");
        job::program_es3(gl, VERTEX_ES3, &fragment);
        gl.new_storage(TEXTURE_2D, 1, format, [128, 128, 1]).unwrap();
        gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
        gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MAX_ANISOTROPY_EXT, anisotropy);
        job::cover(gl, 0.0);
    })
}

#[test]
fn a_long_footprint_takes_a_sample_for_each_tap() {
    // A pixel covers 7.5 texels by one.
    const STRETCHED: &str = "texture(image, at.xy * vec2(7.5, 1.0))";
    for (most, taps) in [(1, 1), (4, 4), (16, 8)] {
        let frame = show("", STRETCHED, glow::RGBA8, most);
        let counts = [BilinearSamples, AnisotropicTaps, TextureUnitBusy].map(|at| frame[at]);
        assert_eq!(counts, [taps * PIXELS, (taps - 1) * PIXELS, taps * PIXELS / 2]);
    }
}

#[test]
fn a_wide_texel_takes_a_sample_for_each_width_of_the_filter() {
    for (settings, samples) in [("", 2), ("texture.filter_bytes=8", 1)] {
        let frame = show(settings, "texture(image, at.xy)", glow::RGBA16F, 1);
        assert_eq!([frame[BilinearSamples], frame[ReadTextures]], [samples * PIXELS, 8 * PIXELS]);
    }
}

#[test]
fn a_fetch_is_one_sample_and_a_size_is_none() {
    let fetch = show("", "texelFetch(image, ivec2(gl_FragCoord.xy), 0)", glow::RGBA8, 16);
    assert_eq!([fetch[BilinearSamples], fetch[ReadTextures]], [PIXELS, 4 * PIXELS]);
    let size = show("", "vec4(textureSize(image, int(at.x)), at.xy)", glow::RGBA8, 16);
    assert_eq!([size[BilinearSamples], size[ReadTextures]], [0, 0]);
}

#[test]
fn compressed_textures_are_read_as_blocks() {
    // A line holds four blocks of 16 bytes, 2×2. A side has 11 lines of blocks of 6 texels.
    let cases = [
        (glow::COMPRESSED_RGB8_ETC2, 128),
        (glow::COMPRESSED_RGBA8_ETC2_EAC, 256),
        (glow::COMPRESSED_RGBA_ASTC_6x6_KHR, 11 * 11),
    ];
    for (format, lines) in cases {
        let frame = show("", "texture(image, at.xy)", format, 1);
        assert_eq!([frame[BilinearSamples], frame[ReadTextures]], [PIXELS, 64 * lines]);
    }
}
