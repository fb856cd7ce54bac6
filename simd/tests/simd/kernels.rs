//! Each shared kernel against its definition in `pipe::fixed`.

use std::array::from_fn;

use rand::Rng;
use rand::rngs::StdRng;
use tilepipe_pipe::fixed::{self, Edge, Plane, Planes};
use tilepipe_pipe::ir::Interpolation;
use tilepipe_pipe::{
    Arithmetic, Blend, BlendEquation, BlendFactor, BlendOp, CompareFunc, Format, FormatSet,
    TextureDesc,
};
use tilepipe_simd::Lanes;
use tilepipe_simd::kernels::average::{box_filter, mean};
use tilepipe_simd::kernels::blend::{Merge, to_bytes};
use tilepipe_simd::kernels::coverage::{TileEdge, outside};
use tilepipe_simd::kernels::depth::DepthTest;
use tilepipe_simd::kernels::filter::{Bytes, Texels};
use tilepipe_simd::kernels::interpolate::{Barycentrics, centers, varying};
use tilepipe_simd::kernels::{etc1, s3tc};

use crate::{all, at_every_width, canonical, float, floats, pick, words};

pub fn compare_func(random: &mut StdRng) -> CompareFunc {
    use CompareFunc::*;
    pick(random, &[Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always])
}

pub fn format_that(random: &mut StdRng, test: fn(Format) -> bool) -> Format {
    pick(random, &FormatSet::of(test).iter().collect::<Vec<_>>())
}

pub fn equation(random: &mut StdRng) -> BlendEquation {
    use {BlendFactor::*, BlendOp::*};
    #[rustfmt::skip]
    let factors = [
        Zero, One, SrcAlpha, OneMinusSrcAlpha, ConstantColor, OneMinusConstantColor, ConstantAlpha,
        OneMinusConstantAlpha, SrcColor, OneMinusSrcColor, DstColor, OneMinusDstColor, DstAlpha,
        OneMinusDstAlpha, SrcAlphaSaturate,
    ];
    // The first eight factors have a path of their own.
    let (factors, ops): (&[_], &[_]) = match random.random() {
        true => (&factors[..8], &[Add]),
        false => (&factors, &[Add, Subtract, ReverseSubtract, Min, Max]),
    };
    BlendEquation { op: pick(random, ops), src: pick(random, factors), dst: pick(random, factors) }
}

pub fn floats_in<V: Lanes, const N: usize>(vectors: [V; N], lane: usize) -> [f32; N] {
    vectors.map(|vector| f32::from_bits(vector.lanes()[lane]))
}

at_every_width! {
    fn etc1_texels_are_the_plain_ones<V>(random) {
        let block @ [colors, selectors] = [words::<V>(random), words::<V>(random)];
        let at @ [x, y] = [(); 2].map(|()| V::from_fn(|_| random.random_range(0..64)));
        for (lane, texel) in all(etc1::texels(block, at)).into_iter().enumerate() {
            let bytes = [colors, selectors].map(|word| all(word)[lane].to_le_bytes());
            let plain = Format::Etc1.decode_image(bytes.as_flattened(), 4, 4);
            let place = (all(y)[lane] % 4 * 4 + all(x)[lane] % 4) as usize;
            assert_eq!(texel.to_le_bytes(), plain[4 * place..][..4], "{bytes:?}");
        }
    }

    fn s3tc_texels_are_the_plain_ones<V>(random) {
        let [first, second] = [(); 2].map(|()| [words::<V>(random), words::<V>(random)]);
        let place = s3tc::place([(); 2].map(|()| V::from_fn(|_| random.random_range(0..64))));
        let with_alpha = |alphas: V| s3tc::colors(second, place, false) & V::splat(0xff_ffff) | alphas.shl(24);
        for (format, texels) in [
            (Format::Dxt1Rgba, s3tc::colors(first, place, true)),
            (Format::Dxt3, with_alpha(s3tc::explicit_alphas(first, place))),
            (Format::Dxt5, with_alpha(s3tc::mixed_alphas(first, place))),
        ] {
            for (lane, texel) in all(texels).into_iter().enumerate() {
                let bytes = [first[0], first[1], second[0], second[1]].map(|word| all(word)[lane].to_le_bytes());
                let plain = format.decode_image(bytes.as_flattened(), 4, 4);
                assert_eq!(texel.to_le_bytes(), plain[4 * all(place)[lane] as usize..][..4], "{bytes:?}");
            }
        }
    }

    fn merging_is_blend_write<V>(random) {
        let format = format_that(random, |format| {
            format.info().is_renderable && format.info().arithmetic == Arithmetic::Bytes
        });
        let bits = format.color_bits();
        let equations = random.random_ratio(3, 4).then(|| from_fn(|_| equation(random)));
        let color_mask = if random.random() { 0xf } else { random.random_range(0..16) };
        let (blend, constant) = (Blend { equations, color_mask }, from_fn(|_| float(random)));
        let (colors, stored) = (from_fn(|_| floats::<V>(random)), words::<V>(random));
        let ignored = if bits[3] == 0 { 0xff << 24 } else { 0 };
        let unpacked = |texel: [u8; 4]| u32::from_le_bytes(format.unpack8(&texel));
        let before = V::from_fn(|lane| unpacked(stored.lanes()[lane].to_le_bytes()) & !ignored);
        let after = Merge::new(&blend, constant, bits).apply(to_bytes(colors), before);
        for lane in 0..V::COUNT {
            let mut texel = stored.lanes()[lane].to_le_bytes();
            blend.write(format, floats_in(colors, lane), constant, &mut texel);
            assert_eq!(after.lanes()[lane] | ignored, unpacked(texel), "{format:?} {blend:?}");
        }
    }

    fn channels_of_any_width_round_to_nearest<V>(random) {
        let (bits, colors) = (from_fn(|_| random.random_range(1..=8)), words::<V>(random));
        let merged = Merge::new(&Blend::default(), [0.0; 4], bits).apply(colors, V::zero());
        for (color, merged) in all(colors).into_iter().zip(all(merged)) {
            let wanted = from_fn(|channel| {
                let largest = f64::from((1 << bits[channel]) - 1);
                let stored = (f64::from(color.to_le_bytes()[channel]) / 255.0 * largest).round();
                (stored / largest * 255.0).round() as u8
            });
            assert_eq!(merged.to_le_bytes(), wanted, "{bits:?}");
        }
    }

    fn the_depth_test_quantizes_and_compares<V>(random) {
        let (func, format) = (compare_func(random), format_that(random, |format| format.depth_bits() != 0));
        let depths = floats::<V>(random);
        let wanted = |lane| format.quantize_depth(floats_in([depths], lane)[0]);
        let stored = V::from_fn(|lane| wanted(lane) ^ pick(random, &[0, 1, format.depth_field().largest()]));
        let (incoming, passes) = DepthTest::new(func, format).apply(depths, stored);
        for lane in 0..V::COUNT {
            assert_eq!(incoming.lanes()[lane], wanted(lane));
            let passed = passes.bits() >> lane & 1 != 0;
            assert_eq!(passed, func.passes(wanted(lane), stored.lanes()[lane]));
        }
    }

    fn edges_cover_what_the_definition_does<V>(random) {
        let origin: [u32; 2] = from_fn(|_| random.random_range(0..8000));
        let sample = pick(random, &[fixed::sample_positions(1), fixed::sample_positions(4)].concat());
        // Some ends lie on samples, where the fill rule decides.
        let (reach, step) = pick(random, &[(8, 256), (1 << 14, 1), (1 << 20, 1)]);
        let [from, to] = from_fn(|_| from_fn(|axis| {
            origin[axis] as i32 * 256 + sample[axis] + random.random_range(-reach..reach) * step
        }));
        let (edge, side) = (Edge::new(from, to), pick(random, &[4, 64]));
        let pixels = from_fn(|_| V::from_fn(|_| random.random_range(0..side)));
        let tile_edge = TileEdge::new(edge, origin, sample);
        let (values, beyond) = (tile_edge.at(pixels), outside(pixels[0], [1, 2]).bits());
        for lane in 0..V::COUNT {
            let [x, y] = pixels.map(|along| along.lanes()[lane]);
            let covered = fixed::coverage(&[edge; 3], origin[0] + x, origin[1] + y, &[sample]);
            let value = values.lanes()[lane] as i32;
            assert_eq!(value >= 0, covered == 1);
            assert!((tile_edge.least([63; 2])..=tile_edge.greatest([63; 2])).contains(&value));
            assert_eq!(beyond >> lane & 1 == 0, (1..=2).contains(&x));
        }
    }

    fn varyings_are_those_of_the_fragment<V>(random) {
        let [inverse_w, second, third] =
            from_fn(|_| Plane { base: float(random), dx: float(random), dy: float(random) });
        let origin = from_fn(|_| random.random_range(0.0..4000.0));
        let planes = Planes { origin, inverse_w, weights: [second, third], ..Planes::default() };
        let pixels = from_fn(|_| V::from_fn(|_| random.random_range(0..4000)));
        let corners = from_fn(|_| floats::<V>(random));
        let values = varying(corners, Barycentrics::new(&planes).perspective(pixels.map(centers)));
        for lane in 0..V::COUNT {
            let fragment = planes.fragment(pixels[0].lanes()[lane], pixels[1].lanes()[lane]);
            let corners = corners.map(|corner| corner.lanes()[lane]);
            let wanted = fragment.varying(Interpolation::Perspective, corners);
            assert_eq!(canonical(values.lanes()[lane]), canonical(wanted));
        }
    }

    fn means_are_resolves_and_mipmaps<V>(random) {
        let vectors: [V; 4] = from_fn(|_| words(random));
        let (format, mut texel) = (Format::Rgba8, [0; 4]);
        let desc = TextureDesc { levels: 2, ..TextureDesc::flat(format, 2 * V::COUNT as u32, 2) };
        let (image, [a, b, c, d]) = (vectors.map(all).concat(), vectors);
        for lane in 0..V::COUNT {
            let samples = vectors.map(|sample| sample.lanes()[lane].to_le_bytes());
            fixed::copy_pixel(format, samples.as_flattened(), format, &mut texel);
            assert_eq!(mean(vectors).lanes()[lane].to_le_bytes(), texel);
            let fetch = |[x, y, _]: [u32; 3]| image[(y * desc.width + x) as usize].to_le_bytes();
            fixed::downsample(&desc, 1, [lane as u32, 0, 0], fetch, &mut texel);
            assert_eq!(box_filter([[a, b], [c, d]]).lanes()[lane].to_le_bytes(), texel);
            let square = [0, desc.width as usize].map(|row| {
                [0, 1].map(|column| Bytes::new(V::splat(image[row + 2 * lane + column])))
            });
            assert_eq!(Bytes::bilinear(square, [V::int(128); 2]).rounded().first().to_le_bytes(), texel);
        }
    }
}
