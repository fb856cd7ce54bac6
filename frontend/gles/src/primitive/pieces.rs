//! From a primitive to the pieces that would be rasterised: clipping, culling and polygon modes.

use glam::DVec3;

use super::{
    assemble::Outline,
    clip::{Corner, Polygon, Volume},
    state::PolygonMode,
    vertices::{Vertex, Vertices, Window},
};
use crate::error::Result;

#[derive(Clone, Copy)]
pub(super) enum Shape<'a> {
    Point(Vertex),
    Line {
        ends: [Vertex; 2],
        /// Whether the stipple starts again.
        restarts: bool,
    },
    Polygon {
        clipped: &'a [Corner],
        whole: &'a Outline,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub shape: Shape<'a>,
    /// The vertex that gives flat colours.
    pub provoking: Vertex,
    /// Only a polygon and its pieces can face away.
    pub is_back: bool,
    /// The polygon's greatest change of depth from one pixel to the next; 0 for points and lines.
    pub depth_slope: f64,
}

/// Where pieces go.
pub(super) trait Sink {
    /// It may add vertices, which last until the next primitive.
    fn take(&mut self, vertices: &mut Vertices, piece: Piece<'_>) -> Result;
}

/// The state that turns primitives into pieces.
pub(super) struct Cutter {
    pub volume: Volume,
    pub window: Window,
    pub front_ccw: bool,
    /// For front faces, then back faces; `None` culls.
    pub modes: [Option<PolygonMode>; 2],
    /// Whether a restart of the stipple waits for a line that is not clipped away.
    pub owes_restart: bool,
}

impl Cutter {
    /// `edge_flags` are by vertex.
    pub fn cut(
        &mut self,
        vertices: &mut Vertices,
        outline: &Outline,
        edge_flags: &[bool],
        sink: &mut impl Sink,
    ) -> Result {
        let corners = || outline.corners.iter().map(|&corner| corner as Vertex);
        if !corners().all(|vertex| vertices.position(vertex).is_finite()) {
            return Ok(());
        }
        self.owes_restart |= outline.restarts;
        let provoking = outline.corners[outline.provoking] as Vertex;
        let point =
            Piece { shape: Shape::Point(provoking), provoking, is_back: false, depth_slope: 0.0 };
        match outline.corners[..] {
            [_] if self.volume.contains(vertices, provoking) => sink.take(vertices, point),
            [_] => Ok(()),
            [from, to] => match self.volume.clip_line(vertices, [from as Vertex, to as Vertex]) {
                Some(ends) => sink.take(vertices, Piece { shape: self.line(ends), ..point }),
                None => Ok(()),
            },
            _ => {
                let corner = |vertex| Corner { vertex, starts_edge: edge_flags[vertex] };
                let clipped = self.volume.clip_polygon(vertices, corners().map(corner).collect());
                self.polygon(vertices, outline, &clipped, sink)
            }
        }
    }

    fn line(&mut self, ends: [Vertex; 2]) -> Shape<'static> {
        Shape::Line { ends, restarts: std::mem::take(&mut self.owes_restart) }
    }

    fn polygon(
        &mut self,
        vertices: &mut Vertices,
        whole: &Outline,
        clipped: &Polygon,
        sink: &mut impl Sink,
    ) -> Result {
        let Some(normal) = self.normal(vertices, clipped) else { return Ok(()) };
        let is_front = if self.front_ccw { normal.z > 0.0 } else { normal.z < 0.0 };
        let Some(mode) = self.modes[usize::from(!is_front)] else { return Ok(()) };
        let slope = normal.truncate().abs().max_element() / normal.z.abs();
        let piece = Piece {
            shape: Shape::Polygon { clipped, whole },
            provoking: whole.corners[whole.provoking] as Vertex,
            is_back: !is_front,
            depth_slope: if slope.is_finite() { slope } else { 0.0 },
        };
        if mode == PolygonMode::Fill {
            return sink.take(vertices, piece);
        }
        let edges = clipped.iter().zip(clipped.iter().cycle().skip(1));
        for (from, to) in edges.filter(|(from, _)| from.starts_edge) {
            let shape = match mode {
                PolygonMode::Point => Shape::Point(from.vertex),
                PolygonMode::Line | PolygonMode::Fill => self.line([from.vertex, to.vertex]),
            };
            sink.take(vertices, Piece { shape, ..piece })?;
        }
        Ok(())
    }

    /// In the window, so that `z` is positive if the corners run counter-clockwise.
    fn normal(&self, vertices: &Vertices, polygon: &Polygon) -> Option<DVec3> {
        let place = |corner: &Corner| self.window.project(vertices.position(corner.vertex));
        let (hub, rim) = polygon.split_first()?;
        let hub = place(hub);
        Some(rim.windows(2).map(|edge| (place(&edge[0]) - hub).cross(place(&edge[1]) - hub)).sum())
    }
}
