//! Writes Rust from a Khronos registry. The build scripts of OpenGL, EGL and GLX share it.
//!
//! Each command becomes a C function that calls the method of the same name, without prefix and
//! vendor suffix: `glBindVertexArrayOES` calls `bind_vertex_array`. A command that has no method
//! is therefore a compile error.

use std::{env, fs, path::Path};

use gl_generator::{Binding, Cmd, Registry};

/// What differs between the APIs.
pub struct Dialect<'a> {
    /// `gl` or `egl`.
    pub prefix: &'static str,
    /// The Rust type of a parameter, given the registry's name for a type that is no pointer.
    pub parameter: fn(&str) -> &'static str,
    /// The Rust type of a result, and its value after an error.
    pub result: fn(&str) -> (&'static str, &'static str),
    /// How a command's call begins: a function's name and bracket, and any first arguments.
    pub enter: &'a dyn Fn(&Cmd) -> String,
    /// The expression that a command's function evaluates, with its receiver as `this`.
    pub body: &'a dyn Fn(&Cmd) -> String,
}

/// Writes a generated file.
pub fn write(name: &str, text: &str) {
    let folder = env::var_os("OUT_DIR").expect("cargo names the output folder");
    fs::write(Path::new(&folder).join(name), text).expect("the output folder is writable");
}

/// A constant of type `ty` for each enumerant that is a plain 32-bit number.
pub fn enums(registry: &Registry, ty: &str) -> String {
    let plain = registry.enums.iter().filter(|item| !item.cast && item.value.len() <= 10);
    plain.map(|item| format!("pub const {}: {ty} = {};\n", item.ident, item.value)).collect()
}

impl Dialect<'_> {
    /// The C functions, `address_of`, and the macro `export_<prefix>_symbols`.
    pub fn entry_points(&self, registry: &Registry) -> String {
        let each = |text: &dyn Fn(&Cmd) -> String| registry.cmds.iter().map(text).collect();
        let functions: String = each(&|command| self.function(command));
        let arms: String = each(&|command| self.lookup_arm(registry, command));
        let exports: String = each(&|command| self.export(command));
        let prefix = self.prefix;
        format!(
            "{functions}
            fn address_of(name: &str) -> *const c_void {{
                match name {{ {arms} _ => std::ptr::null() }}
            }}
            #[doc(hidden)]
            #[macro_export]
            macro_rules! export_{prefix}_symbols {{
                ($prepare:expr) => {{
                    #[allow(unsafe_code, clippy::too_many_arguments)]
                    const _: () = {{ use $crate::abi::*; {exports} }};
                }};
            }}"
        )
    }

    fn symbol(&self, command: &Cmd) -> String {
        format!("{}{}", self.prefix, command.proto.ident)
    }

    pub fn rust_type(&self, c_type: &str) -> String {
        match c_type.split_once(' ') {
            Some(("*const", pointee)) if pointee.starts_with("*mut") => "Out<usize>".into(),
            Some(("*const", pointee)) => format!("In<{}>", self.rust_type(pointee)),
            Some((_, pointee)) => format!("Out<{}>", self.rust_type(pointee)),
            None => (self.parameter)(last_segment(c_type)).into(),
        }
    }

    fn signature(&self, command: &Cmd) -> String {
        let parameters =
            list(command, |name, binding| format!("{name}: {}", self.rust_type(&binding.ty)));
        let result = match (self.result)(last_segment(&command.proto.ty)).0 {
            "()" => String::new(),
            result => format!("-> {result}"),
        };
        format!("extern \"C\" fn {}({parameters}) {result}", self.symbol(command))
    }

    fn function(&self, command: &Cmd) -> String {
        let (enter, body) = ((self.enter)(command), (self.body)(command));
        format!(
            "#[inline(never)] pub {} {{ {enter}{:?}, {}, |this| {body}) }}\n",
            self.signature(command),
            self.symbol(command),
            (self.result)(last_segment(&command.proto.ty)).1,
        )
    }

    /// An extension's function also answers to the name that a later version gives it.
    fn lookup_arm(&self, registry: &Registry, command: &Cmd) -> String {
        let (symbol, core) = (self.symbol(command), without_vendor(&command.proto.ident));
        let taken = registry.cmds.iter().any(|other| other.proto.ident == core);
        let alias = if taken { String::new() } else { format!("| \"{}{core}\"", self.prefix) };
        format!("{symbol:?} {alias} => {symbol} as *const c_void,\n")
    }

    fn export(&self, command: &Cmd) -> String {
        format!(
            "#[unsafe(no_mangle)] {} {{ $prepare(); $crate::abi::entry::{}({}) }}\n",
            self.signature(command),
            self.symbol(command),
            list(command, |name, _| name),
        )
    }
}

/// The call of a method of `this` with a command's parameters.
pub fn call(command: &Cmd, method: &str) -> String {
    let arguments = list(command, |name, binding| match &*binding.ty {
        "types::GLboolean" => format!("{name} != 0"),
        _ => name,
    });
    format!("this.{method}({arguments})")
}

/// One item for each parameter, with commas between them.
pub fn list(command: &Cmd, item: impl Fn(String, &Binding) -> String) -> String {
    let parameters = command.params.iter().enumerate();
    let items: Vec<_> = parameters.map(|(i, binding)| item(format!("p{i}"), binding)).collect();
    items.join(", ")
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// The method that serves a command, and all its other spellings.
pub fn method(command: &Cmd) -> String {
    let name = &command.proto.ident;
    let is_renamed = name.ends_with("ARB");
    snake_case(without_vendor(command.alias.as_ref().filter(|_| is_renamed).unwrap_or(name)))
}

fn without_vendor(name: &str) -> &str {
    // It resolves by itself, which its namesake in OpenGL ES 3.0 does not.
    if name == "RenderbufferStorageMultisampleEXT" {
        return name;
    }
    ["ARB", "OES", "EXT", "KHR", "NV", "ANGLE"]
        .iter()
        .find_map(|vendor| name.strip_suffix(vendor))
        .unwrap_or(name)
}

fn snake_case(name: &str) -> String {
    let name = name.replace("1D", "_1d").replace("2D", "_2d").replace("3D", "_3d");
    let mut snake = String::new();
    let mut in_word = false;
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && in_word {
            snake.push('_');
        }
        in_word = !letter.is_ascii_uppercase();
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
