//! The primitives that a tile's marks and groups refer to.

use tilepipe_pipe::ir::Vec4;
use tilepipe_simd::each;

use crate::primitive::Primitive;

/// A primitive that has reached the tile, with the varyings of its chunk.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub primitive: &'a Primitive,
    pub varyings: &'a [Vec4],
    /// Whether a lane of it has passed its tests.
    pub is_seen: bool,
}

impl Entry<'_> {
    /// The four varyings at `index` of each vertex.
    #[inline(always)]
    pub fn corners(&self, index: usize) -> [&[u32; 4]; 3] {
        each!(corner < 3, &self.varyings[usize::from(self.primitive.vertices[corner]) + index])
    }
}
