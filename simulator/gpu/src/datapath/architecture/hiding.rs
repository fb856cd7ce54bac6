//! What keeps a fragment that has passed the depth test from being shaded, if it is covered later.

use crate::datapath::draw::{DrawState, Order};
use crate::datapath::fragments::Quad;
use crate::datapath::kill_queue::KillQueue;
use crate::datapath::rasterizer::{Samples, Stamp};
use crate::datapath::tag_buffer::{TagBuffer, split};
use crate::datapath::tile_buffer::Layout;
use crate::datapath::vector::Kernels;

#[derive(Clone, Copy, Debug, Default)]
pub enum Hiding {
    /// Nothing: it is shaded at once.
    #[default]
    EarlyTest,
    /// An opaque one waits until the tile ends or a blended fragment needs it.
    TagBuffer,
    /// It waits in a queue of so many quads, where a later opaque quad can kill it.
    KillQueue(u32),
}

/// Holds back one tile's fragments. It is no trait object, so that it compiles into the vector
/// loops that call it.
#[derive(Default)]
pub struct Hider {
    hiding: Hiding,
    tags: TagBuffer,
    queue: KillQueue,
    holds_any: bool,
}

impl Hider {
    pub fn open(&mut self, hiding: Hiding, layout: &Layout) {
        (self.hiding, self.holds_any) = (hiding, false);
        match hiding {
            Hiding::EarlyTest => {}
            Hiding::TagBuffer => self.tags.open(layout),
            Hiding::KillQueue(length) => self.queue.open(length, layout),
        }
    }

    /// Takes the stamps of the triangle with this place in the tile's list, unless they must go to
    /// the cores now. Says whether it did. Quads that it has no more room for go to `released`.
    #[inline(always)]
    pub fn hold(
        &mut self,
        draw: &DrawState,
        stamps: &[Stamp],
        entry: u32,
        released: &mut Vec<Quad>,
    ) -> bool {
        match self.hiding {
            Hiding::EarlyTest => return false,
            Hiding::TagBuffer if !draw.is_opaque || draw.order != Order::EarlyTest => return false,
            Hiding::TagBuffer => {
                if !draw.mode.kernels.write_tags(&mut self.tags, stamps, entry) {
                    stamps.iter().for_each(|stamp| self.tags.write(stamp, entry));
                }
            }
            Hiding::KillQueue(_) if draw.is_serial || draw.order != Order::EarlyTest => {
                return false;
            }
            Hiding::KillQueue(_) => {
                for stamp in stamps {
                    split(stamp, entry, |quad| self.queue.push(quad, draw.is_opaque, released));
                }
            }
        }
        self.holds_any |= !stamps.is_empty();
        true
    }

    #[inline]
    pub fn holds_any(&self) -> bool {
        self.holds_any
    }

    /// Whether it gathers a whole tile's fragments, in no order, and not a stream of them.
    #[inline]
    pub fn defers(&self) -> bool {
        matches!(self.hiding, Hiding::TagBuffer)
    }

    /// Drops what it holds under the samples that an opaque fragment has replaced.
    #[inline]
    pub fn cover(&mut self, quad: &Quad, samples: Samples) {
        match self.hiding {
            Hiding::EarlyTest | Hiding::KillQueue(_) => {}
            Hiding::TagBuffer => self.tags.remove(quad, samples),
        }
    }

    /// Hands over all that is still visible.
    pub fn release(&mut self, layout: &Layout, kernels: Kernels, quads: &mut Vec<Quad>) {
        self.holds_any = false;
        match self.hiding {
            Hiding::EarlyTest => {}
            Hiding::TagBuffer if kernels.drain_tags(&mut self.tags, layout, quads) => {}
            Hiding::TagBuffer => self.tags.drain(layout, quads),
            Hiding::KillQueue(_) => self.queue.drain(quads),
        }
    }
}
