//! Programs in GLSL ES 3.00, their blocks and uniforms, and binaries.

use super::is_capturing;
use crate::{
    client::*,
    random::{
        Action, Dice,
        programs::{program, uniform},
    },
};

const VERTICES: &[&str] = &[
    "in vec4 position; out vec2 uv; flat out ivec2 ids;
    void main() { gl_Position = position; uv = position.xy; ids = ivec2(gl_VertexID, gl_InstanceID); }",
    "in vec4 position; in ivec4 extra; out vec2 uv; flat out ivec2 ids; uniform int chosen;
    uniform Moves { vec4 moves[8]; };
    void main() {
        gl_Position = position + moves[gl_InstanceID];
        gl_PointSize = 3.0;
        uv = moves[chosen].xy;
        ids = extra.xw;
    }",
    "in vec4 position; in vec2 extra; out vec2 uv; flat out ivec2 ids; uniform mat3x2 turn;
    void main() { gl_Position = position; uv = turn * extra.xyx; ids = floatBitsToInt(uv); }",
];

/// They have `uv` and `ids`.
const FRAGMENTS: &[&str] = &[
    "out vec4 result; void main() { result = vec4(uv, ids & 1); }",
    "uniform Tints { vec3 tint; float alpha; }; uniform highp uvec2 bits; out vec4 result[2];
    void main() { result[0] = vec4(tint, alpha); result[1] = vec4(bits & 1u, uv); }",
    "uniform highp uvec2 bits; out highp uvec4 result; void main() { result = uvec4(ids, bits); }",
    "uniform sampler2D image; out vec4 result;
    void main() { result = texelFetch(image, ids, 0) + textureOffset(image, uv, ivec2(1, -2)); }",
    "uniform highp isampler2D image; out highp ivec4 result;
    void main() { result = texture(image, uv) + textureSize(image, ids.x).xyxy; }",
    "uniform highp sampler2DArray image; out vec4 result;
    void main() { result = texture(image, vec3(uv, ids.y)); }",
    "uniform highp sampler2DShadow image; uniform highp samplerCubeShadow sky; out vec4 result;
    void main() { result = vec4(texture(image, uv.xyx), texture(sky, uv.xyxy), uv); }",
];

pub const ACTIONS: &[Action] = &[
    (3, "new program of ES 3.00", new_program),
    (2, "unsigned uniform", unsigned_uniform),
    (1, "matrix uniform", matrix_uniform),
    (1, "block binding", |dice| {
        let ((program, block), point) = (block(dice), dice.pick(&[0, 0, 1]));
        glUniformBlockBinding(program, block, dice.mostly(point, &[32, !0], gl::INVALID_VALUE));
    }),
    (1, "get block", get_block),
    (1, "get uniforms", get_uniforms),
    (1, "get output", |dice| {
        glGetFragDataLocation(linked_program(dice), input(b"result[1]\0"));
    }),
    (1, "binary", binary),
];

fn new_program(dice: &mut Dice) {
    let start = "#version 300 es\nprecision highp float;";
    let vertex = format!("{start} {}", dice.pick(VERTICES));
    let fragment = format!("{start} in vec2 uv; flat in ivec2 ids; {}", dice.pick(FRAGMENTS));
    let program = link(&vertex, &fragment);
    assert!(is_linked(program), "{vertex}\n{fragment}");
    dice.fails_if(is_capturing(dice), gl::INVALID_OPERATION);
    let varyings = &[c"ids", c"uv", c"gl_Position"][dice.below(4) as usize..];
    let mode = dice.pick(&[gl::INTERLEAVED_ATTRIBS, gl::SEPARATE_ATTRIBS]);
    capture_varyings(program, varyings, mode);
}

fn unsigned_uniform(dice: &mut Dice) {
    let (found, index) = uniform(dice, &[c"bits", c"bits", c"image"]);
    let (value, data, form) = (dice.coordinate() as u32, input(dice.data()), dice.below(14));
    dice.fails_if(found >= 0 && (index == 2 || form < 6), gl::INVALID_OPERATION);
    match form {
        0 => glUniform1ui(found, value),
        1 => glUniform3ui(found, value, 0, 0),
        2 => glUniform4ui(found, value, 0, 0, 0),
        3 => glUniform1uiv(found, 1, data),
        4 => glUniform3uiv(found, 1, data),
        5 => glUniform4uiv(found, 1, data),
        6..10 => glUniform2ui(found, value, 1),
        _ => glUniform2uiv(found, 1, data),
    }
    if found >= 0 {
        glGetUniformuiv(integer(gl::CURRENT_PROGRAM) as u32, found, output(&mut [0u32; 2]));
    }
}

fn matrix_uniform(dice: &mut Dice) {
    let (found, _) = uniform(dice, &[c"turn"]);
    let others = [
        glUniformMatrix2x3fv,
        glUniformMatrix2x4fv,
        glUniformMatrix3x4fv,
        glUniformMatrix4x2fv,
        glUniformMatrix4x3fv,
    ];
    let is_wrong = dice.one_in(4);
    dice.fails_if(found >= 0 && is_wrong, gl::INVALID_OPERATION);
    let set = if is_wrong { dice.pick(&others) } else { glUniformMatrix3x2fv };
    set(found, dice.size(2), dice.flag(), input(dice.data()));
}

fn linked_program(dice: &mut Dice) -> u32 {
    let program = program(dice);
    dice.fails_if(glIsProgram(program) && !is_linked(program), gl::INVALID_OPERATION);
    program
}

/// A program, and the index of a block that it may lack.
fn block(dice: &mut Dice) -> (u32, u32) {
    let (program, name) = (program(dice), dice.pick(&[b"Moves\0", b"Tints\0"]));
    let index = glGetUniformBlockIndex(program, input(name));
    dice.fails_if(index == gl::INVALID_INDEX, gl::INVALID_VALUE);
    (program, index)
}

fn get_block(dice: &mut Dice) {
    let ((program, block), room) = (block(dice), dice.size(8));
    let mut text = vec![0u8; room.max(0) as usize];
    glGetActiveUniformBlockName(program, block, room, no_output(), output(&mut text));
    let name =
        dice.enumerant(&[gl::UNIFORM_BLOCK_BINDING, gl::UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES]);
    glGetActiveUniformBlockiv(program, block, name, output(&mut [0i32; 2]));
}

fn get_uniforms(dice: &mut Dice) {
    let (program, count, mut indices) = (program(dice), dice.size(3), [0u32; 2]);
    let names = [dice.pick(&[c"moves[0]", c"tint", c"image"]).as_ptr(), c"bits".as_ptr()];
    glGetUniformIndices(program, count, input(&names), output(&mut indices));
    dice.fails_if(indices.contains(&gl::INVALID_INDEX), gl::INVALID_VALUE);
    let name = dice.enumerant(&[gl::UNIFORM_TYPE, gl::UNIFORM_OFFSET]);
    glGetActiveUniformsiv(program, count, input(&indices), name, output(&mut [0i32; 2]));
}

/// Loads a program's binary, or a damaged copy, into a new program.
fn binary(dice: &mut Dice) {
    let (copy, original) = (glCreateProgram(), linked_program(dice));
    let (mut binary, mut format) = (vec![0u8; 4096], [0u32]);
    let length = answer(|length| {
        glGetProgramBinary(original, 4096, length, output(&mut format), output(&mut binary));
    });
    let hint = dice.mostly(1, &[2], gl::INVALID_VALUE);
    glProgramParameteri(copy, dice.enumerant(&[gl::PROGRAM_BINARY_RETRIEVABLE_HINT]), hint);
    if length > 0 {
        let is_damaged = dice.one_in(2);
        binary[dice.below(length) as usize] ^= u8::from(is_damaged);
        glProgramBinary(copy, format[0], input(&binary), length);
        assert_eq!(is_linked(copy), !is_damaged);
    }
    glDeleteProgram(copy);
}
