//! The work that has been submitted, and the order in which it may run.
//!
//! Pieces of geometry run as soon as they arrive, in any order. A pass's tiles run once it is
//! closed, its geometry is done, and the passes before it have finished. A pass with much geometry
//! comes in several *parts*, each of which is rasterised by itself; that bounds the memory.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tilepipe_guest::real_time;

use crate::batch::Piece;
use crate::chunk::Chunk;
use crate::state::Counter;
use crate::targets::Targets;
use crate::worker::Tiles;

/// The [weight](crate::batch::Batch::weight) at which a part is closed.
const PART_WEIGHT: usize = 16 << 20;
/// The most parts that may wait, however light.
const MAX_PARTS: usize = 32;

struct Part {
    /// The number of its pass.
    pass: u64,
    is_closed: bool,
    ends_pass: bool,
    targets: Arc<Targets>,
    weight: usize,
    /// Each piece's chunk, in order, and how many are yet to be made.
    chunks: Vec<Chunk>,
    missing: usize,
    tiles: Option<Arc<Tiles>>,
    /// The threads that are drawing its tiles.
    drawing: usize,
}

/// Names the chunk that a piece becomes.
#[derive(Clone, Copy)]
pub struct Slot {
    part: u64,
    chunk: usize,
}

#[expect(clippy::large_enum_variant, reason = "a task is moved once, and never stored")]
pub enum Task {
    Geometry { piece: Piece, grid: [u32; 2], chunk: Chunk, slot: Slot },
    Tiles(Arc<Tiles>),
}

#[derive(Default)]
pub struct Queue {
    parts: VecDeque<Part>,
    /// How many parts have left the front.
    retired: u64,
    pieces: VecDeque<(Piece, Slot)>,
    /// Used chunks, by [`Chunk::maker`].
    spare: Vec<Vec<Chunk>>,
    /// The number of the last pass that has finished.
    pub finished: u64,
    /// The timestamps that wait, each for the pass with its number.
    times: VecDeque<(u64, Counter)>,
}

impl Queue {
    /// Adds a piece to the pass with this number, which is the newest.
    pub fn push(&mut self, pass: u64, targets: &Arc<Targets>, piece: Piece, weight: usize) {
        if let Some(part) = self.parts.back_mut().filter(|part| part.weight >= PART_WEIGHT) {
            part.is_closed = true;
        }
        if self.parts.back().is_none_or(|part| part.is_closed) {
            self.parts.push_back(Part {
                pass,
                is_closed: false,
                ends_pass: false,
                targets: targets.clone(),
                weight: 0,
                chunks: Vec::new(),
                missing: 0,
                tiles: None,
                drawing: 0,
            });
        }
        let number = self.retired + self.parts.len() as u64 - 1;
        let part = self.parts.back_mut().expect("there is an open part");
        self.pieces.push_back((piece, Slot { part: number, chunk: part.chunks.len() }));
        part.chunks.push(Chunk::default());
        part.missing += 1;
        part.weight += weight;
    }

    /// Closes the newest pass, which has a piece.
    pub fn end_pass(&mut self) {
        let part = self.parts.back_mut().expect("a pass that has a piece has an open part");
        (part.is_closed, part.ends_pass) = (true, true);
    }

    /// Sets `time` once the newest pass, which has this number, has finished.
    pub fn take_time(&mut self, pass: u64, time: Counter) {
        self.times.push_back((pass, time));
        self.set_times();
    }

    fn set_times(&mut self) {
        while let Some((_, time)) = self.times.pop_front_if(|(pass, _)| *pass <= self.finished) {
            time.store(real_time().as_nanos() as u64, Relaxed);
        }
    }

    /// Whether the application should wait before it submits more.
    pub fn is_full(&self) -> bool {
        let weight: usize = self.parts.iter().map(|part| part.weight).sum();
        self.parts.len() > MAX_PARTS || (self.parts.len() > 1 && weight > PART_WEIGHT * 3 / 2)
    }

    pub fn has_geometry(&self) -> bool {
        self.parts.iter().any(|part| part.missing > 0)
    }

    /// Whether the oldest part can be rasterised.
    fn front_is_ready(&self) -> bool {
        self.parts.front().is_some_and(|part| part.is_closed && part.missing == 0)
    }

    fn piece_is_ready(&self) -> bool {
        self.pieces.front().is_some_and(|(piece, _)| piece.batch.after_pass <= self.finished)
    }

    /// Roughly how many more threads could find work now.
    pub fn vacancies(&self) -> usize {
        let tiles = self.parts.front().filter(|_| self.front_is_ready()).map_or(0, |part| {
            part.tiles.as_ref().map_or(1, |tiles| tiles.unclaimed().saturating_sub(part.drawing))
        });
        tiles + if self.piece_is_ready() { self.pieces.len() } else { 0 }
    }

    /// The most urgent task that can run, for one of so many threads. Tiles come first, as they
    /// free memory.
    pub fn take(&mut self, thread: usize, threads: usize) -> Option<Task> {
        if self.front_is_ready() {
            let part = &mut self.parts[0];
            let tiles = part.tiles.get_or_insert_with(|| {
                Arc::new(Tiles::new(
                    part.targets.clone(),
                    std::mem::take(&mut part.chunks),
                    threads,
                ))
            });
            // With nobody drawing, even a part without tiles needs a thread to retire it.
            if tiles.unclaimed() > 0 || part.drawing == 0 {
                part.drawing += 1;
                return Some(Task::Tiles(tiles.clone()));
            }
        }
        if !self.piece_is_ready() {
            return None;
        }
        let (piece, slot) = self.pieces.pop_front()?;
        let grid = self.part(slot).targets.grid();
        Some(Task::Geometry { piece, grid, chunk: self.chunk_for(thread), slot })
    }

    /// If it can, one that is still in the thread's own cache: to write to another's is slow.
    fn chunk_for(&mut self, thread: usize) -> Chunk {
        self.spare.resize_with(self.spare.len().max(thread + 1), Vec::new);
        let used = self.spare[thread].pop().or_else(|| self.spare.iter_mut().find_map(Vec::pop));
        Chunk { maker: thread, ..used.unwrap_or_default() }
    }

    fn part(&mut self, slot: Slot) -> &mut Part {
        &mut self.parts[(slot.part - self.retired) as usize]
    }

    /// Takes back a task that has run.
    pub fn complete(&mut self, task: Task) {
        match task {
            Task::Geometry { chunk, slot, .. } => {
                let part = self.part(slot);
                part.chunks[slot.chunk] = chunk;
                part.missing -= 1;
            }
            Task::Tiles(tiles) => {
                drop(tiles);
                self.parts[0].drawing -= 1;
                if self.parts[0].drawing == 0 {
                    self.retire();
                }
            }
        }
    }

    fn retire(&mut self) {
        let Some(part) = self.parts.pop_front() else { return };
        self.retired += 1;
        if part.ends_pass {
            self.finished = part.pass;
            self.set_times();
        }
        let chunks = part.tiles.and_then(Arc::into_inner).map(|tiles| tiles.chunks);
        // In reverse, so that the same piece of the next frame gets a chunk of the right size.
        for mut chunk in chunks.unwrap_or_default().into_iter().rev() {
            chunk.batch = None;
            self.spare[chunk.maker].push(chunk);
        }
    }
}
