//! Where samples fall in a texture, whatever their levels.

use tilepipe_pipe::fixed::BORDER_REACH;
use tilepipe_pipe::{TextureKind, Wrap};

use crate::{Lanes, each};

const SIGN: u32 = 1 << 31;

/// The place of each lane's sample.
pub struct Place<V> {
    /// As [`wrapped`] leaves it.
    pub coordinate: [V; 3],
    /// The same before wrapping.
    pub unwrapped: [V; 3],
    /// In a cube map.
    pub faces: Option<Faces<V>>,
}

impl<V: Lanes> Place<V> {
    /// From coordinates that have been projected.
    #[inline(always)]
    pub fn new(kind: TextureKind, wrap: [Wrap; 3], [s, t, r]: [V; 3]) -> Self {
        let (faces, [s, t], slice) = match kind {
            TextureKind::D2 | TextureKind::D2Array => (None, [s, t], V::zero()),
            TextureKind::D3 => (None, [s, t], wrapped(r, wrap[2])),
            TextureKind::Cube => {
                let (faces, half) = (Faces::towards([s, t, r]), V::float(0.5));
                (Some(faces), each!(axis < 2, faces.place[axis].fmul(half).fadd(half)), V::zero())
            }
        };
        let coordinate = [wrapped(s, wrap[0]), wrapped(t, wrap[1]), slice];
        Self { coordinate, unwrapped: [s, t, r], faces }
    }
}

/// The layer that a coordinate names in an array of so many.
#[inline(always)]
pub fn array_layer<V: Lanes>(coordinate: V, layers: u32) -> V {
    coordinate.fadd(V::float(0.5)).fclamp(0.0, (layers - 1) as f32).floor().round()
}

/// Brings a coordinate into [0, 1], or into [`BORDER_REACH`]; NaN becomes the lower end.
#[inline(always)]
pub fn wrapped<V: Lanes>(coordinate: V, wrap: Wrap) -> V {
    match wrap {
        Wrap::Repeat => fraction(coordinate).fmax(V::zero()),
        Wrap::ClampToEdge | Wrap::Clamp => coordinate.fclamp(0.0, 1.0),
        Wrap::ClampToBorder => coordinate.fclamp(BORDER_REACH[0], BORDER_REACH[1]),
        Wrap::MirroredRepeat => mirrored(coordinate).fmax(V::zero()),
    }
}

/// Repeats a coordinate; NaN stays.
#[inline(always)]
pub fn fraction<V: Lanes>(coordinate: V) -> V {
    coordinate.fsub(coordinate.floor())
}

/// Repeats a coordinate, mirrored every other time; NaN stays.
#[inline(always)]
pub fn mirrored<V: Lanes>(coordinate: V) -> V {
    let there_and_back = fraction(coordinate.fmul(V::float(0.5))).fmul(V::float(2.0));
    there_and_back.fmin(V::float(2.0).fsub(there_and_back))
}

/// The cube faces that directions point at.
#[derive(Clone, Copy)]
pub struct Faces<V> {
    on_x: V,
    on_y: V,
    /// The sign bit, for faces on the negative side.
    sign: V,
    /// Each direction's place on its face, in [-1, 1].
    place: [V; 2],
    /// One over each direction's length along its face's axis.
    inverse_major: V,
}

impl<V: Lanes> Faces<V> {
    #[inline(always)]
    fn towards(direction: [V; 3]) -> Self {
        let [x, y, z] = each!(axis < 3, direction[axis].fabs());
        let on_x = y.fat_most(x) & z.fat_most(x);
        let on_y = z.fat_most(y).without(on_x);
        let major = on_x.select(direction[0], on_y.select(direction[1], direction[2]));
        let sign = major.fless(V::zero()) & V::splat(SIGN);
        let unplaced = Self { on_x, on_y, sign, place: [V::zero(); 2], inverse_major: V::zero() };
        let [s, t, major] = unplaced.orient(direction);
        let inverse_major = V::float(1.0).fdiv(major);
        Self { place: [s.fmul(inverse_major), t.fmul(inverse_major)], inverse_major, ..unplaced }
    }

    /// A vector along each face's `s`, `t` and outward axis.
    #[inline(always)]
    fn orient(&self, [x, y, z]: [V; 3]) -> [V; 3] {
        let (Self { on_x, on_y, sign, .. }, minus) = (*self, V::splat(SIGN));
        [
            on_x.select(z ^ minus, x) ^ sign.without(on_y),
            on_y.select(z ^ sign, y ^ minus),
            on_x.select(x, on_y.select(y, z)) ^ sign,
        ]
    }

    /// The inverse of [`Faces::orient`].
    #[inline(always)]
    fn direction(&self, [s, t, major]: [V; 3]) -> [V; 3] {
        let (Self { on_x, on_y, sign, .. }, minus) = (*self, V::splat(SIGN));
        [
            on_x.select(major, s) ^ sign.without(on_y),
            on_y.select(major ^ sign, t ^ minus),
            on_x.select(s ^ minus, on_y.select(t, major)) ^ sign,
        ]
    }

    /// The column, row and layer of a texel that is on its face, or just beyond one edge of it.
    #[inline(always)]
    pub(super) fn folded(&self, size: V, at: [V; 2]) -> [V; 3] {
        // In half texels from the cube's centre.
        let [s, t] = each!(axis < 2, (at[axis].shl(1) + V::int(1) - size).to_float());
        let direction = self.direction([s, t, size.to_float()]);
        let next = Self::towards(direction);
        let on_next = next.orient(direction);
        let [x, y] = each!(axis < 2, {
            (on_next[axis].round() + size).shr(1).unsigned_min(size - V::int(1))
        });
        [x, y, next.layer()]
    }

    /// Each face's layer.
    #[inline(always)]
    pub fn layer(&self) -> V {
        V::splat(4).without(self.on_x | self.on_y) | self.on_y & V::splat(2) | self.sign.shr(31)
    }

    /// The change of the coordinate on the face for a change of the direction.
    #[inline(always)]
    pub(super) fn gradient(&self, change: [V; 3]) -> [V; 2] {
        let (change, scale) = (self.orient(change), self.inverse_major.fmul(V::float(0.5)));
        each!(axis < 2, change[axis].fsub(self.place[axis].fmul(change[2])).fmul(scale))
    }
}
