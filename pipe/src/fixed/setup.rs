//! From a primitive in clip space to triangles in the window.

use super::clip::{ClipVertex, MIN_W, Volume};
use super::expand;
use super::interpolate::{Plane, Planes};
use super::number::{clamp, max, round};
use super::raster::{self, PIXEL, Point, Triangle};
use crate::{Rasterizer, Rect, Topology, Viewport};

/// How far from the viewport's centre a corner may lie, in pixels.
const GUARD_BAND: f32 = 8192.0;
/// The weights of the second and third vertex at each vertex.
const VERTEX_WEIGHTS: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];

/// Clipping, the viewport transform, culling and triangle set-up, for one draw's state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    /// The state that it was made from.
    pub rasterizer: Rasterizer,
    /// The pixels that may be covered: the viewport within the scissor and the framebuffer.
    pub bounds: Rect,
    /// Samples in a pixel.
    pub samples: u8,
    /// The largest `|x / w|` and `|y / w|` that need no clipping.
    pub guard: [f32; 2],
    /// Half the viewport's size, in sub-pixels.
    pub scale: [f32; 2],
    /// The viewport's centre, in sub-pixels.
    pub center: [i32; 2],
    /// Half the depth range.
    pub depth_scale: f32,
    /// The middle of the depth range.
    pub depth_center: f32,
    /// The constant part of the polygon offset.
    pub depth_bias: f32,
}

/// A corner in the window.
#[derive(Clone, Copy)]
pub struct WindowVertex {
    pub point: Point,
    /// Depth, `1 / w`, and the two weights over `w`: all linear in the window.
    pub values: [f32; 4],
}

impl Setup {
    /// `bounds` is [`BoundState::bounds`](crate::BoundState::bounds); `depth_bits` is 0 without a
    /// depth image. A float has the least step of 24 bits.
    pub fn new(
        viewport: &Viewport,
        rasterizer: &Rasterizer,
        bounds: Rect,
        depth_bits: u32,
        samples: u8,
    ) -> Self {
        // A viewport further out than this misses every framebuffer.
        const REACH: i32 = 1 << 15;
        let start = [viewport.x, viewport.y].map(|start| start.clamp(-REACH, REACH));
        let size = [viewport.width, viewport.height].map(|size| size.min(REACH as u32) as i32);
        let [x, y] = start.map(|start| start.max(0) as u32);
        let [right, top] = [0, 1].map(|axis| (start[axis] + size[axis]).max(0) as u32);
        let depth_step =
            if depth_bits == 0 { 0.0 } else { 2.0 / (1u32 << depth_bits.min(24)) as f32 };
        Self {
            rasterizer: *rasterizer,
            bounds: bounds.intersect(Rect { x, y, width: right - x, height: top - y }),
            samples,
            guard: size.map(|size| 2.0 * GUARD_BAND / size.max(1) as f32),
            scale: size.map(|size| (size * PIXEL / 2) as f32),
            center: [0, 1].map(|axis| start[axis] * PIXEL + size[axis] * PIXEL / 2),
            depth_scale: (viewport.far - viewport.near) * 0.5,
            depth_center: (viewport.far + viewport.near) * 0.5,
            depth_bias: rasterizer.offset_units * depth_step,
        }
    }

    /// Sets up one primitive, and emits its triangles, eight at most.
    ///
    /// `positions` are in the order of [`Topology::primitive`]. `point_size` is 1 if the shader
    /// has no such output. A primitive with an infinite or NaN position is dropped.
    #[inline]
    pub fn primitive(
        &self,
        topology: Topology,
        positions: [[f32; 4]; 3],
        point_size: f32,
        mut emit: impl FnMut(Triangle),
    ) {
        if !positions.as_flattened().iter().all(|value| value.is_finite()) {
            return;
        }
        let [a, b, c] = positions.map(|position| Volume(self.guard).outcode(position));
        if a & b & c != 0 {
            return;
        }
        match topology.corners() {
            1 => self.point(positions[0], point_size, &mut emit),
            2 => self.line(positions, a | b, &mut emit),
            _ => self.polygon(positions, a | b | c, &mut emit),
        }
    }

    /// Whether a primitive with this vertex has to go through the clipper.
    #[inline]
    pub fn needs_clipping(&self, position: [f32; 4]) -> bool {
        Volume(self.guard).outcode(position) != 0
    }

    #[inline(always)]
    fn project(&self, [x, y, z, w]: [f32; 4], weights: [f32; 2]) -> WindowVertex {
        const LIMIT: f32 = (GUARD_BAND + 1.0) * PIXEL as f32;
        let inverse_w = 1.0 / max(w, MIN_W);
        let snap = |value: f32, axis: usize| {
            round(clamp(value * inverse_w * self.scale[axis], -LIMIT, LIMIT)) + self.center[axis]
        };
        let depth = (z * inverse_w).mul_add(self.depth_scale, self.depth_center);
        WindowVertex {
            point: [snap(x, 0), snap(y, 1)],
            values: [depth, inverse_w, weights[0] * inverse_w, weights[1] * inverse_w],
        }
    }

    fn project_clipped(&self, vertex: ClipVertex) -> WindowVertex {
        self.project(vertex.position.map(|v| v as f32), vertex.weights.map(|v| v as f32))
    }

    fn point(&self, position: [f32; 4], size: f32, emit: &mut impl FnMut(Triangle)) {
        let (corners, planes) = expand::point(self.project(position, [0.0; 2]), size);
        self.quad(corners, planes, emit);
    }

    fn line(&self, positions: [[f32; 4]; 3], outcode: u8, emit: &mut impl FnMut(Triangle)) {
        let [a, b, _] = clip_vertices(positions);
        let Some(ends) = Volume(self.guard).clip_line([a, b], outcode) else { return };
        let ends = ends.map(|end| self.project_clipped(end));
        if let Some((corners, planes)) =
            expand::line(ends, self.rasterizer.line_width, self.samples)
        {
            self.quad(corners, Planes { vertex_w: [positions[1][3]; 2], ..planes }, emit);
        }
    }

    fn quad(&self, [a, b, c, d]: [Point; 4], planes: Planes, emit: &mut impl FnMut(Triangle)) {
        for corners in [[a, b, c], [a, c, d]] {
            if let Some((corners, bounds)) = self.place(corners, doubled_area(corners)) {
                emit(Triangle { corners, bounds, planes });
            }
        }
    }

    #[inline]
    fn polygon(&self, positions: [[f32; 4]; 3], outcode: u8, emit: &mut impl FnMut(Triangle)) {
        let vertex_w = [positions[1][3], positions[2][3]];
        if outcode == 0 {
            let corners = [0, 1, 2].map(|i| self.project(positions[i], VERTEX_WEIGHTS[i]));
            return self.triangle(corners, vertex_w, emit);
        }
        let polygon = Volume(self.guard).clip_triangle(clip_vertices(positions), outcode);
        let Some((&hub, rim)) = polygon.corners().split_first() else { return };
        for pair in rim.windows(2) {
            let corners = [hub, pair[0], pair[1]].map(|corner| self.project_clipped(corner));
            self.triangle(corners, vertex_w, emit);
        }
    }

    #[inline]
    fn triangle(
        &self,
        vertices: [WindowVertex; 3],
        vertex_w: [f32; 2],
        emit: &mut impl FnMut(Triangle),
    ) {
        let points = vertices.map(|vertex| vertex.point);
        let area = doubled_area(points);
        let front = (area > 0) == self.rasterizer.front_ccw;
        if if front { self.rasterizer.cull_front } else { self.rasterizer.cull_back } {
            return;
        }
        let Some((corners, bounds)) = self.place(points, area) else { return };
        let mut planes = Planes { vertex_w, front, ..triangle_planes(vertices, area) };
        let slope = max(planes.depth.dx.abs(), planes.depth.dy.abs());
        planes.depth.base += slope.mul_add(self.rasterizer.offset_factor, self.depth_bias);
        emit(Triangle { corners, bounds, planes });
    }

    /// Counter-clockwise corners and their bounds, unless they can cover nothing.
    #[inline]
    fn place(&self, [a, b, c]: [Point; 3], area: i64) -> Option<([Point; 3], Rect)> {
        let bounds = raster::bounds([a, b, c], self.samples, self.bounds);
        let corners = if area > 0 { [a, b, c] } else { [a, c, b] };
        (area != 0 && bounds.area() != 0).then_some((corners, bounds))
    }
}

fn clip_vertices(positions: [[f32; 4]; 3]) -> [ClipVertex; 3] {
    [0, 1, 2].map(|i| ClipVertex {
        position: positions[i].map(f64::from),
        weights: VERTEX_WEIGHTS[i].map(f64::from),
    })
}

/// Positive for counter-clockwise corners.
#[inline(always)]
fn doubled_area([a, b, c]: [Point; 3]) -> i64 {
    let from_a = |to: Point, axis: usize| i64::from(to[axis] - a[axis]);
    from_a(b, 0) * from_a(c, 1) - from_a(c, 0) * from_a(b, 1)
}

#[inline(always)]
fn triangle_planes([a, b, c]: [WindowVertex; 3], doubled_area: i64) -> Planes {
    let scale = PIXEL as f32 / doubled_area as f32;
    let slope = |from: i32, to: i32| (to - from) as f32 * scale;
    // How the window-space weights of `b` and of `c` change per column and per row.
    let [b_dx, b_dy] = [slope(a.point[1], c.point[1]), slope(c.point[0], a.point[0])];
    let [c_dx, c_dy] = [slope(b.point[1], a.point[1]), slope(a.point[0], b.point[0])];
    planes_from(a.point, |i| {
        let (to_b, to_c) = (b.values[i] - a.values[i], c.values[i] - a.values[i]);
        let [dx, dy] = [to_c.mul_add(c_dx, to_b * b_dx), to_c.mul_add(c_dy, to_b * b_dy)];
        Plane { base: a.values[i], dx, dy }
    })
}

/// A front face with one plane for each of [`WindowVertex::values`].
#[inline(always)]
pub fn planes_from(origin: Point, plane: impl Fn(usize) -> Plane) -> Planes {
    Planes {
        origin: origin.map(|along| along as f32 / PIXEL as f32),
        depth: plane(0),
        inverse_w: plane(1),
        weights: [plane(2), plane(3)],
        vertex_w: [1.0; 2],
        front: true,
    }
}
