//! Buffers, vertex arrays and draws.

use glow::HasContext;

use crate::{Gl, Result};

/// What a buffer is bound for.
#[derive(Clone, Copy, Debug)]
pub enum Buffer {
    /// `GL_ARRAY_BUFFER`.
    Vertices,
    /// `GL_ELEMENT_ARRAY_BUFFER`.
    Indices,
}

impl Buffer {
    fn target(self) -> u32 {
        match self {
            Self::Vertices => glow::ARRAY_BUFFER,
            Self::Indices => glow::ELEMENT_ARRAY_BUFFER,
        }
    }
}

/// The values of one attribute, tightly packed.
pub struct Array {
    /// The attribute's location.
    pub location: u32,
    /// How many values a vertex has.
    pub components: usize,
    /// Those of each vertex in turn.
    pub values: Vec<f32>,
}

impl Gl {
    /// Binds a new, empty buffer.
    pub fn new_buffer(&self, kind: Buffer) -> Result<glow::Buffer> {
        // SAFETY: see the crate's documentation.
        unsafe {
            let buffer = self.context.create_buffer()?;
            self.context.bind_buffer(kind.target(), Some(buffer));
            self.has_buffer[kind as usize].set(true);
            Ok(buffer)
        }
    }

    /// Replaces the contents of the bound buffer.
    pub fn fill_buffer(&self, kind: Buffer, contents: &[impl bytemuck::NoUninit], usage: u32) {
        let bytes = bytemuck::cast_slice(contents);
        // SAFETY: see the crate's documentation.
        unsafe { self.context.buffer_data_u8_slice(kind.target(), bytes, usage) }
    }

    /// Without a buffer, the driver would take an offset for an address.
    fn assert_bound(&self, kind: Buffer) {
        assert!(self.has_buffer[kind as usize].get(), "no buffer of {kind:?} is bound");
    }

    /// Feeds an attribute with floats from the bound buffer. `stride` and `offset` are in bytes.
    ///
    /// # Panics
    ///
    /// If no buffer of vertices is bound.
    pub fn float_array(&self, location: u32, components: usize, stride: usize, offset: usize) {
        self.assert_bound(Buffer::Vertices);
        let [size, stride, offset] = [components, stride, offset].map(|number| number as i32);
        // SAFETY: see the crate's documentation.
        unsafe {
            self.context.vertex_attrib_pointer_f32(
                location,
                size,
                glow::FLOAT,
                false,
                stride,
                offset,
            );
            self.context.enable_vertex_attrib_array(location);
        }
    }

    /// Draws triangles from the first `count` indices of the bound buffer, which have type `ty`.
    ///
    /// # Panics
    ///
    /// If no buffer of indices is bound.
    pub fn draw_indexed(&self, count: usize, ty: u32) {
        self.assert_bound(Buffer::Indices);
        // SAFETY: see the crate's documentation.
        unsafe { self.context.draw_elements(glow::TRIANGLES, count as i32, ty, 0) }
    }

    /// Draws from arrays that last for this draw alone.
    pub fn draw_once(&self, arrays: &[Array], mode: u32, first: i32, count: i32) -> Result {
        let mut buffers = Vec::new();
        for Array { location, components, values } in arrays {
            buffers.push(self.new_buffer(Buffer::Vertices)?);
            self.fill_buffer(Buffer::Vertices, values, glow::STREAM_DRAW);
            self.float_array(*location, *components, 0, 0);
        }
        self.draw_arrays(mode, first, count);
        for (array, buffer) in arrays.iter().zip(buffers) {
            // SAFETY: see the crate's documentation; no array that is enabled loses its buffer.
            unsafe {
                self.context.disable_vertex_attrib_array(array.location);
                self.context.delete_buffer(buffer);
            }
            self.has_buffer[Buffer::Vertices as usize].set(false);
        }
        Ok(())
    }
}
