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
}

impl ComponentType {
    /// The size of a component.
    pub const fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Fixed | Self::F32 => 4,
        }
    }
}

/// How an attribute is stored. Missing components are taken from `(0, 0, 0, 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexFormat {
    /// The type of each component.
    pub component: ComponentType,
    /// How many components, 1 to 4.
    pub count: u8,
    /// Whether integers are scaled to [0, 1] or [-1, 1].
    pub normalized: bool,
}

impl VertexFormat {
    /// The size of one vertex's attribute.
    pub const fn bytes(self) -> usize {
        self.component.bytes() * self.count as usize
    }
}
