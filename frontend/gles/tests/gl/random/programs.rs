//! Shaders, programs and uniforms.

use super::{Action, Dice, es3};
use crate::client::*;

const VERTICES: &[&str] = &[
    VERTEX,
    "attribute vec4 position, extra; uniform vec4 color; uniform int chosen; varying vec2 uv;
    uniform vec2 table[3];
    void main() { gl_Position = position * color; gl_PointSize = extra.x * 9.0; uv = table[chosen]; }",
    "attribute vec4 position; uniform sampler2D image; varying vec2 uv;
    void main() { gl_Position = position; uv = texture2DLod(image, position.xy, position.z).xy; }",
];

const FRAGMENTS: &[&str] = &[
    FLAT,
    TEXTURED,
    "precision highp float; uniform sampler2D image; uniform samplerCube sky; varying vec2 uv;
    void main() { gl_FragColor = texture2D(image, uv / uv.yx) + textureCube(sky, uv.xyx - 0.5); }",
    "precision highp float; uniform vec4 color; varying vec2 uv;
    void main() { if (uv.x > color.x) discard; gl_FragColor = vec4(uv, gl_FragCoord.zw); }",
    "#extension GL_EXT_shader_framebuffer_fetch : require
    #extension GL_EXT_frag_depth : require
    #extension GL_EXT_draw_buffers : require
    varying highp vec2 uv;
    void main() { gl_FragData[1] = gl_LastFragData[0].yzwx; gl_FragDepthEXT = uv.x; }",
    "#extension GL_OES_texture_3D : require
    uniform lowp sampler3D volume; varying highp vec2 uv;
    void main() { gl_FragColor = texture3D(volume, uv.xyx, uv.y); }",
    "void main() { not a shader }",
];

pub const ACTIONS: &[Action] = &[
    (1, "new program", new_program),
    (2, "use program", use_program),
    (1, "delete program", delete_program),
    (1, "relink", relink),
    (4, "float uniform", float_uniform),
    (4, "integer uniform", integer_uniform),
];

/// Whether the program in use has two kinds of sampler on one unit.
pub fn samplers_clash() -> bool {
    let program = integer(gl::CURRENT_PROGRAM) as u32;
    let unit = |name| {
        let found = Some(location(name)).filter(|&found| found >= 0)?;
        Some(answer(|out| glGetUniformiv(program, found, out)))
    };
    program != 0
        && unit(c"image")
            .is_some_and(|image| [unit(c"sky"), unit(c"volume")].contains(&Some(image)))
}

fn new_program(dice: &mut Dice) {
    let program = link(dice.pick(VERTICES), dice.pick(FRAGMENTS));
    dice.fails_if(!is_linked(program) || es3::is_capturing(dice), gl::INVALID_OPERATION);
    glUseProgram(program);
}

/// A recent name, which should be a program's but may be a shader's or nothing's.
pub fn program(dice: &mut Dice) -> u32 {
    let name = (integer(gl::CURRENT_PROGRAM) - dice.pick(&[0, 0, 1, 3, 3, 6, 9])).max(1) as u32;
    dice.fails_if(glIsShader(name), gl::INVALID_OPERATION);
    dice.fails_if(!glIsShader(name) && !glIsProgram(name), gl::INVALID_VALUE);
    name
}

fn use_program(dice: &mut Dice) {
    let name = program(dice);
    dice.fails_if(glIsProgram(name) && !is_linked(name), gl::INVALID_OPERATION);
    dice.fails_if(es3::is_capturing(dice), gl::INVALID_OPERATION);
    glUseProgram(name);
}

fn delete_program(dice: &mut Dice) {
    glDeleteProgram(program(dice));
}

fn relink(dice: &mut Dice) {
    if dice.one_in(4) {
        if dice.is_es3 {
            // A transform feedback object that is not bound may be using it.
            dice.may_fail(gl::INVALID_OPERATION);
        }
        glLinkProgram(program(dice));
    }
}

/// The location of one of these uniforms in the program in use, and its index among them.
pub fn uniform(dice: &mut Dice, names: &[&std::ffi::CStr]) -> (i32, usize) {
    let index = dice.below(names.len() as i32) as usize;
    if integer(gl::CURRENT_PROGRAM) == 0 {
        dice.fails_if(true, gl::INVALID_OPERATION);
        return (0, index);
    }
    let found = location(names[index]);
    (dice.mostly(found, &[-2, 1000, i32::MIN], gl::INVALID_OPERATION), index)
}

fn float_uniform(dice: &mut Dice) {
    let (found, index) = uniform(dice, &[c"color", c"color", c"chosen"]);
    let count = dice.pick(&[0, 1, 1, 1, 2]);
    dice.fails_if(found >= 0 && (index == 2 || count > 1), gl::INVALID_OPERATION);
    glUniform4fv(found, dice.mostly(count, &[-1], gl::INVALID_VALUE), input(dice.data()));
}

fn integer_uniform(dice: &mut Dice) {
    let (found, index) = uniform(dice, &[c"chosen", c"color", c"image", c"sky", c"volume"]);
    let value = if dice.one_in(4) { dice.coordinate() } else { dice.below(2) };
    dice.fails_if(found >= 0 && index == 1, gl::INVALID_OPERATION);
    dice.fails_if(found >= 0 && index > 1 && !(0..32).contains(&value), gl::INVALID_VALUE);
    glUniform1i(found, value);
}
