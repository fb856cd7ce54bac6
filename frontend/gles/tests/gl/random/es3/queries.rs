//! Query objects, syncs, and the new ways to ask for state.

use crate::{
    client::*,
    random::{Action, Dice},
};

/// Each name is only ever used with one of these, so that its target is known.
const TARGETS: [u32; 5] = [
    gl::ANY_SAMPLES_PASSED,
    gl::ANY_SAMPLES_PASSED_CONSERVATIVE,
    gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN,
    gl::TIME_ELAPSED_EXT,
    gl::TIMESTAMP_EXT,
];

pub const ACTIONS: &[Action] = &[
    (3, "begin query", begin),
    (3, "end query", end),
    (1, "delete query", |dice| {
        let name = recent(dice);
        // No call can tell that a query is active once it is deleted.
        glDeleteQueries(dice.size(2), input(&[if is_active(name) { 0 } else { name }]));
    }),
    (3, "query result", result),
    (2, "sync", sync),
    (1, "get wide", |dice| {
        let name = dice.enumerant(&[gl::MAX_ELEMENT_INDEX, gl::VIEWPORT, gl::TIMESTAMP_EXT]);
        glGetInteger64v(name, output(&mut [0i64; 4]));
    }),
    (1, "get string", |dice| {
        let index = dice.mostly(3, &[1000, u32::MAX], gl::INVALID_VALUE);
        glGetStringi(dice.enumerant(&[gl::EXTENSIONS]), index);
    }),
];

fn active(target: u32) -> u32 {
    answer(|out| glGetQueryiv(target, gl::CURRENT_QUERY, out)) as u32
}

fn is_active(name: u32) -> bool {
    name != 0 && TARGETS.map(active).contains(&name)
}

/// A name that is a query's, was one, or is only reserved.
fn recent(dice: &mut Dice) -> u32 {
    generate(glGenQueries).saturating_sub(dice.below(12) as u32)
}

fn begin(dice: &mut Dice) {
    let name = Some(recent(dice)).filter(|&name| glIsQuery(name));
    let name = name.unwrap_or_else(|| generate(glGenQueries));
    let target = TARGETS[name as usize % TARGETS.len()];
    let rivals = if TARGETS[..2].contains(&target) { &TARGETS[..2] } else { &[target] };
    dice.fails_if(rivals.iter().any(|&rival| active(rival) != 0), gl::INVALID_OPERATION);
    let name = dice.mostly(name, &[0, u32::MAX], gl::INVALID_OPERATION);
    if target == gl::TIMESTAMP_EXT {
        glQueryCounterEXT(name, dice.enumerant(&[target]));
    } else {
        glBeginQuery(dice.enumerant(&[target]), name);
    }
}

fn end(dice: &mut Dice) {
    let target = dice.pick(&TARGETS[..4]);
    dice.fails_if(active(target) == 0, gl::INVALID_OPERATION);
    glEndQuery(dice.enumerant(&[target]));
}

fn result(dice: &mut Dice) {
    let query = recent(dice);
    dice.fails_if(!glIsQuery(query) || is_active(query), gl::INVALID_OPERATION);
    let name = dice.enumerant(&[gl::QUERY_RESULT, gl::QUERY_RESULT, gl::QUERY_RESULT_AVAILABLE]);
    match dice.below(4) {
        0 => glGetQueryObjectuiv(query, name, output(&mut [0u32])),
        1 => glGetQueryObjectivEXT(query, name, output(&mut [0i32])),
        2 => glGetQueryObjecti64vEXT(query, name, output(&mut [0i64])),
        _ => glGetQueryObjectui64vEXT(query, name, output(&mut [0u64])),
    }
}

/// Makes a sync, and then uses it or an earlier one.
fn sync(dice: &mut Dice) {
    let condition = dice.enumerant(&[gl::SYNC_GPU_COMMANDS_COMPLETE]);
    let newest = glFenceSync(condition, dice.mostly(0, &[1], gl::INVALID_VALUE));
    let sync = newest.wrapping_sub(dice.pick(&[0, 0, 16, 32, 1]));
    let action = dice.below(4);
    dice.fails_if(!glIsSync(sync) && (action, sync) != (0, 0), gl::INVALID_VALUE);
    match action {
        0 => glDeleteSync(sync),
        1 => glWaitSync(sync, 0, dice.mostly(u64::MAX, &[0], gl::INVALID_VALUE)),
        2 => {
            let flags = dice.below(2) as u32;
            let flags = dice.mostly(flags, &[2], gl::INVALID_VALUE);
            glClientWaitSync(sync, flags, dice.pick(&[0, 0, 1, u64::MAX]));
        }
        _ => {
            let (name, room) = (dice.enumerant(&[gl::SYNC_STATUS, gl::SYNC_FLAGS]), dice.size(2));
            glGetSynciv(sync, name, room, no_output(), output(&mut vec![0; room.max(0) as usize]));
        }
    }
}
