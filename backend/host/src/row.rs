//! A shader's rows as vectors. A *group* is one vector of a batch.

use tilepipe_clif::{LANES, Row};
use tilepipe_simd::{BATCH_LANES, Lanes};

const _: () = assert!(LANES == BATCH_LANES);

#[inline(always)]
pub fn load<V: Lanes>(row: &Row, group: usize) -> V {
    V::load(&row.0, group)
}

#[inline(always)]
pub fn store<V: Lanes>(row: &mut Row, group: usize, value: V) {
    value.store(&mut row.0, group);
}
