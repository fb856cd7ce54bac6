//! Structured control flow over a mask of lanes.

use std::ops::Range;

use bit_iter::BitIter;
use tilepipe_ir::MAX_LOOP_ITERATIONS;

use crate::micro::Flow;
use crate::{Fault, LANES, Lanes, Mask, limits};

/// Calls within loops must not stop a program that the count of iterations lets run.
const CALLS_PER_ITERATION: u64 = 256;

/// An open block.
#[derive(Clone, Copy, Debug)]
struct Frame {
    kind: Block,
    /// Where to go when no lane is left.
    close: u32,
    /// The lanes that wait for the block, or for its present arm, to end.
    waiting: Mask,
    /// The lanes that wait for a loop's next iteration.
    continuing: Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Block {
    Branch,
    Loop { counted: bool },
    Subroutine { resume: u32, caller_end: u32 },
}

#[derive(Debug, Default)]
pub struct Control {
    /// The next instruction.
    pub position: u32,
    pub active: Mask,
    /// The lanes that have not been killed.
    pub alive: Mask,
    /// The end of the present subroutine.
    end: u32,
    frames: Vec<Frame>,
    calls: usize,
    /// How many more calls subroutines may make before some loop goes round.
    spare_calls: u64,
    /// The iterations left in each open loop that has a count.
    counts: Vec<[i32; LANES]>,
    /// How often each lane has gone round; empty until the first does.
    iterations: Vec<u32>,
}

impl Control {
    pub fn start(&mut self, main: Range<u32>, mask: Mask) {
        self.frames.clear();
        self.counts.clear();
        self.iterations.clear();
        (self.position, self.end, self.calls) = (0, 0, 0);
        (self.active, self.alive, self.spare_calls) = (mask, mask, MAX_LOOP_ITERATIONS.into());
        self.enter(main, mask);
    }

    /// Moves on to the next instruction that some lane needs, if there is one.
    #[inline]
    pub fn advance(&mut self) -> bool {
        while self.active == 0 || self.position == self.end {
            let Some(&frame) = self.frames.last() else { return false };
            let Block::Subroutine { resume, caller_end } = frame.kind else {
                self.position = frame.close;
                break;
            };
            self.frames.pop();
            self.active |= frame.waiting;
            (self.position, self.end, self.calls) = (resume, caller_end, self.calls - 1);
        }
        true
    }

    /// The lanes that take part in an instruction: those that run, and those that it wakes.
    #[inline]
    pub fn involved(&self, flow: Flow) -> Mask {
        match (flow, self.frames.last()) {
            (Flow::Else { .. } | Flow::EndIf, Some(frame)) => self.active | frame.waiting,
            (Flow::EndRep { .. }, Some(frame)) => self.active | frame.continuing,
            _ => self.active,
        }
    }

    /// Carries out the instruction before `position`.
    pub fn apply(
        &mut self,
        flow: Flow,
        condition: Option<&Lanes>,
        subroutines: &[Range<u32>],
    ) -> Result<(), Fault> {
        let chosen = self.active & condition.map_or(!0, |lanes| matching(lanes, |bits| bits != 0));
        match flow {
            Flow::Next => {}
            Flow::Kill => self.alive &= !chosen,
            Flow::If { close } => self.open(Block::Branch, close, chosen),
            Flow::Else { close } => {
                let frame = self.frames.last_mut().expect("an `IF` is open");
                frame.close = close;
                std::mem::swap(&mut frame.waiting, &mut self.active);
            }
            Flow::EndIf => self.active |= self.frames.pop().map_or(0, |frame| frame.waiting),
            Flow::Rep { close } => {
                let entering = condition.map_or(!0, |counts| matching(counts, |count| count > 0));
                self.counts
                    .extend(condition.map(|counts| counts.map(|count| count.to_bits() as i32)));
                let kind = Block::Loop { counted: condition.is_some() };
                self.open(kind, close, self.active & entering);
            }
            Flow::EndRep { open } => self.end_iteration(open)?,
            Flow::Break => self.leave(chosen, is_loop).waiting |= chosen,
            Flow::Continue => self.leave(chosen, is_loop).continuing |= chosen,
            Flow::Return => self.leave(chosen, is_subroutine).waiting |= chosen,
            Flow::Call { .. } if self.calls > limits::CALL_DEPTH => return Err(Fault::CallDepth),
            Flow::Call { subroutine } => {
                // Subroutines that call each other can take as long as any loop.
                if self.calls > 1 {
                    self.spare_calls = self.spare_calls.checked_sub(1).ok_or(Fault::Runaway)?;
                }
                self.enter(subroutines[subroutine as usize].clone(), chosen);
            }
        }
        Ok(())
    }

    fn open(&mut self, kind: Block, close: u32, entering: Mask) {
        self.frames.push(Frame { kind, close, waiting: self.active & !entering, continuing: 0 });
        self.active = entering;
    }

    fn enter(&mut self, code: Range<u32>, entering: Mask) {
        let kind = Block::Subroutine { resume: self.position, caller_end: self.end };
        self.open(kind, code.end, entering);
        (self.position, self.end, self.calls) = (code.start, code.end, self.calls + 1);
    }

    /// Idles `lanes`, and returns the innermost block of a kind.
    fn leave(&mut self, lanes: Mask, is_wanted: fn(Block) -> bool) -> &mut Frame {
        self.active &= !lanes;
        let frame = self.frames.iter_mut().rfind(|frame| is_wanted(frame.kind));
        frame.expect("the assembler checks the nesting")
    }

    fn end_iteration(&mut self, open: u32) -> Result<(), Fault> {
        let frame = self.frames.last_mut().expect("a `REP` is open");
        self.active |= std::mem::take(&mut frame.continuing);
        // The last iteration counts too, as it does in TGSI, which goes round once more to test.
        let (counted, finished) = (frame.kind == Block::Loop { counted: true }, self.active);
        if let Some(counts) = self.counts.last_mut().filter(|_| counted) {
            for lane in BitIter::from(self.active) {
                counts[lane] -= 1;
                frame.waiting |= Mask::from(counts[lane] == 0) << lane;
            }
            self.active &= !frame.waiting;
        }
        if self.active != 0 {
            self.position = open + 1;
            return self.count_iteration(finished);
        }
        self.active = frame.waiting;
        self.frames.pop();
        self.counts.truncate(self.counts.len() - usize::from(counted));
        self.count_iteration(finished)
    }

    fn count_iteration(&mut self, lanes: Mask) -> Result<(), Fault> {
        self.spare_calls += CALLS_PER_ITERATION;
        self.iterations.resize(LANES, 0);
        let mut most = 0;
        for (counts, bits) in self.iterations.chunks_exact_mut(8).zip(lanes.to_le_bytes()) {
            for (bit, count) in counts.iter_mut().enumerate() {
                *count += u32::from(u32::from(bits) & (1 << bit) != 0);
                most = most.max(*count);
            }
        }
        if most > MAX_LOOP_ITERATIONS { Err(Fault::Runaway) } else { Ok(()) }
    }
}

fn is_loop(kind: Block) -> bool {
    matches!(kind, Block::Loop { .. })
}

fn is_subroutine(kind: Block) -> bool {
    matches!(kind, Block::Subroutine { .. })
}

/// The lanes whose bits, as a signed integer, pass a test.
fn matching(lanes: &Lanes, passes: impl Fn(i32) -> bool) -> Mask {
    let groups = lanes.as_chunks::<8>().0;
    Mask::from_le_bytes(std::array::from_fn(|group| {
        let bit = |at: usize| u32::from(passes(groups[group][at].to_bits() as i32)) << at;
        (0..8).fold(0, |bits, at| bits | bit(at)) as u8
    }))
}
