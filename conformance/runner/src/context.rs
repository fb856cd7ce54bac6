//! The context that a case gets.

use std::sync::Arc;

use tilepipe_client::{Gl, SurfaceFormat};
use tilepipe_gles::{Device, Version as Api};
use tilepipe_glsl::Version;

use crate::outcome::Result;

/// A context of `api`; or `None`, if the device cannot back that.
pub fn new(device: &Arc<Device>, size: [i32; 2], api: Api) -> Result<Option<Gl>> {
    let create = || Gl::offscreen_of(api, device, size, SurfaceFormat::default());
    api.is_backed(&device.caps()).then(create).transpose()
}

/// The same, of the earliest version that takes `language`.
pub fn for_language(device: &Arc<Device>, size: [i32; 2], language: Version) -> Result<Option<Gl>> {
    let api = match language {
        Version::Es100 => Api::Es2,
        Version::Es300 => Api::Es3,
        _ => Api::Gl21,
    };
    new(device, size, api)
}
