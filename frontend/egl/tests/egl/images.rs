//! Images, between contexts that share nothing else.

use tilepipe_gles::abi::entry::*;

use crate::client::{Client, clear_to, egl, first_pixel, offset};
use crate::client::{eglCreateImageKHR, eglDestroyImageKHR, eglGetError};

const TEXTURE_2D: u32 = 0x0de1;
const RGBA: u32 = 0x1908;

/// Draws into texture 1 from now on.
fn attach() {
    const FRAMEBUFFER: u32 = 0x8d40;
    const COLOR_ATTACHMENT0: u32 = 0x8ce0;
    glBindFramebuffer(FRAMEBUFFER, 1);
    glFramebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, 1, 0);
}

#[test]
fn what_one_context_draws_into_an_image_the_other_reads() {
    const UNSIGNED_BYTE: u32 = 0x1401;
    let client = Client::surfaceless();
    let [first, second] = [(); 2].map(|()| client.context());
    let create = || eglCreateImageKHR(client.display, first, egl::GL_TEXTURE_2D, 1, offset(0));
    client.bind(0, first);
    assert_eq!((create(), eglGetError()), (0, egl::BAD_PARAMETER));
    glBindTexture(TEXTURE_2D, 1);
    glTexImage2D(TEXTURE_2D, 0, RGBA as i32, 1, 1, 0, RGBA, UNSIGNED_BYTE, offset(0));
    let image = create();
    assert_eq!((create(), eglGetError()), (0, egl::BAD_ACCESS));

    client.bind(0, second);
    glBindTexture(TEXTURE_2D, 1);
    glEGLImageTargetTexture2DOES(TEXTURE_2D, image);
    let destroy = || eglDestroyImageKHR(client.display, image);
    assert_eq!([destroy(), destroy()], [egl::TRUE, egl::FALSE]);
    attach();
    clear_to([1.0, 0.0, 1.0]);

    client.bind(0, first);
    attach();
    assert_eq!(first_pixel(), [255, 0, 255, 255]);
}
