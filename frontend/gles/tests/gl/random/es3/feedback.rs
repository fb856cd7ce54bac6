//! Transform feedback.

use crate::{
    client::*,
    random::{Action, Dice, drawing::arrays, programs::program},
};

const MODES: [u32; 3] = [gl::POINTS, gl::LINES, gl::TRIANGLES];

pub const ACTIONS: &[Action] = &[
    (1, "new feedback object", |dice| {
        let name = generate(glGenTransformFeedbacks);
        dice.fails_if(is_capturing(dice), gl::INVALID_OPERATION);
        glBindTransformFeedback(gl::TRANSFORM_FEEDBACK, name);
    }),
    (1, "bind feedback object", bind),
    (1, "delete feedback object", |dice| {
        let name = integer(gl::TRANSFORM_FEEDBACK_BINDING);
        dice.fails_if(name != 0 && is_active(), gl::INVALID_OPERATION);
        glDeleteTransformFeedbacks(dice.mostly(1, &[-1], gl::INVALID_VALUE), input(&[name]));
    }),
    (1, "choose varyings", choose_varyings),
    (1, "get varying", get_varying),
    (2, "begin feedback", |dice| {
        let mode = dice.enumerant(&MODES);
        begin(dice, mode);
    }),
    (4, "end feedback", |dice| {
        dice.fails_if(!is_active(), gl::INVALID_OPERATION);
        glEndTransformFeedback();
    }),
    (1, "pause feedback", |dice| {
        dice.fails_if(!is_capturing(dice), gl::INVALID_OPERATION);
        glPauseTransformFeedback();
    }),
    (1, "resume feedback", |dice| {
        dice.fails_if(integer(gl::TRANSFORM_FEEDBACK_PAUSED) == 0, gl::INVALID_OPERATION);
        // Another program may be in use by now.
        dice.may_fail(gl::INVALID_OPERATION);
        glResumeTransformFeedback();
    }),
    (8, "draw into buffers", draw_into_buffers),
];

fn is_active() -> bool {
    integer(gl::TRANSFORM_FEEDBACK_ACTIVE) != 0
}

pub fn is_capturing(dice: &Dice) -> bool {
    dice.is_es3 && is_active() && integer(gl::TRANSFORM_FEEDBACK_PAUSED) == 0
}

fn bind(dice: &mut Dice) {
    let name = dice.name();
    if name != 0 && !glIsTransformFeedback(name) {
        // Its first binding may have failed, or it may be deleted.
        dice.may_fail(gl::INVALID_OPERATION);
    }
    dice.fails_if(is_capturing(dice), gl::INVALID_OPERATION);
    glBindTransformFeedback(dice.enumerant(&[gl::TRANSFORM_FEEDBACK]), name);
}

/// Every vertex shader has these, so that a program still links.
fn choose_varyings(dice: &mut Dice) {
    let names = [c"uv", c"gl_Position"].map(|name| name.as_ptr());
    let mode = dice.enumerant(&[gl::INTERLEAVED_ATTRIBS, gl::SEPARATE_ATTRIBS]);
    glTransformFeedbackVaryings(program(dice), dice.size(3), input(&names), mode);
}

fn ask(program: u32, name: u32) -> i32 {
    if glIsProgram(program) { answer(|out| glGetProgramiv(program, name, out)) } else { 0 }
}

fn get_varying(dice: &mut Dice) {
    let (program, index, capacity) = (program(dice), dice.below(2), dice.size(12));
    dice.fails_if(index >= ask(program, gl::TRANSFORM_FEEDBACK_VARYINGS), gl::INVALID_VALUE);
    let mut name = vec![0u8; capacity.max(0) as usize];
    let (length, size, ty, name) = (no_output(), no_output(), no_output(), output(&mut name));
    glGetTransformFeedbackVarying(program, index as u32, capacity, length, size, ty, name);
}

fn begin(dice: &mut Dice, mode: u32) {
    let program = integer(gl::CURRENT_PROGRAM) as u32;
    let varyings = ask(program, gl::TRANSFORM_FEEDBACK_VARYINGS);
    let is_separate =
        ask(program, gl::TRANSFORM_FEEDBACK_BUFFER_MODE) == gl::SEPARATE_ATTRIBS as i32;
    let lacks_buffer = (0..if is_separate { varyings as u32 } else { 1 }).any(|index| {
        answer(|out| glGetIntegeri_v(gl::TRANSFORM_FEEDBACK_BUFFER_BINDING, index, out)) == 0
    });
    dice.fails_if(is_active() || varyings == 0 || lacks_buffer, gl::INVALID_OPERATION);
    glBeginTransformFeedback(mode);
}

/// A whole capture, which single calls seldom add up to. Its buffers feed later draws.
fn draw_into_buffers(dice: &mut Dice) {
    let program = integer(gl::CURRENT_PROGRAM) as u32;
    if is_active() || ask(program, gl::TRANSFORM_FEEDBACK_VARYINGS) == 0 {
        return;
    }
    for index in 0..4 {
        glBindBufferBase(gl::TRANSFORM_FEEDBACK_BUFFER, index, dice.name() + 1);
        if dice.one_in(2) {
            let size = 500 - 4 * dice.below(20) as isize;
            glBufferData(gl::TRANSFORM_FEEDBACK_BUFFER, size, input(dice.data()), gl::STREAM_COPY);
        }
    }
    let mode = dice.pick(&MODES);
    begin(dice, mode);
    let instances = dice.pick(&[1, 1, 2]);
    let (other, first, count) = arrays(dice, instances);
    // An unknown mode is an error that has been noted.
    glDrawArraysInstanced(
        if other <= gl::TRIANGLE_FAN { mode } else { other },
        first,
        count,
        instances,
    );
    glEndTransformFeedback();
}
