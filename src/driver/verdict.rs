//! How a run went, gathered from all its processes.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::process::{Flock, FlockType, fcntl_getlk};

use super::say;

/// The exit status when the devices disagree.
pub const DISAGREE: u8 = 3;

const DIFFERS: &str = "differs";
const FAILED: &str = "failed";
const DRAFTS: &str = "drafts";
const INQUIRED: &str = "inquired";
const REACHED: &str = "reached";
const SETTLED: &str = "settled";

/// The folder that `run` shares with the processes under it. What they note there outlives a crash.
#[derive(Clone, Debug)]
pub struct RunFolder(pub PathBuf);

impl RunFolder {
    /// The variable that names it.
    pub const VARIABLE: &str = "TILEPIPE_RUN";

    /// Takes the next number, from 1, for a process that uses the driver.
    pub fn claim(&self) -> io::Result<u32> {
        let mut number = 1;
        loop {
            match File::create_new(self.claim_file(number)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(error),
                Ok(file) => {
                    // This kind of lock ends with the process, and a forked child does not get it.
                    // Where the file system has none, the launcher waits for its own child alone.
                    let _ = fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive);
                    std::mem::forget(file);
                    return Ok(number);
                }
            }
        }
    }

    /// The id of another process that has used the driver, and has not ended.
    pub fn living_process(&self) -> Option<u32> {
        let mut claims = (1..).map_while(|number| File::open(self.claim_file(number)).ok());
        claims.find_map(|claim| {
            let holder = fcntl_getlk(&claim, &Flock::from(FlockType::WriteLock)).ok()??.pid?;
            Some(holder.as_raw_nonzero().get().cast_unsigned())
        })
    }

    /// Whether any process has used the driver.
    pub fn is_claimed(&self) -> bool {
        self.claim_file(1).exists()
    }

    /// Notes that a process has asked what the driver offers.
    pub fn note_inquiry(&self) {
        // The folder is gone when a process outlives its launcher, and then nobody asks.
        let _ = fs::write(self.0.join(INQUIRED), "");
    }

    /// Whether any process has done that.
    pub fn has_inquiry(&self) -> bool {
        self.0.join(INQUIRED).exists()
    }

    /// Removes the [drafts](Verdict::note_draft) that killed processes have left.
    pub fn remove_drafts(&self) {
        if self.living_process().is_none() {
            for link in fs::read_dir(self.0.join(DRAFTS)).into_iter().flatten().flatten() {
                // Mostly it is gone.
                let _ = fs::read_link(link.path()).and_then(fs::remove_file);
            }
        }
    }

    fn claim_file(&self, number: u32) -> PathBuf {
        self.0.join(format!("process-{number}"))
    }
}

/// Whether the devices disagreed, and whether anything that the user asked for failed.
#[derive(Debug, Default)]
pub struct Verdict {
    differs: AtomicBool,
    failed: AtomicBool,
    reached: AtomicBool,
    settled: AtomicBool,
    shared: Option<RunFolder>,
}

impl Verdict {
    /// A verdict that all processes with this folder share.
    pub fn shared(folder: Option<RunFolder>) -> Self {
        Self { shared: folder, ..Self::default() }
    }

    /// Notes that the devices disagree.
    pub fn note_difference(&self) {
        self.raise(&self.differs, DIFFERS);
    }

    /// Notes a failure that somebody else prints.
    pub fn note_failure(&self) {
        self.raise(&self.failed, FAILED);
    }

    /// Notes that one of the chosen frames was drawn.
    pub fn note_chosen_frame(&self) {
        self.raise(&self.reached, REACHED);
    }

    /// Whether any process has drawn one of the chosen frames.
    pub fn has_reached_frames(&self) -> bool {
        self.is_raised(&self.reached, REACHED)
    }

    /// Notes that the last of the chosen frames was drawn, or that the user knows it was not.
    pub fn settle_frames(&self) {
        self.raise(&self.settled, SETTLED);
    }

    /// Whether the chosen frames were begun, and no process lived to say how far they got.
    pub fn is_cut_short(&self) -> bool {
        self.has_reached_frames() && !self.is_raised(&self.settled, SETTLED)
    }

    /// Notes a file that is of no use once this process has ended.
    pub fn note_draft(&self, draft: &Path) {
        if let Some(links) = self.folder().map(|folder| folder.join(DRAFTS)) {
            let link = links.join(std::process::id().to_string());
            // At worst the file stays.
            let _ = fs::create_dir_all(links).and_then(|()| symlink(draft, link));
        }
    }

    /// Prints and notes a failure.
    pub fn fail(&self, error: impl Display) {
        say(format_args!("tilepipe: error: {error:#}"));
        self.note_failure();
    }

    /// Whether the devices have disagreed.
    pub fn differs(&self) -> bool {
        self.is_raised(&self.differs, DIFFERS)
    }

    /// The exit status, unless all went well.
    pub fn status(&self) -> Option<ExitCode> {
        if self.differs() {
            return Some(DISAGREE.into());
        }
        self.is_raised(&self.failed, FAILED).then_some(ExitCode::FAILURE)
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        self.shared.as_ref().map(|folder| folder.0.as_path())
    }

    fn raise(&self, flag: &AtomicBool, marker: &str) {
        if let (false, Some(folder)) = (flag.swap(true, Ordering::Relaxed), self.folder()) {
            // The folder is gone when a process outlives its launcher, and then nobody asks.
            let _ = fs::write(folder.join(marker), "");
        }
    }

    fn is_raised(&self, flag: &AtomicBool, marker: &str) -> bool {
        flag.load(Ordering::Relaxed)
            || self.folder().is_some_and(|folder| folder.join(marker).exists())
    }
}
