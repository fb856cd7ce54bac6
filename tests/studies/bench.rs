//! A folder with a small capture, in which commands run.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tilepipe_capture::{Call, DrawCall, IndexSource, write_calls};
use tilepipe_gpu::stats::Stats;
use tilepipe_ir::ValidShader;
use tilepipe_pipe::*;

const VERTEX_GLSL: &str = "attribute vec4 position;
uniform vec4 shift;
varying vec4 unused;
void main() {
    gl_Position = position + shift;
    unused = position;
}";
const VERTEX: &str = "VERT
DCL IN[0], GENERIC[0]
DCL OUT[0], POSITION
DCL OUT[1], GENERIC[0]
DCL CONST[0]
ADD OUT[0], IN[0], CONST[0] ; line 5
MOV OUT[1], IN[0] ; line 6
END";
const FRAGMENT_GLSL: &str = "uniform highp vec4 shift;
varying highp vec4 unused;
void main() {
    gl_FragColor = shift;
}";
const FRAGMENT: &str = "FRAG
DCL IN[0], GENERIC[0], PERSPECTIVE
DCL OUT[0], COLOR
DCL CONST[0]
MOV OUT[0], CONST[0] ; line 4
END";

/// Three frames, each of which adds a triangle to what the others have drawn.
fn calls() -> Vec<Call> {
    let [vertex, fragment] = [VERTEX, FRAGMENT].map(|text| text.parse::<ValidShader>().unwrap());
    let origin = Arc::new(Origin {
        vertex_source: VERTEX_GLSL.into(),
        fragment_source: FRAGMENT_GLSL.into(),
        vertex: vertex.clone(),
        fragment: fragment.clone(),
        symbols: Vec::new(),
    });
    let (target, width, height) = (Image::base(TextureId(0)), 64, 48);
    let colors = [Some(target), None, None, None];
    let format = VertexFormat::floats(2);
    let mut calls = vec![
        Call::CreateTexture {
            id: target.texture,
            desc: TextureDesc::flat(Format::Rgba8, width, height),
        },
        Call::CreateProgram { id: ProgramId(0), program: Program { vertex, fragment, origin } },
        Call::Bind(Binding::Framebuffer(Framebuffer {
            colors,
            width,
            height,
            ..Default::default()
        })),
        Call::Bind(Binding::Viewport(Viewport { width, height, ..Default::default() })),
        Call::Bind(Binding::Program(ProgramId(0))),
        Call::Bind(Binding::Attribute(
            0,
            Attribute::Array { buffer: None, offset: 0, stride: 8, format, divisor: 0 },
        )),
    ];
    let corners = [-1.0, -1.0, 0.5, -1.0, -1.0, 0.5].map(f32::to_le_bytes);
    for shift in [0.2, 0.5, 0.8] {
        let draw = DrawCall {
            instances: 1,
            restart: false,
            topology: Topology::Triangles,
            count: 3,
            indices: IndexSource::From(0),
            user_vertices: corners.as_flattened().into(),
            first_user_vertex: 0,
        };
        let constants = Call::set_constants(&[[shift, shift, 0.0, 0.0].map(f32::to_bits)]);
        calls.extend([constants, Call::Draw(draw), Call::EndFrame(Some(target))]);
    }
    calls
}

/// Holds `scene.tpc`.
pub struct Bench(TempDir);

impl Bench {
    pub fn new() -> Self {
        // A shell would split, expand or choke on this name.
        let bench = Self(TempDir::with_prefix("it's $(a) %j folder").unwrap());
        write_calls(&bench.path("scene.tpc"), &calls()).unwrap();
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn stats(&self, name: &str) -> Stats {
        Stats::from_json(&self.read(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// `tilepipe` with these words.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilepipe"));
        command.args(words.split(' ')).current_dir(self.0.path());
        command
    }

    /// Runs a command that has to end with `status`, and returns its messages.
    #[track_caller]
    pub fn expect(&self, status: i32, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{words}: {messages}");
        messages
    }

    /// How many points of the sweep in `folder` have their results.
    pub fn finished_points(&self, folder: &str) -> usize {
        let points = fs::read_dir(self.path(folder).join("points")).into_iter().flatten().flatten();
        points.filter(|point| point.path().join("stats.json").exists()).count()
    }
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(600), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
