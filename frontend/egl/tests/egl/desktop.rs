//! `EGL_OPENGL_API`.

use tilepipe_gles::abi::entry::glGetString;

use crate::client::*;

const MAJOR: i32 = egl::CONTEXT_MAJOR_VERSION;
const MINOR: i32 = egl::CONTEXT_MINOR_VERSION;
const FLAGS: i32 = egl::CONTEXT_FLAGS_KHR;
const PROFILE: i32 = egl::CONTEXT_OPENGL_PROFILE_MASK;
const RESETS: i32 = egl::CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY;

impl Client {
    fn create(&self, api: i32, share_with: usize, attributes: &[i32]) -> (usize, i32) {
        assert_eq!(eglBindAPI(api), egl::TRUE);
        let list = [attributes, &[egl::NONE]].concat();
        (eglCreateContext(self.display, self.rgba(), share_with, input(&list)), eglGetError())
    }
}

#[test]
fn the_bound_api_decides_what_a_context_is() {
    const VERSION: u32 = 0x1f02;
    let client = Client::surfaceless();
    assert_eq!(string(eglQueryString(client.display, egl::CLIENT_APIS)), "OpenGL OpenGL_ES");
    assert!(!client.choose(&[egl::RENDERABLE_TYPE, egl::OPENGL_BIT]).is_empty());
    for (api, version) in [(egl::OPENGL_ES_API, "OpenGL ES 2.0 "), (egl::OPENGL_API, "2.1 ")] {
        let (context, _) = client.create(api, 0, &[MAJOR, 2]);
        let kind = egl::CONTEXT_CLIENT_TYPE;
        assert_eq!(answer(|out| eglQueryContext(client.display, context, kind, out)), api);
        assert_eq!(client.bind(client.pbuffer(), context), egl::SUCCESS);
        assert!(string(glGetString(VERSION)).starts_with(version));
    }
    assert_eq!(eglQueryAPI(), egl::OPENGL_API);
    eglReleaseThread();
    assert_eq!(eglQueryAPI(), egl::OPENGL_ES_API);
}

#[test]
fn each_api_has_its_own_attributes() {
    let forward = egl::CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR;
    let (good, mismatch, unknown) = (egl::SUCCESS, egl::BAD_MATCH, egl::BAD_ATTRIBUTE);
    let cases: [(&[i32], i32, i32); 11] = [
        (&[], good, mismatch),
        (&[MAJOR, 2, MINOR, 1], good, mismatch),
        (&[MAJOR, 1, MINOR, 6], mismatch, mismatch),
        (&[MAJOR, 3], mismatch, good),
        (&[MAJOR, 3, MINOR, 3, PROFILE, egl::CONTEXT_OPENGL_CORE_PROFILE_BIT], mismatch, unknown),
        (&[MAJOR, 2, PROFILE, 0], good, unknown),
        (&[MAJOR, 2, FLAGS, egl::CONTEXT_OPENGL_DEBUG_BIT_KHR], good, good),
        (&[MAJOR, 2, FLAGS, forward], mismatch, unknown),
        (&[MAJOR, 2, FLAGS, 0x100], unknown, unknown),
        (&[MAJOR, 2, RESETS, egl::NO_RESET_NOTIFICATION], good, unknown),
        (&[MAJOR, 2, RESETS, egl::LOSE_CONTEXT_ON_RESET], mismatch, unknown),
    ];
    let client = Client::surfaceless();
    for (attributes, desktop, es) in cases {
        let errors =
            [egl::OPENGL_API, egl::OPENGL_ES_API].map(|it| client.create(it, 0, attributes).1);
        assert_eq!(errors, [desktop, es], "{attributes:x?}");
    }
}

#[test]
fn contexts_share_only_within_their_api() {
    let client = Client::surfaceless();
    let (desktop, _) = client.create(egl::OPENGL_API, 0, &[]);
    assert_eq!(client.create(egl::OPENGL_API, desktop, &[]).1, egl::SUCCESS);
    assert_eq!(client.create(egl::OPENGL_ES_API, desktop, &[MAJOR, 2]), (0, egl::BAD_CONTEXT));
}
