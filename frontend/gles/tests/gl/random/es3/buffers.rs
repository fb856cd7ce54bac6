//! Indexed bindings, ranged maps and copies.

use crate::{
    client::*,
    random::{
        Action, Dice,
        buffers::{bound_at, bound_buffer, bytes},
    },
};

pub const ACTIONS: &[Action] = &[
    (2, "bind buffer base", |dice| {
        let (target, index) = binding_point(dice);
        glBindBufferBase(target, index, dice.name());
    }),
    (2, "bind buffer range", bind_range),
    (3, "map a range", map_range),
    (2, "copy buffer", copy),
    (1, "get indexed", get_indexed),
    (1, "get buffer parameter", |dice| {
        let name = dice.enumerant(&[gl::BUFFER_SIZE, gl::BUFFER_MAP_LENGTH]);
        glGetBufferParameteri64v(bound_buffer(dice).0, name, output(&mut [0i64]));
    }),
];

fn index(dice: &mut Dice) -> u32 {
    let good = dice.pick(&[0, 0, 0, 1, 3]);
    dice.mostly(good, &[32, u32::MAX], gl::INVALID_VALUE)
}

fn binding_point(dice: &mut Dice) -> (u32, u32) {
    let target = dice.enumerant(&[gl::UNIFORM_BUFFER, gl::TRANSFORM_FEEDBACK_BUFFER]);
    let is_active = integer(gl::TRANSFORM_FEEDBACK_ACTIVE) != 0;
    dice.fails_if(target == gl::TRANSFORM_FEEDBACK_BUFFER && is_active, gl::INVALID_OPERATION);
    (target, index(dice))
}

fn bind_range(dice: &mut Dice) {
    let (target, index) = binding_point(dice);
    let (start, size) = (dice.pick(&[0, 0, 16, 496, 1 << 62]), dice.pick(&[4, 40, 400, 1 << 62]));
    let start = dice.mostly(start, &[-16, 2], gl::INVALID_VALUE);
    let size = dice.mostly(size, &[0, -4], gl::INVALID_VALUE);
    glBindBufferRange(target, index, dice.name() + 1, start, size);
}

fn map_range(dice: &mut Dice) {
    let (target, room) = bound_buffer(dice);
    let (start, len) = (dice.size(60) as isize, dice.size(100) as isize);
    dice.fails_if(start + len > room as isize, gl::INVALID_VALUE);
    dice.fails_if(len == 0, gl::INVALID_OPERATION);
    let (read, write) = (gl::MAP_READ_BIT, gl::MAP_WRITE_BIT);
    let access = dice.pick(&[
        read,
        read,
        read | write,
        write,
        write | gl::MAP_FLUSH_EXPLICIT_BIT,
        write | gl::MAP_INVALIDATE_RANGE_BIT,
        write | gl::MAP_INVALIDATE_BUFFER_BIT | gl::MAP_FLUSH_EXPLICIT_BIT,
        write | gl::MAP_UNSYNCHRONIZED_BIT,
    ]);
    let access =
        dice.mostly(access, &[0, read | gl::MAP_UNSYNCHRONIZED_BIT], gl::INVALID_OPERATION);
    let address = glMapBufferRange(target, start, len, access);
    if address == 0 {
        return;
    }
    if access & write != 0 {
        write_mapped(address, &bytes(dice)[..len as usize]);
    }
    if access & gl::MAP_FLUSH_EXPLICIT_BIT != 0 {
        let (start, flushed) = (dice.size(20) as isize, dice.size(40) as isize);
        dice.fails_if(start + flushed > len, gl::INVALID_VALUE);
        glFlushMappedBufferRange(target, start, flushed);
    }
    assert!(glUnmapBuffer(target));
}

fn copy(dice: &mut Dice) {
    let ((source, source_size), (target, target_size)) = (bound_buffer(dice), bound_buffer(dice));
    let [from, to, size] = [(); 3].map(|()| dice.size(80) as isize);
    let overlaps = bound_at(dice, source) == bound_at(dice, target) && (from - to).abs() < size;
    let passes_end = from + size > source_size as isize || to + size > target_size as isize;
    // A vertex array object may hold a deleted buffer whose name another has now.
    let is_certain = (source == gl::ELEMENT_ARRAY_BUFFER) == (target == gl::ELEMENT_ARRAY_BUFFER);
    if overlaps {
        dice.may_fail(gl::INVALID_VALUE);
    }
    dice.fails_if(overlaps && is_certain || passes_end, gl::INVALID_VALUE);
    glCopyBufferSubData(source, target, from, to, size);
}

fn get_indexed(dice: &mut Dice) {
    let name = dice.enumerant(&[gl::UNIFORM_BUFFER_SIZE, gl::TRANSFORM_FEEDBACK_BUFFER_BINDING]);
    let index = index(dice);
    glGetIntegeri_v(name, index, output(&mut [0i32]));
    glGetInteger64i_v(name, index, output(&mut [0i64]));
}
