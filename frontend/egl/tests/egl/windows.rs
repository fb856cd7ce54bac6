//! Presenting to a private X server.
#![allow(unsafe_code, reason = "calls Xlib")]

use std::{
    ffi::{CString, c_char},
    io,
    os::{
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixListener, UnixStream},
    },
    thread,
};

use libloading::Library;
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConfigureWindowAux, ConnectionExt, ImageFormat, WindowClass},
};

use crate::{client::*, xvfb::Xvfb};

/// The name of an abstract socket that passes bytes to the server `name`, but no file descriptors.
fn forwarded(name: &str) -> String {
    let path = |name: &str| format!("/tmp/.X11-unix/X{}", &name[1..]);
    let listen = |name: String| {
        let address = SocketAddr::from_abstract_name(path(&name)).unwrap();
        Some((UnixListener::bind_addr(&address).ok()?, name))
    };
    let (listener, alias) = (7000..).find_map(|number| listen(format!(":{number}"))).unwrap();
    let server = path(name);
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let ends = [client, UnixStream::connect(&server).unwrap()];
            for from in 0..2 {
                let [mut from, mut to] = [from, 1 - from].map(|end| ends[end].try_clone().unwrap());
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    alias
}

/// A connection of Xlib's, and a function that asks it to resize a window but sends nothing yet.
fn open_with_xlib(name: &str) -> (usize, impl Fn(u32, u32) + use<>) {
    type Resize = extern "C" fn(usize, usize, u32, u32) -> i32;
    // SAFETY: these are the functions' types, and the library stays loaded.
    let (open, resize) = unsafe {
        let xlib = Box::leak(Box::new(Library::new("libX11.so.6").unwrap()));
        let open = xlib.get::<extern "C" fn(*const c_char) -> usize>(b"XOpenDisplay").unwrap();
        (*open, *xlib.get::<Resize>(b"XResizeWindow").unwrap())
    };
    let display = open(CString::new(name).unwrap().as_ptr());
    (display, move |window, width| _ = resize(display, window as usize, width, 2))
}

fn check_window(server_options: &[&str], route: fn(&str) -> String) {
    const SCISSOR_TEST: u32 = 0xc11;
    let (_server, name) = Xvfb::start(server_options);
    let (x11, screen) = x11rb::connect(Some(&name)).unwrap();
    let (root, window) = (x11.setup().roots[screen].root, x11.generate_id().unwrap());
    let (class, plain) = (WindowClass::INPUT_OUTPUT, Default::default());
    x11.create_window(0, window, root, 0, 0, 1, 2, 0, class, 0, &plain).unwrap();
    x11.map_window(window).unwrap().check().unwrap();

    let (xlib, resize) = open_with_xlib(&route(&name));
    let client = Client::on(|| eglGetDisplay(output_at(xlib)));
    let create =
        || eglCreateWindowSurface(client.display, client.rgba(), window as usize, offset(0));
    let surface = create();
    assert_eq!((create(), eglGetError()), (0, egl::BAD_ALLOC));
    client.bind(surface, client.context());
    clear_to([1.0, 0.0, 0.0]);
    glEnable(SCISSOR_TEST);
    glScissor(0, 0, 1, 1);
    clear_to([0.0, 0.0, 1.0]);
    assert_eq!(eglSwapBuffers(client.display, surface), egl::TRUE);
    let image = x11.get_image(ImageFormat::Z_PIXMAP, window, 0, 0, 1, 2, 0xff_ffff).unwrap();
    assert_eq!(image.reply().unwrap().data, [0, 0, 255, 0, 255, 0, 0, 0], "red above blue");

    x11.configure_window(window, &ConfigureWindowAux::new().width(9)).unwrap().check().unwrap();
    assert_eq!(answer(|out| eglQuerySurface(client.display, surface, egl::WIDTH, out)), 9);
    resize(window, 11);
    assert_eq!(eglSwapBuffers(client.display, surface), egl::TRUE);
    assert_eq!(answer(|out| eglQuerySurface(client.display, surface, egl::WIDTH, out)), 11);

    x11.destroy_window(window).unwrap().check().unwrap();
    eglSwapBuffers(client.display, surface);
    assert_eq!(eglGetError(), egl::BAD_NATIVE_WINDOW);
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_window_shows_the_picture_and_follows_its_size() {
    check_window(&[], str::to_owned);
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_server_without_shared_memory_shows_the_same() {
    check_window(&["-extension", "MIT-SHM"], str::to_owned);
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn a_forwarded_socket_shows_the_same() {
    check_window(&[], forwarded);
}

#[test]
#[ignore = "needs the Debian package xvfb"]
fn a_program_that_spells_out_the_default_api_gets_a_window_for_opengl() {
    let (_server, name) = Xvfb::start(&[]);
    let client = Client::on(|| eglGetDisplay(output_at(open_with_xlib(&name).0)));
    let wish = [egl::SURFACE_TYPE, egl::WINDOW_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_ES_BIT];
    let create = || eglCreateContext(client.display, client.choose(&wish)[0], 0, offset(0));
    assert_eq!((create(), eglGetError()), (0, egl::BAD_MATCH));
    eglBindAPI(egl::OPENGL_API);
    assert_ne!(create(), 0);
}
