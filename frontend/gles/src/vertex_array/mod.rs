//! Vertex arrays, and the objects that hold them.

mod conventional;
mod elements;
mod generic;
mod interleaved;
mod slot;
mod values;

pub(crate) use elements::{Elements, MAX_CLIENT_BYTES, TOO_MANY_BYTES};
pub(crate) use slot::{Slot, TEXTURE_COORDS};

use tilepipe_pipe::{ComponentType, MAX_ATTRIBUTES, VertexFormat};
pub(crate) use values::CurrentValues;

use crate::{
    Context, Version,
    abi::{In, Out},
    buffer::Buffer,
    draw::Dirty,
    error::{Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    gl,
    names::{Bindable, Shared},
};

/// The array behind one attribute.
#[derive(Clone)]
pub(crate) struct AttributeArray {
    pub enabled: bool,
    pub buffer: Option<Shared<Buffer>>,
    /// An offset into the buffer, if there is one.
    pub pointer: In<u8>,
    /// Floats for an array of doubles, which no driver reads.
    pub format: VertexFormat,
    pub divisor: u32,
    /// As the application named it: half floats have two names.
    type_name: u32,
    /// 0 for tightly packed elements.
    stride: u32,
}

impl AttributeArray {
    fn initial(slot: Slot) -> Self {
        let (size, type_name) = conventional::initial_format(slot);
        let component = if type_name == gl::FLOAT { ComponentType::F32 } else { ComponentType::U8 };
        Self {
            enabled: false,
            buffer: None,
            pointer: In::NULL,
            format: VertexFormat { component, ..VertexFormat::floats(size) },
            divisor: 0,
            type_name,
            stride: 0,
        }
    }

    #[inline]
    pub fn has_doubles(&self) -> bool {
        self.type_name == gl::DOUBLE
    }

    #[inline]
    fn element_bytes(&self) -> usize {
        self.format.bytes() << u8::from(self.has_doubles())
    }

    /// From one element to the next.
    #[inline]
    pub fn step(&self) -> u32 {
        if self.stride == 0 { self.element_bytes() as u32 } else { self.stride }
    }
}

#[derive(Clone)]
pub(crate) struct VertexArray {
    /// By slot.
    pub attributes: [AttributeArray; Slot::COUNT],
    pub elements: Option<Shared<Buffer>>,
}

impl Default for VertexArray {
    fn default() -> Self {
        let attributes = std::array::from_fn(|index| AttributeArray::initial(Slot(index as u8)));
        Self { attributes, elements: None }
    }
}

impl VertexArray {
    /// The enabled array that feeds a slot. Generic array 0 takes the place of the positions.
    #[inline]
    pub fn source_of(&self, slot: Slot) -> Option<&AttributeArray> {
        let enabled = |slot: Slot| Some(&self.attributes[slot.index()]).filter(|it| it.enabled);
        if slot.is_position() {
            enabled(Slot::GENERIC_POSITION).or_else(|| enabled(Slot::POSITION))
        } else {
            enabled(slot)
        }
    }

    /// The arrays that make up a vertex. The position comes last.
    pub fn enabled(&self) -> impl Iterator<Item = (Slot, &AttributeArray)> {
        Slot::in_vertex_order().filter_map(|slot| Some((slot, self.source_of(slot)?)))
    }
}

/// A context's vertex state.
#[derive(Default)]
pub(crate) struct VertexArrays {
    pub objects: Bindable<VertexArray>,
    /// The set of texture coordinates that `glClientActiveTexture` chose.
    pub client_unit: usize,
    /// The first element and the count of `glLockArraysEXT`.
    pub locked: Option<[i32; 2]>,
    pub array_buffer: Option<Shared<Buffer>>,
    /// What each attribute reads while its array is disabled.
    pub values: CurrentValues,
}

impl VertexArrays {
    /// Takes a buffer away from the bound object's attributes.
    pub fn detach(&mut self, buffer: &Shared<Buffer>) {
        for array in &mut self.objects.current.attributes {
            // The offset must not turn into an address.
            if buffer.unbind_from(&mut array.buffer) {
                array.pointer = In::NULL;
            }
        }
    }
}

fn component_type(name: u32, version: Version) -> Result<ComponentType> {
    let is_desktop = version == Version::Gl21;
    Ok(match name {
        gl::BYTE => ComponentType::I8,
        gl::UNSIGNED_BYTE => ComponentType::U8,
        gl::SHORT => ComponentType::I16,
        gl::UNSIGNED_SHORT => ComponentType::U16,
        gl::FIXED => ComponentType::Fixed,
        // Mesa takes both names in OpenGL ES 2.0 too, and GTK relies on that.
        gl::HALF_FLOAT => ComponentType::F16,
        gl::HALF_FLOAT_OES if !is_desktop => ComponentType::F16,
        gl::FLOAT => ComponentType::F32,
        gl::DOUBLE if is_desktop => ComponentType::F32,
        gl::INT if version >= Version::Es3 => ComponentType::I32,
        gl::UNSIGNED_INT if version >= Version::Es3 => ComponentType::U32,
        gl::INT_2_10_10_10_REV if version == Version::Es3 => ComponentType::PackedI10,
        gl::UNSIGNED_INT_2_10_10_10_REV if version == Version::Es3 => ComponentType::PackedU10,
        _ => return Err(invalid_enum("unknown attribute type")),
    })
}

/// An attribute location, as an index.
pub(crate) fn attribute_index(index: u32) -> Result<usize> {
    invalid_value("the index is not below GL_MAX_VERTEX_ATTRIBS")
        .unless((index as usize) < MAX_ATTRIBUTES)?;
    Ok(index as usize)
}

/// What a shader gets for the integers in an array.
#[derive(Clone, Copy, PartialEq)]
enum Conversion {
    Float,
    Normalized,
    Integer,
}

impl Context {
    pub(crate) fn gen_vertex_arrays(&mut self, count: i32, names: Out<u32>) -> Result {
        self.arrays.objects.generate(count, names)
    }

    pub(crate) fn delete_vertex_arrays(&mut self, count: i32, names: In<u32>) -> Result {
        self.dirty |= Dirty::ATTRIBUTES;
        self.arrays.objects.delete(count, names)
    }

    pub(crate) fn is_vertex_array(&mut self, name: u32) -> bool {
        self.arrays.objects.exists(name)
    }

    pub(crate) fn bind_vertex_array(&mut self, name: u32) -> Result {
        self.dirty |= Dirty::ATTRIBUTES;
        self.arrays.objects.bind(name)
    }

    fn set_array(
        &mut self,
        slot: Result<Slot>,
        (size, type_name, conversion): (i32, u32, Conversion),
        stride: i32,
        pointer: In<u8>,
    ) -> Result {
        invalid_value("the size is not 1, 2, 3 or 4").unless((1..=4).contains(&size))?;
        let format = VertexFormat {
            component: component_type(type_name, self.version)?,
            count: size as u8,
            normalized: conversion == Conversion::Normalized,
            integer: conversion == Conversion::Integer,
        };
        invalid_enum("the type is not one of plain integers")
            .unless(VertexFormat { count: 4, ..format }.is_valid())?;
        let (stride, buffer) = (unsigned(stride)?, self.arrays.array_buffer.clone());
        let slot = slot?;
        invalid_operation("a packed type has four components").unless(format.is_valid())?;
        invalid_operation("a vertex array object cannot point into the application's memory")
            .unless(self.arrays.objects.bound == 0 || buffer.is_some() || pointer.address() == 0)?;
        self.dirty |= Dirty::ATTRIBUTES;
        let array = &mut self.arrays.objects.current.attributes[slot.index()];
        *array = AttributeArray { buffer, pointer, format, type_name, stride, ..*array };
        Ok(())
    }
}
