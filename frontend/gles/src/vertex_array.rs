//! Vertex attributes and vertex array objects.

use tilepipe_pipe::{ComponentType, MAX_ATTRIBUTES, VertexFormat};

use crate::{
    Context,
    abi::{In, Out},
    buffer::Buffer,
    draw::Dirty,
    error::{BAD_PARAMETER, Result, invalid_operation, invalid_value, unsigned},
    gl,
    names::{Names, Shared},
    query::Value,
    state::GlEnum,
};

const DEFAULT_VALUE: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// The array behind one attribute.
pub(crate) struct AttributeArray {
    pub enabled: bool,
    pub buffer: Option<Shared<Buffer>>,
    /// An offset into the buffer, if there is one.
    pub pointer: In<u8>,
    pub format: VertexFormat,
    /// 0 for tightly packed elements.
    stride: u32,
}

impl Default for AttributeArray {
    fn default() -> Self {
        let format = VertexFormat { component: ComponentType::F32, count: 4, normalized: false };
        Self { enabled: false, buffer: None, pointer: In::NULL, format, stride: 0 }
    }
}

impl AttributeArray {
    /// From one element to the next.
    pub fn step(&self) -> u32 {
        if self.stride == 0 { self.format.bytes() as u32 } else { self.stride }
    }
}

#[derive(Default)]
pub(crate) struct VertexArray {
    pub attributes: [AttributeArray; MAX_ATTRIBUTES],
    pub elements: Option<Shared<Buffer>>,
}

/// A context's vertex state.
pub(crate) struct VertexArrays {
    /// The bound object's contents. Its own slot in `objects` is empty meanwhile.
    pub current: Box<VertexArray>,
    pub bound: u32,
    /// Object 0 is here too, while another is bound.
    pub objects: Names<Option<Box<VertexArray>>>,
    pub array_buffer: Option<Shared<Buffer>>,
    /// What each attribute reads while its array is disabled.
    pub values: [[f32; 4]; MAX_ATTRIBUTES],
}

impl Default for VertexArrays {
    fn default() -> Self {
        Self {
            current: Box::default(),
            bound: 0,
            objects: Names::default(),
            array_buffer: None,
            values: [DEFAULT_VALUE; MAX_ATTRIBUTES],
        }
    }
}

impl VertexArrays {
    pub fn unbind(&mut self, buffer: &Shared<Buffer>) {
        buffer.unbind_from(&mut self.array_buffer);
        buffer.unbind_from(&mut self.current.elements);
        for array in &mut self.current.attributes {
            // The offset must not turn into an address.
            if buffer.unbind_from(&mut array.buffer) {
                array.pointer = In::NULL;
            }
        }
    }

    fn switch_to(&mut self, name: u32) {
        if name != self.bound {
            let next = self.objects.get_or_create(name, || None).take().unwrap_or_default();
            let previous = std::mem::replace(&mut self.current, next);
            *self.objects.get_or_create(self.bound, || None) = Some(previous);
            self.bound = name;
        }
    }
}

/// An attribute location, as an index.
pub(crate) fn attribute_index(index: u32) -> Result<usize> {
    invalid_value("the index is not below GL_MAX_VERTEX_ATTRIBS")
        .unless((index as usize) < MAX_ATTRIBUTES)?;
    Ok(index as usize)
}

macro_rules! vertex_attrib_commands {
    ($($scalars:ident $vector:ident $count:literal ($($value:ident)+);)+) => {$(
        pub(crate) fn $scalars(&mut self, index: u32, $($value: f32),+) -> Result {
            self.set_attribute_value(index, [$($value),+].into_iter())
        }

        pub(crate) fn $vector(&mut self, index: u32, values: In<f32>) -> Result {
            self.set_attribute_value(index, values.take($count))
        }
    )+};
}

impl Context {
    pub(crate) fn gen_vertex_arrays(&mut self, count: i32, names: Out<u32>) -> Result {
        self.arrays.objects.generate(count, names)
    }

    pub(crate) fn delete_vertex_arrays(&mut self, count: i32, names: In<u32>) -> Result {
        for name in names.take(unsigned(count)?).filter(|&name| name != 0) {
            if name == self.arrays.bound {
                self.bind_vertex_array(0)?;
            }
            self.arrays.objects.remove(name);
        }
        Ok(())
    }

    pub(crate) fn is_vertex_array(&mut self, name: u32) -> bool {
        name != 0 && self.arrays.objects.get(name).is_some()
    }

    pub(crate) fn bind_vertex_array(&mut self, name: u32) -> Result {
        invalid_operation("the name is not from glGenVertexArraysOES")
            .unless(name == 0 || self.arrays.objects.is_reserved(name))?;
        self.arrays.switch_to(name);
        self.dirty |= Dirty::ATTRIBUTES;
        Ok(())
    }

    fn edit_array(&mut self, index: u32) -> Result<&mut AttributeArray> {
        self.dirty |= Dirty::ATTRIBUTES;
        Ok(&mut self.arrays.current.attributes[attribute_index(index)?])
    }

    pub(crate) fn enable_vertex_attrib_array(&mut self, index: u32) -> Result {
        self.edit_array(index).map(|array| array.enabled = true)
    }

    pub(crate) fn disable_vertex_attrib_array(&mut self, index: u32) -> Result {
        self.edit_array(index).map(|array| array.enabled = false)
    }

    pub(crate) fn vertex_attrib_pointer(
        &mut self,
        index: u32,
        size: i32,
        component: u32,
        normalized: bool,
        stride: i32,
        pointer: In<u8>,
    ) -> Result {
        invalid_value("the size is not 1, 2, 3 or 4").unless((1..=4).contains(&size))?;
        let component = ComponentType::from_gl(component)?;
        let format = VertexFormat { component, count: size as u8, normalized };
        let (stride, buffer) = (unsigned(stride)?, self.arrays.array_buffer.clone());
        attribute_index(index)?;
        invalid_operation("a vertex array object cannot point into the application's memory")
            .unless(self.arrays.bound == 0 || buffer.is_some() || pointer.address() == 0)?;
        let array = self.edit_array(index)?;
        *array = AttributeArray { enabled: array.enabled, buffer, pointer, format, stride };
        Ok(())
    }

    fn set_attribute_value(&mut self, index: u32, mut given: impl Iterator<Item = f32>) -> Result {
        let value = DEFAULT_VALUE.map(|default| given.next().unwrap_or(default));
        self.arrays.values[attribute_index(index)?] = value;
        self.dirty |= Dirty::ATTRIBUTES;
        Ok(())
    }

    vertex_attrib_commands! {
        vertex_attrib1f vertex_attrib1fv 1 (x);
        vertex_attrib2f vertex_attrib2fv 2 (x y);
        vertex_attrib3f vertex_attrib3fv 3 (x y z);
        vertex_attrib4f vertex_attrib4fv 4 (x y z w);
    }

    fn attribute_parameter(&self, index: u32, name: u32) -> Result<Value> {
        let index = attribute_index(index)?;
        let array = &self.arrays.current.attributes[index];
        Ok(match name {
            gl::VERTEX_ATTRIB_ARRAY_ENABLED => array.enabled.into(),
            gl::VERTEX_ATTRIB_ARRAY_SIZE => u32::from(array.format.count).into(),
            gl::VERTEX_ATTRIB_ARRAY_STRIDE => array.stride.into(),
            gl::VERTEX_ATTRIB_ARRAY_TYPE => array.format.component.to_gl().into(),
            gl::VERTEX_ATTRIB_ARRAY_NORMALIZED => array.format.normalized.into(),
            gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING => Shared::name_or_zero(&array.buffer).into(),
            gl::CURRENT_VERTEX_ATTRIB => Value::numbers(self.arrays.values[index]),
            _ => return Err(BAD_PARAMETER),
        })
    }

    pub(crate) fn get_vertex_attribfv(&mut self, index: u32, name: u32, out: Out<f32>) -> Result {
        self.attribute_parameter(index, name).map(|value| value.write_floats(out))
    }

    pub(crate) fn get_vertex_attribiv(&mut self, index: u32, name: u32, out: Out<i32>) -> Result {
        self.attribute_parameter(index, name).map(|value| value.write_integers(out))
    }

    pub(crate) fn get_vertex_attrib_pointerv(
        &mut self,
        index: u32,
        name: u32,
        out: Out<usize>,
    ) -> Result {
        let array = &self.arrays.current.attributes[attribute_index(index)?];
        BAD_PARAMETER.unless(name == gl::VERTEX_ATTRIB_ARRAY_POINTER)?;
        out.set(array.pointer.address());
        Ok(())
    }
}
