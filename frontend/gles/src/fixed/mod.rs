//! The fixed vertex and fragment functions of OpenGL 2.1, as generated shaders.

use crate::{Context, draw::Dirty, query::Value};

#[derive(Default)]
pub(crate) struct FixedFunction {}

impl Context {
    pub(crate) fn fixed_switch(&mut self, _capability: u32) -> Option<(&mut bool, Dirty)> {
        None
    }

    pub(crate) fn query_fixed(&self, _name: u32) -> Option<Value> {
        None
    }
}
