//! Addressing within the level that each sample reads.

use tilepipe_simd::{Lanes, each};

use super::unit::Unit;
use crate::texel;

/// Each lane's level. Distances are in words.
#[derive(Clone, Copy)]
pub struct Level<V> {
    /// The third is that of a 3D texture.
    pub size: [V; 3],
    offset: V,
    pub stride: V,
    pub slab_size: V,
}

impl<V: Lanes> Level<V> {
    /// The first that is seen.
    #[inline(always)]
    pub fn base(unit: &Unit) -> Self {
        let (Unit { texture, desc, .. }, at) = (unit, usize::from(unit.first_level) % 16);
        Self {
            size: [V::splat(desc.width), V::splat(desc.height), V::splat(desc.layers)],
            offset: V::splat(texture.offsets[at]),
            stride: V::splat(texture.strides[at]),
            slab_size: V::splat(texture.slab_sizes[at]),
        }
    }

    /// Counting from that one.
    #[inline(always)]
    pub fn numbered(unit: &Unit, level: V) -> Self {
        let (base, texture) = (Self::base(unit), &*unit.texture);
        let stored = level + V::splat(unit.first_level.into());
        Self {
            size: each!(axis < 3, base.size[axis].shr_each(level).max(V::splat(1))),
            offset: V::look_up(&texture.offsets, stored),
            stride: V::look_up(&texture.strides, stored),
            slab_size: V::look_up(&texture.slab_sizes, stored),
        }
    }

    #[inline(always)]
    pub fn layer_start(&self, unit: &Unit, layer: V) -> V {
        let slabs = V::splat(texel::word_count(unit.desc.format) as u32);
        self.offset + layer.times(slabs).times(self.slab_size)
    }

    /// The first word of the texel at a column, row and layer.
    #[inline(always)]
    pub fn index(&self, unit: &Unit, [x, y, layer]: [V; 3]) -> V {
        self.layer_start(unit, layer) + y.times(self.stride) + x
    }
}
