//! Draws of OpenGL ES 3.0 and OpenGL 2.1 under an injected fault: each is caught, blamed and reduced.

use std::sync::{Arc, mpsc};

use tilepipe_capture::{Call, Player, Recorder, read_calls};
use tilepipe_check::Backends;
use tilepipe_gles::{Device, DeviceOptions};
use tilepipe_pipe::{QueryId, QueryKind};
use tilepipe_reduce::Reduced;
use tilepipe_reference::Reference;
use tilepipe_runner::{Outcome, run_shader_test};

/// The JIT's `MAX` takes the lesser value.
fn faulty() -> Backends {
    let swapped = tilepipe_clif::FAULTS.iter().find(|fault| fault.name == "jit-swapped-min-max");
    swapped.unwrap().inject();
    Backends::default()
}

/// The calls of a file, which passes on the reference device.
fn record(text: &str) -> Vec<Call> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tpc");
    let recorder = Recorder::new(Arc::new(Reference), &path, 0);
    let outcome = run_shader_test(text, &Device::new(&recorder, DeviceOptions::default()).unwrap());
    assert_eq!(outcome, Outcome::Pass, "{text}");
    read_calls(&path).unwrap()
}

/// The diagnosis of the first difference in some calls.
fn diagnose(calls: &[Call]) -> String {
    let (backends, (sender, heard)) = (faulty(), mpsc::channel());
    let check = backends.clone().check(move |difference| {
        sender.send(backends.diagnose(difference).unwrap().to_string()).unwrap()
    });
    let mut player = Player::new(&*check).unwrap();
    calls.iter().chain([&Call::Finish]).for_each(|call| player.play(call).unwrap());
    heard.try_recv().expect("a difference")
}

fn reduce(calls: &[Call], shrinks: bool) -> Result<Reduced, tilepipe_reduce::Error> {
    tilepipe_reduce::reduce(calls.iter().cloned().map(Ok), &faulty(), || !shrinks, |_| ())
}

fn file(body: &str) -> String {
    format!("[require]\nGL ES >= 3.0\nGLSL ES >= 3.00\nSIZE 8 8\n{body}")
}

#[track_caller]
fn assert_has(text: &str, all: &[&str]) {
    all.iter().for_each(|words| assert!(text.contains(words), "{words}\n{text}"));
}

/// The file's diagnosis has each of `blamed`. Written back unshrunk, it has each of `written`. What
/// it is reduced to is short, differs under the fault and passes without it.
#[track_caller]
fn check(body: &str, blamed: &[&str], written: &[&str]) {
    check_file(&file(body), blamed, written);
}

#[track_caller]
fn check_file(text: &str, blamed: &[&str], written: &[&str]) {
    let calls = record(text);
    assert_has(&diagnose(&calls), &[&["The JIT stands alone", " MAX"], blamed].concat());
    assert_has(&reduce(&calls, false).unwrap().text, written);
    let Reduced { text, glsl_lines, .. } = reduce(&calls, true).unwrap();
    assert!(glsl_lines <= 20 && !text.contains("needless"), "{text}");
    assert_has(&diagnose(&record(&text)), &[" MAX"]);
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
        &["Shape.floors[1] 0.0 0.0 0.0 0.0 0.0 0.5", "probe rgba 4 0 0.502 "],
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
    check(body, &blamed, &["GL_RG16I", "probe rect rgba int (0 0 1 1) (5 1 0 1)"]);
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
    check(body, &blamed, &["xfb varyings larger", "probe xfb buffer uint 0 3 0x40e00000"]);
}

#[test]
fn the_view_of_a_texture() {
    let body = "[vertex shader passthrough]
[fragment shader]
        uniform mediump sampler2D levels;
        out mediump vec4 color;
        void main() { color = max(textureLod(levels, vec2(0.5), 0.0), -1.0); }
[test]
        texture miptree 0
        texparameter 2D base_level 1
        texparameter 2D min_lod 1
        texparameter 2D swizzle_r blue
        texparameter 2D swizzle_a zero
        draw rect -1 -1 2 2
        probe all rgba 1 0 1 0";
    check(body, &["in the fragment shader"], &["probe rgba 0 0 1.0 0.0 1.0 0.0"]);
}

#[test]
fn pixel_local_storage() {
    let body = "GL_EXT_shader_pixel_local_storage
[vertex shader passthrough]
[fragment shader]
        #extension GL_EXT_shader_pixel_local_storage : require
        precision highp float;
        __pixel_local_inEXT Kept { layout(r32f) float level; } kept;
        out vec4 color;
        void main() { color = vec4(max(kept.level, 0.6)); }
[test]
        gl Enable GL_SHADER_PIXEL_LOCAL_STORAGE_EXT
        draw rect -1 -1 2 2
        gl Disable GL_SHADER_PIXEL_LOCAL_STORAGE_EXT
        probe all rgb 0.6 0.6 0.6";
    check(body, &["in the fragment shader"], &["probe rgba 0 0 0.6 "]);
}

#[test]
fn a_count_is_blamed_on_its_instruction_and_not_reduced() {
    let mut calls = record(&file(
        "[vertex shader passthrough]
[fragment shader]
        out lowp vec4 color;
        void main() { if (max(gl_FragCoord.x, gl_FragCoord.y) > 7.0) discard; color = vec4(1); }
[test]
        gl ColorMask 0 0 0 0
        draw rect -1 -1 2 2",
    ));
    calls.insert(0, Call::BeginQuery { id: QueryId(99), kind: QueryKind::SamplesPassed, start: 0 });
    let counts = "jit          63\n  sim          49";
    assert_has(&diagnose(&calls), &["that query 99 counts", counts, "for pixel (7, 0)", " MAX"]);
    assert_has(&reduce(&calls, true).unwrap_err().to_string(), &["it is in a query's count"]);
}

#[test]
fn a_desktop_shader_after_the_fixed_function() {
    let text = "[require]
        GLSL >= 1.10
        SIZE 8 8
[fragment shader]
        uniform sampler1D ramp;
        void main() {
            vec4 needless = gl_Color * texture1D(ramp, gl_TexCoord[0].x);
            gl_FragColor = max(needless, gl_LightSource[1].diffuse);
        }
[test]
        ortho
        color 0.5 0.5 0.5 1
        shade model flat
        light 1 GL_DIFFUSE float 0.25 0.25 0.25 0.25
        texture rgbw 1D 0
        texparameter 1D wrap_s clamp_to_border
        gl TexParameterfv GL_TEXTURE_1D GL_TEXTURE_BORDER_COLOR 0 1 1 1
        draw rect tex 0 0 8 8 0 0 2 1
        probe rgba 0 0 0.5 0.25 0.25 1
        probe rgba 7 0 0.25 0.5 0.5 1";
    let written = [
        "GLSL >= 1.20",
        "attribute vec4 fed_Vertex;",
        "uniform vec4 fed_LightSource[1].diffuse 0.25 0.25 0.25 0.25",
        "shade model flat",
        "GL_TEXTURE_1D GL_TEXTURE_BORDER_COLOR 0.0 1.0 1.0 1.0",
    ];
    check_file(text, &["gl_LightSource[1].diffuse"], &written);
}
