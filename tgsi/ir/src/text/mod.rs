//! Mesa's text form of TGSI, out and in.

mod declarations;
mod parse;
mod print;

pub use parse::ParseError;

use crate::{File, Interpolation, SystemValue};

impl File {
    fn name(self) -> &'static str {
        ["IN", "OUT", "TEMP", "CONST", "IMM", "ADDR", "SAMP", "SV"][self as usize]
    }
}

impl Interpolation {
    fn name(self) -> &'static str {
        ["PERSPECTIVE", "LINEAR", "CONSTANT", "CENTROID"][self as usize]
    }
}

impl SystemValue {
    /// The name in TGSI text.
    pub fn name(self) -> &'static str {
        ["VERTEXID", "INSTANCEID"][self as usize]
    }
}

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];
