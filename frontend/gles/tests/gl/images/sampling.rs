//! Sampler objects, and the parameters that OpenGL ES 3.0 adds.

use tilepipe_capture::Call;
use tilepipe_gles::{DeviceOptions, SurfaceFormat, Version};
use tilepipe_pipe::Binding;

use super::*;
use crate::journal::Journal;

#[test]
fn a_sampler_object_replaces_the_textures_state_until_it_is_deleted() {
    let _client = Client::es3();
    new_empty(D2);
    fill_level(0, 2, RED);
    fill_level(1, 1, GREEN);
    glTexParameterf(D2, gl::TEXTURE_MAX_LOD, 0.25);
    assert_eq!(at_lod(1.0), RED);
    let sampler = generate(glGenSamplers);
    glBindSampler(0, sampler);
    assert_eq!((at_lod(1.0), integer(gl::SAMPLER_BINDING) as u32), (GREEN, sampler));
    glSamplerParameterf(sampler, gl::TEXTURE_MIN_LOD, 0.75);
    assert_eq!(at_lod(0.0), [64, 191, 0, 255]);
    assert_eq!(answer(|out| glGetSamplerParameteriv(sampler, gl::TEXTURE_MIN_LOD, out)), 1);
    fails!(INVALID_ENUM: glSamplerParameteri(sampler, gl::TEXTURE_BASE_LEVEL, 0));
    fails!(INVALID_VALUE: glBindSampler(32, sampler));
    glDeleteSamplers(1, input(&[sampler]));
    assert_eq!(at_lod(1.0), RED);
    fails!(INVALID_OPERATION: glBindSampler(0, sampler));
}

#[test]
fn a_swizzle_follows_the_formats_own() {
    let _client = Client::es3();
    new_empty(D2);
    let format = gl::LUMINANCE_ALPHA;
    glTexImage2D(D2, 0, format as i32, 1, 1, 0, format, gl::UNSIGNED_BYTE, input(&[7u8, 9]));
    for (name, channel) in (gl::TEXTURE_SWIZZLE_R..).zip([gl::ALPHA, gl::ONE, gl::ZERO, gl::BLUE]) {
        set(D2, name, channel);
    }
    assert_eq!(at_lod(0.0), [9, 255, 0, 7]);
}

#[test]
fn depth_is_filtered_only_once_it_is_compared() {
    let _client = Client::es3();
    new_empty(D2);
    let (sized, format) = (gl::DEPTH_COMPONENT32F as i32, gl::DEPTH_COMPONENT);
    glTexImage2D(D2, 0, sized, 2, 1, 0, format, gl::FLOAT, input(&[0.25f32, 0.75]));
    set(D2, gl::TEXTURE_MIN_FILTER, gl::LINEAR);
    set(D2, gl::TEXTURE_MAG_FILTER, gl::LINEAR);
    assert_eq!(at_lod(0.0), BLACK);
    set(D2, gl::TEXTURE_COMPARE_MODE, gl::COMPARE_REF_TO_TEXTURE);
    let lit = |depth: f32| {
        evaluate("sampler2DShadow", &format!("texture(image, vec3(0.5, 0.5, {depth}))"))[0]
    };
    assert_eq!([0.1, 0.5, 0.9].map(lit), [1.0, 0.5, 0.0]);
    set(D2, gl::TEXTURE_COMPARE_FUNC, gl::GREATER);
    assert_eq!(lit(0.9), 1.0);
}

#[test]
fn cube_maps_are_seamless_only_in_es3_and_anisotropy_is_in_both() {
    for version in [Version::Es2, Version::Es3] {
        let journal = Journal::default();
        let _client = Client::with_version(
            &journal,
            DeviceOptions::default(),
            SurfaceFormat::default(),
            version,
        );
        use_fragment(TEXTURED);
        new_texture(1, RED);
        fails!(INVALID_VALUE: glTexParameterf(D2, gl::TEXTURE_MAX_ANISOTROPY_EXT, 0.5));
        glTexParameterf(D2, gl::TEXTURE_MAX_ANISOTROPY_EXT, 100.0);
        draw_quad();
        let sampler = journal.take().into_iter().find_map(|call| match call {
            Call::Bind(Binding::Sampler(_, Some(view))) => Some(view.sampler),
            _ => None,
        });
        let found = sampler.map(|sampler| (sampler.seamless, sampler.max_anisotropy));
        assert_eq!(found, Some((version == Version::Es3, 16)));
    }
}
