//! The kernels for floats and integers, against the format table's definitions.

use std::array::from_fn;

use bytemuck::cast;
use rand::Rng;
use rand::rngs::StdRng;
use tilepipe_pipe::{Arithmetic, Blend, Format};
use tilepipe_simd::kernels::packing::Packing;
use tilepipe_simd::kernels::srgb;
use tilepipe_simd::kernels::wide_blend::WideMerge;
use tilepipe_simd::{Lanes, Portable8};

use crate::kernels::{equation, floats_in, format_that};
use crate::{at_every_width, canonical, float, floats, pick, words};

fn wide_format(random: &mut StdRng) -> Format {
    format_that(random, |format| {
        format.is_color()
            && !format.is_compressed()
            && format.info().arithmetic != Arithmetic::Bytes
    })
}

/// Colours, any bits, or values on and beside the ties between two half floats.
fn channel<V: Lanes>(random: &mut StdRng) -> V {
    match random.random_range(0..3) {
        0 => floats(random),
        1 => words(random),
        _ => V::from_fn(|_| {
            let tie =
                random.random_range(100 << 11..145 << 11) << 12 & pick(random, &[!0, !0 << 18]);
            tie + random.random_range(0..3u32) - 1
        }),
    }
}

fn texel<V: Lanes>(words: [V; 4], lane: usize) -> [u8; 16] {
    cast(words.map(|word| word.lanes()[lane]))
}

at_every_width! {
    fn unpacking_gives_what_a_shader_reads<V>(random) {
        let (format, stored) = (wide_format(random), from_fn(|_| words::<V>(random)));
        let colors = Packing::of(format).unwrap().unpack(&stored);
        let seen = |value: f32| if format.is_float() { canonical(value.to_bits()) } else { value.to_bits() };
        for lane in 0..V::COUNT {
            let wanted = format.unpack(&texel(stored, lane));
            assert_eq!(floats_in(colors, lane).map(seen), wanted.map(seen), "{format:?}");
        }
    }

    fn wide_merging_is_blend_write<V>(random) {
        let format = wide_format(random);
        let equations = random.random::<bool>().then(|| from_fn(|_| equation(random)));
        let color_mask = if random.random() { 0xf } else { random.random_range(0..16) };
        let (blend, constant) = (Blend { equations, color_mask }, from_fn(|_| float(random)));
        let (colors, before) = (from_fn(|_| channel::<V>(random)), from_fn(|_| words::<V>(random)));
        let after = WideMerge::new(&blend, constant, format).unwrap().apply(colors, &before);
        let used = |texel| u128::from_le_bytes(texel) & format.info().used_bits();
        for lane in 0..V::COUNT {
            let (color, mut wanted) = (floats_in(colors, lane), texel(before, lane));
            blend.write(format, color, constant, &mut wanted);
            assert_eq!(used(texel(after, lane)), used(wanted), "{format:?} {blend:?} {color:?}");
        }
    }
}

#[test]
fn light_becomes_the_next_srgb_byte_where_the_definition_says() {
    let plain = |bits: u32| {
        let mut texel = [0; 4];
        Format::Rgba8Srgb.pack([f32::from_bits(bits); 4], &mut texel);
        u32::from(texel[0])
    };
    for byte in 1..=255 {
        let [mut darker, mut first] = [0, 1f32.to_bits()];
        while darker + 1 < first {
            let middle = darker.midpoint(first);
            *if plain(middle) < byte { &mut darker } else { &mut first } = middle;
        }
        let vector = |bits| srgb::from_light(Portable8::splat(bits)).first();
        assert_eq!([darker, first].map(vector), [byte - 1, byte]);
    }
}
