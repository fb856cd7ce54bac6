//! Display lists.

use crate::{Context, query::Value};

#[derive(Default)]
pub(crate) struct ListState {}

#[derive(Default)]
pub(crate) struct DisplayLists {}

impl Context {
    pub(crate) fn query_list(&self, _name: u32) -> Option<Value> {
        None
    }
}
