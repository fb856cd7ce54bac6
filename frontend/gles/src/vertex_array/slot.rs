//! The names of vertex attributes, generic and conventional.

/// Sets of texture coordinates, and texture units of the fixed function.
pub(crate) const TEXTURE_COORDS: usize = 8;

/// One attribute of a vertex. The generic ones come first, by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slot(pub u8);

impl Slot {
    /// `gl_Vertex`. Generic attribute 0 stands in for it, and it for that.
    pub const POSITION: Self = Self(16);
    pub const GENERIC_POSITION: Self = Self(0);
    pub const NORMAL: Self = Self(17);
    pub const COLOR: Self = Self(18);
    pub const SECONDARY_COLOR: Self = Self(19);
    pub const FOG_COORD: Self = Self(20);
    pub const EDGE_FLAG: Self = Self(21);
    pub const COLOR_INDEX: Self = Self(22);
    pub const COUNT: usize = 23 + TEXTURE_COORDS;

    pub const fn texture_coord(unit: usize) -> Self {
        Self(23 + unit as u8)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// Each attribute once, ending with the position, which completes a vertex.
    pub fn in_vertex_order() -> impl Iterator<Item = Self> {
        Self::all().filter(|slot| !slot.is_position()).chain([Self::POSITION])
    }

    /// Whether it is either name of the position.
    pub const fn is_position(self) -> bool {
        matches!(self, Self::POSITION | Self::GENERIC_POSITION)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}
