//! Counting what draws do.

use std::collections::BTreeMap;

use crate::{Error, Features};

/// Names a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct QueryId(pub u32);

/// What a query counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QueryKind {
    /// The whole primitives of each draw, before clipping and culling.
    Primitives,
    /// The samples that are not discarded, and pass the depth and stencil tests.
    SamplesPassed,
    /// Counts nothing: it is the device's time, in nanoseconds, at which all the work before its
    /// beginning is done. It is ended at once. A `start` other than 0 is a time that another device
    /// took, and is the result.
    Timestamp,
}

impl QueryKind {
    /// What a driver that counts this says in its [`Caps`](crate::Caps).
    pub const fn feature(self) -> Features {
        match self {
            Self::Primitives => Features::COUNT_PRIMITIVES,
            Self::SamplesPassed => Features::COUNT_SAMPLES,
            Self::Timestamp => Features::TIMESTAMPS,
        }
    }
}

/// The queries of a driver that knows each count by the end of the draw.
#[derive(Clone, Debug, Default)]
pub struct Tallies {
    primitives: u64,
    samples_passed: u64,
    time: u64,
    queries: BTreeMap<QueryId, Tally>,
}

#[derive(Clone, Copy, Debug)]
enum Tally {
    /// What its count is ahead of the total of its kind.
    Counting(QueryKind, u64),
    Ended(u64),
}

impl Tallies {
    /// Counts a draw's [primitives](crate::Draw::primitives).
    #[inline]
    pub fn add_primitives(&mut self, primitives: u64) {
        self.primitives = self.primitives.wrapping_add(primitives);
    }

    /// Sets what later timestamps give.
    pub fn set_time(&mut self, nanoseconds: u64) {
        self.time = nanoseconds;
    }

    /// Counts samples that have passed.
    #[inline]
    pub fn add_samples(&mut self, samples: u64) {
        self.samples_passed += samples;
    }

    /// [`Context::begin_query`](crate::Context::begin_query), for a driver with these features.
    pub fn begin(
        &mut self,
        id: QueryId,
        kind: QueryKind,
        start: u64,
        features: Features,
    ) -> Result<(), Error> {
        if !features.contains(kind.feature()) {
            return Err(Error::Unsupported("count for this kind of query"));
        }
        let tally = match kind {
            QueryKind::Timestamp => Tally::Ended(if start == 0 { self.time } else { start }),
            QueryKind::Primitives | QueryKind::SamplesPassed => {
                Tally::Counting(kind, start.wrapping_sub(self.total(kind)))
            }
        };
        self.queries.insert(id, tally);
        Ok(())
    }

    /// [`Context::end_query`](crate::Context::end_query).
    pub fn end(&mut self, id: QueryId) {
        self.queries.insert(id, Tally::Ended(self.read(id)));
    }

    /// [`Context::read_query`](crate::Context::read_query).
    pub fn read(&self, id: QueryId) -> u64 {
        match self.queries[&id] {
            Tally::Counting(kind, ahead) => self.total(kind).wrapping_add(ahead),
            Tally::Ended(count) => count,
        }
    }

    /// [`Context::destroy_query`](crate::Context::destroy_query).
    pub fn destroy(&mut self, id: QueryId) {
        self.queries.remove(&id);
    }

    fn total(&self, kind: QueryKind) -> u64 {
        match kind {
            QueryKind::Primitives => self.primitives,
            QueryKind::SamplesPassed => self.samples_passed,
            QueryKind::Timestamp => self.time,
        }
    }
}
