//! Numbers, sizes and shaders that the host's pipeline must survive.

use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

#[test]
fn odd_numbers_give_the_same_pixels_on_all_devices() {
    const NUMBERS: [f32; 12] =
        [0.0, 1.0, 1.0, 0.5, 3.5, 7.0, -2.0, 1e-30, 1e30, -3e38, f32::INFINITY, f32::NAN];
    let pictures = std::cell::RefCell::new(Vec::new());
    on_every_device(|| {
        let random = &mut StdRng::seed_from_u64(1);
        let mut pixels = Vec::new();
        glLineStipple(1, 0x3535);
        glEnable(gl::POLYGON_OFFSET_LINE);
        for round in 0..devices::scale("TILEPIPE_TEST_ROUNDS", 300) {
            let mut numbers = || [(); 4].map(|()| *NUMBERS.choose(random).unwrap());
            for (bit, switch) in
                [gl::LINE_STIPPLE, gl::LINE_SMOOTH, gl::CLIP_PLANE0].into_iter().enumerate()
            {
                if round >> bit & 1 != 0 { glEnable(switch) } else { glDisable(switch) }
            }
            glPolygonMode(gl::FRONT, [gl::POINT, gl::LINE, gl::FILL][round % 3]);
            glPolygonMode(gl::BACK, gl::LINE);
            glViewport(0, 0, SIDE, [0, 1, SIDE, SIDE, SIDE, SIDE, 1 << 14][round % 7]);
            glClipPlane(gl::CLIP_PLANE0, input(&numbers().map(f64::from)));
            glPolygonOffset(numbers()[0], numbers()[0]);
            glRasterPos4fv(input(&numbers()));
            clear_to(CLEAR);
            glBegin((round / 8 % 10) as u32);
            (0..6).for_each(|_| glVertex4fv(input(&numbers())));
            glEnd();
            let mut picture = [0u8; 4 * (SIDE * SIDE) as usize];
            glReadPixels(0, 0, SIDE, SIDE, gl::RGBA, gl::UNSIGNED_BYTE, output(&mut picture));
            pixels.extend(picture);
        }
        pictures.borrow_mut().push(pixels);
    });
    let pictures = pictures.into_inner();
    assert!(pictures[0].contains(&255));
    assert!(pictures.iter().all(|picture| *picture == pictures[0]));
}

#[test]
fn a_long_strip_keeps_its_stipple_from_part_to_part() {
    let _client = client();
    glLineStipple(1, 0x00ff);
    glEnable(gl::LINE_STIPPLE);
    // It goes to and fro above the surface, for 4 fragments more than whole patterns.
    let mut points = [[0.5, 9.5], [1.5, 9.5]].repeat(8 * 1000);
    points.extend([[0.5, 9.5], [0.5, 11.5], [0.5, 9.5], [0.5, -0.5]]);
    draw(gl::LINE_STRIP, &points);
    let column: Vec<_> = (0..SIDE).rev().map(|y| pixel(0, y) != CLEAR).collect();
    assert_eq!(column, [true, true, false, false, false, false, false, false]);
}

#[test]
fn a_polygon_too_large_for_the_host_is_refused() {
    let _client = client();
    let points = vec![[0f32; 2]; (1 << 18) + 1];
    glPolygonMode(gl::FRONT, gl::LINE);
    glVertexPointer(2, gl::FLOAT, 0, input(&points));
    glEnableClientState(gl::VERTEX_ARRAY);
    fails(|| glDrawArrays(gl::POLYGON, 0, points.len() as i32), gl::OUT_OF_MEMORY);
}

#[test]
fn a_vertex_shader_that_never_ends_is_abandoned() {
    let client = client();
    use_program(
        "void main() { vec4 at = gl_Vertex; while (at.x > 0.0) at.y += 1.0; gl_Position = at; }",
        "void main() { gl_FragColor = vec4(1); }",
    );
    glRasterPos2f(0.5, 0.0);
    assert_eq!(integer(gl::CURRENT_RASTER_POSITION_VALID), 0);
    assert!(client.device.take_error().unwrap().to_string().contains("never ends"));
}
