//! The cores with their texture units, and the dispatcher that hands warps to them.

use std::ops::Range;

use super::backing::Backing;
use super::core::{Core, Surroundings};
use super::links::{Launch, Links, Ticket, Unit};
use super::port::{Cycle, NEVER, Queue, Ticks};
use super::profile::Profile;
use super::texture_unit::TextureUnit;
use crate::Description;

pub struct ShaderArray {
    pub cores: Vec<Core>,
    pub texture_units: Vec<TextureUnit>,
    /// By the shader's number in this frame.
    pub profiles: Vec<Profile>,
    /// The cores that take vertex warps, and those that take fragment warps.
    pools: [Range<usize>; 2],
    /// Whether each pool was found to have no room, and no warp has ended since.
    is_full: [bool; 2],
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
            pools: [0..if split == 0 { cores } else { split }, split..cores],
            is_full: [false; 2],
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
    #[inline]
    pub fn run_cores(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) -> bool {
        let (mut ended, mut wake, mut unit) = (false, NEVER, 0);
        for core in &mut self.cores {
            while core.wake <= now {
                let texture_unit = &mut self.texture_units[unit];
                let mut around =
                    Surroundings { texture_unit, backing, profiles: &mut self.profiles };
                if let Some(ticket) = core.step(now, &mut around) {
                    links.redeem(ticket, now);
                    (ended, self.is_full) = (true, [false; 2]);
                }
            }
            wake = wake.min(core.wake);
            unit = if unit + 1 == self.texture_units.len() { 0 } else { unit + 1 };
        }
        self.cores_wake = wake;
        ended
    }

    /// When the first preamble, vertex warp and fragment warp can be dispatched.
    #[inline]
    fn heads(&self, links: &Links) -> [Cycle; 3] {
        let ticket = || links.vertex_launches.front().map(|launch| launch.ticket);
        let lacks_parameters = links.open_preambles.first().is_some_and(
            |&preamble| matches!(ticket(), Some(Ticket::Vertices(warp)) if preamble < warp),
        );
        let when = |queue: &Queue<Launch>, blocked| if blocked { NEVER } else { queue.ready_at() };
        [
            when(&links.preamble_launches, self.is_full[0]),
            when(&links.vertex_launches, self.is_full[0] || lacks_parameters),
            when(&links.fragment_launches, self.is_full[1]),
        ]
    }
}

/// The dispatcher. Preambles go first and fragment warps last. Each warp goes to the core that holds
/// the fewest.
impl Unit for ShaderArray {
    #[inline]
    fn wake(&self, links: &Links) -> Cycle {
        let [preamble, vertex, fragment] = self.heads(links);
        preamble.min(vertex).min(fragment)
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        for stream in links.uploaded.drain(..) {
            self.cores.iter_mut().for_each(|core| core.uniform_cache.forget(stream.range()));
        }
        let (pool, queue) = match self.heads(links).map(|ready| ready <= now) {
            [true, _, _] => (0, &mut links.preamble_launches),
            [false, true, _] => (0, &mut links.vertex_launches),
            [false, false, _] => (1, &mut links.fragment_launches),
        };
        let Some(launch) = queue.front() else { return };
        let profile = &mut self.profiles[launch.warp.shader as usize];
        let registers = profile.shader.costs.registers;
        let cores = self.cores[self.pools[pool].clone()].iter_mut();
        let with_room = cores.filter_map(|core| Some((core.load_if_room(registers)?, core)));
        let Some((_, core)) = with_room.min_by_key(|&(load, _)| load) else {
            self.is_full[pool] = true;
            return;
        };
        let launch = queue.pop();
        core.launch(now, launch, profile, backing);
        self.cores_wake = self.cores_wake.min(core.wake);
    }
}
