//! Current values: what an attribute reads while its array is disabled.

use std::ops::Deref;

use tilepipe_glsl::Scalar;
use tilepipe_pipe::ir::Vec4;

use super::{Slot, TEXTURE_COORDS, attribute_index};
use crate::{Context, abi::In, draw::Dirty, error::Result, gl, program::Component, query::Value};

#[derive(Clone, Copy, PartialEq)]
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

    #[inline]
    fn of_floats(floats: [f32; 4]) -> Self {
        Self { bits: bytemuck::cast(floats), scalar: Scalar::Float }
    }

    pub(super) fn to_value(self) -> Value {
        Value::of_bits(self.scalar, self.bits)
    }
}

/// The value of each [`Slot`], by its index.
#[derive(Clone)]
pub(crate) struct CurrentValues([AttributeValue; Slot::COUNT]);

impl CurrentValues {
    /// OpenGL 2.1 has only floats.
    #[inline]
    pub fn floats(&self, slot: Slot) -> [f32; 4] {
        bytemuck::cast(self.0[slot.index()].bits)
    }

    /// Says whether the value has changed.
    #[inline]
    pub fn set(&mut self, slot: Slot, floats: [f32; 4]) -> bool {
        let value = AttributeValue::of_floats(floats);
        std::mem::replace(&mut self.0[slot.index()], value) != value
    }
}

impl Default for CurrentValues {
    fn default() -> Self {
        let mut values = Self([AttributeValue::of_floats([0.0, 0.0, 0.0, 1.0]); Slot::COUNT]);
        values.set(Slot::NORMAL, [0.0, 0.0, 1.0, 1.0]);
        values.set(Slot::COLOR, [1.0; 4]);
        values.set(Slot::EDGE_FLAG, [1.0, 0.0, 0.0, 1.0]);
        values.set(Slot::COLOR_INDEX, [1.0, 0.0, 0.0, 1.0]);
        values
    }
}

impl Deref for CurrentValues {
    type Target = [AttributeValue; Slot::COUNT];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

macro_rules! integer_commands {
    ($($type:ty: $scalars:ident $vector:ident;)+) => {$(
        pub(crate) fn $scalars(
            &mut self, index: u32, x: $type, y: $type, z: $type, w: $type,
        ) -> Result {
            self.set_integers(index, AttributeValue::new([x, y, z, w].into_iter()))
        }

        pub(crate) fn $vector(&mut self, index: u32, values: In<$type>) -> Result {
            self.set_integers(index, AttributeValue::new(values.take(4)))
        }
    )+};
}

impl Context {
    #[inline]
    pub(crate) fn attribute_value(&self, slot: Slot) -> [f32; 4] {
        self.arrays.values.floats(slot)
    }

    /// Changes a current value, and does nothing else: it gives no vertex, and no list records it.
    #[inline]
    pub(crate) fn store_attribute(&mut self, slot: Slot, value: [f32; 4]) {
        if self.arrays.values.set(slot, value) {
            self.dirty |= Dirty::ATTRIBUTES;
            self.immediate.note_change(slot);
            // The fixed function reads a tracked colour as an attribute, and a program as a uniform.
            if slot == Slot::COLOR && self.program.is_some() && self.fixed.tracks_color() {
                self.dirty |= Dirty::BUILT_INS;
            }
        }
    }

    /// For `glPopAttrib`.
    pub(crate) fn restore_current_values(&mut self, saved: &CurrentValues) {
        for slot in Slot::all() {
            self.store_attribute(slot, saved.floats(slot));
        }
    }

    fn set_integers(&mut self, index: u32, value: AttributeValue) -> Result {
        self.arrays.values.0[attribute_index(index)?] = value;
        self.dirty |= Dirty::ATTRIBUTES;
        Ok(())
    }

    integer_commands! {
        i32: vertex_attrib_i4i vertex_attrib_i4iv;
        u32: vertex_attrib_i4ui vertex_attrib_i4uiv;
    }

    pub(crate) fn query_current_value(&self, name: u32) -> Option<Value> {
        let first = |slot| self.attribute_value(slot)[0];
        Some(match name {
            gl::CURRENT_COLOR => Value::fractions(self.attribute_value(Slot::COLOR)),
            gl::CURRENT_SECONDARY_COLOR => {
                Value::fractions(self.attribute_value(Slot::SECONDARY_COLOR))
            }
            gl::CURRENT_NORMAL => {
                let [x, y, z, _] = self.attribute_value(Slot::NORMAL);
                Value::fractions([x, y, z])
            }
            gl::CURRENT_TEXTURE_COORDS if self.units.active < TEXTURE_COORDS => {
                Value::numbers(self.attribute_value(Slot::texture_coord(self.units.active)))
            }
            gl::CURRENT_FOG_COORD => Value::numbers([first(Slot::FOG_COORD)]),
            gl::CURRENT_INDEX => Value::numbers([first(Slot::COLOR_INDEX)]),
            gl::EDGE_FLAG => (first(Slot::EDGE_FLAG) != 0.0).into(),
            _ => return None,
        })
    }
}
