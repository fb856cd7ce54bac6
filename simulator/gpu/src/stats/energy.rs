//! Estimates energy from event counts.

use super::{Counter, Counters};
use crate::Description;

/// A depth test or a colour write moves one word of tile memory each way.
const TILE_BYTES_PER_FRAGMENT: u64 = 8;

impl Counters {
    /// Fills in the `energy` counters from the others.
    pub(crate) fn estimate_energy(&mut self, gpu: &Description) {
        use Counter::*;
        let cost = &gpu.energy;
        let line = u64::from(gpu.line_bytes);
        let l2_lines = self.sum("caches.l2");
        let l1_lines = self.sum("caches") - l2_lines;
        let primitives = self[PrimitivesAssembled] + self[PrimitivesRasterized];
        let fragments = self[FragmentsRasterized] + self[FragmentsShaded];
        let events = [
            (ShaderEnergy, self[AluOperations], cost.operation_pj),
            (ShaderEnergy, self[SpecialOperations], cost.special_pj),
            (TextureEnergy, self[BilinearSamples], cost.sample_pj),
            (RasterEnergy, primitives, cost.primitive_pj),
            (RasterEnergy, fragments * TILE_BYTES_PER_FRAGMENT, cost.sram_byte_pj),
            (CacheEnergy, l1_lines * line, cost.sram_byte_pj),
            (CacheEnergy, l2_lines * line, cost.l2_byte_pj),
            (DramEnergy, self[DramReadBytes] + self[DramWriteBytes], cost.dram_byte_pj),
        ];
        for (class, count, picojoules) in events {
            self[class] += (count as f64 * picojoules).round() as u64;
        }
        self[Energy] = self.sum("energy");
    }
}
