//! The common case: plain samples of a 2D texture. Each step runs on the whole span, so the
//! sampler's state is looked at once.
//!
//! Sets of groups and of batches have one bit each. A group that *strays*, such as one that reaches a
//! border, leaves its batch to the general path.

mod axis;
mod base;
mod mipmapped;
mod wide;

use bit_iter::BitIter;
use tilepipe_clif::Taps;
use tilepipe_pipe::{Filter, TextureKind, Wrap};
use tilepipe_simd::Lanes;

use crate::sampler::unit::{Path, Unit};

/// One thread's working memory.
pub struct SamplingMemory {
    base: Box<base::Memory>,
    mipmapped: Box<mipmapped::Memory>,
}

impl Default for SamplingMemory {
    fn default() -> Self {
        Self { base: bytemuck::zeroed_box(), mipmapped: bytemuck::zeroed_box() }
    }
}

/// Returns the batches that are left to the general path, or `None` if all are.
#[inline(always)]
pub fn sample<V: Lanes>(
    unit: &Unit,
    request: &mut Taps,
    memory: &mut SamplingMemory,
) -> Option<u32> {
    let sampler = &unit.view.sampler;
    if sampler.wrap[..2].contains(&Wrap::ClampToBorder)
        && [sampler.min, sampler.mag].contains(&Filter::Nearest)
    {
        return None;
    }
    let strays = match unit.path {
        Path::FlatBytes | Path::Depth | Path::Floats | Path::Packed(_)
            if unit.desc.kind == TextureKind::D2 && !unit.needs_lod() =>
        {
            base::sample::<V>(unit, sampler.mag, request, &mut memory.base)
        }
        Path::MipmappedBytes if request.is_implicit => {
            mipmapped::sample::<V>(unit, request, &mut memory.mipmapped)
        }
        _ => return None,
    };
    Some(BitIter::from(strays).fold(0, |batches, group| batches | 1 << (group / V::GROUPS)))
}
