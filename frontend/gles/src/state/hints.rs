//! Hints, which are kept only to be queried.

use crate::{
    Context,
    error::{BAD_TARGET, Result, invalid_enum},
    gl,
    query::Value,
};

const TARGETS: [u32; 8] = [
    gl::GENERATE_MIPMAP_HINT,
    gl::FRAGMENT_SHADER_DERIVATIVE_HINT,
    gl::PERSPECTIVE_CORRECTION_HINT,
    gl::POINT_SMOOTH_HINT,
    gl::LINE_SMOOTH_HINT,
    gl::POLYGON_SMOOTH_HINT,
    gl::FOG_HINT,
    gl::TEXTURE_COMPRESSION_HINT,
];

/// How many of [`TARGETS`] OpenGL ES has.
const ES_TARGETS: usize = 2;

#[derive(Clone, Copy)]
pub(crate) struct Hints([u32; TARGETS.len()]);

impl Default for Hints {
    fn default() -> Self {
        Self([gl::DONT_CARE; TARGETS.len()])
    }
}

impl Context {
    fn hint_index(&self, target: u32) -> Option<usize> {
        let index = TARGETS.iter().position(|&other| other == target)?;
        (index < ES_TARGETS || self.is_desktop()).then_some(index)
    }

    pub(crate) fn hint(&mut self, target: u32, mode: u32) -> Result {
        invalid_enum("unknown hint")
            .unless(matches!(mode, gl::FASTEST | gl::NICEST | gl::DONT_CARE))?;
        self.state.hints.0[self.hint_index(target).ok_or(BAD_TARGET)?] = mode;
        Ok(())
    }

    pub(crate) fn query_hint(&self, name: u32) -> Option<Value> {
        Some(self.state.hints.0[self.hint_index(name)?].into())
    }
}
