//! Desktop GLSL, and the objects that hold it.

use super::*;

/// The name, size and type of each active uniform.
fn uniforms(program: u32) -> Vec<(String, i32, u32)> {
    let describe = |index| {
        let (mut length, mut size, mut ty, mut name) = ([0], [0], [0], [0u8; 64]);
        let outputs = (output(&mut length), output(&mut size), output(&mut ty), output(&mut name));
        glGetActiveUniform(program, index as u32, 64, outputs.0, outputs.1, outputs.2, outputs.3);
        (String::from_utf8_lossy(&name[..length[0] as usize]).into(), size[0], ty[0])
    };
    (0..answer(|out| glGetProgramiv(program, gl::ACTIVE_UNIFORMS, out))).map(describe).collect()
}

#[test]
fn a_stage_has_any_number_of_shaders() {
    let _client = Client::desktop();
    let caller = "vec4 green(); void main() { gl_FragColor = green(); }";
    use_stages(&[], &[caller, "#version 120\nvec4 green() { return vec4(0, 1, 0, 1); }"]);
    cover();
    assert_eq!(pixel(1, 1), GREEN);
    assert!(!is_linked(link_stages(&[], &[caller])));
    assert!(!is_linked(link_stages(&["void main() {}"], &[])));
    assert!(!is_linked(link_stages(&[], &["#version 300 es\nvoid main() {}"])));
}

#[test]
fn an_unwritten_varying_is_an_error_only_where_it_is_read() {
    let _client = Client::desktop();
    let vertex = "varying vec4 v; void main() { gl_Position = gl_Vertex; }";
    let fragment = |color| format!("varying vec4 v; vec4 f() {{ return v; }} {color}");
    assert!(is_linked(link_stages(&[vertex], &[&fragment(COLORED)])));
    assert!(!is_linked(link_stages(
        &[vertex],
        &[&fragment("void main() { gl_FragColor = f(); }")]
    )));
}

#[test]
fn built_in_uniforms_follow_the_state() {
    let _client = Client::desktop();
    let fragment = "void main() {
        gl_FragColor = gl_LightSource[2].ambient + gl_TextureMatrix[1][3] * gl_DepthRange.far;
    }";
    let program = use_stages(&[PASS_ON], &[fragment]);
    cover();
    assert_eq!(pixel(1, 1), BLACK);
    glLightfv(gl::LIGHT2, gl::AMBIENT, input(&[1f32, 0.0, 0.0, 1.0]));
    glActiveTexture(gl::TEXTURE1);
    glMatrixMode(gl::TEXTURE);
    glTranslatef(0.0, 0.0, 1.0);
    glDepthRange(0.0, 0.2);
    cover();
    assert_eq!(pixel(1, 1), [255, 0, 51, 255]);

    let active = [
        ("gl_ModelViewProjectionMatrix", 1, gl::FLOAT_MAT4),
        ("gl_LightSource[2].ambient", 1, gl::FLOAT_VEC4),
        ("gl_TextureMatrix[0]", 2, gl::FLOAT_MAT4),
        ("gl_DepthRange.far", 1, gl::FLOAT),
    ];
    assert_eq!(uniforms(program), active.map(|(name, size, ty)| (name.into(), size, ty)));
    assert_eq!(location(c"gl_ModelViewProjectionMatrix"), -1);
}

#[test]
fn generic_attributes_leave_the_conventional_ones_alone() {
    let _client = Client::desktop();
    let vertex = "attribute vec4 tint;
        void main() { gl_FrontColor = tint + gl_Color; gl_Position = gl_Vertex; }";
    let program = use_stages(&[vertex], &[]);
    let attribute = |name: &[u8]| glGetAttribLocation(program, input(name));
    assert_eq!([attribute(b"tint\0"), attribute(b"gl_Color\0")], [1, -1]);
    glVertexAttrib3f(1, 1.0, 0.0, 0.0);
    glVertexAttrib3f(2, 0.0, 1.0, 0.0);
    glColor3f(0.0, 0.0, 1.0);
    cover();
    assert_eq!(pixel(1, 1), [255, 0, 255, 255]);
}

#[test]
fn rectangles_count_texels_and_lines_have_no_border_above() {
    let _client = Client::desktop();
    let fragment = "uniform sampler2DRect rectangle; uniform sampler1D line; void main() {
        gl_FragColor = texture2DRectProj(rectangle, vec3(gl_FragCoord.xy, 2))
            + texture1DProj(line, vec2(1, 2));
    }";
    let program = use_stages(&[], &[fragment]);
    let types: Vec<_> = uniforms(program).iter().map(|uniform| uniform.2).collect();
    assert_eq!(types, [gl::SAMPLER_2D_RECT_ARB, gl::SAMPLER_1D]);
    let (rectangle, rgba, bytes) = (gl::TEXTURE_RECTANGLE_ARB, gl::RGBA, gl::UNSIGNED_BYTE);
    glTexImage2D(rectangle, 0, rgba as i32, 3, 1, 0, rgba, bytes, input(&[RED, GREEN, BLACK]));
    glTexParameteri(rectangle, gl::TEXTURE_MAG_FILTER, gl::NEAREST as i32);
    glActiveTexture(gl::TEXTURE1);
    glTexImage1D(gl::TEXTURE_1D, 0, rgba as i32, 1, 0, rgba, bytes, input(&[BLUE]));
    glTexParameteri(gl::TEXTURE_1D, gl::TEXTURE_WRAP_T, gl::CLAMP_TO_BORDER as i32);
    glVertexPointer(2, gl::FLOAT, 0, input(&QUAD));
    glEnableClientState(gl::VERTEX_ARRAY);
    // Both start on unit 0.
    fails(draw_quad, gl::INVALID_OPERATION);
    glUniform1i(location(c"line"), 1);
    draw_quad();
    assert_eq!([1, 2, 4].map(|x| pixel(x, 0)), [[255, 0, 255, 255], [0, 255, 255, 255], BLUE]);
}

#[test]
fn handles_name_shaders_and_programs() {
    let _client = Client::desktop();
    let program = use_stages(&[], &[COLORED]);
    let mut shader = [0];
    glGetAttachedObjectsARB(program, 1, output(&mut [0]), output(&mut shader));
    let parameter =
        |handle, name| answer(|out| glGetObjectParameterivARB(handle, name, out)) as u32;
    assert_eq!(glGetHandleARB(gl::PROGRAM_OBJECT_ARB), program);
    assert_eq!(parameter(program, gl::OBJECT_TYPE_ARB), gl::PROGRAM_OBJECT_ARB);
    assert_eq!(parameter(shader[0], gl::OBJECT_TYPE_ARB), gl::SHADER_OBJECT_ARB);
    assert_eq!(parameter(shader[0], gl::OBJECT_SUBTYPE_ARB), gl::FRAGMENT_SHADER);
    assert_eq!(parameter(program, gl::OBJECT_LINK_STATUS_ARB), 1);
    glDeleteObjectARB(program);
    glUseProgramObjectARB(0);
    fails(|| parameter(shader[0], gl::OBJECT_TYPE_ARB), gl::INVALID_VALUE);
}
