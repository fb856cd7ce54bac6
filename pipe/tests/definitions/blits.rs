//! Copies that scale and mirror.

use tilepipe_pipe::*;

/// A row of eight texels that held 9, after a blit from the row 0, 40, 80, 120.
fn row(from: [i32; 2], to: [i32; 2], filter: Filter) -> [u8; 8] {
    let image = Image::base(TextureId(0));
    let corners = |[first, second]: [i32; 2]| [[first, 0], [second, 1]];
    let bounds = Rect { x: 0, y: 0, width: 8, height: 1 };
    let (from, to, aspect) = (corners(from), corners(to), Aspect::Color);
    let blit = Blit { src: image, from, dst: image, to, bounds, filter, aspect };
    let (src, mut row) = (TextureDesc::flat(Format::R8, 4, 1), [9; 8]);
    let written = blit.written(&src);
    for x in written.x..written.x + written.width {
        let fetch = |[x, _]: [u32; 2]| [[0, 40, 80, 120][x as usize]];
        fixed::blit_pixel(&blit, &src, [x, 0], fetch, Format::R8, &mut row[x as usize..]);
    }
    row
}

#[test]
fn a_blit_scales_and_mirrors() {
    assert_eq!(row([0, 4], [0, 8], Filter::Nearest), [0, 0, 40, 40, 80, 80, 120, 120]);
    assert_eq!(row([0, 4], [8, 0], Filter::Linear), [120, 110, 90, 70, 50, 30, 10, 0]);
    assert_eq!(row([4, 0], [3, 1], Filter::Linear), [9, 20, 100, 9, 9, 9, 9, 9]);
}

#[test]
fn what_would_come_from_outside_the_source_is_kept() {
    assert_eq!(row([-2, 6], [0, 8], Filter::Nearest), [9, 9, 0, 40, 80, 120, 9, 9]);
    assert_eq!(row([2, 2], [0, 8], Filter::Nearest), [9; 8]);
    let huge = [i32::MIN, i32::MAX];
    assert_eq!(row(huge, huge, Filter::Nearest), [0, 40, 80, 120, 9, 9, 9, 9]);
}

#[test]
fn depth_and_stencil_are_copied_apart() {
    let (image, whole) = (Image::base(TextureId(0)), [[0, 0], [1, 1]]);
    let desc = TextureDesc::flat(Format::Z24S8, 1, 1);
    let copied = |aspect| {
        let (bounds, filter, mut texel) = (desc.level_rect(0), Filter::Nearest, [9; 4]);
        let blit = Blit { src: image, from: whole, dst: image, to: whole, bounds, filter, aspect };
        fixed::blit_pixel(&blit, &desc, [0, 0], |_| [1, 2, 3, 4], desc.format, &mut texel);
        texel
    };
    let aspects = [Aspect::Depth, Aspect::Stencil, Aspect::DepthStencil];
    assert_eq!(aspects.map(copied), [[9, 2, 3, 4], [1, 9, 9, 9], [1, 2, 3, 4]]);
}
