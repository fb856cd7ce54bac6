//! Which extensions of textures and framebuffers a driver is able to back.

use tilepipe_pipe::{Caps, Features, Format};

use super::format::{has_compression, has_targets};
use crate::Version;

/// True for an extension that concerns neither.
pub(crate) fn is_backed(extension: &'static str, caps: &Caps, version: Version) -> bool {
    let has = |format| caps.formats.contains(format);
    let is_es3 = version >= Version::Es3;
    match extension {
        "GL_OES_depth24" | "GL_OES_depth_texture" => has(Format::Z24x8),
        "GL_OES_packed_depth_stencil" => has(Format::Z24S8),
        "GL_OES_texture_float" | "GL_OES_texture_float_linear" => {
            [Format::Rgba32f, Format::Rg32f, Format::R32f].into_iter().all(has)
        }
        "GL_OES_texture_half_float" | "GL_OES_texture_half_float_linear" => {
            [Format::Rgba16f, Format::Rgbx16f, Format::Rg16f, Format::R16f].into_iter().all(has)
        }
        "GL_OES_texture_3D" => caps.max_texture_3d_size > 0,
        "GL_EXT_multisampled_render_to_texture" | "GL_EXT_multisampled_render_to_texture2" => {
            caps.features.contains(Features::COPY_TO_SAMPLES)
        }
        "GL_EXT_texture_filter_anisotropic" => caps.features.contains(Features::ES3_DRAWS),
        "GL_EXT_shader_pixel_local_storage" => is_es3,
        "GL_EXT_color_buffer_half_float" => has_targets(extension, caps.formats),
        "GL_EXT_color_buffer_float" | "GL_EXT_float_blend" => {
            is_es3
                && has_targets("GL_EXT_color_buffer_float", caps.formats)
                && has_targets("GL_EXT_color_buffer_half_float", caps.formats)
        }
        "GL_EXT_texture_compression_s3tc"
        | "GL_EXT_texture_compression_dxt1"
        | "GL_ANGLE_texture_compression_dxt3"
        | "GL_ANGLE_texture_compression_dxt5" => {
            has_compression("GL_EXT_texture_compression_s3tc", caps.formats)
        }
        "GL_EXT_texture_compression_s3tc_srgb" => {
            is_es3
                && has_compression("GL_EXT_texture_compression_s3tc", caps.formats)
                && has_compression(extension, caps.formats)
        }
        "GL_KHR_texture_compression_astc_ldr" => has_compression(extension, caps.formats),
        _ => true,
    }
}
