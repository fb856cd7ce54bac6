//! Vertex formats.

/// The type of each component of a vertex attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are Rust's own")]
pub enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    /// 16.16 fixed point.
    Fixed,
    F16,
    F32,
    I32,
    U32,
    /// Four signed components of 10, 10, 10 and 2 bits in one word, `x` in the bottom bits.
    PackedI10,
    /// The same without signs.
    PackedU10,
}

impl ComponentType {
    /// The size of a component; a quarter of the word if it is packed.
    pub const fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 | Self::PackedI10 | Self::PackedU10 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Fixed | Self::F32 | Self::I32 | Self::U32 => 4,
        }
    }
}

/// How an attribute is stored. Missing components are taken from `(0, 0, 0, 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexFormat {
    /// The type of each component.
    pub component: ComponentType,
    /// How many components, 1 to 4; always 4 if they are packed.
    pub count: u8,
    /// Whether integers are scaled to [0, 1] or [-1, 1].
    pub normalized: bool,
    /// Whether the shader sees integers as such, and a missing `w` as the integer 1.
    pub integer: bool,
}

impl VertexFormat {
    /// So many floats.
    pub const fn floats(count: u8) -> Self {
        Self { component: ComponentType::F32, count, normalized: false, integer: false }
    }

    /// Whether its fields go together.
    pub const fn is_valid(self) -> bool {
        use ComponentType::{F16, F32, Fixed, I8, I16, I32, PackedI10, PackedU10, U8, U16, U32};
        matches!(self.count, 1..=4)
            && match self.component {
                I8 | U8 | I16 | U16 | I32 | U32 => !(self.integer && self.normalized),
                Fixed | F16 | F32 => !self.integer,
                PackedI10 | PackedU10 => !self.integer && self.count == 4,
            }
    }

    /// The size of one vertex's attribute.
    pub const fn bytes(self) -> usize {
        self.component.bytes() * self.count as usize
    }
}
