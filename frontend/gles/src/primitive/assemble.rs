//! Groups a draw's vertices into points, lines and whole polygons.

use smallvec::{SmallVec, smallvec};

use crate::draw::Mode;

/// One primitive, before clipping.
pub(super) struct Outline {
    /// Positions in the draw, and once they have been shaded, vertices.
    pub corners: SmallVec<[u32; 4]>,
    /// The corner that gives flat colours.
    pub provoking: usize,
    /// Whether the line stipple starts again.
    pub restarts: bool,
}

/// Whether edge flags count. In strips and fans every edge is a boundary.
pub(super) fn has_edge_flags(mode: Mode) -> bool {
    matches!(mode, Mode::Triangles | Mode::Quads | Mode::Polygon)
}

/// The whole primitives of `count` vertices.
pub(super) fn outlines(mode: Mode, count: u32) -> impl Iterator<Item = Outline> {
    let primitives = match mode {
        Mode::Points => count,
        Mode::Lines => count / 2,
        Mode::LineLoop if count > 1 => count,
        Mode::LineLoop | Mode::LineStrip => count.saturating_sub(1),
        Mode::Triangles => count / 3,
        Mode::TriangleStrip | Mode::TriangleFan => count.saturating_sub(2),
        Mode::Quads => count / 4,
        Mode::QuadStrip => (count / 2).saturating_sub(1),
        Mode::Polygon => u32::from(count > 2),
    };
    (0..primitives).map(move |n| {
        let (corners, provoking) = match mode {
            Mode::Points => (smallvec![n], 0),
            Mode::Lines => (smallvec![2 * n, 2 * n + 1], 1),
            Mode::LineLoop | Mode::LineStrip => (smallvec![n, (n + 1) % count], 1),
            Mode::Triangles => ((3 * n..3 * n + 3).collect(), 2),
            Mode::TriangleStrip => (smallvec![n + n % 2, n + 1 - n % 2, n + 2], 2),
            Mode::TriangleFan => (smallvec![0, n + 1, n + 2], 2),
            Mode::Quads => ((4 * n..4 * n + 4).collect(), 3),
            Mode::QuadStrip => (smallvec![2 * n, 2 * n + 1, 2 * n + 3, 2 * n + 2], 2),
            Mode::Polygon => ((0..count).collect(), 0),
        };
        let restarts = n == 0 || !matches!(mode, Mode::LineLoop | Mode::LineStrip);
        Outline { corners, provoking, restarts }
    })
}
