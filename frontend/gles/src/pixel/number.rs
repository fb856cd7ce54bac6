//! The numbers of which the application's pixels are made.

use bytemuck::pod_read_unaligned;
use half::f16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
}

impl Number {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
        }
    }

    /// The largest integer, which stands for 1; `None` for a float.
    fn largest(self) -> Option<u32> {
        match self {
            Self::U8 | Self::U16 | Self::U32 => Some(u32::MAX >> (32 - 8 * self.bytes())),
            Self::I8 | Self::I16 | Self::I32 => Some(u32::MAX >> (33 - 8 * self.bytes())),
            Self::F16 | Self::F32 => None,
        }
    }

    /// The number that is all of `bytes`.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::U8 => bytes[0].into(),
            Self::I8 => (bytes[0] as i8).into(),
            Self::U16 => pod_read_unaligned::<u16>(bytes).into(),
            Self::I16 => pod_read_unaligned::<i16>(bytes).into(),
            Self::U32 => pod_read_unaligned::<u32>(bytes).into(),
            Self::I32 => pod_read_unaligned::<i32>(bytes).into(),
            Self::F16 => f16::from_bits(pod_read_unaligned(bytes)).into(),
            Self::F32 => pod_read_unaligned::<f32>(bytes).into(),
        }
    }

    /// Fills `bytes` with the nearest number that the type has.
    #[inline]
    pub fn write(self, value: f64, bytes: &mut [u8]) {
        let nearest = || value + 0.5f64.copysign(value);
        match self {
            Self::U8 => bytes[0] = nearest() as u8,
            Self::I8 => bytes[0] = nearest() as i8 as u8,
            Self::U16 => bytes.copy_from_slice(&(nearest() as u16).to_ne_bytes()),
            Self::I16 => bytes.copy_from_slice(&(nearest() as i16).to_ne_bytes()),
            Self::U32 => bytes.copy_from_slice(&(nearest() as u32).to_ne_bytes()),
            Self::I32 => bytes.copy_from_slice(&(nearest() as i32).to_ne_bytes()),
            Self::F16 => bytes.copy_from_slice(&f16::from_f64(value).to_ne_bytes()),
            Self::F32 => bytes.copy_from_slice(&(value as f32).to_ne_bytes()),
        }
    }

    /// A channel or a depth. Signed integers follow the rule of OpenGL 4.2, in which 0 is exact.
    #[inline]
    pub fn read_fraction(self, bytes: &[u8]) -> f64 {
        let value = self.read(bytes);
        self.largest().map_or(value, |one| (value / f64::from(one)).max(-1.0))
    }

    #[inline]
    pub fn write_fraction(self, fraction: f64, bytes: &mut [u8]) {
        self.write(self.largest().map_or(fraction, |one| fraction * f64::from(one)), bytes);
    }

    /// A negative index wraps.
    #[inline]
    pub fn read_index(self, bytes: &[u8]) -> u32 {
        self.read(bytes) as i64 as u32
    }

    /// An integer keeps the index's low bits.
    #[inline]
    pub fn write_index(self, index: u32, bytes: &mut [u8]) {
        let value = self.largest().map_or((index as i32).into(), |mask| (index & mask).into());
        self.write(value, bytes);
    }
}
