//! Runs a shader over a batch of lanes, and writes down what each of its warps did.

use bit_iter::BitIter;
use smallvec::SmallVec;
use tilepipe_isa::{Batch, Host, LANES, Mask, Register, Sample};

use super::draw::{Bound, DrawState};
use super::mode::Mode;
use super::texture_unit::Footprint;
use crate::memory::Memory;
use crate::timing::Costs;
use crate::trace::{ARRAY, Run, SAMPLES_SHIFT, Scripts, Span, WRITE, Warp};

/// A mask of the first so many lanes.
#[inline]
pub fn first_lanes(count: usize) -> Mask {
    Mask::MAX.unbounded_shr((LANES - count) as u32)
}

/// Consecutive instructions that the batch ran with the same mask.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stretch {
    start: u32,
    end: u32,
    mask: Mask,
}

/// Reads a colour target for the lanes of a batch.
pub type FetchColor<'a> = &'a dyn Fn(u16, &mut Register);

pub struct Executor {
    pub batch: Batch,
    /// The serial number of what is bound.
    bound: u64,
    stretches: Vec<(Stretch, u16)>,
    /// For each warp, the words of its instructions that use memory.
    accesses: Vec<Vec<u32>>,
    footprint: Box<Footprint>,
}

impl Default for Executor {
    fn default() -> Self {
        let (stretches, accesses, footprint) = Default::default();
        Self { batch: Batch::new(), bound: 0, stretches, accesses, footprint }
    }
}

impl Executor {
    pub fn bind(&mut self, bound: &Bound) {
        if std::mem::replace(&mut self.bound, bound.serial) != bound.serial {
            self.batch.bind(&bound.shader.code, &bound.parameters);
        }
    }

    /// Runs the bound shader, and returns the lanes that live. A shader that never ends abandons
    /// its draw, and from then on none do.
    pub fn run(
        &mut self,
        bound: &Bound,
        draw: &DrawState,
        memory: &Memory,
        mask: Mask,
        fetch_color: Option<FetchColor>,
    ) -> Mask {
        let warp_size = draw.mode.warp_size;
        self.stretches.clear();
        self.accesses.resize_with(LANES / warp_size, Vec::new);
        self.accesses.iter_mut().for_each(Vec::clear);
        if draw.runaway.get().is_some() {
            return 0;
        }
        let mut host = Recorder {
            draw,
            memory,
            fetch_color,
            costs: draw.mode.timed.then_some(&bound.shader.costs),
            stretch: Stretch { start: 0, end: 0, mask },
            stretches: &mut self.stretches,
            accesses: &mut self.accesses,
            headers: [0; _],
            footprint: &mut self.footprint,
        };
        let alive = self.batch.run(&bound.shader.code, mask, &mut host);
        host.close_stretch();
        alive.unwrap_or_else(|_| {
            draw.runaway.get_or_init(|| (bound.shader.number, bound.shader.role.stage()));
            0
        })
    }

    /// Adds the last run's warps to `scripts`. It began with `mask`, and took up so many lanes.
    pub fn warps(
        &self,
        bound: &Bound,
        draw: &DrawState,
        (mask, invocations): (Mask, usize),
        scripts: &mut Scripts,
    ) -> SmallVec<[Warp; 4]> {
        let size = draw.mode.warp_size;
        let warp = |number: usize| {
            let lanes_in = |mask: Mask| (mask >> (number * size) & first_lanes(size)).count_ones();
            let first_run = scripts.runs.len();
            for &(Stretch { start, end, mask }, times) in &self.stretches {
                let lanes = lanes_in(mask) as u8;
                scripts.runs.extend((lanes != 0).then_some(Run { start, end, lanes, times }));
            }
            let accesses = scripts.words.len() as u32;
            scripts.words.extend_from_slice(&self.accesses[number]);
            Warp {
                account: draw.account,
                shader: bound.number,
                runs: Span::new(first_run, scripts.runs.len()),
                accesses,
                lanes: lanes_in(mask) as u8,
                invocations: size.min(invocations - number * size) as u8,
            }
        };
        (0..invocations.div_ceil(size)).map(warp).collect()
    }
}

/// What a running shader is wired to.
struct Recorder<'a> {
    draw: &'a DrawState,
    memory: &'a Memory,
    fetch_color: Option<FetchColor<'a>>,
    /// Without these, nothing is written down.
    costs: Option<&'a Costs>,
    stretch: Stretch,
    stretches: &'a mut Vec<(Stretch, u16)>,
    accesses: &'a mut [Vec<u32>],
    /// Where each warp's header for the present instruction is.
    headers: [usize; LANES / 4],
    footprint: &'a mut Footprint,
}

impl Recorder<'_> {
    fn close_stretch(&mut self) {
        match self.stretches.last_mut() {
            _ if self.stretch.start == self.stretch.end => {}
            Some((last, times)) if *last == self.stretch && *times < u16::MAX => *times += 1,
            _ => self.stretches.push((self.stretch, 1)),
        }
    }

    /// Each warp that has lanes in `mask`, with those lanes.
    fn warps_in(&self, mask: Mask) -> impl Iterator<Item = (usize, Mask)> + use<> {
        let size = self.draw.mode.warp_size;
        let lanes = move |warp| (warp, mask & first_lanes(size) << (warp * size));
        (0..self.accesses.len()).map(lanes).filter(|&(_, lanes)| lanes != 0)
    }
}

impl Host for Recorder<'_> {
    fn issue(&mut self, instruction: u32, mask: Mask) {
        let Some(costs) = self.costs else { return };
        if (self.stretch.end, self.stretch.mask) != (instruction, mask) {
            self.close_stretch();
            self.stretch = Stretch { start: instruction, end: instruction, mask };
        }
        self.stretch.end += 1;
        if costs.instructions[instruction as usize].uses_memory {
            for (warp, _) in self.warps_in(mask) {
                self.headers[warp] = self.accesses[warp].len();
                self.accesses[warp].push(0);
            }
        }
    }

    fn sample(&mut self, sample: &Sample, out: &mut Register) {
        let Some(texture) = self.draw.texture(sample.unit) else {
            *out = [0.0, 0.0, 0.0, 1.0].map(|channel| [channel; LANES]);
            return;
        };
        let footprint = self.costs.map(|_| &mut *self.footprint);
        texture.sample(self.memory, sample, out, footprint, self.draw.mode.kernels);
        let Mode { warp_size, kernels, .. } = self.draw.mode;
        for (warp, _) in self.warps_in(if self.costs.is_some() { sample.mask } else { 0 }) {
            let lanes = first_lanes(warp_size) << (warp * warp_size);
            let words = &mut self.accesses[warp];
            let before = words.len();
            let samples = self.footprint.collect(lanes, words, kernels);
            words[self.headers[warp]] += (words.len() - before) as u32 | samples << SAMPLES_SHIFT;
        }
    }

    fn texture_size(&mut self, unit: u32) -> [u32; 3] {
        self.draw.texture(unit).map_or([0; 3], |bound| bound.texture.desc.level_size(0))
    }

    fn fetch_color(&mut self, target: u16, _: Mask, out: &mut Register) {
        *out = [[0.0; LANES]; 4];
        if let Some(fetch) = self.fetch_color {
            fetch(target, out);
        }
    }

    /// A warp's array memory holds each element of all its lanes together.
    fn access_array(&mut self, elements: &[u32; LANES], mask: Mask, write: bool) {
        let size = self.draw.mode.warp_size;
        let flags = ARRAY | if write { WRITE } else { 0 };
        for (warp, lanes) in self.warps_in(if self.costs.is_some() { mask } else { 0 }) {
            let (words, header) = (&mut self.accesses[warp], self.headers[warp]);
            for lane in BitIter::from(lanes) {
                let byte = (elements[lane] * size as u32 + (lane % size) as u32) * 16;
                let word = flags | byte >> self.memory.line_shift;
                if !words[header + 1..].contains(&word) {
                    // Array lines come before an instruction's texels.
                    words.insert(header + 1, word);
                    words[header] += 1;
                }
            }
        }
    }
}
