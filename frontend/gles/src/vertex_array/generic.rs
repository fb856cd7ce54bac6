//! The arrays that are named by an index.

use super::{AttributeArray, Conversion, Slot, attribute_index};
use crate::{
    Context, Version,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_PARAMETER, Result, invalid_operation},
    gl,
    names::Shared,
    query::Value,
};

fn generic_slot(index: u32) -> Result<Slot> {
    attribute_index(index).map(|index| Slot(index as u8))
}

impl Context {
    fn edit_array(&mut self, index: u32) -> Result<&mut AttributeArray> {
        self.dirty |= Dirty::ATTRIBUTES;
        Ok(&mut self.arrays.objects.current.attributes[attribute_index(index)?])
    }

    pub(crate) fn enable_vertex_attrib_array(&mut self, index: u32) -> Result {
        self.edit_array(index).map(|array| array.enabled = true)
    }

    pub(crate) fn disable_vertex_attrib_array(&mut self, index: u32) -> Result {
        self.edit_array(index).map(|array| array.enabled = false)
    }

    pub(crate) fn vertex_attrib_divisor(&mut self, index: u32, divisor: u32) -> Result {
        self.edit_array(index).map(|array| array.divisor = divisor)
    }

    pub(crate) fn vertex_attrib_pointer(
        &mut self,
        index: u32,
        size: i32,
        type_name: u32,
        normalized: bool,
        stride: i32,
        pointer: In<u8>,
    ) -> Result {
        let conversion = if normalized { Conversion::Normalized } else { Conversion::Float };
        self.set_array(generic_slot(index), (size, type_name, conversion), stride, pointer)
    }

    pub(crate) fn vertex_attrib_ipointer(
        &mut self,
        index: u32,
        size: i32,
        type_name: u32,
        stride: i32,
        pointer: In<u8>,
    ) -> Result {
        self.set_array(generic_slot(index), (size, type_name, Conversion::Integer), stride, pointer)
    }

    fn attribute_parameter(&self, index: u32, name: u32) -> Result<Value> {
        let index = attribute_index(index)?;
        let array = &self.arrays.objects.current.attributes[index];
        Ok(match name {
            gl::VERTEX_ATTRIB_ARRAY_ENABLED => array.enabled.into(),
            gl::VERTEX_ATTRIB_ARRAY_SIZE => u32::from(array.format.count).into(),
            gl::VERTEX_ATTRIB_ARRAY_STRIDE => array.stride.into(),
            gl::VERTEX_ATTRIB_ARRAY_TYPE => array.type_name.into(),
            gl::VERTEX_ATTRIB_ARRAY_NORMALIZED => array.format.normalized.into(),
            gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING => Shared::name_or_zero(&array.buffer).into(),
            gl::CURRENT_VERTEX_ATTRIB if index == 0 && self.is_desktop() => {
                return Err(invalid_operation("attribute 0 is the position, which has no value"));
            }
            gl::CURRENT_VERTEX_ATTRIB => self.arrays.values[index].to_value(),
            gl::VERTEX_ATTRIB_ARRAY_INTEGER if self.version == Version::Es3 => {
                array.format.integer.into()
            }
            gl::VERTEX_ATTRIB_ARRAY_DIVISOR if self.has_es3() => array.divisor.into(),
            _ => return Err(BAD_PARAMETER),
        })
    }

    pub(crate) fn get_vertex_attribfv(&mut self, index: u32, name: u32, out: Out<f32>) -> Result {
        self.attribute_parameter(index, name).map(|value| value.write_floats(out))
    }

    pub(crate) fn get_vertex_attribdv(&mut self, index: u32, name: u32, out: Out<f64>) -> Result {
        self.attribute_parameter(index, name).map(|value| value.write_doubles(out))
    }

    pub(crate) fn get_vertex_attribiv(&mut self, index: u32, name: u32, out: Out<i32>) -> Result {
        self.attribute_parameter(index, name).map(|value| value.write_integers(out))
    }

    pub(crate) fn get_vertex_attrib_iiv(&mut self, index: u32, name: u32, out: Out<i32>) -> Result {
        self.get_vertex_attribiv(index, name, out)
    }

    pub(crate) fn get_vertex_attrib_iuiv(
        &mut self,
        index: u32,
        name: u32,
        out: Out<u32>,
    ) -> Result {
        self.attribute_parameter(index, name).map(|value| value.write_unsigned(out))
    }

    pub(crate) fn get_vertex_attrib_pointerv(
        &mut self,
        index: u32,
        name: u32,
        out: Out<usize>,
    ) -> Result {
        let array = &self.arrays.objects.current.attributes[attribute_index(index)?];
        BAD_PARAMETER.unless(name == gl::VERTEX_ATTRIB_ARRAY_POINTER)?;
        out.set(array.pointer.address());
        Ok(())
    }
}
