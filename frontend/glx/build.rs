//! Generates the enumerants and entry points of GLX 1.4 and our extensions.

#[path = "../gles/build/generate.rs"]
mod generate;

use generate::Dialect;
use gl_generator::{Api, Cmd, Fallbacks, Profile, Registry};

const ADVERTISED: &[&str] = &[
    "GLX_ARB_create_context",
    "GLX_ARB_create_context_profile",
    "GLX_ARB_get_proc_address",
    "GLX_ARB_multisample",
    "GLX_EXT_create_context_es2_profile",
    "GLX_EXT_create_context_es_profile",
    "GLX_EXT_no_config_context",
    "GLX_EXT_swap_control",
    "GLX_EXT_visual_info",
    "GLX_EXT_visual_rating",
    "GLX_MESA_copy_sub_buffer",
    "GLX_MESA_query_renderer",
    "GLX_MESA_swap_control",
    "GLX_OML_swap_method",
    "GLX_SGIS_multisample",
    "GLX_SGI_swap_control",
];

/// Not advertised. Programs name their attributes without looking, mostly to say "none of that".
const BORROWED: &[&str] = &["GLX_ARB_framebuffer_sRGB", "GLX_NV_float_buffer"];

fn parameter(name: &str) -> &'static str {
    match name {
        "Bool" | "c_int" => "i32",
        "c_uint" => "u32",
        "GLubyte" | "Display" => "u8",
        "XVisualInfo" => "VisualInfo",
        _handle_or_long => "usize",
    }
}

fn result(name: &str) -> (&'static str, &'static str) {
    match name {
        "()" => ("()", "()"),
        "Bool" => ("i32", "0"),
        // `GLX_BAD_CONTEXT`: these commands return 0 when they succeed.
        "c_int" => ("i32", "5"),
        _ => ("usize", "0"),
    }
}

fn main() {
    println!("cargo::rerun-if-changed=../gles/build/generate.rs");
    let all = [ADVERTISED, BORROWED].concat();
    let mut registry = Registry::new(Api::Glx, (1, 4), Profile::Core, Fallbacks::None, all);
    // One is a string, and the other is spelt as an unsigned number.
    registry.enums.retain(|item| !["EXTENSION_NAME", "DONT_CARE"].contains(&&*item.ident));
    let list = format!("pub const EXTENSION_NAMES: &CStr = c{:?};", ADVERTISED.join(" "));
    generate::write("enums.rs", &(generate::enums(&registry, "i32") + &list));
    let (enter, body) = (&|_: &Cmd| "enter(".into(), &|command: &Cmd| {
        generate::call(command, &generate::method(command))
    });
    let dialect = Dialect { prefix: "glX", parameter, result, enter, body };
    generate::write("entry_points.rs", &dialect.entry_points(&registry));
}
