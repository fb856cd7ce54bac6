//! The requests that no sampler has a say in: one texel, or the size of a level.

use tilepipe_clif::{LANES, Row, Sample};
use tilepipe_pipe::TextureKind;
use tilepipe_simd::{Lanes, each};

use super::color::{self, Fetch, Source};
use super::level::Level;
use super::plain;
use super::unit::Unit;

/// Texels outside the view are left to the definition.
#[inline(always)]
pub fn texels<V: Lanes, C: Fetch<V>>(
    unit: &Unit,
    levels: &[f32; LANES],
    request: &Sample<'_>,
    texels: &mut [Row; 4],
) {
    let (desc, mut outside) = (&unit.desc, 0);
    let mut colors = each!(_group < V::GROUPS, C::zero());
    for (group, color) in colors.as_mut().iter_mut().enumerate() {
        let asked = V::load(levels, group);
        let number = asked.unsigned_min(V::splat(u32::from(desc.levels) - 1));
        let level = Level::numbered(unit, number);
        let given = each!(axis < 3, V::load(request.coords[axis], group));
        let [x, y, slice] = each!(axis < 3, given[axis] + V::int(request.offset[axis].into()));
        let (layer, layers) = match desc.kind {
            TextureKind::D2 => (V::zero(), V::int(1)),
            TextureKind::D3 => (slice, level.size[2]),
            TextureKind::Cube | TextureKind::D2Array => (given[2], V::splat(desc.layers)),
        };
        let size = [level.size[0], level.size[1], layers];
        let at = each!(axis < 3, [x, y, layer][axis].unsigned_min(size[axis] - V::int(1)));
        let inside = number.equals(asked) & at[0].equals(x) & at[1].equals(y) & at[2].equals(layer);
        outside |= u64::from(inside.not().bits()) << (V::COUNT * group);
        *color = C::fetch(&Source::new(unit, &level, None, V::ALL), level.index(unit, at));
    }
    color::write::<V, C>(unit, &colors, request.components, texels);
    if outside & request.active != 0 {
        plain::sample(unit, &Sample { active: outside & request.active, ..*request }, texels);
    }
}

/// Where all lanes name one level, the definition is asked once.
#[inline(never)]
pub fn size(unit: &Unit, levels: &[f32; LANES], request: &Sample<'_>, texels: &mut [Row; 4]) {
    let Some(first) = request.lanes().next() else { return };
    if request.lanes().any(|lane| levels[lane].to_bits() != levels[first].to_bits()) {
        return plain::sample(unit, request, texels);
    }
    plain::sample(unit, &Sample { active: 1 << first, ..*request }, texels);
    texels.iter_mut().for_each(|row| *row = Row([row.0[first]; _]));
}
