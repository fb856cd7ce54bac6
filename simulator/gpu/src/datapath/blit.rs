//! A copy that scales and mirrors.

use std::ops::Range;

use tilepipe_pipe::{Aspect, Filter, Rect, fixed};

use crate::layout::Planes;
use crate::memory::Memory;
use crate::{Parts, Surface};

/// A texel, in the units of [`tilepipe_pipe::Blit::source`].
const TEXEL: i128 = 256;

#[derive(Clone, Copy)]
pub struct Blit {
    pub from: Surface,
    pub to: Surface,
    /// The pixels that it writes.
    pub rect: Rect,
    how: tilepipe_pipe::Blit,
}

impl Blit {
    pub fn new(from: Surface, to: Surface, how: tilepipe_pipe::Blit) -> Self {
        Self { from, to, rect: how.written(&from.texture.desc), how }
    }

    pub fn run(&self, memory: &mut Memory) {
        let Self { from, to, rect, how } = self;
        let (source, size) = (&memory.bytes(from.texture.block)[from.range()], from.pixel_bytes());
        let width = from.rect().width as usize;
        let fetch = |[x, y]: [u32; 2]| &source[(y as usize * width + x as usize) * size..][..size];
        let mut bytes = Vec::new();
        for (y, row) in (rect.y..).zip(to.rows(*rect)) {
            let start = bytes.len();
            bytes.extend_from_slice(&memory.bytes(to.texture.block)[row]);
            for (x, texel) in (rect.x..).zip(bytes[start..].chunks_exact_mut(to.pixel_bytes())) {
                fixed::blit_pixel(how, &from.texture.desc, [x, y], fetch, to.format(), texel);
            }
        }
        memory.write_rect(*to, *rect, &bytes);
    }

    /// Whether it leaves a part of each texel as it is, and so must load its destination.
    pub fn keeps_a_part(&self) -> bool {
        match self.how.aspect {
            Aspect::Color | Aspect::DepthStencil => false,
            Aspect::Depth | Aspect::Stencil => Parts::of(self.to.format()).is_all(),
        }
    }

    /// The rectangles of its source, which lies in `planes`, that a tile of its destination reads.
    /// One that shrinks much passes over whole lines.
    pub fn sources(&self, tile: Rect, planes: &Planes) -> Vec<Rect> {
        let [columns, rows] = [(0, tile.x..tile.x + tile.width), (1, tile.y..tile.y + tile.height)]
            .map(|(axis, pixels)| self.spans(axis, pixels, planes));
        let rect = |columns: &Range<u32>, rows: &Range<u32>| Rect {
            x: columns.start,
            y: rows.start,
            width: columns.len() as u32,
            height: rows.len() as u32,
        };
        rows.iter()
            .flat_map(|rows| columns.iter().map(move |columns| rect(columns, rows)))
            .collect()
    }

    /// The texels that some columns or rows read, joined where no line lies between them.
    fn spans(&self, axis: usize, pixels: Range<u32>, planes: &Planes) -> Vec<Range<u32>> {
        let last = i128::from(self.from.texture.desc.level_size(self.from.level)[axis] - 1);
        let reach = match self.how.filter {
            Filter::Nearest => [0, 0],
            Filter::Linear => [-TEXEL / 2, TEXEL / 2 - 1],
        };
        let read = |pixel| {
            let center = self.how.source(axis, pixel);
            reach.map(|step| (center + step).div_euclid(TEXEL).clamp(0, last) as u32)
        };
        let mut texels: Vec<_> = pixels.flat_map(read).collect();
        texels.sort_unstable();
        let spans = texels.chunk_by(|&a, &b| planes.along(axis, b) <= planes.along(axis, a) + 1);
        spans.map(|span| span[0]..span[span.len() - 1] + 1).collect()
    }
}
