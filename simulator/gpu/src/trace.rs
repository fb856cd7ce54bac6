//! What the datapath did, as the timed units replay it.
//!
//! Nothing here depends on time, so pixels cannot, and host threads may make it in any order.
//! `docs/simulator.md` has a glossary of its terms.

use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;

use tilepipe_pipe::MAX_STREAM_TARGETS;

use crate::addresses::SECTION_LINES;
use crate::datapath::Recipe;

/// An address, in units of `line_bytes`.
pub type Line = u32;

/// Marks a line in [`Scripts::words`] that is written.
pub const WRITE: u32 = 1 << 30;
/// Marks a line in [`Scripts::words`] that counts from the start of a warp's array memory.
pub const ARRAY: u32 = 1 << 31;
/// Marks a line of a uniform buffer in [`Scripts::words`], where [`ARRAY`] is not set.
pub const UNIFORM: u32 = 1 << 30;
/// Marks a line of a target that is written without being read, since what it held is known.
pub const FRESH: u32 = 1 << 31;
/// In the header of an instruction's accesses, the lines that follow are counted below this bit,
/// and the bilinear samples from it on.
pub const SAMPLES_SHIFT: u32 = 16;
/// Marks a header whose last word is no line, but a count of anisotropic taps.
pub const TAPS: u32 = 1 << 31;

/// Names the counters of a draw or a pass.
pub type Account = u32;

/// What a line in memory holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    #[default]
    Commands,
    Vertices,
    Parameters,
    Textures,
    Depth,
    Color,
    Arrays,
    Uniforms,
    Feedback,
    /// Both sides of a copy between buffers.
    Copies,
    Queries,
    /// What the processor uploads or reads back.
    Host,
}

impl Class {
    /// Each at the place of its discriminant.
    pub const ALL: [Self; 12] = {
        use Class::*;
        [
            Commands, Vertices, Parameters, Textures, Depth, Color, Arrays, Uniforms, Feedback,
            Copies, Queries, Host,
        ]
    };
}

/// A part of one of the lists in [`Scripts`], or of memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// Consecutive instructions that a warp issued with the same number of active lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub start: u32,
    pub end: u32,
    pub lanes: u8,
    /// How many times in a row.
    pub times: u16,
}

impl Run {
    /// The same share of `to` lanes as it has of `from`, rounded up.
    pub fn scaled(self, from: u8, to: u8) -> Self {
        Self { lanes: (u32::from(self.lanes) * u32::from(to)).div_ceil(from.into()) as u8, ..self }
    }
}

/// The size of a [`Run`], in words.
pub const RUN_WORDS: usize = size_of::<Run>() / 4;

/// The parts of a trace that vary in length.
#[derive(Clone, Debug, Default)]
pub struct Scripts {
    pub runs: Vec<Run>,
    /// Lines. For a warp, each instruction that uses memory has a header and then its lines:
    /// those of arrays, of uniform buffers and of texels, in that order.
    pub words: Vec<u32>,
    /// The warps whose runs and words were too many to keep.
    pub recipes: Vec<Recipe>,
}

impl Scripts {
    /// About how many words it takes.
    pub fn size(&self) -> usize {
        self.words.len() + self.runs.len() * RUN_WORDS
    }

    /// Adds a recipe, and returns what a [`Warp`] calls it.
    pub fn add_recipe(&mut self, recipe: Recipe) -> Option<NonZero<u32>> {
        self.recipes.push(recipe);
        NonZero::new(self.recipes.len() as u32)
    }

    /// What stands in for a warp's runs and words, if anything does.
    pub fn recipe(&self, warp: &Warp) -> Option<&Recipe> {
        warp.recipe.map(|number| &self.recipes[number.get() as usize - 1])
    }

    /// The words added since there were `start` of them.
    pub fn words_since(&self, start: usize) -> Span {
        Span::new(start, self.words.len())
    }

    /// Adds a line to the list that began at `start`, unless it is one of the last few.
    #[inline]
    pub fn touch(&mut self, start: usize, line: Line) {
        if !self.words[start..].iter().rev().take(4).any(|&recent| recent == line) {
            self.words.push(line);
        }
    }
}

/// One warp's way through a shader.
#[derive(Clone, Copy, Debug, Default)]
pub struct Warp {
    pub account: Account,
    /// The shader's number in this frame.
    pub shader: u32,
    pub runs: Span,
    /// Its first word.
    pub accesses: u32,
    /// Its place in [`Scripts::recipes`], counted from 1. It then has no runs and no words.
    pub recipe: Option<NonZero<u32>>,
    /// The lanes that it starts with.
    pub lanes: u8,
    /// The lanes that it takes up, helpers included.
    pub invocations: u8,
}

/// Consecutive lines that a DMA engine moves.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    pub class: Class,
    pub first: Line,
    pub lines: u32,
}

impl Stream {
    pub fn over(class: Class, lines: Range<Line>) -> Self {
        Self { class, first: lines.start, lines: lines.len() as u32 }
    }

    pub fn range(self) -> Range<Line> {
        self.first..self.first + self.lines
    }

    /// In parts short enough for other units to get their turn in between.
    pub fn bursts(self) -> impl Iterator<Item = Self> {
        const LINES: u32 = 64;
        let burst =
            move |at| Self { first: self.first + at, lines: LINES.min(self.lines - at), ..self };
        (0..self.lines).step_by(LINES as usize).map(burst)
    }
}

/// What the tiler does once a vertex warp has ended.
#[derive(Clone, Copy, Debug, Default)]
pub struct Binning {
    pub primitives: u32,
    pub corners: u32,
    pub culled: u32,
    pub clipped: u32,
    /// Of tile lists.
    pub entries: u32,
    /// The triangles that go straight to the rasteriser.
    pub handed_on: u32,
    /// Of each [`Section`] of the parameter buffer.
    pub bytes: [u32; 3],
    /// The lines that transform feedback begins in each of its buffers.
    pub captured: [Span; MAX_STREAM_TARGETS],
}

/// The parts of the parameter buffer, each of which is written from its start on.
#[derive(Clone, Copy, Debug)]
pub enum Section {
    /// State, clears and primitives.
    Records,
    Vertices,
    Lists,
}

impl Section {
    pub const ALL: [Self; 3] = [Self::Records, Self::Vertices, Self::Lists];

    /// The line with this number, in the buffer that starts at `buffer`.
    #[inline]
    pub fn line(self, buffer: Line, number: u32) -> Line {
        buffer + self as u32 * SECTION_LINES + number % SECTION_LINES
    }
}

/// Lines that the processor moves.
#[derive(Clone, Copy, Debug)]
pub struct HostAccess {
    pub stream: Stream,
    pub write: bool,
}

/// The unit of work in a geometry phase.
#[derive(Clone, Debug)]
pub struct Packet {
    pub account: Account,
    pub work: GeometryWork,
    pub binning: Binning,
}

#[derive(Clone, Debug)]
pub enum GeometryWork {
    /// A draw or clear is read and decoded.
    Command(Stream),
    /// Later vertex warps wait until it is done.
    Host(HostAccess),
    /// Later vertex warps wait for this one.
    Preamble(Warp, Arc<Scripts>),
    Vertices {
        warp: Warp,
        scripts: Arc<Scripts>,
        lines: Span,
        attributes: u32,
    },
    /// Later vertices are fetched once all earlier feedback has been written.
    Barrier,
    /// The primitives of a warp that a partial render has interrupted.
    Rest,
}

/// What became of the fragments that a [`Step::Raster`] made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    pub quads: u16,
    pub rasterized: u16,
    pub rejected: u16,
    /// Those of the rejected that hierarchical depth found.
    pub coarse: u16,
    pub depth_only: u16,
    /// Those held back, in case later ones hide them.
    pub held: u16,
}

/// What became of a fragment warp's results.
#[derive(Clone, Copy, Debug, Default)]
pub struct Results {
    pub shaded: u8,
    pub discarded: u8,
    pub written: u8,
    /// How many turns of the blend unit each of those takes: one for each narrow colour target.
    pub turns: u8,
    /// The bytes of those targets in a pixel.
    pub bytes: u8,
    pub blended: bool,
    /// Whether its fragments were held back first.
    pub was_held: bool,
    /// What it writes through the colour cache.
    pub lines: Span,
}

/// Where the rasteriser gets a triangle.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// From these lines of the parameter buffer.
    Parameters(Span),
    /// Straight from the tiler.
    Tiler,
}

/// The unit of work in a raster phase.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Takes a tile buffer, for the tile with this place in the pass's map.
    Begin {
        tile: u32,
    },
    Load(Stream),
    /// Shades vertices again, from these lines of attributes.
    Reshade {
        warp: Warp,
        lines: Span,
    },
    /// Rasterises one square of a triangle.
    Raster {
        account: Account,
        /// The triangle's first square has one, and sets it up.
        source: Option<Source>,
        coverage: Coverage,
        /// The lines that it takes through the depth cache.
        depths: Span,
    },
    /// Writes so many pixels without shading: a clear or a transfer.
    Fill {
        pixels: u32,
        /// What it writes through the colour cache.
        lines: Span,
    },
    Shade(Warp, Results),
    /// The rasteriser waits until all shaded fragments have updated the depth buffer.
    Feedback,
    Store(Stream),
    /// Gives the tile buffer back, once its stores are done.
    End {
        writes_skipped: u8,
        is_shrunk: bool,
    },
    /// Rendering Elimination compares a tile's signature, and skips it.
    Skip {
        signature: Line,
    },
    /// Empties the depth and colour caches, and writes back those that are named to the L2 cache.
    Flush {
        depth: bool,
        color: bool,
    },
}

/// A stretch of a raster phase: a tile, or part of one.
#[derive(Debug, Default)]
pub struct Piece {
    pub steps: Vec<Step>,
    pub scripts: Scripts,
}

impl Piece {
    /// About how many words it takes.
    pub fn size(&self) -> usize {
        size_of_val(&self.steps[..]) / 4 + self.scripts.size()
    }

    /// Moves its contents into vectors of the right size, and keeps its own for the next.
    pub fn take(&mut self) -> Self {
        let piece = Self { steps: self.steps.clone(), scripts: self.scripts.clone() };
        self.clear();
        piece
    }

    pub fn clear(&mut self) {
        self.steps.clear();
        self.scripts.runs.clear();
        self.scripts.words.clear();
        self.scripts.recipes.clear();
    }
}
