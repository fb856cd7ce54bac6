//! What OpenGL 2.1 does to primitives beyond what drivers do.

mod raster_position;
mod render_mode;
mod state;

pub(crate) use raster_position::RasterPosition;
use render_mode::Reports;
pub(crate) use state::{LineState, PolygonState, PolygonStipple};

/// The first four fields are what `glPushAttrib` saves, each for one of its bits.
#[derive(Default)]
pub(crate) struct PrimitiveState {
    pub raster: RasterPosition,
    pub line: LineState,
    pub polygon: PolygonState,
    pub stipple: PolygonStipple,
    reports: Reports,
}
