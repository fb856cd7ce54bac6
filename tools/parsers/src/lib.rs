//! Every parser of the project as a function of bytes that must not panic, with seeds for a fuzzer.
//!
//! The targets in `fuzz/` and this crate's own seeded test both go through [`PARSERS`];
//! `docs/parser-fuzzing.md` has the commands.
//!
//! ```
//! let parser = tilepipe_parsers::named("gp4");
//! assert!(parser.read(b"!!NVvp4.0 END").is_ok());
//! assert!(parser.read(b"\xff").is_err());
//! ```
#![forbid(unsafe_code)]

mod capture;
mod settings;
mod shaders;
mod test_files;
mod white;

use std::error::Error;
use std::path::Path;
use std::{fs, io};

/// Whether an input was accepted, or else why not.
pub type Verdict = Result<(), Box<dyn Error>>;

/// A parser, and the checks on what it accepts.
#[derive(Clone, Copy, Debug)]
pub struct Parser {
    /// The name of its fuzz target.
    pub name: &'static str,
    read: fn(&[u8]) -> Verdict,
    /// Its folder of `seeds/`, and how a file there becomes an input.
    seeds: (&'static str, Prepare),
}

type Prepare = fn(&[u8]) -> Vec<u8>;

/// Every parser.
pub const PARSERS: &[Parser] = &[
    Parser::plain("glsl", shaders::glsl),
    Parser::plain("tgsi", shaders::tgsi),
    Parser { name: "tokens", read: shaders::tokens, seeds: ("tgsi", shaders::text_to_tokens) },
    Parser::plain("gp4", shaders::gp4),
    Parser::plain("piglit", test_files::piglit),
    Parser::plain("deqp", test_files::deqp),
    Parser::plain("description", settings::description),
    Parser::plain("plan", settings::plan),
    Parser { name: "capture", read: capture::read, seeds: ("capture", capture::unpack) },
];

/// The parser with this name.
///
/// # Panics
///
/// If there is none.
pub fn named(name: &str) -> &'static Parser {
    PARSERS.iter().find(|parser| parser.name == name).expect("a parser's name")
}

impl Parser {
    const fn plain(name: &'static str, read: fn(&[u8]) -> Verdict) -> Self {
        Self { name, read, seeds: (name, <[u8]>::to_vec) }
    }

    /// Reads `input`, uses the result as the product would, and renders any error.
    ///
    /// # Panics
    ///
    /// If that finds a fault.
    pub fn read(&self, input: &[u8]) -> Result<(), String> {
        let verdict = (self.read)(input).map_err(|error| error.to_string());
        assert_ne!(verdict, Err(String::new()), "a refusal gives its reason");
        verdict
    }

    /// Inputs that it accepts, from the source tree.
    pub fn seeds(&self) -> io::Result<Vec<Vec<u8>>> {
        let (folder, convert) = self.seeds;
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(folder);
        let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        let mut files = files.collect::<io::Result<Vec<_>>>()?;
        files.sort();
        files.iter().map(|file| Ok(convert(&fs::read(file)?))).collect()
    }
}
