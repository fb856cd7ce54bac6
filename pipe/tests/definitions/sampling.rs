//! Views, layers, seams, taps and single texels.

use tilepipe_pipe::ir::{Lod, Sample};
use tilepipe_pipe::*;

const LINEAR: Filter = Filter::Linear;

fn texture(kind: TextureKind, side: u32, layers: u32) -> TextureDesc {
    let levels = kind.full_chain([side, side, layers]);
    TextureDesc { kind, layers, levels, ..TextureDesc::flat(Format::Rgba32f, side, side) }
}

fn view(sampler: Sampler) -> SamplerView {
    SamplerView::new(TextureId(0), sampler)
}

/// A sample of a texture whose texels hold their own column, row, layer and level.
fn place(desc: &TextureDesc, view: &SamplerView, at: [f32; 3], lod: Lod<f32>) -> [f32; 4] {
    read(desc, view, at, lod, |level, [x, y, layer]| [x, y, layer, level.into()].map(|n| n as f32))
}

fn read(
    desc: &TextureDesc,
    view: &SamplerView,
    at: [f32; 3],
    lod: Lod<f32>,
    mut texel: impl FnMut(u8, [u32; 3]) -> [f32; 4],
) -> [f32; 4] {
    let lane = |value: f32| &*Box::leak(Box::new([value]));
    let request = Sample::new(0, at.map(lane), lod.map(lane));
    let fetch = |level, at: [u32; 3]| {
        assert!((0..3).all(|axis| at[axis] < desc.level_size(level)[axis]), "{at:?}");
        texel(level, at).map(f32::to_le_bytes).concat()
    };
    fixed::sample(desc, view, &request, 0, fetch).map(f32::from_bits)
}

#[test]
fn a_view_and_a_sampler_limit_the_levels() {
    let desc = texture(TextureKind::D2, 64, 1);
    let level = |levels, lod_range, lod| {
        let sampler = Sampler { mip: Some(LINEAR), lod_range, ..Sampler::default() };
        place(&desc, &SamplerView { levels, ..view(sampler) }, [0.0; 3], Lod::Explicit(lod))[3]
    };
    assert_eq!([0.0, 1.5, 9.0].map(|lod| level([2, 4], Sampler::ANY_LOD, lod)), [2.0, 3.5, 4.0]);
    assert_eq!([0.0, 1.0, 9.0].map(|lod| level([1, 255], [128, 384], lod)), [1.5, 2.0, 2.5]);
    assert_eq!(level([200, 0], Sampler::ANY_LOD, 0.0), 6.0);
}

#[test]
fn an_array_takes_the_nearest_layer_at_every_level() {
    let desc = texture(TextureKind::D2Array, 4, 5);
    let view = view(Sampler { min: LINEAR, mip: Some(LINEAR), ..Sampler::default() });
    let layer = |r| place(&desc, &view, [0.5, 0.5, r], Lod::Explicit(2.0))[2];
    assert_eq!([-3.0, 1.49, 1.5, 99.0, f32::NAN].map(layer), [0.0, 1.0, 2.0, 4.0, 0.0]);
}

#[test]
fn a_fetch_or_a_size_outside_the_texture_is_zero() {
    let desc = texture(TextureKind::D3, 8, 4);
    let view = SamplerView { levels: [1, 2], ..view(Sampler::default()) };
    let int = |value: i32| f32::from_bits(value as u32);
    let fetch = |at: [i32; 3], level| place(&desc, &view, at.map(int), Lod::Texel(int(level)));
    assert_eq!(fetch([3, 2, 1], 0), [3.0, 2.0, 1.0, 1.0]);
    for (at, level) in [([2, 1, 0], 1), ([-1, 0, 0], 0), ([0, 0, 2], 0), ([0; 3], 2), ([0; 3], -1)]
    {
        assert_eq!(fetch(at, level), [0.0; 4]);
    }
    let size = |level| place(&desc, &view, [0.0; 3], Lod::Size(int(level))).map(f32::to_bits);
    assert_eq!([0, 1, 2].map(size), [[4, 4, 2, 2], [2, 2, 1, 2], [0, 0, 0, 2]]);
}

#[test]
fn an_offset_moves_a_fetch_before_its_bounds_are_tested() {
    let desc = texture(TextureKind::D3, 8, 4);
    let [x, y, z, level] = [9, u32::MAX, 1, 0].map(|bits| [f32::from_bits(bits)]);
    let request = Sample { offset: [-2, 4, 1], ..Sample::new(0, [&x, &y, &z], Lod::Texel(&level)) };
    let fetch = |_, [x, y, z]: [u32; 3]| [x, y, z, 0].map(u32::to_le_bytes).concat();
    assert_eq!(fixed::sample(&desc, &view(Sampler::default()), &request, 0, fetch), [7, 3, 2, 0]);
}

#[test]
fn a_seamless_cube_is_continuous_over_every_edge_and_corner() {
    let desc = TextureDesc { levels: 1, ..texture(TextureKind::Cube, 4, 6) };
    let noise = |_, [x, y, face]: [u32; 3]| [((x * 7 + y * 29 + face * 53) % 31) as f32; 4];
    let largest_jump = |seamless| {
        let view = view(Sampler { min: LINEAR, mag: LINEAR, seamless, ..Sampler::default() });
        let places = [-1.0, -0.9, -0.3, 0.4, 1.0];
        let mut largest = 0f32;
        for n in 0..125 {
            let at = [n % 5, n / 5 % 5, n / 25].map(|place| places[place]);
            // The same point, from each face that it touches.
            let sides = (0..3).filter(|&axis| f32::abs(at[axis]) == 1.0).map(|axis| {
                let mut pushed = at;
                pushed[axis] *= 1.0001;
                read(&desc, &view, pushed, Lod::Zero, noise)[0]
            });
            let sides: Vec<_> = sides.collect();
            largest =
                sides.iter().fold(largest, |largest, side| largest.max((side - sides[0]).abs()));
        }
        largest
    };
    assert!(largest_jump(true) < 0.1 && largest_jump(false) > 10.0);
}

#[test]
fn a_long_footprint_takes_taps_along_it_from_a_finer_level() {
    let desc = texture(TextureKind::D2, 256, 1);
    let sampled = |max_anisotropy, [long, short]: [f32; 2]| {
        let view = view(Sampler {
            min: LINEAR,
            mag: LINEAR,
            mip: Some(LINEAR),
            max_anisotropy,
            ..Sampler::default()
        });
        let lod = Lod::Gradients([0.0, short / 256.0, 0.0], [long / 256.0, 0.0, 0.0]);
        let mut reads = 0;
        let [x, _, _, level] = read(&desc, &view, [0.5; 3], lod, |level, [x, ..]| {
            reads += 1;
            [(x as f32 + 0.5) * f32::from(1u8 << level), 0.0, 0.0, level.into()]
        });
        assert!((x - 128.0).abs() < 0.2, "the taps are centred: {x}");
        (reads / 4, level)
    };
    assert_eq!([1, 4, 16].map(|most| sampled(most, [16.0, 2.0])), [(1, 4.0), (4, 2.0), (8, 1.0)]);
    assert_eq!([[4.0, 4.0], [4.0, 0.0]].map(|sides| sampled(16, sides)), [(1, 2.0), (4, 0.0)]);
}

#[test]
fn a_sampler_may_minify_from_zero_on() {
    let desc = texture(TextureKind::D2, 4, 1);
    let column = |switches_at_zero| {
        let mip = Some(Filter::Nearest);
        let view = view(Sampler { mag: LINEAR, mip, switches_at_zero, ..Sampler::default() });
        place(&desc, &view, [0.5; 3], Lod::Explicit(0.25))[0]
    };
    assert_eq!([false, true].map(column), [1.5, 2.0]);
}

#[test]
fn a_border_lies_beyond_the_edges() {
    let desc = TextureDesc::flat(Format::Rgba32f, 4, 4);
    let red = |wrap, filter, s| {
        let border = [8f32.to_bits(); 4];
        let sampler =
            Sampler { wrap: [wrap; 3], min: filter, mag: filter, border, ..Sampler::default() };
        read(&desc, &view(sampler), [s, 0.5, 0.0], Lod::Zero, |_, _| [0.0; 4])[0]
    };
    let along = |wrap, filter| [-9.0, -0.0625, 0.0, 0.125, 1.0, 9.0].map(|s| red(wrap, filter, s));
    assert_eq!(along(Wrap::ClampToBorder, LINEAR), [8.0, 6.0, 4.0, 0.0, 4.0, 8.0]);
    assert_eq!(along(Wrap::ClampToBorder, Filter::Nearest), [8.0, 8.0, 0.0, 0.0, 8.0, 8.0]);
    assert_eq!(along(Wrap::Clamp, LINEAR), [4.0, 4.0, 4.0, 0.0, 4.0, 4.0]);
    assert_eq!(along(Wrap::Clamp, Filter::Nearest), [0.0; 6]);
}

#[test]
fn a_border_has_the_channels_of_its_format() {
    let sampler = Sampler { border: [0.5f32.to_bits(); 4], ..Sampler::default() };
    assert_eq!(sampler.border_of(Format::Rg8), [0.5, 0.5, 0.0, 1.0]);
    assert_eq!(sampler.border_of(Format::Z24S8), [0.5, 0.0, 0.0, 1.0]);
    assert_eq!(sampler.border_of(Format::Dxt5), [0.5; 4]);
}

#[test]
fn a_samplers_bias_comes_before_its_range() {
    let desc = texture(TextureKind::D2, 64, 1);
    let level = |lod_bias| {
        let (mip, lod_range) = (Some(LINEAR), [256, 1024]);
        let sampler = Sampler { mip, lod_bias, lod_range, ..Sampler::default() };
        place(&desc, &view(sampler), [0.0; 3], Lod::Explicit(2.0))[3]
    };
    assert_eq!([-999, -128, 384, 999].map(level), [1.0, 1.5, 3.5, 4.0]);
}

#[test]
fn a_sampler_may_read_bytes_with_the_srgb_curve() {
    let sampled = |format, adds_srgb_curve| {
        let view = view(Sampler { adds_srgb_curve, ..Sampler::default() });
        let request = Sample::new(0, [&[0.5]; 2], Lod::Zero);
        fixed::sample(&TextureDesc::flat(format, 1, 1), &view, &request, 0, |_, _| [188; 4])
    };
    assert_eq!(sampled(Format::Rgba8, true), sampled(Format::Rgba8Srgb, false));
    assert_ne!(sampled(Format::Rgba8, true), sampled(Format::Rgba8, false));
    assert_eq!(sampled(Format::Rg8, true), sampled(Format::Rg8, false));
}
