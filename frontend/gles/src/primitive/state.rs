//! The state of lines and polygons that OpenGL ES lacks.

use super::PrimitiveState;
use crate::{
    Context,
    abi::{In, Out},
    draw::Dirty,
    error::{Result, invalid_enum},
    gl,
    query::Value,
};

/// The step between the widths of smooth lines that can be told apart.
const WIDTH_GRANULARITY: f32 = 1.0 / 16.0;

#[derive(Clone, Copy)]
pub(crate) struct LineState {
    pub(super) is_smooth: bool,
    is_stippled: bool,
    pub(super) pattern: u16,
    /// The fragments that each bit of the pattern stands for.
    pub(super) repeat: u32,
}

impl Default for LineState {
    fn default() -> Self {
        Self { is_smooth: false, is_stippled: false, pattern: u16::MAX, repeat: 1 }
    }
}

impl LineState {
    /// Whether the stipple takes any fragment away.
    pub(super) fn has_gaps(&self) -> bool {
        self.is_stippled && self.pattern != u16::MAX
    }
}

/// What is drawn of a polygon.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum PolygonMode {
    Point = gl::POINT,
    Line = gl::LINE,
    #[default]
    Fill = gl::FILL,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct PolygonState {
    /// For front faces, then back faces.
    pub(super) modes: [PolygonMode; 2],
    pub(super) offsets_points: bool,
    pub(super) offsets_lines: bool,
    is_stippled: bool,
    /// Kept only to be queried. Smooth polygons show the seams of a mesh, so Mesa's software
    /// drivers draw them aliased too.
    is_smooth: bool,
}

/// Rows from the bottom up; bit 31 is the leftmost pixel.
#[derive(Clone, Copy)]
pub(crate) struct PolygonStipple([u32; 32]);

impl Default for PolygonStipple {
    fn default() -> Self {
        Self([u32::MAX; 32])
    }
}

impl Context {
    /// The rows of the polygon stipple, if it is enabled.
    pub(crate) fn enabled_polygon_stipple(&self) -> Option<&[u32; 32]> {
        self.primitives.polygon.is_stippled.then_some(&self.primitives.stipple.0)
    }

    pub(crate) fn polygon_mode(&mut self, face: u32, mode: u32) -> Result {
        let faces = match face {
            gl::FRONT => 0..1,
            gl::BACK => 1..2,
            gl::FRONT_AND_BACK => 0..2,
            _ => return Err(invalid_enum("unknown face")),
        };
        self.primitives.polygon.modes[faces].fill(match mode {
            gl::POINT => PolygonMode::Point,
            gl::LINE => PolygonMode::Line,
            gl::FILL => PolygonMode::Fill,
            _ => return Err(invalid_enum("unknown polygon mode")),
        });
        Ok(())
    }

    pub(crate) fn polygon_stipple(&mut self, pattern: In<u8>) -> Result {
        let bitmap = [gl::COLOR_INDEX, gl::BITMAP];
        if let Some(bytes) = self.tight_image(bitmap, [32, 32, 1], false, pattern)? {
            for (row, &bytes) in self.primitives.stipple.0.iter_mut().zip(bytes.as_chunks().0) {
                *row = u32::from_be_bytes(bytes);
            }
            self.dirty |= Dirty::BUILT_INS;
        }
        Ok(())
    }

    pub(crate) fn get_polygon_stipple(&mut self, out: Out<u8>) -> Result {
        let rows = self.primitives.stipple.0.map(u32::to_be_bytes);
        self.pack_bitmap([32, 32], rows.as_flattened(), out)
    }

    pub(crate) fn line_stipple(&mut self, repeat: i32, pattern: u16) {
        let line = &mut self.primitives.line;
        (line.repeat, line.pattern) = (repeat.clamp(1, 256) as u32, pattern);
    }

    pub(crate) fn primitive_switch(&mut self, capability: u32) -> Option<(&mut bool, Dirty)> {
        let PrimitiveState { line, polygon, .. } = &mut self.primitives;
        let flag = match capability {
            gl::POLYGON_STIPPLE => return Some((&mut polygon.is_stippled, Dirty::SHADER_KEY)),
            gl::POLYGON_SMOOTH => &mut polygon.is_smooth,
            gl::POLYGON_OFFSET_POINT => &mut polygon.offsets_points,
            gl::POLYGON_OFFSET_LINE => &mut polygon.offsets_lines,
            gl::LINE_SMOOTH => &mut line.is_smooth,
            gl::LINE_STIPPLE => &mut line.is_stippled,
            _ => return None,
        };
        Some((flag, Dirty::empty()))
    }

    pub(crate) fn query_primitive(&self, name: u32) -> Option<Value> {
        let PrimitiveState { line, polygon, reports, .. } = &self.primitives;
        Some(match name {
            gl::POLYGON_MODE => Value::numbers(polygon.modes.map(|mode| mode as u32)),
            gl::LINE_STIPPLE_PATTERN => u32::from(line.pattern).into(),
            gl::LINE_STIPPLE_REPEAT => line.repeat.into(),
            gl::SMOOTH_LINE_WIDTH_RANGE => Value::numbers([1, self.device.caps.max_line_width]),
            gl::SMOOTH_LINE_WIDTH_GRANULARITY => Value::numbers([WIDTH_GRANULARITY]),
            _ => return reports.query(name).or_else(|| self.query_raster_position(name)),
        })
    }
}
