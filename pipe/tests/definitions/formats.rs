//! Each row of the format table against bytes worked out from the OpenGL specifications.

use tilepipe_pipe::ir::{Lod, Sample};
use tilepipe_pipe::*;

const fn integers(values: [i32; 4]) -> [f32; 4] {
    let [r, g, b, a] = values;
    [
        f32::from_bits(r as u32),
        f32::from_bits(g as u32),
        f32::from_bits(b as u32),
        f32::from_bits(a as u32),
    ]
}

/// A texel of each format, and what a shader reads from it.
#[rustfmt::skip]
const KNOWN: &[(Format, &[u8], [f32; 4])] = &[
    (Format::Rgba8, &[255, 0, 51, 102], [1.0, 0.0, 0.2, 0.4]),
    (Format::Rgbx8, &[0, 255, 51, 255], [0.0, 1.0, 0.2, 1.0]),
    (Format::Rgb565, &[0xa0, 0xfa], [1.0, 1.0 / 3.0, 0.0, 1.0]),
    (Format::Rgba4444, &[0x36, 0xf0], [1.0, 0.0, 0.2, 0.4]),
    (Format::Rgba5551, &[0x3e, 0xf8], [1.0, 0.0, 1.0, 0.0]),
    (Format::R8, &[51], [0.2, 0.0, 0.0, 1.0]),
    (Format::Rg8, &[51, 102], [0.2, 0.4, 0.0, 1.0]),
    (Format::Rgba16f, &[0, 0x3c, 0, 0xc0, 0, 0x38, 0, 0], [1.0, -2.0, 0.5, 0.0]),
    (Format::Rgba32f, &[0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0, 0, 0, 0, 0x3f, 0, 0, 0, 0], [1.0, -2.0, 0.5, 0.0]),
    (Format::Z16, &[0x33, 0x33], [0.2, 0.0, 0.0, 1.0]),
    (Format::Z24x8, &[0, 0x33, 0x33, 0x33], [0.2, 0.0, 0.0, 1.0]),
    (Format::Z24S8, &[0, 0x66, 0x66, 0x66], [0.4, 0.0, 0.0, 1.0]),
    (Format::S8, &[51], [0.2, 0.0, 0.0, 1.0]),
    (Format::Rgba8Srgb, &[188, 10, 255, 51], [0.502_886_5, 0.003_035_27, 1.0, 0.2]),
    (Format::Rgba8Snorm, &[127, 0x81, 0, 1], [1.0, -1.0, 0.0, 1.0 / 127.0]),
    (Format::Rgba8ui, &[1, 2, 3, 255], integers([1, 2, 3, 255])),
    (Format::Rg16i, &[0xfe, 0xff, 0, 1], integers([-2, 256, 0, 1])),
    (Format::Rgb10A2, &[0xff, 0x03, 0x50, 0x95], [1.0, 0.0, 1.0 / 3.0, 2.0 / 3.0]),
    (Format::Rg11fB10f, &[0xc0, 0x03, 0x21, 0x70], [1.0, 3.0, 0.5, 1.0]),
    (Format::R16f, &[0, 0xc0], [-2.0, 0.0, 0.0, 1.0]),
    (Format::Z32fS8, &[0, 0, 0, 0, 0, 0, 0x80, 0x3e], [0.25, 0.0, 0.0, 1.0]),
    (Format::Etc1, &[0x3e, 0x3e, 0x3e, 0x1c, 0, 0, 0, 0], [53.0 / 255.0, 53.0 / 255.0, 53.0 / 255.0, 1.0]),
    (Format::R8Snorm, &[0x81], [-1.0, 0.0, 0.0, 1.0]),
    (Format::Rg8Snorm, &[0x7f, 0x81], [1.0, -1.0, 0.0, 1.0]),
    (Format::R16, &[0x33, 0x33], [0.2, 0.0, 0.0, 1.0]),
    (Format::Rg16, &[0x33, 0x33, 0x66, 0x66], [0.2, 0.4, 0.0, 1.0]),
    (Format::R16Snorm, &[1, 0x80], [-1.0, 0.0, 0.0, 1.0]),
    (Format::Rg16Snorm, &[0xff, 0x7f, 1, 0x80], [1.0, -1.0, 0.0, 1.0]),
    (Format::Rg16f, &[0, 0x3c, 0, 0xc0], [1.0, -2.0, 0.0, 1.0]),
    (Format::R32f, &[0, 0, 0, 0xc0], [-2.0, 0.0, 0.0, 1.0]),
    (Format::Rg32f, &[0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0], [1.0, -2.0, 0.0, 1.0]),
    (Format::Rgbx16f, &[0, 0x3c, 0, 0xc0, 0, 0x38, 0xff, 0xff], [1.0, -2.0, 0.5, 1.0]),
    (Format::Rgba16, &[255, 255, 0, 0, 51, 51, 0, 0], [1.0, 0.0, 0.2, 0.0]),
    (Format::Rgbx16, &[255, 255, 0, 0, 51, 51, 255, 255], [1.0, 0.0, 0.2, 1.0]),
    (Format::Rgba16Snorm, &[0xff, 0x7f, 1, 0x80, 0, 0, 1, 0x80], [1.0, -1.0, 0.0, -1.0]),
    (Format::Rgbx32f, &[0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0, 0, 0, 0, 0x3f, 255, 255, 255, 255], [1.0, -2.0, 0.5, 1.0]),
    (Format::Rgbx8Srgb, &[188, 10, 255, 255], [0.502_886_5, 0.003_035_27, 1.0, 1.0]),
    (Format::R8i, &[0xfe], integers([-2, 0, 0, 1])),
    (Format::Rg8i, &[0xfe, 3], integers([-2, 3, 0, 1])),
    (Format::Rgba8i, &[0xfe, 3, 0xfc, 5], integers([-2, 3, -4, 5])),
    (Format::R16i, &[0xfe, 0xff], integers([-2, 0, 0, 1])),
    (Format::Rgba16i, &[0xfe, 0xff, 3, 0, 0xfc, 0xff, 5, 0], integers([-2, 3, -4, 5])),
    (Format::R32i, &[0xfe, 0xff, 0xff, 0xff], integers([-2, 0, 0, 1])),
    (Format::Rg32i, &[0xfe, 0xff, 0xff, 0xff, 3, 0, 0, 0], integers([-2, 3, 0, 1])),
    (Format::Rgba32i, &[0xfe, 0xff, 0xff, 0xff, 3, 0, 0, 0, 0xfc, 0xff, 0xff, 0xff, 5, 0, 0, 0], integers([-2, 3, -4, 5])),
    (Format::R8ui, &[0xc8], integers([200, 0, 0, 1])),
    (Format::Rg8ui, &[0xc8, 3], integers([200, 3, 0, 1])),
    (Format::R16ui, &[0xc8, 0], integers([200, 0, 0, 1])),
    (Format::Rg16ui, &[0xc8, 0, 3, 0], integers([200, 3, 0, 1])),
    (Format::Rgba16ui, &[0xc8, 0, 3, 0, 4, 0, 5, 0], integers([200, 3, 4, 5])),
    (Format::R32ui, &[0xc8, 0, 0, 0], integers([200, 0, 0, 1])),
    (Format::Rg32ui, &[0xc8, 0, 0, 0, 3, 0, 0, 0], integers([200, 3, 0, 1])),
    (Format::Rgba32ui, &[0xc8, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0, 5, 0, 0, 0], integers([200, 3, 4, 5])),
    (Format::Rgb10A2ui, &[0xff, 3, 0x50, 0x95], integers([1023, 0, 341, 2])),
    (Format::Z32f, &[0, 0, 0x80, 0x3e], [0.25, 0.0, 0.0, 1.0]),
    (Format::Rgb9E5, &[0, 1, 1, 0x81], [1.0, 0.5, 0.25, 1.0]),
    (Format::EacR11, &[103, 0x2d, 0x60, 0, 0, 0, 0, 0], [21386.0 / 65535.0, 0.0, 0.0, 1.0]),
    (Format::EacR11Snorm, &[60, 0x2d, 0x60, 0, 0, 0, 0, 0], [10250.0 / 32767.0, 0.0, 0.0, 1.0]),
    (Format::EacRg11, &[0, 0x2d, 0x60, 0, 0, 0, 0, 0, 255, 0x2d, 0xe0, 0, 0, 0, 0, 0], [0.0, 1.0, 0.0, 1.0]),
    (Format::EacRg11Snorm, &[0x80, 0x2d, 0x60, 0, 0, 0, 0, 0, 127, 0x2d, 0xe0, 0, 0, 0, 0, 0], [-1.0, 1.0, 0.0, 1.0]),
];

/// A block of each codec that has sRGB twins, and the bytes of its first texel.
fn known_block(codec: Codec) -> Option<(&'static [u8], [u8; 4])> {
    #[rustfmt::skip]
    let known: (&[u8], _) = match codec {
        Codec::Etc2 => (&[0x3e, 0x3e, 0x3e, 0x1c, 0, 0, 0, 0], [53, 53, 53, 255]),
        Codec::Etc2Cutout => (&[0xe0, 0x20, 0x18, 0, 0, 0, 0, 0], [231, 33, 24, 255]),
        Codec::Etc2Eac => (&[103, 0x2d, 0x60, 0, 0, 0, 0, 0, 0x3e, 0x3e, 0x3e, 0x1c, 0, 0, 0, 0], [53, 53, 53, 83]),
        Codec::Dxt1 => (&[0, 0, 0xff, 0xff, 3, 0, 0, 0], [0, 0, 0, 255]),
        Codec::Dxt1Cutout => (&[0, 0, 0xff, 0xff, 3, 0, 0, 0], [0; 4]),
        Codec::Dxt3 => (&[3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xf8, 3, 0, 0, 0], [170, 0, 0, 51]),
        Codec::Dxt5 => (&[0, 255, 2, 0, 0, 0, 0, 0, 0x1f, 0, 0, 0, 0, 0, 0, 0], [0, 0, 255, 51]),
        Codec::Astc => (&[0xfc, 0xfd, 255, 255, 255, 255, 255, 255, 0, 188, 0, 10, 0, 255, 0, 51], [188, 10, 255, 51]),
        Codec::Etc1 | Codec::Eac | Codec::EacPair | Codec::SharedExponent => return None,
    };
    Some(known)
}

fn known(format: Format) -> (&'static [u8], [f32; 4]) {
    if let Layout::Compressed(codec) = format.info().layout
        && let Some((block, bytes)) = known_block(codec)
    {
        let is_srgb = format.name().ends_with("Srgb");
        return (block, if is_srgb { Format::Rgba8Srgb } else { Format::Rgba8 }.unpack(&bytes));
    }
    let row = KNOWN.iter().find(|row| row.0 == format);
    row.map(|row| (row.1, row.2)).unwrap_or_else(|| panic!("{format:?} needs a known texel"))
}

#[track_caller]
fn assert_near(format: Format, got: [f32; 4], wanted: [f32; 4]) {
    let is_near = |(got, wanted): (f32, f32)| match format.info().arithmetic {
        Arithmetic::Integers => got.to_bits() == wanted.to_bits(),
        Arithmetic::Bytes | Arithmetic::Floats => (got - wanted).abs() < 1e-6,
    };
    assert!(got.into_iter().zip(wanted).all(is_near), "{format:?}: {got:?} for {wanted:?}");
}

fn packed(format: Format, color: [f32; 4]) -> Vec<u8> {
    let mut texel = vec![0; format.bytes()];
    format.pack(color, &mut texel);
    texel
}

/// A linear sample of a row of texels.
fn sampled(format: Format, width: u32, row: &[u8], s: f32, swizzle: [Channel; 4]) -> [f32; 4] {
    let sampler = Sampler { min: Filter::Linear, mag: Filter::Linear, ..Sampler::default() };
    let view = SamplerView { swizzle, ..SamplerView::new(TextureId(0), sampler) };
    let (desc, s) = (TextureDesc::flat(format, width, 1), [s]);
    let fetch =
        |_, [x, ..]: [u32; 3]| &row[(x / format.info().block.width) as usize * format.bytes()..];
    fixed::sample(&desc, &view, &Sample::new(0, [&s, &[0.5]], Lod::Zero), 0, fetch)
        .map(f32::from_bits)
}

#[test]
fn every_format_reads_samples_and_writes_its_known_texel() {
    for &format in Format::ALL {
        let (texel, color) = known(format);
        assert_eq!(texel.len(), format.bytes(), "{format:?}");
        assert_near(format, format.unpack(texel), color);
        assert_near(format, sampled(format, 1, texel, 0.5, Channel::RGBA), color);
        if format.info().is_renderable {
            assert_eq!(packed(format, color), texel, "{format:?}");
        }
    }
}

#[test]
fn a_colour_mask_keeps_the_other_channels() {
    for &format in Format::ALL.iter().filter(|format| format.color_bits()[0] != 0) {
        let (texel, mut color) = known(format);
        let mut texel = texel.to_vec();
        Blend { equations: None, color_mask: 1 }.write(format, [0.0; 4], [0.0; 4], &mut texel);
        color[0] = 0.0;
        assert_near(format, format.unpack(&texel), color);
    }
}

#[test]
fn values_out_of_range_are_clamped() {
    assert_eq!(packed(Format::Rgba8Snorm, [2.0, -2.0, f32::NAN, 0.5]), [127, 0x81, 0x81, 64]);
    assert_eq!(Format::Rgba8Snorm.unpack(&[0x80; 4]), [-1.0; 4]);
    assert_eq!(packed(Format::Rgba8Srgb, [2.0, -2.0, f32::NAN, 0.5]), [255, 0, 0, 128]);
    assert_eq!(packed(Format::Rgba8ui, integers([256, -1, 7, 0])), [255, 255, 7, 0]);
    assert_eq!(packed(Format::Rg16i, integers([40_000, -40_000, 0, 0])), [0xff, 0x7f, 0, 0x80]);
    let small = |color| Format::Rg11fB10f.unpack(&packed(Format::Rg11fB10f, color));
    assert_eq!(small([-1.0, 1e9, f32::INFINITY, 0.0]), [0.0, 65024.0, f32::INFINITY, 1.0]);
    assert!(small([-f32::NAN; 4])[..3].iter().all(|channel| channel.is_nan()));
    assert_eq!(
        [-0.0, f32::NAN, 7.0].map(|depth| Format::Z32fS8.quantize_depth(depth)),
        [0, 0, 1f32.to_bits()]
    );
}

#[test]
fn every_srgb_byte_survives_the_trip_through_floats() {
    for texel in (0..=255).map(|byte| [byte; 4]) {
        assert_eq!(packed(Format::Rgba8Srgb, Format::Rgba8Srgb.unpack(&texel)), texel);
    }
}

#[test]
fn srgb_is_filtered_and_blended_as_light() {
    let (format, row) = (Format::Rgba8Srgb, [0, 0, 0, 0, 255, 255, 255, 255]);
    assert_eq!(sampled(format, 2, &row, 0.5, Channel::RGBA), [0.5; 4]);
    let half =
        BlendEquation { op: BlendOp::Add, src: BlendFactor::SrcAlpha, dst: BlendFactor::Zero };
    let mut texel = [0; 4];
    Blend { equations: Some([half; 2]), color_mask: 0xf }.write(
        format,
        [9.0, 1.0, 0.0, 0.5],
        [0.0; 4],
        &mut texel,
    );
    assert_eq!(texel, [188, 188, 0, 64]);
}

#[test]
fn integers_are_never_mixed() {
    let (format, row) = (Format::Rgba8ui, [10, 10, 10, 10, 20, 20, 20, 20]);
    let swizzle = [Channel::Red, Channel::One, Channel::Zero, Channel::Alpha];
    assert_near(format, sampled(format, 2, &row, 0.6, swizzle), integers([20, 1, 0, 20]));
    let mut texel = [0; 4];
    fixed::copy_pixel(format, &[row, row].concat(), format, &mut texel);
    assert_eq!(texel, [10; 4]);
    assert!(!format.converts_to(Format::Rgba8) && !format.converts_to(Format::Rg16i));
}

#[test]
fn a_compressed_image_samples_as_its_decoded_texels() {
    let blocks = [known(Format::Etc1).0, &[0xe4, 7, 90, 3, 0, 4, 0x31, 0x14]].concat();
    let decoded = Format::Etc1.decode_image(&blocks, 7, 1);
    assert_eq!(
        (Format::Etc1.rect_bytes(7, 1), &decoded[4..12]),
        (16, &[53, 53, 53, 255, 255, 255, 255, 255][..])
    );
    for s in (0..20).map(|step| step as f32 / 20.0) {
        let [compressed, plain] = [(Format::Etc1, &blocks), (Format::Rgbx8, &decoded)]
            .map(|(format, row)| sampled(format, 7, row, s, Channel::RGBA));
        assert_eq!(compressed, plain);
    }
}
