//! Evaluators: polynomial maps from parameters to vertices.

use crate::{Context, draw::Dirty, query::Value};

#[derive(Default)]
pub(crate) struct Evaluators {}

impl Context {
    pub(crate) fn evaluator_switch(&mut self, _capability: u32) -> Option<(&mut bool, Dirty)> {
        None
    }

    pub(crate) fn query_evaluator(&self, _name: u32) -> Option<Value> {
        None
    }
}
