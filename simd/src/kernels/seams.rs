//! The linear filter across the edges of a cube's faces.

use super::filter::Texels;
use super::neighbors::Neighbors;
use super::place::Faces;
use crate::{Lanes, each};

/// The mask of the lanes whose [unbounded](super::neighbors::Filters::unbounded_neighbors)
/// neighbours leave a face of this size. The others need only the usual filter.
#[inline(always)]
pub fn crossed<V: Lanes>(size: V, [x, y]: [Neighbors<V>; 2]) -> V {
    (x.low | y.low).signed_shr(31) | x.high.equals(size) | y.high.equals(size)
}

/// Filters such neighbours. `fetch` gives the texels at a column, row and layer of the level.
#[inline(always)]
pub fn filter<V: Lanes, T: Texels<V>>(
    faces: &Faces<V>,
    size: V,
    [x, y]: [Neighbors<V>; 2],
    mut fetch: impl FnMut([V; 3]) -> T,
) -> T {
    const HALF: i32 = 128;
    const THIRD: i32 = 85;
    let places = [[x.low, y.low], [x.high, y.low], [x.low, y.high], [x.high, y.high]];
    let mut square = [T::zero(); 4];
    for (texel, &at) in square.iter_mut().zip(&places) {
        *texel = fetch(faces.folded(size, at));
    }
    // No texel lies beyond a corner of the cube, so the other three stand in for it.
    for (corner, at) in places.iter().enumerate() {
        let [x, y] = each!(axis < 2, at[axis].signed_shr(31) | at[axis].equals(size));
        if !(x & y).is_zero() {
            let sides = square[corner ^ 2].mix(square[corner ^ 1], V::int(HALF));
            square[corner] = sides.mix(square[corner ^ 3], V::int(THIRD)).or(x & y, square[corner]);
        }
    }
    T::bilinear([[square[0], square[1]], [square[2], square[3]]], [x.weight, y.weight])
}
