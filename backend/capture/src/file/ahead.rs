//! Decodes a capture on a thread of its own, while earlier calls are played.

use std::convert::Infallible;
use std::io::{self, Read};
use std::sync::mpsc::{self, SyncSender};

use super::Reader;
use crate::{Call, Error};

/// A batch ends with its frame, or once its calls and their data take so many bytes.
const BATCH_BYTES: usize = 256 << 10;
/// So many batches may wait to be played.
const BATCHES: usize = 16;

type Batch = Vec<Result<Call, Error>>;

impl<R: Read + Send + 'static> Reader<R> {
    /// The same items, decoded a few megabytes ahead by another thread. That thread ends soon after
    /// the iterator is dropped, or else once a read from a pipe returns.
    pub fn read_ahead(self) -> io::Result<impl Iterator<Item = Result<Call, Error>>> {
        let (sender, batches) = mpsc::sync_channel(BATCHES);
        let thread = std::thread::Builder::new().spawn(move || self.send_batches(&sender))?;
        // A panic must not look like the capture's end.
        let end = std::iter::once_with(move || {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Batch::new()
        });
        Ok(batches.into_iter().chain(end).flatten())
    }

    fn send_batches(self, sender: &SyncSender<Batch>) {
        let (mut batch, mut bytes) = (Batch::new(), 0);
        for call in self {
            bytes += call.as_ref().map_or(0, size);
            let ends_frame = matches!(call, Ok(Call::EndFrame(_)));
            batch.push(call);
            if ends_frame || bytes >= BATCH_BYTES {
                bytes = 0;
                if sender.send(std::mem::take(&mut batch)).is_err() {
                    return;
                }
            }
        }
        _ = sender.send(batch);
    }
}

fn size(call: &Call) -> usize {
    let mut bytes = size_of::<Call>();
    _ = call.try_map(|data| {
        bytes += data.len();
        Ok::<_, Infallible>(())
    });
    bytes
}
