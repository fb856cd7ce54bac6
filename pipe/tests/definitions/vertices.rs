//! Attributes, restarts and centroids.

use tilepipe_pipe::fixed::{Setup, coverage, sample_positions};
use tilepipe_pipe::*;

#[test]
fn packed_and_integer_attributes_keep_their_signs() {
    let fetch = |component, count, normalized, integer, bytes: &[u8]| {
        fixed::fetch_attribute(
            VertexFormat { component, count, normalized, integer },
            bytes,
            0,
            0,
            0,
        )
    };
    let word = (2 << 30 | 1023 << 20 | 512 << 10 | 511u32).to_le_bytes();
    let packed =
        |component, normalized| fetch(component, 4, normalized, false, &word).map(f32::from_bits);
    assert_eq!(packed(ComponentType::PackedI10, false), [511.0, -512.0, -1.0, -2.0]);
    assert_eq!(packed(ComponentType::PackedI10, true), [1.0, -1.0, -1.0 / 511.0, -1.0]);
    assert_eq!(packed(ComponentType::PackedU10, false), [511.0, 512.0, 1023.0, 2.0]);
    assert_eq!(packed(ComponentType::PackedU10, true)[2..], [1.0, 2.0 / 3.0]);
    assert_eq!(fetch(ComponentType::I8, 2, false, true, &[0xfe, 3]), [-2i32 as u32, 3, 0, 1]);
    assert_eq!(fetch(ComponentType::U32, 1, false, true, &[0xff; 3]), [0, 0, 0, 1]);
    assert_eq!(fetch(ComponentType::U32, 1, true, false, &[0xff; 4])[0], 1f32.to_bits());
}

#[test]
fn a_restart_cuts_a_draw_into_runs() {
    let bytes = [255, 0, 1, 2, 3, 255, 255, 4, 5, 255, 6];
    let indices = Indices::User(IndexType::U8, &bytes);
    // The last two indices lie past the bytes, and are 0.
    let strip = Draw { indices, instances: 10, ..Draw::new(Topology::TriangleStrip, 13) };
    assert_eq!((strip.runs(&bytes).count(), strip.primitives(&bytes)), (1, 110));
    let cut = Draw { restart: true, ..strip };
    assert_eq!(cut.runs(&bytes).collect::<Vec<_>>(), [1..5, 7..9, 10..13]);
    assert_eq!(cut.primitives(&bytes), 30);
}

#[test]
fn an_instanced_array_starts_at_its_first_element() {
    let draw = Draw { first_user_vertex: 100, ..Draw::new(Topology::Points, 1) };
    let elements = [(true, 0), (false, 0), (false, 3)];
    assert_eq!(
        elements.map(|(buffer, divisor)| draw.element(buffer, divisor, 105, 7)),
        [105, 5, 2]
    );
}

#[test]
fn a_centroid_lies_inside_the_triangle_where_the_centre_does_not() {
    let viewport = Viewport { width: 16, height: 16, far: 1.0, ..Viewport::default() };
    let bounds = Rect { x: 0, y: 0, width: 16, height: 16 };
    let setup = Setup::new(&viewport, &Rasterizer::default(), bounds, 0, 4);
    let positions = [[-0.9, -0.8, 0.0, 1.0], [1.7, -0.6, 0.0, 2.0], [0.1, 0.9, 0.0, 1.0]];
    let is_inside = |[b, c]: [f32; 2]| b.min(c).min(1.0 - b - c) > -1e-5;
    let mut centres_outside = 0;
    setup.primitive(Topology::Triangles, positions, 1.0, |triangle| {
        for (x, y) in (0..256).map(|n| (n % 16, n / 16)) {
            let mask = coverage(&triangle.edges(), x, y, sample_positions(4));
            let fragment = triangle.planes.covered_fragment(x, y, 4, mask);
            assert!(mask == 0 || is_inside(fragment.centroid));
            assert!(mask != 0xf || fragment.centroid == fragment.perspective);
            centres_outside += u32::from(mask != 0 && !is_inside(fragment.perspective));
        }
    });
    assert!(centres_outside > 5);
}
