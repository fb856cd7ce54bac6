//! Buffers and vertex arrays.

use tilepipe_gles::abi::In;

use super::{Action, Dice};
use crate::client::*;

const TYPES: &[u32] = &[
    gl::FLOAT,
    gl::FLOAT,
    gl::FLOAT,
    gl::BYTE,
    gl::UNSIGNED_BYTE,
    gl::SHORT,
    gl::FIXED,
    gl::HALF_FLOAT_OES,
    gl::HALF_FLOAT,
];

pub const ACTIONS: &[Action] = &[
    (6, "bind buffer", |dice| glBindBuffer(target(dice), dice.name())),
    (1, "delete buffers", |dice| glDeleteBuffers(dice.size(3), input(&[dice.name(), dice.name()]))),
    (5, "buffer data", buffer_data),
    (3, "buffer sub data", buffer_sub_data),
    (1, "map and unmap", map_and_unmap),
    (6, "attribute pointer", attribute_pointer),
    (4, "enable array", |dice| glEnableVertexAttribArray(attribute(dice))),
    (1, "disable array", |dice| glDisableVertexAttribArray(attribute(dice))),
    (1, "attribute value", |dice| glVertexAttrib4fv(attribute(dice), input(dice.data()))),
];

const TARGETS: [u32; 2] = [gl::ARRAY_BUFFER, gl::ELEMENT_ARRAY_BUFFER];

/// The targets that OpenGL ES 3.0 adds, and the names of their bindings.
const LATER_TARGETS: [(u32, u32); 4] = [
    (gl::COPY_READ_BUFFER, gl::COPY_READ_BUFFER_BINDING),
    (gl::COPY_WRITE_BUFFER, gl::COPY_WRITE_BUFFER_BINDING),
    (gl::TRANSFORM_FEEDBACK_BUFFER, gl::TRANSFORM_FEEDBACK_BUFFER_BINDING),
    (gl::UNIFORM_BUFFER, gl::UNIFORM_BUFFER_BINDING),
];

const PACKED_TYPES: [u32; 2] = [gl::INT_2_10_10_10_REV, gl::UNSIGNED_INT_2_10_10_10_REV];

fn target(dice: &mut Dice) -> u32 {
    dice.enumerant_of_version(&TARGETS, &LATER_TARGETS.map(|(target, _)| target))
}

/// The name of what a target holds, if the context has that target.
pub fn bound_at(dice: &Dice, target: u32) -> Option<i32> {
    let later = LATER_TARGETS.into_iter().find(|later| dice.is_es3 && later.0 == target);
    Some(integer(match target {
        gl::ARRAY_BUFFER => gl::ARRAY_BUFFER_BINDING,
        gl::ELEMENT_ARRAY_BUFFER => gl::ELEMENT_ARRAY_BUFFER_BINDING,
        _ => later?.1,
    }))
}

pub fn attribute(dice: &mut Dice) -> u32 {
    let index = dice.pick(&[0, 0, 1, 2]);
    dice.mostly(index, &[16, u32::MAX], gl::INVALID_VALUE)
}

/// A target that needs a buffer, and that buffer's size.
pub fn bound_buffer(dice: &mut Dice) -> (u32, i32) {
    let target = target(dice);
    let Some(is_bound) = bound_at(dice, target).map(|name| name != 0) else { return (target, 0) };
    dice.fails_if(!is_bound, gl::INVALID_OPERATION);
    let size = || answer(|out| glGetBufferParameteriv(target, gl::BUFFER_SIZE, out));
    (target, if is_bound { size() } else { 0 })
}

/// Floats, or bytes that are small indices.
pub fn bytes(dice: &mut Dice) -> Vec<u8> {
    let floats = bytemuck::cast_slice(&dice.data()[..128]).to_vec();
    if dice.one_in(2) {
        floats
    } else {
        floats.into_iter().map(|byte| byte % 4 * (byte % 3 / 2)).collect()
    }
}

fn buffer_data(dice: &mut Dice) {
    let (target, _) = bound_buffer(dice);
    let (size, usage) = (
        dice.size(512) as isize,
        dice.enumerant_of_version(&[gl::STATIC_DRAW, gl::STREAM_DRAW], &[gl::DYNAMIC_COPY]),
    );
    let size = dice.mostly(size, &[isize::MAX, 1 << 40], gl::OUT_OF_MEMORY);
    let bytes = bytes(dice);
    glBufferData(target, size, if dice.one_in(8) { offset(0) } else { input(&bytes) }, usage);
}

fn buffer_sub_data(dice: &mut Dice) {
    let (target, room) = bound_buffer(dice);
    let (start, size) = (dice.size(200) as isize, dice.size(100) as isize);
    dice.fails_if(start + size > room as isize, gl::INVALID_VALUE);
    glBufferSubData(target, start, size, input(&bytes(dice)));
}

fn map_and_unmap(dice: &mut Dice) {
    let (target, size) = bound_buffer(dice);
    dice.fails_if(size == 0, gl::OUT_OF_MEMORY);
    let address = glMapBufferOES(target, dice.enumerant(&[gl::WRITE_ONLY_OES]));
    if address != 0 {
        write_mapped(address, &bytes(dice)[..size as usize]);
        glUnmapBufferOES(target);
    }
}

/// The size, stride and pointer of an array.
pub fn layout(dice: &mut Dice) -> (i32, i32, In<u8>) {
    let size = dice.below(4) + 1;
    let size = dice.mostly(size, &[0, 5, -1], gl::INVALID_VALUE);
    let (stride, pointer) = if integer(gl::ARRAY_BUFFER_BINDING) == 0 {
        dice.fails_if(integer(gl::VERTEX_ARRAY_BINDING) != 0, gl::INVALID_OPERATION);
        (dice.size(40), input(dice.data()))
    } else {
        let stride = dice.pick(&[0, 0, 0, 3, 16, i32::MAX]);
        (stride, offset(dice.pick(&[0, 0, 0, 1, 40, 1 << 31, u32::MAX as usize, usize::MAX])))
    };
    (size, stride, pointer)
}

fn attribute_pointer(dice: &mut Dice) {
    let (size, stride, pointer) = layout(dice);
    let later = [gl::INT, gl::UNSIGNED_INT, PACKED_TYPES[0], PACKED_TYPES[1]];
    let component = dice.enumerant_of_version(TYPES, &later);
    dice.fails_if(PACKED_TYPES.contains(&component) && size != 4, gl::INVALID_OPERATION);
    glVertexAttribPointer(attribute(dice), size, component, dice.flag(), stride, pointer);
}
