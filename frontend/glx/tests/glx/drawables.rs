//! Windows, pixmaps and pbuffers.

use x11rb::{
    connection::Connection,
    protocol::xproto::{CreateGCAux, Rectangle},
};

use crate::{client::*, xlib};

const FRONT: u32 = 0x404;

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn the_back_buffer_shows_at_a_swap_and_the_front_at_a_flush() {
    for samples in [0, 4] {
        let client = Client::new();
        let window =
            client.drawn_window(client.choose(&[glx::DOUBLEBUFFER, 1, glx::SAMPLES, samples])[0]);
        clear_to(RED);
        glFinish();
        assert_eq!(client.shown(window), [0; 3]);
        glXSwapBuffers(client.display(), window);
        assert_eq!(client.shown(window), RED);

        clear_to(BLUE);
        glXCopySubBufferMESA(client.display(), window, -3, 15, 4, 9);
        assert_eq!(client.image(window)[..2].iter().map(|it| it[0]).collect::<Vec<_>>(), [255, 0]);

        glDrawBuffer(FRONT);
        clear_to(GREEN);
        glFlush();
        assert_eq!((client.shown(window), pixel_at(0, 0)), (GREEN, BLUE));
    }
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_single_buffer_shows_whenever_its_context_is_flushed() {
    let client = Client::new();
    let window = client.drawn_window(client.config(false));
    let flushes: [(_, &dyn Fn()); 4] = [
        (RED, &|| glFlush()),
        (GREEN, &|| glXWaitGL()),
        (BLUE, &|| glXSwapBuffers(client.display(), window)),
        (RED, &|| _ = client.bind(0, 0)),
    ];
    for (color, flush) in flushes {
        clear_to(color);
        flush();
        assert_eq!(client.shown(window), color);
    }
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_window_is_followed_as_it_grows() {
    for is_double in [false, true] {
        let client = Client::new();
        let window = client.drawn_window(client.config(is_double));
        clear_to(RED);
        glXSwapBuffers(client.display(), window);
        xlib::resize(client.xlib, window, [40, 30]);
        glViewport(0, 0, 40, 30);
        clear_to(GREEN);
        assert_eq!(pixel_at(39, 29), GREEN);
        assert_eq!([glx::WIDTH, glx::HEIGHT].map(|name| client.query(window, name)), [40, 30]);
    }
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_glx_window_is_made_once_and_ends_with_its_x_window() {
    let client = Client::new();
    let (display, config) = (client.display(), client.config(true));
    let (native, context) = (client.window(config), client.context(config));
    let create = |native| glXCreateWindow(display, config, native, offset(0));
    glXDestroyWindow(display, native);
    let window = create(native);
    assert_eq!([create(native), create(client.pixmap(24))], [0, 0]);
    assert_eq!(client.errors(), "GLXBadWindow BadAlloc BadWindow");
    assert_eq!(
        client.query(window, glx::FBCONFIG_ID) as i32,
        client.attribute(config, glx::FBCONFIG_ID)
    );

    client.bind(window, context);
    client.x11.destroy_window(native as u32).unwrap().check().unwrap();
    glXSwapBuffers(display, window);
    glXWaitGL();
    assert_eq!(client.errors(), "GLXBadCurrentDrawable GLXBadCurrentDrawable");
    assert_eq!(client.bind(window, context), "GLXBadWindow");
    glXDestroyWindow(display, window);
    assert_eq!(client.errors(), "GLXBadWindow");
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn x_and_opengl_take_turns_in_a_pixmap() {
    let client = Client::new();
    let (display, native) = (client.display(), client.pixmap(24));
    let fill = |color| {
        let (pen, ink) = (client.x11.generate_id().unwrap(), CreateGCAux::new().foreground(color));
        client.x11.create_gc(pen, native as u32, &ink).unwrap();
        let top_row = [Rectangle { x: 0, y: 0, width: 16, height: 1 }];
        client.x11.poly_fill_rectangle(native as u32, pen, &top_row).unwrap().check().unwrap();
    };
    for is_double in [false, true] {
        let config = client.config(is_double);
        fill(0xff_0000);
        let pixmap = glXCreatePixmap(display, config, native, offset(0));
        client.bind(pixmap, client.context(config));
        assert_eq!(pixel_at(0, 15), RED);
        clear_to(GREEN);
        glXWaitGL();
        assert_eq!(client.shown(native), GREEN);
        fill(0xff);
        glXWaitX();
        assert_eq!([pixel_at(0, 15), pixel_at(0, 14)], [BLUE, GREEN]);
        glXDestroyPixmap(display, pixmap);
    }
    for wrong in [client.pixmap(1), client.root() as usize] {
        glXCreatePixmap(display, client.config(true), wrong, offset(0));
    }
    glXDestroyPixmap(display, native);
    assert_eq!(client.errors(), "BadMatch BadPixmap GLXBadPixmap");
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_pbuffer_is_as_large_as_it_can_be_only_on_request() {
    let client = Client::new();
    let config = client.config(false);
    let most = client.attribute(config, glx::MAX_PBUFFER_WIDTH);
    let create = |largest| {
        let list = [
            glx::PBUFFER_WIDTH,
            most + 1,
            glx::PBUFFER_HEIGHT,
            1,
            glx::LARGEST_PBUFFER,
            largest,
            0,
        ];
        glXCreatePbuffer(client.display(), config, input(&list))
    };
    assert_eq!((create(0), &*client.errors()), (0, "BadAlloc"));
    let pbuffer = create(1);
    let names = [glx::WIDTH, glx::HEIGHT, glx::LARGEST_PBUFFER, glx::PRESERVED_CONTENTS];
    assert_eq!(names.map(|name| client.query(pbuffer, name)), [most as u32, 1, 1, 1]);

    let mut mask = [0usize];
    glXSelectEvent(client.display(), pbuffer, glx::PBUFFER_CLOBBER_MASK as usize);
    glXGetSelectedEvent(client.display(), pbuffer, output(&mut mask));
    assert_eq!(mask, [glx::PBUFFER_CLOBBER_MASK as usize]);
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn pixels_are_read_from_the_read_drawable() {
    let client = Client::new();
    let config = client.config(true);
    let (draw, read, context) =
        (client.pbuffer(config), client.pbuffer(config), client.context(config));
    client.bind(read, context);
    clear_to(RED);
    assert_eq!(glXMakeContextCurrent(client.display(), draw, read, context), 1);
    clear_to(GREEN);
    assert_eq!((pixel_at(0, 0), glXGetCurrentReadDrawable()), (RED, read));
    client.bind(draw, context);
    assert_eq!(pixel_at(0, 0), GREEN);
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn the_three_swap_controls_set_one_interval() {
    let client = Client::new();
    assert_eq!(glXSwapIntervalMESA(0), glx::BAD_CONTEXT);
    let window = client.drawn_window(client.config(true));
    glXSwapIntervalEXT(client.display(), window, 0);
    assert_eq!(glXGetSwapIntervalMESA(), 0);
    assert_eq!(
        [0, -1, 5].map(|interval| glXSwapIntervalSGI(interval)),
        [glx::BAD_VALUE, glx::BAD_VALUE, 0]
    );
    assert_eq!(
        client.query(window, glx::SWAP_INTERVAL_EXT),
        client.query(window, glx::MAX_SWAP_INTERVAL_EXT)
    );
    glXSwapIntervalEXT(client.display(), window, -1);
    glXSwapIntervalEXT(client.display(), 0x77, 1);
    assert_eq!(client.errors(), "BadValue BadWindow");
}
