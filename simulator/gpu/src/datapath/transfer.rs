//! Copies, blits, resolves and mipmap generation. Those of images go through tile memory without being shaded.

use tilepipe_pipe::{Rect, fixed};

use super::blit::Blit;
use super::mode::Mode;
use super::tile::squares;
use super::vector::Kernels;
use crate::layout::Planes;
use crate::memory::Memory;
use crate::texture::level_offset;
use crate::trace::{Class, Piece, Span, Step, Stream};
use crate::{Block, Bytes, Surface, Texture};

/// Work that makes an image or a buffer from another.
#[derive(Clone, Copy)]
pub enum Transfer {
    Copy {
        from: Surface,
        rect: Rect,
        to: Surface,
        origin: [u32; 2],
    },
    /// Makes a level from the one before it.
    Downsample(Texture, u8),
    Blit(Blit),
    /// From the first range to the second. The bytes have been copied already.
    Bytes([Bytes; 2]),
}

impl Transfer {
    /// The blocks that it reads and writes.
    pub fn blocks(self) -> [Block; 2] {
        match self {
            Self::Copy { from, to, .. } => [from.texture.block, to.texture.block],
            Self::Downsample(texture, _) => [texture.block; 2],
            Self::Blit(Blit { from, to, .. }) => [from.texture.block, to.texture.block],
            Self::Bytes(sides) => sides.map(|side| side.block),
        }
    }

    /// What it writes of each image.
    pub fn rect(self) -> Rect {
        match self {
            Self::Copy { rect, origin: [x, y], .. } => Rect { x, y, ..rect },
            Self::Downsample(texture, level) => texture.desc.level_rect(level),
            Self::Blit(blit) => blit.rect,
            Self::Bytes(_) => Rect::default(),
        }
    }

    pub fn run(self, memory: &mut Memory, kernels: Kernels) {
        match self {
            Self::Copy { from, rect, to, origin } => copy(memory, from, rect, to, origin),
            Self::Downsample(texture, level) => downsample(memory, texture, level, kernels),
            Self::Blit(blit) => blit.run(memory),
            Self::Bytes(_) => {}
        }
    }

    /// Its trace, on a grid of tiles of this size.
    pub fn trace(self, memory: &mut Memory, tile_size: u32, mode: &Mode) -> Piece {
        let mut steps = Vec::new();
        let turns = if let Self::Blit(blit) = self { mode.turns(blit.to.format()) } else { 1 };
        let mut add = |to: Planes, sources_of: &dyn Fn(Rect) -> Vec<(Planes, Rect)>| {
            let stream = |lines| Stream::over(Class::Textures, lines);
            for tile in squares(self.rect(), [0, 0], tile_size) {
                steps.push(Step::Begin { tile: 0 });
                for (from, rect) in sources_of(tile) {
                    from.for_runs(rect, |run| steps.push(Step::Load(stream(run))));
                }
                let pixels = tile.area() as u32 * turns;
                steps.push(Step::Fill { pixels, lines: Span::default() });
                to.for_runs(tile, |run| steps.push(Step::Store(stream(run))));
                steps.push(Step::End { writes_skipped: 0, is_shrunk: false });
            }
        };
        match self {
            Self::Copy { from, rect, to, origin: [x, y] } => {
                let from = memory.image(from);
                let is_whole = self.rect() == to.rect();
                let to = if is_whole { memory.destination(to).planes } else { memory.image(to) };
                add(to, &|tile| {
                    vec![(from, Rect { x: tile.x - x + rect.x, y: tile.y - y + rect.y, ..tile })]
                });
            }
            Self::Blit(blit @ Blit { from, to, rect, .. }) => {
                let [from, old] = [from, to].map(|side| memory.image(side));
                let to = if rect == to.rect() { memory.destination(to).planes } else { old };
                add(to, &|tile| {
                    let sources = blit.sources(tile, &from).into_iter().map(|rect| (from, rect));
                    sources.chain(blit.keeps_a_part().then_some((old, tile))).collect()
                });
            }
            Self::Bytes(sides) => {
                let [mut loads, mut stores] =
                    sides.map(|side| Stream::over(Class::Copies, memory.lines_of(side)).bursts());
                while let pair @ ([Some(_), _] | [_, Some(_)]) =
                    [loads.next().map(Step::Load), stores.next().map(Step::Store)]
                {
                    steps.extend(pair.into_iter().flatten());
                }
            }
            Self::Downsample(texture, level) => {
                let mut levels = memory.planes(texture).skip(usize::from(level) - 1);
                let [finer, coarser] = [(); 2].map(|()| levels.next().unwrap_or_default());
                let (whole, each) =
                    (texture.desc.level_rect(level - 1), finer.count / coarser.count);
                let doubled = |Rect { x, y, width, height }| {
                    whole.intersect(Rect {
                        x: 2 * x,
                        y: 2 * y,
                        width: 2 * width,
                        height: 2 * height,
                    })
                };
                for layer in 0..coarser.count {
                    let from = finer.only(layer * each..(layer + 1) * each);
                    add(coarser.only(layer..layer + 1), &|tile| vec![(from, doubled(tile))]);
                }
            }
        }
        Piece { steps, ..Piece::default() }
    }
}

fn copy(memory: &mut Memory, from: Surface, rect: Rect, to: Surface, [x, y]: [u32; 2]) {
    let (source, mut bytes) = (memory.bytes(from.texture.block), Vec::new());
    from.rows(rect).for_each(|row| convert(from, &source[row], to, &mut bytes));
    memory.write_rect(to, Rect { x, y, ..rect }, &bytes);
}

/// Appends what some pixels of one image become in another: resolved, converted, or repeated for
/// each sample.
pub fn convert(from: Surface, pixels: &[u8], to: Surface, out: &mut Vec<u8>) {
    if from.format().is_compressed() {
        return out.extend_from_slice(pixels);
    }
    let (pixels, start, size) =
        (pixels.chunks_exact(from.pixel_bytes()), out.len(), to.format().bytes());
    out.resize(start + pixels.len() * to.pixel_bytes(), 0);
    for (pixel, samples) in pixels.zip(out[start..].chunks_exact_mut(to.pixel_bytes())) {
        let (first, others) = samples.split_at_mut(size);
        fixed::copy_pixel(from.format(), pixel, to.format(), first);
        fixed::copy_to_samples(first, others);
    }
}

fn downsample(memory: &mut Memory, Texture { block, desc }: Texture, level: u8, kernels: Kernels) {
    let (before, rest) = memory.bytes_mut(block).split_at_mut(level_offset(&desc, level));
    let (finer, size) = (&before[level_offset(&desc, level - 1)..], desc.format.bytes());
    if kernels.downsample(&desc, level, finer, rest) {
        return;
    }
    let [width, height, _] = desc.level_size(level - 1).map(|size| size as usize);
    let fetch = |[x, y, layer]: [u32; 3]| {
        &finer[((layer as usize * height + y as usize) * width + x as usize) * size..][..size]
    };
    let [columns, rows, layers] = desc.level_size(level);
    let row = |y, layer| (0..columns).map(move |x| [x, y, layer]);
    let places = (0..layers).flat_map(|layer| (0..rows).flat_map(move |y| row(y, layer)));
    for (at, texel) in places.zip(rest.chunks_exact_mut(size)) {
        fixed::downsample(&desc, level, at, fetch, texel);
    }
}
