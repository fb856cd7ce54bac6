//! The queues that join the units.

use std::collections::VecDeque;
use std::sync::Arc;

use super::backing::Backing;
use super::ledger::Owner;
use super::port::Cycle;
use super::queue::Queue;
use super::tile_ring::TileRing;
use crate::Description;
use crate::trace::{
    Account, Binning, Packet, Results, Scripts, Span, Step, Stream, UnitWork, Warp,
};

/// A hardware unit. It holds its own state, and meets the others through [`Links`] alone.
pub trait Unit {
    /// The first cycle in which it can act, as things stand; [`NEVER`](super::port::NEVER) if it
    /// has no input or no room for its output.
    fn wake(&self, links: &Links) -> Cycle;

    /// Takes one item.
    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing);
}

/// Lets a unit do all that it can at `now`, and returns when it can next act, as things stand.
#[inline(always)]
pub fn drive(unit: &mut impl Unit, now: Cycle, links: &mut Links, backing: &mut Backing) -> Cycle {
    loop {
        let wake = unit.wake(links);
        if wake > now {
            return wake;
        }
        unit.step(now, links, backing);
    }
}

/// The queue entry that waits for a warp to end.
#[derive(Clone, Copy, Debug)]
pub enum Ticket {
    Preamble(usize),
    Vertices(usize),
    Reshade(Place),
    Fragments(Place),
}

impl Default for Ticket {
    fn default() -> Self {
        Self::Preamble(0)
    }
}

/// An entry in a queue of a raster pipeline.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub pipeline: usize,
    pub number: usize,
}

/// A warp on its way to a core.
#[derive(Debug)]
pub struct Launch {
    pub warp: Warp,
    /// The core takes them.
    pub scripts: Option<Arc<Scripts>>,
    pub tile: Option<u32>,
    pub ticket: Ticket,
}

/// What the blend unit takes, in the order of the raster phase.
#[derive(Debug)]
pub enum Output {
    /// The scripts are there if the results have lines.
    Fragments(Results, Option<Arc<Scripts>>),
    /// So many pixels, and their lines likewise.
    Fill(u32, Span, Option<Arc<Scripts>>),
    WriteBack(WriteBack),
    /// A job of a technique's unit, which later stores wait for.
    Unit(UnitWork),
    /// Empties the colour cache, and says whether its lines are written back.
    Flush(bool),
}

#[derive(Clone, Copy, Debug)]
pub enum WriteBack {
    /// Reads so many pixels out of tile memory, beside the stores that follow.
    ReadOut(u32),
    Store(Stream),
    /// Only holds up what comes after it.
    Wait,
    End,
}

/// The steps of a tile, or of some other part of a raster phase.
pub type Job = (Vec<Step>, Arc<Scripts>);

/// What a step waits for at the rasteriser, beside its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Open,
    TileBuffer,
    RoomForWarp,
    EmptyOutputs,
}

/// The queues within one raster pipeline.
#[derive(Debug)]
pub struct RasterLinks {
    /// The jobs that parameter fetch has taken, and the rasteriser has not finished. Only the last
    /// can have steps that parameter fetch has yet to come to, and `unfetched` says how many.
    pub jobs: VecDeque<Job>,
    pub unfetched: usize,
    /// From parameter fetch to the rasteriser: an item for each step of those jobs.
    pub fetched: Queue<Gate>,
    /// How many triangles that holds.
    pub triangles_fetched: u32,
    /// Fragment warps that wait for a core.
    pub fragment_launches: Queue<Launch>,
    /// How many of the first of those have found no core since a warp last ended.
    pub refused: usize,
    /// From the rasteriser, by way of the cores, to the blend unit.
    pub outputs: Queue<(Owner, Output)>,
    /// How many fragment warps there have ended.
    pub warps_ended: u32,
    /// From the blend unit to write-back.
    pub write_backs: Queue<(Owner, WriteBack)>,
    pub tile_buffers: TileRing,
}

impl RasterLinks {
    pub fn new(gpu: &Description) -> Self {
        let (jobs, fetched, fragment_launches, outputs, write_backs) = Default::default();
        Self {
            jobs,
            unfetched: 0,
            fetched,
            triangles_fetched: 0,
            fragment_launches,
            refused: 0,
            outputs,
            warps_ended: 0,
            write_backs,
            tile_buffers: TileRing::new(gpu),
        }
    }

    fn has_work(&self) -> bool {
        !self.jobs.is_empty() || self.outputs.len() + self.write_backs.len() != 0
    }
}

#[derive(Debug, Default)]
pub struct Links {
    /// The geometry phase's input.
    pub packets: VecDeque<Packet>,
    /// From the command processor to vertex fetch.
    pub decoded: Queue<Packet>,
    /// From vertex fetch, by way of the cores, to the tiler.
    pub shaded: Queue<(Account, Binning)>,
    /// How many triangles the tiler hands straight to the raster phase.
    pub set_up: Queue<u32>,
    /// How many of those parameter fetch has yet to take.
    pub triangles_waiting: u32,
    /// The lines of uploads, which the uniform caches drop before the next warp is launched.
    pub uploaded: Vec<Stream>,
    /// When the tiler's last write is done.
    pub geometry_done: Cycle,

    /// Preambles that wait for a core. They need nothing of earlier draws, so they pass those draws'
    /// vertex warps.
    pub preamble_launches: Queue<Launch>,
    /// Vertex warps that wait for a core.
    pub vertex_launches: Queue<Launch>,
    /// The tickets' numbers of the preambles that have not ended, in order.
    pub open_preambles: Vec<usize>,

    /// The account of the pass in its raster phase.
    pub pass: Account,
    /// The raster phase's input, which the first pipeline with room takes.
    pub jobs: VecDeque<Job>,
    pub pipelines: Vec<RasterLinks>,
    /// When the raster phase's last write is done.
    pub raster_done: Cycle,
}

impl Links {
    /// Tells whoever waits for a warp that it has ended.
    #[inline(always)]
    pub fn redeem(&mut self, ticket: Ticket, now: Cycle) {
        match ticket {
            Ticket::Preamble(number) => {
                self.open_preambles.retain(|&open| open != number);
                self.shaded.complete(number, now);
            }
            Ticket::Vertices(number) => self.shaded.complete(number, now),
            Ticket::Reshade(Place { pipeline, number }) => {
                self.pipelines[pipeline].fetched.complete(number, now);
            }
            Ticket::Fragments(Place { pipeline, number }) => {
                let own = &mut self.pipelines[pipeline];
                own.warps_ended += 1;
                own.outputs.complete(number, now);
            }
        }
    }

    pub fn has_geometry_work(&self) -> bool {
        self.packets.len() + self.decoded.len() + self.shaded.len() != 0
    }

    pub fn has_raster_work(&self) -> bool {
        !self.jobs.is_empty() || self.pipelines.iter().any(RasterLinks::has_work)
    }
}
