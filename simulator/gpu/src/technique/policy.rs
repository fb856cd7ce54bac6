//! The choices that are made while time runs. They can change counts, and never a pixel.

use crate::stats::{Counter, Counters};
use crate::timing::Residents;
use crate::trace::Class;

/// A kind of cache, named as in a description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the description documents each")]
pub enum CacheKind {
    Vertex,
    Parameter,
    Texture,
    Uniform,
    Instruction,
    Depth,
    Color,
    L2,
    System,
}

/// One line in a set of a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Way {
    /// Of its first byte.
    pub address: u64,
    /// Whether it must be written back.
    pub is_dirty: bool,
    /// The policy's own byte, which stays with the line.
    pub mark: u8,
}

/// One lookup in a cache.
#[non_exhaustive]
pub struct Lookup<'a> {
    /// When it happens. Units book a shared cache ahead, so its lookups are not in order of time.
    pub cycle: u64,
    /// Of the line's first byte.
    pub address: u64,
    /// What the line holds.
    pub class: Class,
    /// Whether it changes the line.
    pub is_write: bool,
    /// The number of the tile that it is for, if it is for one.
    pub tile: Option<u32>,
    /// The number of its set.
    pub set: u32,
    /// The lines in that set, newest first. Only changes of their marks are kept.
    pub ways: &'a mut [Way],
    pub(crate) counters: &'a mut Counters,
}

impl Lookup<'_> {
    /// As [`Meter::count`](super::Meter::count), for the draw or pass that it is charged to.
    pub fn count(&mut self, counter: Counter, count: u64) {
        super::work::count(self.counters, counter, count);
    }

    /// As [`Meter::spend`](super::Meter::spend).
    #[track_caller]
    pub fn spend(&mut self, picojoules: f64) {
        super::work::spend(self.counters, picojoules);
    }
}

/// Chooses which line a miss evicts.
pub trait ReplacementPolicy: Send {
    /// Whether a hit makes its line the newest. It is asked once.
    fn promotes(&self) -> bool {
        true
    }

    /// Whether the victim is always the oldest line, so that none of the calls below is needed. It
    /// is asked once.
    fn evicts_oldest(&self) -> bool {
        false
    }

    /// The line with this place in [`Lookup::ways`] is hit.
    fn hit(&mut self, _lookup: &mut Lookup, _way: usize) {}

    /// The place in a full set of the line to evict.
    fn victim(&mut self, lookup: &mut Lookup) -> usize {
        lookup.ways.len() - 1
    }

    /// The first mark of the line that a miss brings in, which is not yet among the ways.
    fn fill(&mut self, _lookup: &mut Lookup) -> u8 {
        0
    }
}

/// A warp on a core, or on its way there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WarpView {
    /// Whether it shades fragments, and not vertices or a preamble.
    pub is_fragment: bool,
    /// The number that statistics give its program.
    pub program: u32,
    /// The number of the tile that it is for, if it is for one.
    pub tile: Option<u32>,
    /// What [`RenderHook::group_quads`](super::RenderHook::group_quads) gave its quads, or 0.
    pub group: u8,
    /// The lanes that it started with.
    pub lanes: u8,
    /// The place in its shader of its next instruction.
    pub position: u32,
    /// Whether that instruction samples a texture.
    pub samples_next: bool,
}

/// A core's warps, which are numbered by age: 0 is the oldest.
#[non_exhaustive]
pub struct CoreWarps<'a> {
    /// The cycle in which one will issue.
    pub cycle: u64,
    /// A bit for each that could. It is never 0.
    pub ready: u64,
    /// The one that issued last, if it is still there.
    pub last: Option<u32>,
    pub(crate) residents: Residents<'a>,
}

impl CoreWarps<'_> {
    /// The warp of this age, ready or not, if there is one.
    pub fn warp(&self, age: u32) -> Option<WarpView> {
        self.residents.view(age)
    }
}

/// Chooses which warp a core issues from.
pub trait WarpScheduler: Send {
    /// The age of a ready warp; any other number stands for the oldest of them. It is asked once for
    /// each instruction and each end of a warp, and again if a new warp comes in between.
    fn pick(&mut self, warps: &CoreWarps) -> u32;
}

/// A core that a warp may go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoreLoad {
    /// Its number in the GPU. It uses the texture unit with that number, modulo theirs.
    pub number: u32,
    /// How many warps it holds.
    pub warps: u32,
    /// Whether it has a slot and the registers for this one.
    pub has_room: bool,
}

/// Chooses the core that each warp runs on.
pub trait Dispatcher: Send {
    /// How many of a raster pipeline's fragment warps may wait while later ones pass them. Results
    /// are still blended in order. It is asked once.
    fn lookahead(&self) -> usize {
        0
    }

    /// The place in `cores` of the one that takes the warp. With `None`, or a core without room, the
    /// warp waits until some warp ends; if all cores are empty, the first takes it.
    ///
    /// `cores` are those that run such warps: for fragments, those of its raster pipeline.
    fn choose(&mut self, warp: &WarpView, cores: &[CoreLoad]) -> Option<usize>;
}

/// The built-in dispatcher, which gives each warp to the core that holds the fewest.
#[derive(Clone, Copy, Debug)]
pub struct LeastLoaded;

impl LeastLoaded {
    /// The place of the first of the cores with room that hold the fewest warps.
    #[inline(always)]
    pub(crate) fn among(cores: impl Iterator<Item = CoreLoad>) -> Option<usize> {
        let mut least = u64::MAX;
        for (place, core) in (0..).zip(cores) {
            let rank = u64::from(core.warps) << u32::BITS | place;
            least = least.min(rank | u64::from(core.has_room).wrapping_sub(1));
        }
        (least != u64::MAX).then_some(least as u32 as usize)
    }
}

impl Dispatcher for LeastLoaded {
    #[inline]
    fn choose(&mut self, _: &WarpView, cores: &[CoreLoad]) -> Option<usize> {
        Self::among(cores.iter().copied())
    }
}
