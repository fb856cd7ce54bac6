//! Program binaries.
//!
//! A binary holds all that its link was made from, and loading it links again. So it suits every
//! device, and whatever bytes a program hands us meet the same checks as its GLSL does.
//!
//! ```text
//! checksum of the rest (8 bytes)   release   shaders   wishes
//! ```

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tilepipe_glsl::Stage;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Executable,
    link::{Compiled, Logged, Wishes},
};
use crate::{
    Context,
    abi::{In, Out},
    error::{BAD_PARAMETER, Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    gl,
};

/// Our one format: `TP` and 1. It lies outside the ranges that Khronos hands out.
pub(crate) const BINARY_FORMAT: u32 = 0x54_5001;

/// Another release may give uniforms other locations, which programs store beside the binary.
const RELEASE: &str = concat!("tilepipe ", env!("CARGO_PKG_VERSION"));

/// What a link was made from.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Recipe {
    /// Whether each is a vertex shader, and its source.
    shaders: Vec<(bool, Arc<str>)>,
    pub wishes: Wishes,
}

impl Recipe {
    pub fn new(shaders: Vec<Compiled>, wishes: Wishes) -> Self {
        let shaders = shaders.into_iter().map(|it| (it.unit.stage() == Stage::Vertex, it.source));
        Self { shaders: shaders.collect(), wishes }
    }

    pub fn to_binary(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(&(RELEASE, self)).expect("a vector takes any recipe");
        [&xxh3_64(&body).to_le_bytes()[..], &body].concat()
    }

    fn from_binary(binary: &[u8]) -> Logged<Self> {
        const DAMAGED: &str = "error: the program binary is damaged\n";
        let (checksum, body) = binary.split_first_chunk().ok_or(DAMAGED)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(DAMAGED.into());
        }
        let (release, recipe): (&str, _) = postcard::take_from_bytes(body).map_err(|_| DAMAGED)?;
        if release != RELEASE {
            return Err(format!("error: the program binary is from {release}, not {RELEASE}\n"));
        }
        Ok(postcard::from_bytes(recipe).map_err(|_| DAMAGED)?)
    }
}

impl Context {
    fn load_binary(&self, binary: &[u8]) -> Logged<Executable> {
        let Recipe { shaders, wishes } = Recipe::from_binary(binary)?;
        let compiled = shaders.iter().map(|(is_vertex, source)| {
            self.compile(source, if *is_vertex { Stage::Vertex } else { Stage::Fragment })
        });
        self.link(compiled.collect::<Logged<_>>()?, wishes)
    }

    pub(crate) fn get_program_binary(
        &mut self,
        program: u32,
        capacity: i32,
        length: Out<i32>,
        format: Out<u32>,
        out: Out<u8>,
    ) -> Result {
        let executable = self.shared.programs.lock().executable(program)?;
        let binary = executable.recipe.to_binary();
        invalid_operation("the binary is longer than the room for it")
            .unless(binary.len() <= unsigned(capacity)?)?;
        out.copy_from(&binary);
        length.set(binary.len() as i32);
        format.set(BINARY_FORMAT);
        Ok(())
    }

    pub(crate) fn program_binary(
        &mut self,
        program: u32,
        format: u32,
        binary: In<u8>,
        length: i32,
    ) -> Result {
        self.shared.programs.lock().program(program)?;
        invalid_enum("unknown binary format").unless(format == BINARY_FORMAT)?;
        self.check_not_captured(program)?;
        let executable = self.load_binary(binary.bytes(unsigned(length)?).unwrap_or_default());
        self.set_executable(program, executable)
    }

    pub(crate) fn program_parameteri(&mut self, program: u32, name: u32, value: i32) -> Result {
        let mut objects = self.shared.programs.lock();
        let program = objects.program(program)?;
        BAD_PARAMETER.unless(name == gl::PROGRAM_BINARY_RETRIEVABLE_HINT)?;
        invalid_value("the value is not GL_TRUE or GL_FALSE").unless(matches!(value, 0 | 1))?;
        program.binary_hint = value == 1;
        Ok(())
    }
}
