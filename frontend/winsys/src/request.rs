//! Which version a program gets for the one that it asks for.

use std::fmt;

use tilepipe_gles::Version;
use tilepipe_pipe::Caps;

use crate::Lack;

/// An API and its profile. Profiles count from OpenGL 3.2 on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    /// OpenGL's core profile.
    Core,
    /// OpenGL's compatibility profile.
    Compatibility,
    /// OpenGL ES.
    Es,
}

/// The attributes of a new context.
#[derive(Clone, Copy)]
pub struct Request {
    /// The API and profile.
    pub api: Api,
    /// The major and minor version.
    pub version: [i32; 2],
    /// Whether it should have debug output.
    pub debug: bool,
    /// Whether it should be without what OpenGL 3.0 deprecates.
    pub forward_compatible: bool,
    /// Whether it should have robust buffer access, or notice resets.
    pub robust: bool,
}

/// Why there is no context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// No specification defines that version, or that version with those flags.
    Undefined,
    /// It is defined, and we lack it.
    Lacking,
    /// OpenGL and OpenGL ES share no objects.
    Unshareable,
    /// The driver cannot be opened, and has said why.
    NoDriver,
}

impl Request {
    /// Version 1.0, with no flag.
    pub fn new(api: Api) -> Self {
        Self { api, version: [1, 0], debug: false, forward_compatible: false, robust: false }
    }

    /// The versions that a driver backs, in words.
    pub fn offered(caps: &Caps) -> &'static str {
        match [Version::Gl21, Version::Es3].map(|version| version.is_backed(caps)) {
            [true, _] => "OpenGL 2.1, and OpenGL ES 2.0 and 3.0",
            [false, true] => "OpenGL ES 2.0 and 3.0 on this device",
            [false, false] => "OpenGL ES 2.0 on this device",
        }
    }

    fn is_defined(self) -> bool {
        match (self.api, self.version) {
            (Api::Es, [1, 0..=1] | [2, 0] | [3, 0..=2]) => !self.forward_compatible,
            (Api::Es, _) => false,
            (_, [1, 0..=5] | [2, 0..=1]) => !self.forward_compatible,
            (_, version) => matches!(version, [3, 0..=3] | [4, 0..=6]),
        }
    }

    pub(crate) fn version_on(self, caps: &Caps) -> Result<Version, Refusal> {
        let version = match (self.api, self.version) {
            _ if !self.is_defined() || self.robust => None,
            (Api::Es, [2, 0]) => Some(Version::Es2),
            (Api::Es, [3, 0]) => Some(Version::Es3),
            (Api::Core | Api::Compatibility, [1 | 2, _]) => Some(Version::Gl21),
            _ => None,
        };
        version.filter(|version| version.is_backed(caps)).ok_or_else(|| {
            let kind = if self.api == Api::Es { Lack::OpenGlEs } else { Lack::OpenGl };
            kind.report(self, Self::offered(caps));
            if self.is_defined() { Refusal::Lacking } else { Refusal::Undefined }
        })
    }
}

impl fmt::Display for Request {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor] = self.version;
        let (name, profile) = match self.api {
            Api::Es => ("OpenGL ES", ""),
            _ if self.version < [3, 2] => ("OpenGL", ""),
            Api::Core => ("OpenGL", " (core profile)"),
            Api::Compatibility => ("OpenGL", " (compatibility profile)"),
        };
        let forward = if self.forward_compatible { "forward-compatible " } else { "" };
        let robust = if self.robust { " with robustness" } else { "" };
        write!(out, "{forward}{name} {major}.{minor}{profile}{robust}")
    }
}
