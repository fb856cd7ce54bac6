//! The arguments of draws, clears and blits.

use crate::{BufferId, Filter, Image, Rect};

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
    /// The vertex that the first element of each such attribute belongs to, unless it has a
    /// divisor.
    pub first_user_vertex: u32,
    /// How many times it is drawn, one whole instance after another.
    pub instances: u32,
    /// Whether the largest index of its type ends a run of vertices; see [`Draw::runs`].
    pub restart: bool,
}

impl Draw<'_> {
    /// One instance of so many vertices from vertex 0 on, with all attributes in buffers.
    pub const fn new(topology: Topology, count: u32) -> Self {
        Self {
            topology,
            count,
            indices: Indices::From(0),
            user_vertices: &[],
            first_user_vertex: 0,
            instances: 1,
            restart: false,
        }
    }
}

/// Buffers that one [`Context::stream_out`](crate::Context::stream_out) may write.
pub const MAX_STREAM_TARGETS: usize = 4;

/// Where a part of each streamed vertex goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamTarget {
    /// The buffer, which has room for all the vertices.
    pub buffer: BufferId,
    /// Where the first vertex goes, in bytes; a multiple of four.
    pub offset: usize,
    /// How many words of each vertex it takes, after those of the targets before it.
    pub words: u32,
}

/// One clear. It ignores all bound state but the framebuffer and the scissor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clear {
    /// For every colour target. One that holds integers takes the bits.
    pub color: [f32; 4],
    /// The colour targets that are left alone; bit 0 is target 0.
    pub skipped_targets: u8,
    /// The channels that are cleared; bit 0 is red.
    pub color_mask: u8,
    /// In [0, 1].
    pub depth: Option<f32>,
    /// The new stencil value.
    pub stencil: u8,
    /// The stencil bits that are cleared.
    pub stencil_mask: u8,
}

/// The part of each texel that a blit copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Aspect {
    Color,
    Depth,
    Stencil,
    DepthStencil,
}

/// A copy that may scale and mirror. [`fixed::blit_pixel`](crate::fixed::blit_pixel) defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blit {
    /// What is read, as it was before the blit. It is not compressed, and is resolved if it is
    /// multisampled.
    pub src: Image,
    /// Two opposite corners in `src`, which may lie outside it.
    pub from: [[i32; 2]; 2],
    /// What is written: a single-sampled image that can be drawn to.
    pub dst: Image,
    /// The corners in `dst` at which those land.
    pub to: [[i32; 2]; 2],
    /// The pixels that may be written; inside `dst`.
    pub bounds: Rect,
    /// Only single-sampled colours that [can be filtered](crate::FormatInfo::is_filterable) mix.
    pub filter: Filter,
    /// Both images have it. Colours are [converted](crate::Format::converts_to).
    pub aspect: Aspect,
}
