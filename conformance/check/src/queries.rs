//! Which queries are compared, and when.

use std::collections::{BTreeMap, BTreeSet};

use tilepipe_capture::Call;
use tilepipe_pipe::{QueryId, QueryKind};

use crate::{Picture, Subject};

/// The live queries.
#[derive(Default)]
pub struct Queries {
    all: BTreeMap<QueryId, Query>,
    /// Those that a draw would add to.
    counting: BTreeSet<QueryId>,
    /// Those that have been added to in this pass.
    due: BTreeSet<QueryId>,
}

struct Query {
    kind: QueryKind,
    /// What the second device lacked when it was last compared. A count cannot be put right as
    /// pixels can.
    shortfall: u64,
}

impl Queries {
    pub fn follow<D>(&mut self, call: &Call<D>) {
        match *call {
            Call::BeginQuery { id, kind, .. } => {
                self.all.insert(id, Query { kind, shortfall: 0 });
                self.counting.extend((kind != QueryKind::Timestamp).then_some(id));
            }
            Call::EndQuery(id) => _ = self.counting.remove(&id),
            Call::Draw(_) => self.due.extend(&self.counting),
            Call::DestroyQuery(id) => {
                self.all.remove(&id);
                self.counting.remove(&id);
                self.due.remove(&id);
            }
            _ => {}
        }
    }

    pub fn is_timestamp(&self, id: QueryId) -> bool {
        self.all.get(&id).is_some_and(|query| query.kind == QueryKind::Timestamp)
    }

    /// A query's count. A timestamp has none, since no two clocks agree.
    pub fn count(&self, id: QueryId) -> Option<Subject> {
        let query = self.all.get(&id).filter(|query| query.kind != QueryKind::Timestamp)?;
        Some(Subject::Count(id, query.kind))
    }

    /// The counts that the pass has added to.
    pub fn take_due(&mut self) -> impl Iterator<Item = Subject> {
        let due = std::mem::take(&mut self.due).into_iter();
        due.filter_map(|id| self.count(id))
    }

    /// Takes out of the second picture what has been reported before.
    pub fn forgive(&mut self, id: QueryId, [first, second]: &mut [Picture; 2]) {
        let Some(query) = self.all.get_mut(&id) else { return };
        let shortfall = first.count().wrapping_sub(second.count());
        let earlier = std::mem::replace(&mut query.shortfall, shortfall);
        *second = Picture::of_count(second.count().wrapping_add(earlier));
    }
}
