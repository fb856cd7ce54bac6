//! A first-level cache.

use std::ops::Range;

use super::backing::{Backing, Lines};
use super::decoder::Decoder;
use super::dram::Request;
use super::ledger::{Ledger, Owner};
use super::port::{Cycle, Port, Ticks, ticks_each};
use super::tags::{Access, Tags};
use crate::stats::Counter;
use crate::trace::{Class, Line};
use crate::{Description, description};

/// It belongs to one unit.
pub struct Cache {
    pub tags: Tags,
    port: Port,
    lookup: Ticks,
}

impl Cache {
    /// `counters` are its hits and its misses.
    pub fn new(cache: &description::Cache, gpu: &Description, counters: [Counter; 2]) -> Self {
        let tags = Tags::new(cache, gpu.line_bytes, counters);
        Self { tags, port: Port::default(), lookup: ticks_each(cache.lines_per_cycle) }
    }

    /// When it takes another request.
    #[inline]
    pub fn free_at(&self) -> Cycle {
        self.port.free_at()
    }

    /// Looks up each line in turn, and returns when the last one's data is there.
    #[inline]
    pub fn access(
        &mut self,
        now: Cycle,
        lines: impl IntoIterator<Item = (Line, Access)>,
        class: Class,
        owner: Owner,
        backing: &mut Backing,
    ) -> Cycle {
        let Backing { levels, ledger, .. } = backing;
        self.look_up(
            now,
            lines,
            (class, owner),
            ledger,
            #[inline(always)]
            |at, request, ledger| {
                let Request { line, class, write, owner } = request;
                match write {
                    false => levels.fill(at, (line, class), owner.account, owner.tile, ledger),
                    true => levels.take_eviction(at, request, ledger),
                }
            },
        )
    }

    #[inline(always)]
    fn look_up(
        &mut self,
        now: Cycle,
        lines: impl IntoIterator<Item = (Line, Access)>,
        (class, owner): (Class, Owner),
        ledger: &mut Ledger,
        mut next_level: impl FnMut(Cycle, Request, &mut Ledger) -> Cycle,
    ) -> Cycle {
        let mut done = now;
        for (line, access) in lines {
            let start = self.port.take(now, self.lookup).start;
            let request = Request { line, class, write: false, owner };
            let (ready, admitted) = self.tags.look_up(
                start,
                request,
                access,
                ledger,
                #[inline(always)]
                |at, request, ledger| next_level(at, request, ledger),
            );
            self.port.hold(admitted);
            done = done.max(ready);
        }
        self.tags.count(owner.account, ledger);
        done
    }

    /// [`Self::access`] for lines that are only read.
    #[inline]
    pub fn read(
        &mut self,
        now: Cycle,
        lines: &[Line],
        class: Class,
        owner: Owner,
        backing: &mut Backing,
    ) -> Cycle {
        self.access(now, lines.iter().map(|&line| (line, Access::Read)), class, owner, backing)
    }

    /// [`Self::read`] for texels, where `decoder` serves the misses.
    pub fn read_through(
        &mut self,
        now: Cycle,
        lines: &[Line],
        decoder: &mut Decoder,
        owner: Owner,
        backing: &mut Backing,
    ) -> Cycle {
        let Backing { levels, ledger, .. } = backing;
        let lines = lines.iter().map(|&line| (line, Access::Read));
        let fill = |at, request, ledger: &mut _| decoder.fill(at, request, levels, ledger);
        self.look_up(now, lines, (Class::Textures, owner), ledger, fill)
    }

    /// Forgets lines that something else writes.
    pub fn forget(&mut self, lines: Range<Line>) {
        self.tags.forget(lines);
    }

    /// Forgets the lines that other units have written.
    pub fn snoop(&mut self, written: &Lines) {
        self.tags.forget_if(|line| written.contains(line));
    }

    /// Forgets every line, dirty or not.
    pub fn invalidate(&mut self) {
        self.tags.drain();
    }

    /// Empties it, writing dirty lines back to the L2 cache. Returns when that is done.
    pub fn flush(&mut self, now: Cycle, owner: Owner, backing: &mut Backing) -> Cycle {
        let mut done = now;
        for (line, class) in self.tags.drain() {
            let request = Request { line, class, write: true, owner };
            done = done.max(backing.levels.take_eviction(now, request, &mut backing.ledger));
        }
        done
    }
}
