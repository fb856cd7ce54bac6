//! Vertex arrays and draws.

use glow::HasContext;

use crate::{Buffer, Gl, Result};

/// The values of one attribute, tightly packed.
pub struct Array {
    /// The attribute's location.
    pub location: u32,
    /// How many values a vertex has.
    pub components: usize,
    /// Those of each vertex in turn.
    pub values: Vec<f32>,
}

/// An [`Array`] that may hold integers, or advance by instance.
pub struct Column {
    /// The attribute's location.
    pub location: u32,
    /// How many values an element has.
    pub components: usize,
    /// `GL_FLOAT`; or `GL_INT` or `GL_UNSIGNED_INT`, for an integer attribute.
    pub ty: u32,
    /// How many instances share an element; 0 gives each vertex its own.
    pub divisor: u32,
    /// The bits of each element in turn.
    pub words: Vec<u32>,
}

impl From<&Array> for Column {
    fn from(&Array { location, components, ref values }: &Array) -> Self {
        let words = bytemuck::cast_slice(values).to_vec();
        Self { location, components, ty: glow::FLOAT, divisor: 0, words }
    }
}

impl Gl {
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

    /// The same for an integer attribute, with integers of type `ty`.
    ///
    /// # Panics
    ///
    /// If no buffer of vertices is bound.
    pub fn integer_array(
        &self,
        location: u32,
        components: usize,
        ty: u32,
        stride: usize,
        offset: usize,
    ) {
        self.assert_bound(Buffer::Vertices);
        let [size, stride, offset] = [components, stride, offset].map(|number| number as i32);
        // SAFETY: see the crate's documentation.
        unsafe {
            self.context.vertex_attrib_pointer_i32(location, size, ty, stride, offset);
            self.context.enable_vertex_attrib_array(location);
        }
    }

    /// Makes an attribute read its constant again.
    pub fn disable_array(&self, location: u32) {
        // SAFETY: see the crate's documentation.
        unsafe { self.context.disable_vertex_attrib_array(location) }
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

    /// The same, for primitives of any mode, and so many instances.
    ///
    /// # Panics
    ///
    /// If no buffer of indices is bound.
    pub fn draw_indexed_instanced(&self, mode: u32, count: usize, ty: u32, instances: i32) {
        self.assert_bound(Buffer::Indices);
        // SAFETY: see the crate's documentation.
        unsafe { self.context.draw_elements_instanced(mode, count as i32, ty, 0, instances) }
    }

    /// Draws from arrays that last for this draw alone.
    pub fn draw_once(&self, arrays: &[Array], mode: u32, first: i32, count: i32) -> Result {
        let columns: Vec<_> = arrays.iter().map(Column::from).collect();
        self.with_columns(&columns, || self.draw_arrays(mode, first, count))
    }

    /// Runs `draw` with arrays that last no longer than it does.
    pub fn with_columns(&self, columns: &[Column], draw: impl FnOnce()) -> Result {
        let mut buffers = Vec::new();
        for &Column { location, components, ty, divisor, ref words } in columns {
            buffers.push(self.new_buffer(Buffer::Vertices)?);
            self.fill_buffer(Buffer::Vertices, words, glow::STREAM_DRAW);
            match ty {
                glow::FLOAT => self.float_array(location, components, 0, 0),
                _ => self.integer_array(location, components, ty, 0, 0),
            }
            if divisor != 0 {
                self.vertex_attrib_divisor(location, divisor);
            }
        }
        draw();
        for (column, buffer) in columns.iter().zip(buffers) {
            if column.divisor != 0 {
                self.vertex_attrib_divisor(column.location, 0);
            }
            self.disable_array(column.location);
            // SAFETY: see the crate's documentation; no array that is enabled loses its buffer.
            unsafe { self.context.delete_buffer(buffer) };
            self.has_buffer[Buffer::Vertices as usize].set(false);
        }
        Ok(())
    }
}
