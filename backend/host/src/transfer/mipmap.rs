//! Makes each level from the one before.

use tilepipe_pipe::TextureKind;
use tilepipe_pipe::fixed::{self, WEIGHT_BITS};
use tilepipe_simd::kernels::average;
use tilepipe_simd::{Lanes, each, kernel};

use super::packed::{is_plain, pixels};
use super::scale::Scaling;
use crate::texel::Bytes;
use crate::texture::{Slab, Texture};

pub fn mipmap<V: Lanes>(texture: &Texture, level: u8, fast_paths: bool) {
    let desc = &texture.desc;
    let ([width, height, layers], above) = (desc.level_size(level), desc.level_size(level - 1));
    let is_flat = match desc.kind {
        TextureKind::D2 | TextureKind::Cube | TextureKind::D2Array => true,
        TextureKind::D3 => false,
    };
    let halves = is_flat && above[..2] == [2 * width, 2 * height];
    let may_scale = fast_paths && is_flat && desc.format.info().is_filterable;
    let scaling = Scaling::new(desc.level_rect(level), |axis, at| {
        let center = u64::from(2 * at + 1) * u64::from(above[axis] << (WEIGHT_BITS - 1));
        (center / u64::from([width, height][axis])) as u32
    });
    for layer in 0..layers {
        let surface = texture.layer(level, layer);
        surface.touch(desc.level_rect(level));
        let mut rest = desc.level_rect(level);
        if halves && is_plain(surface) {
            rest.x = width - width % V::COUNT as u32;
            rest.width -= rest.x;
            let from = texture.layer(level - 1, layer).slab(0, 0);
            kernel!(V, box_filter::<V>(from, surface.slab(0, 0), [rest.x, height]));
        } else if may_scale
            && scaling.filter::<V>(surface, texture.layer(level - 1, layer)).is_some()
        {
            continue;
        }
        for [x, y] in pixels(rest) {
            let fetch = |[x, y, layer]: [u32; 3]| texture.layer(level - 1, layer).texel([x, y], 0);
            let mut texel = Bytes::default();
            fixed::downsample(desc, level, [x, y, layer], fetch, &mut texel);
            surface.set_texel([x, y], 0, &texel);
        }
    }
}

#[inline(always)]
fn box_filter<V: Lanes>(from: Slab<'_>, to: Slab<'_>, [width, height]: [u32; 2]) {
    for y in 0..height {
        let rows = each!(row < 2, from.run([0, 2 * y + row as u32], 2 * width));
        let [lower, upper] = each!(row < 2, rows[row].chunks_exact(2 * V::COUNT));
        let vectors = to.run([0, y], width).chunks_exact(V::COUNT);
        for ((words, lower), upper) in vectors.zip(lower).zip(upper) {
            let squares =
                each!(row < 2, each!(i < 2, V::load_shared(&[lower, upper][row][i * V::COUNT..])));
            average::box_filter(squares).store_shared(words);
        }
    }
}
