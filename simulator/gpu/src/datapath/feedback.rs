//! Shades vertices for transform feedback, and lays their outputs out for its buffers.

use std::ops::Range;
use std::sync::Arc;

use tilepipe_isa::{LANES, Semantic};

use super::draw::{DrawState, Front};
use super::executor::Allowance;
use super::recorder::first_lanes;
use super::workers::Scratch;
use crate::Capture;
use crate::memory::Memory;
use crate::trace::{GeometryWork, Scripts};

/// What some primitives of a feedback job make.
pub struct Streamed {
    /// For each capture.
    pub bytes: Vec<Vec<u8>>,
    /// If the frame is timed, each warp and how many vertices it has.
    pub warps: Vec<(GeometryWork, u32)>,
}

impl Streamed {
    /// Each corner is shaded on its own, since each has its own place in the buffers.
    pub fn new(
        (draw, front): (&DrawState, &Front),
        primitives: Range<u64>,
        captures: &[Capture],
        memory: &Memory,
        Scratch { executor, .. }: &mut Scratch,
    ) -> Self {
        let (bound, sources) = (&front.vertex, &front.sources);
        let (corners, mut vertices) = (sources.assembly.topology.corners() as usize, Vec::new());
        sources.assembly.for_each(primitives, memory, |all| vertices.extend(&all[..corners]));
        let words: u32 = captures.iter().map(|capture| capture.words).sum();
        let output = |register| bound.shader.output(Semantic::Generic(register as u16));
        let outputs: Vec<_> = (0..words.div_ceil(4)).map(output).collect();

        let mut bytes = vec![Vec::new(); captures.len()];
        let (mut warps, mut scripts) = (Vec::new(), Scripts::default());
        executor.bind(bound);
        for vertices in vertices.chunks(LANES) {
            let mask = first_lanes(vertices.len());
            sources.fetch(&bound.shader.code, vertices, memory, &mut executor.batch);
            executor.run((bound, draw), memory, mask, None, Allowance::Small);
            if draw.mode.timed {
                warps.extend(executor.warps(bound, draw, (mask, vertices.len()), &mut scripts));
            }
            for lane in 0..vertices.len() {
                let mut words = (0..words as usize).map(|word| {
                    let register = outputs[word / 4].map(|output| executor.batch.output(output));
                    register.map_or(0, |register| register[word % 4][lane].to_bits())
                });
                for (bytes, capture) in bytes.iter_mut().zip(captures) {
                    let taken = words.by_ref().take(capture.words as usize);
                    bytes.extend(taken.flat_map(u32::to_le_bytes));
                }
            }
        }

        let fetch = |(warp, vertices): (_, &[_])| {
            let start = scripts.words.len();
            let count = sources.attribute_lines(&bound.shader.code, vertices, memory, &mut scripts);
            (warp, scripts.words_since(start), count, vertices.len() as u32)
        };
        let fetched: Vec<_> =
            warps.into_iter().zip(vertices.chunks(draw.mode.warp_size)).map(fetch).collect();
        let scripts = Arc::new(scripts);
        let work = |(warp, lines, attributes, count)| {
            (
                GeometryWork::Vertices { warp, scripts: Arc::clone(&scripts), lines, attributes },
                count,
            )
        };
        Self { bytes, warps: fetched.into_iter().map(work).collect() }
    }
}
