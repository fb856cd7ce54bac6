//! Vertex array objects, integer attributes, and instanced and ranged draws.

use crate::{
    client::*,
    random::{
        Action, Dice,
        buffers::{attribute, layout},
        drawing::{arrays, elements},
    },
};

pub const ACTIONS: &[Action] = &[
    (1, "new vertex array", |_| glBindVertexArray(generate(glGenVertexArrays))),
    (3, "bind vertex array", |dice| {
        let name = dice.pick(&[0, 0, 0, 1, 2]);
        dice.fails_if(name != 0 && !glIsVertexArray(name), gl::INVALID_OPERATION);
        glBindVertexArray(name);
    }),
    (1, "delete vertex array", |dice| {
        glDeleteVertexArrays(dice.size(2), input(&[integer(gl::VERTEX_ARRAY_BINDING)]));
    }),
    (2, "integer pointer", integer_pointer),
    (2, "divisor", |dice| glVertexAttribDivisor(attribute(dice), dice.pick(&[0, 0, 0, 1, 2, !0]))),
    (1, "integer value", integer_value),
    (1, "get attribute", get_attribute),
    (8, "draw instanced arrays", |dice| {
        let instances = dice.size(5);
        let (mode, first, count) = arrays(dice, instances);
        glDrawArraysInstanced(mode, first, count, instances);
    }),
    (8, "draw instanced elements", |dice| {
        let instances = dice.size(5);
        let (mode, count, index_type, indices) = elements(dice, instances);
        glDrawElementsInstanced(mode, count, index_type, indices, instances);
    }),
    (3, "draw a range", |dice| {
        let (mode, count, index_type, indices) = elements(dice, 1);
        let start = dice.mostly(0, &[9], gl::INVALID_VALUE);
        glDrawRangeElements(mode, start, 8, count, index_type, indices);
    }),
];

fn integer_pointer(dice: &mut Dice) {
    let (size, stride, pointer) = layout(dice);
    let component = dice.pick(&[gl::BYTE, gl::UNSIGNED_SHORT, gl::INT, gl::UNSIGNED_INT]);
    let component = dice.mostly(component, &[gl::FLOAT, gl::INT_2_10_10_10_REV], gl::INVALID_ENUM);
    glVertexAttribIPointer(attribute(dice), size, component, stride, pointer);
}

fn integer_value(dice: &mut Dice) {
    let (index, value) = (attribute(dice), dice.coordinate());
    match dice.below(4) {
        0 => glVertexAttribI4i(index, value, 0, -1, 1),
        1 => glVertexAttribI4ui(index, 1, value as u32, 0, 1),
        2 => glVertexAttribI4iv(index, input(dice.data())),
        _ => glVertexAttribI4uiv(index, input(dice.data())),
    }
}

fn get_attribute(dice: &mut Dice) {
    let name = dice.enumerant(&[
        gl::CURRENT_VERTEX_ATTRIB,
        gl::VERTEX_ATTRIB_ARRAY_DIVISOR,
        gl::VERTEX_ATTRIB_ARRAY_INTEGER,
    ]);
    let index = attribute(dice);
    glGetVertexAttribIiv(index, name, output(&mut [0i32; 4]));
    glGetVertexAttribIuiv(index, name, output(&mut [0u32; 4]));
}
