//! Bézier curves and surfaces.

use glam::Vec4;

use crate::{
    abi::In,
    error::{Result, invalid_value},
};

pub(crate) const MAX_ORDER: usize = 30;

/// One parameter of a map.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub domain: [f32; 2],
    pub order: usize,
}

impl Axis {
    /// That of a map that has not been set, and a curve's second.
    pub const CONSTANT: Self = Self { domain: [0.0, 1.0], order: 1 };

    pub fn new(domain: [f32; 2], order: i32) -> Result<Self> {
        invalid_value("the domain is empty").unless(domain[0] != domain[1])?;
        invalid_value("the order is below 1 or above GL_MAX_EVAL_ORDER")
            .unless((1..=MAX_ORDER as i32).contains(&order))?;
        Ok(Self { domain, order: order as usize })
    }

    fn length(self) -> f32 {
        self.domain[1] - self.domain[0]
    }

    /// The value and the derivative of the curve with these control points, by de Casteljau's steps.
    fn evaluate(self, parameter: f32, control: impl Fn(usize) -> Vec4) -> [Vec4; 2] {
        let weight = (parameter - self.domain[0]) / self.length();
        let mut points = [Vec4::ZERO; MAX_ORDER];
        for (index, point) in points[..self.order].iter_mut().enumerate() {
            *point = control(index);
        }
        let mut tangent = Vec4::ZERO;
        for count in (1..self.order).rev() {
            tangent = points[1] - points[0];
            for index in 0..count {
                // Exact at both ends, so that patches meet without cracks.
                points[index] = points[index] * (1.0 - weight) + points[index + 1] * weight;
            }
        }
        [points[0], tangent * ((self.order - 1) as f32 / self.length())]
    }
}

pub(super) struct Map {
    pub axes: [Axis; 2],
    /// With the second parameter's index changing fastest. Missing components are 0.
    pub points: Vec<Vec4>,
}

impl Map {
    pub fn constant(point: [f32; 4]) -> Self {
        Self { axes: [Axis::CONSTANT; 2], points: vec![point.into()] }
    }

    pub fn read<T: Copy + Into<f64>>(
        axes: [Axis; 2],
        strides: [i32; 2],
        components: usize,
        values: In<T>,
    ) -> Result<Self> {
        invalid_value("a stride is shorter than a control point")
            .unless(strides.iter().all(|&stride| stride >= components as i32))?;
        invalid_value("the pointer to the control points is null").unless(!values.is_null())?;
        let point = |index: usize| {
            let (row, column) = (index / axes[1].order, index % axes[1].order);
            let first = values.skip(row * strides[0] as usize + column * strides[1] as usize);
            let mut point = Vec4::ZERO;
            for (lane, value) in first.take(components).enumerate() {
                point[lane] = value.into() as f32;
            }
            point
        };
        Ok(Self { axes, points: (0..axes[0].order * axes[1].order).map(point).collect() })
    }

    /// The value, and its derivatives by both parameters.
    pub fn evaluate(&self, [u, v]: [f32; 2]) -> [Vec4; 3] {
        let [first, second] = self.axes;
        let mut rows = [[Vec4::ZERO; 2]; MAX_ORDER];
        for (row, points) in rows.iter_mut().zip(self.points.chunks_exact(second.order)) {
            *row = second.evaluate(v, |column| points[column]);
        }
        let [value, by_u] = first.evaluate(u, |row| rows[row][0]);
        let [by_v, _] = first.evaluate(u, |row| rows[row][1]);
        [value, by_u, by_v]
    }
}
