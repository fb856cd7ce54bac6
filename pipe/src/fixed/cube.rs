//! The faces of a cube map, and the texels across their seams.

use super::filter::Filtered;

/// The cube face that a direction points at.
#[derive(Clone, Copy)]
pub struct Face {
    pub index: u32,
    /// The direction's place on the face, in [-1, 1].
    place: [f32; 2],
    /// One over the direction's length along the face's axis.
    inverse_major: f32,
}

impl Face {
    #[inline(always)]
    pub fn towards(direction: [f32; 3]) -> Self {
        let [x, y, z] = direction.map(f32::abs);
        let axis = if x >= y && x >= z { 0 } else { 2 - usize::from(y >= z) };
        let index = 2 * axis as u32 + u32::from(direction[axis] < 0.0);
        let [s, t, major] = Self::orient(index, direction);
        let inverse_major = 1.0 / major;
        Self { index, place: [s * inverse_major, t * inverse_major], inverse_major }
    }

    /// A vector along a face's `s`, `t` and outward axis.
    #[inline(always)]
    fn orient(index: u32, [x, y, z]: [f32; 3]) -> [f32; 3] {
        match index {
            0 => [-z, -y, x],
            1 => [z, -y, -x],
            2 => [x, z, y],
            3 => [x, -z, -y],
            4 => [x, -y, z],
            _ => [-x, -y, -z],
        }
    }

    #[inline(always)]
    pub fn coordinate(self) -> [f32; 3] {
        [self.place[0] * 0.5 + 0.5, self.place[1] * 0.5 + 0.5, 0.0]
    }

    /// The change of [`Face::coordinate`] for a change of the direction, by the quotient rule.
    #[inline(always)]
    pub fn gradient(self, change: [f32; 3]) -> [f32; 3] {
        let [s, t, major] = Self::orient(self.index, change);
        let scale = self.inverse_major * 0.5;
        [(s - self.place[0] * major) * scale, (t - self.place[1] * major) * scale, 0.0]
    }
}

/// The texel at a column and row of a face, either of which may be one step outside it. That is
/// then the nearest texel of the next face; beyond a corner it is the mean of the three there.
#[inline]
pub fn seamless<T: Filtered>(
    size: u32,
    [x, y, face]: [u32; 3],
    mut texel: impl FnMut([u32; 3]) -> T,
) -> T {
    const HALF: i32 = 128;
    const THIRD: i32 = 85;
    let inside = |along: u32| (along as i32).clamp(0, size as i32 - 1) as u32;
    match (x < size, y < size) {
        (true, true) => texel([x, y, face]),
        (true, false) | (false, true) => texel(folded(size, [x, y, face])),
        (false, false) => texel(folded(size, [x, inside(y), face]))
            .mix(texel(folded(size, [inside(x), y, face])), HALF)
            .mix(texel([inside(x), inside(y), face]), THIRD),
    }
}

/// Where a texel that is just beyond one edge of its face comes to lie.
fn folded(size: u32, [x, y, face]: [u32; 3]) -> [u32; 3] {
    // In half texels from the cube's centre, which floats hold exactly.
    let centered = |along: u32| (2 * along as i32 + 1 - size as i32) as f32;
    let on_face = [centered(x), centered(y), size as f32];
    // `orient` permutes and negates, so its transpose undoes it.
    let direction = [0, 1, 2].map(|axis| {
        let unit = Face::orient(face, [0, 1, 2].map(|other| f32::from(other == axis)));
        unit[0] * on_face[0] + unit[1] * on_face[1] + unit[2] * on_face[2]
    });
    let next = Face::towards(direction).index;
    let [s, t, _] = Face::orient(next, direction);
    let index = |along: f32| ((along as i32 + size as i32) / 2).min(size as i32 - 1) as u32;
    [index(s), index(t), next]
}
