//! Clipping against the view volume and the application's planes.

use glam::{DVec2, DVec4};
use smallvec::SmallVec;
use tilepipe_pipe::fixed::MIN_W;

use super::vertices::{Vertex, Vertices};

/// A corner of a polygon.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub vertex: Vertex,
    /// Whether the edge to the next corner is a boundary, which polygon modes draw.
    pub starts_edge: bool,
}

pub(super) type Polygon = SmallVec<[Corner; 8]>;

/// The points whose product with `equation` is at least `least`.
#[derive(Clone, Copy)]
struct Plane {
    equation: DVec4,
    least: f64,
    /// For a plane of the application's, the register that it applies to, in place of the position.
    clip_vertex: Option<usize>,
}

impl Plane {
    fn distance(&self, vertices: &Vertices, vertex: Vertex) -> f64 {
        let point = match self.clip_vertex {
            Some(register) => vertices.row(vertex)[register].as_dvec4(),
            None => vertices.position(vertex),
        };
        self.equation.dot(point) - self.least
    }

    fn holds(&self, vertices: &Vertices, vertex: Vertex) -> bool {
        self.distance(vertices, vertex) >= 0.0
    }

    /// Measured from the inner end, so that polygons that share the edge get the same vertex.
    fn crossing(&self, vertices: &mut Vertices, ends: [Vertex; 2], inset: f64) -> Vertex {
        let [inner, outer] = ends.map(|end| self.distance(vertices, end));
        let inset = if self.clip_vertex.is_some() { inset } else { 0.0 };
        vertices.between(ends, (inner / (inner - outer) - inset).max(0.0))
    }
}

pub(super) struct Volume {
    planes: SmallVec<[Plane; 8]>,
    /// The share of an edge that is cut off beyond what a plane of the application's asks.
    pub inset: f64,
}

impl Volume {
    /// `reach` is the largest `|x / w|` and `|y / w|`: 1 for the view volume itself.
    pub fn new(reach: DVec2) -> Self {
        let sides = [(DVec4::X, reach.x), (DVec4::Y, reach.y), (DVec4::Z, 1.0)];
        let sides = sides.into_iter().flat_map(|(axis, reach)| {
            [axis, -axis].map(|inwards| (inwards + DVec4::W * reach, 0.0))
        });
        let planes = sides.chain([(DVec4::W, MIN_W.into())]);
        let planes = planes.map(|(equation, least)| Plane { equation, least, clip_vertex: None });
        Self { planes: planes.collect(), inset: 0.0 }
    }

    /// Adds a plane of the application's, for the eye coordinates in a register.
    pub fn add_plane(&mut self, equation: DVec4, register: usize) {
        self.planes.push(Plane { equation, least: 0.0, clip_vertex: Some(register) });
    }

    pub fn contains(&self, vertices: &Vertices, vertex: Vertex) -> bool {
        self.planes.iter().all(|plane| plane.holds(vertices, vertex))
    }

    pub fn clip_line(&self, vertices: &mut Vertices, mut ends: [Vertex; 2]) -> Option<[Vertex; 2]> {
        for plane in &self.planes {
            let [first, last] = ends;
            match ends.map(|end| plane.holds(vertices, end)) {
                [true, true] => {}
                [true, false] => ends[1] = plane.crossing(vertices, [first, last], self.inset),
                [false, true] => ends[0] = plane.crossing(vertices, [last, first], self.inset),
                [false, false] => return None,
            }
        }
        Some(ends)
    }

    /// The cut that a plane of the application's makes is a boundary. One that the view volume
    /// makes is not, as in other drivers: it would frame the window.
    pub fn clip_polygon(&self, vertices: &mut Vertices, mut polygon: Polygon) -> Polygon {
        for plane in &self.planes {
            if polygon.iter().all(|corner| plane.holds(vertices, corner.vertex)) {
                continue;
            }
            let before = std::mem::take(&mut polygon);
            for (&corner, next) in before.iter().zip(before.iter().cycle().skip(1)) {
                let (from, to) = (corner.vertex, next.vertex);
                match [from, to].map(|end| plane.holds(vertices, end)) {
                    [true, true] => polygon.push(corner),
                    [true, false] => {
                        let vertex = plane.crossing(vertices, [from, to], self.inset);
                        let starts_edge = plane.clip_vertex.is_some();
                        polygon.extend([corner, Corner { vertex, starts_edge }]);
                    }
                    [false, true] => {
                        let vertex = plane.crossing(vertices, [to, from], self.inset);
                        polygon.push(Corner { vertex, ..corner });
                    }
                    [false, false] => {}
                }
            }
        }
        polygon
    }
}
