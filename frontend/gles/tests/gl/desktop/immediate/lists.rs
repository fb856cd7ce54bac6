//! The names of display lists, and compiling and calling them.

use super::*;

#[test]
fn names_come_in_ranges_however_long() {
    let _client = Client::desktop();
    assert_eq!([glGenLists(0), glGenLists(3)], [0, 1]);
    glNewList(10, gl::COMPILE);
    assert!(!glIsList(10));
    glEndList();
    glDeleteLists(2, 1);
    glDeleteLists(3, 0);
    assert_eq!((0..12).filter(|&name| glIsList(name)).collect::<Vec<_>>(), [1, 3, 10]);

    assert_eq!([glGenLists(i32::MAX), glGenLists(i32::MAX)], [11, 0]);
    glNewList(u32::MAX, gl::COMPILE);
    glEndList();
    assert_eq!([glGenLists(6), glGenLists(1)], [4, 2]);
    glDeleteLists(5, i32::MAX);
    glDeleteLists(u32::MAX, i32::MAX);
    assert_eq!(
        [4, 5, 1 << 31, (1 << 31) + 4, u32::MAX].map(|it| glIsList(it)),
        [true, false, false, true, false]
    );
    fails(|| glGenLists(-1), gl::INVALID_VALUE);
    fails(|| glDeleteLists(1, -1), gl::INVALID_VALUE);
}

#[test]
fn one_list_is_compiled_at_a_time() {
    let _client = Client::desktop();
    fails(|| glNewList(0, gl::COMPILE), gl::INVALID_VALUE);
    fails(|| glNewList(1, gl::RENDER), gl::INVALID_ENUM);
    fails(|| glEndList(), gl::INVALID_OPERATION);
    glNewList(7, gl::COMPILE);
    fails(|| glNewList(8, gl::COMPILE), gl::INVALID_OPERATION);
    fails(|| glDrawArraysInstancedARB(gl::POINTS, 0, 1, 1), gl::INVALID_OPERATION);
    assert_eq!([gl::LIST_INDEX, gl::LIST_MODE].map(integer), [7, gl::COMPILE as i32]);
    glEndList();
    assert_eq!([gl::LIST_INDEX, gl::LIST_MODE].map(integer), [0, 0]);
}

#[test]
fn a_list_that_executes_as_it_is_compiled_calls_its_old_self_and_records_only_the_call() {
    let _client = Client::desktop();
    let step = compile(|| glTranslatef(1.0, 0.0, 0.0));
    let list = compile(|| glTranslatef(0.0, 1.0, 0.0));
    let offset = || floats::<16>(gl::MODELVIEW_MATRIX)[12..14].to_vec();
    assert_eq!(offset(), [0.0, 0.0]);
    glNewList(list, gl::COMPILE_AND_EXECUTE);
    glCallList(step);
    glCallList(list);
    glEndList();
    assert_eq!(offset(), [1.0, 1.0]);

    // It now calls itself, as deeply as is allowed. The deepest one can call no other.
    glLoadIdentity();
    glCallList(list);
    assert_eq!(offset(), [integer(gl::MAX_LIST_NESTING) as f32 - 1.0, 0.0]);
}

#[test]
fn call_lists_reads_every_type_and_adds_the_base_at_the_time() {
    let _client = Client::desktop();
    glNewList(0x0100_0102, gl::COMPILE);
    glTranslatef(1.0, 0.0, 0.0);
    glEndList();
    let (two_bytes, three_bytes, four_bytes) = (0x1407, 0x1408, 0x1409);
    let cases: [(u32, &[u8], i32); 10] = [
        (gl::BYTE, &[0xfe], -2),
        (gl::UNSIGNED_BYTE, &[0xfe], 0xfe),
        (gl::SHORT, &(-300i16).to_ne_bytes(), -300),
        (gl::UNSIGNED_SHORT, &40_000u16.to_ne_bytes(), 40_000),
        (gl::INT, &(-70_000i32).to_ne_bytes(), -70_000),
        (gl::UNSIGNED_INT, &70_000u32.to_ne_bytes(), 70_000),
        (gl::FLOAT, &5f32.to_ne_bytes(), 5),
        (two_bytes, &[1, 2], 0x102),
        (three_bytes, &[1, 2, 3], 0x1_0203),
        (four_bytes, &[1, 0, 0, 4], 0x100_0004),
    ];
    for (type_name, bytes, offset) in cases {
        let call_twice = || glCallLists(2, type_name, input(&bytes.repeat(2)));
        let caller = compile(call_twice);
        glLoadIdentity();
        glListBase((0x0100_0102 - offset) as u32);
        call_twice();
        glCallList(caller);
        assert_eq!(floats::<16>(gl::MODELVIEW_MATRIX)[12], 4.0, "{type_name:#x}");
    }
    fails(|| glCallLists(1, gl::DOUBLE, input(&[0f64])), gl::INVALID_ENUM);
    fails(|| glCallLists(-1, gl::BYTE, input(&[0u8])), gl::INVALID_VALUE);
}

#[test]
fn errors_come_when_a_list_is_called_and_do_not_stop_it() {
    let _client = Client::desktop();
    let (rgba, bytes) = (gl::RGBA, gl::UNSIGNED_BYTE);
    let wrong: [(&dyn Fn(), u32); 8] = [
        (&|| glEnable(0), gl::INVALID_ENUM),
        (&|| glBegin(77), gl::INVALID_ENUM),
        (&|| glEnd(), gl::INVALID_OPERATION),
        (&|| glVertexAttrib1f(99, 0.0), gl::INVALID_VALUE),
        (&|| glDrawArrays(gl::POINTS, 0, -1), gl::INVALID_VALUE),
        (&|| glDrawPixels(1, 1, rgba, 0, input(&RED)), gl::INVALID_ENUM),
        (&|| glMap1f(gl::MAP1_INDEX, 0.0, 1.0, 1, i32::MAX, input(&[0f32])), gl::INVALID_VALUE),
        (
            &|| glTexImage2D(gl::TEXTURE_2D, 0, 4, 1 << 24, 1, 0, rgba, bytes, input(&RED)),
            gl::INVALID_VALUE,
        ),
    ];
    for (width, (command, error)) in (2..).zip(wrong) {
        let list = compile(|| {
            command();
            glLineWidth(width as f32);
        });
        fails(|| glCallList(list), error);
        assert_eq!(integer(gl::LINE_WIDTH), width);
    }
}

#[test]
fn a_font_list_draws_its_glyph_whatever_the_storage_modes() {
    let _client = Client::desktop();
    let define = |bits: &[u8]| {
        with_current(|context| context.define_bitmap_list(5, [2, 2], [0.0; 2], [4.0, 0.0], bits))
    };
    assert!(define(&[0x80]).unwrap().is_err());
    define(&[0x80, 0x40]).unwrap().unwrap();
    glPixelStorei(gl::UNPACK_LSB_FIRST, 1);
    color(RED);
    glWindowPos2i(0, 0);
    glCallLists(2, gl::UNSIGNED_BYTE, input(&[5u8, 5]));
    let drawn: Vec<_> = (0..).zip(picture()).filter(|it| it.1 == RED).map(|it| it.0).collect();
    assert_eq!(drawn, [0, 4, SIDE + 1, SIDE + 5]);
}

#[test]
fn a_list_that_is_too_large_fails_at_its_end_and_leaves_the_old_one() {
    let _client = Client::desktop();
    let list = compile(|| glLineWidth(2.0));
    glNewList(list, gl::COMPILE);
    glLineWidth(3.0);
    glUniform4fv(0, i32::MAX, input(&[0f32; 4]));
    fails(|| glEndList(), gl::OUT_OF_MEMORY);
    glCallList(list);
    assert_eq!([gl::LINE_WIDTH, gl::LIST_INDEX].map(integer), [2, 0]);
}
