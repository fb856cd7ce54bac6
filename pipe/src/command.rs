//! The arguments of draws and clears.

use crate::BufferId;

/// How vertices form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are OpenGL's")]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

/// The size of an index; the value is its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are Rust's own")]
pub enum IndexType {
    U8 = 1,
    U16 = 2,
    U32 = 4,
}

/// Which vertices a draw takes. An index past the end of its bytes reads as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indices<'a> {
    /// Consecutive vertices, from this one on.
    From(u32),
    /// Indices in a buffer, from this byte offset on, which need not be aligned.
    Buffer(IndexType, BufferId, u32),
    /// Indices in the application's memory.
    User(IndexType, &'a [u8]),
}

/// One draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw<'a> {
    /// How vertices form primitives.
    pub topology: Topology,
    /// How many vertices; an unfinished primitive is dropped.
    pub count: u32,
    /// Which vertices.
    pub indices: Indices<'a>,
    /// The bytes of every attribute that has no buffer.
    pub user_vertices: &'a [u8],
    /// The vertex that the first element of each such attribute belongs to.
    pub first_user_vertex: u32,
}

/// One clear. It ignores all bound state but the framebuffer and the scissor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clear {
    /// For every colour target.
    pub color: [f32; 4],
    /// The channels that are cleared; bit 0 is red.
    pub color_mask: u8,
    /// In [0, 1].
    pub depth: Option<f32>,
    /// The new stencil value.
    pub stencil: u8,
    /// The stencil bits that are cleared.
    pub stencil_mask: u8,
}
