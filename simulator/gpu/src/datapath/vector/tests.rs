//! The kernels that read textures against the plain functions, for every format and width.

use std::array::from_fn;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilepipe_isa::{LANES, Lod, Mask, Sample};
use tilepipe_pipe::{
    Channel, CompareFunc, Filter, Format, Sampler, SamplerView, TextureDesc, TextureId,
    TextureKind, Wrap,
};
use tilepipe_simd::InstructionSet;

use super::Kernels;
use crate::Texture;
use crate::datapath::texture_unit::{BoundTexture, Footprint};
use crate::datapath::transfer::Transfer;
use crate::memory::Memory;

/// The plain functions come first.
fn every_way() -> impl Iterator<Item = Kernels> {
    let sets = InstructionSet::available().iter().copied().map(Some);
    [None].into_iter().chain(sets).map(|instructions| Kernels { instructions })
}

/// A texture of noise in each format, with all its levels.
fn textures(
    kind: TextureKind,
    [width, height]: [u32; 2],
) -> impl Iterator<Item = (Memory, Texture)> {
    let (height, layers) = match kind {
        TextureKind::D2 => (height, 1),
        TextureKind::D3 | TextureKind::D2Array => (height, 2),
        TextureKind::Cube => (width, 6),
    };
    let levels = kind.full_chain([width, height, layers]);
    Format::ALL.iter().copied().map(move |format| {
        let desc = TextureDesc { kind, layers, levels, ..TextureDesc::flat(format, width, height) };
        let mut memory = Memory::new(64);
        let block = memory.insert(vec![0; Texture::bytes(&desc)].into());
        for (at, byte) in (1u32..).zip(memory.bytes_mut(block)) {
            *byte = (at.wrapping_mul(at).wrapping_mul(0x9e37_79b9) >> 24) as u8;
        }
        (memory, Texture { block, desc })
    })
}

fn samplers() -> impl Strategy<Value = Sampler> {
    let filter = || prop::sample::select(&[Filter::Nearest, Filter::Linear]);
    let wrap = prop::sample::select(&Wrap::ALL);
    let lod_range = prop_oneof![Just(Sampler::ANY_LOD), prop::array::uniform2(-300i16..1500)];
    let filters = (filter(), filter(), prop::option::of(filter()), any::<bool>());
    let anisotropy = prop::sample::select(&[1, 1, 4, 16]);
    let (bias, border) =
        (prop::sample::select(&[0, 0, -200, 333]), prop::array::uniform4(-0.2f32..1.2));
    (prop::array::uniform3(wrap), filters, lod_range, anisotropy, bias, border).prop_map(
        |(wrap, (min, mag, mip, switches_at_zero), lod_range, max_anisotropy, lod_bias, border)| {
            Sampler {
                wrap,
                min,
                mag,
                mip,
                lod_range,
                max_anisotropy,
                switches_at_zero,
                adds_srgb_curve: lod_bias > 0,
                lod_bias,
                border: border.map(f32::to_bits),
                ..Sampler::default()
            }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn samples_have_the_plain_texels_and_lines(
        size in prop::array::uniform2(1u32..40),
        sampler in samplers(),
        kind in prop::sample::select(&[TextureKind::D2, TextureKind::D2Array, TextureKind::Cube]),
        seamless in any::<bool>(),
        compare in prop::option::of(prop::sample::select(&[CompareFunc::Less, CompareFunc::GreaterEqual])),
        levels in prop_oneof![Just(SamplerView::ALL_LEVELS), prop::array::uniform2(0u8..6)],
        values in prop::collection::vec(-1.5f32..1.5, 3 * LANES),
        spread in prop::sample::select(&[0.02f32, 0.1, 1.0]),
        lod in 0..5usize,
        [some, others] in any::<[Mask; 2]>(),
        warp in prop::sample::select(&[0xff00, 0xffff_0000, Mask::MAX]),
    ) {
        let rows: [[f32; LANES]; 3] = from_fn(|row| from_fn(|lane| values[row * LANES + lane] * spread));
        let [s, t, extra] = rows.each_ref();
        let gradients = Lod::Gradients([extra, s, s], [t, extra, s]);
        let lod = [Lod::Zero, Lod::Implicit, Lod::Bias(extra), Lod::Explicit(extra), gradients][lod];
        let (active, reference) = (some | others | 0xffff << 24, compare.map(|_| t));
        let request = Sample { active, reference, ..Sample::new(0, [s, t, extra], lod) };
        let sampler = Sampler { compare, seamless, ..sampler };
        let swizzle = [Channel::Green, Channel::Red, Channel::Blue, Channel::Alpha];
        let view = SamplerView { texture: TextureId(0), levels, swizzle, sampler };
        for (mut memory, texture) in textures(kind, size) {
            let bound = BoundTexture::new(texture, view, &mut memory);
            let mut results = every_way().map(|kernels| {
                let (mut out, mut read, mut lines) = ([[0.0; LANES]; 4], Footprint::default(), Vec::new());
                bound.sample(memory.bytes(texture.block), &request, &mut out, Some(&mut read), kernels);
                // Any NaN that a filter makes stands for another.
                let is_mixed = texture.desc.format.info().is_filterable;
                let bits = |value: f32| if is_mixed && value.is_nan() { f32::NAN } else { value }.to_bits();
                let texels = request.lanes().map(|lane| out.map(|channel| bits(channel[lane])));
                (texels.collect::<Vec<_>>(), read.collect(warp, &mut lines, kernels), read.further_taps(warp), lines)
            });
            let plain = results.next().unwrap();
            prop_assert!(results.all(|result| result == plain), "{:?}", texture.desc);
        }
    }

    #[test]
    fn a_level_is_the_plain_one(
        kind in prop::sample::select(&TextureKind::ALL),
        size in (2u32..50, 1u32..7),
    ) {
        for (mut memory, texture) in textures(kind, size.into()) {
            if texture.desc.format.is_compressed() {
                continue;
            }
            let noise = memory.bytes(texture.block).to_vec();
            let mut results = every_way().map(|kernels| {
                memory.bytes_mut(texture.block).copy_from_slice(&noise);
                Transfer::Downsample(texture, 1).run(&mut memory, kernels);
                memory.bytes(texture.block).to_vec()
            });
            let plain = results.next().unwrap();
            prop_assert!(results.all(|result| result == plain), "{:?}", texture.desc);
        }
    }
}
