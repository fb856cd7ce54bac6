//! Evaluators: polynomial maps from parameters to vertices. They run on the host, and their
//! vertices take the path of `glVertex`.

mod map;
mod vertices;

pub(crate) use map::MAX_ORDER;
use map::{Axis, Map};

use crate::{
    Context,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_PARAMETER, BAD_TARGET, Result, invalid_operation, invalid_value},
    gl,
    query::Value,
};

/// What a map makes, in the order of the targets from `GL_MAP1_COLOR_4` and `GL_MAP2_COLOR_4`: the
/// number of components, and the initial control point.
const OUTPUTS: [(usize, [f32; 4]); 9] = [
    (4, [1.0; 4]),
    (1, [1.0, 0.0, 0.0, 0.0]),
    (3, [0.0, 0.0, 1.0, 0.0]),
    (1, [0.0; 4]),
    (2, [0.0; 4]),
    (3, [0.0; 4]),
    (4, [0.0, 0.0, 0.0, 1.0]),
    (3, [0.0; 4]),
    (4, [0.0, 0.0, 0.0, 1.0]),
];

/// Whether a map has one parameter or two.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Curve,
    Surface,
}

/// The shape of a target's map, and its position in [`OUTPUTS`].
fn map_target(target: u32) -> Option<(Shape, usize)> {
    let (shape, first) = match target {
        gl::MAP1_COLOR_4..=gl::MAP1_VERTEX_4 => (Shape::Curve, gl::MAP1_COLOR_4),
        gl::MAP2_COLOR_4..=gl::MAP2_VERTEX_4 => (Shape::Surface, gl::MAP2_COLOR_4),
        _ => return None,
    };
    Some((shape, (target - first) as usize))
}

/// How many numbers a control point of this target has.
pub(crate) fn components(target: u32) -> Option<usize> {
    map_target(target).map(|(_, output)| OUTPUTS[output].0)
}

/// Equal steps of one parameter.
#[derive(Clone, Copy)]
struct Grid {
    domain: [f32; 2],
    segments: i32,
}

impl Default for Grid {
    fn default() -> Self {
        Self { domain: [0.0, 1.0], segments: 1 }
    }
}

impl Grid {
    fn new(segments: i32, domain: [f32; 2]) -> Result<Self> {
        invalid_value("the grid has no segments").unless(segments > 0)?;
        Ok(Self { domain, segments })
    }

    fn at(self, step: i32) -> f32 {
        let [start, end] = self.domain;
        let inner = start + step as f32 * ((end - start) / self.segments as f32);
        if step == self.segments { end } else { inner }
    }
}

/// The state of `GL_EVAL_BIT`.
#[derive(Clone, Default)]
pub(crate) struct EvaluatorSettings {
    /// By shape and output.
    enabled: [[bool; OUTPUTS.len()]; 2],
    makes_normals: bool,
    curve_grid: Grid,
    surface_grid: [Grid; 2],
}

pub(crate) struct Evaluators {
    pub settings: EvaluatorSettings,
    /// By shape and output.
    maps: [[Map; OUTPUTS.len()]; 2],
}

impl Default for Evaluators {
    fn default() -> Self {
        let maps = std::array::from_fn(|_| OUTPUTS.map(|(_, point)| Map::constant(point)));
        Self { settings: EvaluatorSettings::default(), maps }
    }
}

macro_rules! map_commands {
    ($type:ty: $map1:ident $map2:ident $grid1:ident $grid2:ident) => {
        pub(crate) fn $map1(
            &mut self,
            target: u32,
            u1: $type,
            u2: $type,
            stride: i32,
            order: i32,
            points: In<$type>,
        ) -> Result {
            let axes = [Axis::new([u1 as f32, u2 as f32], order)?, Axis::CONSTANT];
            self.define_evaluator(Shape::Curve, target, |size| {
                Map::read(axes, [stride; 2], size, points)
            })
        }

        #[expect(clippy::too_many_arguments, reason = "OpenGL's signature")]
        pub(crate) fn $map2(
            &mut self,
            target: u32,
            u1: $type,
            u2: $type,
            u_stride: i32,
            u_order: i32,
            v1: $type,
            v2: $type,
            v_stride: i32,
            v_order: i32,
            points: In<$type>,
        ) -> Result {
            let u = Axis::new([u1 as f32, u2 as f32], u_order)?;
            let v = Axis::new([v1 as f32, v2 as f32], v_order)?;
            let read = |size| Map::read([u, v], [u_stride, v_stride], size, points);
            self.define_evaluator(Shape::Surface, target, read)
        }

        pub(crate) fn $grid1(&mut self, segments: i32, u1: $type, u2: $type) -> Result {
            self.evaluators.settings.curve_grid = Grid::new(segments, [u1 as f32, u2 as f32])?;
            Ok(())
        }

        pub(crate) fn $grid2(
            &mut self,
            u_segments: i32,
            u1: $type,
            u2: $type,
            v_segments: i32,
            v1: $type,
            v2: $type,
        ) -> Result {
            let u = Grid::new(u_segments, [u1 as f32, u2 as f32])?;
            let v = Grid::new(v_segments, [v1 as f32, v2 as f32])?;
            self.evaluators.settings.surface_grid = [u, v];
            Ok(())
        }
    };
}

impl Context {
    map_commands! { f32: map1f map2f map_grid1f map_grid2f }
    map_commands! { f64: map1d map2d map_grid1d map_grid2d }

    fn define_evaluator(
        &mut self,
        shape: Shape,
        target: u32,
        read: impl FnOnce(usize) -> Result<Map>,
    ) -> Result {
        let (_, output) = map_target(target).filter(|it| it.0 == shape).ok_or(BAD_TARGET)?;
        invalid_operation("maps are set while texture unit 0 is active")
            .unless(self.units.active == 0)?;
        self.evaluators.maps[shape as usize][output] = read(OUTPUTS[output].0)?;
        Ok(())
    }

    fn describe_evaluator(&self, target: u32, name: u32) -> Result<Value> {
        let (shape, output) = map_target(target).ok_or(BAD_TARGET)?;
        let map = &self.evaluators.maps[shape as usize][output];
        let axes = map.axes[..=shape as usize].iter();
        Ok(match name {
            gl::ORDER => Value::numbers(axes.map(|axis| axis.order as u32)),
            gl::DOMAIN => Value::numbers(axes.flat_map(|axis| axis.domain)),
            gl::COEFF => Value::numbers(
                map.points.iter().flat_map(|it| it.to_array().into_iter().take(OUTPUTS[output].0)),
            ),
            _ => return Err(BAD_PARAMETER),
        })
    }

    pub(crate) fn get_mapdv(&mut self, target: u32, name: u32, out: Out<f64>) -> Result {
        self.describe_evaluator(target, name).map(|value| value.write_doubles(out))
    }

    pub(crate) fn get_mapfv(&mut self, target: u32, name: u32, out: Out<f32>) -> Result {
        self.describe_evaluator(target, name).map(|value| value.write_floats(out))
    }

    pub(crate) fn get_mapiv(&mut self, target: u32, name: u32, out: Out<i32>) -> Result {
        self.describe_evaluator(target, name).map(|value| value.write_integers(out))
    }

    pub(crate) fn evaluator_switch(&mut self, capability: u32) -> Option<(&mut bool, Dirty)> {
        let settings = &mut self.evaluators.settings;
        let flag = match map_target(capability) {
            Some((shape, output)) => &mut settings.enabled[shape as usize][output],
            None if capability == gl::AUTO_NORMAL => &mut settings.makes_normals,
            None => return None,
        };
        Some((flag, Dirty::empty()))
    }

    pub(crate) fn query_evaluator(&self, name: u32) -> Option<Value> {
        let EvaluatorSettings { curve_grid, surface_grid, .. } = self.evaluators.settings;
        Some(match name {
            gl::MAX_EVAL_ORDER => MAX_ORDER.into(),
            gl::MAP1_GRID_DOMAIN => Value::numbers(curve_grid.domain),
            gl::MAP1_GRID_SEGMENTS => Value::numbers([curve_grid.segments]),
            gl::MAP2_GRID_DOMAIN => Value::numbers(surface_grid.iter().flat_map(|it| it.domain)),
            gl::MAP2_GRID_SEGMENTS => Value::numbers(surface_grid.map(|grid| grid.segments)),
            _ => return None,
        })
    }
}
