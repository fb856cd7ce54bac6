//! Which of the ready warps a core issues from.

use crate::description::Scheduler;
use crate::technique::{CoreWarps, WarpScheduler};

impl WarpScheduler for Scheduler {
    #[inline(always)]
    fn pick(&mut self, &CoreWarps { ready, last, .. }: &CoreWarps) -> u32 {
        let preferred = match self {
            Self::GreedyThenOldest => last.map_or(0, |last| ready & 1 << last),
            Self::RoundRobin => last.map_or(0, |last| ready & !1 << last),
        };
        std::hint::select_unpredictable(preferred == 0, ready, preferred).trailing_zeros()
    }
}
