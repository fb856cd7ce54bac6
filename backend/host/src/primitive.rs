//! A primitive after set-up.

use bytemuck::{Pod, Zeroable};
use tilepipe_pipe::Rect;
use tilepipe_pipe::fixed::{Edge, Plane, Planes, Triangle};
use tilepipe_simd::each;
use tilepipe_simd::kernels::coverage::TileEdge;

/// A triangle after set-up, or a clear.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Primitive {
    /// Three counter-clockwise corners, x before y. A [small](Primitive::SMALL) triangle has each
    /// edge's two slopes as 16-bit halves instead, then each edge's value at pixel (0, 0) mod 2³².
    pub outline: [u32; 6],
    /// The first column and row of its bounds.
    pub start: [u16; 2],
    /// The last column and row.
    pub last: [u16; 2],
    pub origin: [f32; 2],
    /// Planes, each as its base and two slopes.
    pub inverse_w: [f32; 3],
    pub weights: [[f32; 3]; 2],
    pub depth: [f32; 3],
    /// Where each vertex starts in its chunk's varyings.
    pub vertices: [u16; 3],
    /// Its segment, and the flags below.
    pub tag: u16,
}

impl Primitive {
    pub const FRONT: u16 = 1 << 15;
    /// Marks a triangle of at most [`Primitive::SMALL_SIZE`] pixels each way, whose edges alone
    /// keep it within its bounds.
    pub const SMALL: u16 = 1 << 14;
    pub const SMALL_SIZE: i32 = 24;

    pub fn covering(rect: Rect, segment: u16) -> Self {
        let last = [rect.x + rect.width - 1, rect.y + rect.height - 1];
        let [start, last] = [[rect.x, rect.y], last].map(|pixel| pixel.map(|along| along as u16));
        Self { start, last, tag: segment, ..Self::default() }
    }

    pub fn new(triangle: &Triangle, vertices: [u16; 3], segment: u16) -> Self {
        let Planes { origin, depth, inverse_w, weights, front, .. } = triangle.planes;
        let flat = |plane: Plane| [plane.base, plane.dx, plane.dy];
        Self {
            outline: bytemuck::cast(triangle.corners),
            origin,
            inverse_w: flat(inverse_w),
            weights: weights.map(flat),
            depth: flat(depth),
            vertices,
            ..Self::covering(triangle.bounds, segment | if front { Self::FRONT } else { 0 })
        }
    }

    #[inline(always)]
    pub fn segment(&self) -> usize {
        usize::from(self.tag & (Self::SMALL - 1))
    }

    #[inline(always)]
    pub fn is_front(&self) -> bool {
        self.tag & Self::FRONT != 0
    }

    #[inline(always)]
    pub fn is_small(&self) -> bool {
        self.tag & Self::SMALL != 0
    }

    /// Its edges in the tile that starts at `origin`, for a place within each pixel. A small
    /// triangle has one sample, at the centre.
    #[inline(always)]
    pub fn edges(&self, origin: [u32; 2], sample: [i32; 2]) -> [TileEdge; 3] {
        if self.is_small() {
            return each!(i < 3, {
                let [a, b] =
                    [self.outline[i] as i16, (self.outline[i] >> 16) as i16].map(i32::from);
                let c = self.outline[3 + i] as i32;
                TileEdge { a, b, c: c.wrapping_add(a * origin[0] as i32 + b * origin[1] as i32) }
            });
        }
        let corners: [[i32; 2]; 3] = bytemuck::cast(self.outline);
        each!(i < 3, TileEdge::new(Edge::new(corners[i], corners[(i + 1) % 3]), origin, sample))
    }

    /// The words from `origin` on, four at a time.
    #[inline(always)]
    pub fn plane_words(&self) -> &[[u32; 4]; 4] {
        let words: &[[u32; 4]; 6] = bytemuck::cast_ref(self);
        words.last_chunk().expect("six is at least four")
    }
}
