//! A generated function, and what it expects of its caller.

use crate::module::EntryPoint;
use crate::translate::Interface;

/// How much a function reads and writes.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub frame_rows: usize,
    pub batch_rows: usize,
    pub constants: usize,
    pub derived: usize,
}

/// A function that is ready to run.
#[derive(Debug)]
pub struct Executable {
    entry: EntryPoint,
    pub extent: Extent,
    pub interface: Interface,
}

impl Executable {
    /// `entry`, `extent` and `interface` have to come from one translation.
    pub fn new(entry: EntryPoint, extent: Extent, interface: Interface) -> Self {
        assert!(interface.services.iter().all(|service| service.fits(extent)));
        Self { entry, extent, interface }
    }

    /// The first instruction.
    #[inline]
    pub fn entry(&self) -> *const u8 {
        self.entry.as_ptr()
    }
}
