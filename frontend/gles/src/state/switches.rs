//! `glEnable`, `glDisable` and `glIsEnabled`.

use super::Enables;
use crate::{
    Context, Version,
    draw::Dirty,
    error::{Result, invalid_enum},
    gl,
};

/// The switch for a capability, and the bindings that depend on it.
#[inline]
fn switch(capability: u32, version: Version) -> Option<(Enables, Dirty)> {
    Some(match (capability, version) {
        (gl::BLEND, _) => (Enables::BLEND, Dirty::BLEND),
        (gl::CULL_FACE, _) => (Enables::CULL_FACE, Dirty::RASTERIZER),
        (gl::DEPTH_TEST, _) => (Enables::DEPTH_TEST, Dirty::DEPTH_STENCIL),
        (gl::DITHER, _) => (Enables::DITHER, Dirty::empty()),
        (gl::POLYGON_OFFSET_FILL, _) => (Enables::POLYGON_OFFSET_FILL, Dirty::RASTERIZER),
        (gl::SAMPLE_ALPHA_TO_COVERAGE, _) => (Enables::SAMPLE_ALPHA_TO_COVERAGE, Dirty::RASTERIZER),
        (gl::SAMPLE_COVERAGE, _) => (Enables::SAMPLE_COVERAGE, Dirty::RASTERIZER),
        (gl::SCISSOR_TEST, _) => (Enables::SCISSOR_TEST, Dirty::SCISSOR),
        (gl::STENCIL_TEST, _) => (Enables::STENCIL_TEST, Dirty::DEPTH_STENCIL),
        (gl::PRIMITIVE_RESTART_FIXED_INDEX, Version::Es3) => {
            (Enables::PRIMITIVE_RESTART, Dirty::empty())
        }
        (gl::RASTERIZER_DISCARD, Version::Es3) => (Enables::RASTERIZER_DISCARD, Dirty::empty()),
        (gl::MULTISAMPLE, Version::Gl21) => {
            (Enables::MULTISAMPLE, Dirty::RASTERIZER | Dirty::SHADER_KEY)
        }
        (gl::SAMPLE_ALPHA_TO_ONE, Version::Gl21) => {
            (Enables::SAMPLE_ALPHA_TO_ONE, Dirty::SHADER_KEY)
        }
        _ => return None,
    })
}

/// Finds the flag of a capability that only OpenGL 2.1 has, and the bindings that depend on it.
type Lookup = fn(&mut Context, u32) -> Option<(&mut bool, Dirty)>;

const DESKTOP_SWITCHES: [Lookup; 5] = [
    Context::texture_switch,
    Context::fixed_switch,
    Context::primitive_switch,
    Context::evaluator_switch,
    Context::array_switch,
];

impl Context {
    /// Says whether a capability was enabled, and sets it if `wanted` has a value.
    #[inline]
    fn flip(&mut self, capability: u32, wanted: Option<bool>) -> Result<bool> {
        let Some((switch, dirty)) = switch(capability, self.version) else {
            return self.flip_other(capability, wanted);
        };
        let was = self.state.enables.contains(switch);
        if wanted == Some(!was) {
            self.state.enables.toggle(switch);
            self.dirty |= dirty;
        }
        Ok(was)
    }

    fn flip_other(&mut self, capability: u32, wanted: Option<bool>) -> Result<bool> {
        let flip = |flag: &mut bool| std::mem::replace(flag, wanted.unwrap_or(*flag));
        if let Some(flag) = self.debug.switch(capability) {
            return Ok(flip(flag));
        }
        if self.is_desktop() {
            for lookup in DESKTOP_SWITCHES {
                let Some((flag, dirty)) = lookup(self, capability) else { continue };
                let was = flip(flag);
                if wanted == Some(!was) {
                    self.dirty |= dirty;
                }
                return Ok(was);
            }
        }
        self.check_coordinate_state(capability)?;
        invalid_enum("unknown capability").unless(
            capability == gl::SHADER_PIXEL_LOCAL_STORAGE_EXT
                && self.offers("GL_EXT_shader_pixel_local_storage"),
        )?;
        let was = self.framebuffers.pixel_local.is_enabled;
        wanted.map_or(Ok(()), |on| self.set_pixel_local(on)).map(|()| was)
    }

    pub(crate) fn set_enabled(&mut self, capability: u32, on: bool) -> Result {
        self.flip(capability, Some(on)).map(drop)
    }

    pub(crate) fn enable(&mut self, capability: u32) -> Result {
        self.set_enabled(capability, true)
    }

    pub(crate) fn disable(&mut self, capability: u32) -> Result {
        self.set_enabled(capability, false)
    }

    pub(crate) fn is_enabled(&mut self, capability: u32) -> Result<bool> {
        self.flip(capability, None)
    }
}
