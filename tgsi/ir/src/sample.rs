//! The request with which every executor asks for texels.

use crate::WriteMask;

/// Where a sample's level of detail comes from. `T` is a number, or says where one is found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lod<T> {
    /// It is zero, as in a vertex shader's `TEX`.
    Zero,
    /// From the differences of the coordinates within each quad. A quad with an inactive lane
    /// takes level zero.
    Implicit,
    /// The same plus this bias, which such a quad goes without.
    Bias(T),
    /// It is given.
    Explicit(T),
    /// From the coordinates' given changes along window x and y.
    Gradients([T; 3], [T; 3]),
    /// `TXF`: one texel of this level, unfiltered. The level and the coordinates hold the bits of
    /// integers.
    Texel(T),
    /// `TXQ`: no texel, but the size of this level, as integers. The level holds the bits of one.
    Size(T),
}

impl<T: Copy> Lod<T> {
    /// The same kind, with each operand converted.
    #[inline(always)]
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Lod<U> {
        let vector = |[x, y, z]: [T; 3]| [convert(x), convert(y), convert(z)];
        match self {
            Self::Zero => Lod::Zero,
            Self::Implicit => Lod::Implicit,
            Self::Bias(bias) => Lod::Bias(convert(bias)),
            Self::Explicit(level) => Lod::Explicit(convert(level)),
            Self::Gradients(across, up) => Lod::Gradients(vector(across), vector(up)),
            Self::Texel(level) => Lod::Texel(convert(level)),
            Self::Size(level) => Lod::Size(convert(level)),
        }
    }

    /// Whether it takes differences between the lanes of a quad.
    #[inline(always)]
    pub fn needs_quads(self) -> bool {
        match self {
            Self::Implicit | Self::Bias(_) => true,
            Self::Zero | Self::Explicit(_) | Self::Gradients(..) => false,
            Self::Texel(_) | Self::Size(_) => false,
        }
    }
}

/// One texture instruction in `N` lanes, of which `4q..4q + 4` are a [`Quad`](crate::Quad).
///
/// The answer is four components of raw bits for each active lane. Inactive lanes of the request
/// hold any bits; their results, and components that are not asked for, may be anything.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a, const N: usize> {
    /// The `SAMP` register.
    pub sampler: u32,
    /// Normalised, after any projection; an array's layer is the third, and is not normalised.
    /// Those that the texture has no use for hold anything.
    pub coords: [&'a [f32; N]; 4],
    /// What a shadow sampler compares each depth with.
    pub reference: Option<&'a [f32; N]>,
    /// Where the level of detail comes from.
    pub lod: Lod<&'a [f32; N]>,
    /// Added to the coordinates, in texels of each level that is read.
    pub offset: [i8; 3],
    /// The lanes that ask; bit 0 is lane 0.
    pub active: u64,
    /// The components of the result that are used.
    pub components: WriteMask,
}

impl<'a, const N: usize> Sample<'a, N> {
    /// Asks for all components in all lanes at up to four coordinates, with no reference or offset.
    #[inline(always)]
    pub fn new<const AXES: usize>(
        sampler: u32,
        coords: [&'a [f32; N]; AXES],
        lod: Lod<&'a [f32; N]>,
    ) -> Self {
        let axis = |axis: usize| coords[axis.min(AXES - 1)];
        Self {
            sampler,
            coords: [axis(0), axis(1), axis(2), axis(3)],
            reference: None,
            lod,
            offset: [0; 3],
            active: u64::MAX >> (64 - N),
            components: WriteMask::XYZW,
        }
    }

    /// The lanes that ask.
    #[inline]
    pub fn lanes(&self) -> impl Iterator<Item = usize> + use<N> {
        let active = self.active;
        (0..N).filter(move |lane| active >> lane & 1 != 0)
    }

    /// One lane's coordinates.
    #[inline(always)]
    pub fn coords_of(&self, lane: usize) -> [f32; 4] {
        let [s, t, r, q] = self.coords;
        [s[lane], t[lane], r[lane], q[lane]]
    }

    /// One lane's level of detail, which is zero if it would come from an incomplete quad.
    #[inline(always)]
    pub fn lod_of(&self, lane: usize) -> Lod<f32> {
        let is_whole = self.active >> (lane & !3) & 0xf == 0xf;
        if self.lod.needs_quads() && !is_whole { Lod::Zero } else { self.lod.map(|row| row[lane]) }
    }
}
