//! Generates the enumerants and entry points of OpenGL ES 3.0 and our extensions.

mod generate;
mod images;

use generate::{Dialect, without_vendor};
use gl_generator::{Api, Cmd, Fallbacks, Profile, Registry};

/// `GL_EXTENSIONS` but for `images.rs`'s, on a driver that has all that `src/extensions.rs` asks.
const ADVERTISED: &[&str] = &[
    "GL_EXT_blend_minmax",
    "GL_EXT_disjoint_timer_query",
    "GL_EXT_frag_depth",
    "GL_EXT_shader_framebuffer_fetch",
    "GL_EXT_shader_non_constant_global_initializers",
    "GL_EXT_shader_texture_lod",
    "GL_KHR_debug",
    "GL_OES_EGL_sync",
    "GL_OES_element_index_uint",
    "GL_OES_mapbuffer",
    "GL_OES_standard_derivatives",
    "GL_OES_surfaceless_context",
    "GL_OES_vertex_array_object",
    "GL_OES_vertex_half_float",
];

/// Not advertised: they lend their names to what desktop GLSL needs from the API.
const BORROWED: &[&str] = &["GL_NV_non_square_matrices"];

fn parameter(name: &str) -> &'static str {
    match name {
        "GLenum" | "GLuint" | "GLbitfield" => "u32",
        "GLint" | "GLsizei" => "i32",
        "GLfloat" => "f32",
        "GLint64" => "i64",
        "GLuint64" => "u64",
        "GLsync" | "GLeglImageOES" => "usize",
        "GLintptr" | "GLsizeiptr" => "isize",
        "GLboolean" | "GLchar" | "GLvoid" | "c_void" => "u8",
        "GLDEBUGPROC" | "GLDEBUGPROCKHR" => "Option<DebugCallback>",
        other => panic!("no Rust type for a parameter of type {other}"),
    }
}

fn result(name: &str) -> (&'static str, &'static str) {
    match name {
        "()" => ("()", "()"),
        "GLboolean" => ("bool", "false"),
        "GLenum" | "GLuint" => ("u32", "0"),
        "GLint" => ("i32", "-1"),
        "GLsync" => ("usize", "0"),
        // These two are only ever returned behind a pointer.
        "GLubyte" | "c_void" => ("usize", "0"),
        other => panic!("no Rust type for a result of type {other}"),
    }
}

/// The commands that neither OpenGL ES 2.0 has, nor an extension of it with a vendor's suffix.
fn only_in_es3(es3: &Registry, es2: &Registry) -> Vec<String> {
    let in_es2 = |name: &str| es2.cmds.iter().any(|old| without_vendor(&old.proto.ident) == name);
    let names = es3.cmds.iter().map(|command| command.proto.ident.clone());
    names.filter(|name| !in_es2(without_vendor(name))).collect()
}

/// `glTexImage3D` calls its internal format a `GLint`, and `glTexImage3DOES` a `GLenum`.
fn agree_with_extension(mut command: Cmd) -> Cmd {
    if command.proto.ident == "TexImage3D" {
        command.params[2].ty = "types::GLenum".into();
    }
    command
}

/// EXT_disjoint_timer_query gained `glGetInteger64vEXT` after our copy of the registry was made.
fn late_command(es3: &Registry) -> Cmd {
    let core = es3.cmds.iter().find(|command| command.proto.ident == "GetInteger64v");
    let mut command = core.expect("OpenGL ES 3.0 has glGetInteger64v").clone();
    command.proto.ident += "EXT";
    command
}

fn main() {
    println!("cargo::rerun-if-changed=build");
    let mut advertised = [ADVERTISED, images::ADVERTISED].concat();
    advertised.sort_unstable();
    let extensions = [&advertised, BORROWED].concat();
    let read =
        |version| Registry::new(Api::Gles2, version, Profile::Core, Fallbacks::None, &extensions);
    let (mut es2, mut registry) = (read((2, 0)), read((3, 0)));
    registry.cmds = registry.cmds.into_iter().map(agree_with_extension).collect();
    let late = late_command(&registry);
    es2.cmds.insert(late.clone());
    registry.cmds.insert(late);
    let string = format!("pub const EXTENSION_NAMES: &[&str] = &{advertised:?};\n");
    generate::write("enums.rs", &(generate::enums(&registry, "u32") + &string));
    let restricted = only_in_es3(&registry, &es2);
    let dialect = Dialect { prefix: "gl", parameter, result, restricted };
    generate::write("entry_points.rs", &dialect.entry_points(&registry));
}
