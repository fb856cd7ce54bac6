//! Wires a running shader to its textures and buffers, and writes down what each of its warps does.

use std::sync::Arc;

use bit_iter::BitIter;
use tilepipe_isa::{BufferLoad, LANES, Mask, Register, Sample, Wiring};

use super::mode::Mode;
use super::texture_unit::{BoundTexture, Footprint};
use super::uniform_buffer::BoundBuffer;
use crate::memory::Memory;
use crate::program::Shader;
use crate::timing::Costs;
use crate::trace::{ARRAY, OPAQUE, RUN_WORDS, Run, SAMPLES_SHIFT, Scripts, TAPS, UNIFORM, WRITE};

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

/// Where the bytes of textures are.
#[derive(Clone, Copy)]
pub enum Texels<'a> {
    Live(&'a Memory),
    /// As they once were, by unit.
    Kept(&'a [Arc<Vec<u8>>]),
}

/// What a running shader is wired to.
pub struct Surroundings<'a> {
    pub mode: &'a Mode,
    /// By unit.
    pub textures: &'a [Option<BoundTexture>],
    pub texels: Texels<'a>,
    pub buffers: &'a [Option<BoundBuffer>],
    pub line_shift: u32,
    pub fetch_color: Option<FetchColor<'a>>,
}

impl<'a> Surroundings<'a> {
    fn texture(&self, unit: u32) -> Option<&'a BoundTexture> {
        self.textures.get(unit as usize)?.as_ref()
    }
}

/// What the warps of a batch have done.
#[derive(Default)]
pub struct Notes {
    stretches: Vec<(Stretch, u16)>,
    /// For each warp, the words of its instructions that use memory.
    accesses: Vec<Vec<u32>>,
    footprint: Footprint,
}

impl Notes {
    pub fn clear(&mut self, warp_size: usize) {
        self.stretches.clear();
        self.accesses.resize_with(LANES / warp_size, Vec::new);
        self.accesses.iter_mut().for_each(Vec::clear);
    }

    /// Takes notes, if the frame is timed, while `run` runs `shader`. Says whether they fitted in
    /// `room` words; if not, they are incomplete.
    pub fn take<T>(
        &mut self,
        shader: &Shader,
        around: &Surroundings,
        room: usize,
        run: impl FnOnce(&mut dyn Wiring) -> T,
    ) -> (T, bool) {
        let mut recorder = Recorder {
            around,
            costs: around.mode.timed.then_some(&shader.costs),
            room,
            stretch: Stretch { start: 0, end: 0, mask: 0 },
            stretches: &mut self.stretches,
            accesses: &mut self.accesses,
            headers: [0; _],
            footprint: &mut self.footprint,
        };
        let result = run(&mut recorder);
        recorder.close_stretch();
        (result, recorder.costs.is_some() == around.mode.timed)
    }

    /// Appends the runs and the words of one warp.
    #[inline(always)]
    pub fn write(&self, warp: usize, warp_size: usize, scripts: &mut Scripts) {
        for &(Stretch { start, end, mask }, times) in &self.stretches {
            let lanes = (mask >> (warp * warp_size) & first_lanes(warp_size)).count_ones() as u8;
            if lanes != 0 {
                scripts.runs.push(Run { start, end, lanes, times });
            }
        }
        if !self.accesses[warp].is_empty() {
            scripts.words.extend_from_slice(&self.accesses[warp]);
        }
    }
}

struct Recorder<'a> {
    around: &'a Surroundings<'a>,
    /// Without these, nothing is written down.
    costs: Option<&'a Costs>,
    /// In words.
    room: usize,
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

    fn is_full(&self) -> bool {
        let runs = self.stretches.len() * self.accesses.len();
        self.accesses.iter().map(Vec::len).sum::<usize>() + runs * RUN_WORDS >= self.room
    }

    /// Each warp that has lanes in `mask`, with those lanes.
    fn warps_in(&self, mask: Mask) -> impl Iterator<Item = (usize, Mask)> + use<> {
        let size = self.around.mode.warp_size;
        let lanes = move |warp| (warp, mask & first_lanes(size) << (warp * size));
        (0..self.accesses.len()).map(lanes).filter(|&(_, lanes)| lanes != 0)
    }
}

impl Wiring for Recorder<'_> {
    fn issue(&mut self, instruction: u32, mask: Mask) {
        let Some(costs) = self.costs else { return };
        if (self.stretch.end, self.stretch.mask) != (instruction, mask) {
            self.close_stretch();
            self.stretch = Stretch { start: instruction, end: instruction, mask };
            if self.is_full() {
                self.costs = None;
                return;
            }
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
        let Some(texture) = self.around.texture(sample.sampler) else {
            *out = [0.0, 0.0, 0.0, 1.0].map(|channel| [channel; LANES]);
            return;
        };
        let footprint = self.costs.map(|_| &mut *self.footprint);
        let bytes = match self.around.texels {
            Texels::Live(memory) => memory.bytes(texture.texture.block),
            Texels::Kept(units) => &units[sample.sampler as usize],
        };
        texture.sample(bytes, sample, out, footprint, self.around.mode.kernels);
        if self.costs.is_some() {
            let kernels = self.around.mode.kernels;
            kernels.widen(
                #[inline(always)]
                || self.note_sample(texture, sample.active),
            );
        }
    }

    fn load_buffer(&mut self, load: &BufferLoad, out: &mut Register) {
        let slot = (load.buffer as usize).wrapping_sub(1);
        let Some(Some(buffer)) = self.around.buffers.get(slot) else {
            return load.answer(out, |_| 0);
        };
        buffer.load(load, out);
        for (warp, lanes) in self.warps_in(if self.costs.is_some() { load.active } else { 0 }) {
            let (words, header) = (&mut self.accesses[warp], self.headers[warp]);
            let arrays = words[header + 1..].iter().take_while(|&word| word & ARRAY != 0).count();
            let lanes = BitIter::from(lanes).take(if load.is_uniform { 1 } else { LANES });
            for line in lanes.flat_map(|lane| buffer.lines(load, lane, self.around.line_shift)) {
                if !words[header + 1..].contains(&(UNIFORM | line)) {
                    words.insert(header + 1 + arrays, UNIFORM | line);
                    words[header] += 1;
                }
            }
        }
    }

    fn fetch_color(&mut self, target: u16, _: Mask, out: &mut Register) {
        *out = [[0.0; LANES]; 4];
        if let Some(fetch) = self.around.fetch_color {
            fetch(target, out);
        }
    }

    fn access_array(&mut self, elements: &[u32; LANES], mask: Mask, write: bool) {
        self.touch_array(elements, 16, mask, write);
    }

    fn access_half_array(&mut self, elements: &[u32; LANES], mask: Mask, write: bool) {
        self.touch_array(elements, 8, mask, write);
    }
}

impl Recorder<'_> {
    /// Adds what the footprint holds to the words of each warp that has `active` lanes.
    #[inline(always)]
    fn note_sample(&mut self, texture: &BoundTexture, active: Mask) {
        let &Mode { warp_size, kernels, texture: ref units, .. } = self.around.mode;
        if units.whole_quads {
            self.footprint.fill_quads();
        }
        let format = texture.texture.desc.format;
        let rounds = (format.decoded().bytes() as u32).div_ceil(units.filter_bytes);
        let [red, .., alpha] = format.color_bits();
        let opaque = if red != 0 && alpha == 0 { OPAQUE } else { 0 };
        for (warp, _) in self.warps_in(active) {
            let lanes = first_lanes(warp_size) << (warp * warp_size);
            let words = &mut self.accesses[warp];
            let before = words.len();
            let samples = self.footprint.collect(lanes, words, kernels) * rounds;
            let taps = self.footprint.further_taps(lanes);
            words.extend((taps != 0).then_some(taps));
            let count = (words.len() - before) as u32;
            let header = &mut words[self.headers[warp]];
            *header += count | samples.min((OPAQUE - 1) >> SAMPLES_SHIFT) << SAMPLES_SHIFT;
            *header |= opaque | if taps != 0 { TAPS } else { 0 };
        }
    }

    /// A warp's array memory holds each element of all its lanes together.
    fn touch_array(&mut self, elements: &[u32; LANES], bytes: u32, mask: Mask, write: bool) {
        let size = self.around.mode.warp_size;
        let flags = ARRAY | if write { WRITE } else { 0 };
        for (warp, lanes) in self.warps_in(if self.costs.is_some() { mask } else { 0 }) {
            let (words, header) = (&mut self.accesses[warp], self.headers[warp]);
            for lane in BitIter::from(lanes) {
                let byte = (elements[lane] * size as u32 + (lane % size) as u32) * bytes;
                let word = flags | byte >> self.around.line_shift;
                if !words[header + 1..].contains(&word) {
                    // Array lines come before an instruction's others.
                    words.insert(header + 1, word);
                    words[header] += 1;
                }
            }
        }
    }
}
