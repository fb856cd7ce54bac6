//! The context that a case gets.

use std::sync::Arc;

use tilepipe_client::{Gl, SurfaceFormat};
use tilepipe_gles::{Device, Version as Api, desktop};
use tilepipe_glsl::{DesktopState, Version};

use crate::outcome::Result;

/// The state that a desktop context starts with.
pub fn initial_state() -> DesktopState {
    let mut desktop = DesktopState::default();
    desktop.default_stages = true;
    desktop
}

/// A context of `api` that takes `language`; or `None`, if the device cannot back that.
pub fn new(
    device: &Arc<Device>,
    size: [i32; 2],
    api: Api,
    language: Version,
) -> Result<Option<Gl>> {
    if api > device.highest_version() {
        return Ok(None);
    }
    let gl = Gl::offscreen_of(api, device, size, SurfaceFormat::default())?;
    if !language.is_es() {
        desktop::enable(initial_state());
    }
    Ok(Some(gl))
}

/// The same, of the earliest version that takes `language`.
pub fn for_language(device: &Arc<Device>, size: [i32; 2], language: Version) -> Result<Option<Gl>> {
    new(device, size, if language == Version::Es300 { Api::Es3 } else { Api::Es2 }, language)
}
