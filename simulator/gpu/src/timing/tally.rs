//! Counts what warps do that does not depend on time: their launches and their instructions.

use super::costs::{Costs, TALLIED, Tally};
use super::readiness::PIPES;
use crate::stats::{Counter, Counters};
use crate::trace::{Account, Run};

/// Warps of one shader and one account. All counts are linear in these sums, so the warps can be
/// counted together.
#[derive(Default)]
pub struct Launches {
    pub account: Account,
    pub warps: u64,
    pub lanes: u64,
    pub invocations: u64,
    /// The warps that run every instruction once with all their lanes, and those lanes.
    pub straight: [u64; 2],
}

impl Launches {
    pub fn add_to(&self, costs: &Costs, counters: &mut Counters) {
        counters[costs.warp_counter] += self.warps;
        counters[Counter::InterpolatorBusy] += costs.interpolation * self.invocations;
        let (mut sum, whole) = ([0; _], &costs.tallies[costs.instructions.len()]);
        add_scaled(&mut sum, &costs.launch_tally, [self.warps, self.lanes]);
        add_scaled(&mut sum, whole, self.straight);
        write_down(sum, issues(whole) * self.straight[0], costs, counters);
    }
}

/// Counts the instructions of a warp that began with so many lanes.
pub fn add_runs(runs: &[Run], lanes: u8, costs: &Costs, counters: &mut Counters) {
    let (mut sum, mut divergent) = ([0; _], 0);
    for run in runs {
        let (before, after) =
            (&costs.tallies[run.start as usize], &costs.tallies[run.end as usize]);
        let (own, times) = (std::array::from_fn(|at| after[at] - before[at]), u64::from(run.times));
        add_scaled(&mut sum, &own, [times, times * u64::from(run.lanes)]);
        divergent += issues(&own) * times * u64::from(run.lanes < lanes);
    }
    counters[Counter::DivergentInstructions] += divergent;
    write_down(sum, issues(&sum), costs, counters);
}

#[inline(always)]
fn issues(tally: &Tally) -> u64 {
    tally[..PIPES].iter().sum()
}

/// Adds `own` once for each warp, or for each lane where a counter goes by those.
#[inline(always)]
fn add_scaled(sum: &mut Tally, own: &Tally, [warps, lanes]: [u64; 2]) {
    for at in 0..TALLIED.len() {
        sum[at] += own[at] * if TALLIED[at].1 { lanes } else { warps };
    }
}

#[inline(always)]
fn write_down(sum: Tally, issued: u64, costs: &Costs, counters: &mut Counters) {
    counters[costs.issue_counter] += issued;
    for at in 0..TALLIED.len() {
        counters[TALLIED[at].0] += sum[at];
    }
}
