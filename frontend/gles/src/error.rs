//! GL errors, each with its reason.

use std::fmt;

use crate::gl;

/// Why a command did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) code: u32,
    why: &'static str,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub(crate) const fn new(code: u32, why: &'static str) -> Self {
        Self { code, why }
    }

    /// Fails with this error unless `condition` holds.
    pub(crate) fn unless(self, condition: bool) -> Result {
        if condition { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.code {
            gl::INVALID_ENUM => "INVALID_ENUM",
            gl::INVALID_VALUE => "INVALID_VALUE",
            gl::INVALID_OPERATION => "INVALID_OPERATION",
            gl::INVALID_FRAMEBUFFER_OPERATION => "INVALID_FRAMEBUFFER_OPERATION",
            gl::STACK_OVERFLOW => "STACK_OVERFLOW",
            gl::STACK_UNDERFLOW => "STACK_UNDERFLOW",
            _ => "OUT_OF_MEMORY",
        };
        write!(formatter, "{} (GL_{name})", self.why)
    }
}

impl std::error::Error for Error {}

pub(crate) const fn invalid_enum(why: &'static str) -> Error {
    Error::new(gl::INVALID_ENUM, why)
}

pub(crate) const fn invalid_value(why: &'static str) -> Error {
    Error::new(gl::INVALID_VALUE, why)
}

pub(crate) const fn invalid_operation(why: &'static str) -> Error {
    Error::new(gl::INVALID_OPERATION, why)
}

pub(crate) const fn out_of_memory(why: &'static str) -> Error {
    Error::new(gl::OUT_OF_MEMORY, why)
}

pub(crate) const BAD_TARGET: Error = invalid_enum("unknown target");
pub(crate) const BAD_PARAMETER: Error = invalid_enum("unknown parameter name");

/// A count, size or offset, which must not be negative.
pub(crate) fn unsigned<T: TryFrom<S>, S>(value: S) -> Result<T> {
    T::try_from(value).map_err(|_| invalid_value("a count, size or offset is negative"))
}

/// Prints one line on standard error, if that is still open.
pub fn warn(message: impl fmt::Display) {
    tilepipe_guest::say(format_args!("tilepipe: {message}"));
}
