//! Random texture environments against the tables of OpenGL 2.1's section 3.8.13.

use glam::{Vec3, Vec4};
use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;

const UNITS: usize = 3;
const FORMATS: [u32; 6] =
    [gl::RGB, gl::RGBA, gl::ALPHA, gl::LUMINANCE, gl::LUMINANCE_ALPHA, gl::INTENSITY];

fn set(name: u32, value: u32) {
    glTexEnvi(gl::TEXTURE_ENV, name, value as i32);
}

/// Gives the active unit a texture of one random texel, and says what sampling it gives.
fn set_random_texel(format: u32, dice: &mut StdRng) -> Vec4 {
    let bytes: [u8; 4] = dice.random();
    glTexImage2D(
        gl::TEXTURE_2D,
        0,
        format as i32,
        1,
        1,
        0,
        gl::RGBA,
        gl::UNSIGNED_BYTE,
        input(&bytes),
    );
    let texel = Vec4::from(bytes.map(f32::from)) / 255.0;
    match format {
        gl::RGB => texel.with_w(1.0),
        gl::ALPHA => Vec4::W * texel.w,
        gl::LUMINANCE => Vec3::splat(texel.x).extend(1.0),
        gl::LUMINANCE_ALPHA => Vec3::splat(texel.x).extend(texel.w),
        gl::INTENSITY => Vec4::splat(texel.x),
        _ => texel,
    }
}

fn apply_mode(mode: u32, format: u32, [previous, texel, constant]: [Vec4; 3]) -> Vec4 {
    let all = match mode {
        gl::REPLACE => texel,
        gl::MODULATE => previous * texel,
        gl::DECAL => return previous.lerp(texel, texel.w).with_w(previous.w),
        gl::BLEND => previous * (1.0 - texel) + constant * texel,
        _ => previous + texel,
    };
    let alpha = match format {
        gl::RGB | gl::LUMINANCE => previous.w,
        _ if format == gl::INTENSITY || mode == gl::REPLACE => all.w,
        _ => previous.w * texel.w,
    };
    if format == gl::ALPHA { previous } else { all }.with_w(alpha)
}

/// Sets one of the two combiners at random. Gives its function, and its result in all channels.
fn set_random_combiner(is_alpha: bool, sources: &[(u32, Vec4)], dice: &mut StdRng) -> (u32, Vec4) {
    let functions = [
        [gl::REPLACE, gl::MODULATE, gl::ADD, gl::ADD_SIGNED],
        [gl::INTERPOLATE, gl::SUBTRACT, gl::DOT3_RGB, gl::DOT3_RGBA],
    ];
    let operands = [gl::SRC_ALPHA, gl::ONE_MINUS_SRC_ALPHA, gl::SRC_COLOR, gl::ONE_MINUS_SRC_COLOR];
    let (names, function_count, operand_count) = match is_alpha {
        true => ([gl::COMBINE_ALPHA, gl::ALPHA_SCALE, gl::SRC0_ALPHA, gl::OPERAND0_ALPHA], 6, 2),
        false => ([gl::COMBINE_RGB, gl::RGB_SCALE, gl::SRC0_RGB, gl::OPERAND0_RGB], 8, 4),
    };
    let function = one_of(dice, &functions.as_flattened()[..function_count]);
    let scale = one_of(dice, &[1, 1, 1, 2, 4]);
    set(names[0], function);
    set(names[1], scale);
    let [a, b, weight] = [0, 1, 2].map(|index| {
        let ((source, value), operand) =
            (one_of(dice, sources), one_of(dice, &operands[..operand_count]));
        set(names[2] + index, source);
        set(names[3] + index, operand);
        match operand {
            gl::SRC_COLOR => value,
            gl::ONE_MINUS_SRC_COLOR => 1.0 - value,
            gl::SRC_ALPHA => Vec4::splat(value.w),
            _ => Vec4::splat(1.0 - value.w),
        }
    });
    let value = match function {
        gl::REPLACE => a,
        gl::MODULATE => a * b,
        gl::ADD => a + b,
        gl::ADD_SIGNED => a + b - 0.5,
        gl::INTERPOLATE => a * weight + b * (1.0 - weight),
        gl::SUBTRACT => a - b,
        _ => Vec4::splat(4.0 * (a - 0.5).truncate().dot((b - 0.5).truncate())),
    };
    (function, value * scale as f32)
}

fn check_random_state(seed: u64) {
    let dice = &mut StdRng::seed_from_u64(seed);
    let mut textures = Vec::new();
    for unit in (gl::TEXTURE0..).take(UNITS) {
        glActiveTexture(unit);
        let (format, is_on) = (one_of(dice, &FORMATS), dice.random_bool(0.7));
        set_enabled(gl::TEXTURE_2D, is_on);
        textures.extend(is_on.then(|| (unit, format, set_random_texel(format, dice))));
    }
    let primary = random_color(dice);
    give(primary, |color| glColor4fv(color));
    let mut color = primary;
    for &(unit, format, texel) in &textures {
        glActiveTexture(unit);
        let constant = random_color(dice);
        give(constant, |color| glTexEnvfv(gl::TEXTURE_ENV, gl::TEXTURE_ENV_COLOR, color));
        let decal = if matches!(format, gl::RGB | gl::RGBA) { gl::DECAL } else { gl::MODULATE };
        let simple = one_of(dice, &[gl::REPLACE, gl::MODULATE, decal, gl::BLEND, gl::ADD]);
        let mode = one_of(dice, &[simple, gl::COMBINE]);
        set(gl::TEXTURE_ENV_MODE, mode);
        color = if mode == gl::COMBINE {
            let own =
                [(gl::TEXTURE, texel), (gl::CONSTANT, constant), (gl::PRIMARY_COLOR, primary)];
            let others = textures.iter().map(|&(unit, _, texel)| (unit, texel));
            let sources: Vec<_> =
                own.into_iter().chain([(gl::PREVIOUS, color); 3]).chain(others).collect();
            let (function, rgb) = set_random_combiner(false, &sources, dice);
            let (_, alpha) = set_random_combiner(true, &sources, dice);
            if function == gl::DOT3_RGBA { rgb } else { rgb.with_w(alpha.w) }
        } else {
            apply_mode(mode, format, [color, texel, constant])
        }
        .clamp(Vec4::ZERO, Vec4::ONE);
    }
    fill_viewport();
    assert_color(color, seed);
}

#[test]
fn random_environments_follow_the_tables() {
    let _client = Client::desktop();
    for unit in (gl::TEXTURE0..).take(UNITS) {
        glActiveTexture(unit);
        new_texture(1, BLACK);
    }
    (0..400).for_each(check_random_state);
}

#[test]
fn a_unit_that_reads_a_disabled_one_is_skipped() {
    let _client = Client::desktop();
    new_texture(1, RED);
    glEnable(gl::TEXTURE_2D);
    set(gl::TEXTURE_ENV_MODE, gl::COMBINE);
    set(gl::SRC1_RGB, gl::TEXTURE1);
    glColor3f(0.0, 1.0, 0.0);
    fill_viewport();
    assert_eq!(pixel(0, 0), GREEN);
}

#[test]
fn the_older_dot_product_ignores_the_scale() {
    let _client = Client::desktop();
    new_texture(1, [255; 4]);
    glEnable(gl::TEXTURE_2D);
    set(gl::TEXTURE_ENV_MODE, gl::COMBINE);
    set(gl::RGB_SCALE, 2);
    glColor3f(0.6, 0.5, 0.5);
    for (function, expected) in [(gl::DOT3_RGBA_EXT, 0.2), (gl::DOT3_RGBA, 0.4)] {
        set(gl::COMBINE_RGB, function);
        fill_viewport();
        assert_color([expected; 4], function);
    }
}

#[test]
fn coordinates_are_divided_by_a_q_from_anywhere() {
    let _client = Client::desktop();
    new_texture(1, BLACK);
    let texels = [GREEN, RED];
    glTexImage2D(
        gl::TEXTURE_2D,
        0,
        gl::RGBA as i32,
        2,
        1,
        0,
        gl::RGBA,
        gl::UNSIGNED_BYTE,
        input(&texels),
    );
    glEnable(gl::TEXTURE_2D);
    let drawn = || {
        fill_viewport();
        pixel(0, 0)
    };
    glTexCoord4f(0.75, 0.0, 0.0, 2.0);
    assert_eq!(drawn(), GREEN);
    glTexCoord2f(0.75, 0.0);
    assert_eq!(drawn(), RED);

    glMatrixMode(gl::TEXTURE);
    glLoadMatrixf(input(&glam::Mat4::from_diagonal(Vec4::ONE + Vec4::W).to_cols_array()));
    assert_eq!(drawn(), GREEN);
    glLoadIdentity();
    assert_eq!(drawn(), RED);

    give(Vec4::W * 2.0, |plane| glTexGenfv(gl::Q, gl::EYE_PLANE, plane));
    glEnable(gl::TEXTURE_GEN_Q);
    assert_eq!(drawn(), GREEN);
    glDisable(gl::TEXTURE_GEN_Q);
    assert_eq!(drawn(), RED);

    use_stage(
        gl::VERTEX_SHADER,
        "gl_Position = gl_Vertex; gl_FrontColor = gl_Color; gl_TexCoord[0] = vec4(0.75, 0, 0, 2);",
    );
    assert_eq!(drawn(), GREEN);
}

#[test]
fn the_secondary_colour_is_added_without_its_alpha() {
    let _client = Client::desktop();
    glColor4f(0.2, 0.8, 0.0, 0.4);
    glSecondaryColor3f(0.2, 0.8, 0.6);
    fill_viewport();
    assert_color([0.2, 0.8, 0.0, 0.4], "off");
    glEnable(gl::COLOR_SUM);
    fill_viewport();
    assert_color([0.4, 1.0, 0.6, 0.4], "on");
}

#[test]
fn fog_follows_its_three_equations() {
    let _client = Client::desktop();
    glEnable(gl::FOG);
    give([0.0, 1.0, 0.0, 0.0], |color| glFogfv(gl::FOG_COLOR, color));
    glFogf(gl::FOG_DENSITY, 0.3);
    glFogf(gl::FOG_START, 1.0);
    glFogf(gl::FOG_END, 6.0);
    glColor4f(1.0, 0.0, 0.0, 0.6);
    glTranslatef(0.0, 0.0, -2.0);
    for (source, distance) in
        [(gl::FRAGMENT_DEPTH, 3.0), (gl::FOG_COORD, 0.5), (gl::FOG_COORD, 7.0f32)]
    {
        glFogi(gl::FOG_COORD_SRC, source as i32);
        glFogCoordf(if source == gl::FOG_COORD { distance } else { 0.0 });
        for (mode, clarity) in [
            (gl::LINEAR, (6.0 - distance) / 5.0),
            (gl::EXP, (-0.3 * distance).exp()),
            (gl::EXP2, (-(0.3 * distance).powi(2)).exp()),
        ] {
            glFogi(gl::FOG_MODE, mode as i32);
            splash(Vec3::NEG_Z);
            assert_color([clarity, 1.0 - clarity, 0.0, 0.6], (mode, distance));
        }
    }
}
