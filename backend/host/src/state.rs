//! A draw's bound state, digested once for all the threads that work on it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tilepipe_pipe::fixed::Setup;
use tilepipe_pipe::{BoundState, CompareFunc, MAX_COLOR_TARGETS};

use crate::merge::{Group, Output, Tests};
use crate::program::CompiledProgram;
use crate::sampler::Unit;
use crate::targets::{DEPTH, STENCIL, Targets};

/// A query's result, which any thread may write.
pub type Counter = Arc<AtomicU64>;

/// When a draw's fragments are shaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shading {
    /// Never, as only depth and stencil are written.
    Never,
    /// Once it is known which are visible, as each replaces all that lies below.
    Deferred,
    /// In order, but only once it is known which of them later opaque draws hide.
    Postponed,
    /// At once, as the shader has a say in the tests. Each that passes replaces all that lies below.
    Replacing,
    /// At once, and after all that lies below.
    Ordered,
}

pub struct DrawState {
    pub program: Arc<CompiledProgram>,
    pub setup: Setup,
    pub shading: Shading,
    /// The tests before shading.
    pub early: Tests,
    /// The tests after it, if the shader has a say in them.
    pub late: Option<Tests>,
    pub outputs: [Option<Output>; MAX_COLOR_TARGETS],
    /// Its texture units in the batch, by `SAMP` register.
    pub units: Range<usize>,
    /// Whether each quad of lanes must come from one primitive, with helpers.
    pub whole_quads: bool,
    /// Whether each primitive must see the colours that the one before wrote.
    pub fetches_framebuffer: bool,
    /// Where it adds the samples that pass.
    counters: Vec<Counter>,
}

impl DrawState {
    /// `units[first_unit..]` are the draw's own.
    pub fn new(
        bound: &BoundState,
        program: Arc<CompiledProgram>,
        targets: &Targets,
        (units, first_unit): (&[Option<Unit>], usize),
        counters: &[Counter],
        fast_paths: bool,
    ) -> Self {
        let layout = program.fragment.layout();
        let depth_format = targets.format(DEPTH);
        let depth_bits = depth_format.map_or(0, |format| format.depth_bits());
        let setup = Setup::new(
            &bound.viewport,
            &bound.rasterizer,
            bound.bounds(),
            depth_bits,
            targets.samples,
        );
        let outputs = std::array::from_fn(|target| {
            let (image, rows) = (targets.color(target)?, program.colors[target]?);
            Output::new(image, rows, &bound.blend, bound.blend_color, fast_paths)
        });

        let mut tests =
            Tests::new(&bound.depth_stencil, depth_format, targets.format(STENCIL).is_some());
        let multisampled = targets.samples > 1;
        let shader_limits_coverage =
            layout.discards || (multisampled && bound.rasterizer.alpha_to_coverage);
        let is_late = program.depth.is_some() || (shader_limits_coverage && tests.writes());

        let fetches_framebuffer = program.fetches_framebuffer();
        let replaces = |target: usize| {
            targets.color(target).is_none()
                || outputs[target].as_ref().is_some_and(Output::replaces)
        };
        let replaces_all = (0..MAX_COLOR_TARGETS).all(replaces);
        let is_plain = !(fetches_framebuffer || multisampled);
        let is_opaque = is_plain && replaces_all && !(is_late || shader_limits_coverage);
        let counts = !counters.is_empty();
        let shader_matters = is_late || (counts && shader_limits_coverage);
        let shading = if !shader_matters && outputs.iter().all(Option::is_none) {
            Shading::Never
        } else if !(is_plain && fast_paths) {
            Shading::Ordered
        } else if is_opaque && !counts {
            Shading::Deferred
        } else if !(is_late || counts) {
            Shading::Postponed
        } else if replaces_all {
            Shading::Replacing
        } else {
            Shading::Ordered
        };
        if is_opaque && crate::faults::STALE_DEPTH.injected() {
            tests.writes_depth = false;
        }

        let needs_lod = |&sampler: &u32| {
            units[first_unit + sampler as usize].as_ref().is_some_and(Unit::needs_lod)
        };
        Self {
            whole_quads: layout.derivatives || layout.implicit_lod_samplers.iter().any(needs_lod),
            early: if is_late { foresight(&tests, bound, &program) } else { tests },
            late: is_late.then_some(tests),
            units: first_unit..units.len(),
            program,
            setup,
            shading,
            outputs,
            fetches_framebuffer,
            counters: counters.to_vec(),
        }
    }

    /// How many samples of these groups a query counts.
    #[inline(always)]
    pub fn countable(&self, groups: &[Group]) -> u64 {
        if self.counters.is_empty() {
            return 0;
        }
        groups.iter().map(|group| u64::from(group.coverage.count_ones())).sum()
    }

    /// Adds so many samples to each query.
    #[inline]
    pub fn count(&self, samples: u64) {
        for counter in &self.counters {
            counter.fetch_add(samples, Relaxed);
        }
    }
}

/// Tests that drop, before shading, fragments that are sure to fail `late` without any effect.
fn foresight(late: &Tests, bound: &BoundState, program: &CompiledProgram) -> Tests {
    // With any other function, fragments still in the queue can only make the test stricter.
    let monotonic = bound.depth_stencil.depth_func != CompareFunc::NotEqual;
    if monotonic && late.stencil.is_none() && program.depth.is_none() {
        Tests { writes_depth: false, ..*late }
    } else {
        Tests::NONE
    }
}
