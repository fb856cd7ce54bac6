//! The cores with their texture units, and the dispatcher that hands warps to them.

use std::hint::select_unpredictable;
use std::ops::Range;

use bit_iter::BitIter;

use super::backing::Backing;
use super::core::{Core, Surroundings};
use super::costs::Pipe;
use super::links::{Launch, Links, Ticket, Unit};
use super::port::{Cycle, NEVER, Ticks};
use super::profile::Profile;
use super::queue::Queue;
use super::texture_unit::TextureUnit;
use crate::Description;
use crate::technique::{CoreLoad, Dispatcher, LeastLoaded, WarpView};

pub struct ShaderArray {
    pub cores: Vec<Core>,
    pub texture_units: Vec<TextureUnit>,
    /// By the shader's number in this frame.
    pub profiles: Vec<Profile>,
    /// A technique's, in the place of [`LeastLoaded`].
    pub dispatcher: Option<Box<dyn Dispatcher>>,
    /// Scratch space for what it is shown.
    loads: Vec<CoreLoad>,
    /// The cores that take vertex warps, and those that take fragment warps.
    pools: [Range<usize>; 2],
    /// Whether the vertex pool was found to have no room, and no warp has ended since.
    is_full: bool,
    /// While a raster pipeline has had no more than so many warps refused, its next one is tried.
    pub lookahead: usize,
    /// When the first core acts.
    pub cores_wake: Cycle,
}

impl ShaderArray {
    pub fn new(gpu: &Description) -> Self {
        let (cores, split) = (gpu.cores as usize, gpu.vertex_cores as usize);
        let units = gpu.texture_units();
        Self {
            cores: (0..gpu.cores).map(|number| Core::new(number, gpu)).collect(),
            texture_units: (0..units).map(|number| TextureUnit::new(number, gpu)).collect(),
            profiles: Vec::new(),
            dispatcher: None,
            loads: Vec::new(),
            pools: [0..if split == 0 { cores } else { split }, split..cores],
            is_full: false,
            lookahead: 0,
            cores_wake: NEVER,
        }
    }

    /// For how long the ALUs and the special-function pipes of each pool's cores, and the texture
    /// units, have been taken. Each is a mean, since the dispatcher would even them out.
    pub fn occupied(&self) -> impl Iterator<Item = Ticks> {
        let pipes = self.pools.iter().flat_map(|pool| {
            let sum = |pipe: usize| {
                self.cores[pool.clone()].iter().map(|core| core.occupied()[pipe]).sum::<Ticks>()
            };
            [0, 1].map(|pipe| sum(pipe) / pool.len() as Ticks)
        });
        let textures: Ticks = self.texture_units.iter().map(TextureUnit::occupied).sum();
        pipes.chain([textures / self.texture_units.len() as Ticks])
    }

    /// Delays each new warp on the cores that run fragments.
    pub fn set_queueing(&mut self, cycles: Cycle) {
        self.cores[self.pools[1].clone()].iter_mut().for_each(|core| core.queueing = cycles);
    }

    /// Lets each core that is due act. Returns whether a warp ended.
    #[inline(always)]
    pub fn run_cores(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) -> bool {
        let (mut ended, mut wake) = (false, NEVER);
        // Which cores are due cannot be predicted, so they are gathered in a mask without branches.
        for cores in self.cores.chunks_mut(u64::BITS as usize) {
            let mut due = 0u64;
            for core in cores.iter().rev() {
                due = due << 1 | u64::from(core.wake <= now);
                wake = wake.min(select_unpredictable(core.wake <= now, NEVER, core.wake));
            }
            for place in BitIter::from(due) {
                let core = &mut cores[place];
                let texture_unit = &mut self.texture_units[core.texture_unit];
                let mut around =
                    Surroundings { texture_unit, backing, profiles: &mut self.profiles };
                while core.wake <= now {
                    if let Some(ticket) = core.step(now, &mut around) {
                        links.redeem(*ticket, now);
                        ended = true;
                    }
                }
                wake = wake.min(core.wake);
            }
        }
        if ended {
            self.is_full = false;
            links.pipelines.iter_mut().for_each(|own| own.refused = 0);
        }
        self.cores_wake = wake;
        ended
    }

    /// When the first preamble and the first vertex warp can be dispatched.
    #[inline(always)]
    fn heads(&self, links: &Links) -> [Cycle; 2] {
        if links.preamble_launches.ready_at().min(links.vertex_launches.ready_at()) == NEVER {
            return [NEVER; 2];
        }
        let ticket = || links.vertex_launches.front().map(|launch| launch.ticket);
        let lacks_parameters = links.open_preambles.first().is_some_and(
            |&preamble| matches!(ticket(), Some(Ticket::Vertices(warp)) if preamble < warp),
        );
        let when = |queue: &Queue<Launch>, blocked| if blocked { NEVER } else { queue.ready_at() };
        [
            when(&links.preamble_launches, self.is_full),
            when(&links.vertex_launches, self.is_full || lacks_parameters),
        ]
    }

    /// When each raster pipeline's next fragment warp can be dispatched.
    #[inline]
    fn fragment_heads(&self, links: &Links) -> impl Iterator<Item = Cycle> {
        links.pipelines.iter().map(|own| match own.refused {
            refused if self.lookahead == 0 => {
                select_unpredictable(refused == 0, own.fragment_launches.ready_at(), NEVER)
            }
            refused if refused > self.lookahead => NEVER,
            refused => own.fragment_launches.get(refused).map_or(NEVER, |(ready, _)| ready),
        })
    }
}

/// The dispatcher. Preambles go first and fragment warps last. A fragment warp goes to one of its own
/// pipeline's cores.
impl Unit for ShaderArray {
    #[inline(always)]
    fn wake(&self, links: &Links) -> Cycle {
        let [preamble, vertex] = self.heads(links);
        self.fragment_heads(links).fold(preamble.min(vertex), Cycle::min)
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        if !links.uploaded.is_empty() {
            for stream in links.uploaded.drain(..) {
                self.cores.iter_mut().for_each(|core| core.uniform_cache.forget(stream.range()));
            }
        }
        let (pipelines, [preamble, vertex]) = (links.pipelines.len(), self.heads(links));
        let (pipeline, place, queue) = if preamble <= now {
            (None, 0, &mut links.preamble_launches)
        } else if vertex <= now {
            (None, 0, &mut links.vertex_launches)
        } else {
            let first_due = || self.fragment_heads(links).position(|ready| ready <= now);
            let number = if pipelines == 1 { 0 } else { first_due().unwrap_or(0) };
            let own = &mut links.pipelines[number];
            (Some(number), own.refused, &mut own.fragment_launches)
        };
        let Some((_, launch)) = queue.get(place) else { return };
        let profile = &mut self.profiles[launch.warp.shader as usize];
        let registers = profile.shader.costs.registers;
        // Cores are dealt to pipelines in turn, as they are to texture units.
        let (pool, stride) = match (pipeline, &self.pools) {
            (None, [vertices, _]) => (vertices.clone(), 1),
            (Some(_), [_, fragments]) if pipelines == 1 => (fragments.clone(), 1),
            (Some(number), [_, Range { start, end }]) => {
                (start + (number + pipelines - start % pipelines) % pipelines..*end, pipelines)
            }
        };
        let cores = &self.cores[pool];
        let loads = || cores.iter().step_by(stride).map(|core| core.load(registers));
        let chosen = match &mut self.dispatcher {
            None => LeastLoaded::among(loads()).map(|place| cores[place * stride].load(registers)),
            Some(dispatcher) => {
                self.loads.clear();
                self.loads.extend(loads());
                let first = profile.shader.costs.instructions.first();
                let warp = WarpView {
                    is_fragment: pipeline.is_some(),
                    program: profile.shader.number,
                    tile: launch.tile,
                    group: launch.warp.group,
                    lanes: launch.warp.lanes,
                    position: 0,
                    samples_next: first.is_some_and(|first| first.pipe == Pipe::Texture),
                };
                dispatcher.choose(&warp, &self.loads).and_then(|at| self.loads.get(at).copied())
            }
        };
        // If none holds a warp, none will end, and nothing would ask again.
        let last_resort = || loads().next().filter(|_| loads().all(|at| at.warps == 0));
        let Some(chosen) = chosen.filter(|core| core.has_room).or_else(last_resort) else {
            match pipeline {
                None => self.is_full = true,
                Some(number) => links.pipelines[number].refused += 1,
            }
            return;
        };
        let core = &mut self.cores[chosen.number as usize];
        queue.bring_forward(place);
        core.launch(now, queue.front_mut(), profile, backing);
        queue.advance();
        self.cores_wake = self.cores_wake.min(core.wake);
    }
}
