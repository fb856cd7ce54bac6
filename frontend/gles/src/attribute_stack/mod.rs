//! The attribute stacks of OpenGL 2.1.

mod client;
mod enables;
mod server;

use client::ClientAttributes;
use server::ServerAttributes;

use crate::{
    Context,
    error::{Error, Result},
    gl,
    query::Value,
};

/// The depth of either stack.
const MAX_DEPTH: usize = 16;

const FULL: Error = Error::new(gl::STACK_OVERFLOW, "the attribute stack is full");
const EMPTY: Error = Error::new(gl::STACK_UNDERFLOW, "the attribute stack is empty");

#[derive(Default)]
pub(crate) struct AttributeStacks {
    server: Vec<ServerAttributes>,
    client: Vec<ClientAttributes>,
}

impl AttributeStacks {
    pub fn query(&self, name: u32) -> Option<Value> {
        Some(Value::from(match name {
            gl::ATTRIB_STACK_DEPTH => self.server.len(),
            gl::CLIENT_ATTRIB_STACK_DEPTH => self.client.len(),
            gl::MAX_ATTRIB_STACK_DEPTH | gl::MAX_CLIENT_ATTRIB_STACK_DEPTH => MAX_DEPTH,
            _ => return None,
        }))
    }
}

impl Context {
    pub(crate) fn push_attrib(&mut self, mask: u32) -> Result {
        FULL.unless(self.stacks.server.len() < MAX_DEPTH)?;
        let saved = self.save_attributes(mask);
        self.stacks.server.push(saved);
        Ok(())
    }

    pub(crate) fn pop_attrib(&mut self) -> Result {
        let saved = self.stacks.server.pop().ok_or(EMPTY)?;
        self.restore_attributes(saved)
    }

    pub(crate) fn push_client_attrib(&mut self, mask: u32) -> Result {
        FULL.unless(self.stacks.client.len() < MAX_DEPTH)?;
        self.stacks.client.push(self.save_client_attributes(mask));
        Ok(())
    }

    pub(crate) fn pop_client_attrib(&mut self) -> Result {
        let saved = self.stacks.client.pop().ok_or(EMPTY)?;
        self.restore_client_attributes(saved);
        Ok(())
    }
}
