//! Running a range of frames on one device, and the rest on another.

use std::ops::Range;
use std::sync::Arc;

use tilepipe_pipe::{Caps, Context, Error, QueryId, Screen};

use crate::timeline::Timeline;
use crate::{Call, Listener, Shadow, Tap};

/// A screen that shows `chosen` some frames alone, and leaves all others to `rest`.
///
/// To `chosen`, the range looks like a whole program: a new context, the calls that recreate the
/// state at the range's start, the frames, and the context's end. So a [`Recorder`](crate::Recorder)
/// in that place writes a self-contained capture.
#[derive(Clone)]
pub struct Excerpt {
    chosen: Arc<dyn Screen>,
    rest: Arc<dyn Screen>,
    frames: Range<u64>,
}

impl Excerpt {
    /// `frames` count from a context's creation.
    pub fn new(chosen: Arc<dyn Screen>, frames: Range<u64>, rest: Arc<dyn Screen>) -> Self {
        Self { chosen, rest, frames }
    }

    fn screen_for(&self, frame: u64) -> &dyn Screen {
        if self.frames.contains(&frame) { &*self.chosen } else { &*self.rest }
    }
}

impl Screen for Excerpt {
    fn name(&self) -> String {
        self.chosen.name()
    }

    fn caps(&self) -> Caps {
        self.chosen.caps().intersect(self.rest.caps())
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Ok(Box::new(Tap(Handover {
            device: self.screen_for(0).create_context()?,
            excerpt: self.clone(),
            shadow: Some(Shadow::default()),
            timeline: Timeline::default(),
            frame: 0,
            errors: Vec::new(),
        })))
    }
}

struct Handover {
    excerpt: Excerpt,
    device: Box<dyn Context>,
    /// Kept as long as a change of devices lies ahead.
    shadow: Option<Shadow>,
    timeline: Timeline,
    frame: u64,
    errors: Vec<Error>,
}

impl Handover {
    fn next_frame(&mut self) {
        let frames = self.excerpt.frames.clone();
        self.frame += 1;
        if frames.contains(&self.frame) != frames.contains(&(self.frame - 1))
            && let Err(error) = self.change_devices()
        {
            let frame = self.frame;
            self.errors
                .push(Error::Device(format!("cannot change devices at frame {frame}: {error}")));
            self.shadow = None;
        }
        if self.frame >= frames.end {
            self.shadow = None;
        }
    }

    fn change_devices(&mut self) -> Result<(), Error> {
        let Some(shadow) = &self.shadow else { return Ok(()) };
        let mut next = self.excerpt.screen_for(self.frame).create_context()?;
        shadow.snapshot(&mut *self.device, |call| {
            if let Call::BeginQuery { id, start, .. } = call {
                self.timeline.place(id, start);
            }
            call.apply(&mut *next)
        })?;
        self.timeline.change_clocks();
        self.errors.extend(self.device.take_errors());
        self.device = next;
        Ok(())
    }
}

impl Listener for Handover {
    fn device(&mut self) -> &mut dyn Context {
        &mut *self.device
    }

    fn heard(&mut self, call: &Call<&[u8]>) {
        if let Some(shadow) = &mut self.shadow {
            shadow.follow(call);
        }
        self.timeline.follow(call);
        if let Call::EndFrame(_) = call {
            self.next_frame();
        }
    }

    fn answer(&mut self, id: QueryId, result: u64) -> u64 {
        self.timeline.place(id, result)
    }

    fn take_errors(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.errors)
    }
}
