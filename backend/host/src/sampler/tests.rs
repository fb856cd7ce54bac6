//! The vector paths against the definition, on seeded random textures, samplers and requests.

use std::array::from_fn;
use std::sync::Arc;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tilepipe_clif::{Row, Sample, Tap, Taps, Textures};
use tilepipe_pipe::ir::Lod;
use tilepipe_pipe::ir::WriteMask;
use tilepipe_pipe::{
    Arithmetic, Caps, Channel, CompareFunc, Filter, Format, Sampler, SamplerView, TextureDesc,
    TextureId, TextureKind, Wrap,
};
use tilepipe_simd::{InstructionSet, Job, Lanes};

use super::{Samplers, Unit};
use crate::texture::Texture;

const TEXTURES: u64 = 1500;
const REQUESTS: usize = 48;

fn pick<T: Copy>(random: &mut StdRng, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

fn texture(random: &mut StdRng) -> Texture {
    let mut formats: Vec<_> = Caps::default().formats.iter().collect();
    // Bytes have the most paths.
    formats.extend([Format::Rgba8, Format::Rgbx8].repeat(12));
    let [width, height, depth] = from_fn(|_| pick(random, &[1u32, 2, 3, 4, 8, 16, 21, 40]));
    let (kind, size) = match random.random_range(0..6) {
        0 => (TextureKind::Cube, [width, width, 6]),
        1 => (TextureKind::D3, [width, height, depth]),
        // More than eight levels.
        2 => (TextureKind::D2, [width * 128, height.min(2), 1]),
        3 => (TextureKind::D2Array, [width, height, depth.min(4)]),
        _ => (TextureKind::D2, [width, height, 1]),
    };
    let [width, height, layers] = size;
    let all_levels = width.max(height).ilog2() as u8 + 1;
    let (format, levels) = (pick(random, &formats), pick(random, &[1, all_levels]));
    let desc = TextureDesc { kind, format, width, height, layers, levels, samples: 1 };
    let texture = Texture::new(desc).unwrap();
    for image in desc.images(TextureId(0)) {
        let [width, height, _] = desc.level_size(image.level);
        for at in 0..width * height {
            // Bytes that make zeros, denormals, infinities and NaNs of both float formats.
            let special = [0, 0, 0x7c, 0x7f, 0x80, 0xfc];
            let mut bytes: [u8; 16] = random.random();
            if random.random_ratio(1, 4) {
                bytes = from_fn(|_| pick(random, &special));
            }
            texture.surface(image).set_texel([at % width, at / width], 0, &bytes);
        }
    }
    texture
}

fn view(random: &mut StdRng) -> SamplerView {
    use {Channel::*, CompareFunc::*};
    let [min, mag, mip] = from_fn(|_| pick(random, &[Filter::Nearest, Filter::Linear]));
    let funcs = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
    let wraps = pick(random, &[&Wrap::ALL[..3], &Wrap::ALL]);
    let sampler = Sampler {
        wrap: from_fn(|_| pick(random, wraps)),
        min,
        mag,
        mip: random.random_ratio(3, 4).then_some(mip),
        compare: random.random::<bool>().then_some(pick(random, &funcs)),
        lod_range: pick(random, &[Sampler::ANY_LOD, Sampler::ANY_LOD, [100, 600], [700, -20]]),
        max_anisotropy: pick(random, &[1, 1, 1, 1, 1, 2, 5, 16]),
        seamless: random.random(),
        switches_at_zero: random.random(),
        adds_srgb_curve: random.random_ratio(1, 8),
        lod_bias: pick(random, &[0, 0, -200, 333]),
        border: from_fn(|_| random.random_range(-0.2..1.2f32).to_bits()),
    };
    let swizzle = from_fn(|_| pick(random, &[Red, Green, Blue, Alpha, Zero, One]));
    let all = SamplerView::ALL_LEVELS;
    let levels = pick(random, &[all, all, [1, 2], [2, 2], [3, 0], [1, 99]]);
    SamplerView { texture: TextureId(0), levels, swizzle, sampler }
}

/// On texel centres, with special values, evenly sloped, along the axes, or scattered.
fn row(random: &mut StdRng, style: u32, axis: usize, size: u32) -> Row {
    const SPECIAL: [f32; 10] =
        [0.0, -0.0, 1.0, -1.0, 0.5, -1e-9, 1e-42, 3e30, f32::NEG_INFINITY, f32::NAN];
    let (center, spread) = (random.random_range(-2.0..2.0), pick(random, &[1e-3, 0.03, 0.3, 9.0]));
    let first = random.random_range(0..size) as f32 + pick(random, &[0.5, 0.5, 0.3]);
    let zoom = pick(random, &[1.0, 1.0, -1.0, 0.4, 0.1, 1.2]);
    Row(from_fn(|lane| match style {
        0 => (random.random_range(0..size) as f32 + 0.5) / size as f32,
        2 => center + spread * 0.01 * (lane % 2 + lane / 2 % 2 * 3 + lane / 4) as f32,
        3 => {
            let pixel = [lane % 2 + lane / 4 * 2, lane / 2 % 2][axis % 2];
            (first + pixel as f32 * zoom) / size as f32
        }
        1 if random.random_ratio(1, 3) => pick(random, &SPECIAL),
        _ => center + spread * random.random_range(-1.0..1.0f32),
    })
    .map(f32::to_bits))
}

fn compare_one<V: Lanes>(random: &mut StdRng, texture: &Arc<Texture>) {
    let (view, desc, style) = (view(random), texture.desc, random.random_range(0..5));
    let rows: [Row; 9] =
        from_fn(|index| row(random, style, index % 3, desc.level_size(0)[index % 3]));
    let rows = rows.each_ref().map(Row::floats);
    let vector = |first: usize| [rows[first], rows[first + 1], rows[first + 2]];
    let gradients = Lod::Gradients(vector(3), vector(6));
    let lods = [Lod::Zero, Lod::Implicit, Lod::Bias(rows[3]), Lod::Explicit(rows[3]), gradients];
    // Integers in and around the texture, and then two rows of levels.
    let ends = [desc.width / 2, desc.height, desc.layers, 3, 1];
    let integers =
        ends.map(|end| Row(from_fn(|_| random.random_range(0..end + 2).wrapping_sub(1))));
    let [x, y, z, levels, few_levels] = integers.each_ref().map(Row::floats);
    let level = Row([random.random_range(0..3); _]);
    let levels = pick(random, &[levels, few_levels, level.floats()]);
    let (coords, lod) = match random.random_range(0..12) {
        0 => ([x, y, z], Lod::Texel(levels)),
        1 => ([x, y, z], Lod::Size(levels)),
        _ => (vector(0), pick(random, &lods)),
    };
    let moved_axes = match desc.kind {
        _ if random.random_ratio(5, 6) => 0,
        TextureKind::Cube => 0,
        TextureKind::D2 | TextureKind::D2Array => 2,
        TextureKind::D3 => 3,
    };
    let [some, others]: [u32; 2] = random.random();
    let request = Sample {
        reference: Some(rows[2]),
        active: pick(random, &[!0, !0, some | others, some & others, 0x0f00]).into(),
        components: WriteMask(random.random_range(1..16)),
        offset: from_fn(|axis| if axis < moved_axes { pick(random, &[0, 1, -8, 7]) } else { 0 }),
        ..Sample::new(0, coords, lod)
    };
    let taps =
        [[0, 0], [1, 0], [1, 1]].map(|coords| Tap { coords, components: request.components });
    let together = Taps {
        sampler: 0,
        coords: [&[rows[0], rows[3]], &[rows[1], rows[4]]],
        taps: &taps,
        lod: pick(random, &lods[..2]),
        active: request.active as u32,
    };
    let [plain, fast] = [false, true].map(|fast_paths| {
        let mut texels = [[Row::default(); 4]; 4];
        let units = [Some(Unit::new(texture.clone(), &view, fast_paths))];
        Samplers::<V>::new(&units).sample(&request, &mut texels[0]);
        if desc.kind == TextureKind::D2 {
            Samplers::<V>::new(&units).sample_taps(&together, &mut texels[1..]);
        }
        texels
    });
    let is_float = view.window(&desc).1.format.info().arithmetic == Arithmetic::Floats;
    for lane in request.lanes() {
        for row in (0..16).filter(|row| request.components.0 >> (row % 4) & 1 != 0) {
            let [wanted, got] = [&plain, &fast].map(|all| all.as_flattened()[row].floats()[lane]);
            assert!(
                wanted.to_bits() == got.to_bits() || is_float && wanted.is_nan() && got.is_nan(),
                "{got} for {wanted} in lane {lane} of row {row}\n{desc:?}\n{view:?}\n{:?}",
                lod.map(|_| ())
            );
        }
    }
}

struct Comparison;

impl Job for Comparison {
    type Output = ();

    fn run<V: Lanes>(self) {
        for seed in 0..TEXTURES {
            let mut random = StdRng::seed_from_u64(seed);
            let texture = Arc::new(texture(&mut random));
            (0..REQUESTS).for_each(|_| compare_one::<V>(&mut random, &texture));
        }
    }
}

#[test]
fn native_lanes_give_the_definitions_bits() {
    InstructionSet::available()[1..].iter().for_each(|set| set.run(Comparison));
}

#[test]
fn portable_lanes_give_the_definitions_bits() {
    InstructionSet::PORTABLE.run(Comparison);
}
