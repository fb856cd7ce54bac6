//! Buffers, textures and the parts of them that calls name.

use tilepipe_ir::TextureTarget;

use crate::Format;

/// Names a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BufferId(pub u32);

/// A part of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferRange {
    /// The buffer.
    pub buffer: BufferId,
    /// Its first byte.
    pub offset: usize,
    /// How many bytes.
    pub size: usize,
}

/// Names a texture or render target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextureId(pub u32);

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// How a texture's layers are arranged.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TextureKind {
            $($(#[$doc])* $name,)*
        }

        impl TextureKind {
            /// Every kind, each at the place of its discriminant.
            pub const ALL: [Self; [$(Self::$name),*].len()] = [$(Self::$name),*];
        }
    };
}

kinds! {
    /// One layer.
    D2,
    /// Slices, which halve with each level.
    D3,
    /// Six faces: +X, -X, +Y, -Y, +Z, -Z.
    Cube,
    /// Layers that are never mixed, and do not halve.
    D2Array,
}

impl TextureKind {
    /// The width, height and layers of a level, from those of level 0.
    #[inline]
    pub fn level_size(self, [width, height, layers]: [u32; 3], level: u8) -> [u32; 3] {
        let halved = |size: u32| (size >> level).max(1);
        match self {
            Self::D3 => [halved(width), halved(height), halved(layers)],
            Self::D2 | Self::Cube | Self::D2Array => [halved(width), halved(height), layers],
        }
    }

    /// How many levels it takes for everything that halves to reach 1.
    pub fn full_chain(self, [width, height, layers]: [u32; 3]) -> u8 {
        let halving = match self {
            Self::D3 => width | height | layers,
            Self::D2 | Self::Cube | Self::D2Array => width | height,
        };
        (halving | 1).ilog2() as u8 + 1
    }

    /// The kind that a shader's target reads.
    pub const fn of(target: TextureTarget) -> Self {
        match target {
            TextureTarget::D2 | TextureTarget::Shadow2D => Self::D2,
            TextureTarget::D3 => Self::D3,
            TextureTarget::Cube | TextureTarget::ShadowCube => Self::Cube,
            TextureTarget::D2Array | TextureTarget::Shadow2DArray => Self::D2Array,
        }
    }

    /// How many layers every texture of this kind has, unless it is free to choose.
    pub const fn fixed_layers(self) -> Option<u32> {
        match self {
            Self::D2 => Some(1),
            Self::D3 | Self::D2Array => None,
            Self::Cube => Some(6),
        }
    }
}

/// A texture's shape, fixed when it is created.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureDesc {
    /// How its layers are arranged.
    pub kind: TextureKind,
    /// What a texel holds.
    pub format: Format,
    /// Level 0's width; at least 1.
    pub width: u32,
    /// Level 0's height; at least 1.
    pub height: u32,
    /// Level 0's layers: 1, 6, or as many as were asked for.
    pub layers: u32,
    /// How many levels; at least 1.
    pub levels: u8,
    /// 1, or 4 for a multisampled render target, which cannot be sampled.
    pub samples: u8,
}

impl TextureDesc {
    /// A 2D texture with one level and one sample.
    pub const fn flat(format: Format, width: u32, height: u32) -> Self {
        Self { kind: TextureKind::D2, format, width, height, layers: 1, levels: 1, samples: 1 }
    }

    /// The width, height and layers of a level.
    #[inline]
    pub fn level_size(&self, level: u8) -> [u32; 3] {
        self.kind.level_size([self.width, self.height, self.layers], level)
    }

    /// All of one image of a level.
    pub fn level_rect(&self, level: u8) -> Rect {
        let [width, height, _] = self.level_size(level);
        Rect { x: 0, y: 0, width, height }
    }

    /// The bytes in one tightly packed image of a level.
    pub fn image_bytes(&self, level: u8) -> usize {
        let [width, height, _] = self.level_size(level);
        self.format.rect_bytes(width, height) * usize::from(self.samples)
    }

    /// The bytes in all its images.
    pub fn bytes(&self) -> u64 {
        let level = |level| self.image_bytes(level) as u64 * u64::from(self.level_size(level)[2]);
        (0..self.levels).map(level).sum()
    }

    /// Every image of the texture `id` that has this shape, level by level.
    pub fn images(self, id: TextureId) -> impl Iterator<Item = Image> {
        (0..self.levels).flat_map(move |level| {
            (0..self.level_size(level)[2]).map(move |layer| Image { texture: id, level, layer })
        })
    }
}

/// One 2D image of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Image {
    /// The texture.
    pub texture: TextureId,
    /// The mipmap level.
    pub level: u8,
    /// The face, slice or layer.
    pub layer: u32,
}

impl Image {
    /// A texture's first image.
    pub const fn base(texture: TextureId) -> Self {
        Self { texture, level: 0, layer: 0 }
    }
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The left column.
    pub x: u32,
    /// The bottom row.
    pub y: u32,
    /// How many columns.
    pub width: u32,
    /// How many rows.
    pub height: u32,
}

impl Rect {
    /// How many pixels.
    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The pixels in both rectangles.
    pub fn intersect(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = self.x.saturating_add(self.width).min(other.x.saturating_add(other.width));
        let top = self.y.saturating_add(self.height).min(other.y.saturating_add(other.height));
        Self { x, y, width: right.saturating_sub(x), height: top.saturating_sub(y) }
    }
}
