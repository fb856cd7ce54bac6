//! What OpenGL 2.1 does to primitives beyond what drivers do.
//!
//! Polygon modes, line stipple, smooth lines, selection, feedback and the raster position all need
//! vertices after their shader. For these alone the host runs that shader:
//!
//! ```text
//! stage → assemble → clip, cull, polygon mode ─┬─ report: selection, feedback
//!                                              └─ render: stipple, smooth → pass-through → device
//! ```

mod assemble;
mod clip;
mod pass_through;
mod pieces;
mod pipeline;
mod raster_position;
mod render;
mod render_mode;
mod report;
mod route;
mod smooth;
mod stage;
mod state;
mod stipple;
mod vertices;

use pass_through::PassThroughs;
pub(crate) use raster_position::RasterPosition;
use render_mode::Reports;
use state::PolygonMode;
pub(crate) use state::{LineState, PolygonState, PolygonStipple};

use crate::{
    Context,
    draw::{Geometry, Mode},
    error::Result,
};

/// The first four fields are what `glPushAttrib` saves, each for one of its bits.
#[derive(Default)]
pub(crate) struct PrimitiveState {
    pub raster: RasterPosition,
    pub line: LineState,
    pub polygon: PolygonState,
    pub stipple: PolygonStipple,
    reports: Reports,
    pass_throughs: PassThroughs,
}

impl Context {
    /// Whether a draw needs the host's pipeline, and so its primitives as the application gave them.
    #[inline]
    pub(crate) fn draws_on_host(&self, mode: Mode) -> bool {
        let PrimitiveState { line, polygon, .. } = &self.primitives;
        let is_unfilled = |mode: PolygonMode| mode != PolygonMode::Fill;
        !self.is_rendering()
            || match mode.corners() {
                1 => false,
                2 => line.has_gaps() || self.smooths_lines(),
                _ => {
                    polygon.modes.into_iter().any(is_unfilled)
                        && self.face_modes().into_iter().flatten().any(is_unfilled)
                }
            }
    }

    pub(crate) fn draw_on_host(&mut self, geometry: &Geometry<'_>) -> Result {
        self.draw_target()?;
        let source = self.read_geometry(geometry)?;
        match self.is_rendering() {
            _ if source.indices.is_empty() => Ok(()),
            true => self.render_draw(geometry, &source),
            false => self.report_draw(geometry, &source),
        }
    }
}
