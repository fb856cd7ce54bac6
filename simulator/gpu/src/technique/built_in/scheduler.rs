//! Which of the ready warps a core issues from, unless a technique says.

use crate::description::Scheduler;

impl Scheduler {
    /// [`WarpScheduler::pick`](crate::technique::WarpScheduler::pick), given the two fields that it
    /// needs. A core calls this for nearly every instruction, so it is no trait object.
    #[inline(always)]
    pub(crate) fn pick_among(self, ready: u64, last: Option<u32>) -> u32 {
        let preferred = match self {
            Self::GreedyThenOldest => last.map_or(0, |last| ready & 1 << last),
            Self::RoundRobin => last.map_or(0, |last| ready & !1 << last),
        };
        std::hint::select_unpredictable(preferred == 0, ready, preferred).trailing_zeros()
    }
}
