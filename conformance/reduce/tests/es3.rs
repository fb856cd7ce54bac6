//! Draws of OpenGL ES 3.0 under an injected fault: each is caught, blamed and reduced.

use std::sync::{Arc, mpsc};

use tilepipe_capture::{Call, Recorder, read_calls};
use tilepipe_check::Backends;
use tilepipe_gles::{Device, DeviceOptions};
use tilepipe_pipe::Screen;
use tilepipe_reference::Reference;
use tilepipe_runner::{Outcome, run_shader_test};

/// The JIT's `MAX` takes the lesser value.
fn faulty() -> Backends {
    let swapped = tilepipe_clif::FAULTS.iter().find(|fault| fault.name == "jit-swapped-min-max");
    swapped.unwrap().inject();
    Backends::default()
}

fn run(text: &str, screen: &dyn Screen) -> Outcome {
    run_shader_test(text, &Device::new(screen, DeviceOptions::default()).unwrap())
}

fn record(text: &str) -> Vec<Call> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tpc");
    assert_eq!(run(text, &Recorder::new(Arc::new(Reference), &path, 0)), Outcome::Pass);
    read_calls(&path).unwrap()
}

/// The diagnosis of a file's first difference.
fn diagnose(text: &str) -> Option<String> {
    let (backends, (sender, heard)) = (faulty(), mpsc::channel());
    let check = backends.clone().check(move |difference| {
        sender.send(backends.diagnose(difference).unwrap().to_string()).unwrap()
    });
    run(text, &*check);
    heard.try_recv().ok()
}

/// The file's diagnosis has each of `blamed`. What it is reduced to has each of `kept`, differs
/// under the fault and passes without it.
#[track_caller]
fn check(body: &str, blamed: &[&str], kept: &[&str]) {
    let (backends, text) =
        (faulty(), format!("[require]\nGL ES >= 3.0\nGLSL ES >= 3.00\nSIZE 8 8\n{body}"));
    let diagnosis = diagnose(&text).expect("a difference");
    for words in ["The JIT stands alone", " MAX"].iter().chain(blamed) {
        assert!(diagnosis.contains(words), "{words}\n{diagnosis}");
    }
    let calls = record(&text).into_iter().map(Ok);
    let reduced = tilepipe_reduce::reduce(calls, &backends, || false, |_| ()).unwrap();
    let text = &reduced.text;
    assert!(reduced.glsl_lines <= 20 && !text.contains("needless"), "{text}");
    kept.iter().for_each(|words| assert!(text.contains(words), "{words}\n{text}"));
    assert!(diagnose(text).is_some(), "{text}");
    assert_eq!(run(text, &Reference), Outcome::Pass, "{text}");
}

#[test]
fn an_instance_that_reads_a_uniform_block() {
    let body = "[vertex shader]
        in ivec2 corner;
        in uint step;
        layout(std140, row_major) uniform Shape { vec4 needless; mat2x3 floors[2]; } shapes[2];
        flat out float shade;
        void main() {
            gl_Position = vec4(float(corner.x + gl_InstanceID) / 2.0 - 1.0, corner.y, 0, 1);
            shade = shapes[0].needless.x;
            switch (gl_InstanceID) {
                case 2: shade = max(shapes[1].floors[1][1].z, float(step >> 1)); break;
            }
        }
[fragment shader]
        flat in mediump float shade;
        out lowp vec4 color;
        void main() { color = vec4(shade); }
[vertex data]
        corner/int/2 step/uint/1
        0 -1 9
        1 -1 9
        0  1 0
        1  1 0
[test]
        ubo array index 1
        uniform mat2x3 Shape.floors[1] 0 0 0 0 0 0.5
        divisor step 1
        draw arrays instanced GL_TRIANGLE_STRIP 0 4 3
        probe rgba 4 0 0.5 0.5 0.5 0.5";
    check(
        body,
        &["of instance 2, in the vertex", "interpreter  0.5 "],
        &["GLSL ES >= 3.00", "max("],
    );
}

#[test]
fn fetched_texels_in_a_later_target_of_integers() {
    let body = "[vertex shader passthrough]
[fragment shader]
        precision highp float;
        uniform highp isampler2DArray numbers;
        uniform highp sampler2DShadow depths;
        layout(location = 0) out vec4 needless;
        layout(location = 2) out highp ivec4 result;
        void main() {
            needless = vec4(textureSize(numbers, 0), 1);
            float lit = texture(depths, vec3(0.1, 0.1, 0.5));
            result = ivec4(max(vec4(texelFetchOffset(numbers, ivec3(0, 0, 1), 0, ivec2(1, 0))), lit));
        }
[test]
        texture storage 2 2D GL_RGBA8 (1 8 8)
        texture storage 3 2D GL_RG16I (1 8 8)
        fb tex 2d 2 none 3
        texture data 0 GL_TEXTURE_2D_ARRAY 0 2 1 2 GL_R8I GL_RED_INTEGER GL_BYTE 00000005
        texparameter 2DArray min nearest
        texparameter 2DArray mag nearest
        texture shadow2D 1 (4, 4)
        uniform int depths 1
        draw rect -1 -1 2 2
        fb read tex 2d 3
        probe all rgba int 5 1 0 1";
    let blamed = ["of its Rg16i target", "[5, 1, 0, 1]", "interpreter  5.0 "];
    check(body, &blamed, &["GL_RG16I", "probe rect rgba int"]);
}

#[test]
fn samples_that_a_window_would_not_have() {
    let body = "[vertex shader]
        in vec4 piglit_vertex;
        uniform float edge;
        void main() { gl_Position = vec4(max(piglit_vertex.x, edge), piglit_vertex.yzw); }
[fragment shader]
        out lowp vec4 color;
        void main() { color = vec4(1); }
[test]
        fb ms GL_RGBA8 8 8 4
        uniform float edge 0
        draw rect -0.08 -1 0.16 2
        fb draw winsys
        blit color nearest";
    check(body, &["in the vertex shader"], &["fb ms GL_RGBA8", "blit color"]);
}

#[test]
fn captured_vertices() {
    let body = "[vertex shader]
        in float x;
        out float needless;
        out vec2 larger;
        void main() { needless = x; larger = vec2(x, max(x, float(gl_VertexID))); }
[fragment shader]
        void main() {}
[vertex data]
        x/float/1
        0
        7
[test]
        gl Enable GL_RASTERIZER_DISCARD
        xfb buffer object 0 24
        xfb varyings needless larger
        xfb draw arrays GL_POINTS 0 2
        probe xfb buffer float 0 5 7";
    let blamed =
        ["in transform feedback: 1 word", "word 2 of captured vertex 1", "7.0 (0x40e00000)"];
    check(body, &blamed, &["xfb varyings larger", "probe xfb buffer"]);
}
