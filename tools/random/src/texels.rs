//! Textures for the tests of an executor.

use tilepipe_ir::{Lod, ReturnType, Sample, SamplerType, Vec4, math};

/// One lane's answer from a texture whose texels are a hash of all that a real sampler would look
/// at, and of nothing else. Some of them are NaNs with odd bits.
pub fn texel<const N: usize>(sampler: SamplerType, request: &Sample<'_, N>, lane: usize) -> Vec4 {
    let target = sampler.target.info();
    let floats = |numbers: &[f32]| numbers.iter().map(|n| math::pin_nan(n.to_bits())).collect();
    let integers = |numbers: &[f32]| numbers.iter().map(|n| n.to_bits()).collect();
    let place = &request.coords_of(lane)[..target.axes + usize::from(target.layer.is_some())];
    let of_quad =
        |bias| floats(&[place, &[bias], &request.coords_of(lane ^ 3)[..target.axes]].concat());
    let lod = request.lod_of(lane);
    let asked: Vec<u32> = match lod {
        Lod::Zero => floats(&[place, &[0.0]].concat()),
        Lod::Explicit(level) => floats(&[place, &[level]].concat()),
        Lod::Implicit => of_quad(0.0),
        Lod::Bias(bias) => of_quad(bias),
        Lod::Gradients(across, up) => {
            floats(&[place, &across[..target.axes], &up[..target.axes]].concat())
        }
        Lod::Texel(level) => integers(&[&[level], place].concat()),
        Lod::Size(level) => integers(&[level]),
    };
    let reference = request.reference.map(|references| math::pin_nan(references[lane].to_bits()));
    let offset = request.offset.map(|axis| axis as u32);
    let mix = |hash: u32, bits: u32| (hash ^ bits).wrapping_mul(0x9e37_79b1).rotate_left(13);
    let hash = asked.into_iter().chain(reference).chain(offset).fold(request.sampler + 1, mix);
    hash.to_le_bytes().map(|byte| match (lod, sampler.returns, byte) {
        (Lod::Size(_), ..) => byte.into(),
        (_, ReturnType::Float, 0..2) => hash | 0x7fc0_0000,
        (_, ReturnType::Float, _) => (f32::from(byte) / 64.0 - 2.0).to_bits(),
        (_, ReturnType::Signed | ReturnType::Unsigned, _) => (byte.cast_signed() >> 4) as u32,
    })
}
