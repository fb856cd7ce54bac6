//! Vertices that have been shaded on the host.

use glam::{DVec3, DVec4, Vec4};
use tilepipe_pipe::Viewport;

/// Names one of the [`Vertices`].
pub(super) type Vertex = usize;

/// Each vertex is a row of registers: the outputs of every shader that ran on it.
pub(super) struct Vertices {
    values: Vec<Vec4>,
    registers: usize,
    /// The register that holds the position in clip space.
    position: usize,
}

impl Vertices {
    /// So many vertices of zeros.
    pub fn new(count: usize, registers: usize, position: usize) -> Self {
        Self { values: vec![Vec4::ZERO; count * registers], registers, position }
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.registers
    }

    pub fn truncate(&mut self, count: usize) {
        self.values.truncate(count * self.registers);
    }

    pub fn row(&self, vertex: Vertex) -> &[Vec4] {
        &self.values[vertex * self.registers..][..self.registers]
    }

    pub fn row_mut(&mut self, vertex: Vertex) -> &mut [Vec4] {
        &mut self.values[vertex * self.registers..][..self.registers]
    }

    pub fn position(&self, vertex: Vertex) -> DVec4 {
        self.row(vertex)[self.position].as_dvec4()
    }

    /// Adds the vertex that lies this share of the way from one to another, in clip space.
    pub fn between(&mut self, [from, to]: [Vertex; 2], share: f64) -> Vertex {
        for register in 0..self.registers {
            let [from, to] = [from, to].map(|vertex| self.row(vertex)[register].as_dvec4());
            self.values.push((from + (to - from) * share).as_vec4());
        }
        self.count() - 1
    }

    /// The same for a share of the way in the window.
    pub fn between_in_window(&mut self, ends: [Vertex; 2], share: f64) -> Vertex {
        let [from_w, to_w] = ends.map(|end| self.position(end).w);
        self.between(ends, share * from_w / (share * from_w + (1.0 - share) * to_w))
    }
}

/// The viewport transform.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// Half the viewport's size, and half the depth range.
    pub scale: DVec3,
    center: DVec3,
}

impl Window {
    pub fn new(Viewport { x, y, width, height, near, far }: Viewport) -> Self {
        let scale = DVec3::new(width.into(), height.into(), f64::from(far) - f64::from(near)) / 2.0;
        Self { scale, center: DVec3::new(x.into(), y.into(), near.into()) + scale }
    }

    /// Where a position that has passed the clipper lands.
    pub fn project(&self, position: DVec4) -> DVec3 {
        self.center + position.truncate() / position.w * self.scale
    }

    /// The position that lands `step` further, but still between the near and the far plane.
    pub fn moved(&self, position: DVec4, step: DVec3) -> DVec4 {
        let step = DVec3::select(self.scale.cmpeq(DVec3::ZERO), DVec3::ZERO, step / self.scale);
        let moved = position + (step * position.w).extend(0.0);
        moved.with_z(moved.z.max(-position.w).min(position.w))
    }
}
