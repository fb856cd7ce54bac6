//! Buffers.

use glow::HasContext;

use crate::{Gl, Result};

/// What a buffer is bound for.
#[derive(Clone, Copy, Debug)]
pub enum Buffer {
    /// `GL_ARRAY_BUFFER`.
    Vertices,
    /// `GL_ELEMENT_ARRAY_BUFFER`.
    Indices,
    /// `GL_UNIFORM_BUFFER`.
    Uniforms,
    /// `GL_TRANSFORM_FEEDBACK_BUFFER`.
    Feedback,
}

impl Buffer {
    fn target(self) -> u32 {
        match self {
            Self::Vertices => glow::ARRAY_BUFFER,
            Self::Indices => glow::ELEMENT_ARRAY_BUFFER,
            Self::Uniforms => glow::UNIFORM_BUFFER,
            Self::Feedback => glow::TRANSFORM_FEEDBACK_BUFFER,
        }
    }
}

impl Gl {
    /// Binds a new, empty buffer.
    pub fn new_buffer(&self, kind: Buffer) -> Result<glow::Buffer> {
        // SAFETY: see the crate's documentation.
        let buffer = unsafe { self.context.create_buffer()? };
        self.bind_buffer(kind, buffer);
        Ok(buffer)
    }

    /// Binds a buffer again.
    pub fn bind_buffer(&self, kind: Buffer, buffer: glow::Buffer) {
        // SAFETY: see the crate's documentation; a name that is not in use makes a new buffer.
        unsafe { self.context.bind_buffer(kind.target(), Some(buffer)) };
        self.has_buffer[kind as usize].set(true);
    }

    /// Binds all of a buffer of uniforms or feedback, and to a numbered binding point too.
    pub fn bind_buffer_at(&self, kind: Buffer, point: u32, buffer: glow::Buffer) {
        // SAFETY: see the crate's documentation.
        unsafe { self.context.bind_buffer_base(kind.target(), point, Some(buffer)) }
    }

    /// Replaces the contents of the bound buffer.
    pub fn fill_buffer(&self, kind: Buffer, contents: &[impl bytemuck::NoUninit], usage: u32) {
        let bytes = bytemuck::cast_slice(contents);
        // SAFETY: see the crate's documentation.
        unsafe { self.context.buffer_data_u8_slice(kind.target(), bytes, usage) }
    }

    /// Replaces a part of the bound buffer, from a byte offset on.
    pub fn write_buffer(&self, kind: Buffer, offset: i32, contents: &[impl bytemuck::NoUninit]) {
        let bytes = bytemuck::cast_slice(contents);
        // SAFETY: see the crate's documentation.
        unsafe { self.context.buffer_sub_data_u8_slice(kind.target(), offset, bytes) }
    }

    /// So many bytes of the bound buffer, from an offset on.
    pub fn read_buffer(&self, kind: Buffer, offset: i32, bytes: i32) -> Result<Vec<u8>> {
        let (gl, target) = (&self.context, kind.target());
        // SAFETY: see the crate's documentation; a map that succeeds has the length asked for.
        unsafe {
            let start = gl.map_buffer_range(target, offset, bytes, glow::MAP_READ_BIT);
            if start.is_null() {
                return Err(format!("cannot map {bytes} bytes at offset {offset} of the buffer"));
            }
            let contents = std::slice::from_raw_parts(start, bytes as usize).to_vec();
            gl.unmap_buffer(target);
            Ok(contents)
        }
    }

    /// Without a buffer, the driver would take an offset for an address.
    pub(crate) fn assert_bound(&self, kind: Buffer) {
        assert!(self.has_buffer[kind as usize].get(), "no buffer of {kind:?} is bound");
    }
}
