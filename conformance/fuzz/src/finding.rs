//! What a case can show to be wrong.

use std::fmt;

use tilepipe_capture::Call;
use tilepipe_check::Mismatch;

/// One way of drawing a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Executor {
    /// The interpreter, on the program as the front end lowers it.
    Unoptimised,
    /// The interpreter, after the passes that keep every bit.
    ExactPasses,
    /// The same, on the program in other words.
    Rewritten,
    /// The interpreter, after all passes.
    Optimised,
    /// The `jit` device.
    Jit,
    /// The `sim` device.
    Sim,
    /// Mesa's llvmpipe.
    Llvmpipe,
}

/// What a scene writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A target of its draws or of a blit.
    Image,
    /// A buffer of transform feedback, as one row of words.
    Feedback,
    /// The count of a query.
    Query,
}

/// What went wrong with an executor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// What it wrote is not what this other one wrote.
    Differs(Executor, Subject, Mismatch),
    /// It gave this error, or panicked with this message.
    Failed(String),
}

/// The first thing that went wrong with a case.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Who is at fault.
    pub executor: Executor,
    /// How.
    pub problem: Problem,
    /// What it was given to draw; empty if the program did not link.
    pub calls: Vec<Call>,
    /// The options of `tilepipe replay` that the case chose, beyond those that it was run with.
    pub options: Vec<String>,
}

impl fmt::Display for Executor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Unoptimised => "the unoptimised interpreter",
            Self::ExactPasses => "the interpreter after the exact passes",
            Self::Rewritten => "the rewritten program",
            Self::Optimised => "the optimised interpreter",
            Self::Jit => "jit",
            Self::Sim => "sim",
            Self::Llvmpipe => "llvmpipe",
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let executor = self.executor;
        match &self.problem {
            Problem::Failed(message) => write!(out, "{executor} failed: {}", message.trim_end()),
            Problem::Differs(other, Subject::Query, _) => {
                write!(out, "{executor} differs from {other} in the count of a query")
            }
            Problem::Differs(other, Subject::Feedback, Mismatch { first: [word, _], .. }) => {
                write!(out, "{executor} differs from {other} in word {word} of a feedback buffer")
            }
            Problem::Differs(other, Subject::Image, Mismatch { first: [x, y], count: 1 }) => {
                write!(out, "{executor} differs from {other} at ({x}, {y})")
            }
            Problem::Differs(other, Subject::Image, Mismatch { first: [x, y], count }) => {
                write!(
                    out,
                    "{executor} differs from {other} in {count} pixels, first at ({x}, {y})"
                )
            }
        }
    }
}
