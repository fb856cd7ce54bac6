//! A raster pipeline: the units that take a tile from its list to memory, but for the cores.

use super::backing::Backing;
use super::blend::Blend;
use super::links::{Links, Unit, drive};
use super::parameter_fetch::ParameterFetch;
use super::port::Cycle;
use super::rasterizer::Rasterizer;
use super::write_back::WriteBackEngine;
use crate::Description;

/// Its queues have the same place in [`Links::pipelines`] as it has among its like.
pub struct Pipeline {
    pub parameter_fetch: ParameterFetch,
    pub rasterizer: Rasterizer,
    pub blend: Blend,
    pub write_back: WriteBackEngine,
    /// Parameter fetch cannot act before this.
    pub fetch_wake: Cycle,
}

impl Pipeline {
    pub fn new(number: usize, gpu: &Description) -> Self {
        Self {
            parameter_fetch: ParameterFetch::new(number, gpu),
            rasterizer: Rasterizer::new(number, gpu),
            blend: Blend::new(number, gpu),
            write_back: WriteBackEngine::new(number, gpu),
            fetch_wake: 0,
        }
    }

    /// Drives the units after the cores, which are the last to act in a cycle. Returns the first
    /// cycle in which one of its units can act.
    #[inline(always)]
    pub fn drive_back_end(
        &mut self,
        now: Cycle,
        links: &mut Links,
        backing: &mut Backing,
    ) -> Cycle {
        let blend = drive(&mut self.blend, now, links, backing);
        let write_back = drive(&mut self.write_back, now, links, backing);
        self.fetch_wake = self.parameter_fetch.wake(links);
        self.fetch_wake.min(self.rasterizer.wake(links)).min(blend).min(write_back)
    }
}
