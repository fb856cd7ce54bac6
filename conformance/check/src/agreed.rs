//! The state on which both devices last agreed, and the calls since.

use std::collections::VecDeque;

use tilepipe_capture::{Call, Shadow};
use tilepipe_reference::Device;

pub const MOST_LOGGED_BYTES: usize = 64 << 20;
const TAKES_ALL: &str = "the reference device refuses nothing";

/// The state at the end of the last pass. It never draws: it is given the compared results.
#[derive(Default)]
pub struct Agreed {
    shadow: Shadow,
    store: Device,
    /// The calls since.
    log: Vec<Call>,
    /// What they write to buffers and textures.
    uploaded_bytes: usize,
    /// For each [`Call::StreamOut`] among them, the writes that have its effect.
    streamed: VecDeque<Vec<Call>>,
}

impl Agreed {
    pub fn shadow(&self) -> &Shadow {
        &self.shadow
    }

    pub fn log(&self) -> &[Call] {
        &self.log
    }

    pub fn remember(&mut self, call: &Call<&[u8]>) {
        if let Call::WriteBuffer { data, .. } | Call::WriteTexture { data, .. } = call {
            self.uploaded_bytes += data.len();
        }
        self.log.push(call.owned());
    }

    /// Whether the log holds so much that it must not wait for the end of the pass.
    pub fn is_far_behind(&self) -> bool {
        self.uploaded_bytes > MOST_LOGGED_BYTES
    }

    /// Says what the latest [`Call::StreamOut`] wrote.
    pub fn remember_stream(&mut self, writes: Vec<Call>) {
        self.streamed.push_back(writes);
    }

    /// The calls that bring a new context to the state before [`Agreed::log`].
    pub fn setup(&mut self) -> Vec<Call> {
        self.shadow.calls(&mut self.store).expect(TAKES_ALL)
    }

    /// Moves on to the end of the log. `writes` give the images that it has drawn to their pixels.
    pub fn catch_up<'a>(&mut self, writes: impl IntoIterator<Item = Call<&'a [u8]>>) {
        self.uploaded_bytes = 0;
        for call in self.log.drain(..) {
            self.shadow.follow(&call);
            match call {
                Call::Draw(_) | Call::Clear(_) => {}
                Call::CopyTexture { .. } | Call::Blit(_) | Call::GenerateMipmap(_) => {}
                // These change no resource, and would each cost a copy.
                Call::ReadTexture { .. } | Call::ReadBuffer(_) | Call::SetConstants(_) => {}
                Call::StreamOut { .. } => {
                    for write in self.streamed.pop_front().unwrap_or_default() {
                        write.apply(&mut self.store).expect(TAKES_ALL);
                    }
                }
                _ => call.apply(&mut self.store).expect(TAKES_ALL),
            }
        }
        writes.into_iter().for_each(|write| write.apply(&mut self.store).expect(TAKES_ALL));
    }
}
