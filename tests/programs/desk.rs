//! A private X server whose screen keeps what the last window showed.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, ImageFormat, WindowClass};
use x11rb::rust_connection::RustConnection;

use crate::picture::Picture;

const WIDTH: u16 = 320;
const HEIGHT: u16 = 240;

pub struct Desk {
    server: Child,
    name: String,
    x11: RustConnection,
    backdrop: u32,
    folder: TempDir,
}

impl Desk {
    pub fn new() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-terminate", "-screen", "0"]);
        command.arg(format!("{WIDTH}x{HEIGHT}x24")).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn().expect("Xvfb is installed");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next();
        let name = format!(":{}", number.unwrap().unwrap());
        let (x11, _) = RustConnection::connect(Some(&name)).unwrap();

        // A window without a background is never repainted.
        let (root, backdrop) = (x11.setup().roots[0].root, x11.generate_id().unwrap());
        let (class, plain) = (WindowClass::INPUT_OUTPUT, CreateWindowAux::new());
        x11.create_window(0, backdrop, root, 0, 0, WIDTH, HEIGHT, 0, class, 0, &plain).unwrap();
        x11.map_window(backdrop).unwrap().check().unwrap();
        Self { server, name, x11, backdrop, folder: TempDir::new().unwrap() }
    }

    /// Where programs run.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// What follows `prefix` in the names of the folder's files that have it, in order.
    pub fn files_after(&self, prefix: &str) -> Vec<String> {
        let names = fs::read_dir(self.folder()).unwrap().map(|entry| entry.unwrap().file_name());
        let mut rests: Vec<_> = names
            .filter_map(|name| Some(name.to_str()?.strip_prefix(prefix)?.to_owned()))
            .collect();
        rests.sort();
        rests
    }

    /// Runs a command, which must succeed, and returns its output. Mesa, if it is used, is llvmpipe
    /// and offers no more than OpenGL ES 2.0.
    pub fn run(&self, words: &[&str]) -> String {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(self.folder()).env("DISPLAY", &self.name);
        command.env("LIBGL_ALWAYS_SOFTWARE", "true").env("GALLIUM_DRIVER", "llvmpipe");
        command.env("MESA_GLES_VERSION_OVERRIDE", "2.0").env_remove("WAYLAND_DISPLAY");
        // With F16C, llvmpipe computes `mediump` in half floats, which changes noise functions.
        command.env("GALLIUM_OVERRIDE_CPU_CAPS", "sse4.1");
        let output = command.output().unwrap_or_else(|error| panic!("{}: {error}", words[0]));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{words:?}: {}\n{errors}", output.status);
        let complaints = ["tilepipe: warning", "tilepipe: error", "panicked"];
        assert!(
            !complaints.iter().any(|complaint| errors.contains(complaint)),
            "{words:?}:\n{errors}"
        );
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// The same under `tilepipe run`.
    pub fn run_on(&self, device: &str, words: &[&str]) -> String {
        self.run(&[&[env!("CARGO_BIN_EXE_tilepipe"), "run", "--device", device], words].concat())
    }

    pub fn screen(&self) -> Picture {
        let root = self.x11.setup().roots[0].root;
        let request = self.x11.get_image(ImageFormat::Z_PIXMAP, root, 0, 0, WIDTH, HEIGHT, !0);
        let bgra = request.unwrap().reply().unwrap().data;
        Picture(bgra.chunks_exact(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect())
    }
}

impl Drop for Desk {
    /// The server ends with its last client.
    fn drop(&mut self) {
        drop(self.x11.kill_client(self.backdrop).map(|request| request.check()));
        self.server.wait().unwrap();
    }
}
