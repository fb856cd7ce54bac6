//! Puts off writing uploads until the next draw.
//!
//! While a program uploads, the device's threads have nothing to do. After a draw they have, so the
//! time spent on compression then delays the frame much less. A thread of the recorder's own does
//! worse: the kernel wakes it on the program's processor.

use std::convert::Infallible;
use std::fs::File;
use std::io;
use std::ops::Range;

use crate::{Call, Writer};

/// The most that waits. An upload that does not fit is written at once, without a copy.
const BACKLOG_BYTES: usize = 8 << 20;

/// A [`Writer`] that may lag behind, but not past a draw or the end of a frame.
pub(crate) struct Scribe {
    writer: Writer<File>,
    /// The calls that wait, as ranges of `data`.
    calls: Vec<Call<Range<usize>>>,
    data: Vec<u8>,
}

impl Scribe {
    pub fn new(writer: Writer<File>) -> Self {
        Self { writer, calls: Vec::new(), data: Vec::new() }
    }

    pub fn write(&mut self, call: &Call<&[u8]>) -> io::Result<()> {
        let fits = |bytes| size_of_val(&*self.calls) + self.data.len() + bytes <= BACKLOG_BYTES;
        let waits = match call {
            Call::WriteBuffer { data, .. } | Call::WriteTexture { data, .. } => fits(data.len()),
            Call::Draw(_) | Call::StreamOut { .. } | Call::EndFrame(_) => false,
            _ => !self.calls.is_empty() && fits(0),
        };
        if waits {
            self.put_off(call);
            return Ok(());
        }
        let had_uploads = !self.calls.is_empty();
        self.catch_up()?;
        self.writer.write(call)?;
        if had_uploads { self.writer.compress_ahead() } else { Ok(()) }
    }

    /// Writes the calls since the last frame's end too.
    pub fn finish(mut self) -> io::Result<()> {
        self.catch_up()?;
        self.writer.finish().map(drop)
    }

    fn put_off(&mut self, call: &Call<&[u8]>) {
        let Ok(call) = call.try_map(|data| {
            self.data.extend_from_slice(data);
            Ok::<_, Infallible>(self.data.len() - data.len()..self.data.len())
        });
        self.calls.push(call);
    }

    fn catch_up(&mut self) -> io::Result<()> {
        for call in self.calls.drain(..) {
            let Ok(call) = call.try_map(|range| Ok::<_, Infallible>(&self.data[range.clone()]));
            self.writer.write(&call)?;
        }
        self.data.clear();
        Ok(())
    }
}
