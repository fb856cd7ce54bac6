//! Telling a terminal how far a long run has come.
//!
//! The program prints there too, so these are whole lines, and ever rarer, rather than a bar.

use std::io::IsTerminal;
use std::ops::Range;
use std::time::Duration;

use tilepipe_guest::real_time;

const FIRST_GAP: Duration = Duration::from_secs(4);
const LONGEST_GAP: Duration = Duration::from_secs(60);

pub struct Progress {
    frames: Range<u64>,
    due: Duration,
    gap: Duration,
}

impl Progress {
    /// `None` unless standard error is a terminal.
    pub fn on_terminal(frames: Range<u64>) -> Option<Self> {
        std::io::stderr().is_terminal().then(|| Self::new(frames, real_time()))
    }

    fn new(frames: Range<u64>, now: Duration) -> Self {
        Self { frames, due: now + FIRST_GAP, gap: FIRST_GAP }
    }

    /// What to say, if anything, when `frame` is the next to be drawn.
    pub fn line(&mut self, frame: u64, now: Duration) -> Option<String> {
        let Range { start, end } = self.frames;
        if now < self.due || frame >= end {
            return None;
        }
        self.gap = LONGEST_GAP.min(2 * self.gap);
        self.due = now + self.gap;
        Some(if frame < start {
            format!("tilepipe: at frame {frame}, on the way to {start}")
        } else if end < u64::MAX {
            format!("tilepipe: at frame {frame} of {start}..{end}")
        } else {
            format!("tilepipe: at frame {frame}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_at_a_frame_a_second(frames: Range<u64>) -> Vec<String> {
        let mut progress = Progress::new(frames, Duration::ZERO);
        (1..200).filter_map(|frame| progress.line(frame, Duration::from_secs(frame))).collect()
    }

    #[test]
    fn lines_grow_rarer_up_to_one_a_minute() {
        let expected = [4, 12, 28, 60, 120, 180].map(|frame| format!("tilepipe: at frame {frame}"));
        assert_eq!(lines_at_a_frame_a_second(0..u64::MAX), expected);
    }

    #[test]
    fn lines_name_the_chosen_frames_and_end_with_them() {
        assert_eq!(
            lines_at_a_frame_a_second(10..20),
            ["tilepipe: at frame 4, on the way to 10", "tilepipe: at frame 12 of 10..20"]
        );
    }
}
