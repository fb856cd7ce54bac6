//! Creating, binding, copying and destroying contexts.

use std::thread;

use crate::{client::*, xlib};

const MAJOR: i32 = glx::CONTEXT_MAJOR_VERSION_ARB;
const MINOR: i32 = glx::CONTEXT_MINOR_VERSION_ARB;
const FLAGS: i32 = glx::CONTEXT_FLAGS_ARB;
const PROFILE: i32 = glx::CONTEXT_PROFILE_MASK_ARB;
const ES: i32 = glx::CONTEXT_ES_PROFILE_BIT_EXT;

impl Client {
    fn create(&self, config: usize, share_with: usize, attributes: &[i32]) -> usize {
        let list = [attributes, &[0]].concat();
        glXCreateContextAttribsARB(self.display(), config, share_with, 1, input(&list))
    }
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn attributes_give_a_version_or_an_error() {
    const VERSION: u32 = 0x1f02;
    let cases: [(&[i32], &str); 14] = [
        (&[], "2.1 "),
        (&[MAJOR, 2, MINOR, 1, PROFILE, glx::CONTEXT_CORE_PROFILE_BIT_ARB], "2.1 "),
        (&[MAJOR, 2, PROFILE, ES, FLAGS, glx::CONTEXT_DEBUG_BIT_ARB], "OpenGL ES 2.0 "),
        (&[MAJOR, 3, PROFILE, ES], "OpenGL ES 3.0 "),
        (&[MAJOR, 3, MINOR, 3], "GLXBadFBConfig"),
        (&[MAJOR, 3, MINOR, 1, PROFILE, ES], "GLXBadFBConfig"),
        (&[PROFILE, ES], "GLXBadFBConfig"),
        (&[MAJOR, 2, MINOR, 1, PROFILE, ES], "GLXBadProfileARB"),
        (&[PROFILE, 3], "GLXBadProfileARB"),
        (&[MAJOR, 1, MINOR, 6], "BadMatch"),
        (&[FLAGS, glx::CONTEXT_FORWARD_COMPATIBLE_BIT_ARB], "BadMatch"),
        (&[glx::RENDER_TYPE, glx::COLOR_INDEX_TYPE], "BadMatch"),
        (&[FLAGS, 4], "BadValue"),
        (&[glx::SAMPLES, 0], "BadValue"),
    ];
    let client = Client::new();
    let config = client.config(true);
    let pbuffer = client.pbuffer(config);
    for (attributes, expected) in cases {
        let outcome = match client.create(config, 0, attributes) {
            0 => client.errors(),
            context => client.bind(pbuffer, context) + &string(glGetString(VERSION)),
        };
        assert!(outcome.starts_with(expected), "{attributes:x?}: {outcome}");
    }
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_context_suits_drawables_with_its_buffers() {
    let client = Client::new();
    let with_depth = |bits| {
        let mut all = client.choose(&[]).into_iter();
        all.find(|&config| client.attribute(config, glx::DEPTH_SIZE) == bits).unwrap()
    };
    let (shallow, deep) = (client.pbuffer(with_depth(16)), client.pbuffer(with_depth(24)));
    let context = client.context(with_depth(24));
    assert_eq!([shallow, deep, 0].map(|it| client.bind(it, context)), ["BadMatch", "", "BadMatch"]);
    assert_eq!(client.bind(0x77, context), "GLXBadDrawable");
    assert_eq!(client.bind(deep, 0x77), "GLXBadContext");
    assert_eq!((glXGetCurrentContext(), glXGetCurrentDrawable()), (context, deep));

    client.create(0, 0, &[]);
    client.create(0, 0, &[glx::SCREEN, 0, glx::RENDER_TYPE, glx::RGBA_TYPE]);
    assert_eq!(client.errors(), "BadValue BadValue");
    let without_config = client.create(0, 0, &[glx::SCREEN, 0, MAJOR, 2, PROFILE, ES]);
    assert_eq!([shallow, deep, 0].map(|it| client.bind(it, without_config)), ["", "", ""]);
    assert_eq!(
        answer(|out| glXQueryContext(client.display(), without_config, glx::FBCONFIG_ID, out)),
        0
    );
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn contexts_share_objects_within_their_api() {
    const TEXTURE_2D: u32 = 0xde1;
    let client = Client::new();
    let config = client.config(true);
    let (pbuffer, first) = (client.pbuffer(config), client.context(config));
    client.bind(pbuffer, first);
    glBindTexture(TEXTURE_2D, 5);
    for (share_with, has_it) in [(first, true), (0, false)] {
        client.bind(pbuffer, client.create(config, share_with, &[]));
        assert_eq!(glIsTexture(5), has_it);
    }
    client.create(config, first, &[MAJOR, 2, PROFILE, ES]);
    client.create(config, 0x77, &[]);
    assert_eq!(client.errors(), "BadMatch GLXBadContext");
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn one_thread_has_a_context_until_it_ends_but_two_may_have_a_drawable() {
    let client = &Client::new();
    let config = client.config(true);
    let (pbuffer, ours, theirs) =
        (client.pbuffer(config), client.context(config), client.context(config));
    client.bind(pbuffer, ours);
    thread::scope(|scope| {
        let other = scope.spawn(|| {
            assert_eq!([ours, theirs].map(|it| client.bind(pbuffer, it)), ["BadAccess", ""]);
            clear_to(GREEN);
        });
        other.join().unwrap();
    });
    assert_eq!(pixel_at(0, 0), GREEN);
    assert_eq!(client.bind(pbuffer, theirs), "");
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn what_is_destroyed_lives_while_it_is_current() {
    let client = Client::new();
    let config = client.config(true);
    let (pbuffer, context) = (client.pbuffer(config), client.context(config));
    client.bind(pbuffer, context);
    glXDestroyContext(client.display(), context);
    glXDestroyPbuffer(client.display(), pbuffer);
    clear_to(BLUE);
    assert_eq!(pixel_at(0, 0), BLUE);
    assert_eq!(client.bind(0, 0), "");
    glXDestroyContext(client.display(), context);
    glXDestroyPbuffer(client.display(), pbuffer);
    assert_eq!(client.errors(), "GLXBadContext GLXBadPbuffer");
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn closing_a_display_ends_its_contexts_but_not_another_threads_drawing() {
    let client = &Client::new();
    let config = client.config(false);
    let (window, second) = (client.window(config), xlib::open(&client.name));
    let [here, there] =
        [(); 2].map(|()| glXCreateNewContext(output_at(second), config, glx::RGBA_TYPE, 0, 1));
    assert_eq!(glXMakeCurrent(output_at(second), window, here), 1);
    thread::scope(|scope| {
        let closer = scope.spawn(|| {
            assert_eq!(glXMakeCurrent(output_at(second), window, there), 1);
            xlib::close(second);
            assert_eq!(glXGetCurrentContext(), 0);
        });
        closer.join().unwrap();
    });
    clear_to(RED);
    glFinish();
    assert_eq!(client.shown(window), RED);
    assert_eq!(client.bind(window, there), "GLXBadContext");
    assert_eq!(client.bind(0, 0), "");
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_copy_takes_the_groups_that_it_names() {
    const BLEND: u32 = 0xbe2;
    const DEPTH_TEST: u32 = 0xb71;
    const DEPTH_BUFFER_BIT: usize = 0x100;
    let client = Client::new();
    let config = client.config(true);
    let (pbuffer, from, to) =
        (client.pbuffer(config), client.context(config), client.context(config));
    client.bind(pbuffer, from);
    glEnable(BLEND);
    glEnable(DEPTH_TEST);
    glXCopyContext(client.display(), from, to, DEPTH_BUFFER_BIT);
    assert_eq!(client.bind(pbuffer, to), "");
    assert_eq!([BLEND, DEPTH_TEST].map(|switch| glIsEnabled(switch)), [false, true]);
    glXCopyContext(client.display(), from, to, DEPTH_BUFFER_BIT);
    assert_eq!(client.errors(), "BadAccess");
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_context_that_selects_stays_current() {
    const RENDER: u32 = 0x1c00;
    const SELECT: u32 = 0x1c02;
    let client = Client::new();
    client.drawn_window(client.config(true));
    let mut hits = [0u32; 4];
    glSelectBuffer(4, output(&mut hits));
    glRenderMode(SELECT);
    assert_eq!(client.bind(0, 0), "GLXBadContextState");
    glRenderMode(RENDER);
    assert_eq!(client.bind(0, 0), "");
}
