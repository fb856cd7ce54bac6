//! The tile buffers of one raster pipeline, which its tiles take in turn.

use super::port::{Cycle, NEVER};
use crate::Description;

/// Tiles are numbered in the order in which the pipeline takes them, which is also how they end.
#[derive(Debug)]
pub struct TileRing {
    buffers: usize,
    /// How many tiles may be under way.
    under_way: usize,
    /// When each of the latest tiles gave its buffer back: a ring, whose length is a power of two.
    ends: Box<[Cycle]>,
    ended: usize,
}

impl TileRing {
    pub fn new(gpu: &Description) -> Self {
        let under_way = (gpu.tile_buffers + gpu.raster.tiles_ahead) as usize;
        let ends = vec![0; under_way.next_power_of_two()].into();
        Self { buffers: gpu.tile_buffers as usize, under_way, ends, ended: 0 }
    }

    /// When so many tiles have ended.
    #[inline(always)]
    pub fn end_of(&self, count: usize) -> Cycle {
        match count {
            0 => 0,
            _ if count > self.ended => NEVER,
            _ => self.ends[(count - 1) & (self.ends.len() - 1)],
        }
    }

    /// How many tiles must end before parameter fetch may begin to read this one's list.
    #[inline(always)]
    pub fn before_reading(&self, tile: usize) -> usize {
        (tile + 1).saturating_sub(self.under_way)
    }

    /// How many must end before it has a buffer, to be loaded and rasterised.
    #[inline(always)]
    pub fn before_rendering(&self, tile: usize) -> usize {
        (tile + 1).saturating_sub(self.buffers)
    }

    /// The oldest tile ends.
    pub fn give_back(&mut self, when: Cycle) {
        self.ends[self.ended & (self.ends.len() - 1)] = when;
        self.ended += 1;
    }
}
