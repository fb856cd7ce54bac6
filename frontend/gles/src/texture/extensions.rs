//! Which extensions of textures and framebuffers a driver is able to back.

use tilepipe_pipe::{Caps, Features, Format};

use crate::Version;

/// True for an extension that concerns neither.
pub(crate) fn is_backed(extension: &str, caps: &Caps, _version: Version) -> bool {
    let has = |format| caps.formats.contains(format);
    match extension {
        "GL_OES_depth24" | "GL_OES_depth_texture" => has(Format::Z24x8),
        "GL_OES_packed_depth_stencil" => has(Format::Z24S8),
        "GL_OES_texture_float" | "GL_OES_texture_float_linear" => has(Format::Rgba32f),
        "GL_OES_texture_half_float" | "GL_OES_texture_half_float_linear" => has(Format::Rgba16f),
        "GL_OES_texture_3D" => caps.max_texture_3d_size > 0,
        "GL_EXT_multisampled_render_to_texture" | "GL_EXT_multisampled_render_to_texture2" => {
            caps.features.contains(Features::COPY_TO_SAMPLES)
        }
        _ => true,
    }
}
