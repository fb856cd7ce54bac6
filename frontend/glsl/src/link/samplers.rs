//! Makes the samplers that cannot change a pixel inactive.
//!
//! Active samplers of different types must not share a texture unit, and all start on unit 0. So a
//! cube sampler that only dead code reads, and that a program therefore never sets, would stop
//! every draw.

use tilepipe_ir::ValidShader;

use crate::{Linked, OptimizerOptions, UniformType};

/// Drops the samplers that the fully optimised shaders do not read, and shortens an array to its
/// last element that they do. The result is the same whichever `passes` made `linked`.
pub fn drop_unread(linked: &mut Linked, passes: &OptimizerOptions) {
    // Samplers of one type cannot clash, which spares most programs a second optimisation.
    let targets = &linked.unoptimized_fragment.samplers;
    if targets.iter().all(|target| *target == targets[0]) {
        return;
    }
    let read = samplers_read(linked, passes);
    linked.uniforms.retain_mut(|uniform| {
        let UniformType::Sampler(_) = uniform.ty else { return true };
        let is_read = |element: &u32| read >> (uniform.register + element) & 1 != 0;
        let Some(last) = (0..uniform.array_len.unwrap_or(1)).rfind(is_read) else { return false };
        uniform.array_len = uniform.array_len.map(|_| last + 1);
        true
    });
}

/// One bit for each `SAMP` register.
fn samplers_read(linked: &Linked, passes: &OptimizerOptions) -> u32 {
    let used = |vertex: &ValidShader, fragment: &ValidShader| {
        vertex.samplers_used() | fragment.samplers_used()
    };
    let all = OptimizerOptions::default();
    if *passes == all {
        return used(&linked.vertex, &linked.fragment);
    }
    let (vertex, fragment) =
        tilepipe_opt::link(&linked.unoptimized_vertex, &linked.unoptimized_fragment, &all);
    used(&vertex, &fragment)
}
