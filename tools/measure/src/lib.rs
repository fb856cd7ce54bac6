//! What `tilepipe-bench`, `tilepipe-calibrate`, `tilepipe-cgc` and `tilepipe-suites` share. Each
//! has a folder here, and runs a `tilepipe` that is already built.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The `tilepipe` that was given, or else the one beside this program.
pub fn tilepipe(given: Option<&Path>) -> PathBuf {
    let beside = || std::env::current_exe().unwrap_or_default().with_file_name("tilepipe");
    given.map_or_else(beside, Path::to_owned)
}

/// The exit status of a run that says whether all was well. An error is printed, unless it is that
/// the reader of the output has gone, which gives `unread`.
pub fn exit(result: anyhow::Result<bool>, unread: ExitCode) -> ExitCode {
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            unread
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
