//! The comparisons of the depth and stencil tests.

use tilepipe_pipe::{CompareFunc, Format};

use crate::Lanes;

/// A comparison of values below 2³⁰ as `incoming - stored + bias > threshold`, wrapping. That is
/// the same three instructions for every function.
#[derive(Clone, Copy)]
pub struct Comparison {
    bias: i32,
    threshold: i32,
}

impl Comparison {
    /// The comparison that does `func`.
    #[inline(always)]
    pub const fn new(func: CompareFunc) -> Self {
        let (bias, threshold) = match func {
            CompareFunc::Never => (0, i32::MAX),
            CompareFunc::Less => (i32::MIN, 0),
            CompareFunc::Equal => (i32::MAX, i32::MAX - 1),
            CompareFunc::LessEqual => (i32::MAX, 0),
            CompareFunc::Greater => (0, 0),
            CompareFunc::NotEqual => (i32::MIN, i32::MIN),
            CompareFunc::GreaterEqual => (0, -1),
            CompareFunc::Always => (0, i32::MIN),
        };
        Self { bias, threshold }
    }

    /// The mask of the lanes that pass.
    #[inline(always)]
    pub fn passes<V: Lanes>(self, incoming: V, stored: V) -> V {
        (incoming + V::int(self.bias) - stored).above(V::int(self.threshold))
    }
}

/// The depth test of a draw.
#[derive(Clone, Copy)]
pub struct DepthTest {
    comparison: Comparison,
    /// The stored value of depth 1, unless depths are floats.
    largest: f32,
    is_float: bool,
}

impl DepthTest {
    /// For a format that has depth.
    #[inline]
    pub fn new(func: CompareFunc, format: Format) -> Self {
        let (largest, is_float) = (format.largest_depth() as f32, format.has_float_depth());
        Self { comparison: Comparison::new(func), largest, is_float }
    }

    /// Whether [`DepthTest::apply_unorm`] will do.
    #[inline(always)]
    pub fn is_unorm(self) -> bool {
        !self.is_float
    }

    /// The depths as the format stores them, and the mask of those that pass.
    #[inline(always)]
    pub fn apply<V: Lanes>(self, depth: V, stored: V) -> (V, V) {
        if self.is_unorm() {
            return self.apply_unorm(depth, stored);
        }
        // Floats are compared as their bits. An upload may have stored any, but all above 1 compare
        // alike, and a comparison takes only 30 bits.
        let incoming = depth.fclamp(0.0, 1.0).fabs();
        (incoming, self.comparison.passes(incoming, stored.unsigned_min(V::splat((1 << 30) - 1))))
    }

    /// The same without a branch, where depths are stored in equal steps.
    #[inline(always)]
    pub fn apply_unorm<V: Lanes>(self, depth: V, stored: V) -> (V, V) {
        let incoming = depth.fclamp(0.0, 1.0).fmul(V::float(self.largest)).round();
        (incoming, self.comparison.passes(incoming, stored))
    }
}
