//! Each check can fail, and says why.

use tilepipe_runner::Outcome;

use crate::run_file;

#[track_caller]
fn fails(name: &str, text: &str, reason: &str) {
    for outcome in run_file(name, text) {
        assert!(
            outcome.failure().is_some_and(|given| given.contains(reason)),
            "{text}\n{outcome:?}"
        );
    }
}

#[track_caller]
fn skips(name: &str, text: &str, reason: &str) {
    assert_eq!(run_file(name, text)[0], Outcome::Skip(reason.into()));
}

/// A file whose commands start on line 7.
fn green(commands: &str) -> String {
    let shader = "void main() { gl_FragColor = vec4(0, 1, 0, 1); }";
    format!("[require]\nGLSL >= 1.10\nSIZE 4 4\n[fragment shader]\n{shader}\n[test]\n{commands}")
}

#[test]
fn commands() {
    for (commands, reason) in [
        (
            "draw rect -1 -1 1 2\nprobe all rgb 0 1 0",
            "line 8: the pixel at (2, 0) is [0.000, 0.000, 0.000], not",
        ),
        ("draw rect -1 -1 2 2\nprobe rgba 0 0 0 1 0 0.98", "not [0.000, 1.000, 0.000, 0.980]"),
        ("tolerance 0 0 0 0\nprobe all rgb 0 0 0.002", "line 8: the pixel"),
        ("probe all rgb nan 0 0", "line 7: the pixel"),
        ("clear depth 0.5\nclear\nprobe depth 0 0 1", "the depth at (0, 0) is 0.500, not 1.000"),
        ("probe rect rgb (2, 2, 3, 1) (0, 0, 0)", "not within the 4×4 window"),
        ("link error", "line 7: the program links"),
        ("draw rect 1 2", "expected 4 values, found 2"),
        ("clear color red 0 0 0", "`red` is not a number"),
        ("uniform dvec2 a 1 2", "`dvec2` is not a supported type"),
        ("compute 1 1 1", "`compute 1 1 1` is not a supported command"),
        ("gl DepthFunc GL_BLEND", "GL_INVALID_ENUM"),
        ("texture data 0 GL_TEXTURE_2D 0 2 2 1 GL_RGBA GL_FLOAT 00", "image is not 1 bytes"),
        ("texture rgbw 0 (100000, 100000)", "between 1 and 4096"),
        ("draw arrays GL_POINTS 0 2\n[vertex data]\ngl_Vertex/float/2\n0 0", "needs 2 vertices"),
        ("[vertex data]\na/float/2\n0", "line 9: `a` lacks a value"),
        ("[geometry shader]", "line 7: the section `[geometry shader]` is not supported"),
        ("[vertex shader]\nvoid main() { a; }", "line 7: this shader does not compile:\n0:1(15)"),
        ("[vertex shader]\nvoid f() {}", "does not link:\nerror: the vertex shader has no `main`"),
    ] {
        fails("a.shader_test", &green(commands), reason);
    }
    fails("a.shader_test", "", "no [require] section");
}

#[test]
fn what_would_have_no_effect() {
    for (commands, reason) in [
        ("uniform vec4 gl_Fog.color 1 1 1 1", "`gl_Fog.color` is built in"),
        ("draw arrays GL_POINTS 0 0", "a draw needs at least one vertex"),
        ("hint GL_FOG GL_NICEST", "`GL_FOG GL_NICEST` is not a hint"),
        ("probe warn all rgba 0 1", "expected 4 values, found 2"),
        ("clip plane 8 0 0 0 1", "there is no clip plane 8"),
        ("light 8 GL_DIFFUSE float 1 1 1 1", "there is no light 8"),
        ("light 0 GL_DIFUSE float 1 1 1 1", "`GL_DIFUSE` is not a supported property"),
        ("texture rgbw 0 (2, 2) GL_R8", "`GL_R8` is not a supported format"),
        (
            "[vertex data]\ncolour/float/1\n0",
            "line 8: the program has no active attribute `colour`",
        ),
        ("[vertex data]\n0/float/4/4", "is not a column"),
        ("[vertex data]\n0/int/2", "is for an integer attribute"),
        ("[vertex data]\n0/ubyte/vec2\n255 256", "line 9: 256 does not fit"),
        ("[require]\nGLSL 1.20", "line 8: `GLSL 1.20` is not a comparison"),
    ] {
        fails("a.shader_test", &green(commands), reason);
    }
}

/// An OpenGL ES file with uniforms, whose commands start on line 10.
fn with_uniforms(commands: &str) -> String {
    format!(
        "[require]\nGL ES >= 2.0\nGLSL ES >= 1.00\n[vertex shader passthrough]\n[fragment shader]
        precision mediump float; struct Light {{ float power; }};
        uniform Light light; uniform float level, unused, pair[2];
        void main() {{ gl_FragColor = vec4(light.power, level, pair[0], pair[1]); }}\n[test]\n{commands}"
    )
}

#[test]
fn a_uniform_must_be_active() {
    let set = |name| with_uniforms(&format!("uniform float {name} 1"));
    for name in ["level", "light.power", "pair", "pair[1]"] {
        assert_eq!(run_file("a.shader_test", set(name)), [Outcome::Pass]);
    }
    for name in ["missing", "unused", "light", "light.size", "pair[2]", "level[0]", "0"] {
        let reason = format!("line 10: the program has no active uniform `{name}`");
        fails("a.shader_test", &set(name), &reason);
    }
    fails("a.shader_test", &set("levle"), "did you mean `level`?");
}

/// An OpenGL ES 3.0 file with a block, an output to capture and one vertex.
fn es3(commands: &str) -> String {
    format!(
        "[require]\nGL ES >= 3.0\nGLSL ES >= 3.00\nSIZE 2 2\n[vertex shader]
        in int a; uniform B {{ float f[2]; }} b[2]; flat out int n;
        void main() {{ n = a; gl_Position = vec4(b[0].f[1] + b[1].f[0]); }}
[fragment shader]\nvoid main() {{}}\n[vertex data]\na/int/1\n5\n[test]\n{commands}"
    )
}

#[test]
fn the_commands_of_es_3() {
    let captured =
        "xfb varyings n\nxfb buffer object 0 4\nxfb draw arrays GL_POINTS 0 1\nprobe xfb buffer";
    let integers =
        "texture storage 0 2D GL_R8I (1 2 2)\nfb tex 2d 0\ngl ClearBufferiv GL_COLOR 0 -3 0 0 0";
    for (commands, reason) in [
        ("uniform float B.f[2] 1", "`B.f` has no element 2"),
        ("ubo array index 2\nuniform float B.f[1] 1", "there is no block `B[2]`"),
        ("divisor b 1", "[vertex data] has no column `b`"),
        ("divisor a 2\ndraw arrays instanced GL_POINTS 0 9 3", "needs 2 vertices"),
        ("xfb varyings missing", "does not link"),
        ("xfb buffer object 0 -1", "a buffer has between 1 and"),
        (&format!("{captured} int 0 0 6"), "word 0 of buffer 0 is 5, not 6"),
        (&format!("{captured} float 0 0 5"), "word 0 of buffer 0 is 7e-45, not 5"),
        (&format!("{captured} int 0 1 5"), "cannot map 4 bytes at offset 4"),
        (&format!("{captured} int 1 0 5"), "there is no buffer 1"),
        ("fb tex 2d 3", "unit 3 has no such texture"),
        ("texture storage 0 2D GL_RGB9_E5 (1 2 2)\nfb tex 2d 0", "incomplete"),
        (&format!("{integers}\nprobe all rgba int 3 0 0 1"), "is [-3, 0, 0, 1], not [3, 0, 0, 1]"),
        (&format!("{integers}\nprobe all rgba 0 0 0 1"), "a probe has `int` if"),
        ("texture rgbw 2DArray 0 (4096, 4096, 2)", "at most 16777216 texels"),
        ("blit colour linear", "`GL_COLOUR_BUFFER_BIT` is not supported"),
    ] {
        fails("a.shader_test", &es3(commands), reason);
    }
    for command in ["draw instanced rect 2 0 0 1 1", "xfb buffer object 0 4", "blit color linear"] {
        fails("a.shader_test", &with_uniforms(command), "needs `GL ES >= 3.0`");
    }
}

#[test]
fn desktop_state_needs_desktop_glsl() {
    for command in ["ortho", "color 1 1 1 1", "shade model flat", "enable GL_CLIP_PLANE0"] {
        fails("a.shader_test", &with_uniforms(command), &format!("OpenGL ES has no `{command}`"));
    }
}

#[test]
fn requirements() {
    for need in [
        "GLSL >= 1.30",
        "GL ES >= 3.1",
        "GLSL ES >= 3.10",
        "GL_ARB_gpu_shader5",
        "!GL_ARB_shadow",
        "GL_MAX_DRAW_BUFFERS > 4",
    ] {
        skips(
            "a.shader_test",
            &format!("[require]\n{need}\n[geometry shader]"),
            &format!("requires {need}"),
        );
    }
}

#[test]
fn parser_tests() {
    let file = |config: &str, source: &str| {
        format!("/* [config]\n * {}\n * [end config] */\n{source}", config.replace(", ", "\n * "))
    };
    let passes = "expect_result: pass, glsl_version: 1.00";
    fails("a.frag", &file(passes, "float a;"), "0:5(7): error: `float` has no precision");
    fails("a.vert", &file(&format!("{passes}, check_link: true"), "float a;"), "no `main`");
    fails("a.frag", &file("expect_result: fail, glsl_version: 1.10", "float a;"), "should not");
    fails("a.vert", &file(&format!("{passes}, check_link: True"), "float a;"), "no `main`");
    fails("a.vert", &file(&format!("{passes}, expect_result: fail"), ""), "`expect_result` twice");
    fails("a.frag", &file("expect: pass", ""), "no key `expect`");
    skips("a.frag", &file("expect_result: pass, glsl_version: 3.30", ""), "requires GLSL 3.30");
    skips("a.frag", &file(&format!("{passes}, require_extensions: GL_X"), ""), "requires GL_X");
    skips("a.frag", "float a;", "no [config] comment says what to expect");
}

/// A `both` case that copies `a` to `b`.
fn copying(clauses: &str) -> String {
    let shader =
        "precision highp float;\n${DECLARATIONS} void main() { ${SETUP} b = a; ${OUTPUT} }";
    format!("case copy {clauses} both \"\"\n{shader}\"\" end")
}

#[test]
fn deqp_outputs() {
    for (ty, right, wrong) in [
        ("float", "1.0", "1.2"),
        ("int", "-3", "-2"),
        ("bvec2", "bvec2(true, false)", "bvec2(true, true)"),
        ("mat2", "mat2(1, 2, 3, 4)", "mat2(1, 2, 3, 5)"),
    ] {
        let file = |second| {
            copying(&format!(
                "values {{ input {ty} a = {right}; output {ty} b = [ {right} | {second} ]; }}"
            ))
        };
        assert_eq!(run_file("a.test", file(right)), [Outcome::Pass, Outcome::Pass]);
        fails("a.test", &file(wrong), "the outputs are not as in");
    }
}

#[test]
fn deqp_expectations() {
    let values = "values { input int a = 1; output int b = 1; }";
    fails("a.test", &copying(""), "`b` is not declared");
    fails("a.test", &copying("expect link_fail"), "does not compile");
    fails("a.test", &copying(&format!("expect compile_fail {values}")), "compile, but should not");
    fails("a.test", &copying(&format!("expect link_fail {values}")), "links, but should not");
    fails("a.test", "group a \"A\"\ncase b\nend\nend", "line 2: a case needs `both`");
    fails("a.test", "group a \"A\"\n", "a group lacks its `end`");
    fails("a.test", "\n\ncase {", "line 3: expected");
    skips("a.test", &copying("version 310 es"), "requires GLSL 310 es");
    skips("a.test", &copying("require extension { \"GL_X\" } in { vertex }"), "requires GL_X");
}
