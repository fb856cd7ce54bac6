//! Ranges of levels, immutable storage and the making of mipmaps.

use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;

fn paint(level: i32, side: i32, color: [u8; 4]) {
    let texels = vec![color; (side * side) as usize];
    glTexSubImage2D(D2, level, 0, 0, side, side, gl::RGBA, gl::UNSIGNED_BYTE, input(&texels));
}

fn set_range(base: u32, max: u32) {
    set(D2, gl::TEXTURE_BASE_LEVEL, base);
    set(D2, gl::TEXTURE_MAX_LEVEL, max);
}

#[test]
fn only_the_levels_in_the_range_need_to_agree() {
    let _client = Client::es3();
    new_empty(D2);
    fill_level(0, 3, RED);
    fill_level(2, 4, BLUE);
    fill_level(1, 8, GREEN);
    for (base, max, expected) in [
        (0, 9, [BLACK; 2]),
        (1, 2, [GREEN, BLUE]),
        (1, 3, [BLACK; 2]),
        (2, 2, [BLUE; 2]),
        (2, 1, [BLACK; 2]),
        (0, 0, [RED; 2]),
        (300, 400, [BLACK; 2]),
    ] {
        set_range(base, max);
        assert_eq!([0.0, 5.0].map(at_lod), expected, "levels {base} to {max}");
    }
    fill_level(0, 16, RED);
    set_range(0, 2);
    assert_eq!([0.0, 1.0, 5.0].map(at_lod), [RED, GREEN, BLUE]);
}

#[test]
fn an_immutable_texture_clamps_its_range_and_is_never_defined_again() {
    let _client = Client::es3();
    fails!(INVALID_OPERATION: glTexStorage2D(D2, 1, gl::RGBA8, 1, 1));
    new_empty(D2);
    fails!(INVALID_OPERATION: glTexStorage2D(D2, 5, gl::RGBA8, 8, 8));
    fails!(INVALID_ENUM: glTexStorage2D(D2, 1, gl::RGBA, 8, 8));
    glTexStorage2D(D2, 2, gl::RGBA8, 8, 8);
    paint(0, 8, RED);
    paint(1, 4, GREEN);
    assert_eq!([0.0, 5.0].map(at_lod), [RED, GREEN]);
    set(D2, gl::TEXTURE_MIN_FILTER, gl::NEAREST);
    assert_eq!(evaluate("sampler2D", "textureSize(image, 1), 0, 0"), [4.0, 4.0, 0.0, 0.0]);
    set_range(7, 0);
    assert_eq!(at_lod(0.0), GREEN);
    assert_eq!(answer(|out| glGetTexParameteriv(D2, gl::TEXTURE_IMMUTABLE_LEVELS, out)), 2);
    fails!(INVALID_OPERATION: fill_level(0, 8, RED));
    fails!(INVALID_OPERATION: glCopyTexImage2D(D2, 0, gl::RGBA, 0, 0, 8, 8, 0));
    fails!(INVALID_OPERATION: glTexStorage2D(D2, 2, gl::RGBA8, 8, 8));
}

#[test]
fn a_mipmap_is_made_within_the_range_alone() {
    let _client = Client::es3();
    for is_immutable in [false, true] {
        new_empty(D2);
        if is_immutable {
            glTexStorage2D(D2, 4, gl::RGBA8, 8, 8);
        }
        for (level, color) in (0..).zip([RED, GREEN, RED, BLUE]) {
            if is_immutable {
                paint(level, 8 >> level, color)
            } else {
                fill_level(level, 8 >> level, color)
            }
        }
        set_range(1, 2);
        glGenerateMipmap(D2);
        set_range(0, 9);
        assert_eq!([0.0, 1.0, 2.0, 3.0].map(at_lod), [RED, GREEN, GREEN, BLUE]);
    }
}

#[test]
fn layers_stay_apart_in_a_mipmap_and_slices_mix() {
    let _client = Client::es3();
    for (target, sampler, z, expected) in [
        (gl::TEXTURE_2D_ARRAY, "sampler2DArray", 1, GREEN),
        (gl::TEXTURE_3D, "sampler3D", 0, [128, 128, 0, 255]),
    ] {
        new_empty(target);
        let texels = [[RED; 4], [GREEN; 4]];
        glTexImage3D(target, 0, gl::RGBA8, 2, 2, 2, 0, gl::RGBA, gl::UNSIGNED_BYTE, input(&texels));
        glGenerateMipmap(target);
        let fetch = format!("texelFetch(image, ivec3(0, 0, {z}), 1)");
        assert_eq!(bytes(evaluate(sampler, &fetch)), expected, "{sampler}");
    }
}

#[test]
fn a_mipmap_needs_a_format_that_is_both_filtered_and_drawn_to() {
    let _client = Client::es3();
    for (format, error) in [
        (gl::SRGB8_ALPHA8, gl::NO_ERROR),
        (gl::RGBA16F, gl::NO_ERROR),
        (gl::SRGB8, gl::INVALID_OPERATION),
        (gl::RGB9_E5, gl::INVALID_OPERATION),
        (gl::R8UI, gl::INVALID_OPERATION),
        (gl::DEPTH_COMPONENT16, gl::INVALID_OPERATION),
    ] {
        new_empty(D2);
        glTexStorage2D(D2, 2, format, 2, 2);
        glGenerateMipmap(D2);
        assert_eq!(glGetError(), error, "{format:#x}");
    }
}

/// A square 2D texture whose levels each have a side and one colour.
#[derive(Default)]
struct Model {
    levels: [Option<(i32, [u8; 4])>; 8],
    range: [usize; 2],
}

impl Model {
    /// The levels of the mipmap that starts at the base level, with the sides that they need.
    fn chain(&self) -> Vec<(usize, i32)> {
        let [base, max] = self.range;
        let Some((side, _)) = self.levels[base] else { return Vec::new() };
        (base..=max).zip((0..=side.ilog2()).map(|step| side >> step)).collect()
    }

    fn color_at(&self, lod: usize) -> [u8; 4] {
        let color =
            |(level, side): (usize, i32)| Some(self.levels[level].filter(|it| it.0 == side)?.1);
        let colors: Option<Vec<_>> = self.chain().into_iter().map(color).collect();
        colors.and_then(|colors| colors.get(lod).or(colors.last()).copied()).unwrap_or(BLACK)
    }
}

#[test]
fn images_keep_their_contents_however_they_move_between_storages() {
    let _client = Client::es3();
    use_es3(
        "uniform sampler2D image; out vec4 color;
        void main() { color = textureLod(image, uv, floor(gl_FragCoord.x)); }",
    );
    let mut complete = 0;
    for seed in 0..60 {
        let (mut random, mut model) = (StdRng::seed_from_u64(seed), Model::default());
        new_empty(D2);
        set_range(0, 0);
        for step in 0..40 {
            let (level, color) = (random.random_range(0..4), [step, 200, 9, 255]);
            match (random.random_range(0..6), model.levels[level], model.levels[model.range[0]]) {
                (0, ..) => {
                    model.range = [level, random.random_range(0..7)];
                    set_range(level as u32, model.range[1] as u32);
                }
                (1, Some((side, _)), _) => {
                    model.levels[level] = Some((side, color));
                    paint(level as i32, side, color);
                }
                (2, _, Some((_, base_color))) => {
                    for (level, side) in model.chain() {
                        model.levels[level] = Some((side, base_color));
                    }
                    glGenerateMipmap(D2);
                }
                _ => {
                    let side = (if random.random_ratio(1, 4) { 16 } else { 8 }) >> level;
                    model.levels[level] = Some((side, color));
                    fill_level(level as i32, side, color);
                }
            }
            draw_quad();
            let expected = [0, 1, 2, 3, 4].map(|lod| model.color_at(lod));
            assert_eq!([0, 1, 2, 3, 4].map(|x| pixel(x, 0)), expected, "seed {seed}, step {step}");
            complete += u32::from(expected[0] != expected[4]);
        }
    }
    assert!(complete > 100, "only {complete} steps saw levels that differ");
}
