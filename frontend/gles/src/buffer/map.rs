//! Mapping. The application gets a copy of the range, and what it writes there is uploaded.

use tilepipe_pipe::BufferId;

use super::{Buffer, MAPPED, PAST_THE_END};
use crate::{
    Context,
    abi::Out,
    device::Driver,
    draw::Dirty,
    error::{
        BAD_PARAMETER, Error, Result, invalid_enum, invalid_operation, invalid_value,
        out_of_memory, unsigned,
    },
    gl,
};

/// An unmapped range is compared with the device's, and uploaded, in parts of this size.
const PAGE_BYTES: usize = 4 << 10;

const INVALIDATES: u32 = gl::MAP_INVALIDATE_RANGE_BIT | gl::MAP_INVALIDATE_BUFFER_BIT;
const ONLY_WITHOUT_READING: u32 = INVALIDATES | gl::MAP_UNSYNCHRONIZED_BIT;
const READS_OR_WRITES: u32 = gl::MAP_READ_BIT | gl::MAP_WRITE_BIT;

const NOT_MAPPED: Error = invalid_operation("the buffer is not mapped");

pub(super) struct Mapping {
    pub offset: usize,
    /// `GL_BUFFER_ACCESS_FLAGS`.
    pub access: u32,
    pub bytes: Vec<u8>,
}

impl Buffer {
    /// Maps a range that the buffer has, and returns its address.
    fn map(
        &mut self,
        driver: &mut Driver,
        offset: usize,
        len: usize,
        access: u32,
    ) -> Result<usize> {
        let has = |bits| access & bits != 0;
        MAPPED.unless(self.mapping.is_none())?;
        if has(gl::MAP_INVALIDATE_BUFFER_BIT) {
            self.reallocate(driver, self.size)?;
        }
        let id = self.id().ok_or(out_of_memory("the buffer has no storage to map"))?;
        // What the application does not write must stay as it is, so even a write may wait.
        let waits = self.is_written_by_device && !has(gl::MAP_UNSYNCHRONIZED_BIT);
        let bytes = if has(INVALIDATES) {
            let mut bytes = driver.spare(len)?;
            // Programs map far more than they flush, and only what they flush is uploaded.
            if !has(gl::MAP_FLUSH_EXPLICIT_BIT) {
                bytes.fill(0);
            }
            bytes
        } else if waits || has(gl::MAP_READ_BIT) {
            driver.awaited_bytes(id, offset, len)?
        } else {
            driver.buffer_bytes(id, offset, len)?
        };
        self.mapping = Some(Mapping { offset, access, bytes });
        Ok(self.map_address())
    }

    /// `GL_BUFFER_ACCESS` in OpenGL 2.1.
    pub(super) fn access_name(&self) -> u32 {
        match self.mapping.as_ref().map(|mapping| mapping.access & READS_OR_WRITES) {
            Some(gl::MAP_READ_BIT) => gl::READ_ONLY,
            Some(gl::MAP_WRITE_BIT) => gl::WRITE_ONLY,
            _ => gl::READ_WRITE,
        }
    }

    fn map_address(&mut self) -> usize {
        self.mapping.as_mut().map_or(0, |it| it.bytes.as_mut_ptr().expose_provenance())
    }
}

impl Driver {
    /// Gives a range new contents. Like a program that writes to mapped memory, it leaves alone
    /// the pages that do not change.
    fn write_changed_pages(&mut self, id: BufferId, offset: usize, bytes: &[u8]) {
        let (mut old, mut run_start) = ([0; PAGE_BYTES], None);
        for (at, page) in (0..).step_by(PAGE_BYTES).zip(bytes.chunks(PAGE_BYTES)) {
            let old = &mut old[..page.len()];
            if self.pipe.inspect_buffer(id, offset + at, old).is_err() || old != page {
                run_start.get_or_insert(at);
            } else if let Some(start) = run_start.take() {
                self.pipe.write_buffer(id, offset + start, &bytes[start..at]);
            }
        }
        if let Some(start) = run_start {
            self.pipe.write_buffer(id, offset + start, &bytes[start..]);
        }
    }
}

impl Context {
    pub(crate) fn map_buffer(&mut self, target: u32, access: u32) -> Result<usize> {
        let access = match access {
            gl::WRITE_ONLY => gl::MAP_WRITE_BIT,
            gl::READ_ONLY if self.is_desktop() => gl::MAP_READ_BIT,
            gl::READ_WRITE if self.is_desktop() => READS_OR_WRITES,
            _ => return Err(invalid_enum("unknown access")),
        };
        self.dirty |= Dirty::ATTRIBUTES | Dirty::UNIFORM_BUFFERS;
        let buffer = self.bound_buffer(target)?;
        let mut driver = self.device.lock()?;
        let mut buffer = buffer.lock();
        let size = buffer.size;
        buffer.map(&mut driver, 0, size, access)
    }

    pub(crate) fn map_buffer_range(
        &mut self,
        target: u32,
        offset: isize,
        len: isize,
        access: u32,
    ) -> Result<usize> {
        self.dirty |= Dirty::ATTRIBUTES | Dirty::UNIFORM_BUFFERS;
        let buffer = self.bound_buffer(target)?;
        let mut driver = self.device.lock()?;
        let mut buffer = buffer.lock();
        let (offset, len): (usize, usize) = (unsigned(offset)?, unsigned(len)?);
        PAST_THE_END.unless(offset + len <= buffer.size)?;
        let has = |bits: u32| access & bits != 0;
        invalid_value("the access has an unknown bit")
            .unless(!has(!(READS_OR_WRITES | ONLY_WITHOUT_READING | gl::MAP_FLUSH_EXPLICIT_BIT)))?;
        invalid_operation("the range is empty").unless(len > 0)?;
        invalid_operation("the access neither reads nor writes").unless(has(READS_OR_WRITES))?;
        invalid_operation("a map that reads can neither invalidate nor be unsynchronized")
            .unless(!(has(gl::MAP_READ_BIT) && has(ONLY_WITHOUT_READING)))?;
        invalid_operation("only a map that writes can be flushed")
            .unless(has(gl::MAP_WRITE_BIT) || !has(gl::MAP_FLUSH_EXPLICIT_BIT))?;
        buffer.map(&mut driver, offset, len, access)
    }

    pub(crate) fn flush_mapped_buffer_range(
        &mut self,
        target: u32,
        offset: isize,
        len: isize,
    ) -> Result {
        let buffer = self.bound_buffer(target)?;
        let (offset, len): (usize, usize) = (unsigned(offset)?, unsigned(len)?);
        let mut driver = self.device.lock()?;
        let buffer = buffer.lock();
        let mapping = buffer.mapping.as_ref().ok_or(NOT_MAPPED)?;
        invalid_operation("the buffer was mapped without GL_MAP_FLUSH_EXPLICIT_BIT")
            .unless(mapping.access & gl::MAP_FLUSH_EXPLICIT_BIT != 0)?;
        let bytes = mapping.bytes.get(offset..offset + len);
        let bytes = bytes.ok_or(invalid_value("the range passes the end of the mapping"))?;
        buffer.write(&mut driver, mapping.offset + offset, Some(bytes));
        Ok(())
    }

    pub(crate) fn unmap_buffer(&mut self, target: u32) -> Result<bool> {
        let buffer = self.bound_buffer(target)?;
        let mut driver = self.device.lock()?;
        let mut buffer = buffer.lock();
        let Mapping { offset, access, bytes } = buffer.mapping.take().ok_or(NOT_MAPPED)?;
        let has = |bits| access & bits != 0;
        match buffer.id().filter(|_| has(gl::MAP_WRITE_BIT) && !has(gl::MAP_FLUSH_EXPLICIT_BIT)) {
            Some(id) if has(INVALIDATES) => driver.pipe.write_buffer(id, offset, &bytes),
            Some(id) => driver.write_changed_pages(id, offset, &bytes),
            None => {}
        }
        driver.recycle(bytes);
        Ok(true)
    }

    pub(crate) fn get_buffer_pointerv(
        &mut self,
        target: u32,
        name: u32,
        out: Out<usize>,
    ) -> Result {
        BAD_PARAMETER.unless(name == gl::BUFFER_MAP_POINTER)?;
        out.set(self.bound_buffer(target)?.lock().map_address());
        Ok(())
    }
}
