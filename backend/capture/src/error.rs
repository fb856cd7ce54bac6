//! What can go wrong with a capture.

use std::io;

/// Why a capture could not be written, read or played. Frames count from the program's start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file does not start as a capture does.
    #[error("not a tilepipe capture")]
    NotACapture,
    /// The file is in a format that this build does not know.
    #[error(
        "the capture has format version {0}, but this tilepipe reads up to version {known}; \
         replay it with a newer tilepipe",
        known = crate::file::VERSION
    )]
    NewerVersion(u32),
    /// The file is in a known format, but uses something that was added to it since this build.
    #[error(
        "in frame {frame} the capture has {what}, which this tilepipe does not know; replay it with a newer tilepipe"
    )]
    NewerContent {
        /// The first frame that cannot be read.
        frame: u64,
        /// The call, field or value.
        what: String,
    },
    /// The file stops before its end mark.
    #[error("the capture is truncated in frame {frame}")]
    Truncated {
        /// The first frame that is not whole.
        frame: u64,
    },
    /// The file's bytes are not those that were written.
    #[error("the capture is damaged in frame {frame}: {cause}")]
    Damaged {
        /// The first frame that is not whole.
        frame: u64,
        /// What gave the damage away.
        cause: String,
    },
    /// A call breaks the contract of [`Context`](tilepipe_pipe::Context).
    #[error("call {index} of the capture is invalid: {cause}")]
    Invalid {
        /// The call's position, from 0.
        index: u64,
        /// The rule that it breaks.
        cause: String,
    },
    /// The device refused a valid call.
    #[error(transparent)]
    Device(#[from] tilepipe_pipe::Error),
}
