//! The answer to a query, which may be asked for in any type.

use smallvec::SmallVec;
use tilepipe_glsl::Scalar;

use crate::abi::Out;

pub(crate) struct Value {
    numbers: SmallVec<[f64; 4]>,
    kind: Kind,
}

/// How numbers turn into integers.
#[derive(Clone, Copy)]
enum Kind {
    /// To the nearest that the type has.
    Plain,
    /// Colours and depths, whose 1.0 is the largest 32-bit integer.
    Fraction,
    /// Names and masks, which keep their bits.
    Bits,
    /// One integer, which a float may be too short for.
    Wide(i64),
}

impl Value {
    pub fn numbers(numbers: impl IntoIterator<Item: Into<f64>>) -> Self {
        Self { numbers: numbers.into_iter().map(Into::into).collect(), kind: Kind::Plain }
    }

    pub fn fractions<const N: usize>(fractions: [f32; N]) -> Self {
        Self { kind: Kind::Fraction, ..Self::numbers(fractions) }
    }

    pub fn wide(integer: i64) -> Self {
        Self { kind: Kind::Wide(integer), ..Self::numbers([integer as f64]) }
    }

    /// The components of a shader's value.
    pub fn of_bits(scalar: Scalar, components: impl IntoIterator<Item = u32>) -> Self {
        Self::numbers(components.into_iter().map(|bits| match scalar {
            Scalar::Float => f64::from(f32::from_bits(bits)),
            Scalar::Int => f64::from(bits as i32),
            Scalar::Uint => f64::from(bits),
            Scalar::Bool => f64::from(bits != 0),
        }))
    }

    fn integers(&self) -> impl Iterator<Item = i64> {
        self.numbers.iter().map(|&number| match self.kind {
            Kind::Plain | Kind::Bits => number.round() as i64,
            Kind::Fraction => ((number * f64::from(i32::MAX)) as i32).into(),
            Kind::Wide(integer) => integer,
        })
    }

    pub fn write_booleans(&self, out: Out<u8>) {
        out.fill(self.numbers.iter().map(|&number| (number != 0.0).into()));
    }

    pub fn write_floats(&self, out: Out<f32>) {
        out.fill(self.numbers.iter().map(|&number| number as f32));
    }

    pub fn write_doubles(&self, out: Out<f64>) {
        out.fill(self.numbers.iter().copied());
    }

    pub fn write_integers(&self, out: Out<i32>) {
        out.fill(self.integers().map(|integer| match self.kind {
            Kind::Bits => integer as i32,
            Kind::Plain | Kind::Fraction | Kind::Wide(_) => {
                integer.clamp(i32::MIN.into(), i32::MAX.into()) as i32
            }
        }));
    }

    pub fn write_unsigned(&self, out: Out<u32>) {
        out.fill(self.integers().map(|integer| integer.clamp(0, u32::MAX.into()) as u32));
    }

    pub fn write_wide_integers(&self, out: Out<i64>) {
        out.fill(self.integers());
    }

    pub fn write_wide_unsigned(&self, out: Out<u64>) {
        out.fill(self.integers().map(|integer| integer.max(0) as u64));
    }
}

impl From<u32> for Value {
    fn from(bits: u32) -> Self {
        Self { kind: Kind::Bits, ..Self::numbers([bits]) }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        (count as u32).into()
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::numbers([flag])
    }
}
