//! Buffer objects.

use tilepipe_pipe::BufferId;

use crate::{
    Context,
    abi::{In, Out},
    device::Driver,
    draw::Dirty,
    error::{
        BAD_PARAMETER, BAD_TARGET, Error, Result, invalid_enum, invalid_operation, invalid_value,
        out_of_memory, unsigned,
    },
    gl,
    names::Shared,
    resource::Lease,
};

const MAPPED: Error = invalid_operation("the buffer is mapped");

/// A mapping of at most this size leaves its memory to the next.
const MOST_SPARE_BYTES: usize = 16 << 20;

/// An unmapped buffer is compared with the device's, and uploaded, in parts of this size.
const PAGE_BYTES: usize = 4 << 10;

pub(crate) struct Buffer {
    pub size: usize,
    storage: Option<(BufferId, Lease)>,
    usage: u32,
    /// What the application writes to while the buffer is mapped.
    mapping: Option<Vec<u8>>,
}

/// The binding points that belong to no other object.
#[derive(Default)]
pub(crate) struct BufferBindings {
    pub pixel_pack: Option<Shared<Buffer>>,
    pub pixel_unpack: Option<Shared<Buffer>>,
}

impl Default for Buffer {
    fn default() -> Self {
        Self { size: 0, storage: None, usage: gl::STATIC_DRAW, mapping: None }
    }
}

impl Buffer {
    /// The driver's buffer for a draw to read, unless it is empty.
    pub fn source(&self) -> Result<Option<BufferId>> {
        MAPPED.unless(self.mapping.is_none())?;
        Ok(self.storage.as_ref().map(|&(id, _)| id))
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
        match &self.storage {
            Some((id, _)) if len > 0 => driver.buffer_bytes(*id, offset, len),
            _ => Ok(Vec::new()),
        }
    }

    pub fn write_pixels(&self, driver: &mut Driver, offset: usize, data: &[u8]) -> Result {
        self.check_pixels(offset, data.len()).map(|()| self.write(driver, offset, Some(data)))
    }

    fn resize(&mut self, driver: &mut Driver, size: usize) -> Result {
        (self.size, self.storage) = (0, None);
        driver.distrust_bindings();
        if size > 0 {
            (self.size, self.storage) = (size, Some(driver.create_buffer(size)?));
        }
        Ok(())
    }

    fn write(&self, driver: &mut Driver, offset: usize, data: Option<&[u8]>) {
        if let (Some((id, _)), Some(data @ [_, ..])) = (&self.storage, data) {
            driver.pipe.write_buffer(*id, offset, data);
        }
    }

    fn map_address(&mut self) -> usize {
        self.mapping.as_mut().map_or(0, |bytes| bytes.as_mut_ptr().expose_provenance())
    }
}

impl Driver {
    /// A part of a buffer as it is now. [`Driver::recycle`] takes the memory back.
    pub fn buffer_bytes(&mut self, id: BufferId, offset: usize, size: usize) -> Result<Vec<u8>> {
        let mut bytes = std::mem::take(&mut self.spare_bytes);
        bytes
            .try_reserve_exact(size.saturating_sub(bytes.len()))
            .map_err(|_| out_of_memory("the host has no room for a copy of the buffer"))?;
        bytes.resize(size, 0);
        self.pipe.inspect_buffer(id, offset, &mut bytes).map_err(|error| {
            self.report(error);
            invalid_operation("the driver cannot read a buffer back")
        })?;
        Ok(bytes)
    }

    /// Gives a buffer new contents. Like a program that writes to mapped memory, it leaves alone
    /// the pages that do not change.
    fn write_changed_pages(&mut self, id: BufferId, bytes: &[u8]) {
        let (mut old, mut run_start) = ([0; PAGE_BYTES], None);
        for (offset, page) in (0..).step_by(PAGE_BYTES).zip(bytes.chunks(PAGE_BYTES)) {
            let old = &mut old[..page.len()];
            if self.pipe.inspect_buffer(id, offset, old).is_err() || old != page {
                run_start.get_or_insert(offset);
            } else if let Some(start) = run_start.take() {
                self.pipe.write_buffer(id, start, &bytes[start..offset]);
            }
        }
        if let Some(start) = run_start {
            self.pipe.write_buffer(id, start, &bytes[start..]);
        }
    }

    pub fn recycle(&mut self, bytes: Vec<u8>) {
        if bytes.capacity() <= MOST_SPARE_BYTES {
            self.spare_bytes = bytes;
        }
    }
}

impl Context {
    fn bound_buffer(&self, target: u32) -> Result<&Shared<Buffer>> {
        let binding = match target {
            gl::ARRAY_BUFFER => &self.arrays.array_buffer,
            gl::ELEMENT_ARRAY_BUFFER => &self.arrays.current.elements,
            gl::PIXEL_PACK_BUFFER if self.is_es3() => &self.buffers.pixel_pack,
            gl::PIXEL_UNPACK_BUFFER if self.is_es3() => &self.buffers.pixel_unpack,
            _ => return Err(BAD_TARGET),
        };
        binding.as_ref().ok_or(invalid_operation("no buffer is bound"))
    }

    pub(crate) fn gen_buffers(&mut self, count: i32, names: Out<u32>) -> Result {
        self.shared.buffers.lock().generate(count, names)
    }

    pub(crate) fn delete_buffers(&mut self, count: i32, names: In<u32>) -> Result {
        let deleted = self.shared.buffers.lock().delete(count, names)?;
        for buffer in deleted {
            buffer.lock().mapping = None;
            self.arrays.unbind(&buffer);
        }
        self.dirty |= Dirty::ATTRIBUTES;
        Ok(())
    }

    pub(crate) fn is_buffer(&mut self, name: u32) -> bool {
        self.shared.buffers.lock().get(name).is_some()
    }

    pub(crate) fn bind_buffer(&mut self, target: u32, name: u32) -> Result {
        let binding = match target {
            gl::ARRAY_BUFFER => &mut self.arrays.array_buffer,
            gl::ELEMENT_ARRAY_BUFFER => &mut self.arrays.current.elements,
            gl::PIXEL_PACK_BUFFER if self.is_es3() => &mut self.buffers.pixel_pack,
            gl::PIXEL_UNPACK_BUFFER if self.is_es3() => &mut self.buffers.pixel_unpack,
            _ => return Err(BAD_TARGET),
        };
        *binding = self.shared.buffers.lock().bind(name);
        Ok(())
    }

    pub(crate) fn buffer_data(
        &mut self,
        target: u32,
        size: isize,
        data: In<u8>,
        usage: u32,
    ) -> Result {
        invalid_enum("unknown usage")
            .unless(matches!(usage, gl::STREAM_DRAW | gl::STATIC_DRAW | gl::DYNAMIC_DRAW))?;
        let size = unsigned(size)?;
        let mut driver = self.device.lock()?;
        let mut buffer = self.bound_buffer(target)?.lock();
        (buffer.usage, buffer.mapping) = (usage, None);
        // Without data, new storage spares the driver keeping contents that draws may still need.
        if buffer.size != size || data.is_null() {
            buffer.resize(&mut driver, size)?;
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
        let mut driver = self.device.lock()?;
        let buffer = self.bound_buffer(target)?.lock();
        let (offset, size): (usize, usize) = (unsigned(offset)?, unsigned(size)?);
        invalid_value("the range passes the end of the buffer")
            .unless(offset + size <= buffer.size)?;
        MAPPED.unless(buffer.mapping.is_none())?;
        buffer.write(&mut driver, offset, data.bytes(size));
        Ok(())
    }

    pub(crate) fn map_buffer(&mut self, target: u32, access: u32) -> Result<usize> {
        invalid_enum("access is not GL_WRITE_ONLY_OES").unless(access == gl::WRITE_ONLY_OES)?;
        self.dirty |= Dirty::ATTRIBUTES;
        let mut driver = self.device.lock()?;
        let mut buffer = self.bound_buffer(target)?.lock();
        let id = buffer.source()?.ok_or(out_of_memory("the buffer has no storage to map"))?;
        // What the application does not write must stay as it is.
        buffer.mapping = Some(driver.buffer_bytes(id, 0, buffer.size)?);
        Ok(buffer.map_address())
    }

    pub(crate) fn unmap_buffer(&mut self, target: u32) -> Result<bool> {
        let mut driver = self.device.lock()?;
        let mut buffer = self.bound_buffer(target)?.lock();
        let bytes = buffer.mapping.take().ok_or(invalid_operation("the buffer is not mapped"))?;
        if let Some(id) = buffer.source()? {
            driver.write_changed_pages(id, &bytes);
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
        BAD_PARAMETER.unless(name == gl::BUFFER_MAP_POINTER_OES)?;
        out.set(self.bound_buffer(target)?.lock().map_address());
        Ok(())
    }

    pub(crate) fn get_buffer_parameteriv(
        &mut self,
        target: u32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        let buffer = self.bound_buffer(target)?.lock();
        out.set(match name {
            gl::BUFFER_SIZE => buffer.size.try_into().unwrap_or(i32::MAX),
            gl::BUFFER_USAGE => buffer.usage as i32,
            gl::BUFFER_ACCESS_OES => gl::WRITE_ONLY_OES as i32,
            gl::BUFFER_MAPPED_OES => buffer.mapping.is_some().into(),
            _ => return Err(BAD_PARAMETER),
        });
        Ok(())
    }
}
