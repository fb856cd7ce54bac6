//! Owners of the driver's buffers, textures and programs.
//!
//! An owner may be dropped on any thread and under any lock, so it only posts a note. The next
//! command that takes the device frees the resource.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
    mpsc::{self, Receiver, Sender},
};

use rustc_hash::FxHashMap;
use tilepipe_guest::Headroom;
use tilepipe_pipe::{self as pipe, BufferId, Image, ProgramId, Rect, TextureDesc, TextureId};

use crate::{
    device::Driver,
    error::{Error, Result, invalid_operation, out_of_memory},
};

const NO_ROOM: Error = out_of_memory("buffers and textures would pass the device's total memory");
const NO_HOST_ROOM: Error = out_of_memory("the process is near the limit on its memory");

#[derive(Clone, Copy)]
enum Garbage {
    Buffer(BufferId),
    Texture(TextureId),
    Program(ProgramId),
}

/// Keeps one resource alive.
pub(crate) struct Lease {
    resource: Garbage,
    bytes: u64,
    bin: Sender<(Garbage, u64)>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        // Nobody listens once the device has shut down, and by then everything is freed.
        let _ = self.bin.send((self.resource, self.bytes));
    }
}

/// Hands out ids and memory.
pub(crate) struct Ledger {
    next_id: u32,
    free_bytes: u64,
    headroom: Headroom,
    shapes: FxHashMap<TextureId, TextureDesc>,
    bin: Sender<(Garbage, u64)>,
    garbage: Receiver<(Garbage, u64)>,
}

impl Ledger {
    pub fn new(free_bytes: u64) -> Self {
        let (bin, garbage) = mpsc::channel();
        Self {
            next_id: 0,
            free_bytes,
            headroom: Headroom::default(),
            shapes: FxHashMap::default(),
            bin,
            garbage,
        }
    }

    /// The id for a resource of this size, if there is room for it.
    fn admit(&mut self, bytes: u64) -> Result<u32> {
        NO_ROOM.unless(bytes <= self.free_bytes)?;
        // Filling a resource or reading it back takes a copy for a while.
        NO_HOST_ROOM.unless(self.headroom.allows(2 * bytes))?;
        let id = self.next_id;
        self.next_id = id.checked_add(1).ok_or(out_of_memory("no resource ids are left"))?;
        Ok(id)
    }

    fn lease(&mut self, resource: Garbage, bytes: u64) -> Lease {
        self.free_bytes -= bytes;
        Lease { resource, bytes, bin: self.bin.clone() }
    }
}

/// One of the driver's textures.
pub(crate) struct Storage {
    pub id: TextureId,
    pub desc: TextureDesc,
    writes: AtomicU64,
    _lease: Lease,
}

/// One image of a [`Storage`], which it keeps alive.
#[derive(Clone)]
pub(crate) struct Surface {
    pub storage: Arc<Storage>,
    pub level: u8,
    pub layer: u32,
}

impl Surface {
    pub fn image(&self) -> Image {
        Image { texture: self.storage.id, level: self.level, layer: self.layer }
    }

    pub fn rect(&self) -> Rect {
        self.storage.desc.level_rect(self.level)
    }

    pub fn format(&self) -> pipe::Format {
        self.storage.desc.format
    }

    pub fn has_depth_and_stencil(&self) -> bool {
        self.format().depth_bits() > 0 && self.format().has_stencil()
    }

    pub fn is_multisampled(&self) -> bool {
        self.storage.desc.samples > 1
    }

    /// Says that the image may change, for those who keep a copy of it.
    pub fn note_write(&self) {
        self.storage.writes.fetch_add(1, Ordering::Relaxed);
    }

    /// Stays the same for as long as the contents do.
    pub fn edition(&self) -> (TextureId, u64) {
        (self.storage.id, self.storage.writes.load(Ordering::Relaxed))
    }

    /// The image this many levels and slices further on.
    pub fn further(&self, levels: u8, slices: u32) -> Self {
        Self { level: self.level + levels, ..self.slice(slices) }
    }

    /// The image this many slices further on.
    pub fn slice(&self, slice: u32) -> Self {
        Self { layer: self.layer + slice, ..self.clone() }
    }
}

impl Driver {
    pub fn create_buffer(&mut self, size: usize) -> Result<(BufferId, Lease)> {
        let id = BufferId(self.admit(size as u64)?);
        self.pipe.create_buffer(id, size).map_err(|_| NO_ROOM)?;
        Ok((id, self.ledger.lease(Garbage::Buffer(id), size as u64)))
    }

    /// Creates a texture, and returns its first image.
    pub fn create_texture(&mut self, desc: TextureDesc) -> Result<Surface> {
        invalid_operation("the driver lacks this format")
            .unless(self.formats.contains(desc.format))?;
        if desc.format.is_compressed() {
            // A driver may keep a decoded copy.
            let decoded = TextureDesc { format: desc.format.decoded(), ..desc };
            NO_HOST_ROOM.unless(self.ledger.headroom.allows(2 * decoded.bytes()))?;
        }
        let bytes = desc.bytes();
        let id = TextureId(self.admit(bytes)?);
        self.pipe.create_texture(id, &desc).map_err(|_| NO_ROOM)?;
        self.ledger.shapes.insert(id, desc);
        let storage = Storage {
            id,
            desc,
            writes: AtomicU64::new(0),
            _lease: self.ledger.lease(Garbage::Texture(id), bytes),
        };
        Ok(Surface { storage: Arc::new(storage), level: 0, layer: 0 })
    }

    /// The shape of a live texture.
    pub fn texture_desc(&self, id: TextureId) -> Option<TextureDesc> {
        self.ledger.shapes.get(&id).copied()
    }

    /// Creates an image that only clears, draws and blits can write.
    pub fn create_render_target(&mut self, desc: TextureDesc) -> Result<Surface> {
        self.create_texture(desc).inspect(|surface| self.blank_stencils.note_new(surface))
    }

    pub fn create_program(
        &mut self,
        id: ProgramId,
        program: &pipe::Program,
    ) -> std::result::Result<Lease, pipe::Error> {
        self.pipe.create_program(id, program)?;
        Ok(self.ledger.lease(Garbage::Program(id), 0))
    }

    /// A copy of part of an image in another format, with one sample.
    pub fn converted(&mut self, from: &Surface, rect: Rect, to: pipe::Format) -> Result<Surface> {
        let copy = self.create_texture(TextureDesc::flat(to, rect.width, rect.height))?;
        self.pipe.copy_texture(copy.image(), [0, 0], from.image(), rect);
        Ok(copy)
    }

    /// Copies an image to another of its size.
    pub fn copy_whole(&mut self, to: &Surface, from: &Surface) {
        self.pipe.copy_texture(to.image(), [0, 0], from.image(), from.rect());
    }

    fn admit(&mut self, bytes: u64) -> Result<u32> {
        self.collect_garbage();
        self.ledger.admit(bytes)
    }

    #[inline]
    pub fn collect_garbage(&mut self) {
        while let Ok((resource, bytes)) = self.ledger.garbage.try_recv() {
            match resource {
                Garbage::Buffer(id) => self.pipe.destroy_buffer(id),
                Garbage::Texture(id) => {
                    self.blank_stencils.forget(id);
                    self.ledger.shapes.remove(&id);
                    self.pipe.destroy_texture(id);
                }
                Garbage::Program(id) => self.pipe.destroy_program(id),
            }
            self.ledger.free_bytes += bytes;
            self.distrust_bindings();
        }
    }
}
