//! The commands that turn parameters into vertices.

use std::ops::RangeInclusive;

use glam::Vec4;
use smallvec::SmallVec;

use super::{OUTPUTS, Shape};
use crate::{
    Context,
    abi::In,
    draw::MAX_VERTICES,
    error::{Error, Result, invalid_enum, out_of_memory},
    gl,
    vertex_array::Slot,
};

/// The positions in [`OUTPUTS`] of the maps for each attribute. The last that is enabled counts.
const ATTRIBUTE_MAPS: [(Slot, RangeInclusive<usize>); 3] =
    [(Slot::COLOR, 0..=0), (Slot::NORMAL, 2..=2), (Slot::texture_coord(0), 3..=6)];
const POSITION_MAPS: RangeInclusive<usize> = 7..=8;

const BAD_MODE: Error = invalid_enum("unknown mesh mode");

/// The normal of a surface, from a point and its derivatives in homogeneous coordinates.
fn normal([point, by_u, by_v]: [Vec4; 3]) -> Vec4 {
    // The quotient rule, without its denominator, which does not change the direction.
    let [by_u, by_v] = [by_u, by_v].map(|by| (by * point.w - point * by.w).truncate());
    by_u.cross(by_v).normalize_or_zero().extend(1.0)
}

fn check_size(ranges: &[&RangeInclusive<i32>]) -> Result {
    let count = |range: &&RangeInclusive<i32>| range.size_hint().0;
    let vertices = ranges.iter().map(count).fold(1, usize::saturating_mul);
    out_of_memory("the mesh has more than 2^26 vertices").unless(vertices <= MAX_VERTICES as usize)
}

macro_rules! coordinate_commands {
    ($type:ty: $curve:ident $curve_v:ident $surface:ident $surface_v:ident) => {
        pub(crate) fn $curve(&mut self, u: $type) {
            self.evaluate(Shape::Curve, [u as f32, 0.0]);
        }

        pub(crate) fn $curve_v(&mut self, values: In<$type>) {
            if let Some(u) = values.get(0) {
                self.$curve(u);
            }
        }

        pub(crate) fn $surface(&mut self, u: $type, v: $type) {
            self.evaluate(Shape::Surface, [u as f32, v as f32]);
        }

        pub(crate) fn $surface_v(&mut self, values: In<$type>) {
            if let Some((u, v)) = values.get(0).zip(values.get(1)) {
                self.$surface(u, v);
            }
        }
    };
}

impl Context {
    coordinate_commands! { f32: eval_coord1f eval_coord1fv eval_coord2f eval_coord2fv }
    coordinate_commands! { f64: eval_coord1d eval_coord1dv eval_coord2d eval_coord2dv }

    fn enabled_map(&self, shape: Shape, outputs: RangeInclusive<usize>) -> Option<usize> {
        outputs.rev().find(|&output| self.evaluators.settings.enabled[shape as usize][output])
    }

    /// The value and derivatives of the last of `outputs` that is enabled.
    fn map_value(
        &self,
        shape: Shape,
        outputs: RangeInclusive<usize>,
        at: [f32; 2],
    ) -> Option<[Vec4; 3]> {
        let output = self.enabled_map(shape, outputs)?;
        let mut value = self.evaluators.maps[shape as usize][output].evaluate(at);
        if OUTPUTS[output].0 < 4 {
            value[0].w = 1.0;
        }
        Some(value)
    }

    /// Emits one vertex, and leaves the current values as they were.
    fn evaluate(&mut self, shape: Shape, at: [f32; 2]) {
        let Some(position) = self.map_value(shape, POSITION_MAPS, at) else { return };
        let makes_normal = shape == Shape::Surface && self.evaluators.settings.makes_normals;
        let mut replaced = SmallVec::<[_; ATTRIBUTE_MAPS.len()]>::new();
        for (slot, outputs) in ATTRIBUTE_MAPS {
            let value = match slot {
                Slot::NORMAL if makes_normal => Some(normal(position)),
                _ => self.map_value(shape, outputs, at).map(|[value, ..]| value),
            };
            if let Some(value) = value {
                replaced.push((slot, self.attribute_value(slot)));
                self.set_attribute(slot, value.into());
            }
        }
        self.set_attribute(Slot::POSITION, position[0].into());
        for (slot, value) in replaced {
            self.set_attribute(slot, value);
        }
    }

    pub(crate) fn eval_point1(&mut self, i: i32) {
        self.evaluate(Shape::Curve, [self.evaluators.settings.curve_grid.at(i), 0.0]);
    }

    pub(crate) fn eval_point2(&mut self, i: i32, j: i32) {
        let [u, v] = self.evaluators.settings.surface_grid;
        self.evaluate(Shape::Surface, [u.at(i), v.at(j)]);
    }

    pub(crate) fn eval_mesh1(&mut self, mode: u32, first: i32, last: i32) -> Result {
        let primitive = match mode {
            gl::POINT => gl::POINTS,
            gl::LINE => gl::LINE_STRIP,
            _ => return Err(BAD_MODE),
        };
        check_size(&[&(first..=last)])?;
        self.begin(primitive)?;
        (first..=last).for_each(|i| self.eval_point1(i));
        self.end()
    }

    pub(crate) fn eval_mesh2(&mut self, mode: u32, i1: i32, i2: i32, j1: i32, j2: i32) -> Result {
        BAD_MODE.unless(matches!(mode, gl::POINT | gl::LINE | gl::FILL))?;
        let (columns, rows) = (i1..=i2, j1..=j2);
        check_size(&[&columns, &rows])?;
        if columns.is_empty() || rows.is_empty() {
            return Ok(());
        }
        let row = |j| columns.clone().map(move |i| (i, j));
        let column = |i| rows.clone().map(move |j| (i, j));
        match mode {
            gl::POINT => self.draw_grid_points(gl::POINTS, rows.clone().flat_map(row)),
            gl::LINE => {
                rows.clone().try_for_each(|j| self.draw_grid_points(gl::LINE_STRIP, row(j)))?;
                columns.clone().try_for_each(|i| self.draw_grid_points(gl::LINE_STRIP, column(i)))
            }
            _ => (j1..j2).try_for_each(|j| {
                self.draw_grid_points(
                    gl::QUAD_STRIP,
                    row(j).flat_map(|(i, j)| [(i, j), (i, j + 1)]),
                )
            }),
        }
    }

    fn draw_grid_points(&mut self, mode: u32, points: impl Iterator<Item = (i32, i32)>) -> Result {
        self.begin(mode)?;
        points.for_each(|(i, j)| self.eval_point2(i, j));
        self.end()
    }
}
