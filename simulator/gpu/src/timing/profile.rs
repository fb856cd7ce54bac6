//! What each shader costs in a frame.

use std::sync::Arc;

use super::ledger::Ledger;
use super::tally::{self, Launches};
use super::warp::Resident;
use crate::program::Shader;
use crate::trace::{Run, Warp};
use crate::{Description, stats};

pub struct Profile {
    pub shader: Arc<Shader>,
    pub warps: u64,
    invocations: u64,
    /// The latest warps, which the ledger has yet to hear of.
    launches: Launches,
    /// One for each instruction, if that detail is kept.
    pub lines: Vec<stats::Line>,
}

impl Profile {
    pub fn new(shader: Arc<Shader>, by_line: bool) -> Self {
        let info = shader.code.info().iter().filter(|_| by_line);
        let lines = info.map(|info| stats::Line {
            line: info.text_line,
            source_line: info.source_line,
            ..stats::Line::default()
        });
        Self {
            warps: 0,
            invocations: 0,
            launches: Launches::default(),
            lines: lines.collect(),
            shader,
        }
    }

    /// Counts a new warp, and the instructions that its trace holds.
    #[inline]
    pub fn count_launch(&mut self, warp: &Warp, resident: &Resident, ledger: &mut Ledger) {
        if self.launches.account != warp.account {
            self.settle(ledger);
            self.launches.account = warp.account;
        }
        let (launches, costs, lanes) = (&mut self.launches, &self.shader.costs, warp.lanes);
        launches.warps += 1;
        launches.lanes += u64::from(lanes);
        launches.invocations += u64::from(warp.invocations);
        let whole = Run { start: 0, end: costs.instructions.len() as u32, lanes, times: 1 };
        if resident.runs() == [whole] {
            launches.straight = [launches.straight[0] + 1, launches.straight[1] + u64::from(lanes)];
        } else {
            tally::add_runs(resident.runs(), lanes, costs, ledger.counters(warp.account));
        }
    }

    /// Brings the ledger and its own counts up to date.
    pub fn settle(&mut self, ledger: &mut Ledger) {
        let launches = std::mem::take(&mut self.launches);
        if launches.warps != 0 {
            launches.add_to(&self.shader.costs, ledger.counters(launches.account));
            self.warps += launches.warps;
            self.invocations += launches.invocations;
        }
    }

    /// Leaves each line the cycles in which it issued.
    pub fn forget_waits(&mut self) {
        self.lines.iter_mut().for_each(|line| line.cycles = line.issued);
    }

    pub fn close(self, gpu: &Description) -> stats::Shader {
        let Self { shader, warps, invocations, lines, .. } = self;
        stats::Shader {
            program: shader.number,
            role: shader.role,
            registers: shader.code.registers(),
            occupancy: shader.costs.occupancy(gpu),
            warps,
            invocations,
            cycles: lines.iter().map(|line| line.cycles).sum(),
            lines,
        }
    }
}
