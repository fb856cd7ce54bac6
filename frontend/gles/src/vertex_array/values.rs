//! What an attribute reads while its array is disabled.

use tilepipe_glsl::Scalar;
use tilepipe_pipe::ir::Vec4;

use super::attribute_index;
use crate::{Context, abi::In, draw::Dirty, error::Result, program::Component, query::Value};

#[derive(Clone, Copy)]
pub(crate) struct AttributeValue {
    pub bits: Vec4,
    scalar: Scalar,
}

impl AttributeValue {
    /// The components that are not given are those of `(0, 0, 0, 1)`.
    fn new<T: Component>(mut given: impl Iterator<Item = T>) -> Self {
        let defaults = [T::default(), T::default(), T::default(), T::ONE];
        let bits = defaults.map(|default| bytemuck::cast(given.next().unwrap_or(default)));
        Self { bits, scalar: T::SCALAR }
    }

    pub(super) fn to_value(self) -> Value {
        Value::of_bits(self.scalar, self.bits)
    }
}

impl Default for AttributeValue {
    fn default() -> Self {
        Self::new(std::iter::empty::<f32>())
    }
}

macro_rules! vertex_attrib_commands {
    ($($type:ty: $scalars:ident $vector:ident $count:literal ($($value:ident)+);)+) => {$(
        pub(crate) fn $scalars(&mut self, index: u32, $($value: $type),+) -> Result {
            self.set_attribute_value(index, AttributeValue::new([$($value),+].into_iter()))
        }

        pub(crate) fn $vector(&mut self, index: u32, values: In<$type>) -> Result {
            self.set_attribute_value(index, AttributeValue::new(values.take($count)))
        }
    )+};
}

impl Context {
    fn set_attribute_value(&mut self, index: u32, value: AttributeValue) -> Result {
        self.arrays.values[attribute_index(index)?] = value;
        self.dirty |= Dirty::ATTRIBUTES;
        Ok(())
    }

    vertex_attrib_commands! {
        f32: vertex_attrib1f vertex_attrib1fv 1 (x);
        f32: vertex_attrib2f vertex_attrib2fv 2 (x y);
        f32: vertex_attrib3f vertex_attrib3fv 3 (x y z);
        f32: vertex_attrib4f vertex_attrib4fv 4 (x y z w);
        i32: vertex_attrib_i4i vertex_attrib_i4iv 4 (x y z w);
        u32: vertex_attrib_i4ui vertex_attrib_i4uiv 4 (x y z w);
    }
}
