//! Reads uniform buffers, and finds the lines that this takes.

use std::ops::Range;
use std::sync::Arc;

use tilepipe_isa::{BufferLoad, Register};

use crate::Block;
use crate::trace::Line;

/// A draw's uniform buffers, by slot.
pub type BoundBuffers = Arc<[Option<BoundBuffer>]>;

/// A range of a buffer, as it was when its draw was given.
#[derive(Clone)]
pub struct BoundBuffer {
    pub block: Block,
    pub contents: Arc<Vec<u8>>,
    /// Within `contents`.
    pub range: Range<usize>,
    /// Of its first byte.
    pub address: u64,
}

impl BoundBuffer {
    pub fn bytes(&self) -> &[u8] {
        &self.contents[self.range.clone()]
    }

    pub fn load(&self, load: &BufferLoad, out: &mut Register) {
        let words = self.bytes().as_chunks().0;
        load.answer(out, |word| words.get(word as usize).copied().map_or(0, u32::from_le_bytes));
    }

    /// The lines that one lane of a load reads; some come twice.
    pub fn lines(&self, load: &BufferLoad, lane: usize, shift: u32) -> impl Iterator<Item = Line> {
        let first = u64::from(load.words[lane]);
        let words = load.components.components().map(move |component| first + component as u64);
        let inside = words.filter(|&word| word < self.range.len() as u64 / 4);
        inside.map(move |word| ((self.address + 4 * word) >> shift) as Line)
    }
}
