//! Shrinks a capture on which `jit` and `sim` differ to a small `.shader_test` file.
//! `docs/cross-check.md` describes the steps.
//!
//! ```no_run
//! use std::path::Path;
//!
//! let backends = tilepipe_check::Backends::default();
//! let capture = tilepipe_capture::Reader::open(Path::new("draw.tpc"))?;
//! let reduced = tilepipe_reduce::reduce(capture, &backends, || false, |_| ())?;
//! std::fs::write("reduced.shader_test", reduced.text)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod commands;
mod convert;
mod format;
mod forms;
mod glsl;
mod oracle;
mod shrink;
mod target;
mod test_file;
mod texture;

use std::sync::mpsc;

use tilepipe_capture::{Call, Player};
use tilepipe_check::{Backends, Case};

use oracle::Oracle;

/// Why nothing was reduced.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The capture cannot be played.
    #[error(transparent)]
    Capture(#[from] tilepipe_capture::Error),
    /// A device refused.
    #[error(transparent)]
    Device(#[from] tilepipe_pipe::Error),
    /// There is nothing to reduce.
    #[error("jit and sim agree on this capture; give the options with which they differed")]
    NoDifference,
    /// The difference comes and goes.
    #[error("the pass that differs gives the same pixels when it is repeated alone")]
    Unrepeatable,
    /// The difference is not one that a test file can hold, for this reason.
    #[error("a test file cannot show this difference: {0}")]
    Inexpressible(&'static str),
}

const LOST: &str = "it is lost when the draws are written as GLSL and separate primitives, into targets \
    of one colour. Look at replaced shaders, instancing, indices, vertex formats, compressed \
    textures, ranges of buffers and levels, what the targets held before, and what a link adds \
    for the state of OpenGL 2.1";

/// A test file on which the devices differ.
#[derive(Clone, Debug)]
pub struct Reduced {
    /// The `.shader_test` file.
    pub text: String,
    /// The lines of both shaders together.
    pub glsl_lines: usize,
    /// Whether it had to stop while something was left to try.
    pub unfinished: bool,
}

/// Reduces the first difference in `capture`, and settles for what it has once `must_stop` holds.
/// `progress` hears the lines of GLSL that are left.
pub fn reduce(
    capture: impl IntoIterator<Item = Result<Call, tilepipe_capture::Error>>,
    backends: &Backends,
    must_stop: impl Fn() -> bool,
    mut progress: impl FnMut(usize),
) -> Result<Reduced, Error> {
    let isolated =
        first_difference(capture, backends)?.isolate(backends)?.ok_or(Error::Unrepeatable)?;
    forms::check_subject(&isolated)?;
    let (merged, oracle) = (forms::merged_program(&isolated.case)?, Oracle::new(backends)?);
    let tests = forms::forms(&isolated, &merged.sources)
        .into_iter()
        .filter_map(|form| convert::to_test(&isolated.case, isolated.pixel(), &merged, form));
    // A slight difference may not survive the change of render target.
    let mut tests = tests.flat_map(|test| [shrink::amplified(&test), test].into_iter().rev());
    let mut test = tests.find(|test| oracle.differs(test)).ok_or(Error::Inexpressible(LOST))?;
    let mut unfinished = false;
    shrink::run(&mut test, &mut |candidate| {
        unfinished = must_stop();
        let keep = !unfinished && oracle.differs(candidate);
        keep.then(|| progress(candidate.glsl_lines())).is_some()
    });
    let text = oracle.final_text(&test)?.ok_or(Error::Unrepeatable)?;
    Ok(Reduced { text, glsl_lines: test.glsl_lines(), unfinished })
}

fn first_difference(
    capture: impl IntoIterator<Item = Result<Call, tilepipe_capture::Error>>,
    backends: &Backends,
) -> Result<Case, Error> {
    let (sender, found) = mpsc::channel();
    let mut player =
        Player::new(&*backends.check(move |difference| drop(sender.send(Case::of(difference)))))?;
    for call in capture.into_iter().chain([Ok(Call::Finish)]) {
        player.play(&call?)?;
        if let Ok(case) = found.try_recv() {
            return Ok(case);
        }
    }
    Err(Error::NoDifference)
}
