//! The capture file, which docs/capture.md describes.
//!
//! [`blocks`] carries a stream of bytes; the stream is a run of [`Record`]s.

mod ahead;
mod blocks;
mod changes;
mod encoding;
mod reader;
mod schema;
mod writer;

use std::collections::VecDeque;
use std::fs::File;
use std::path::Path;

use tilepipe_pipe::ProgramId;

pub use reader::Reader;
pub use writer::Writer;

use crate::{Call, Error};

pub(crate) const VERSION: u32 = 3;
const MAGIC: [u8; 16] = *b"tilepipe capture";

/// Data of this size or more is a blob; for less, a reference would save nothing.
const SMALLEST_BLOB: usize = 256;
/// How many bytes of the latest blobs a record may refer to, and so a reader has to keep.
const BLOB_WINDOW: usize = 256 << 20;

/// One item of the stream: a 16-bit length, then this as [`schema`] has it.
enum Record<'a> {
    /// Comes before all blobs and calls: the program's number for the capture's first frame.
    Start(u64),
    /// The next blob, whose bytes follow the record. Blobs are numbered from 0.
    Blob(u64),
    /// [`Call::CreateProgram`], with the encoded program as data.
    Program(ProgramId, Data<'a>),
    /// Any other call.
    Call(Call<Data<'a>>),
    /// The next blob, as a [change](changes) of the one with this number. Since version 2.
    Change(u64),
    /// Comes before [`Record::Start`], if at all: so many of the first frames are warm-up.
    Warmup(u64),
}

/// The data of a stored call.
enum Data<'a> {
    Inline(&'a [u8]),
    Blob(u64),
}

/// Something for each of the latest blobs. Writer and reader forget by the same rule, and only
/// between calls.
struct Window<T> {
    entries: VecDeque<(T, usize)>,
    first: u64,
    bytes: usize,
}

impl<T> Window<T> {
    fn new() -> Self {
        Self { entries: VecDeque::new(), first: 0, bytes: 0 }
    }

    /// Adds the entry for a blob of `bytes`, and returns the blob's number.
    fn push(&mut self, entry: T, bytes: usize) -> u64 {
        self.entries.push_back((entry, bytes));
        self.bytes += bytes;
        self.first + self.entries.len() as u64 - 1
    }

    fn get(&self, number: u64) -> Option<&T> {
        let position = usize::try_from(number.checked_sub(self.first)?).ok()?;
        self.entries.get(position).map(|(entry, _)| entry)
    }

    /// Hands the oldest entries to `forget`, until the rest fit [`BLOB_WINDOW`].
    fn trim(&mut self, mut forget: impl FnMut(T)) {
        while self.bytes > BLOB_WINDOW
            && let Some((entry, bytes)) = self.entries.pop_front()
        {
            self.bytes -= bytes;
            self.first += 1;
            forget(entry);
        }
    }
}

/// Reads a whole capture into memory, with any [warm-up frames](Reader::warmup).
pub fn read_calls(path: &Path) -> Result<Vec<Call>, Error> {
    Reader::open(path)?.collect()
}

/// Writes `calls` as a capture that starts at frame 0.
pub fn write_calls(path: &Path, calls: &[Call]) -> Result<(), Error> {
    let mut writer = Writer::new(File::create(path)?, 0)?;
    calls.iter().try_for_each(|call| writer.write(call))?;
    writer.finish()?;
    Ok(())
}
