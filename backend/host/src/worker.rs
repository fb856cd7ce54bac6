//! What one thread does with a task, and the memory that it keeps between tasks.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tilepipe_simd::{InstructionSet, Job, Lanes};

use crate::batch::Piece;
use crate::bins::Reach;
use crate::chunk::Chunk;
use crate::geometry::{Geometry, Streams};
use crate::options::Options;
use crate::shader::Core;
use crate::targets::Targets;
use crate::tile::{Renderer, TileMemory};

/// The raster phase of a pass, which any number of threads share.
pub struct Tiles {
    targets: Arc<Targets>,
    pub chunks: Vec<Chunk>,
    reach: Reach,
    threads: usize,
    /// How many tiles have been claimed, row by row of `reach`.
    claimed: AtomicUsize,
}

impl Tiles {
    pub fn new(targets: Arc<Targets>, chunks: Vec<Chunk>, threads: usize) -> Self {
        let reach =
            chunks.iter().map(|chunk| chunk.bins.reach).fold(Reach::default(), Reach::union);
        Self { targets, chunks, reach, threads, claimed: AtomicUsize::new(0) }
    }

    /// How many tiles no thread has claimed.
    pub fn unclaimed(&self) -> usize {
        self.reach.count().saturating_sub(self.claimed.load(Relaxed))
    }

    /// Claims neighbouring tiles, and fewer towards the end so that all threads finish together.
    fn claim(&self) -> Range<usize> {
        let count = (self.unclaimed() / (16 * self.threads)).clamp(1, 4);
        let first = self.claimed.fetch_add(count, Relaxed);
        first..self.reach.count().min(first + count)
    }
}

pub struct Worker {
    pub core: Core,
    geometry: Geometry,
    memory: TileMemory,
    instructions: InstructionSet,
}

impl Worker {
    pub fn new(options: &Options) -> Self {
        let (geometry, instructions) = (Geometry::new(options.fast_paths), options.instructions);
        Self { core: Core::default(), geometry, memory: TileMemory::default(), instructions }
    }

    /// Turns a piece into a chunk, for a pass with so many columns and rows of tiles.
    pub fn run_geometry(&mut self, piece: &Piece, grid: [u32; 2], chunk: &mut Chunk) {
        self.instructions.run(Task::Geometry(self, piece, grid, chunk));
    }

    /// Adds a piece's vertices to the streams.
    pub fn run_stream(&mut self, piece: &Piece, streams: &mut Streams) {
        self.instructions.run(Task::Stream(self, piece, streams));
    }

    /// Draws tiles until none is left to claim.
    pub fn run_tiles(&mut self, tiles: &Tiles) {
        self.instructions.run(Task::Tiles(self, tiles));
    }
}

enum Task<'a> {
    Geometry(&'a mut Worker, &'a Piece, [u32; 2], &'a mut Chunk),
    Stream(&'a mut Worker, &'a Piece, &'a mut Streams),
    Tiles(&'a mut Worker, &'a Tiles),
}

impl Job for Task<'_> {
    type Output = ();

    fn run<V: Lanes>(self) {
        match self {
            Self::Geometry(worker, piece, grid, chunk) => {
                worker.geometry.run::<V>(&mut worker.core, piece, grid, chunk);
            }
            Self::Stream(worker, piece, streams) => {
                worker.geometry.stream::<V>(&mut worker.core, piece, streams);
            }
            Self::Tiles(Worker { memory, core, .. }, tiles) => {
                let claims = std::iter::repeat_with(|| tiles.claim());
                let indices = claims.take_while(|claim| !claim.is_empty()).flatten();
                let places = indices.map(|index| tiles.reach.tile(index));
                Renderer::run::<V>(memory, core, &tiles.targets, &tiles.chunks, places);
            }
        }
    }
}
