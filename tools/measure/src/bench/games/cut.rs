//! Cutting what comes before the play out of a trace, so that no measurement pays for it.
//!
//! Of the earlier frames, only those that make or change an object stay, and the last one, which
//! leaves the state that the play starts from. They lose their swaps and their draws to the window.

use std::ops::Range;

const CHANGES_AN_OBJECT: [&str; 13] = [
    "glXCreate",
    "glXDestroy",
    "glXMake",
    "glGen",
    "glCreate",
    "glDelete",
    "glTexImage",
    "glTexSubImage",
    "glCompressedTex",
    "glBufferData",
    "glBufferSubData",
    "glNewList",
    "glLinkProgram",
];
const DRAWS: [&str; 8] = [
    "glClear(",
    "glBegin(",
    "glEnd(",
    "glVertex2",
    "glVertex3",
    "glVertex4",
    "glDrawArrays",
    "glDrawElements",
];
pub const SWAP: &str = "glXSwapBuffers(";

/// Hears a trace's calls in order, and chooses those that stay.
#[derive(Default)]
pub struct Cut {
    play: Range<usize>,
    frame: usize,
    /// The calls of this frame that stay if the frame does.
    candidates: Vec<u64>,
    frame_stays: bool,
    in_framebuffer: bool,
    in_list: bool,
    kept: Vec<Range<u64>>,
}

impl Cut {
    pub fn new(play: Range<usize>) -> Self {
        Self { play, ..Self::default() }
    }

    /// `call` is as `apitrace dump` prints it, without the names of arguments.
    pub fn hear(&mut self, number: u64, call: &str) {
        let is_any = |names: &[&str]| names.iter().any(|name| call.starts_with(name));
        if call.starts_with("glBindFramebuffer") {
            self.in_framebuffer = !call.ends_with(", 0)");
        }
        self.in_list = call.starts_with("glNewList") || self.in_list && !is_any(&["glEndList"]);
        let (is_play, is_swap) = (self.play.contains(&self.frame), call.starts_with(SWAP));
        let is_last_before = self.frame + 1 == self.play.start;
        let is_shown = is_any(&DRAWS) && !self.in_framebuffer && !self.in_list;
        if is_play || !is_shown && (!is_swap || is_last_before) {
            self.candidates.push(number);
        }
        self.frame_stays |= self.frame < self.play.start && is_any(&CHANGES_AN_OBJECT);
        if is_swap {
            self.end_frame(is_play || is_last_before);
        }
    }

    fn end_frame(&mut self, is_needed: bool) {
        let stays = std::mem::take(&mut self.frame_stays) || is_needed;
        for number in self.candidates.drain(..).filter(|_| stays) {
            match self.kept.last_mut() {
                Some(last) if last.end == number => last.end += 1,
                _ => self.kept.push(number..number + 1),
            }
        }
        self.frame += 1;
    }

    /// The calls that stay, in apitrace's syntax; none if the trace ends before the play does.
    pub fn calls(&self) -> Option<String> {
        let ranges = self.kept.iter().map(|calls| format!("{}-{}", calls.start, calls.end - 1));
        (self.frame >= self.play.end).then(|| Vec::from_iter(ranges).join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::Cut;

    #[test]
    fn objects_and_draws_into_them_stay_and_idle_frames_go() {
        let (draw, swap) = ("glDrawArrays(GL_TRIANGLES, 0, 3)", "glXSwapBuffers(0x1, 2)");
        let frames: [&[&str]; 5] = [
            &[
                "glTexImage2D(GL_TEXTURE_2D)",
                "glBindFramebuffer(GL_FRAMEBUFFER, 1)",
                draw,
                "glBindFramebuffer(GL_FRAMEBUFFER, 0)",
                draw,
                swap,
            ],
            &["glEnable(GL_FOG)", draw, swap],
            &["glEnable(GL_BLEND)", draw, swap],
            &[draw, swap],
            &["glDeleteTextures(1, &1)", swap],
        ];
        let cut = |play| {
            let mut cut = Cut::new(play);
            (0..).zip(frames.concat()).for_each(|(number, call)| cut.hear(number, call));
            cut.calls()
        };
        assert_eq!(cut(3..4).as_deref(), Some("0-3,9-9,11-13"));
        assert_eq!(cut(3..6), None);
    }
}
