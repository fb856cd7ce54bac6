//! The geometry of display lists.

use super::*;

/// The size of each buffer that has been made since the journal was last taken.
fn new_buffers(journal: &Journal) -> Vec<usize> {
    let size =
        |call: Call| if let Call::CreateBuffer { size, .. } = call { Some(size) } else { None };
    journal.peek().into_iter().filter_map(size).collect()
}

#[test]
fn distinct_vertices_go_into_one_buffer_at_the_first_call_and_are_freed_with_the_list() {
    let (journal, _client) = journaled();
    let list = compile(|| {
        color(RED);
        fill(gl::QUADS, 0);
        fill(gl::TRIANGLE_FAN, 1);
        color(GREEN);
        glShadeModel(gl::FLAT);
        fill(gl::TRIANGLE_FAN, 3);
    });
    assert!(new_buffers(&journal).is_empty());
    let size = size_of::<[[f32; 2]; 6]>() + size_of::<[u16; 12]>() + size_of::<[[f32; 2]; 4]>();
    for expected in [&[size][..], &[]] {
        glCallList(list);
        assert_eq!(new_buffers(&journal), expected);
        assert_eq!(take_draws(&journal), [(12, 0), (4, 0)]);
    }
    assert_eq!(columns(), [RED, RED, CLEAR, GREEN]);
    glDeleteLists(list, 1);
    glFlush();
    assert!(journal.take().iter().any(|call| matches!(call, Call::DestroyBuffer(_))));
}

#[test]
fn vertices_take_from_the_caller_what_the_list_has_not_yet_set() {
    let _client = Client::desktop();
    let between_primitives = compile(|| {
        fill(gl::QUADS, 0);
        color(BLUE);
        fill(gl::QUADS, 1);
    });
    let within_a_primitive = compile(|| {
        glBegin(gl::QUADS);
        vertices(2);
        color(BLACK);
        vertices(3);
        glEnd();
    });
    for shade in [RED, GREEN] {
        for list in [between_primitives, within_a_primitive] {
            color(shade);
            glCallList(list);
        }
        assert_eq!(columns(), [shade, BLUE, shade, BLACK]);
    }
}

#[test]
fn a_primitive_may_be_spread_over_several_lists() {
    let _client = Client::desktop();
    let middle = compile(|| {
        color(GREEN);
        vertices(1);
    });
    let start = compile(|| {
        color(RED);
        glBegin(gl::QUADS);
        vertices(0);
        glCallList(middle);
    });
    let end = compile(|| glEnd());
    glCallList(start);
    vertices(3);
    glCallList(end);
    assert_eq!(columns(), [RED, GREEN, CLEAR, GREEN]);
}

#[test]
fn inside_a_primitive_only_the_commands_that_begin_another_fail() {
    let _client = Client::desktop();
    let (rect, quad) = (compile(|| glRecti(-1, -1, 1, 1)), compile(|| fill(gl::POINTS, 2)));
    color(RED);
    glBegin(gl::QUADS);
    glCallList(rect);
    glEnd();
    assert_eq!((glGetError(), columns()), (gl::INVALID_OPERATION, [CLEAR; 4]));
    glBegin(gl::QUADS);
    glCallList(quad);
    assert_eq!((glGetError(), columns()), (gl::INVALID_OPERATION, [CLEAR, CLEAR, RED, CLEAR]));
}

#[test]
fn arrays_are_read_as_the_list_is_compiled() {
    let (journal, _client) = journaled();
    let mut colors = [[RED; 4], [GREEN; 4], [BLUE; 4], [BLACK; 4]];
    glColorPointer(4, gl::UNSIGNED_BYTE, 0, input(&colors));
    new_buffer(gl::ARRAY_BUFFER, &[0, 1, 2, 3].map(corners));
    glVertexPointer(2, gl::FLOAT, 0, offset(0));
    glEnableClientState(gl::COLOR_ARRAY);
    glEnableClientState(gl::VERTEX_ARRAY);
    let draws = compile(|| {
        glDrawArrays(gl::QUADS, 0, 4);
        glDrawElements(gl::POLYGON, 4, gl::UNSIGNED_BYTE, input(&[5u8, 6, 7, 4]));
        glMultiDrawArrays(gl::TRIANGLE_FAN, input(&[8, 0]), input(&[4, 0]), 2);
    });
    let elements = compile(|| {
        glBegin(gl::QUADS);
        (12..16).for_each(|index| glArrayElement(index));
        glEnd();
    });
    colors.fill([CLEAR; 4]);
    std::hint::black_box(colors);
    glBufferData(gl::ARRAY_BUFFER, 0, offset(0), gl::STATIC_DRAW);

    glCallList(draws);
    assert_eq!(floats(gl::CURRENT_COLOR), [1.0; 4]);
    glCallList(elements);
    assert_eq!(take_draws(&journal), [(18, 0), (6, 0)]);
    assert_eq!(columns(), [RED, GREEN, BLUE, BLACK]);
}

#[test]
fn feedback_gets_the_polygons_that_were_given() {
    let _client = Client::desktop();
    let list = compile(|| [0, 1].into_iter().for_each(|column| fill(gl::POLYGON, column)));
    glCallList(list);
    let mut words = [0f32; 32];
    let only_x_and_y = 0x600;
    glFeedbackBuffer(words.len() as i32, only_x_and_y, output(&mut words));
    glRenderMode(gl::FEEDBACK);
    glCallList(list);
    assert_eq!(glRenderMode(gl::RENDER), 2 * (2 + 4 * 2));
    assert_eq!(words[10..14], [gl::POLYGON_TOKEN as f32, 4.0, 2.0, 0.0]);
}
