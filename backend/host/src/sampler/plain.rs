//! Sampling one lane at a time, by the definition.

use tilepipe_clif::{Row, Sample};
use tilepipe_pipe::fixed;

use super::unit::Unit;

#[inline(never)]
pub fn sample(unit: &Unit, request: &Sample<'_>, texels: &mut [Row; 4]) {
    let fetch = |level, [x, y, layer]: [u32; 3]| unit.texture.layer(level, layer).texel([x, y], 0);
    for lane in request.lanes() {
        let color = fixed::sample(&unit.texture.desc, &unit.view, request, lane, fetch);
        texels.iter_mut().zip(color).for_each(|(row, channel)| row.0[lane] = channel);
    }
}
