//! Ranged maps, copies and indexed bindings.

use tilepipe_capture::Call;

use crate::{client::*, journal::Journal};

const TARGET: u32 = gl::COPY_WRITE_BUFFER;
const WRITE: u32 = gl::MAP_WRITE_BIT;

#[test]
fn a_map_changes_only_what_is_written_within_its_range() {
    let _client = Client::es3();
    for (access, expected) in [
        (WRITE, [1, 2, 9, 4, 5, 6]),
        (WRITE | gl::MAP_READ_BIT, [1, 2, 9, 4, 5, 6]),
        (WRITE | gl::MAP_UNSYNCHRONIZED_BIT, [1, 2, 9, 4, 5, 6]),
        (WRITE | gl::MAP_INVALIDATE_RANGE_BIT, [1, 2, 9, 0, 5, 6]),
        (WRITE | gl::MAP_INVALIDATE_BUFFER_BIT, [0, 0, 9, 0, 0, 0]),
        (gl::MAP_READ_BIT, [1, 2, 3, 4, 5, 6]),
    ] {
        new_buffer(TARGET, &[1u8, 2, 3, 4, 5, 6]);
        write_mapped(glMapBufferRange(TARGET, 2, 2, access), &[9]);
        let state = [gl::BUFFER_ACCESS_FLAGS, gl::BUFFER_MAP_OFFSET, gl::BUFFER_MAP_LENGTH]
            .map(|name| answer(|out| glGetBufferParameteriv(TARGET, name, out)));
        assert_eq!(state, [access as i32, 2, 2]);
        assert!(glUnmapBuffer(TARGET));
        assert_eq!(contents::<u8>(TARGET), expected, "{access:#x}");
    }
}

#[test]
fn an_explicit_flush_uploads_its_part_and_no_more() {
    let _client = Client::es3();
    new_buffer(TARGET, &[0u8; 6]);
    write_mapped(glMapBufferRange(TARGET, 1, 4, WRITE | gl::MAP_FLUSH_EXPLICIT_BIT), &[1, 2, 3, 4]);
    glFlushMappedBufferRange(TARGET, 1, 2);
    fails(|| glFlushMappedBufferRange(TARGET, 3, 2), gl::INVALID_VALUE);
    glUnmapBuffer(TARGET);
    assert_eq!(contents::<u8>(TARGET), [0, 0, 2, 3, 0, 0]);
}

#[test]
fn a_map_waits_only_if_it_needs_what_the_gpu_writes() {
    let (journal, _client) = Journal::es3_client();
    let waits = |access| {
        journal.take();
        glMapBufferRange(TARGET, 0, 4, access);
        glUnmapBuffer(TARGET);
        let calls = journal.take();
        assert!(!calls.iter().any(|call| matches!(call, Call::Finish)));
        calls.iter().any(|call| matches!(call, Call::ReadBuffer { .. }))
    };
    new_buffer(TARGET, &[0u8; 8]);
    assert_eq!([gl::MAP_READ_BIT, WRITE].map(waits), [true, false]);
    glCopyBufferSubData(TARGET, TARGET, 4, 0, 4);
    let flags = [0, gl::MAP_UNSYNCHRONIZED_BIT, gl::MAP_INVALIDATE_RANGE_BIT];
    assert_eq!(flags.map(|flag| waits(WRITE | flag)), [true, false, false]);
    assert!(!waits(WRITE | gl::MAP_INVALIDATE_BUFFER_BIT));
}

#[test]
fn a_copy_may_stay_within_a_buffer_if_its_ranges_lie_apart() {
    let _client = Client::es3();
    new_buffer(gl::COPY_READ_BUFFER, &[1u8, 2, 3]);
    new_buffer(TARGET, &[0u8; 5]);
    glCopyBufferSubData(gl::COPY_READ_BUFFER, TARGET, 1, 0, 2);
    glCopyBufferSubData(TARGET, TARGET, 0, 2, 2);
    fails(|| glCopyBufferSubData(TARGET, TARGET, 0, 1, 2), gl::INVALID_VALUE);
    assert_eq!(contents::<u8>(TARGET), [2, 3, 2, 3, 0]);
    glMapBufferRange(gl::COPY_READ_BUFFER, 0, 1, gl::MAP_READ_BIT);
    fails(|| glCopyBufferSubData(gl::COPY_READ_BUFFER, TARGET, 1, 0, 2), gl::INVALID_OPERATION);
}

#[test]
fn a_deleted_buffer_leaves_every_binding_point() {
    let _client = Client::es3();
    let buffer = new_buffer(gl::PIXEL_PACK_BUFFER, &[0u8; 64]);
    glBindBufferRange(gl::UNIFORM_BUFFER, 3, buffer, 16, 32);
    glBindBufferBase(gl::TRANSFORM_FEEDBACK_BUFFER, 1, buffer);
    let indexed = || {
        [
            (gl::UNIFORM_BUFFER_BINDING, 3),
            (gl::UNIFORM_BUFFER_START, 3),
            (gl::UNIFORM_BUFFER_SIZE, 3),
            (gl::TRANSFORM_FEEDBACK_BUFFER_BINDING, 1),
        ]
        .map(|(name, index)| answer(|out| glGetIntegeri_v(name, index, out)))
    };
    let plain = || [gl::PIXEL_PACK_BUFFER_BINDING, gl::UNIFORM_BUFFER_BINDING].map(integer);
    let name = buffer as i32;
    assert_eq!((indexed(), plain()), ([name, 16, 32, name], [name; 2]));
    glDeleteBuffers(1, input(&[buffer]));
    assert_eq!((indexed(), plain()), ([0; 4], [0; 2]));
}
