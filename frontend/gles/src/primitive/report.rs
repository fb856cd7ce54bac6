//! The vertices that the application gets back: selection hits, feedback and the raster position.

use tilepipe_pipe::ir::Semantic;

use super::{
    RasterPosition,
    pieces::{Piece, Shape, Sink},
    pipeline::named,
    raster_position::ORIGIN,
    render_mode::{Feedback, Selection},
    stage::Stage,
    state::PolygonMode,
    vertices::{Vertex, Vertices, Window},
};
use crate::{
    Context,
    draw::{Geometry, HostVertices},
    error::Result,
    gl,
    program::HostStage,
    vertex_array::Slot,
};

/// An output that the shader may not write.
fn output(vertices: &Vertices, vertex: Vertex, register: Option<usize>) -> [f32; 4] {
    register.map_or(ORIGIN, |register| vertices.row(vertex)[register].into())
}

/// `x`, `y` and depth in the window, and the `w` of clip space.
fn place(window: &Window, vertices: &Vertices, vertex: Vertex) -> [f32; 4] {
    let position = vertices.position(vertex);
    window.project(position).extend(position.w).as_vec4().into()
}

impl Shape<'_> {
    fn for_each_vertex(self, mut action: impl FnMut(Vertex)) {
        match self {
            Self::Point(vertex) => action(vertex),
            Self::Line { ends, .. } => ends.into_iter().for_each(action),
            Self::Polygon { clipped, .. } => clipped.iter().for_each(|it| action(it.vertex)),
        }
    }
}

struct Selecting<'a> {
    selection: &'a mut Selection,
    window: Window,
}

impl Sink for Selecting<'_> {
    fn take(&mut self, vertices: &mut Vertices, piece: Piece<'_>) -> Result {
        let depth = |vertex| self.window.project(vertices.position(vertex)).z;
        piece.shape.for_each_vertex(|vertex| self.selection.hit(depth(vertex)));
        Ok(())
    }
}

/// The registers that feedback reads.
struct FedBack {
    /// For front faces, then back faces.
    colors: [Option<usize>; 2],
    texture_coord: Option<usize>,
}

impl FedBack {
    fn of(stage: &Stage) -> Self {
        let front = stage.register(named(Slot::COLOR));
        let texture_coord = stage.register(named(Slot::texture_coord(0)));
        Self {
            colors: [front, stage.register(Semantic::Generic(HostStage::BACK_COLOR)).or(front)],
            texture_coord,
        }
    }
}

struct FeedingBack<'a> {
    feedback: &'a mut Feedback,
    window: Window,
    registers: FedBack,
    is_flat: bool,
}

impl Sink for FeedingBack<'_> {
    fn take(&mut self, vertices: &mut Vertices, piece: Piece<'_>) -> Result {
        match piece.shape {
            Shape::Point(_) => self.feedback.integer(gl::POINT_TOKEN),
            Shape::Line { restarts: true, .. } => self.feedback.integer(gl::LINE_RESET_TOKEN),
            Shape::Line { restarts: false, .. } => self.feedback.integer(gl::LINE_TOKEN),
            Shape::Polygon { clipped, .. } => {
                self.feedback.integer(gl::POLYGON_TOKEN);
                self.feedback.integer(clipped.len() as u32);
            }
        }
        let FedBack { colors, texture_coord } = self.registers;
        piece.shape.for_each_vertex(|vertex| {
            let colored = if self.is_flat { piece.provoking } else { vertex };
            self.feedback.vertex(
                place(&self.window, vertices, vertex),
                output(vertices, colored, colors[usize::from(piece.is_back)]),
                output(vertices, vertex, texture_coord),
            );
        });
        Ok(())
    }
}

impl Context {
    /// A draw in selection or feedback mode.
    pub(super) fn report_draw(&mut self, geometry: &Geometry<'_>, source: &HostVertices) -> Result {
        let Geometry { mode, instances, .. } = *geometry;
        let mut pipeline = self.pipeline(0.0);
        let registers = FedBack::of(self.add_named_stage(&mut pipeline)?);
        let (window, is_flat) = (pipeline.cutter.window, self.fixed.is_flat());
        let reports = &mut self.primitives.reports;
        if let Some(selection) = reports.selection() {
            let modes = &mut pipeline.cutter.modes;
            modes.iter_mut().flatten().for_each(|mode| *mode = PolygonMode::Fill);
            pipeline.run(mode, source, instances, &mut Selecting { selection, window })
        } else if let Some(feedback) = reports.feedback() {
            let sink = &mut FeedingBack { feedback, window, registers, is_flat };
            pipeline.run(mode, source, instances, sink)
        } else {
            Ok(())
        }
    }

    /// What a vertex at `object` with the current attributes becomes, unless it is clipped.
    pub(super) fn transform_raster_position(
        &mut self,
        object: [f32; 4],
    ) -> Result<Option<RasterPosition>> {
        let mut pipeline = self.pipeline(0.0);
        let stage = self.add_named_stage(&mut pipeline)?;
        let register = |slot| stage.register(named(slot));
        let [color, secondary_color, fog] =
            [Slot::COLOR, Slot::SECONDARY_COLOR, Slot::FOG_COORD].map(register);
        let texture_coords = std::array::from_fn(|unit| register(Slot::texture_coord(unit)));

        let shaded = pipeline.shade(&[0], 0, |slot, _| slot.is_position().then_some(object))?;
        let is_inside = |vertices: &Vertices| pipeline.cutter.volume.contains(vertices, 0);
        Ok(shaded.filter(is_inside).map(|vertices| {
            let output = |register| output(&vertices, 0, register);
            RasterPosition {
                window: place(&pipeline.cutter.window, &vertices, 0),
                is_valid: true,
                color: output(color),
                secondary_color: output(secondary_color),
                distance: output(fog)[0],
                texture_coords: texture_coords.map(output),
            }
        }))
    }
}
