//! A fragment's inputs, as a pure function of its primitive and its pixel.

use tilepipe_ir::{Interpolation, Port, Semantic, Vec4};

use super::raster::{PIXEL, Point, sample_positions};

/// A value that is linear across the window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// The value at [`Planes::origin`].
    pub base: f32,
    /// The change per column.
    pub dx: f32,
    /// The change per row.
    pub dy: f32,
}

impl Plane {
    /// The value at an offset from the origin.
    #[inline(always)]
    pub fn at(self, [x, y]: [f32; 2]) -> f32 {
        self.dy.mul_add(y, self.dx.mul_add(x, self.base))
    }
}

/// Everything that interpolation needs, whatever the number of varyings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Planes {
    /// Where the planes are measured from, in pixels.
    pub origin: [f32; 2],
    /// Window depth, with the polygon offset.
    pub depth: Plane,
    /// `1 / w`.
    pub inverse_w: Plane,
    /// The weights of the primitive's second and third vertex, over `w`. In a point, whose
    /// vertices are all the same, they are the point coordinate instead.
    pub weights: [Plane; 2],
    /// The `w` of the primitive's second and third vertex.
    pub vertex_w: [f32; 2],
    /// Whether it faces the front; points and lines do.
    pub front: bool,
}

impl Planes {
    #[inline(always)]
    fn offset(&self, x: u32, y: u32, sample: Point) -> [f32; 2] {
        let along = |pixel: u32, axis: usize| {
            (pixel as i32 * PIXEL + sample[axis]) as f32 / PIXEL as f32 - self.origin[axis]
        };
        [along(x, 0), along(y, 1)]
    }

    /// The depth at one of a pixel's [`sample_positions`](super::sample_positions), to be passed
    /// to [`Format::quantize_depth`](crate::Format::quantize_depth).
    #[inline]
    pub fn depth_at(&self, x: u32, y: u32, sample: Point) -> f32 {
        self.depth.at(self.offset(x, y, sample))
    }

    /// The fragment at a pixel's centre, covered or not.
    #[inline]
    pub fn fragment(&self, x: u32, y: u32) -> Fragment {
        let offset = self.offset(x, y, [PIXEL / 2; 2]);
        let inverse_w = self.inverse_w.at(offset);
        let w = 1.0 / inverse_w;
        let [second, third] = [self.weights[0].at(offset), self.weights[1].at(offset)];
        let perspective = [second * w, third * w];
        Fragment {
            position: [x as f32 + 0.5, y as f32 + 0.5, self.depth.at(offset), inverse_w],
            perspective,
            centroid: perspective,
            linear: [second * self.vertex_w[0], third * self.vertex_w[1]],
            point_coord: [second, third],
            front: self.front,
        }
    }

    /// [`Planes::fragment`], in a pixel of whose `samples` the triangle has this
    /// [`coverage`](super::coverage). If that is some but not all, the centroid is the first.
    #[inline]
    pub fn covered_fragment(&self, x: u32, y: u32, samples: u8, coverage: u8) -> Fragment {
        let fragment = self.fragment(x, y);
        if coverage == 0 || coverage.count_ones() >= samples.into() {
            return fragment;
        }
        let offset =
            self.offset(x, y, sample_positions(samples)[coverage.trailing_zeros() as usize]);
        let w = 1.0 / self.inverse_w.at(offset);
        Fragment { centroid: self.weights.map(|weight| weight.at(offset) * w), ..fragment }
    }
}

/// Where a fragment lies in the window and in its primitive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fragment {
    /// `gl_FragCoord`.
    pub position: [f32; 4],
    /// The weights of the second and third vertex, in clip space.
    pub perspective: [f32; 2],
    /// The same at the centroid.
    pub centroid: [f32; 2],
    /// The weights at the centre, in window space.
    pub linear: [f32; 2],
    /// `gl_PointCoord`, which means something in a point alone.
    pub point_coord: [f32; 2],
    /// `gl_FrontFacing`.
    pub front: bool,
}

impl Fragment {
    /// One component of a varying, from its bits at the primitive's three vertices.
    #[inline(always)]
    pub fn varying(&self, interpolation: Interpolation, vertices: [u32; 3]) -> u32 {
        let [second, third] = match interpolation {
            Interpolation::Perspective => self.perspective,
            Interpolation::Centroid => self.centroid,
            Interpolation::Linear => self.linear,
            Interpolation::Constant => return vertices[2],
        };
        let [a, b, c] = vertices.map(f32::from_bits);
        third.mul_add(c - a, second.mul_add(b - a, a)).to_bits()
    }

    /// A whole `IN` register. `vertices` matters for a varying alone.
    #[inline]
    pub fn input(&self, port: &Port, [a, b, c]: [Vec4; 3]) -> Vec4 {
        let value = match port.semantic {
            Semantic::Position => self.position,
            Semantic::Face => [if self.front { 1.0 } else { -1.0 }, 0.0, 0.0, 1.0],
            Semantic::PointCoord => [self.point_coord[0], self.point_coord[1], 0.0, 1.0],
            _ => {
                let varying = |i: usize| self.varying(port.interpolation, [a[i], b[i], c[i]]);
                return std::array::from_fn(varying);
            }
        };
        value.map(f32::to_bits)
    }
}
