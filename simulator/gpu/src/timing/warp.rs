//! A warp that is resident on a core: its place in its trace, and its scoreboard.

use std::sync::Arc;

use super::costs::{Costs, Instruction};
use super::dependences::own_entry;
use super::ledger::Owner;
use super::links::{Launch, Ticket};
use super::port::Cycle;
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
        [
            LaunchWait,
            BranchWait,
            Dependency,
            ArrayWait,
            TextureWait,
            UniformWait,
            InstructionWait,
            Idle,
        ][self.0 as usize & 7]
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

pub struct Resident {
    pub owner: Owner,
    pub shader: u32,
    pub ticket: Ticket,
    pub arrival: Cycle,
    /// The next instruction.
    pub position: u32,
    /// When each result is there.
    pub scoreboard: Vec<Due>,
    /// When all its results are.
    results: Due,
    scripts: Arc<Scripts>,
    /// What is left of the present run, and of those after it.
    run: Run,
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
    /// `scoreboard` may be an ended warp's, since all its times are past.
    #[inline(always)]
    pub fn new(launch: Launch, costs: &Costs, arrival: Cycle, mut scoreboard: Vec<Due>) -> Self {
        let Launch { warp, scripts, tile, ticket } = launch;
        scoreboard.resize(scoreboard.len().max(costs.scoreboard_size), Due::default());
        let rerun = scripts.recipe(&warp).cloned().map(Rerun::new);
        Self {
            lanes: warp.lanes,
            group: warp.group,
            rerun: rerun.map(|rerun| Box::new((rerun, Counters::default()))),
            owner: Owner { account: warp.account, tile },
            shader: warp.shader,
            ticket,
            arrival,
            position: 0,
            scoreboard,
            results: Due::default(),
            scripts,
            run: Run { start: 0, end: 0, lanes: 0, times: 1 },
            next_run: warp.runs.start,
            end_run: warp.runs.end,
            next_access: warp.accesses as usize,
        }
    }

    /// The runs that it has at hand, and has yet to begin.
    #[inline]
    pub fn runs(&self) -> &[Run] {
        &self.scripts.runs[self.next_run as usize..self.end_run as usize]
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
            self.scripts = Arc::new(scripts);
            tally::add_runs(self.runs(), self.lanes, costs, &mut rerun.1);
        }
        self.rerun = Some(rerun);
        self.next_run != self.end_run
    }

    /// Finds the next instruction that issues, and when its operands are there. At the warp's end
    /// there is none, and the time is that of its last result.
    #[inline(always)]
    pub fn fetch<'a>(&mut self, costs: &'a Costs) -> (Option<&'a Instruction>, Due) {
        loop {
            match self.next(costs) {
                (Some(folded), due) if folded.is_folded => self.retire(folded, costs, due),
                found => return found,
            }
        }
    }

    #[inline(always)]
    fn next<'a>(&mut self, costs: &'a Costs) -> (Option<&'a Instruction>, Due) {
        if self.position == self.run.end {
            if self.run.times > 1 {
                self.run.times -= 1;
            } else if self.next_run == self.end_run && (self.rerun.is_none() || !self.refill(costs))
            {
                return (None, self.results);
            } else {
                self.run = self.scripts.runs[self.next_run as usize];
                self.next_run += 1;
            }
            self.position = self.run.start;
        }
        let instruction = &costs.instructions[self.position as usize];
        let entry = |at: u32| self.scoreboard[at as usize];
        let [first, second, third] = instruction.reads;
        let mut due = entry(first).max(entry(second)).max(entry(third));
        for at in instruction.more_reads.range() {
            due = due.max(entry(costs.operands[at]));
        }
        (Some(instruction), due)
    }

    /// Those of the next instruction, which uses memory.
    #[inline]
    pub fn accesses(&mut self) -> Accesses<'_> {
        let header = self.scripts.words[self.next_access];
        let first = self.next_access + 1;
        self.next_access = first + (header & ((1 << SAMPLES_SHIFT) - 1)) as usize;
        let words = &self.scripts.words[first..self.next_access];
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
    #[inline]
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
