//! The attribute stacks of OpenGL 2.1.

#[derive(Default)]
pub(crate) struct AttributeStacks {}
