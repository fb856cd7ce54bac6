//! The modes of the compressed formats.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilepipe_pipe::*;

/// The first row of a block whose texels there have the selectors 0 to 3.
fn painted(format: Format, head: [u8; 4]) -> [[u8; 4]; 4] {
    let block = [head, [0x11, 0, 0x10, 0x10]].concat();
    [0, 1, 2, 3].map(|x| format.unpack8_at(&block, x, 0))
}

#[test]
fn red_that_overflows_paints_one_colour_and_three() {
    // Colours (13, 1, 8) and (4, 12, 13), at distance 32.
    assert_eq!(
        painted(Format::Etc2Rgb, [0b1111_1001, 0x18, 0x4c, 0b1101_1011]),
        [[221, 17, 136, 255], [100, 236, 253, 255], [68, 204, 221, 255], [36, 172, 189, 255]]
    );
}

#[test]
fn green_that_overflows_paints_two_pairs() {
    // Colours (13, 1, 8) and (4, 12, 13). The first is greater, which makes the distance 32.
    assert_eq!(
        painted(Format::Etc2Rgb, [0b0110_1000, 0b0001_1100, 0b0010_0110, 0b0110_1110]),
        [[253, 49, 168, 255], [189, 0, 104, 255], [100, 236, 253, 255], [36, 172, 189, 255]]
    );
}

#[test]
fn blue_that_overflows_spans_a_plane() {
    // Black at the origin, red four texels across, and blue four texels down.
    let block = [0, 0, 0b0000_0100, 0b0111_1111, 0, 0, 0, 0b0011_1111];
    assert_eq!(Format::Etc2Rgb.unpack8_at(&block, 1, 2), [64, 0, 128, 255]);
}

#[test]
fn a_block_that_is_not_opaque_has_holes_and_no_small_step() {
    assert_eq!(
        painted(Format::Etc2Rgba1, [0xe0, 0x20, 0x18, 0]),
        [[231, 33, 24, 255], [239, 41, 32, 255], [0; 4], [223, 25, 16, 255]]
    );
}

#[test]
fn eac_without_a_multiplier_takes_single_steps() {
    let texel = Format::EacR11.decode_image(&[103, 0x0d, 0x60, 0, 0, 0, 0, 0], 1, 1);
    assert_eq!(u16::from_le_bytes([texel[0], texel[1]]) >> 5, 818);
}

#[test]
fn astc_that_breaks_the_rules_is_magenta() {
    let empty_extent = [0xfc, 0x0d, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8];
    for block in [[0; 16], empty_extent] {
        assert_eq!(Format::Astc8x6.unpack8_at(&block, 7, 5), [255, 0, 255, 255]);
    }
}

#[test]
fn a_partition_of_high_range_spoils_only_its_own_texels() {
    // 4×4 weights of two bits, all zero; two partitions, of the modes 2 and 0.
    let header: u128 = 0x42 | 1 << 11 | 28 << 13 | 0b10_00_01 << 23;
    let block = (header | u128::from(u32::from_le_bytes([10, 20, 77, 99])) << 29).to_le_bytes();
    let image = Format::Astc4x4.decode_image(&block, 4, 4);
    let colors: std::collections::BTreeSet<_> = image.as_chunks().0.iter().copied().collect();
    assert_eq!(colors, [[77, 77, 77, 255], [255, 0, 255, 255]].into());
}

#[test]
fn a_shared_exponent_grows_when_the_largest_channel_rounds_up() {
    let stored = |color| {
        let mut texel = [0; 4];
        Format::Rgb9E5.pack(color, &mut texel);
        Format::Rgb9E5.unpack(&texel)
    };
    assert_eq!(stored([511.6, 3.0, 0.9, 0.0]), [512.0, 4.0, 0.0, 1.0]);
    assert_eq!(stored([f32::INFINITY, -1.0, f32::NAN, 0.0]), [65408.0, 0.0, 0.0, 1.0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_blocks_read_as_the_image_that_they_decode_to(blocks in prop::collection::vec(any::<u8>(), 64)) {
        for &format in Format::ALL.iter().filter(|format| format.is_compressed()) {
            let (block, decoded) = (format.info().block, format.decoded());
            let [width, height] = [block.width, block.height].map(|side| 2 * side - side / 2);
            let image = format.decode_image(&blocks, width, height);
            for (texel, at) in image.chunks_exact(decoded.bytes()).zip(0..) {
                let (x, y) = (at % width, at / width);
                let start = (y / block.height * 2 + x / block.width) as usize * block.bytes;
                prop_assert_eq!(format.unpack_at(&blocks[start..], x, y), decoded.unpack(texel));
            }
            prop_assert_eq!(format.info().arithmetic, decoded.info().arithmetic);
        }
    }
}
