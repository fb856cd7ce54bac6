//! Which samples lie inside a triangle's edges, in 32 bits.

use tilepipe_pipe::fixed::{Edge, SUBPIXEL_BITS};

use crate::{Lanes, each};

/// The half-plane `a * x + b * y + c >= 0`, in whole pixels from the first of a tile. It has the
/// sign of its [`Edge`] for 64 pixels each way.
#[derive(Clone, Copy)]
pub struct TileEdge {
    /// The change per column.
    pub a: i32,
    /// The change per row.
    pub b: i32,
    /// The value at the first pixel.
    pub c: i32,
}

impl TileEdge {
    /// For the tile that starts at the pixel `origin`, and one of the
    /// [`sample_positions`](tilepipe_pipe::fixed::sample_positions).
    #[inline(always)]
    pub fn new(edge: Edge, origin: [u32; 2], sample: [i32; 2]) -> Self {
        // The slopes add less than this across a tile, so a larger value decides the sign alone.
        const FAR: i64 = 1 << 30;
        let first = edge.at(each!(axis < 2, (origin[axis] << SUBPIXEL_BITS) as i32 + sample[axis]));
        Self { a: edge.a, b: edge.b, c: (first >> SUBPIXEL_BITS).clamp(-FAR, FAR) as i32 }
    }

    /// The value at each lane's column and row.
    #[inline(always)]
    pub fn at<V: Lanes>(self, [xs, ys]: [V; 2]) -> V {
        V::int(self.a).times(xs) + (V::int(self.b).times(ys) + V::int(self.c))
    }

    /// The greatest value from the first pixel to this one.
    #[inline(always)]
    pub fn greatest(self, [x, y]: [i32; 2]) -> i32 {
        self.c + self.a.max(0) * x + self.b.max(0) * y
    }

    /// The least value from the first pixel to this one.
    #[inline(always)]
    pub fn least(self, [x, y]: [i32; 2]) -> i32 {
        self.c + self.a.min(0) * x + self.b.min(0) * y
    }
}

/// The mask of the lanes that are before `first` or after `last`.
#[inline(always)]
pub fn outside<V: Lanes>(pixels: V, [first, last]: [i32; 2]) -> V {
    (pixels - V::int(first)) | (V::int(last) - pixels)
}
