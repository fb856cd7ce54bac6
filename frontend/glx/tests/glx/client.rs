//! What every test does as a GLX client.

use parking_lot::{Mutex, MutexGuard};
pub use tilepipe_gles::abi::entry::*;
use tilepipe_glx::abi::Out;
pub use tilepipe_glx::abi::entry::*;
use tilepipe_reference::Reference;
use tilepipe_winsys::Setup;
pub use x11rb::protocol::xproto::ConnectionExt;
use x11rb::{
    connection::Connection,
    protocol::xproto::{ColormapAlloc, CreateWindowAux, ImageFormat, WindowClass},
    rust_connection::RustConnection,
};

pub use crate::pointers::*;
use crate::{xlib, xvfb::Xvfb};

#[allow(dead_code, non_upper_case_globals, reason = "generated")]
pub mod glx {
    use std::ffi::CStr;

    include!(concat!(env!("OUT_DIR"), "/enums.rs"));
}

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

const CORE_ERRORS: [(u8, &str); 7] = [
    (2, "BadValue"),
    (3, "BadWindow"),
    (4, "BadPixmap"),
    (7, "BadFont"),
    (8, "BadMatch"),
    (10, "BadAccess"),
    (11, "BadAlloc"),
];
const GLX_ERRORS: [(u8, &str); 9] = [
    (0, "GLXBadContext"),
    (1, "GLXBadContextState"),
    (2, "GLXBadDrawable"),
    (3, "GLXBadPixmap"),
    (9, "GLXBadFBConfig"),
    (10, "GLXBadPbuffer"),
    (11, "GLXBadCurrentDrawable"),
    (12, "GLXBadWindow"),
    (13, "GLXBadProfileARB"),
];

/// A connection of Xlib's for GLX, and another for everything else.
pub struct Client {
    pub xlib: usize,
    pub x11: RustConnection,
    pub name: String,
    _server: Xvfb,
    _turn: MutexGuard<'static, ()>,
}

impl Client {
    /// On a server without GLX, which starts sooner and has one visual of each depth.
    pub fn new() -> Self {
        Self::on(&["-extension", "GLX"])
    }

    pub fn on(server_options: &[&str]) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        tilepipe_winsys::install(Setup::new(|| Ok(Box::new(Reference))));
        let (_server, name) = Xvfb::start(server_options);
        let (x11, _) = x11rb::connect(Some(&name)).unwrap();
        Self { xlib: xlib::open(&name), x11, name, _server, _turn }
    }

    pub fn display(&self) -> Out<u8> {
        output_at(self.xlib)
    }

    /// The names of this thread's X errors since the last call.
    pub fn errors(&self) -> String {
        let first = answer(|out| glXQueryExtension(self.display(), out, no_output())) as u8;
        let all = CORE_ERRORS.into_iter().chain(GLX_ERRORS.map(|(code, it)| (first + code, it)));
        let name = |code| all.clone().find(|it| it.0 == code).map_or("unknown", |it| it.1);
        xlib::take_errors().into_iter().map(name).collect::<Vec<_>>().join(" ")
    }

    /// The configs that match, best first.
    pub fn choose(&self, attributes: &[i32]) -> Vec<usize> {
        let (list, mut count) = ([attributes, &[0]].concat(), [0i32]);
        let chosen = glXChooseFBConfig(self.display(), 0, input(&list), output(&mut count));
        xlib::take_list(chosen, count[0] as usize)
    }

    pub fn config(&self, is_double: bool) -> usize {
        self.choose(&[glx::DOUBLEBUFFER, is_double.into(), glx::ALPHA_SIZE, 8])[0]
    }

    pub fn attribute(&self, config: usize, name: i32) -> i32 {
        answer(|out| glXGetFBConfigAttrib(self.display(), config, name, out))
    }

    pub fn query(&self, drawable: usize, name: i32) -> u32 {
        let mut value = [0];
        glXQueryDrawable(self.display(), drawable, name, output(&mut value));
        value[0]
    }

    pub fn context(&self, config: usize) -> usize {
        glXCreateNewContext(self.display(), config, glx::RGBA_TYPE, 0, 1)
    }

    pub fn root(&self) -> u32 {
        self.x11.setup().roots[0].root
    }

    /// A mapped X window of 16 by 16 pixels.
    pub fn window(&self, config: usize) -> usize {
        let visual = self.attribute(config, glx::VISUAL_ID) as u32;
        let depths = &self.x11.setup().roots[0].allowed_depths;
        let depth = depths.iter().find(|it| it.visuals.iter().any(|it| it.visual_id == visual));
        let [id, colors] = [(); 2].map(|()| self.x11.generate_id().unwrap());
        self.x11.create_colormap(ColormapAlloc::NONE, colors, self.root(), visual).unwrap();
        let look = CreateWindowAux::new().colormap(colors).border_pixel(0).background_pixel(0);
        let (depth, class) = (depth.unwrap().depth, WindowClass::INPUT_OUTPUT);
        self.x11
            .create_window(depth, id, self.root(), 0, 0, 16, 16, 0, class, visual, &look)
            .unwrap();
        self.x11.map_window(id).unwrap().check().unwrap();
        id as usize
    }

    pub fn pixmap(&self, depth: u8) -> usize {
        let id = self.x11.generate_id().unwrap();
        self.x11.create_pixmap(depth, id, self.root(), 16, 16).unwrap().check().unwrap();
        id as usize
    }

    pub fn pbuffer(&self, config: usize) -> usize {
        let size = [glx::PBUFFER_WIDTH, 4, glx::PBUFFER_HEIGHT, 2, 0];
        glXCreatePbuffer(self.display(), config, input(&size))
    }

    /// Makes these current, and returns the errors.
    pub fn bind(&self, drawable: usize, context: usize) -> String {
        let is_bound = glXMakeCurrent(self.display(), drawable, context) == 1;
        let errors = self.errors();
        assert_eq!(is_bound, errors.is_empty(), "{errors}");
        errors
    }

    /// A new window, with a new context current in it.
    pub fn drawn_window(&self, config: usize) -> usize {
        let window = self.window(config);
        assert_eq!(self.bind(window, self.context(config)), "");
        window
    }

    /// What the server has of a window or pixmap, as BGRA with the top row first.
    pub fn image(&self, id: usize) -> Vec<[u8; 4]> {
        let image = self.x11.get_image(ImageFormat::Z_PIXMAP, id as u32, 0, 0, 16, 16, !0);
        image.unwrap().reply().unwrap().data.as_chunks().0.to_vec()
    }

    /// The top left pixel of that.
    pub fn shown(&self, id: usize) -> [u8; 3] {
        let [blue, green, red, _] = self.image(id)[0];
        [red, green, blue]
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let errors = self.errors();
        xlib::close(self.xlib);
        assert!(errors.is_empty() || std::thread::panicking(), "{errors}");
    }
}

/// The one integer that `query` writes.
pub fn answer<T>(query: impl FnOnce(Out<i32>) -> T) -> i32 {
    let mut value = [-1];
    query(output(&mut value));
    value[0]
}

pub fn clear_to(color: [u8; 3]) {
    const COLOR_BUFFER_BIT: u32 = 0x4000;
    let [red, green, blue] = color.map(|channel| f32::from(channel) / 255.0);
    glClearColor(red, green, blue, 1.0);
    glClear(COLOR_BUFFER_BIT);
}

pub fn pixel_at(x: i32, y: i32) -> [u8; 3] {
    const RGBA: u32 = 0x1908;
    const UNSIGNED_BYTE: u32 = 0x1401;
    let mut pixel = [0; 4];
    glReadPixels(x, y, 1, 1, RGBA, UNSIGNED_BYTE, output(&mut pixel));
    [pixel[0], pixel[1], pixel[2]]
}
