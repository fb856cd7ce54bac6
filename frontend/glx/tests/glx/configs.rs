//! Configs, visuals and strings.

use std::collections::BTreeSet;

use crate::{client::*, xlib};

impl Client {
    /// These attributes of the visual that `glXChooseVisual` gives.
    fn visual<const N: usize>(&self, wishes: &[i32], names: [i32; N]) -> Option<[i32; N]> {
        let visual = glXChooseVisual(self.display(), 0, output(&mut [wishes, &[0]].concat()));
        let get = |name| answer(|out| glXGetConfig(self.display(), output_at(visual), name, out));
        let values = (visual != 0).then(|| names.map(get));
        xlib::take_list(visual, 0);
        values
    }
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn configs_come_in_the_specifications_order() {
    use glx::*;
    let client = Client::new();
    let names = [ALPHA_SIZE, DOUBLEBUFFER, SAMPLES, DEPTH_SIZE, STENCIL_SIZE, ACCUM_RED_SIZE];
    let best = |wishes: &[i32]| names.map(|name| client.attribute(client.choose(wishes)[0], name));
    assert_eq!(best(&[]), [0, 0, 0, 24, 0, 0]);
    assert_eq!(best(&[ALPHA_SIZE, 1, DOUBLEBUFFER, 1, STENCIL_SIZE, 1]), [8, 1, 0, 24, 8, 0]);
    assert_eq!(best(&[SAMPLES, 2, DOUBLEBUFFER, -1]), [0, 0, 4, 24, 0, 0]);
    assert_eq!(best(&[ACCUM_BLUE_SIZE, 1]), [0, 0, 0, 24, 0, 16]);

    let last = *client.choose(&[]).last().unwrap();
    let by_id = [STEREO, 1, FBCONFIG_ID, client.attribute(last, FBCONFIG_ID)];
    assert_eq!(client.choose(&by_id), [last], "an id overrides the other wishes");
    for unmet in
        [[STEREO, 1], [SAMPLES, 8], [LEVEL, 1], [RENDER_TYPE, COLOR_INDEX_BIT], [0x7777, 0]]
    {
        assert_eq!(client.choose(&unmet), [], "{unmet:x?}");
    }
    assert_eq!(glXGetFBConfigAttrib(client.display(), last, 0x7777, no_output()), BAD_ATTRIBUTE);
    glXGetFBConfigAttrib(client.display(), 8, DEPTH_SIZE, no_output());
    assert_eq!(client.errors(), "GLXBadFBConfig");
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_visual_has_the_buffers_that_it_was_chosen_for() {
    use glx::*;
    for server_options in [&["-extension", "GLX"][..], &[]] {
        let client = Client::on(server_options);
        let names = [USE_GL, DOUBLEBUFFER, ALPHA_SIZE, ACCUM_RED_SIZE, SAMPLES];
        let visual = |wishes: &[i32]| client.visual(wishes, names);
        assert_eq!(visual(&[RGBA]), Some([1, 0, 0, 0, 0]));
        assert_eq!(visual(&[DOUBLEBUFFER, ALPHA_SIZE, 1, RGBA]), Some([1, 1, 8, 0, 0]));
        assert_eq!(visual(&[RGBA, ACCUM_RED_SIZE, 1, SAMPLES, 4]), Some([1, 0, 0, 16, 4]));
        assert_eq!(visual(&[DOUBLEBUFFER]), None, "that asks for colour index");
    }
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn opaque_configs_have_visuals_of_their_own_where_the_server_has_enough() {
    let client = Client::on(&[]);
    let opaque: Vec<_> = client
        .choose(&[])
        .into_iter()
        .filter(|&config| client.attribute(config, glx::ALPHA_SIZE) == 0)
        .collect();
    let visuals: BTreeSet<_> =
        opaque.iter().map(|&it| client.attribute(it, glx::VISUAL_ID)).collect();
    assert_eq!((opaque.len(), visuals.len()), (32, 32));
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_translucent_window_is_there_for_those_who_look() {
    const COLOR_BUFFER_BIT: u32 = 0x4000;
    let client = Client::new();
    let depth = |config| {
        let visual = glXGetVisualFromFBConfig(client.display(), config);
        xlib::take_list(visual, 3)[2] >> 32
    };
    let configs = client.choose(&[glx::ALPHA_SIZE, 8, glx::DOUBLEBUFFER, 1]);
    assert_eq!(depth(configs[0]), 24);
    let window = client.drawn_window(configs.into_iter().find(|&it| depth(it) == 32).unwrap());
    glClearColor(0.0, 0.0, 0.2, 0.4);
    glClear(COLOR_BUFFER_BIT);
    glXSwapBuffers(client.display(), window);
    assert_eq!(client.image(window)[0], [51, 0, 0, 102]);
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn the_strings_and_the_renderer_say_what_we_offer() {
    let client = Client::new();
    let display = client.display();
    assert!(string(glXGetClientString(display, glx::VERSION)).starts_with("1.4 tilepipe"));
    assert!(string(glXQueryExtensionsString(display, 0)).contains("GLX_ARB_create_context "));
    assert_eq!(glXQueryExtensionsString(display, 1), 0);
    let version = |name| {
        let mut numbers = [9u32; 2];
        glXQueryRendererIntegerMESA(display, 0, 0, name, output(&mut numbers));
        numbers
    };
    assert_eq!(version(glx::RENDERER_OPENGL_COMPATIBILITY_PROFILE_VERSION_MESA), [2, 1]);
    assert_eq!(version(glx::RENDERER_OPENGL_CORE_PROFILE_VERSION_MESA), [0, 0]);
    let name = glXQueryRendererStringMESA(display, 0, 0, glx::RENDERER_DEVICE_ID_MESA);
    assert!(string(name).starts_with("tilepipe reference"));
}
