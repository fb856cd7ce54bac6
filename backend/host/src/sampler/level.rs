//! Addressing within the level that each sample reads.

use tilepipe_simd::{Lanes, each};

use crate::texture::Texture;

/// Each lane's level. Distances are in words.
pub struct Level<V> {
    pub size: [V; 3],
    pub offset: V,
    pub stride: V,
    pub slab_size: V,
}

impl<V: Lanes> Level<V> {
    #[inline(always)]
    pub fn base(texture: &Texture) -> Self {
        let Texture { desc, strides, slab_sizes, .. } = texture;
        Self {
            size: [V::splat(desc.width), V::splat(desc.height), V::splat(desc.layers)],
            offset: V::zero(),
            stride: V::splat(strides[0]),
            slab_size: V::splat(slab_sizes[0]),
        }
    }

    #[inline(always)]
    pub fn numbered(texture: &Texture, level: V) -> Self {
        let base = Self::base(texture);
        Self {
            size: each!(axis < 3, base.size[axis].shr_each(level).max(V::splat(1))),
            offset: V::look_up(&texture.offsets, level),
            stride: V::look_up(&texture.strides, level),
            slab_size: V::look_up(&texture.slab_sizes, level),
        }
    }
}
