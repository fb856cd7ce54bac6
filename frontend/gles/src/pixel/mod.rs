//! Pixel rectangles and bitmaps.

use crate::{Context, draw::Dirty, query::Value};

#[derive(Default)]
pub(crate) struct PixelPath {}

impl Context {
    pub(crate) fn pixel_switch(&mut self, _capability: u32) -> Option<(&mut bool, Dirty)> {
        None
    }

    pub(crate) fn query_pixel(&self, _name: u32) -> Option<Value> {
        None
    }
}
