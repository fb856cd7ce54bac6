//! Gives each draw its uniform buffers as they are when it is given.
//!
//! A tiler reads them long after that. So where the program overwrites what a draw of this frame
//! has read, the driver uploads a copy of the bound range for each later draw that finds it changed.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Gpu, host};
use crate::datapath::{BoundBuffer, BoundBuffers};
use crate::trace::GeometryWork;
use crate::{Block, Bytes, Draw};

/// What this frame has done with uniform buffers.
#[derive(Default)]
pub struct UniformBuffers {
    /// By slot, what the last draw found there, and the version of its block.
    latest: FxHashMap<usize, (Bytes, u64, BoundBuffer)>,
    /// From the first to the last byte that draws have read.
    read: FxHashMap<Block, Range<usize>>,
    overwritten: FxHashSet<Block>,
}

impl UniformBuffers {
    /// Notes a write of the processor's. Says whether the draws that read it pay for its upload.
    pub fn defers_write(&mut self, bytes: Bytes) -> bool {
        let overlaps =
            |read: &Range<usize>| read.start < bytes.range().end && bytes.offset < read.end;
        let defers = self.read.get(&bytes.block).is_some_and(overlaps);
        self.overwritten.extend(defers.then_some(bytes.block));
        defers
    }

    pub fn forget(&mut self, block: Block) {
        self.read.remove(&block);
        self.overwritten.remove(&block);
    }
}

impl Gpu {
    /// A draw's uniform buffers. It adds the uploads that they need to `uploads`.
    pub(super) fn bind_buffers(
        &mut self,
        draw: &Draw<'_>,
        uploads: &mut Vec<GeometryWork>,
    ) -> BoundBuffers {
        if draw.buffers.is_empty() {
            return BoundBuffers::default();
        }
        let bind = |(slot, bytes): (usize, &Option<Bytes>)| {
            let bytes = (*bytes)?;
            let (version, latest) =
                (self.memory.version(bytes.block), &self.uniform_buffers.latest);
            match latest.get(&slot).filter(|known| (known.0, known.1) == (bytes, version)) {
                Some((_, _, bound)) => Some(bound.clone()),
                None => {
                    let bound = self.bind_buffer(bytes, uploads);
                    self.uniform_buffers.latest.insert(slot, (bytes, version, bound.clone()));
                    Some(bound)
                }
            }
        };
        draw.buffers.iter().enumerate().map(bind).collect()
    }

    fn bind_buffer(&mut self, bytes: Bytes, uploads: &mut Vec<GeometryWork>) -> BoundBuffer {
        let Self { memory, uniform_buffers, open, .. } = self;
        let (block, whole) = (bytes.block, memory.bytes(bytes.block));
        // Sharing the whole would have the next write copy it.
        let (contents, range) = match 2 * bytes.size < whole.len() {
            true => (Arc::new(whole[bytes.range()].to_vec()), 0..bytes.size),
            false => (memory.snapshot(block), bytes.range()),
        };
        open.iter_mut().for_each(|open| open.held_bytes += contents.len());
        let read = uniform_buffers.read.entry(block).or_insert(bytes.range());
        *read = read.start.min(bytes.offset)..read.end.max(bytes.range().end);
        let (line, offset) = if uniform_buffers.overwritten.contains(&block) {
            let lines = memory.addresses.transient(memory.lines(bytes.size));
            uploads.extend(host::accesses(lines.clone(), true).map(GeometryWork::Host));
            (lines.start, 0)
        } else {
            (memory.buffer_line(block), bytes.offset as u64)
        };
        BoundBuffer {
            block,
            contents,
            range,
            address: (u64::from(line) << memory.line_shift) + offset,
        }
    }
}
