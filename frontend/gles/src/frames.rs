//! Finding where a program's frames end.
//!
//! A swap ends one, and so does `glFinish` until the first swap, or `glFlush` in a window without
//! a back buffer. A program that does none of these is
//! watched: whatever it keeps doing after its draws is taken to end its frames.

use crate::{Context, Drawable, device::Driver, error::warn, resource::Surface};

/// A command that can end a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameEnd {
    /// `eglSwapBuffers` or `glXSwapBuffers`.
    Swap,
    /// `glFinish`.
    Finish,
    /// `glReadPixels`.
    ReadPixels,
    /// `eglCreateSyncKHR` or `glFenceSync`.
    Fence,
    /// `glFlush`.
    Flush,
}

impl FrameEnd {
    /// As `--frame-end` spells it.
    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The commands that are watched, and how often each must follow draws within one frame to be
/// believed. The more often programs use one in mid-picture, the longer that takes.
const CANDIDATES: [(FrameEnd, u32); 3] =
    [(FrameEnd::ReadPixels, 8), (FrameEnd::Fence, 16), (FrameEnd::Flush, 32)];
/// It takes this many times as long for a program that has a window or has ended a frame, since
/// that one is more likely to be loading.
const PATIENCE: u32 = 32;

#[derive(Clone, Copy, Default)]
struct Tally {
    count: u32,
    /// Whether there has been a draw since the last time.
    is_due: bool,
}

/// What is known of a program's frames.
#[derive(Default)]
pub(crate) struct Frames {
    /// What the user says ends them.
    chosen: Option<FrameEnd>,
    /// The candidate that has been believed.
    found: Option<FrameEnd>,
    tallies: [Tally; CANDIDATES.len()],
    ended: u64,
    swaps: bool,
    pub has_window: bool,
    /// Whether the frame has a clear or a draw.
    is_drawn: bool,
    /// Whether the last frame was ended by something other than a swap.
    is_unswapped: bool,
}

impl Frames {
    pub fn new(chosen: Option<FrameEnd>) -> Self {
        Self { chosen, ..Self::default() }
    }

    #[inline]
    pub fn note_drawing(&mut self) {
        self.is_drawn = true;
        self.tallies.iter_mut().for_each(|tally| tally.is_due = true);
    }

    /// Takes note of a command, and says whether it ends the frame.
    pub fn ends_at(&mut self, command: FrameEnd) -> bool {
        let is_swap = command == FrameEnd::Swap;
        let ends = match self.chosen {
            Some(chosen) => command == chosen && (is_swap || self.is_drawn),
            // The `glFinish` just before the first swap has ended that frame already.
            None if is_swap => self.is_drawn || !self.is_unswapped,
            None if command == FrameEnd::Finish => self.is_drawn && !self.swaps,
            None => self.is_drawn && self.believes(command),
        };
        if is_swap {
            (self.swaps, self.found) = (true, None);
        }
        if ends {
            (self.ended, self.is_drawn, self.tallies) = (self.ended + 1, false, Default::default());
        }
        if ends || is_swap {
            self.is_unswapped = !is_swap;
        }
        ends
    }

    fn believes(&mut self, command: FrameEnd) -> bool {
        if self.found.is_some() || self.ended > 1 {
            return self.found == Some(command);
        }
        let Some(place) = CANDIDATES.iter().position(|&(candidate, _)| candidate == command) else {
            return false;
        };
        let tally = &mut self.tallies[place];
        tally.count += u32::from(std::mem::take(&mut tally.is_due));
        let patience = if self.has_window || self.ended > 0 { PATIENCE } else { 1 };
        if tally.count < CANDIDATES[place].1 * patience {
            return false;
        }
        warn(format_args!(
            "the program does not swap, so its frames end as with `--frame-end {}`; \
             frame {} holds the first {} pictures",
            command.word(),
            self.ended,
            tally.count,
        ));
        self.found = Some(command);
        true
    }

    /// Tells the user of a program that stopped before its frames were found.
    pub fn explain_absence(&self) {
        let mut seen = CANDIDATES.iter().zip(self.tallies).filter(|(_, tally)| tally.count > 1);
        if let Some(((command, _), Tally { count, .. })) = seen.next().filter(|_| self.ended == 0) {
            let word = command.word();
            warn(format_args!("no frame ended; `--frame-end {word}` would have made {count}"));
        }
    }
}

impl Driver {
    /// Ends a frame that shows `color`.
    pub fn end_frame(&mut self, color: Option<Surface>) {
        self.resolve_samples();
        let picture = match color {
            Some(color) if color.is_multisampled() => {
                self.converted(&color, color.rect(), color.format()).ok()
            }
            color => color,
        };
        self.pipe.end_frame(picture.as_ref().map(Surface::image));
        self.settled = self.drawings;
        self.report_errors();
    }
}

impl Context {
    /// Ends the frame, if `command` is what ends them. It shows what is being drawn into.
    pub(crate) fn offer_frame_end(&self, driver: &mut Driver, command: FrameEnd) {
        let is_shown = self.framebuffers.drawable().is_some_and(Drawable::is_never_swapped);
        let stands_for_finish =
            is_shown && command == FrameEnd::Flush && driver.frames.chosen.is_none();
        if driver.frames.ends_at(if stands_for_finish { FrameEnd::Finish } else { command }) {
            let target = self.draw_target().unwrap_or_default();
            let [drawn, ..] = target.drawn(self.framebuffers.draw_buffers());
            driver.end_frame(drawn.or(target.colors[0].as_ref()).cloned());
        }
    }
}
