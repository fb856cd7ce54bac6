//! A warp that is resident on a core: its place in its trace, and its scoreboard.

use std::sync::Arc;

use super::costs::{Costs, Instruction, Pipe};
use super::dependences::own_entry;
use super::ledger::Owner;
use super::links::{Launch, Ticket};
use super::port::Cycle;
use super::readiness::{MOST_WARPS, PIPES};
use super::tally;
use crate::datapath::Rerun;
use crate::stats::{Counter, Counters};
use crate::trace::{ARRAY, Line, OPAQUE, Run, SAMPLES_SHIFT, Scripts, TAPS, UNIFORM};

/// What a warp can wait for.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    Launch,
    Branch,
    Dependency,
    Array,
    Texture,
    Uniform,
    Instruction,
}

/// A time with its cause in the low bits, so that the later of two keeps its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Due(u64);

impl Due {
    #[inline]
    pub fn new(cycle: Cycle, cause: Cause) -> Self {
        Self(cycle << 3 | cause as u64)
    }

    #[inline]
    pub fn cycle(self) -> Cycle {
        self.0 >> 3
    }

    /// What counts the cycles spent waiting for it.
    #[inline]
    pub fn counter(self) -> Counter {
        use Counter::*;
        static BY_CAUSE: [Counter; 8] = [
            LaunchWait,
            BranchWait,
            Dependency,
            ArrayWait,
            TextureWait,
            UniformWait,
            InstructionWait,
            Idle,
        ];
        BY_CAUSE[self.0 as usize & 7]
    }
}

/// What a warp does next, and when its operands are there. It is one word, so that it moves in a
/// register. From the top: a [`Due`], the warp's slot, two flags and the pipe.
#[derive(Clone, Copy, Debug, Default)]
pub struct Next(u64);

impl Next {
    const IS_EXTERNAL: u64 = 1 << 2;
    const ENDS: u64 = 1 << 3;
    const SLOT_SHIFT: u32 = 4;
    const DUE_SHIFT: u32 = Self::SLOT_SHIFT + MOST_WARPS.ilog2();

    #[inline(always)]
    pub fn issuing(due: Due, slot: usize, pipe: usize, is_external: bool) -> Self {
        let flags = if is_external { Self::IS_EXTERNAL } else { 0 };
        Self(due.0 << Self::DUE_SHIFT | (slot as u64) << Self::SLOT_SHIFT | flags | pipe as u64)
    }

    /// A warp that ends needs no pipe, like flow control.
    #[inline(always)]
    pub fn ending(due: Due, slot: usize) -> Self {
        Self(Self::issuing(due, slot, Pipe::Flow as usize, true).0 | Self::ENDS)
    }

    /// The same, but no earlier than `due`.
    #[inline(always)]
    pub fn not_before(self, due: Due) -> Self {
        Self(self.0.max(due.0 << Self::DUE_SHIFT | (self.0 % (1 << Self::DUE_SHIFT))))
    }

    #[inline(always)]
    pub fn due(self) -> Due {
        Due(self.0 >> Self::DUE_SHIFT)
    }

    /// Where among its core's slots the warp is.
    #[inline(always)]
    pub fn slot(self) -> usize {
        (self.0 >> Self::SLOT_SHIFT) as usize % MOST_WARPS
    }

    /// A [`Pipe`], as a number.
    #[inline(always)]
    pub fn pipe(self) -> usize {
        self.0 as usize % PIPES
    }

    /// Whether anything outside the core takes part.
    #[inline(always)]
    pub fn is_external(self) -> bool {
        self.0 & Self::IS_EXTERNAL != 0
    }

    #[inline(always)]
    pub fn ends(self) -> bool {
        self.0 & Self::ENDS != 0
    }
}

/// What an instruction asks of memory.
pub struct Accesses<'a> {
    /// These two keep their flags.
    pub arrays: &'a [u32],
    pub uniforms: &'a [u32],
    pub texels: &'a [Line],
    /// Bilinear samples.
    pub samples: u32,
    /// Anisotropic taps, after each sample's first.
    pub taps: u32,
    /// Whether the texture has no alpha.
    pub is_opaque: bool,
}

/// A slot of a core, which one warp after another takes.
#[derive(Default)]
pub struct Resident {
    pub owner: Owner,
    pub shader: u32,
    /// The number that statistics give its program.
    pub program: u32,
    pub ticket: Ticket,
    pub arrival: Cycle,
    /// The next instruction.
    pub position: u32,
    /// When each result is there.
    scoreboard: Vec<Due>,
    /// When all its results are.
    results: Due,
    /// None while the slot is vacant.
    scripts: Option<Arc<Scripts>>,
    /// What is left of the present run, and of those after it.
    run_start: u32,
    run_end: u32,
    repeats: u16,
    next_run: u32,
    end_run: u32,
    next_access: usize,
    /// The lanes that it began with.
    pub lanes: u8,
    pub group: u8,
    /// What makes its trace, if that was not kept, and the count of what that has made.
    rerun: Option<Box<(Rerun, Counters)>>,
}

impl Resident {
    /// Takes a warp in. The scoreboard stays as the last one left it, since all its times are past.
    #[inline(always)]
    pub fn start(&mut self, launch: &mut Launch, costs: &Costs, arrival: Cycle) {
        let warp = &launch.warp;
        if self.scoreboard.len() < costs.scoreboard_size {
            self.scoreboard.resize(costs.scoreboard_size, Due::default());
        }
        self.scripts = launch.scripts.take();
        if let Some(recipe) = self.scripts().recipe(warp) {
            self.rerun = Some(Box::new((Rerun::new(recipe.clone()), Counters::default())));
        }
        self.owner = Owner { account: warp.account, tile: launch.tile };
        (self.lanes, self.group, self.shader) = (warp.lanes, warp.group, warp.shader);
        (self.ticket, self.arrival, self.results) = (launch.ticket, arrival, Due::default());
        (self.position, self.run_end, self.repeats) = (0, 0, 0);
        (self.next_run, self.end_run) = (warp.runs.start, warp.runs.end);
        self.next_access = warp.accesses as usize;
    }

    #[inline(always)]
    pub fn vacate(&mut self) {
        self.scripts = None;
        self.rerun = None;
    }

    #[inline(always)]
    fn scripts(&self) -> &Scripts {
        self.scripts.as_ref().expect("the slot holds a warp")
    }

    /// The runs that it has at hand, and has yet to begin.
    #[inline]
    pub fn runs(&self) -> &[Run] {
        &self.scripts().runs[self.next_run as usize..self.end_run as usize]
    }

    /// What could not be counted when the warp was launched.
    pub fn late_tally(&self) -> Option<&Counters> {
        self.rerun.as_deref().map(|(_, counters)| counters)
    }

    /// Makes more runs, if the warp has more.
    #[cold]
    fn refill(&mut self, costs: &Costs) -> bool {
        let Some(mut rerun) = self.rerun.take() else { return false };
        if let Some(mut scripts) = rerun.0.advance() {
            scripts.runs.iter_mut().for_each(|run| *run = run.scaled(rerun.0.lanes(), self.lanes));
            (self.next_run, self.end_run, self.next_access) = (0, scripts.runs.len() as u32, 0);
            self.scripts = Some(Arc::new(scripts));
            tally::add_runs(self.runs(), self.lanes, costs, &mut rerun.1);
        }
        self.rerun = Some(rerun);
        self.next_run != self.end_run
    }

    /// Finds the next instruction that issues, and says whether its words must be fetched. At the
    /// warp's end there is none, and the time is that of its last result.
    #[inline(always)]
    pub fn fetch(&mut self, costs: &Costs, slot: usize) -> (Next, bool) {
        loop {
            if self.position == self.run_end && !self.begin_run(costs) {
                return (Next::ending(self.results, slot), false);
            }
            let instruction = &costs.instructions[self.position as usize];
            let entry = |at: u32| self.scoreboard[at as usize];
            let [first, second, third] = instruction.reads;
            let mut due = entry(first).max(entry(second)).max(entry(third));
            for at in instruction.more_reads.range() {
                due = due.max(entry(costs.operands[at]));
            }
            if !instruction.is_folded {
                let &Instruction { pipe, uses_memory, is_fetched, .. } = instruction;
                return (Next::issuing(due, slot, pipe as usize, uses_memory), is_fetched);
            }
            self.retire(instruction, costs, due);
        }
    }

    /// Goes to the start of the next run, if there is one.
    #[inline(always)]
    fn begin_run(&mut self, costs: &Costs) -> bool {
        if self.repeats != 0 {
            self.repeats -= 1;
        } else if self.next_run == self.end_run && (self.rerun.is_none() || !self.refill(costs)) {
            return false;
        } else {
            let Run { start, end, times, .. } = self.scripts().runs[self.next_run as usize];
            (self.run_start, self.run_end, self.repeats) = (start, end, times.saturating_sub(1));
            self.next_run += 1;
        }
        self.position = self.run_start;
        true
    }

    /// Those of the next instruction, which uses memory.
    #[inline]
    pub fn accesses(&mut self) -> Accesses<'_> {
        let words = &self.scripts.as_ref().expect("the slot holds a warp").words;
        let header = words[self.next_access];
        let first = self.next_access + 1;
        self.next_access = first + (header & ((1 << SAMPLES_SHIFT) - 1)) as usize;
        let words = &words[first..self.next_access];
        let taps = words.split_last().filter(|_| header & TAPS != 0);
        let (&taps, words) = taps.unwrap_or((&0, words));
        let flagged = words.iter().take_while(|&word| word & (ARRAY | UNIFORM) != 0).count();
        let (flagged, texels) = words.split_at(flagged);
        let (arrays, uniforms) =
            flagged.split_at(flagged.partition_point(|word| word & ARRAY != 0));
        let (samples, is_opaque) = ((header % OPAQUE) >> SAMPLES_SHIFT, header & OPAQUE != 0);
        Accesses { arrays, uniforms, texels, samples, taps, is_opaque }
    }

    /// Moves past the next instruction, whose results are there at `due`.
    #[inline(always)]
    pub fn retire(&mut self, instruction: &Instruction, costs: &Costs, due: Due) {
        self.scoreboard[own_entry(self.position) as usize] = due;
        for at in instruction.writes.range() {
            let entry = &mut self.scoreboard[costs.operands[at] as usize];
            *entry = due.max(*entry);
        }
        self.results = self.results.max(due);
        self.position += 1;
    }
}
