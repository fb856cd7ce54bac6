//! The filters where they reach beyond an image, into its sampler's border.

use super::filter::Texels;
use super::neighbors::Neighbors;
use crate::{Lanes, each};

/// The nearest texel that an axis of this size has.
#[inline(always)]
pub fn inside<V: Lanes>(size: V, index: V) -> V {
    index.max(V::zero()).min(size - V::int(1))
}

/// The mask of the lanes whose texel is the border.
#[inline(always)]
pub fn outside<V: Lanes>(size: V, index: V) -> V {
    inside(size, index).equals(index).not()
}

/// The mask of the lanes with such a neighbour. The others need only the usual filter.
#[inline(always)]
pub fn crossed<V: Lanes>(size: V, neighbors: Neighbors<V>) -> V {
    outside(size, neighbors.low) | outside(size, neighbors.high)
}

/// Filters such neighbours within one layer. `fetch` gives the texels at a column and row of it.
#[inline(always)]
pub fn filter<V: Lanes, T: Texels<V>>(
    border: T,
    size: [V; 2],
    [x, y]: [Neighbors<V>; 2],
    mut fetch: impl FnMut([V; 2]) -> T,
) -> T {
    let places = [[x.low, y.low], [x.high, y.low], [x.low, y.high], [x.high, y.high]];
    let mut square = [T::zero(); 4];
    for (texel, at) in square.iter_mut().zip(&places) {
        let nearest = fetch(each!(axis < 2, inside(size[axis], at[axis])));
        *texel = border.or(outside(size[0], at[0]) | outside(size[1], at[1]), nearest);
    }
    T::bilinear([[square[0], square[1]], [square[2], square[3]]], [x.weight, y.weight])
}
