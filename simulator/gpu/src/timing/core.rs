//! A unified shader core: resident warps, a scheduler, and the pipes that it issues to.
//!
//! Each of its cycles has one cause. A stall is charged to the warp that ends it.

use std::ops::Range;

use super::backing::Backing;
use super::cache::Cache;
use super::costs::{Costs, Extras, Pipe};
use super::dram::Request;
use super::ledger::Owner;
use super::links::{Launch, Ticket};
use super::port::{Cycle, NEVER, Port, Ticks};
use super::profile::Profile;
use super::readiness::{PIPES, Readiness};
use super::tags::Access;
use super::texture_unit::TextureUnit;
use super::warp::{Accesses, Cause, Due, Next, Resident};
use crate::Description;
use crate::addresses::ARRAYS;
use crate::description::Scheduler;
use crate::stats::{Counter, Counters, Track};
use crate::technique::{CoreLoad, CoreWarps, WarpScheduler, WarpView};
use crate::trace::{Class, Span, UNIFORM, WRITE};

/// A core's warps, for its scheduler to look at.
pub struct Residents<'a> {
    next: &'a [Next],
    slots: &'a [Resident],
}

impl Residents<'_> {
    pub fn view(&self, age: u32) -> Option<WarpView> {
        let next = self.next.get(age as usize)?;
        let warp = &self.slots[next.slot()];
        Some(WarpView {
            is_fragment: matches!(warp.ticket, Ticket::Fragments(_)),
            program: warp.program,
            tile: warp.owner.tile,
            group: warp.group,
            lanes: warp.lanes,
            position: warp.position,
            samples_next: next.pipe() == Pipe::Texture as usize,
        })
    }
}

/// The units around a core.
pub struct Surroundings<'a> {
    pub texture_unit: &'a mut TextureUnit,
    pub backing: &'a mut Backing,
    pub profiles: &'a mut [Profile],
}

pub struct Core {
    number: u16,
    pub texture_unit: usize,
    slots: Vec<Resident>,
    taken_slots: u64,
    free_registers: u32,
    scheduler: Scheduler,
    /// A technique's, which overrules that.
    pub added_scheduler: Option<Box<dyn WarpScheduler>>,
    /// Its choice among the `candidates`, if that has had to wait for its cycle.
    picked: Option<u32>,
    last_issued: Option<u32>,
    pipes: [Port; PIPES],
    readiness: Readiness,
    interpolator: Port,
    pub uniform_cache: Cache,
    pub instruction_cache: Cache,
    /// A hit is taken to be fetched ahead, so only what is later than this delays a warp.
    fetch_latency: Cycle,
    launch_latency: Cycle,
    /// How long a new warp waits for older ones that are not simulated.
    pub queueing: Cycle,
    /// How many warps have ended, and the sum of the cycles that they stayed.
    pub residence: [u64; 2],
    /// The first cycle that has no cause yet.
    clock: Cycle,
    /// When it next issues or ends a warp, and which warps could then.
    pub wake: Cycle,
    candidates: u64,
}

impl Core {
    pub fn new(number: u32, gpu: &Description) -> Self {
        let counters = [Counter::UniformCacheHits, Counter::UniformCacheMisses];
        let fetches = [Counter::InstructionCacheHits, Counter::InstructionCacheMisses];
        Self {
            number: number as u16,
            texture_unit: (number % gpu.texture_units()) as usize,
            slots: (0..gpu.core.warps).map(|_| Resident::default()).collect(),
            taken_slots: 0,
            free_registers: gpu.register_bytes_per_lane(),
            scheduler: gpu.core.scheduler,
            added_scheduler: None,
            picked: None,
            last_issued: None,
            pipes: Default::default(),
            readiness: Readiness::default(),
            interpolator: Port::default(),
            uniform_cache: Cache::new(&gpu.uniform_cache, gpu, counters),
            instruction_cache: Cache::new(&gpu.instruction_cache, gpu, fetches),
            fetch_latency: gpu.instruction_cache.latency.into(),
            launch_latency: gpu.core.launch_latency.into(),
            queueing: 0,
            residence: [0; 2],
            clock: 0,
            wake: NEVER,
            candidates: 0,
        }
    }

    /// As a warp with so many bytes of registers finds it.
    #[inline(always)]
    pub fn load(&self, registers: u32) -> CoreLoad {
        let warps = self.readiness.warps().len();
        let has_room = (warps < self.slots.len()) & (registers <= self.free_registers);
        CoreLoad { number: self.number.into(), warps: warps as u32, has_room }
    }

    /// Counts the cycles before `now` as idle, if it holds no warp.
    pub fn idle_until(&mut self, now: Cycle, backing: &mut Backing) {
        if self.taken_slots == 0 && now > self.clock {
            backing.ledger.idle += now - std::mem::replace(&mut self.clock, now);
        }
    }

    /// For how long the ALU and the special-function pipe have been taken.
    pub fn occupied(&self) -> [Ticks; 2] {
        [Pipe::Alu, Pipe::Special].map(|pipe| self.pipes[pipe as usize].occupied)
    }

    pub fn launch(
        &mut self,
        now: Cycle,
        launch: &mut Launch,
        profile: &mut Profile,
        to: &mut Backing,
    ) {
        self.idle_until(now, to);
        let slot = self.taken_slots.trailing_ones() as usize;
        self.taken_slots |= 1 << slot;
        let warp = &mut self.slots[slot];
        warp.start(launch, &profile.shader.costs, now);
        warp.program = profile.shader.number;
        profile.count_launch(&launch.warp, warp, &mut to.ledger);

        let costs = &profile.shader.costs;
        let interpolation = costs.interpolation * u64::from(launch.warp.invocations);
        let interpolated = self.interpolator.take(now, interpolation).end;
        let moved = append(&mut self.pipes, now, costs.launch);
        let start = interpolated.max(moved).max(now + self.launch_latency + self.queueing);
        let (mut next, is_fetched) = warp.fetch(costs, slot);
        if is_fetched {
            next = next.not_before(fetch_code(&mut self.instruction_cache, now, warp, costs, to));
        }
        let age = self.readiness.add();
        self.plan_with(age, next.not_before(Due::new(start, Cause::Launch)));
        self.free_registers -= costs.registers;
        self.picked = None;
    }

    /// When each pipe could take an instruction.
    #[inline(always)]
    fn free(&self) -> [Cycle; PIPES] {
        let free = |pipe: usize| self.pipes[pipe].free_at().max(self.clock);
        [free(0), free(1), free(2), free(3)]
    }

    /// Finds out when it next acts, now that one warp has something new to do.
    #[inline(always)]
    fn plan_with(&mut self, age: u32, next: Next) {
        (self.wake, self.candidates) = self.readiness.first_with(age, next, self.free());
    }

    /// Acts at `now`, when it is due, and returns the ticket of a warp that ends.
    ///
    /// No new warp can issue within the launch latency, so up to then it runs ahead of the other
    /// units, for as long as it needs none of them.
    pub fn step(&mut self, now: Cycle, around: &mut Surroundings) -> Option<&Ticket> {
        let horizon = now + self.launch_latency;
        let mut age = self.picked.take().unwrap_or_else(|| self.pick());
        let mut next = self.readiness.next(age);
        // Most often the next warp has the same shader, and the host then need not wait to learn that.
        let mut shader = self.slots[next.slot()].shader;
        let mut profile = &mut around.profiles[shader as usize];
        loop {
            if next.is_external() {
                if self.wake > now {
                    self.picked = Some(age);
                    return None;
                } else if next.ends() {
                    return Some(self.end(age, next, profile, around.backing));
                }
            }
            self.issue((age, next), profile, around.texture_unit, around.backing);
            if self.wake >= horizon {
                return None;
            }
            age = self.pick();
            next = self.readiness.next(age);
            if self.slots[next.slot()].shader != shader {
                std::hint::cold_path();
                shader = self.slots[next.slot()].shader;
                profile = &mut around.profiles[shader as usize];
            }
        }
    }

    #[inline(always)]
    fn pick(&mut self) -> u32 {
        let (cycle, ready, last) = (self.wake, self.candidates, self.last_issued);
        let Some(added) = &mut self.added_scheduler else {
            return self.scheduler.pick_among(ready, last);
        };
        let residents = Residents { next: self.readiness.warps(), slots: &self.slots };
        let age = added.pick(&CoreWarps { cycle, ready, last, residents });
        if ready.unbounded_shr(age) & 1 != 0 { age } else { ready.trailing_zeros() }
    }

    #[inline(always)]
    fn issue(
        &mut self,
        (age, next): (u32, Next),
        profile: &mut Profile,
        texture_unit: &mut TextureUnit,
        backing: &mut Backing,
    ) {
        let (now, slot, stalled) = (self.wake, next.slot(), self.clock..self.wake);
        let Resident { owner: Owner { account, .. }, position, .. } = self.slots[slot];
        let costs = &profile.shader.costs;
        let instruction = &costs.instructions[position as usize];
        (self.clock, self.last_issued) = (now + 1, Some(age));

        let left = self.pipes[next.pipe()].take(now, instruction.duration).end;
        let mut done = left - 1 + u64::from(instruction.latency);
        let mut due = Due::new(done, Cause::Dependency);
        if instruction.has_extras | instruction.uses_memory {
            (done, due) = self.issue_further(slot, costs, left, texture_unit, backing);
        }

        let warp = &mut self.slots[slot];
        warp.retire(instruction, costs, due);
        let (mut following, is_fetched) = warp.fetch(costs, slot);
        if instruction.pipe == Pipe::Flow {
            std::hint::cold_path();
            following = following.not_before(Due::new(done, Cause::Branch));
        }
        if is_fetched {
            let fetched = fetch_code(&mut self.instruction_cache, now, warp, costs, backing);
            if fetched.cycle() > now + self.fetch_latency {
                following = following.not_before(fetched);
            }
        }
        self.plan_with(age, following);

        // Last, since the next instruction does not depend on it, and so need not wait for it.
        if let Some(line) = profile.lines.get_mut(position as usize) {
            line.issued += 1;
            line.cycles += now + 1 - stalled.start;
        }
        charge_stall(stalled, next, backing.ledger.counters(account));
    }

    /// What an instruction needs beside its own pipe, which it has `left` then. Returns when the
    /// core is done with it, and when its results are there.
    #[inline(never)]
    fn issue_further(
        &mut self,
        slot: usize,
        costs: &Costs,
        mut left: Cycle,
        texture_unit: &mut TextureUnit,
        backing: &mut Backing,
    ) -> (Cycle, Due) {
        let (now, warp) = (self.wake, &mut self.slots[slot]);
        let (owner, position) = (warp.owner, warp.position as usize);
        let (instruction, mut read) = (&costs.instructions[position], 0);
        if instruction.has_extras {
            let Extras { beside, uniforms, .. } = &costs.extras[position];
            left = left.max(append(&mut self.pipes, now, *beside));
            read = self.uniform_cache.read(now, uniforms, Class::Uniforms, owner, backing);
        }
        let done = left - 1 + u64::from(instruction.latency);
        let mut due = match read > done {
            true => Due::new(read, Cause::Uniform),
            false => Due::new(done, Cause::Dependency),
        };
        if !instruction.uses_memory {
            return (done, due);
        }
        let Accesses { arrays, uniforms, texels, samples, taps, is_opaque } = warp.accesses();
        let place = u32::from(self.number) * 64 + slot as u32;
        for &word in arrays {
            let offset = place.wrapping_mul(costs.array_lines).wrapping_add(word);
            let (line, write) = (ARRAYS.start + offset % ARRAYS.len() as u32, word & WRITE != 0);
            let request = Request { line, class: Class::Arrays, write, owner };
            due = due.max(Due::new(backing.through_l2(now, request), Cause::Array));
        }
        if !uniforms.is_empty() {
            let lines = uniforms.iter().map(|word| (word & !UNIFORM, Access::Read));
            let read = self.uniform_cache.access(now, lines, Class::Uniforms, owner, backing);
            if read > done {
                due = due.max(Due::new(read, Cause::Uniform));
            }
        }
        if instruction.pipe == Pipe::Texture {
            backing.ledger.add(owner.account, Counter::AnisotropicTaps, taps);
            let taken = texture_unit.sample(now, samples, texels, owner, backing);
            if is_opaque {
                let alpha = costs.extras[position].alpha;
                backing.ledger.add(owner.account, Counter::AluPipeBusy, alpha);
                left = left.max(append(&mut self.pipes, now, [alpha, 0]));
            }
            // Each core has room for one request that the unit has yet to take.
            self.pipes[Pipe::Texture as usize].hold(taken.start);
            due = due.max(Due::new(taken.end.max(left), Cause::Texture));
        }
        (done, due)
    }

    #[inline(always)]
    fn end(
        &mut self,
        age: u32,
        next: Next,
        profile: &mut Profile,
        backing: &mut Backing,
    ) -> &Ticket {
        let account = self.slots[next.slot()].owner.account;
        charge_stall(self.clock..self.wake, next, backing.ledger.counters(account));
        let stall = self.wake - std::mem::replace(&mut self.clock, self.wake);
        let warp = &mut self.slots[next.slot()];
        if let Some(issued) = warp.late_tally() {
            *backing.ledger.counters(account) += issued;
        }
        if let Some(line) = profile.lines.get_mut((warp.position as usize).saturating_sub(1)) {
            line.cycles += stall;
        }
        let track = match warp.ticket {
            Ticket::Fragments(_) => Track::CoreFragment(self.number),
            _ => Track::CoreVertex(self.number),
        };
        backing.ledger.mark(account, track, warp.arrival..self.clock);
        self.residence = [self.residence[0] + 1, self.residence[1] + self.clock - warp.arrival];
        self.free_registers += profile.shader.costs.registers;
        self.taken_slots &= !(1 << next.slot());
        warp.vacate();
        self.readiness.remove(age);
        let last = self.last_issued.filter(|&last| last != age);
        self.last_issued = last.map(|last| last - u32::from(last > age));
        (self.wake, self.candidates) = self.readiness.first(self.free());
        &self.slots[next.slot()].ticket
    }
}

/// Gives the cycles before a warp acts their cause.
#[inline(always)]
fn charge_stall(cycles: Range<Cycle>, next: Next, counters: &mut Counters) {
    use Counter::{AluBusy, BranchWait, SpecialBusy, TextureBusy};
    static BY_PIPE: [Counter; PIPES] = [AluBusy, SpecialBusy, TextureBusy, BranchWait];
    let operands = next.due().cycle().max(cycles.start);
    counters[next.due().counter()] += operands - cycles.start;
    counters[BY_PIPE[next.pipe()]] += cycles.end - operands;
}

/// Adds work to the ALU and to the special-function pipe, and returns when both have done it.
#[inline]
fn append(pipes: &mut [Port; PIPES], now: Cycle, [alu, special]: [Ticks; 2]) -> Cycle {
    let done = pipes[Pipe::Alu as usize].append(now, alu);
    done.max(pipes[Pipe::Special as usize].append(now, special))
}

/// When the words of a warp's next instruction are there.
#[inline(never)]
fn fetch_code(
    cache: &mut Cache,
    now: Cycle,
    warp: &Resident,
    costs: &Costs,
    to: &mut Backing,
) -> Due {
    let Span { start, end } = costs.extras[warp.position as usize].code;
    let lines = (start..end).map(|line| (line, Access::Read));
    Due::new(cache.access(now, lines, Class::Commands, warp.owner, to), Cause::Instruction)
}
