//! Which texture instructions a sampler takes.

use super::require;
use crate::{Instruction, Opcode, ReturnType, SamplerType, TEXEL_OFFSETS, Width};

pub(super) fn check(code: &Instruction, sampler: SamplerType) -> Result<(), String> {
    let (name, target) = (code.opcode.info().name, sampler.target.info());
    require!(sampler.target.takes(code.opcode), "{name} cannot read a {} texture", target.name);
    let axes = if code.opcode == Opcode::Txq { 0 } else { sampler.target.offset_axes() };
    require!(
        code.offset[axes..].iter().all(|&offset| offset == 0),
        "{name} of a {} texture takes an offset along {axes} axes",
        target.name
    );
    require!(
        code.offset.iter().all(|offset| TEXEL_OFFSETS.contains(offset)),
        "a texel offset runs from {} to {}",
        TEXEL_OFFSETS.start(),
        TEXEL_OFFSETS.end()
    );
    require!(
        sampler.returns == ReturnType::Float || !code.saturate && code.width == Width::Full,
        "{name} of integers has no float result to saturate or round"
    );
    Ok(())
}
