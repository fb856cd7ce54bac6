//! The definitions against independent arithmetic and the properties that OpenGL asks for.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilepipe_ir::Interpolation;

use tilepipe_ir::{Lod, Sample};

use super::number::from_unorm8;
use super::*;
use crate::*;

const SIZE: u32 = 16;

fn triangles(
    topology: Topology,
    positions: [[f32; 4]; 3],
    size: f32,
    samples: u8,
) -> Vec<Triangle> {
    let viewport = Viewport { width: SIZE, height: SIZE, far: 1.0, ..Viewport::default() };
    let rasterizer = Rasterizer { line_width: size, ..Rasterizer::default() };
    let bounds = Rect { x: 0, y: 0, width: SIZE, height: SIZE };
    let mut triangles = Vec::new();
    let setup = Setup::new(&viewport, &rasterizer, bounds, 24, samples);
    setup.primitive(topology, positions, size, |triangle| triangles.push(triangle));
    triangles
}

/// Each covered `(x, y, sample)`, as often as it is covered.
fn covered(triangles: &[Triangle], samples: u8) -> Vec<(u32, u32, u8)> {
    let mut covered = Vec::new();
    for triangle in triangles {
        let Rect { x, y, width, height } = triangle.bounds;
        for (x, y) in (x..x + width).flat_map(|x| (y..y + height).map(move |y| (x, y))) {
            let mask = coverage(&triangle.edges(), x, y, sample_positions(samples));
            covered.extend((0..samples).filter(|i| mask >> i & 1 != 0).map(|i| (x, y, i)));
        }
    }
    covered.sort_unstable();
    covered
}

fn window(x: f32, y: f32) -> [f32; 4] {
    [x * 2.0 / SIZE as f32 - 1.0, y * 2.0 / SIZE as f32 - 1.0, 0.0, 1.0]
}

fn line(from: [f32; 2], to: [f32; 2], width: f32) -> Vec<(u32, u32)> {
    let (from, to) = (window(from[0], from[1]), window(to[0], to[1]));
    let covered = covered(&triangles(Topology::Lines, [from, to, to], width, 1), 1);
    covered.into_iter().map(|(x, y, _)| (x, y)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_fan_covers_each_sample_once(
        hub in (0u8..32, 0u8..32), reach in 1.0f32..1e5, multisampled: bool,
    ) {
        let samples = if multisampled { 4 } else { 1 };
        let hub = window(f32::from(hub.0) / 2.0, f32::from(hub.1) / 2.0);
        let rim = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, y]| [x * reach, y * reach, 0.0, 1.0]);
        let fan: Vec<_> = (0..4)
            .flat_map(|i| triangles(Topology::Triangles, [hub, rim[i], rim[(i + 1) % 4]], 1.0, samples))
            .collect();
        let covered = covered(&fan, samples);
        prop_assert_eq!(covered.len(), (SIZE * SIZE) as usize * usize::from(samples));
        prop_assert_eq!(covered.iter().collect::<BTreeSet<_>>().len(), covered.len());
    }

    #[test]
    fn any_bits_stay_within_the_target(bits: [[u32; 4]; 3], size: f32, kind in 0usize..3) {
        let topology = [Topology::Points, Topology::Lines, Topology::Triangles][kind];
        let positions = topology.primitive(0, 3).map(|i| bits[i as usize].map(f32::from_bits));
        for (x, y, _) in covered(&triangles(topology, positions, size, 1), 1) {
            prop_assert!(x < SIZE && y < SIZE);
        }
    }

    #[test]
    fn lines_take_the_diamonds_that_they_leave(ends in [(40i32..470, 40i32..470), (40i32..470, 40i32..470)]) {
        let [a, b] = ends.map(|(x, y)| [x as f32 / 32.0, y as f32 / 32.0]);
        // How far inside a pixel's diamond the line is, `t` of the way along.
        let depth = |(x, y): (u32, u32), t: f32| {
            0.5 - (a[0] + (b[0] - a[0]) * t - x as f32 - 0.5).abs()
                - (a[1] + (b[1] - a[1]) * t - y as f32 - 0.5).abs()
        };
        let drawn = line(a, b, 1.0);
        for pixel in (0..SIZE).flat_map(|x| (0..SIZE).map(move |y| (x, y))) {
            let deepest = (0..=400).map(|i| depth(pixel, i as f32 / 400.0)).fold(f32::MIN, f32::max);
            if deepest < -0.05 || depth(pixel, 1.0) > 0.01 {
                prop_assert!(!drawn.contains(&pixel), "{pixel:?} is drawn");
            } else if deepest > 0.01 && depth(pixel, 1.0) < -0.01 {
                prop_assert!(drawn.contains(&pixel), "{pixel:?} is missing");
            }
        }
    }
}

#[test]
fn wide_lines_and_points_have_their_size() {
    assert_eq!(line([1.5, 4.5], [3.5, 4.5], 3.0), [(1, 3), (1, 4), (1, 5), (2, 3), (2, 4), (2, 5)]);
    let point = triangles(Topology::Points, [window(4.0, 4.0); 3], 2.0, 1);
    assert_eq!(covered(&point, 1), [(3, 3, 0), (3, 4, 0), (4, 3, 0), (4, 4, 0)]);
    assert_eq!(point[0].planes.fragment(3, 4).point_coord, [0.25, 0.25]);
}

#[test]
fn clipped_triangles_interpolate_their_own_vertices() {
    let positions = [[-2.0, -2.0, 0.0, 2.0], [4.0, -4.0, 1.0, 4.0], [0.0, 3.0, -4.0, -1.0]];
    let pieces = triangles(Topology::Triangles, positions, 1.0, 1);
    assert_eq!(pieces.len(), 2);
    for piece in pieces {
        for (x, y, _) in covered(&[piece], 1) {
            let fragment = piece.planes.fragment(x, y);
            let [clip_x, w] = [0, 3].map(|i| {
                let values = positions.map(|position| position[i].to_bits());
                f32::from_bits(fragment.varying(Interpolation::Perspective, values))
            });
            assert!((clip_x / w - window(x as f32 + 0.5, 0.0)[0]).abs() < 1e-3);
            assert!((w * fragment.position[3] - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn narrow_texels_survive_the_trip_through_floats() {
    for format in [Format::Rgb565, Format::Rgba4444, Format::Rgba5551, Format::Rg8, Format::Z16] {
        for texel in (0..=u16::MAX).map(u16::to_le_bytes) {
            let mut back = [0; 2];
            format.pack(format.unpack(&texel), &mut back);
            assert_eq!(back, texel, "{format:?}");
        }
    }
}

#[test]
fn byte_blending_rounds_each_product_to_nearest() {
    let modulate =
        BlendEquation { op: BlendOp::Add, src: BlendFactor::DstColor, dst: BlendFactor::Zero };
    let blend = Blend { equations: Some([modulate; 2]), color_mask: 1 };
    for (src, dst) in (0..=255).flat_map(|src| (0..=255).map(move |dst| (src, dst))) {
        let mut texel = [dst; 4];
        blend.write(Format::Rgba8, [from_unorm8(src); 4], [0.0; 4], &mut texel);
        let product = (f64::from(src) * f64::from(dst) / 255.0).round() as u8;
        assert_eq!(texel, [product, dst, dst, dst]);
    }
}

#[test]
fn the_level_of_detail_is_within_a_hundredth_of_a_level() {
    for footprint in (1..20_000).map(|step| step as f32 / 97.0) {
        let error = lod::half_log2(footprint) as f32 / 256.0 - footprint.log2() / 2.0;
        assert!(error.abs() < 0.01, "{footprint}: {error}");
    }
}

/// The red of a sample in the middle row, `offset` texels to the right of `s`.
fn red_at<Bytes: AsRef<[u8]>>(
    desc: &TextureDesc,
    view: &SamplerView,
    s: f32,
    lod: f32,
    offset: i8,
    fetch: impl FnMut(u8, [u32; 3]) -> Bytes,
) -> u8 {
    let (s, lod) = ([s], [lod]);
    let request = Sample::new(0, [&s, &[0.5]], Lod::Explicit(&lod));
    let texel = sample(desc, view, &Sample { offset: [offset, 0, 0], ..request }, 0, fetch);
    to_unorm8(f32::from_bits(texel[0]))
}

#[test]
fn an_offset_counts_texels_of_the_level_that_is_read() {
    let desc = TextureDesc { levels: 2, ..TextureDesc::flat(Format::R8, 8, 1) };
    let sampler = Sampler { mip: Some(Filter::Nearest), ..Sampler::default() };
    let view = SamplerView::new(TextureId(0), sampler);
    let column = |lod, offset| red_at(&desc, &view, 0.3, lod, offset, |_, [x, ..]| [x as u8]);
    assert_eq!([0, 1, -3].map(|offset| column(0.0, offset)), [2, 3, 7]);
    assert_eq!([0, 1, -3].map(|offset| column(1.0, offset)), [1, 2, 2]);
}

#[test]
fn sampling_wraps_and_mixes_texels_and_levels() {
    let desc = TextureDesc { levels: 2, ..TextureDesc::flat(Format::R8, 2, 1) };
    let levels: [&[u8]; 2] = [&[0, 255], &[51]];
    let red = |wrap, s, lod| {
        let linear = Filter::Linear;
        let sampler = Sampler {
            wrap: [wrap; 3],
            min: linear,
            mag: linear,
            mip: Some(linear),
            ..Sampler::default()
        };
        let view = SamplerView::new(TextureId(0), sampler);
        let fetch = |level: u8, [x, ..]: [u32; 3]| &levels[usize::from(level)][x as usize..];
        red_at(&desc, &view, s, lod, 0, fetch)
    };
    assert_eq!(red(Wrap::ClampToEdge, 7.0, 0.0), 255);
    assert_eq!(red(Wrap::Repeat, -0.875, 0.0), 64);
    assert_eq!(red(Wrap::MirroredRepeat, 1.375, 0.0), 191);
    assert_eq!(red(Wrap::Repeat, 0.75, 0.5), 153);
    assert_eq!(red(Wrap::ClampToEdge, f32::NAN, f32::NAN), 0);
}

#[test]
fn a_nearest_filter_takes_texel_n_at_n_over_the_size() {
    for size in [3, 7, 200, 240, 255] {
        let desc = TextureDesc::flat(Format::R8, size, 1);
        let texel = |wrap, s| {
            let nearest = Filter::Nearest;
            let sampler =
                Sampler { wrap: [wrap; 3], min: nearest, mag: nearest, ..Sampler::default() };
            let view = SamplerView::new(TextureId(0), sampler);
            let fetch = |_, [x, ..]: [u32; 3]| [x as u8];
            u32::from(red_at(&desc, &view, s, 0.0, 0, fetch))
        };
        for n in 0..size {
            let edge = n as f32 / size as f32;
            for s in [edge, edge - 1e-7, edge + 3.0, edge - 1.0] {
                assert_eq!(texel(Wrap::Repeat, s), n, "{s} of {size}");
            }
            assert_eq!(texel(Wrap::ClampToEdge, edge + 0.99 / size as f32), n);
        }
        assert_eq!(texel(Wrap::ClampToEdge, 1.0), size - 1);
    }
}

#[test]
fn a_linear_magnifier_holds_for_half_a_level_before_a_nearest_mipmap_filter() {
    let desc = TextureDesc { levels: 2, ..TextureDesc::flat(Format::R8, 2, 1) };
    let levels: [&[u8]; 2] = [&[0, 200], &[50]];
    let red = |mip, lod| {
        let sampler =
            Sampler { min: Filter::Nearest, mag: Filter::Linear, mip, ..Sampler::default() };
        let view = SamplerView::new(TextureId(0), sampler);
        let fetch = |level: u8, [x, ..]: [u32; 3]| &levels[usize::from(level)][x as usize..];
        red_at(&desc, &view, 0.375, lod, 0, fetch)
    };
    assert_eq!([0.25, 0.5, 0.6].map(|lod| red(Some(Filter::Linear), lod)), [50, 50, 30]);
    assert_eq!([0.0, 0.25].map(|lod| red(None, lod)), [50, 0]);
}

#[test]
fn even_levels_are_box_filtered() {
    let desc = TextureDesc { levels: 2, ..TextureDesc::flat(Format::R8, 2, 2) };
    let (texels, mut texel) = ([10, 20, 31, 41], [0]);
    downsample(&desc, 1, [0; 3], |[x, y, _]| &texels[(2 * y + x) as usize..], &mut texel);
    assert_eq!(texel, [26]);
}

#[test]
fn fetches_outside_their_bytes_have_stated_values() {
    let format =
        VertexFormat { component: ComponentType::I8, count: 2, normalized: true, integer: false };
    let fetch =
        |element| fetch_attribute(format, &[0, 127, 128, 5], 1, 2, element).map(f32::from_bits);
    assert_eq!(fetch(0), [1.0, -1.0, 0.0, 1.0]);
    assert_eq!(fetch(1), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!([0, 1].map(|at| fetch_index(IndexType::U16, &[1, 2, 3], at)), [0x201, 0]);
}
