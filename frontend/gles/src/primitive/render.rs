//! Draws unfilled polygons, and stippled or smooth lines, as the plain primitives that drivers know.

use glam::{DVec2, DVec3, Vec4};
use tilepipe_pipe::{Rasterizer, fixed::Setup};

use super::{
    assemble::Outline,
    pieces::{Piece, Shape, Sink},
    route::Route,
    smooth,
    state::{LineState, PolygonMode},
    stipple::Steps,
    vertices::{Vertex, Vertices, Window},
};
use crate::{
    Context,
    draw::{Geometry, HostVertices, Mode},
    error::Result,
};

/// How far outside the viewport the host clips, in pixels. The device does the rest, so that wide
/// lines and points reach the border as they do without the host.
const MARGIN: f64 = 256.0;

/// The fragment shader discards what lies outside the application's planes. An edge that one of
/// them has cut is drawn this far inside, so that rounding cannot take it away.
const INSET: f64 = 1e-4;

/// Collects pieces into draws, in their order.
struct Rendering<'a> {
    context: &'a mut Context,
    window: Window,
    /// For points, lines and triangles.
    routes: [Option<Route>; 3],
    /// For points and lines: the factor of the polygon offset, and its constant part.
    offsets: [[f64; 2]; 2],
    line: LineState,
    line_width: f64,
    stipple_counter: u32,
    /// The route of the vertices that wait, and whether they are drawn as back faces.
    waiting: (usize, bool),
    values: Vec<Vec4>,
}

const POINTS: usize = 0;
const LINES: usize = 1;
const TRIANGLES: usize = 2;

impl Rendering<'_> {
    fn flush(&mut self) -> Result {
        let (kind, faces_back) = self.waiting;
        if let Some(route) = self.routes[kind].as_ref().filter(|_| !self.values.is_empty()) {
            self.context.draw_route(route, faces_back, &self.values)?;
            self.values.clear();
        }
        Ok(())
    }

    /// Adds whole primitives. Each vertex comes with a step in the window, and a smooth line's with
    /// its varying.
    fn add(
        &mut self,
        kind: usize,
        vertices: &Vertices,
        piece: &Piece<'_>,
        corners: &[(Vertex, DVec3, Option<Vec4>)],
    ) -> Result {
        let Some(route) = &self.routes[kind] else { return Ok(()) };
        let wanted = (kind, piece.is_back && route.tells_faces);
        let is_full = self.values.len() / route.registers() + corners.len() > route.capacity();
        if wanted != self.waiting || is_full {
            self.flush()?;
            self.waiting = wanted;
        }
        let Some(route) = &self.routes[kind] else { return Ok(()) };
        for &(vertex, step, varying) in corners {
            let start = self.values.len();
            self.values.extend(route.is_flat.iter().enumerate().map(|(output, &is_flat)| {
                let source = if is_flat { piece.provoking } else { vertex };
                vertices.row(source)[route.first_register + output]
            }));
            self.values.extend(varying);
            if step != DVec3::ZERO {
                let position = &mut self.values[start + route.position];
                *position = self.window.moved(position.as_dvec4(), step).as_vec4();
            }
        }
        Ok(())
    }

    /// The polygon offset of a point or line.
    fn offset(&self, kind: usize, piece: &Piece<'_>) -> f64 {
        let [factor, constant] = self.offsets[kind];
        piece.depth_slope * factor + constant
    }

    fn in_window(&self, vertices: &Vertices, ends: [Vertex; 2]) -> [DVec2; 2] {
        ends.map(|end| self.window.project(vertices.position(end)).truncate())
    }

    fn is_smooth(&self) -> bool {
        self.routes[LINES].as_ref().is_some_and(|route| route.coverage.is_some())
    }

    fn solid_line(&mut self, vertices: &Vertices, piece: &Piece<'_>, ends: [Vertex; 2]) -> Result {
        let offset = self.offset(LINES, piece);
        if !self.is_smooth() {
            let corners = ends.map(|end| (end, DVec3::Z * offset, None));
            return self.add(LINES, vertices, piece, &corners);
        }
        let Some(corners) = smooth::triangles(self.in_window(vertices, ends), self.line_width)
        else {
            return Ok(());
        };
        let corners =
            corners.map(|it| (ends[it.end], it.step.extend(offset), Some(it.varying.as_vec4())));
        self.add(LINES, vertices, piece, &corners)
    }

    fn stippled_line(
        &mut self,
        vertices: &mut Vertices,
        piece: &Piece<'_>,
        ends: [Vertex; 2],
    ) -> Result {
        let places = self.in_window(vertices, ends);
        let steps = match self.is_smooth() {
            true => Steps::of_length(places),
            false => Steps::of_fragments(places, self.line_width),
        };
        let count = vertices.count();
        for shares in self.line.dashes(steps, &mut self.stipple_counter) {
            let dash = shares.map(|share| vertices.between_in_window(ends, share));
            self.solid_line(vertices, piece, dash)?;
            vertices.truncate(count);
        }
        Ok(())
    }

    /// A fan around the provoking vertex, which gives the triangles of a draw on the device.
    fn fill(&mut self, vertices: &Vertices, piece: &Piece<'_>, whole: &Outline) -> Result {
        let len = whole.corners.len();
        let corner = |n| (whole.corners[(whole.provoking + n) % len] as Vertex, DVec3::ZERO, None);
        (1..len - 1)
            .try_for_each(|n| self.add(TRIANGLES, vertices, piece, &[n, n + 1, 0].map(corner)))
    }
}

impl Sink for Rendering<'_> {
    fn take(&mut self, vertices: &mut Vertices, piece: Piece<'_>) -> Result {
        match piece.shape {
            Shape::Point(vertex) => {
                let step = DVec3::Z * self.offset(POINTS, &piece);
                self.add(POINTS, vertices, &piece, &[(vertex, step, None)])
            }
            Shape::Line { ends, restarts } if self.line.has_gaps() => {
                if restarts {
                    self.stipple_counter = 0;
                }
                self.stippled_line(vertices, &piece, ends)
            }
            Shape::Line { ends, .. } => self.solid_line(vertices, &piece, ends),
            Shape::Polygon { whole, .. } => self.fill(vertices, &piece, whole),
        }
    }
}

impl Context {
    /// Whether lines are smooth. Samples take the place of smoothing.
    pub(super) fn smooths_lines(&self) -> bool {
        self.primitives.line.is_smooth
            && !self.draw_target().is_ok_and(|it| it.sampling.count() > 1)
    }

    /// The factor of the polygon offset, and the constant part that a driver would add.
    fn offset_terms(&self) -> Result<[f64; 2]> {
        let ([factor, offset_units], target) = (self.state.polygon_offset, self.draw_target()?);
        let bits = target.depth.as_ref().map_or(0, |depth| depth.format().depth_bits());
        let rasterizer = Rasterizer { offset_units, ..Rasterizer::default() };
        let setup = Setup::new(&self.state.pipe_viewport(), &rasterizer, target.rect(), bits, 1);
        Ok([factor.into(), setup.depth_bias.into()])
    }

    pub(super) fn render_draw(&mut self, geometry: &Geometry<'_>, source: &HostVertices) -> Result {
        let is_polygon = geometry.mode.corners() == 3;
        let (mut pipeline, is_smooth) = (self.pipeline(MARGIN), self.smooths_lines());
        let mut routes = [None, None, None];
        for (kind, mode, polygon_mode) in [
            (POINTS, Mode::Points, PolygonMode::Point),
            (LINES, Mode::Lines, PolygonMode::Line),
            (TRIANGLES, Mode::Triangles, PolygonMode::Fill),
        ] {
            let is_used = match is_polygon {
                true => pipeline.cutter.modes.contains(&Some(polygon_mode)),
                false => kind == LINES,
            };
            if is_used {
                routes[kind] = self.route(&mut pipeline, mode, is_smooth)?;
            }
        }
        if routes.iter().all(Option::is_none) {
            return Ok(());
        }
        if is_polygon && self.fixed.clip_planes() != 0 {
            self.add_named_stage(&mut pipeline)?;
            pipeline.cutter.volume.inset = INSET;
        }
        let (polygon, terms) = (&self.primitives.polygon, self.offset_terms()?);
        let offset = |is_on| if is_on && is_polygon { terms } else { [0.0; 2] };
        let mut rendering = Rendering {
            window: pipeline.cutter.window,
            routes,
            offsets: [polygon.offsets_points, polygon.offsets_lines].map(offset),
            line: self.primitives.line,
            line_width: self.state.pipe_rasterizer(&self.device.caps).line_width.into(),
            stipple_counter: 0,
            waiting: (LINES, false),
            values: Vec::new(),
            context: self,
        };
        pipeline.run(geometry.mode, source, geometry.instances, &mut rendering)?;
        rendering.flush()
    }
}
