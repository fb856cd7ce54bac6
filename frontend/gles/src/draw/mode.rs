//! The primitive modes, of which a driver knows all but quads and polygons.

use tilepipe_pipe::Topology;

use crate::{
    error::{Result, invalid_enum},
    gl,
    state::{GlEnum, gl_enum},
};

/// How vertices form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
    QuadStrip,
    Polygon,
}

gl_enum! { Mode, "primitive mode":
    POINTS => Points, LINES => Lines, LINE_STRIP => LineStrip, LINE_LOOP => LineLoop,
    TRIANGLES => Triangles, TRIANGLE_STRIP => TriangleStrip, TRIANGLE_FAN => TriangleFan,
    QUADS => Quads, QUAD_STRIP => QuadStrip, POLYGON => Polygon,
}

impl Mode {
    /// `None` for the modes that are cut into triangles.
    #[inline]
    pub const fn topology(self) -> Option<Topology> {
        Some(match self {
            Self::Points => Topology::Points,
            Self::Lines => Topology::Lines,
            Self::LineLoop => Topology::LineLoop,
            Self::LineStrip => Topology::LineStrip,
            Self::Triangles => Topology::Triangles,
            Self::TriangleStrip => Topology::TriangleStrip,
            Self::TriangleFan => Topology::TriangleFan,
            Self::Quads | Self::QuadStrip | Self::Polygon => return None,
        })
    }

    /// The vertices of each point, line or triangle that is rasterised.
    #[inline]
    pub const fn corners(self) -> u32 {
        match self.topology() {
            Some(topology) => topology.corners(),
            None => 3,
        }
    }

    /// The mode of what [`Mode::decompose`] gives.
    pub const fn independent(self) -> Self {
        match self.corners() {
            1 => Self::Points,
            2 => Self::Lines,
            _ => Self::Triangles,
        }
    }

    /// How many of `count` vertices belong to whole primitives.
    pub const fn whole(self, count: u32) -> u32 {
        let (least, step) = match self {
            Self::Points => (1, 1),
            Self::Lines => (2, 2),
            Self::LineLoop | Self::LineStrip => (2, 1),
            Self::Triangles => (3, 3),
            Self::TriangleStrip | Self::TriangleFan | Self::Polygon => (3, 1),
            Self::Quads => (4, 4),
            Self::QuadStrip => (4, 2),
        };
        if count < least { 0 } else { count - count % step }
    }

    /// How many points, lines or triangles `count` vertices make.
    pub const fn pieces(self, count: u32) -> u32 {
        match (self.topology(), self) {
            (Some(topology), _) => topology.primitive_count(count),
            (None, Self::Quads) => count / 4 * 2,
            (None, _) => self.whole(count).saturating_sub(2),
        }
    }

    /// The positions of `count` vertices as separate points, lines or triangles. Each keeps its
    /// winding, and ends in the vertex that flat shading takes its colour from.
    pub fn decompose(self, count: u32) -> impl Iterator<Item = u32> + Clone {
        let corners = self.corners() as usize;
        (0..self.pieces(count)).flat_map(move |n| self.piece(n, count).into_iter().take(corners))
    }

    #[inline]
    fn piece(self, n: u32, count: u32) -> [u32; 3] {
        let (quad, half) = (n / 2, n as usize % 2);
        match (self.topology(), self) {
            (Some(topology), _) => topology.primitive(n, count),
            (None, Self::Quads) => [[0, 1, 3], [1, 2, 3]][half].map(|at| 4 * quad + at),
            (None, Self::QuadStrip) => [[2, 0, 3], [0, 1, 3]][half].map(|at| 2 * quad + at),
            (None, _) => [n + 1, n + 2, 0],
        }
    }
}
