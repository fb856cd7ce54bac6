//! What can go wrong while assembling and while running.

use std::ops::Range;

/// Why a text is not a program that the machine can run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
#[non_exhaustive]
pub struct Error {
    /// What is wrong.
    pub message: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, in characters from 1.
    pub column: u32,
    /// The faulty bytes of the text.
    pub span: Range<usize>,
}

impl Error {
    pub(crate) fn new(text: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        let before = &text[..span.start];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Self {
            message: message.into(),
            line: before.matches('\n').count() as u32 + 1,
            column: line.chars().count() as u32 + 1,
            span,
        }
    }
}

/// Why a run was abandoned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A lane went round its loops, or made calls, more than
    /// [`MAX_LOOP_ITERATIONS`](tilepipe_ir::MAX_LOOP_ITERATIONS) times.
    #[error("the program looped more than {} times", tilepipe_ir::MAX_LOOP_ITERATIONS)]
    Runaway,
    /// Too many subroutines were unfinished at once.
    #[error("calls nested more than {} deep", crate::limits::CALL_DEPTH)]
    CallDepth,
}
