//! The extensions that concern textures and framebuffers.

/// Offered on a driver that has all that `src/texture/extensions.rs` asks of it.
pub const ADVERTISED: &[&str] = &[
    "GL_ANGLE_framebuffer_blit",
    "GL_EXT_discard_framebuffer",
    "GL_EXT_draw_buffers",
    "GL_EXT_multisampled_render_to_texture",
    "GL_EXT_multisampled_render_to_texture2",
    "GL_EXT_read_format_bgra",
    "GL_EXT_texture_format_BGRA8888",
    "GL_EXT_texture_rg",
    "GL_EXT_unpack_subimage",
    "GL_NV_fbo_color_attachments",
    "GL_OES_compressed_ETC1_RGB8_texture",
    "GL_OES_depth24",
    "GL_OES_depth_texture",
    "GL_OES_fbo_render_mipmap",
    "GL_OES_packed_depth_stencil",
    "GL_OES_required_internalformat",
    "GL_OES_rgb8_rgba8",
    "GL_OES_texture_3D",
    "GL_OES_texture_float",
    "GL_OES_texture_float_linear",
    "GL_OES_texture_half_float",
    "GL_OES_texture_half_float_linear",
    "GL_OES_texture_npot",
];

/// Not advertised: they only lend their names.
pub const BORROWED: &[&str] = &[
    "GL_EXT_color_buffer_float",
    "GL_EXT_color_buffer_half_float",
    "GL_EXT_shader_pixel_local_storage",
    "GL_EXT_shadow_samplers",
    "GL_EXT_texture_compression_s3tc",
    "GL_EXT_texture_compression_s3tc_srgb",
    "GL_EXT_texture_filter_anisotropic",
    "GL_KHR_texture_compression_astc_ldr",
];

/// Commands that get no entry point yet.
pub const UNWRITTEN: &[&str] = &[
    "ReadBuffer",
    "RenderbufferStorageMultisample",
    "FramebufferTextureLayer",
    "ClearBufferiv",
    "ClearBufferuiv",
    "ClearBufferfv",
    "ClearBufferfi",
    "GenSamplers",
    "DeleteSamplers",
    "IsSampler",
    "BindSampler",
    "SamplerParameteri",
    "SamplerParameteriv",
    "SamplerParameterf",
    "SamplerParameterfv",
    "GetSamplerParameteriv",
    "GetSamplerParameterfv",
    "InvalidateFramebuffer",
    "InvalidateSubFramebuffer",
    "TexStorage2D",
    "TexStorage3D",
    "GetInternalformativ",
];
