//! The conventional arrays: their types, their state and their errors.

use tilepipe_capture::Call;

use super::*;

fn pointer(name: u32) -> usize {
    let mut address = [0usize];
    glGetPointerv(name, output(&mut address));
    address[0]
}

#[test]
fn colours_of_every_type_are_normalised() {
    let _client = Client::desktop();
    use_positions(&CORNERS);
    glEnableClientState(gl::COLOR_ARRAY);
    fn green<T: bytemuck::Pod>(one: T) -> Vec<u8> {
        bytemuck::cast_slice(&[T::zeroed(), one, T::zeroed()]).repeat(4)
    }
    for (ty, colors) in [
        (gl::BYTE, green(i8::MAX)),
        (gl::UNSIGNED_BYTE, green(u8::MAX)),
        (gl::SHORT, green(i16::MAX)),
        (gl::UNSIGNED_SHORT, green(u16::MAX)),
        (gl::INT, green(i32::MAX)),
        (gl::UNSIGNED_INT, green(u32::MAX)),
        (gl::HALF_FLOAT, green(0x3c00u16)),
        (gl::FLOAT, green(1f32)),
        (gl::DOUBLE, green(1f64)),
    ] {
        glColorPointer(3, ty, 0, input(&colors));
        glDrawArrays(gl::QUADS, 0, 4);
        assert_eq!(take_color(), Some(GREEN), "{ty:#x}");
    }
}

#[test]
fn doubles_are_read_from_a_buffer_with_an_offset_and_a_stride() {
    let _client = Client::desktop();
    let padded = CORNERS.chunks(2).flat_map(|it| [9.0, f64::from(it[0]), f64::from(it[1])]);
    let colors = [BLUE; 5];
    use_colors(&colors);
    new_buffer(gl::ARRAY_BUFFER, &[vec![9.0; 3], padded.collect()].concat());
    glVertexPointer(2, gl::DOUBLE, 24, offset(8));
    glEnableClientState(gl::VERTEX_ARRAY);
    glDrawArrays(gl::QUADS, 1, 4);
    assert_eq!(take_color(), Some(BLUE));

    glDisableClientState(gl::COLOR_ARRAY);
    glDrawArrays(gl::QUADS, 1000, 4);
    assert_eq!(take_color(), Some(CLEAR), "past the end");
    glMapBuffer(gl::ARRAY_BUFFER, gl::READ_ONLY);
    fails(|| glDrawArrays(gl::QUADS, 1, 4), gl::INVALID_OPERATION);
}

#[test]
fn generic_array_0_takes_the_place_of_the_positions() {
    let _client = Client::desktop();
    let nowhere = [0.0; 8];
    use_positions(&nowhere);
    glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, input(&CORNERS));
    glEnableVertexAttribArray(0);
    glDrawArrays(gl::QUADS, 0, 4);
    assert_eq!(take_color(), Some(WHITE));
    let current = |out| glGetVertexAttribiv(0, gl::CURRENT_VERTEX_ATTRIB, out);
    fails(|| current(output(&mut [0; 4])), gl::INVALID_OPERATION);
}

#[test]
fn interleaved_arrays_point_into_memory_or_a_buffer() {
    let _client = Client::desktop();
    let blue = f32::from_ne_bytes(BLUE);
    let vertices: Vec<_> =
        CORNERS.chunks(2).map(|it| [0.0, 0.0, blue, it[0], it[1], 0.0]).collect();
    glEnableClientState(gl::NORMAL_ARRAY);
    glInterleavedArrays(gl::T2F_C4UB_V3F, 0, input(&vertices));
    glDrawArrays(gl::QUADS, 0, 4);
    assert_eq!(take_color(), Some(BLUE));
    assert!(!glIsEnabled(gl::NORMAL_ARRAY) && glIsEnabled(gl::TEXTURE_COORD_ARRAY));

    new_buffer(gl::ARRAY_BUFFER, &vertices);
    glInterleavedArrays(gl::T2F_C4UB_V3F, 0, offset(0));
    glDrawArrays(gl::QUADS, 0, 4);
    assert_eq!(take_color(), Some(BLUE));

    glInterleavedArrays(gl::T4F_C4F_N3F_V4F, 0, offset(4));
    let names = [gl::COLOR_ARRAY_POINTER, gl::NORMAL_ARRAY_POINTER, gl::VERTEX_ARRAY_POINTER];
    assert_eq!((names.map(pointer), integer(gl::VERTEX_ARRAY_STRIDE)), ([20, 36, 48], 60));
    fails(|| glInterleavedArrays(gl::RGB, 0, offset(0)), gl::INVALID_ENUM);
    fails(|| glInterleavedArrays(gl::V2F, -1, offset(0)), gl::INVALID_VALUE);
}

#[test]
fn an_array_element_is_a_vertex_with_its_attributes() {
    let _client = Client::desktop();
    let colors = [RED, RED, RED, GREEN];
    use_colors(&colors);
    new_buffer(gl::ARRAY_BUFFER, &CORNERS);
    glVertexPointer(2, gl::FLOAT, 0, offset(0));
    glEnableClientState(gl::VERTEX_ARRAY);
    glShadeModel(gl::FLAT);
    glBegin(gl::QUADS);
    (0..4).for_each(|index| glArrayElement(index));
    glEnd();
    assert_eq!(take_color(), Some(GREEN));
}

#[test]
fn each_set_of_texture_coordinates_has_its_own_array() {
    let _client = Client::desktop();
    glClientActiveTexture(gl::TEXTURE3);
    let buffer = new_buffer(gl::ARRAY_BUFFER, &CORNERS);
    glTexCoordPointer(1, gl::SHORT, 6, offset(2));
    glEnableClientState(gl::TEXTURE_COORD_ARRAY);
    let state = || {
        let names = [
            gl::TEXTURE_COORD_ARRAY,
            gl::TEXTURE_COORD_ARRAY_SIZE,
            gl::TEXTURE_COORD_ARRAY_TYPE,
            gl::TEXTURE_COORD_ARRAY_STRIDE,
            gl::TEXTURE_COORD_ARRAY_BUFFER_BINDING,
        ];
        (names.map(|name| integer(name) as u32), pointer(gl::TEXTURE_COORD_ARRAY_POINTER))
    };
    assert_eq!(state(), ([1, 1, gl::SHORT, 6, buffer], 2));
    glClientActiveTexture(gl::TEXTURE0);
    assert_eq!(state(), ([0, 4, gl::FLOAT, 0, 0], 0));
    assert_eq!(integer(gl::SECONDARY_COLOR_ARRAY_SIZE), 3);
}

#[test]
fn bad_arrays_are_refused() {
    let _client = Client::desktop();
    let null = offset(0);
    fails(|| glVertexPointer(1, gl::FLOAT, 0, null), gl::INVALID_VALUE);
    fails(|| glVertexPointer(2, gl::UNSIGNED_BYTE, 0, null), gl::INVALID_ENUM);
    fails(|| glNormalPointer(gl::FLOAT, -4, null), gl::INVALID_VALUE);
    fails(|| glSecondaryColorPointer(4, gl::FLOAT, 0, null), gl::INVALID_VALUE);
    fails(|| glFogCoordPointer(gl::SHORT, 0, null), gl::INVALID_ENUM);
    fails(|| glEnableClientState(gl::BLEND), gl::INVALID_ENUM);
    fails(|| glClientActiveTexture(gl::TEXTURE8), gl::INVALID_ENUM);
    fails(|| glUnlockArraysEXT(), gl::INVALID_OPERATION);
    fails(|| glLockArraysEXT(0, 0), gl::INVALID_VALUE);
    glLockArraysEXT(1, 2);
    fails(|| glLockArraysEXT(1, 2), gl::INVALID_OPERATION);
    assert_eq!(integer(gl::ARRAY_ELEMENT_LOCK_COUNT_EXT), 2);
}

#[test]
fn a_driver_cannot_tell_where_separate_arrays_lie() {
    let calls = [[0, 9], [9, 0], [0, 8], [4, 0]].map(|[positions, colors]| {
        let journal = crate::journal::Journal::default();
        let _client = Client::desktop_on(&journal);
        let mut memory = [0.0; 17];
        memory[positions..][..8].copy_from_slice(&CORNERS);
        memory[colors..][..4].fill(f32::from_ne_bytes([0, 255, 0, 64]));
        use_positions(&memory[positions..]);
        use_colors(bytemuck::cast_slice(&memory[colors..]));
        glDrawArrays(gl::QUADS, 0, 4);
        assert_eq!(take_color(), Some([0, 255, 0, 64]));
        let is_of_draw = |call: &Call| matches!(call, Call::Bind(_) | Call::Draw(_));
        format!("{:?}", journal.take().into_iter().filter(is_of_draw).collect::<Vec<_>>())
    });
    calls.iter().for_each(|other| assert_eq!(*other, calls[0]));
}
