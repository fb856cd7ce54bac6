//! What OpenGL 2.1 does to primitives beyond what drivers do.

use crate::{Context, draw::Dirty, query::Value};

#[derive(Default)]
pub(crate) struct PrimitiveState {}

impl Context {
    pub(crate) fn primitive_switch(&mut self, _capability: u32) -> Option<(&mut bool, Dirty)> {
        None
    }

    pub(crate) fn query_primitive(&self, _name: u32) -> Option<Value> {
        None
    }
}
