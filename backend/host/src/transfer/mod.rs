//! Moves pixels outside passes: uploads, read-backs, copies, blits, mipmaps and scan-out.

mod blit;
mod copy;
mod mipmap;
mod packed;
mod scale;
mod vector;

use tilepipe_pipe::{Blit, Rect};
use tilepipe_simd::{Job, Lanes, kernel};

use self::copy::{copy, copy_to_samples};
use self::mipmap::mipmap;
use self::packed::{read, read_row, rows, write};
use crate::texel;
use crate::texture::{Surface, Texture};

/// A transfer that has a vector kernel.
pub enum Transfer<'a> {
    Write(Surface<'a>, Rect, &'a [u8]),
    Read(Surface<'a>, Rect, &'a mut [u8]),
    /// Reads with blue first and the top row first.
    ScanOut(Surface<'a>, Rect, &'a mut [u8]),
    Copy {
        to: Surface<'a>,
        origin: [u32; 2],
        from: Surface<'a>,
        rect: Rect,
        fast_paths: bool,
    },
    /// Between two images that differ.
    Blit {
        blit: &'a Blit,
        to: Surface<'a>,
        from: Surface<'a>,
        fast_paths: bool,
    },
    Mipmap {
        texture: &'a Texture,
        fast_paths: bool,
    },
}

impl Job for Transfer<'_> {
    type Output = ();

    fn run<V: Lanes>(self) {
        match self {
            Self::Write(_, rect, _) | Self::Read(_, rect, _) | Self::Copy { rect, .. }
                if rect.area() == 0 => {}
            Self::Write(surface, rect, data) => write::<V>(surface, rect, data),
            Self::Read(surface, rect, data) => read::<V>(surface, rect, data),
            Self::ScanOut(surface, rect, data) => {
                let implied = texel::implied_bits(surface.texture.desc.format);
                for (start, row) in
                    rows(rect).rev().zip(data.chunks_exact_mut(rect.width as usize * 4))
                {
                    let words = surface.slab(0, 0).run(start, rect.width);
                    kernel!(V, read_row::<V, true>(words, implied, row));
                }
            }
            Self::Copy { to, from, rect, .. } if to.texture.desc.samples > 1 => {
                kernel!(V, copy_to_samples::<V>(to, from, rect))
            }
            Self::Copy { to, origin, from, rect, fast_paths } => {
                copy::<V>(to, origin, from, rect, fast_paths)
            }
            Self::Blit { blit, to, from, fast_paths } => blit::run::<V>(blit, to, from, fast_paths),
            Self::Mipmap { texture, fast_paths } => {
                (1..texture.desc.levels).for_each(|level| mipmap::<V>(texture, level, fast_paths))
            }
        }
    }
}
