//! Errors and warnings, and the text of an info log.

use std::fmt;

/// A place in a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The source string's number, which is 0 unless `#line` sets it.
    pub file: u32,
    /// The line, from 1, as `#line` counts it.
    pub line: u32,
    /// The byte within the line, from 1.
    pub column: u32,
    /// The byte within the whole source, whatever `#line` says.
    pub offset: u32,
}

/// Whether a [`Diagnostic`] stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// One message. It displays as `0:LINE(COLUMN): error: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// Where it is; a link error has no place.
    pub location: Option<Location>,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Location { file, line, column, .. }) = self.location {
            write!(f, "{file}:{line}({column}): ")?;
        }
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        write!(f, "{severity}: {}", self.message)
    }
}

/// The messages of a compilation or a link. They display as an info log, one to a line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}

impl std::error::Error for Diagnostics {}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

impl Location {
    pub(crate) fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { location: Some(self), ..link_error(message) }
    }

    pub(crate) fn warning(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self.error(message) }
    }
}

pub(crate) fn link_error(message: impl Into<String>) -> Diagnostic {
    Diagnostic { severity: Severity::Error, location: None, message: message.into() }
}

/// Returns an error at a location, or a link error.
macro_rules! bail {
    (link, $($message:tt)+) => {
        return Err($crate::diagnostic::link_error(format!($($message)+)))
    };
    ($location:expr, $($message:tt)+) => {
        return Err($location.error(format!($($message)+)))
    };
}
pub(crate) use bail;
