//! What `glBegin` and `glEnd` draw, and in how many draws.

use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;
use crate::heap;

#[test]
fn successive_primitives_make_one_draw_of_only_what_varies() {
    let (journal, _client) = journaled();
    color(RED);
    glNormal3f(1.0, 0.0, 0.0);
    (0..4).for_each(|column| fill(gl::POLYGON, column));
    assert_eq!(take_draws(&journal), [(24, 16 * size_of::<[f32; 2]>())]);

    for (column, mode) in (0..).zip([gl::QUADS, gl::TRIANGLE_FAN, gl::POLYGON]) {
        color([GREEN, BLUE, GREEN][column as usize]);
        fill(mode, column);
    }
    assert_eq!(take_draws(&journal), [(18, 12 * size_of::<[f32; 5]>())]);
    assert_eq!(columns(), [GREEN, BLUE, GREEN, RED]);
}

#[test]
fn primitives_keep_the_state_that_they_were_given_in() {
    let _client = Client::desktop();
    color(RED);
    fill(gl::QUADS, 0);
    color(GREEN);
    glTranslatef(1.0, 0.0, 0.0);
    fill(gl::QUADS, 0);
    color(BLUE);
    assert_eq!(columns(), [RED, CLEAR, GREEN, CLEAR]);
    assert_eq!(floats(gl::CURRENT_COLOR), [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn a_swap_and_a_change_of_context_draw_what_is_waiting() {
    let (journal, client) = journaled();
    let has_drawn = || journal.take().iter().any(|call| matches!(call, Call::Draw(_)));
    glRecti(-1, -1, 1, 1);
    assert!(!has_drawn());
    client.surface.swap();
    assert!(has_drawn());
    glRecti(-1, -1, 1, 1);
    replace_current(replace_current(None));
    assert!(has_drawn());
}

#[test]
fn other_commands_are_refused_inside_a_primitive_and_leave_it_whole() {
    let _client = Client::desktop();
    let refused: [fn(); 5] = [
        || glBegin(gl::LINES),
        || glColorMask(0, 0, 0, 0),
        || glRectf(-1.0, -1.0, 1.0, 1.0),
        || assert_eq!(glGetError(), 0),
        || assert_eq!(glGenLists(1), 0),
    ];
    for command in refused {
        clear_to(CLEAR);
        color(RED);
        glBegin(gl::QUADS);
        command();
        vertices(2);
        glEnd();
        assert_eq!(glGetError(), gl::INVALID_OPERATION);
        assert_eq!(columns(), [CLEAR, CLEAR, RED, CLEAR]);
    }
    fails(|| glEnd(), gl::INVALID_OPERATION);
    fails(|| glBegin(gl::POLYGON + 1), gl::INVALID_ENUM);
}

/// Primitives of all modes, some unfinished, whose attributes come and grow at any vertex.
fn random_primitives(seed: u64, after_each: impl Fn()) {
    let mut dice = StdRng::seed_from_u64(seed);
    for _ in 0..8 {
        glBegin(
            dice.random_range(if seed.is_multiple_of(2) { gl::TRIANGLES } else { 0 }..=gl::POLYGON),
        );
        for _ in 0..dice.random_range(0..8) {
            let [x, y, z, w] = dice.random::<[f32; 4]>();
            match dice.random_range(0..12) {
                0 => glColor3f(w, z, 0.0),
                1 => glColor4f(z, w, x, y),
                2 => glSecondaryColor3f(w / 2.0, 0.0, 0.0),
                3 => glVertexAttrib2f(3, z, w),
                4 => glTexCoord1f(z),
                _ => {}
            }
            match dice.random_range(0..12) {
                0 => glVertex4f(2.0 * x - 1.0, 2.0 * y - 1.0, z, w + 1.0),
                1 => glVertex3f(2.0 * x - 1.0, 2.0 * y - 1.0, z),
                _ => glVertex2f(2.0 * x - 1.0, 2.0 * y - 1.0),
            }
        }
        glEnd();
        after_each();
    }
}

#[test]
fn merged_and_compiled_primitives_give_the_pixels_of_separate_ones() {
    let _client = Client::desktop();
    glEnable(gl::COLOR_SUM);
    for seed in 0..60 {
        glShadeModel([gl::FLAT, gl::SMOOTH, gl::SMOOTH][seed as usize % 3]);
        glPolygonMode(gl::FRONT, if seed % 5 == 0 { gl::LINE } else { gl::FILL });
        let outcome = |draw: &dyn Fn()| {
            clear_to(CLEAR);
            glColor3f(0.2, 0.4, 0.6);
            glSecondaryColor3f(0.0, 0.1, 0.0);
            draw();
            (picture(), floats::<4>(gl::CURRENT_COLOR))
        };
        let separate = outcome(&|| random_primitives(seed, || glFlush()));
        assert!(separate.0.iter().any(|&pixel| pixel != CLEAR), "seed {seed}");
        assert_eq!(outcome(&|| random_primitives(seed, || ())), separate, "seed {seed}");
        let list = compile(|| random_primitives(seed, || ()));
        assert_eq!(outcome(&|| glCallList(list)), separate, "seed {seed}");
    }
}

#[test]
fn a_primitive_may_have_more_vertices_than_short_indices_can_name() {
    let (journal, _client) = journaled();
    color(GREEN);
    fill(gl::POLYGON, 0);
    glBegin(gl::QUADS);
    (0..1 << 16).for_each(|_| glVertex2f(0.0, 0.0));
    vertices(3);
    glEnd();
    fill(gl::POLYGON, 1);
    let counts: Vec<_> = take_draws(&journal).into_iter().map(|(count, _)| count).collect();
    assert_eq!(counts, [6 + (6 << 14) + 6, 6]);
    assert_eq!(columns(), [GREEN, GREEN, CLEAR, GREEN]);
}

#[test]
fn gathering_vertices_allocates_nothing_after_the_first_time() {
    let _client = Client::desktop();
    let allocations = [(); 2].map(|()| {
        let before = heap::allocations();
        for (column, shade) in (0..).zip([RED, GREEN, BLUE]) {
            color(shade);
            fill(gl::TRIANGLE_FAN, column);
        }
        let allocations = heap::allocations() - before;
        glFlush();
        allocations
    });
    assert_eq!(allocations[1], 0);
}

fn emit(shade: [u8; 4]) {
    glMaterialfv(gl::FRONT, gl::EMISSION, input(&shade.map(|channel| f32::from(channel) / 255.0)));
}

#[test]
fn a_material_reaches_only_the_vertices_after_it() {
    let _client = Client::desktop();
    glEnable(gl::LIGHTING);
    glLightModelfv(gl::LIGHT_MODEL_AMBIENT, input(&[0f32; 4]));
    emit(BLUE);
    fill(gl::QUADS, 0);
    glBegin(gl::QUADS);
    emit(GREEN);
    vertices(1);
    emit(RED);
    vertices(2);
    emit(BLACK);
    glEnd();
    fill(gl::POLYGON, 3);
    assert_eq!(columns(), [BLUE, GREEN, RED, BLACK]);

    glBegin(gl::QUAD_STRIP);
    for (x, shade) in [(-1, RED), (1, GREEN)] {
        emit(shade);
        glVertex2i(x, 1);
        glVertex2i(x, -1);
    }
    glEnd();
    assert_eq!([pixel(0, 0), pixel(SIDE - 1, 0)], [[239, 16, 0, 255], [16, 239, 0, 255]]);
}

#[test]
fn a_program_sees_a_material_only_after_the_end_of_its_primitive() {
    let _client = Client::desktop();
    glUseProgram(link(
        "void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_FrontMaterial.emission; }",
        "void main() { gl_FragColor = gl_Color; }",
    ));
    emit(BLUE);
    fill(gl::QUADS, 0);
    glBegin(gl::QUADS);
    emit(GREEN);
    vertices(1);
    glEnd();
    fill(gl::QUADS, 2);
    assert_eq!(columns(), [BLUE, BLUE, GREEN, CLEAR]);
}
