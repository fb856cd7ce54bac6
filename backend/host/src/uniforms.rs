//! Copies of the bound ranges of uniform buffers.
//!
//! Tiles read uniforms long after a draw is recorded. With copies, a write to a buffer waits for
//! nothing, and costs at most the blocks that the next draw reads.

use std::ops::Range;
use std::sync::Arc;

use tilepipe_pipe::ir::MAX_UNIFORM_BUFFERS;
use tilepipe_pipe::{BufferId, BufferRange};

/// The bytes of one range at one moment. `None` reads as zeros.
pub type Snapshot = Option<Arc<[u8]>>;

/// The last copy for each slot, while it is true.
#[derive(Default)]
pub struct Snapshots([Option<(BufferRange, Arc<[u8]>)>; MAX_UNIFORM_BUFFERS]);

impl Snapshots {
    /// A range's bytes, and how many had to be copied.
    pub fn take(&mut self, slot: usize, range: BufferRange, buffer: &[u8]) -> (Arc<[u8]>, usize) {
        match &self.0[slot] {
            Some((copied, bytes)) if *copied == range => (bytes.clone(), 0),
            _ => {
                let bytes = Arc::from(&buffer[range.offset..][..range.size]);
                (self.0[slot].insert((range, bytes)).1.clone(), range.size)
            }
        }
    }

    /// Drops the copies that a write outdates, and says whether there was one.
    pub fn outdate(&mut self, buffer: BufferId, written: Range<usize>) -> bool {
        let overlaps = |(range, _): &mut (BufferRange, _)| {
            range.buffer == buffer
                && range.offset < written.end
                && written.start < range.offset + range.size
        };
        self.0.iter_mut().filter_map(|slot| slot.take_if(overlaps)).count() > 0
    }
}
