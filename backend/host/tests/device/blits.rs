//! Copies that scale and mirror.

use rand::Rng;
use tilepipe_pipe::*;

use crate::harness::{Script, check_with_simulator};

/// Blits between random corners, which may lie outside the images.
fn blit(script: &mut Script, dst: Image, src: Image, aspect: Aspect) {
    let mut corner = || [(); 2].map(|()| script.random.random_range(-6..45));
    let (from @ [[x, y], [right, top]], [left, bottom], far) =
        ([corner(), corner()], corner(), corner());
    let unscaled = [left + right - x, bottom + top - y];
    let to = [[left, bottom], script.pick(&[far, far, unscaled])];
    let whole = script.desc(dst).level_rect(dst.level);
    let bounds = if script.one_in(3) { script.rect([whole.width, whole.height]) } else { whole };
    let filter = script.pick(&[Filter::Nearest, Filter::Linear]);
    script.context.blit(&Blit { src, from, dst, to, bounds, filter, aspect }).unwrap();
}

fn source(script: &mut Script, format: Format) -> Image {
    let samples = script.pick(&[1, 1, 4]);
    script.texture(TextureDesc { samples, ..TextureDesc::flat(format, 37, 30) })
}

/// A layer and a level other than the first.
fn target(script: &mut Script, format: Format) -> Image {
    let flat = TextureDesc::flat(format, 70, 50);
    let desc = TextureDesc { kind: TextureKind::D2Array, layers: 2, levels: 2, ..flat };
    Image { level: 1, layer: 1, ..script.texture(desc) }
}

#[test]
fn colours_of_every_format() {
    let formats = FormatSet::of(Format::is_color_target);
    check_with_simulator(6, |script| {
        for from in formats.iter() {
            let others: Vec<_> = formats.iter().filter(|&to| from.converts_to(to)).collect();
            let common = if from.converts_to(Format::Rgba8) { Format::Rgba8 } else { from };
            for to in [from, common, script.pick(&others)] {
                let (src, dst) = (source(script, from), target(script, to));
                (0..3).for_each(|_| blit(script, dst, src, Aspect::Color));
                blit(script, dst, dst, Aspect::Color);
            }
        }
    });
}

#[test]
fn depth_and_stencil_of_every_pair_of_formats() {
    let formats = FormatSet::of(|format| !format.is_color());
    check_with_simulator(4, |script| {
        for (from, to) in formats.iter().flat_map(|from| formats.iter().map(move |to| (from, to))) {
            let depth = from.depth_bits() != 0 && to.depth_bits() != 0;
            let stencil = from.has_stencil() && to.has_stencil();
            let all = [
                (Aspect::Depth, depth),
                (Aspect::Stencil, stencil),
                (Aspect::DepthStencil, depth && stencil),
            ];
            for (aspect, _) in all.into_iter().filter(|&(_, is_shared)| is_shared) {
                let (src, dst) = (source(script, from), target(script, to));
                (0..2).for_each(|_| blit(script, dst, src, aspect));
            }
        }
    });
}

#[test]
fn a_blit_keeps_its_place_among_clears() {
    check_with_simulator(20, |script| {
        let framebuffers = [(); 2].map(|()| {
            script.targets([40, 40], 1, &[Format::Rgba8]);
            script.framebuffer
        });
        for _ in 0..6 {
            let [drawn, src, dst] = [(); 3].map(|()| script.pick(&framebuffers));
            script.draw_into(drawn);
            script.clear();
            blit(script, dst.colors[0].unwrap(), src.colors[0].unwrap(), Aspect::Color);
        }
    });
}
