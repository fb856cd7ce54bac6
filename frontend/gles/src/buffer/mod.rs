//! Buffer objects: their storage, and the commands that fill it.

mod bind;
mod map;

pub(crate) use bind::{BufferBindings, IndexedBinding, UNIFORM_BINDINGS, UNIFORM_OFFSET_ALIGNMENT};
use map::Mapping;
use tilepipe_pipe::{BufferId, BufferRange};

use crate::{
    Context,
    abi::{In, Out},
    device::Driver,
    error::{
        BAD_PARAMETER, Error, Result, invalid_enum, invalid_operation, invalid_value,
        out_of_memory, unsigned,
    },
    gl,
    query::Value,
    resource::Lease,
};

const MAPPED: Error = invalid_operation("the buffer is mapped");
const PAST_THE_END: Error = invalid_value("the range passes the end of the buffer");

/// A copy of at most this size leaves its memory to the next.
const MOST_SPARE_BYTES: usize = 16 << 20;

pub(crate) struct Buffer {
    pub size: usize,
    storage: Option<(BufferId, Lease)>,
    usage: u32,
    mapping: Option<Mapping>,
    /// Whether transform feedback or a copy has written to this storage.
    pub is_written_by_device: bool,
}

impl Default for Buffer {
    fn default() -> Self {
        let usage = gl::STATIC_DRAW;
        Self { size: 0, storage: None, usage, mapping: None, is_written_by_device: false }
    }
}

impl Buffer {
    /// The driver's buffer for a draw or a copy to use, unless it is empty.
    pub fn source(&self) -> Result<Option<BufferId>> {
        MAPPED.unless(self.mapping.is_none())?;
        Ok(self.id())
    }

    fn id(&self) -> Option<BufferId> {
        self.storage.as_ref().map(|&(id, _)| id)
    }

    /// Fails unless a transfer of pixels may use this range.
    pub fn check_pixels(&self, offset: usize, len: usize) -> Result {
        MAPPED.unless(self.mapping.is_none())?;
        invalid_operation("the pixels pass the end of the buffer")
            .unless(offset.checked_add(len).is_some_and(|end| end <= self.size))
    }

    /// A range, once the GPU has written it. [`Driver::recycle`] may take the memory back.
    pub fn read_pixels(&self, driver: &mut Driver, offset: usize, len: usize) -> Result<Vec<u8>> {
        self.check_pixels(offset, len)?;
        match self.id().filter(|_| len > 0) {
            Some(id) if self.is_written_by_device => driver.awaited_bytes(id, offset, len),
            Some(id) => driver.buffer_bytes(id, offset, len),
            None => Ok(Vec::new()),
        }
    }

    pub fn write_pixels(&self, driver: &mut Driver, offset: usize, data: &[u8]) -> Result {
        self.check_pixels(offset, data.len()).map(|()| self.write(driver, offset, Some(data)))
    }

    /// Takes new storage, which spares the driver keeping contents that draws may still need.
    fn reallocate(&mut self, driver: &mut Driver, size: usize) -> Result {
        (self.size, self.storage, self.is_written_by_device) = (0, None, false);
        driver.distrust_bindings();
        if size > 0 {
            (self.size, self.storage) = (size, Some(driver.create_buffer(size)?));
        }
        Ok(())
    }

    fn write(&self, driver: &mut Driver, offset: usize, data: Option<&[u8]>) {
        if let (Some(id), Some(data @ [_, ..])) = (self.id(), data) {
            driver.pipe.write_buffer(id, offset, data);
        }
    }
}

impl Driver {
    /// Memory for a copy of a buffer, with any contents. [`Driver::recycle`] takes it back.
    fn spare(&mut self, size: usize) -> Result<Vec<u8>> {
        let mut bytes = std::mem::take(&mut self.spare_bytes);
        bytes
            .try_reserve_exact(size.saturating_sub(bytes.len()))
            .map_err(|_| out_of_memory("the host has no room for a copy of the buffer"))?;
        bytes.resize(size, 0);
        Ok(bytes)
    }

    /// A part of a buffer as the calls so far leave it, at no cost in simulated time.
    pub fn buffer_bytes(&mut self, id: BufferId, offset: usize, size: usize) -> Result<Vec<u8>> {
        let mut bytes = self.spare(size)?;
        let outcome = self.pipe.inspect_buffer(id, offset, &mut bytes);
        self.accept(outcome, "the driver cannot read a buffer back").map(|()| bytes)
    }

    /// The same for an application that waits for the work that writes it.
    fn awaited_bytes(&mut self, id: BufferId, offset: usize, size: usize) -> Result<Vec<u8>> {
        let mut bytes = self.spare(size)?;
        let outcome = self.pipe.read_buffer(id, offset, &mut bytes);
        self.accept(outcome, "the driver cannot read a buffer back").map(|()| bytes)
    }

    pub fn recycle(&mut self, bytes: Vec<u8>) {
        if bytes.capacity() <= MOST_SPARE_BYTES {
            self.spare_bytes = bytes;
        }
    }
}

impl Context {
    pub(crate) fn buffer_data(
        &mut self,
        target: u32,
        size: isize,
        data: In<u8>,
        usage: u32,
    ) -> Result {
        invalid_enum("unknown usage").unless(match usage {
            gl::STREAM_DRAW | gl::STATIC_DRAW | gl::DYNAMIC_DRAW => true,
            gl::STREAM_READ | gl::STATIC_READ | gl::DYNAMIC_READ => self.has_es3(),
            gl::STREAM_COPY | gl::STATIC_COPY | gl::DYNAMIC_COPY => self.has_es3(),
            _ => false,
        })?;
        let (size, buffer) = (unsigned(size)?, self.bound_buffer(target)?);
        let mut driver = self.device.lock()?;
        let mut buffer = buffer.lock();
        (buffer.usage, buffer.mapping) = (usage, None);
        if buffer.size != size || data.is_null() {
            buffer.reallocate(&mut driver, size)?;
        }
        buffer.write(&mut driver, 0, data.bytes(size));
        Ok(())
    }

    pub(crate) fn buffer_sub_data(
        &mut self,
        target: u32,
        offset: isize,
        size: isize,
        data: In<u8>,
    ) -> Result {
        let buffer = self.bound_buffer(target)?;
        let mut driver = self.device.lock()?;
        let buffer = buffer.lock();
        let (offset, size): (usize, usize) = (unsigned(offset)?, unsigned(size)?);
        PAST_THE_END.unless(offset + size <= buffer.size)?;
        MAPPED.unless(buffer.mapping.is_none())?;
        buffer.write(&mut driver, offset, data.bytes(size));
        Ok(())
    }

    pub(crate) fn get_buffer_sub_data(
        &mut self,
        target: u32,
        offset: isize,
        size: isize,
        out: Out<u8>,
    ) -> Result {
        let buffer = self.bound_buffer(target)?;
        let mut driver = self.device.lock()?;
        let buffer = buffer.lock();
        let (offset, size): (usize, usize) = (unsigned(offset)?, unsigned(size)?);
        PAST_THE_END.unless(offset + size <= buffer.size)?;
        let bytes = buffer.read_pixels(&mut driver, offset, size)?;
        out.copy_from(&bytes);
        driver.recycle(bytes);
        Ok(())
    }

    pub(crate) fn copy_buffer_sub_data(
        &mut self,
        read_target: u32,
        write_target: u32,
        read_offset: isize,
        write_offset: isize,
        size: isize,
    ) -> Result {
        let (source, destination) =
            (self.bound_buffer(read_target)?, self.bound_buffer(write_target)?);
        let (from, to, size): (usize, usize, usize) =
            (unsigned(read_offset)?, unsigned(write_offset)?, unsigned(size)?);
        let mut driver = self.device.lock()?;
        let storage_of = |buffer: &Buffer, offset: usize| {
            PAST_THE_END.unless(offset + size <= buffer.size).and_then(|()| buffer.source())
        };
        // One lock at a time, as the two may be one buffer.
        let read = storage_of(&source.lock(), from)?;
        let written = storage_of(&destination.lock(), to)?;
        invalid_value("the ranges overlap")
            .unless(source != destination || from.abs_diff(to) >= size)?;
        let (Some(buffer), Some(written), 1..) = (read, written, size) else { return Ok(()) };
        destination.lock().is_written_by_device = true;
        let outcome =
            driver.pipe.copy_buffer(written, to, BufferRange { buffer, offset: from, size });
        driver.accept(outcome, "the driver cannot copy buffers")
    }

    fn buffer_parameter(&mut self, target: u32, name: u32) -> Result<Value> {
        let buffer = self.bound_buffer(target)?;
        let buffer = buffer.lock();
        let of_mapping = |field: fn(&Mapping) -> usize| buffer.mapping.as_ref().map_or(0, field);
        Ok(match name {
            gl::BUFFER_SIZE => Value::wide(buffer.size as i64),
            gl::BUFFER_USAGE => buffer.usage.into(),
            gl::BUFFER_ACCESS if self.is_desktop() => buffer.access_name().into(),
            gl::BUFFER_ACCESS => gl::WRITE_ONLY.into(),
            gl::BUFFER_MAPPED => buffer.mapping.is_some().into(),
            _ if !self.has_es3() => return Err(BAD_PARAMETER),
            gl::BUFFER_ACCESS_FLAGS => of_mapping(|it| it.access as usize).into(),
            gl::BUFFER_MAP_OFFSET => Value::wide(of_mapping(|it| it.offset) as i64),
            gl::BUFFER_MAP_LENGTH => Value::wide(of_mapping(|it| it.bytes.len()) as i64),
            _ => return Err(BAD_PARAMETER),
        })
    }

    pub(crate) fn get_buffer_parameteriv(
        &mut self,
        target: u32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        self.buffer_parameter(target, name).map(|value| value.write_integers(out))
    }

    pub(crate) fn get_buffer_parameteri64v(
        &mut self,
        target: u32,
        name: u32,
        out: Out<i64>,
    ) -> Result {
        self.buffer_parameter(target, name).map(|value| value.write_wide_integers(out))
    }
}
