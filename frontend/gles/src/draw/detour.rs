//! The draws whose primitives are assembled on the host.

use super::{Geometry, Mode};
use crate::{Context, error::Result};

impl Context {
    pub(crate) fn draws_on_host(&self, _mode: Mode) -> bool {
        false
    }

    pub(crate) fn draw_on_host(&mut self, geometry: &Geometry<'_>) -> Result {
        self.draw_on_device(geometry)
    }
}
