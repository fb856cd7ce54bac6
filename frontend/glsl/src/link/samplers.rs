//! Makes the samplers that cannot change a pixel inactive.
//!
//! Active samplers of different types must not share a texture unit, and all start on unit 0. So a
//! cube sampler that only dead code reads, and that a program therefore never sets, would stop
//! every draw.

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
    let (all, feedback) = (OptimizerOptions::default(), linked.feedback.as_ref());
    if *passes == all {
        let captured = feedback.map_or(0, |feedback| feedback.vertex.samplers_used());
        return linked.vertex.samplers_used() | linked.fragment.samplers_used() | captured;
    }
    let (vertex, fragment) =
        tilepipe_opt::link(&linked.unoptimized_vertex, &linked.unoptimized_fragment, &all);
    let captured = feedback.map(|feedback| tilepipe_opt::alone(&feedback.unoptimized_vertex, &all));
    [vertex, fragment].iter().chain(&captured).fold(0, |read, shader| read | shader.samplers_used())
}
