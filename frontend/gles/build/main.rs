//! Generates the enumerants and entry points of OpenGL ES 3.0, OpenGL 2.1 and our extensions.

mod copies;
mod desktop;
mod dispatch;
mod generate;
mod images;

use std::collections::BTreeSet;

use generate::{Dialect, method};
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

fn parameter(name: &str) -> &'static str {
    match name {
        "GLenum" | "GLuint" | "GLbitfield" | "GLhandleARB" => "u32",
        "GLint" | "GLsizei" => "i32",
        "GLfloat" | "GLclampf" => "f32",
        "GLdouble" | "GLclampd" => "f64",
        "GLbyte" => "i8",
        "GLshort" => "i16",
        "GLushort" => "u16",
        "GLint64" => "i64",
        "GLuint64" => "u64",
        "GLsync" | "GLeglImageOES" => "usize",
        "GLintptr" | "GLsizeiptr" | "GLintptrARB" | "GLsizeiptrARB" => "isize",
        "GLboolean" | "GLubyte" | "GLchar" | "GLcharARB" | "GLvoid" | "c_void" => "u8",
        "GLDEBUGPROC" | "GLDEBUGPROCKHR" => "Option<DebugCallback>",
        other => panic!("no Rust type for a parameter of type {other}"),
    }
}

fn result(name: &str) -> (&'static str, &'static str) {
    match name {
        "()" => ("()", "()"),
        "GLboolean" => ("bool", "false"),
        "GLenum" | "GLuint" | "GLhandleARB" => ("u32", "0"),
        "GLint" => ("i32", "-1"),
        "GLsync" => ("usize", "0"),
        // These two are only ever returned behind a pointer.
        "GLubyte" | "c_void" => ("usize", "0"),
        other => panic!("no Rust type for a result of type {other}"),
    }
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
    let read =
        |version| Registry::new(Api::Gles2, version, Profile::Core, Fallbacks::None, &advertised);
    let (mut es2, mut registry) = (read((2, 0)), read((3, 0)));
    registry.cmds = registry.cmds.into_iter().map(agree_with_extension).collect();
    let late = late_command(&registry);
    es2.cmds.insert(late.clone());
    registry.cmds.insert(late);
    let mut desktop_names = [desktop::PROMOTED, desktop::ADDED].concat();
    desktop_names.sort_unstable();
    let desktop =
        Registry::new(Api::Gl, (2, 1), Profile::Compatibility, Fallbacks::None, &desktop_names);

    let methods = |registry: &Registry| registry.cmds.iter().map(method).collect::<BTreeSet<_>>();
    let apis = [("ES2", methods(&es2)), ("ES3", methods(&registry)), ("GL", methods(&desktop))];
    merge(&mut registry, desktop);
    let lists = format!(
        "pub const EXTENSION_NAMES: &[&str] = &{advertised:?};
        pub const DESKTOP_EXTENSION_NAMES: &[&str] = &{desktop_names:?};"
    );
    generate::write("enums.rs", &(generate::enums(&registry, "u32") + &lists));

    // A context that has a command answers to all its spellings.
    let enter = &|command: &Cmd| {
        let having = apis.iter().filter(|(_, methods)| methods.contains(&method(command)));
        let having: Vec<_> = having.map(|(api, _)| format!("Apis::{api}")).collect();
        format!("enter({}, ", having.join(" | "))
    };
    let [.., (_, desktop_methods)] = &apis;
    let body = &|command: &Cmd| match method(command) {
        method if desktop_methods.contains(&method) => dispatch::body(command),
        method => generate::call(command, &method) + ".into_result()",
    };
    let dialect = Dialect { prefix: "gl", parameter, result, enter, body };
    let in_desktop = registry.cmds.iter().filter(|it| desktop_methods.contains(&method(it)));
    let commands = dispatch::command_type(&dialect, in_desktop);
    let functions = dialect.entry_points(&registry);
    generate::write("entry_points.rs", &(functions + &commands));
}

fn names(registry: &Registry) -> BTreeSet<String> {
    registry.cmds.iter().map(|command| command.proto.ident.clone()).collect()
}

/// Adds the commands and enumerants whose names are new.
fn merge(registry: &mut Registry, other: Registry) {
    let commands = names(registry);
    let enums: BTreeSet<_> = registry.enums.iter().map(|item| item.ident.clone()).collect();
    registry.cmds.extend(other.cmds.into_iter().filter(|it| !commands.contains(&it.proto.ident)));
    registry.enums.extend(other.enums.into_iter().filter(|it| !enums.contains(&it.ident)));
}
