//! When things happen: one module for each hardware unit, joined by the queues in `links`.
//!
//! A run is a series of phases. In each, one pass's raster work and the transfers after it run
//! beside the next pass's geometry. Time jumps from one cycle in which some unit can act to the next.

mod added;
mod backing;
mod blend;
mod cache;
mod calendar;
mod command_processor;
mod core;
mod costs;
mod decoder;
mod dependences;
mod dma;
mod dram;
mod ledger;
mod links;
mod overlap;
mod parameter_fetch;
mod phase;
mod pipeline;
mod port;
mod profile;
mod queue;
mod ranks;
mod rasterizer;
mod readiness;
mod shader_array;
mod tags;
mod tally;
mod texture_unit;
mod tile_ring;
mod tiler;
mod vertex_fetch;
mod warp;
mod write_back;

use std::collections::HashMap;
use std::sync::Arc;

use self::backing::Backing;
pub use self::core::Residents;
pub use self::costs::Costs;
pub use self::ledger::{Ledger, MOST_PASSES};
use self::links::{Links, RasterLinks, Unit, drive};
use self::overlap::{Load, Overlap};
use self::phase::Cue;
pub use self::phase::Geometry;
use self::pipeline::Pipeline;
pub use self::port::FRACTION;
use self::port::{Cycle, NEVER};
use self::profile::Profile;
pub use self::tags::TAG_BYTES;
use crate::Description;
use crate::datapath::{Design, Schedule};
use crate::program::Shader;
use crate::stats::{self, Detail};
use crate::trace::Account;

/// How far the units run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    /// No job waits for a raster pipeline.
    Hungry,
    RasterEnds,
    Cycle(Cycle),
    Idle,
}

/// The timed units.
pub struct Timing {
    now: Cycle,
    links: Links,
    backing: Backing,
    command_processor: command_processor::CommandProcessor,
    vertex_fetch: vertex_fetch::VertexFetch,
    tiler: tiler::Tiler,
    pipelines: Vec<Pipeline>,
    shader_array: shader_array::ShaderArray,
    /// By the address of each shader, which its profile keeps alive.
    shader_numbers: HashMap<usize, u32>,
    closed_profiles: Vec<stats::Shader>,
    cues: Vec<Cue>,
    /// The pass whose geometry the phase holds, and when that began.
    geometry: Option<(Account, Cycle)>,
    raster_start: Cycle,
    /// When the program last waited.
    waited: Cycle,
    /// The load when the frame's last phase began.
    before_last_phase: Load,
    /// The load of the previous frame's last phase, until this frame has begun.
    tail: Option<Load>,
    /// There if this phase began beside that one.
    overlap: Option<Overlap>,
    /// Whether a phase's raster work is that of its own geometry.
    is_streamed: bool,
    refresh_share: f64,
}

impl Timing {
    pub fn new(gpu: &Description, detail: Detail) -> Self {
        let numbers = 0..gpu.raster_pipelines() as usize;
        let pipelines = numbers.clone().map(|_| RasterLinks::new(gpu)).collect();
        Self {
            now: 0,
            links: Links { pipelines, ..Links::default() },
            backing: Backing::new(gpu, Ledger::new(detail, 0)),
            command_processor: command_processor::CommandProcessor::new(gpu),
            vertex_fetch: vertex_fetch::VertexFetch::new(gpu),
            tiler: tiler::Tiler::new(gpu),
            pipelines: numbers.map(|number| Pipeline::new(number, gpu)).collect(),
            shader_array: shader_array::ShaderArray::new(gpu),
            shader_numbers: HashMap::new(),
            closed_profiles: Vec::new(),
            cues: Vec::new(),
            geometry: None,
            raster_start: 0,
            waited: 0,
            before_last_phase: Load::default(),
            tail: None,
            overlap: None,
            is_streamed: Design::new(gpu).schedule == Schedule::Streamed,
            refresh_share: gpu.dram.refresh_share(),
        }
    }

    pub fn ledger(&mut self) -> &mut Ledger {
        &mut self.backing.ledger
    }

    /// Whether the frame has a pass or a transfer yet.
    pub fn has_work(&self) -> bool {
        self.backing.ledger.has_work()
    }

    /// What traces call a shader in this frame.
    pub fn number(&mut self, shader: &Arc<Shader>) -> u32 {
        let profiles = &mut self.shader_array.profiles;
        *self.shader_numbers.entry(Arc::as_ptr(shader).addr()).or_insert_with(|| {
            profiles.push(Profile::new(Arc::clone(shader), self.backing.ledger.detail.shaders));
            profiles.len() as u32 - 1
        })
    }

    /// Lets go of the shaders whose programs are gone. That renumbers the others, so no trace may
    /// be waiting.
    pub fn release_shaders(&mut self, gpu: &Description) {
        self.close_profiles(gpu, |profile| Arc::strong_count(&profile.shader) == 1);
    }

    fn close_profiles(&mut self, gpu: &Description, is_over: impl Fn(&mut Profile) -> bool) {
        let (profiles, by_line) =
            (&mut self.shader_array.profiles, self.backing.ledger.detail.shaders);
        profiles.iter_mut().for_each(|profile| profile.settle(&mut self.backing.ledger));
        let ran = profiles.extract_if(.., is_over).filter(|profile| by_line && profile.warps != 0);
        self.closed_profiles.extend(ran.map(|profile| profile.close(gpu)));
        if profiles.len() != self.shader_numbers.len() {
            let addresses = profiles.iter().map(|profile| Arc::as_ptr(&profile.shader).addr());
            self.shader_numbers = addresses.zip(0..).collect();
        }
    }

    fn run(&mut self, until: Until) {
        let Self { links, backing, .. } = self;
        let limit = if let Until::Cycle(limit) = until { limit } else { NEVER };
        // Geometry work never grows while time runs, so once it is done its units are left out.
        let has_geometry = links.has_geometry_work() || self.vertex_fetch.holds_any();
        self.pipelines.iter_mut().for_each(|pipeline| pipeline.fetch_wake = 0);
        loop {
            let now = self.now;
            backing.advance(now);
            // First, so that a run that was left for more input goes on where it stopped.
            for pipeline in &mut self.pipelines {
                if pipeline.fetch_wake <= now {
                    drive(&mut pipeline.parameter_fetch, now, links, backing);
                }
                if until == Until::Hungry && links.jobs.is_empty() {
                    return;
                }
            }
            if has_geometry {
                drive(&mut self.command_processor, now, links, backing);
                drive(&mut self.vertex_fetch, now, links, backing);
                drive(&mut self.tiler, now, links, backing);
            }
            for pipeline in &mut self.pipelines {
                drive(&mut pipeline.rasterizer, now, links, backing);
            }
            let mut wake = limit.min(drive(&mut self.shader_array, now, links, backing));
            for pipeline in &mut self.pipelines {
                wake = wake.min(pipeline.drive_back_end(now, links, backing));
            }
            if has_geometry {
                let front = self.command_processor.wake(links).min(self.vertex_fetch.wake(links));
                wake = wake.min(front).min(self.tiler.wake(links));
            }
            if until == Until::RasterEnds && !links.has_raster_work() {
                return;
            }
            // Until a warp ends, nothing that the cores do wakes another unit.
            while self.shader_array.cores_wake < wake {
                let now = self.shader_array.cores_wake.max(now);
                backing.advance(now);
                if self.shader_array.run_cores(now, links, backing) {
                    wake = now;
                }
            }
            if wake == NEVER {
                return;
            }
            self.now = wake.max(now);
            if self.now == limit {
                return;
            }
        }
    }
}
