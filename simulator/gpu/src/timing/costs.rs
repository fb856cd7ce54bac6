//! What each instruction of a shader asks of a core, worked out once.

use tilepipe_isa::{self as isa, Info, Semantic};

use super::dependences::{self, NOTHING};
use super::port::{FRACTION, Ticks, ticks, ticks_each};
use crate::Description;
use crate::stats::{Counter, Role};
use crate::trace::Span;

/// Two coordinates go out, and four channels come back.
const SAMPLE_COMPONENTS: usize = 6;

/// Where in a core an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipe {
    Alu,
    Special,
    Texture,
    Flow,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub pipe: Pipe,
    /// Whether a trace has a list of lines for it.
    pub uses_memory: bool,
    /// How long it occupies its pipe.
    pub duration: Ticks,
    /// From its last cycle there to its result.
    pub latency: u32,
    /// The first scoreboard entries that it waits for.
    pub reads: [u32; 3],
    /// Parts of [`Costs::operands`], which are mostly empty.
    pub more_reads: Span,
    pub writes: Span,
}

/// The counters that an instruction adds to wherever it issues, and whether by each active lane.
pub const TALLIED: [(Counter, bool); 8] = [
    (Counter::AluInstructions, false),
    (Counter::SpecialInstructions, false),
    (Counter::TextureInstructions, false),
    (Counter::FlowInstructions, false),
    (Counter::AluPipeBusy, false),
    (Counter::SpecialPipeBusy, false),
    (Counter::AluOperations, true),
    (Counter::SpecialOperations, true),
];

#[derive(Debug)]
pub struct Costs {
    pub instructions: Vec<Instruction>,
    /// Scoreboard entries.
    pub operands: Vec<u32>,
    pub scoreboard_size: usize,
    /// For each of [`TALLIED`], the sum over the instructions before this one.
    pub tallies: Vec<[u64; TALLIED.len()]>,
    pub registers: u32,
    /// Whether it has no control flow, so that its length bounds its trace.
    pub is_straight: bool,
    /// Interpolating the varyings of one invocation.
    pub interpolation: Ticks,
    /// The ALU's time for moving a warp's inputs and results, and for moving one sample.
    pub port_moves: Ticks,
    pub sample_moves: Ticks,
    /// The lines of one warp's arrays.
    pub array_lines: u32,
    /// What counts its issue cycles, and its warps.
    pub issue_counter: Counter,
    pub warp_counter: Counter,
}

impl Costs {
    pub fn new(code: &isa::CoreProgram, role: Role, gpu: &Description) -> Self {
        let (issue_counter, warp_counter) = match role {
            Role::Fragment => (Counter::IssueFragment, Counter::FragmentWarps),
            Role::Vertex | Role::Position => (Counter::IssueVertex, Counter::VertexWarps),
            _ => (Counter::IssuePreamble, Counter::PreambleWarps),
        };
        let varyings = code
            .inputs()
            .iter()
            .filter(|port| role == Role::Fragment && matches!(port.semantic, Semantic::Generic(_)));
        let components = varyings.flat_map(|port| port.mask.components()).count() as u64;
        let array_bytes = code.array_elements() * gpu.core.warp_size * 16;
        let dependences = dependences::find(code.info(), code.scoreboard_size());
        let ports = code.inputs().iter().chain(code.outputs());
        let moves = |components: usize| {
            let slot = ticks_each(gpu.core.alu_lanes / f64::from(gpu.core.warp_size));
            (slot as f64 * gpu.core.move_slots * components as f64) as Ticks
        };
        let mut costs = Self {
            instructions: Vec::new(),
            operands: Vec::new(),
            scoreboard_size: dependences.entries,
            tallies: vec![[0; _]],
            registers: code.registers(),
            is_straight: code.is_straight(),
            interpolation: components * ticks_each(gpu.core.varyings_per_cycle),
            port_moves: moves(ports.flat_map(|port| port.mask.components()).count()),
            sample_moves: moves(SAMPLE_COMPONENTS),
            array_lines: array_bytes.div_ceil(gpu.line_bytes),
            issue_counter,
            warp_counter,
        };
        for (at, info) in code.info().iter().enumerate() {
            costs.add(info, &dependences.reads[at], &dependences.writes[at], gpu);
        }
        costs
    }

    fn add(&mut self, info: &Info, reads: &[u32], writes: &[u32], gpu: &Description) {
        let core = &gpu.core;
        let (passes, components) = (u32::from(info.passes), u32::from(info.components));
        // A lone preamble lane still takes a whole warp's time, as it would on a SIMD pipe.
        let through = |lanes: f64, slots: u32| {
            let duration = ticks_each(lanes / f64::from(core.warp_size)) * u64::from(slots);
            duration.max(1 << FRACTION)
        };
        let (pipe, duration, latency) = match info.pipe {
            isa::Pipe::Alu => {
                let slots = passes.max(components.div_ceil(core.alu_width));
                (Pipe::Alu, through(core.alu_lanes, slots), core.alu_latency)
            }
            isa::Pipe::Special => {
                let slots = passes.max(components);
                (Pipe::Special, through(core.special_lanes, slots), core.special_latency)
            }
            isa::Pipe::Texture => (Pipe::Texture, ticks(1), 1),
            isa::Pipe::Flow => (Pipe::Flow, ticks(1), core.branch_latency),
        };
        let [more_reads, writes] =
            [reads.get(3..).unwrap_or_default(), writes].map(|entries| self.list(entries));
        let reads = [0, 1, 2].map(|at| reads.get(at).copied().unwrap_or(NOTHING));
        let uses_memory =
            pipe == Pipe::Texture || info.array_reads + info.array_writes + info.buffer_reads != 0;
        self.instructions.push(Instruction {
            pipe,
            uses_memory,
            duration,
            latency,
            reads,
            more_reads,
            writes,
        });

        let mut tally = self.tallies[self.tallies.len() - 1];
        tally[pipe as usize] += 1;
        if matches!(pipe, Pipe::Alu | Pipe::Special) {
            tally[4 + pipe as usize] += duration;
            tally[6 + pipe as usize] += u64::from(components);
        }
        if pipe == Pipe::Texture {
            tally[4 + Pipe::Alu as usize] += self.sample_moves;
        }
        self.tallies.push(tally);
    }

    fn list(&mut self, entries: &[u32]) -> Span {
        self.operands.extend(entries);
        Span::new(self.operands.len() - entries.len(), self.operands.len())
    }
}
