//! Query objects: occlusion, primitives written, and `EXT_disjoint_timer_query`.

mod counters;
mod results;

pub(crate) use counters::Counters;
use tilepipe_pipe::{Features, QueryId};

use crate::{
    Context, Fence,
    abi::{In, Out},
    device::Driver,
    error::{BAD_PARAMETER, BAD_TARGET, Error, Result, invalid_operation, unsigned},
    gl,
    names::Names,
};

const IS_ACTIVE: Error = invalid_operation("the query is active");

/// What a query measures. One query of each kind may be active.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Occlusion,
    Primitives,
    Time,
}

/// One run of a query, from its beginning on.
#[derive(Default)]
struct Measurement {
    /// For occlusion, counts of samples; for time, the beginning and the end.
    counters: Vec<QueryId>,
    /// Once it has ended, and until its result is read: how many ended before, and their work.
    pending: Option<(u64, Fence)>,
    result: u64,
}

pub(crate) struct Query {
    target: u32,
    /// Empty while the query is active.
    last: Measurement,
}

/// It outlives a query that is deleted meanwhile.
struct Active {
    /// 0 once the query is deleted.
    name: u32,
    target: u32,
    measurement: Measurement,
}

/// A context's queries.
#[derive(Default)]
pub(crate) struct Queries {
    pub objects: Names<Query>,
    /// By kind.
    active: [Option<Active>; 3],
    /// How many measurements have ended, and how many of those are known to have a result.
    ended: u64,
    available: u64,
    /// `GL_GPU_DISJOINT_EXT`: whether time has run backwards since the application last asked.
    is_disjoint: bool,
}

impl Queries {
    /// Readies the driver for a draw of this context.
    #[inline]
    pub fn before_draw(&mut self, driver: &mut Driver) -> Result {
        let active = self.active[Kind::Occlusion as usize].as_mut();
        driver.count_samples_for(active.map(|active| &mut active.measurement.counters))
    }

    /// Counts primitives that transform feedback has written.
    pub fn add_primitives(&mut self, primitives: u64) {
        if let Some(active) = &mut self.active[Kind::Primitives as usize] {
            active.measurement.result += primitives;
        }
    }

    fn is_active(&self, name: u32) -> bool {
        self.active.iter().flatten().any(|active| active.name == name)
    }

    /// Creates the query if need be, and forgets what it measured before.
    fn restart(&mut self, driver: &mut Driver, name: u32, target: u32) -> Result {
        IS_ACTIVE.unless(!self.is_active(name))?;
        let create = || Query { target, last: Measurement::default() };
        let query = self.objects.get_or_create(name, create);
        invalid_operation("the query was first used with another target")
            .unless(query.target == target)?;
        driver.free_counters(&std::mem::take(&mut query.last).counters);
        Ok(())
    }
}

impl Context {
    fn has_timers(&self) -> bool {
        !self.is_desktop() && self.device.caps.features.contains(Features::TIMESTAMPS)
    }

    pub(crate) fn has_queries(&self) -> bool {
        self.has_es3() || self.has_timers()
    }

    fn query_kind(&self, target: u32) -> Result<Kind> {
        match target {
            gl::TIME_ELAPSED_EXT if self.has_timers() => Ok(Kind::Time),
            _ if !self.has_es3() => Err(BAD_TARGET),
            gl::ANY_SAMPLES_PASSED => Ok(Kind::Occlusion),
            gl::SAMPLES_PASSED if self.is_desktop() => Ok(Kind::Occlusion),
            _ if self.is_desktop() => Err(BAD_TARGET),
            gl::ANY_SAMPLES_PASSED_CONSERVATIVE => Ok(Kind::Occlusion),
            gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN => Ok(Kind::Primitives),
            _ => Err(BAD_TARGET),
        }
    }

    /// OpenGL 2.1 lets the application choose names.
    fn check_query_name(&self, name: u32) -> Result {
        invalid_operation("the name is not from glGenQueries")
            .unless(self.queries.objects.is_reserved(name) || self.is_desktop() && name != 0)
    }

    pub(crate) fn gen_queries(&mut self, count: i32, names: Out<u32>) -> Result {
        self.queries.objects.generate(count, names)
    }

    pub(crate) fn delete_queries(&mut self, count: i32, names: In<u32>) -> Result {
        let mut driver = self.device.lock()?;
        for name in names.take(unsigned(count)?) {
            let Some(query) = self.queries.objects.remove(name) else { continue };
            driver.free_counters(&query.last.counters);
            let active = self.queries.active.iter_mut().flatten();
            active.filter(|active| active.name == name).for_each(|active| active.name = 0);
        }
        // In OpenGL 2.1 a deleted query ends at once, as it does on Mesa.
        if self.is_desktop() {
            let occlusion = &mut self.queries.active[Kind::Occlusion as usize];
            if let Some(deleted) = occlusion.take_if(|active| active.name == 0) {
                driver.free_counters(&deleted.measurement.counters);
            }
        }
        Ok(())
    }

    /// Gives the driver back what the context's queries hold, as the context goes.
    pub(crate) fn free_queries(&self) {
        let ended = self.queries.objects.objects().map(|query| &query.last);
        let active = self.queries.active.iter().flatten().map(|active| &active.measurement);
        let mut held: Vec<_> = ended.chain(active).map(|it| &it.counters).collect();
        held.retain(|counters| !counters.is_empty());
        // A capture must not show the order of a hash table.
        held.sort();
        if !held.is_empty()
            && let Ok(mut driver) = self.device.lock()
        {
            held.into_iter().for_each(|counters| driver.free_counters(counters));
        }
    }

    pub(crate) fn is_query(&mut self, name: u32) -> bool {
        self.queries.objects.get(name).is_some()
    }

    pub(crate) fn begin_query(&mut self, target: u32, name: u32) -> Result {
        let kind = self.query_kind(target)?;
        invalid_operation("a query of that kind is active")
            .unless(self.queries.active[kind as usize].is_none())?;
        self.check_query_name(name)?;
        let mut driver = self.device.lock()?;
        self.queries.restart(&mut driver, name, target)?;
        let mut measurement = Measurement::default();
        if kind == Kind::Time {
            measurement.counters.push(driver.take_timestamp()?);
        }
        self.queries.active[kind as usize] = Some(Active { name, target, measurement });
        Ok(())
    }

    pub(crate) fn end_query(&mut self, target: u32) -> Result {
        let kind = self.query_kind(target)?;
        let active = self.queries.active[kind as usize].take_if(|active| active.target == target);
        let Active { name, mut measurement, .. } =
            active.ok_or(invalid_operation("no query of that target is active"))?;
        let mut driver = self.device.lock()?;
        driver.end_counters(&measurement.counters);
        if name == 0 {
            driver.free_counters(&measurement.counters);
            return Ok(());
        }
        if kind == Kind::Time {
            measurement.counters.push(driver.take_timestamp()?);
        }
        drop(driver);
        self.await_result(name, measurement);
        Ok(())
    }

    pub(crate) fn query_counter(&mut self, name: u32, target: u32) -> Result {
        BAD_TARGET.unless(target == gl::TIMESTAMP_EXT && self.has_timers())?;
        self.check_query_name(name)?;
        let mut driver = self.device.lock()?;
        self.queries.restart(&mut driver, name, target)?;
        let counters = vec![driver.take_timestamp()?];
        drop(driver);
        self.await_result(name, Measurement { counters, ..Measurement::default() });
        Ok(())
    }

    fn await_result(&mut self, name: u32, measurement: Measurement) {
        let pending = Some((self.queries.ended, Fence::in_mid_pass(self.device.clone())));
        self.queries.ended += 1;
        if let Some(query) = self.queries.objects.get_mut(name) {
            query.last = Measurement { pending, ..measurement };
        }
    }

    pub(crate) fn get_queryiv(&mut self, target: u32, name: u32, out: Out<i32>) -> Result {
        let is_timestamp = target == gl::TIMESTAMP_EXT && self.has_timers();
        let kind = if is_timestamp { Kind::Time } else { self.query_kind(target)? };
        let active = self.queries.active[kind as usize].as_ref().filter(|it| it.target == target);
        out.set(match name {
            gl::CURRENT_QUERY => active.map_or(0, |active| active.name as i32),
            gl::QUERY_COUNTER_BITS if kind == Kind::Time || target == gl::SAMPLES_PASSED => 64,
            gl::QUERY_COUNTER_BITS if self.is_desktop() => 1,
            _ => return Err(BAD_PARAMETER),
        });
        Ok(())
    }
}
