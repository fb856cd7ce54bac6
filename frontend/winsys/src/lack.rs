//! Telling the user that a program has asked for something that we lack.

use std::{
    fmt::Display,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use tilepipe_gles::abi::warn;

/// A kind of thing that we may lack. Programs try one wish after another, so only the first of each
/// kind is reported.
#[derive(Clone, Copy)]
pub enum Lack {
    /// A version, profile or flag of OpenGL.
    OpenGl,
    /// The same of OpenGL ES.
    OpenGlEs,
    /// An attribute of a context.
    Attribute,
    /// Another client API.
    Api,
    /// A window system.
    Platform,
    /// Colour-index rendering.
    ColorIndex,
    /// Rendering in the X server.
    Indirect,
    /// Some buffer, or that many bits in one.
    Buffer,
}

impl Lack {
    /// Reports a wish for more of something in a config than any has.
    pub fn too_many(asked: i32, things: &str, most: i32) {
        let offered = if most == 0 { "none".into() } else { format!("up to {most}") };
        Self::Buffer.report(format_args!("{asked} {things}"), offered);
    }

    /// Reports an attribute of a new context that we do not know, or not with that value.
    pub fn context_attribute((name, value): (i32, i32)) {
        let asked = format_args!("a context whose attribute {name:#x} is {value:#x}");
        Self::Attribute.report(asked, "plain and debug contexts");
    }

    /// Prints one line, if it is the first of its kind. It is no warning, since most programs carry on.
    pub fn report(self, asked: impl Display, offered: impl Display) {
        static REPORTED: AtomicU32 = AtomicU32::new(0);
        let bit = 1 << self as u32;
        if REPORTED.fetch_or(bit, Relaxed) & bit == 0 {
            warn(format_args!("the program asked for {asked}; tilepipe offers {offered}"));
        }
    }
}
