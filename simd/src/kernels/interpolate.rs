//! A fragment's inputs, as [`Planes::fragment`] defines them.

use tilepipe_pipe::fixed::{Plane, Planes};

use crate::{Lanes, each};

/// A plane, as its base and slopes, at an offset from its origin.
#[inline(always)]
pub fn plane_at<V: Lanes>([base, dx, dy]: [V; 3], [x, y]: [V; 2]) -> V {
    dy.fma(y, dx.fma(x, base))
}

/// One plane in every lane.
#[inline(always)]
pub fn broadcast<V: Lanes>(Plane { base, dx, dy }: Plane) -> [V; 3] {
    [V::float(base), V::float(dx), V::float(dy)]
}

/// The centres of these columns or rows of pixels.
#[inline(always)]
pub fn centers<V: Lanes>(pixels: V) -> V {
    pixels.to_float().fadd(V::float(0.5))
}

/// One component of a varying, from its values at the vertices and the last two's weights.
#[inline(always)]
pub fn varying<V: Lanes>([a, b, c]: [V; 3], [second, third]: [V; 2]) -> V {
    third.fma(c.fsub(a), second.fma(b.fsub(a), a))
}

/// The [`Planes`] that weigh the vertices of each lane's primitive.
#[derive(Clone, Copy)]
pub struct Barycentrics<V> {
    /// Where the planes are measured from, in pixels.
    pub origin: [V; 2],
    /// `1 / w`.
    pub inverse_w: [V; 3],
    /// The weights of the second and third vertex, over `w`.
    pub weights: [[V; 3]; 2],
}

impl<V: Lanes> Barycentrics<V> {
    /// One primitive's in every lane.
    #[inline(always)]
    pub fn new(planes: &Planes) -> Self {
        Self {
            origin: each!(axis < 2, V::float(planes.origin[axis])),
            inverse_w: broadcast(planes.inverse_w),
            weights: each!(corner < 2, broadcast(planes.weights[corner])),
        }
    }

    /// From the origin to these places.
    #[inline(always)]
    pub fn offset(&self, centers: [V; 2]) -> [V; 2] {
        each!(axis < 2, centers[axis].fsub(self.origin[axis]))
    }

    /// The weights of the second and third vertex, in clip space.
    #[inline(always)]
    pub fn perspective(&self, centers: [V; 2]) -> [V; 2] {
        perspective(self.inverse_w, self.weights, self.offset(centers))
    }
}

/// The weights of the second and third vertex in clip space, from the planes of [`Barycentrics`] and
/// an offset from their origin.
#[inline(always)]
pub fn perspective<V: Lanes>(inverse_w: [V; 3], weights: [[V; 3]; 2], offset: [V; 2]) -> [V; 2] {
    let w = V::float(1.0).fdiv(plane_at(inverse_w, offset));
    each!(corner < 2, plane_at(weights[corner], offset).fmul(w))
}
