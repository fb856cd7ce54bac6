//! A render's targets, lent out of memory so that each thread can store its own tiles.

use std::sync::{Arc, PoisonError, RwLock};

use smallvec::SmallVec;
use tilepipe_pipe::Rect;

use super::render::Render;
use crate::memory::Memory;
use crate::{Block, Surface};

/// The bytes of a block, and how many tiles have been stored in them.
type Lent = RwLock<(Arc<Vec<u8>>, u64)>;

pub struct Canvas<'a> {
    memory: &'a mut Memory,
    blocks: SmallVec<[(Block, Lent); 2]>,
}

impl<'a> Canvas<'a> {
    pub fn new(render: &Render, memory: &'a mut Memory) -> Self {
        let mut blocks = SmallVec::<[(Block, Lent); 2]>::new();
        for output in render.outputs.iter().filter(|output| output.is_kept) {
            let block = output.surface.texture.block;
            if blocks.iter().all(|&(known, _)| known != block) {
                // Shaders that sample another of its images go on finding that in memory.
                let is_sampled = render.sampled.contains(&block);
                let bytes = if is_sampled { memory.snapshot(block) } else { memory.lend(block) };
                blocks.push((block, RwLock::new((bytes, 0))));
            }
        }
        Self { memory, blocks }
    }

    /// All that the render's shaders read.
    pub fn memory(&self) -> &Memory {
        self.memory
    }

    fn lent(&self, surface: Surface) -> Option<&Lent> {
        self.blocks.iter().find(|(block, _)| *block == surface.texture.block).map(|(_, lent)| lent)
    }

    /// Shows `look` the block that holds a target. Other tiles may or may not be stored yet.
    pub fn read<R>(&self, surface: Surface, look: impl FnOnce(&[u8]) -> R) -> R {
        match self.lent(surface) {
            Some(lent) => look(&lent.read().unwrap_or_else(PoisonError::into_inner).0),
            None => look(self.memory.bytes(surface.texture.block)),
        }
    }

    /// Replaces a rectangle of an output that is kept with tightly packed rows.
    pub fn store(&self, surface: Surface, rect: Rect, rows: &[u8]) {
        let lent = self.lent(surface).expect("the outputs that are kept have been lent");
        let (bytes, stores) = &mut *lent.write().unwrap_or_else(PoisonError::into_inner);
        surface.write_rect(Arc::make_mut(bytes).as_mut_slice(), rect, rows);
        *stores += 1;
    }
}

impl Drop for Canvas<'_> {
    fn drop(&mut self) {
        for (block, lent) in self.blocks.drain(..) {
            let (bytes, stores) = lent.into_inner().unwrap_or_else(PoisonError::into_inner);
            self.memory.take_back(block, bytes, stores);
        }
    }
}
