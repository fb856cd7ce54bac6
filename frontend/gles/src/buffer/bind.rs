//! Buffers' names, and the points that they are bound to.

use tilepipe_pipe::BufferRange;

use super::Buffer;
use crate::{
    Context, Version,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_PARAMETER, BAD_TARGET, Error, Result, invalid_operation, invalid_value, unsigned},
    gl,
    names::Shared,
    query::Value,
};

/// `GL_MAX_UNIFORM_BUFFER_BINDINGS`.
pub(crate) const UNIFORM_BINDINGS: usize = 32;
/// `GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT`: one register.
pub(crate) const UNIFORM_OFFSET_ALIGNMENT: usize = 16;

const BAD_INDEX: Error = invalid_value("the target has no binding point of that index");

/// Each target, and the name by which `glGet*` asks what it holds.
const TARGETS: [(u32, u32); 8] = [
    (gl::ARRAY_BUFFER, gl::ARRAY_BUFFER_BINDING),
    (gl::ELEMENT_ARRAY_BUFFER, gl::ELEMENT_ARRAY_BUFFER_BINDING),
    (gl::COPY_READ_BUFFER, gl::COPY_READ_BUFFER_BINDING),
    (gl::COPY_WRITE_BUFFER, gl::COPY_WRITE_BUFFER_BINDING),
    (gl::PIXEL_PACK_BUFFER, gl::PIXEL_PACK_BUFFER_BINDING),
    (gl::PIXEL_UNPACK_BUFFER, gl::PIXEL_UNPACK_BUFFER_BINDING),
    (gl::TRANSFORM_FEEDBACK_BUFFER, gl::TRANSFORM_FEEDBACK_BUFFER_BINDING),
    (gl::UNIFORM_BUFFER, gl::UNIFORM_BUFFER_BINDING),
];

/// A part of a buffer, for a uniform block or for transform feedback.
#[derive(Clone, Default)]
pub(crate) struct IndexedBinding {
    pub buffer: Option<Shared<Buffer>>,
    offset: usize,
    /// `None` for the whole buffer, however it grows.
    size: Option<usize>,
}

impl IndexedBinding {
    /// What of it the buffer now has, if anything.
    pub fn range(&self) -> Result<Option<BufferRange>> {
        let Some(buffer) = self.buffer.as_ref().map(Shared::lock) else { return Ok(None) };
        let offset = self.offset;
        let size = buffer.size.saturating_sub(offset).min(self.size.unwrap_or(usize::MAX));
        Ok(buffer.source()?.filter(|_| size > 0).map(|buffer| BufferRange { buffer, offset, size }))
    }
}

/// The binding points that belong to no other object.
#[derive(Default)]
pub(crate) struct BufferBindings {
    copy_read: Option<Shared<Buffer>>,
    copy_write: Option<Shared<Buffer>>,
    pub pixel_pack: Option<Shared<Buffer>>,
    pub pixel_unpack: Option<Shared<Buffer>>,
    transform_feedback: Option<Shared<Buffer>>,
    uniform: Option<Shared<Buffer>>,
    pub uniform_ranges: [IndexedBinding; UNIFORM_BINDINGS],
}

impl Context {
    fn binding(&mut self, target: u32) -> Result<&mut Option<Shared<Buffer>>> {
        Ok(match target {
            gl::ARRAY_BUFFER => &mut self.arrays.array_buffer,
            gl::ELEMENT_ARRAY_BUFFER => &mut self.arrays.objects.current.elements,
            _ if !self.has_es3() => return Err(BAD_TARGET),
            gl::COPY_READ_BUFFER => &mut self.buffers.copy_read,
            gl::COPY_WRITE_BUFFER => &mut self.buffers.copy_write,
            gl::PIXEL_PACK_BUFFER => &mut self.buffers.pixel_pack,
            gl::PIXEL_UNPACK_BUFFER => &mut self.buffers.pixel_unpack,
            _ if self.version != Version::Es3 => return Err(BAD_TARGET),
            gl::TRANSFORM_FEEDBACK_BUFFER => &mut self.buffers.transform_feedback,
            gl::UNIFORM_BUFFER => &mut self.buffers.uniform,
            _ => return Err(BAD_TARGET),
        })
    }

    fn indexed_bindings(&mut self, target: u32) -> Result<&mut [IndexedBinding]> {
        match target {
            gl::TRANSFORM_FEEDBACK_BUFFER => Ok(&mut self.feedback.current.buffers),
            gl::UNIFORM_BUFFER => Ok(&mut self.buffers.uniform_ranges),
            _ => Err(BAD_TARGET),
        }
    }

    pub(super) fn bound_buffer(&mut self, target: u32) -> Result<Shared<Buffer>> {
        self.binding(target)?.clone().ok_or(invalid_operation("no buffer is bound"))
    }

    pub(crate) fn gen_buffers(&mut self, count: i32, names: Out<u32>) -> Result {
        self.shared.buffers.lock().generate(count, names)
    }

    pub(crate) fn delete_buffers(&mut self, count: i32, names: In<u32>) -> Result {
        let deleted = self.shared.buffers.lock().delete(count, names)?;
        for buffer in deleted {
            buffer.lock().mapping = None;
            self.arrays.detach(&buffer);
            for (target, _) in TARGETS {
                if let Ok(binding) = self.binding(target) {
                    buffer.unbind_from(binding);
                }
                for binding in self.indexed_bindings(target).unwrap_or_default() {
                    if binding.buffer.as_ref() == Some(&buffer) {
                        *binding = IndexedBinding::default();
                    }
                }
            }
        }
        self.dirty |= Dirty::ATTRIBUTES | Dirty::UNIFORM_BUFFERS;
        Ok(())
    }

    pub(crate) fn is_buffer(&mut self, name: u32) -> bool {
        self.shared.buffers.lock().get(name).is_some()
    }

    pub(crate) fn bind_buffer(&mut self, target: u32, name: u32) -> Result {
        self.binding(target)?;
        let buffer = self.shared.buffers.lock().bind(name);
        self.binding(target).map(|binding| *binding = buffer)
    }

    /// Binds a buffer at an index, and to the target itself. `range` is an offset and a size.
    fn bind_indexed(
        &mut self,
        target: u32,
        index: u32,
        name: u32,
        range: Option<[isize; 2]>,
    ) -> Result {
        let index = index as usize;
        BAD_INDEX.unless(index < self.indexed_bindings(target)?.len())?;
        let is_uniform = target == gl::UNIFORM_BUFFER;
        invalid_operation("transform feedback is active")
            .unless(is_uniform || self.feedback.current.active.is_none())?;
        let mut binding = IndexedBinding::default();
        if let Some([offset, size]) = range.filter(|_| name != 0) {
            let (offset, size): (usize, usize) = (unsigned(offset)?, unsigned(size)?);
            invalid_value("the range is empty").unless(size > 0)?;
            invalid_value("the offset is not a multiple of GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT")
                .unless(!is_uniform || offset.is_multiple_of(UNIFORM_OFFSET_ALIGNMENT))?;
            invalid_value("the offset or size is not a multiple of 4")
                .unless(is_uniform || (offset | size).is_multiple_of(4))?;
            (binding.offset, binding.size) = (offset, Some(size));
        }
        binding.buffer = self.shared.buffers.lock().bind(name);
        *self.binding(target)? = binding.buffer.clone();
        self.indexed_bindings(target)?[index] = binding;
        self.dirty |= Dirty::UNIFORM_BUFFERS;
        Ok(())
    }

    pub(crate) fn bind_buffer_base(&mut self, target: u32, index: u32, name: u32) -> Result {
        self.bind_indexed(target, index, name, None)
    }

    pub(crate) fn bind_buffer_range(
        &mut self,
        target: u32,
        index: u32,
        name: u32,
        offset: isize,
        size: isize,
    ) -> Result {
        self.bind_indexed(target, index, name, Some([offset, size]))
    }

    pub(crate) fn query_buffer_binding(&mut self, name: u32) -> Option<Value> {
        let (target, _) = TARGETS.into_iter().find(|&(_, binding)| binding == name)?;
        Some(Shared::name_or_zero(self.binding(target).ok()?).into())
    }

    fn query_indexed(&mut self, name: u32, index: u32) -> Result<Value> {
        type Field = fn(&IndexedBinding) -> Value;
        let (uniform, feedback) = (gl::UNIFORM_BUFFER, gl::TRANSFORM_FEEDBACK_BUFFER);
        let buffer: Field = |binding| Shared::name_or_zero(&binding.buffer).into();
        let start: Field = |binding| Value::wide(binding.offset as i64);
        let size: Field = |binding| Value::wide(binding.size.unwrap_or(0) as i64);
        let (target, field) = match name {
            gl::UNIFORM_BUFFER_BINDING => (uniform, buffer),
            gl::UNIFORM_BUFFER_START => (uniform, start),
            gl::UNIFORM_BUFFER_SIZE => (uniform, size),
            gl::TRANSFORM_FEEDBACK_BUFFER_BINDING => (feedback, buffer),
            gl::TRANSFORM_FEEDBACK_BUFFER_START => (feedback, start),
            gl::TRANSFORM_FEEDBACK_BUFFER_SIZE => (feedback, size),
            _ => return Err(BAD_PARAMETER),
        };
        self.indexed_bindings(target)?.get(index as usize).map(field).ok_or(BAD_INDEX)
    }

    pub(crate) fn get_integeri_v(&mut self, name: u32, index: u32, out: Out<i32>) -> Result {
        self.query_indexed(name, index).map(|value| value.write_integers(out))
    }

    pub(crate) fn get_integer64i_v(&mut self, name: u32, index: u32, out: Out<i64>) -> Result {
        self.query_indexed(name, index).map(|value| value.write_wide_integers(out))
    }
}
