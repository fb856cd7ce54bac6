//! Making contexts current, and their lifetimes.

use std::thread;

use crate::client::*;

#[test]
fn what_is_current_outlives_its_destruction() {
    let client = Client::surfaceless();
    let (surface, context) = (client.pbuffer(), client.context());
    assert_eq!(client.bind(surface, context), egl::SUCCESS);
    eglDestroySurface(client.display, surface);
    eglTerminate(client.display);
    clear_to([0.0, 1.0, 0.0]);
    assert_eq!((first_pixel(), eglGetCurrentContext()), ([0, 255, 0, 255], context));
    assert_eq!(client.bind(surface, context), egl::NOT_INITIALIZED);
    assert_eq!(client.bind(0, 0), egl::SUCCESS);
}

#[test]
fn a_context_belongs_to_one_thread_until_that_lets_go_or_ends() {
    let client = Client::surfaceless();
    let (display, surface, context) = (client.display, client.pbuffer(), client.context());
    let elsewhere = move || {
        let bind = move || (eglMakeCurrent(display, surface, surface, context), eglGetError()).1;
        thread::spawn(bind).join().unwrap()
    };
    client.bind(0, context);
    assert_eq!(elsewhere(), egl::BAD_ACCESS);
    eglReleaseThread();
    assert_eq!(elsewhere(), egl::SUCCESS);
    assert_eq!(client.bind(surface, context), egl::SUCCESS);
}

#[test]
fn a_surface_must_suit_the_contexts_config_if_it_has_one() {
    let client = Client::surfaceless();
    let surface = eglCreatePbufferSurface(client.display, client.choose(&[])[0], offset(0));
    assert_eq!(client.bind(surface, client.context()), egl::BAD_MATCH);
    let version = [egl::CONTEXT_CLIENT_VERSION, 2, egl::NONE];
    let without = eglCreateContext(client.display, 0, 0, input(&version));
    assert_eq!(client.bind(surface, without), egl::SUCCESS);
    assert_eq!(client.bind(client.pbuffer(), without), egl::SUCCESS);
    assert_eq!(answer(|out| eglQueryContext(client.display, without, egl::CONFIG_ID, out)), 0);
}

#[test]
fn a_context_has_the_version_that_was_asked_for() {
    const NUM_EXTENSIONS: u32 = 0x821d;
    let client = Client::surfaceless();
    for major in [2, 3] {
        let version = [egl::CONTEXT_CLIENT_VERSION, major, egl::NONE];
        let context = eglCreateContext(client.display, client.rgba(), 0, input(&version));
        client.bind(0, context);
        let name = egl::CONTEXT_CLIENT_VERSION;
        assert_eq!(answer(|out| eglQueryContext(client.display, context, name, out)), major);
        let mut count = [0];
        tilepipe_gles::abi::entry::glGetIntegerv(NUM_EXTENSIONS, output(&mut count));
        assert_eq!(count[0] > 0, major == 3);
    }
}

#[test]
fn other_versions_and_apis_are_refused() {
    let client = Client::surfaceless();
    let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 1, egl::NONE];
    let context = eglCreateContext(client.display, client.rgba(), 0, input(&version));
    assert_eq!((context, eglGetError()), (0, egl::BAD_MATCH));
    assert_eq!((eglBindAPI(egl::OPENVG_API), eglGetError()), (egl::FALSE, egl::BAD_PARAMETER));
}

#[test]
fn a_fence_needs_a_context_and_is_signalled_after_a_wait() {
    let client = Client::surfaceless();
    let create = || eglCreateSyncKHR(client.display, egl::SYNC_FENCE, offset(0));
    assert_eq!((create(), eglGetError()), (0, egl::BAD_MATCH));
    client.bind(0, client.context());
    let fence = create();
    assert_eq!(eglClientWaitSyncKHR(client.display, fence, 0, u64::MAX), egl::CONDITION_SATISFIED);
    let status = answer(|out| eglGetSyncAttribKHR(client.display, fence, egl::SYNC_STATUS, out));
    assert_eq!(status, egl::SIGNALED);
    assert_eq!([(); 2].map(|()| eglDestroySyncKHR(client.display, fence)), [egl::TRUE, egl::FALSE]);
}
