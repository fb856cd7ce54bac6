//! The parts of [`crate::pixel`] that uploads use.

pub(crate) use crate::pixel::{PixelLayout, PixelStores, Unpacked};
