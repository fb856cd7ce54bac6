//! Generates the enumerants and entry points of EGL and our extensions.

#[path = "../gles/build/generate.rs"]
mod generate;

use generate::Dialect;
use gl_generator::{Api, Cmd, Fallbacks, Profile, Registry};

/// The extensions of the library, apart from its platforms.
const CLIENT: &[&str] = &[
    "EGL_EXT_client_extensions",
    "EGL_EXT_device_base",
    "EGL_EXT_device_enumeration",
    "EGL_EXT_device_query",
    "EGL_EXT_platform_base",
    "EGL_KHR_client_get_all_proc_addresses",
];

const PLATFORMS: &[&str] = &[
    "EGL_EXT_platform_device",
    "EGL_EXT_platform_x11",
    "EGL_KHR_platform_x11",
    "EGL_MESA_platform_surfaceless",
];

/// The extensions of a display.
const DISPLAY: &[&str] = &[
    "EGL_KHR_create_context",
    "EGL_KHR_fence_sync",
    "EGL_KHR_get_all_proc_addresses",
    "EGL_KHR_gl_renderbuffer_image",
    "EGL_KHR_gl_texture_2D_image",
    "EGL_KHR_gl_texture_cubemap_image",
    "EGL_KHR_image_base",
    "EGL_KHR_surfaceless_context",
    "EGL_KHR_wait_sync",
];

/// A context without a config may be of any version, so dEQP takes this as a promise of 3.0.
const WITH_ES3: &[&str] = &["EGL_KHR_no_config_context"];

fn parameter(name: &str) -> &'static str {
    match name {
        "EGLint" | "EGLenum" | "EGLBoolean" => "i32",
        "EGLAttrib" => "isize",
        "EGLTime" | "EGLTimeKHR" => "u64",
        "EGLNativeDisplayType" => "Out<u8>",
        "c_char" | "c_void" => "u8",
        _handle => "usize",
    }
}

fn result(name: &str) -> (&'static str, &'static str) {
    (if parameter(name) == "i32" { "i32" } else { "usize" }, "0")
}

fn main() {
    println!("cargo::rerun-if-changed=../gles/build/generate.rs");
    let all = [CLIENT, PLATFORMS, DISPLAY, WITH_ES3].concat();
    let registry = Registry::new(Api::Egl, (1, 5), Profile::Core, Fallbacks::None, all);
    let (client, es3) = ([CLIENT, PLATFORMS].concat(), [DISPLAY, WITH_ES3].concat());
    let lists = [("CLIENT", &client[..]), ("PLATFORM", PLATFORMS), ("ES2", DISPLAY), ("ES3", &es3)];
    let strings = lists.map(|(name, list)| {
        format!("pub const {name}_EXTENSIONS: &CStr = c{:?};\n", list.join(" "))
    });
    generate::write("enums.rs", &(generate::enums(&registry, "i32") + &strings.concat()));
    let (enter, body) = (&|_: &Cmd| "enter(".into(), &|command: &Cmd| {
        generate::call(command, &generate::method(command))
    });
    let dialect = Dialect { prefix: "egl", parameter, result, enter, body };
    generate::write("entry_points.rs", &dialect.entry_points(&registry));
}
