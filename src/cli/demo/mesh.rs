//! Meshes from parametric surfaces.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};
use tilepipe_client::{Buffer, Gl, Result};

/// What a vertex holds, by location.
pub const ATTRIBUTES: [&str; 3] = ["position", "normal", "uv"];

type Vertex = [f32; 8];

pub struct Mesh {
    vertices: Vec<Vertex>,
    indices: Vec<u16>,
}

impl Mesh {
    /// A grid over the unit square; `surface` gives a position and a normal.
    fn grid(columns: u16, rows: u16, surface: impl Fn(f32, f32) -> (Vec3, Vec3)) -> Self {
        let cells = |columns, rows| (0..rows).flat_map(move |y| (0..columns).map(move |x| (x, y)));
        let vertex = |(x, y): (u16, u16)| {
            let (u, v) = (f32::from(x) / f32::from(columns), f32::from(y) / f32::from(rows));
            let (p, n) = surface(u, v);
            [p.x, p.y, p.z, n.x, n.y, n.z, u, v]
        };
        let triangles = |(x, y)| {
            let (below, above) = (y * (columns + 1) + x, (y + 1) * (columns + 1) + x);
            [below, below + 1, above + 1, below, above + 1, above]
        };
        Self {
            vertices: cells(columns + 1, rows + 1).map(vertex).collect(),
            indices: cells(columns, rows).flat_map(triangles).collect(),
        }
    }

    fn bind(&self, gl: &Gl) -> Result {
        gl.new_buffer(Buffer::Vertices)?;
        gl.fill_buffer(Buffer::Vertices, &self.vertices, glow::STATIC_DRAW);
        gl.new_buffer(Buffer::Indices)?;
        gl.fill_buffer(Buffer::Indices, &self.indices, glow::STATIC_DRAW);
        for (location, components, offset) in [(0, 3, 0), (1, 3, 12), (2, 2, 24)] {
            gl.float_array(location, components, size_of::<Vertex>(), offset);
        }
        Ok(())
    }

    /// Returns what draws it, until the next upload.
    pub fn upload(self, gl: &Gl) -> Result<impl Fn()> {
        self.bind(gl)?;
        Ok(move || gl.draw_indexed(self.indices.len(), glow::UNSIGNED_SHORT))
    }

    pub fn draw_instances(&self, gl: &Gl, instances: i32) -> Result {
        self.bind(gl)?;
        let count = self.indices.len();
        gl.draw_indexed_instanced(glow::TRIANGLES, count, glow::UNSIGNED_SHORT, instances);
        Ok(())
    }

    /// From -1 to 1 in x and y.
    pub fn square() -> Self {
        Self::grid(1, 1, |u, v| (vec3(2.0 * u - 1.0, 2.0 * v - 1.0, 0.0), Vec3::Z))
    }

    pub fn sphere() -> Self {
        Self::sphere_of(32)
    }

    /// With so many rows of triangles from pole to pole.
    pub fn sphere_of(rows: u16) -> Self {
        Self::grid(2 * rows, rows, |u, v| {
            let ((sin_u, cos_u), (sin_v, cos_v)) = ((u * TAU).sin_cos(), (v * PI).sin_cos());
            let point = vec3(sin_u * sin_v, -cos_v, cos_u * sin_v);
            (point, point)
        })
    }

    /// A tube along a trefoil.
    pub fn knot() -> Self {
        let curve = |t: f32| {
            let radius = 1.0 + 0.45 * (3.0 * t).cos();
            vec3(radius * (2.0 * t).cos(), radius * (2.0 * t).sin(), 0.5 * (3.0 * t).sin())
        };
        Self::grid(192, 24, |u, v| {
            let t = u * TAU;
            let along = (curve(t + 0.01) - curve(t - 0.01)).normalize();
            let side = along.cross(Vec3::Z).normalize();
            let normal = side * (v * TAU).cos() + side.cross(along) * (v * TAU).sin();
            (curve(t) + 0.27 * normal, normal)
        })
    }
}
