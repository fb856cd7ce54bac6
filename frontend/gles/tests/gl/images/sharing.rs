//! `OES_EGL_image`.

use std::sync::Arc;

use tilepipe_gles::{
    Context, ImageError, ImageSource, ShareGroup, SharedImage, Version, replace_current,
};

use tilepipe_pipe::Screen;
use tilepipe_reference::Reference;

use super::*;
use crate::journal::Journal;

/// Runs a test in a context whose objects it can share.
fn sharing(
    screen: &dyn Screen,
    test: impl FnOnce(&dyn Fn(ImageSource) -> Result<SharedImage, ImageError>),
) {
    let (client, group) = (Client::es3_on(screen), Arc::<ShareGroup>::default());
    let context = Context::with_version(&client.device, &group, false, Version::Es3).unwrap();
    let previous = replace_current(Some(context));
    glViewport(0, 0, SIDE, SIDE);
    test(&|source| SharedImage::new(&client.device, &group, source));
    assert_eq!(glGetError(), gl::NO_ERROR);
    replace_current(previous);
}

/// Binds a new framebuffer that draws into the image.
fn draw_into_image(image: &SharedImage) {
    new_target(gl::R8, 1);
    glEGLImageTargetRenderbufferStorageOES(gl::RENDERBUFFER, image.handle());
}

#[test]
fn a_level_of_a_mipmap_shows_what_a_sibling_draws_until_the_texture_is_defined_again() {
    sharing(&Reference, |share| {
        let name = new_empty(D2);
        fill_level(0, 2, RED);
        fill_level(1, 1, GREEN);
        let image = share(ImageSource::Texture2D { name, level: 1 }).unwrap();
        draw_into_image(&image);
        drop(image);
        assert_eq!(pixel(0, 0), GREEN);
        for color in [BLUE, CLEAR] {
            clear_to(color);
            assert_eq!([0.0, 1.0].map(at_lod), [RED, color]);
        }
        fill_level(0, 2, RED);
        clear_to(GREEN);
        assert_eq!(at_lod(1.0), CLEAR);
    });
}

#[test]
fn a_copy_of_a_shared_face_is_renewed_once_after_each_write() {
    let journal = Journal::default();
    sharing(&journal, |share| {
        let name = new_empty(gl::TEXTURE_CUBE_MAP);
        glTexStorage2D(gl::TEXTURE_CUBE_MAP, 1, gl::RGBA8, 1, 1);
        let image = share(ImageSource::CubeFace { name, face: 4, level: 0 }).unwrap();
        new_empty(D2);
        glEGLImageTargetTexture2DOES(D2, image.handle());
        new_target(gl::RGBA8, 1);
        use_es3(
            "uniform samplerCube image; out vec4 color; void main() { color = texture(image, vec3(0, 0, 1)); }",
        );
        for color in [GREEN, BLUE] {
            glTexSubImage2D(D2, 0, 0, 0, 1, 1, gl::RGBA, gl::UNSIGNED_BYTE, input(&color));
            journal.take();
            draw_quad();
            draw_quad();
            assert_eq!(journal.take_words(), ["copy Rgba8 from Rgba8", "draw", "draw"]);
            assert_eq!(pixel(0, 0), color);
        }
    });
}

#[test]
fn a_renderbuffer_is_sampled_as_a_texture_while_its_handle_lives() {
    sharing(&Reference, |share| {
        draw_into(0);
        let name = attach_new(gl::COLOR_ATTACHMENT0, gl::RGB565, 1, 0);
        let image = share(ImageSource::Renderbuffer { name }).unwrap();
        new_empty(D2);
        glEGLImageTargetTexture2DOES(D2, image.handle());
        clear_to(GREEN);
        assert_eq!(at_lod(0.0), GREEN);
        let handle = image.handle();
        drop(image);
        for handle in [handle, 0, usize::MAX] {
            fails!(INVALID_VALUE: glEGLImageTargetTexture2DOES(D2, handle));
        }
    });
}

#[test]
fn a_refusal_says_why() {
    sharing(&Reference, |share| {
        let name = new_empty(D2);
        let refusal = |name, level| share(ImageSource::Texture2D { name, level }).err();
        assert_eq!(refusal(0, 0), Some(ImageError::NoSuchObject));
        fill_level(0, 4, RED);
        assert_eq!(refusal(name, 1), Some(ImageError::NoSuchLevel));
        let image = share(ImageSource::Texture2D { name, level: 0 }).unwrap();
        assert_eq!(refusal(name, 0), Some(ImageError::AlreadyShared));
        drop(image);
        assert_eq!(refusal(name, 0), None);
        fill_level(1, 2, RED);
        assert_eq!(refusal(name, 0), Some(ImageError::Incomplete));
        draw_into(0);
        let name = attach_new(gl::COLOR_ATTACHMENT0, gl::RGBA8, 1, 4);
        assert_eq!(share(ImageSource::Renderbuffer { name }).err(), Some(ImageError::Multisampled));
    });
}
