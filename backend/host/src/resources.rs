//! A context's buffers, textures and programs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tilepipe_pipe::{BufferId, Caps, Draw, Error, Indices, ProgramId, TextureDesc, TextureId};

use crate::batch::Buffer;
use crate::compressed::Blocks;
use crate::program::CompiledProgram;
use crate::texture::Texture;

pub struct BufferEntry {
    pub bytes: Buffer,
    /// The number of a batch, and the buffer's index in that batch's sources.
    pub listed: Option<(u64, usize)>,
}

pub struct TextureEntry {
    pub texture: Arc<Texture>,
    /// Of a compressed texture, of which `texture` is the decoded copy.
    pub blocks: Option<Blocks>,
    /// The last pass that samples it or draws into it, or 0.
    pub last_use: u64,
    /// The last pass that draws into it, or 0.
    pub last_write: u64,
}

#[derive(Default)]
pub struct Resources {
    buffers: FxHashMap<BufferId, BufferEntry>,
    textures: FxHashMap<TextureId, TextureEntry>,
    pub programs: FxHashMap<ProgramId, Arc<CompiledProgram>>,
    /// What counts against [`Caps::max_memory`].
    bytes: u64,
}

impl Resources {
    /// Makes a resource of so many bytes, if there is room.
    fn allocate<T>(&mut self, bytes: u64, make: impl FnOnce() -> Option<T>) -> Result<T, Error> {
        let total =
            self.bytes.checked_add(bytes).filter(|&total| total <= Caps::default().max_memory);
        let (total, resource) =
            total.and_then(|total| Some((total, make()?))).ok_or(Error::OutOfMemory)?;
        self.bytes = total;
        Ok(resource)
    }

    pub fn create_buffer(&mut self, id: BufferId, size: usize) -> Result<(), Error> {
        let bytes = self.allocate(size as u64, || bytemuck::try_zeroed_vec(size).ok())?;
        self.buffers.insert(id, BufferEntry { bytes: Arc::new(bytes), listed: None });
        Ok(())
    }

    pub fn buffer(&mut self, id: BufferId) -> &mut BufferEntry {
        self.buffers.get_mut(&id).expect("the caller names live buffers")
    }

    /// A buffer's bytes, unless it has been destroyed.
    pub fn live(&self, id: BufferId) -> Option<&[u8]> {
        self.buffers.get(&id).map(|entry| &entry.bytes[..])
    }

    /// The bytes from a draw's first index on.
    pub fn index_bytes<'a>(&'a self, draw: &Draw<'a>) -> &'a [u8] {
        match draw.indices {
            Indices::From(_) => &[],
            Indices::User(_, bytes) => bytes,
            Indices::Buffer(_, id, offset) => {
                self.buffers[&id].bytes.get(offset as usize..).unwrap_or_default()
            }
        }
    }

    /// Returns how many of its bytes recorded work still holds.
    pub fn destroy_buffer(&mut self, id: BufferId) -> u64 {
        self.buffers
            .remove(&id)
            .map_or(0, |entry| self.release(&entry.bytes, entry.bytes.len() as u64))
    }

    fn release<T>(&mut self, resource: &Arc<T>, bytes: u64) -> u64 {
        self.bytes -= bytes;
        if Arc::strong_count(resource) > 1 { bytes } else { 0 }
    }

    pub fn create_texture(&mut self, id: TextureId, desc: &TextureDesc) -> Result<(), Error> {
        let decoded = TextureDesc { format: desc.format.decoded(), ..*desc };
        let entry = self.allocate(decoded.bytes(), || {
            let blocks = if desc.format.is_compressed() { Some(Blocks::new(*desc)?) } else { None };
            let texture = Arc::new(Texture::new(decoded)?);
            Some(TextureEntry { texture, blocks, last_use: 0, last_write: 0 })
        })?;
        self.textures.insert(id, entry);
        Ok(())
    }

    pub fn texture(&mut self, id: TextureId) -> &mut TextureEntry {
        self.textures.get_mut(&id).expect("the caller names live textures")
    }

    /// Returns how many of its bytes recorded work still holds.
    pub fn destroy_texture(&mut self, id: TextureId) -> u64 {
        self.textures
            .remove(&id)
            .map_or(0, |entry| self.release(&entry.texture, entry.texture.desc.bytes()))
    }
}
