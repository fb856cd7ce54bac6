//! Stippled and smooth lines.

use super::*;

#[test]
fn the_stipple_runs_on_in_strips_and_restarts_in_lines() {
    let _client = client();
    glLineStipple(1, 0b1111_0011_0110_1101);
    glEnable(gl::LINE_STIPPLE);
    let [a, b, c] = [0.5, 3.5, 8.5].map(|x| [x, 1.5]);
    draw(gl::LINE_STRIP, &[a, b, c]);
    assert_eq!(take_picture()[4], "#.##.##.");
    draw(gl::LINE_STRIP, &[[7.5, 1.5], [-0.5, 1.5]]);
    assert_eq!(take_picture()[4], ".##.##.#");
    draw(gl::LINES, &[a, [2.5, 1.5], [2.5, 1.5], c]);
    assert_eq!(take_picture()[4], "#.#.##.#");
    glLineStipple(3, 0b101);
    draw(gl::LINES, &[a, c]);
    assert_eq!(take_picture()[4], "###...##");
}

#[test]
fn the_repeat_count_is_clamped() {
    let _client = client();
    for (given, kept) in [(-5, 1), (7, 7), (1000, 256)] {
        glLineStipple(given, 0xabcd);
        let state = [gl::LINE_STIPPLE_REPEAT, gl::LINE_STIPPLE_PATTERN].map(integer);
        assert_eq!(state, [kept, 0xabcd]);
    }
}

#[test]
fn dashes_are_every_other_fragment_of_the_whole_line() {
    let _client = client();
    let lit = |ends: [[f32; 2]; 2]| {
        clear_to(CLEAR);
        draw(gl::LINES, &ends);
        let all = (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| [x, y]));
        let mut lit: Vec<_> = all.filter(|&[x, y]| pixel(x, y) != CLEAR).collect();
        let [run, rise] = [0, 1].map(|axis| ends[1][axis] - ends[0][axis]);
        let (major, step) = if run.abs() < rise.abs() { (1, rise) } else { (0, run) };
        lit.sort_by_key(|place| place[major] * step.signum() as i32);
        lit
    };
    glLineStipple(1, 0x5555);
    for ends in [
        [[0.3, 1.2], [7.4, 4.6]],
        [[0.9, 0.95], [7.8, 5.3]],
        [[1.0, 2.5], [7.0, 2.5]],
        [[2.1, 0.7], [4.35, 7.9]],
    ] {
        for ends in [ends, reversed(ends)] {
            glDisable(gl::LINE_STIPPLE);
            let expected: Vec<_> = lit(ends).into_iter().step_by(2).collect();
            glEnable(gl::LINE_STIPPLE);
            assert_eq!(lit(ends), expected, "{ends:?}");
        }
    }
}

#[test]
fn dashes_keep_the_colours_of_a_line_in_perspective() {
    let _client = client();
    let colors = || {
        glBegin(gl::LINES);
        glColor3f(1.0, 0.0, 0.0);
        glVertex2f(0.5, 1.5);
        glColor3f(0.0, 0.0, 1.0);
        glVertex4f(34.0, 6.0, 0.0, 4.0);
        glEnd();
        let colors = [2, 3, 6, 7].map(|x| pixel(x, 1));
        clear_to(CLEAR);
        colors
    };
    let solid = colors();
    glLineStipple(2, 0xaaaa);
    glEnable(gl::LINE_STIPPLE);
    let dashed = colors();
    let pairs = solid.as_flattened().iter().zip(dashed.as_flattened());
    assert!(pairs.into_iter().all(|(a, b)| a.abs_diff(*b) <= 1), "{solid:?} {dashed:?}");
}

#[test]
fn a_smooth_line_has_its_coverage_as_alpha() {
    on_every_device(|| {
        let alphas = |width, y| {
            clear_to(CLEAR);
            glLineWidth(width);
            draw(gl::LINES, &[[1.0, y], [6.75, y]]);
            [[3, 2], [3, 3], [3, 4], [0, 3], [6, 3]].map(|[x, y]| pixel(x, y)[3])
        };
        glEnable(gl::LINE_SMOOTH);
        // Its rectangle is no polygon.
        glEnable(gl::CULL_FACE);
        glCullFace(gl::FRONT_AND_BACK);
        assert_eq!(alphas(1.0, 3.5), [0, 255, 0, 0, 191]);
        assert_eq!(alphas(1.0, 3.75), [0, 191, 64, 0, 143]);
        assert_eq!(alphas(1.5, 3.5), [64, 255, 64, 0, 191]);
        draw(gl::QUADS, &SQUARE);
        assert_eq!(pixel(3, 1), CLEAR);
    });
}

#[test]
fn a_smooth_line_is_stippled_by_length() {
    let _client = client();
    glEnable(gl::LINE_SMOOTH);
    glEnable(gl::LINE_STIPPLE);
    glLineStipple(2, 0x5555);
    draw(gl::LINES, &[[0.0, 1.5], [8.0, 1.5]]);
    assert_eq!([0, 1, 2, 3, 4, 5, 6, 7].map(|x| pixel(x, 1)[3]), [255, 255, 0, 0, 255, 255, 0, 0]);
}
