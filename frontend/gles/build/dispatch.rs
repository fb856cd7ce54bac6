//! What a command of OpenGL 2.1 does before it runs: it may go into a display list instead, be
//! refused between `glBegin` and `glEnd`, or have the vertices before it drawn.

use std::collections::BTreeMap;

use gl_generator::Cmd;

use crate::{
    copies::{copy, is_unpacked},
    generate::{Dialect, call, list, method},
};

// Each of these lists gives the beginnings of methods' names.

const ATTRIBUTES: &[&str] = &[
    "color3",
    "color4",
    "edge_flag",
    "fog_coord",
    "index",
    "multi_tex_coord",
    "normal3",
    "secondary_color3",
    "tex_coord",
    "vertex",
];

const ARRAY_DRAWS: &[&str] = &["draw_arrays", "draw_elements", "draw_range", "multi_draw"];

/// No list holds these (section 5.4), nor any command that has a result.
const NEVER_COMPILED: &[&str] = &[
    "attach_shader",
    "bind_attrib_location",
    "bind_buffer",
    "bind_framebuffer",
    "bind_renderbuffer",
    "bind_vertex_array",
    "buffer_",
    "client_",
    "compile_shader",
    "copy_buffer",
    "debug_",
    "delete_",
    "detach_shader",
    "disable_client_state",
    "disable_vertex_attrib_array",
    "enable_client_state",
    "enable_vertex_attrib_array",
    "end_list",
    "finish",
    "flush",
    "framebuffer_",
    "generate_mipmap",
    "interleaved_arrays",
    "link_program",
    "lock_arrays",
    "new_list",
    "object_",
    "pixel_store",
    "pop_client_attrib",
    "pop_debug_group",
    "push_client_attrib",
    "push_debug_group",
    "release_shader_compiler",
    "renderbuffer_",
    "shader_",
    "unlock_arrays",
    "validate_program",
    "vertex_attrib_divisor",
];

/// What a display list makes of a command.
#[derive(PartialEq)]
enum InList {
    /// Nothing: it runs at once.
    Absent,
    /// Its method sees to that.
    Itself,
    /// The vertices that it reads from the arrays.
    Vertices,
    /// The `Command` of its vector form. So, as on Mesa, a list may give a border colour one
    /// number, for which OpenGL 2.1 names no error.
    Vector,
    /// An error.
    Refused,
    /// A `Command`, with a copy of all that it points to.
    Command,
}

fn starts_with(method: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| method.starts_with(start))
}

fn in_list(command: &Cmd) -> InList {
    let method = &*method(command);
    let has_result =
        command.proto.ty != "()" || command.params.iter().any(|it| it.ty.contains("*mut"));
    if has_result || method.ends_with("pointer") || starts_with(method, NEVER_COMPILED) {
        InList::Absent
    } else if starts_with(method, ATTRIBUTES) && method != "index_mask"
        || starts_with(method, &["array_element", "call_list", "rect"])
        || ["begin", "end"].contains(&method)
    {
        InList::Itself
    } else if ["tex_parameterf", "tex_parameteri"].contains(&method) {
        InList::Vector
    } else if method.ends_with("instanced") {
        InList::Refused
    } else if starts_with(method, ARRAY_DRAWS) {
        InList::Vertices
    } else {
        InList::Command
    }
}

/// The statements that run a command.
fn run(command: &Cmd) -> String {
    let method = method(command);
    let call = call(command, &method) + ".into_result()";
    if in_list(command) == InList::Itself || starts_with(&method, &["eval_coord", "eval_point"]) {
        call
    } else if method.starts_with("material") {
        format!("this.settle_material()?; {call}")
    } else {
        format!("this.settle_vertices()?; {call}")
    }
}

/// What a command's C function evaluates.
pub fn body(command: &Cmd) -> String {
    let method = method(command);
    let compile = match in_list(command) {
        InList::Absent | InList::Itself => return format!("{{ {} }}", run(command)),
        InList::Vertices => {
            let compile = call(command, &format!("compile_{method}"));
            format!("{compile}; if !this.lists.executes() {{ return Ok(()); }}")
        }
        InList::Vector => {
            let value = format!("Command::{method}v(p0, p1, this.copy_scalar(p2))");
            format!("let command = {value}; return this.compile_command(Ok(command));")
        }
        InList::Refused => "return Err(NOT_IN_LIST);".into(),
        InList::Command => {
            let fields = list(command, |name, binding| {
                if binding.ty.starts_with('*') { copy(&method, &name) + "?" } else { name }
            });
            let value = format!("Ok(Command::{method}({fields}))");
            let value = if value.contains('?') { format!("(|| {value})()") } else { value };
            format!("let command = {value}; return this.compile_command(command);")
        }
    };
    let defines_image = starts_with(&method, &["tex_image", "compressed_tex_image"]);
    let but = if defines_image { "&& !is_proxy(p0)" } else { "" };
    format!("{{ if this.lists.is_compiling() {but} {{ {compile} }} {} }}", run(command))
}

/// The type `Command`, which has a variant for each method that lists hold as it is.
pub fn command_type<'a>(dialect: &Dialect, commands: impl Iterator<Item = &'a Cmd>) -> String {
    let mut by_method = BTreeMap::new();
    for command in commands.filter(|command| in_list(command) == InList::Command) {
        let shortest: &mut &Cmd = by_method.entry(method(command)).or_insert(command);
        if command.proto.ident.len() < shortest.proto.ident.len() {
            *shortest = command;
        }
    }
    let (mut variants, mut names, mut arms) = (String::new(), String::new(), String::new());
    for (method, command) in by_method {
        let is_pointer = |ty: &str| ty.starts_with('*');
        let types = list(command, |_, it| {
            if is_pointer(&it.ty) { "Copied".into() } else { dialect.rust_type(&it.ty) }
        });
        let fields =
            list(command, |name, it| if is_pointer(&it.ty) { format!("ref {name}") } else { name });
        let pointers = (0..).zip(&command.params).filter(|(_, it)| is_pointer(&it.ty));
        let mut arm: String = pointers.map(|(i, _)| format!("let p{i} = p{i}.input(); ")).collect();
        arm += &if is_unpacked(&method) {
            let call = call(command, &method);
            format!(
                "this.settle_vertices()?; this.with_tight_unpacking(|this| {call}.into_result())"
            )
        } else {
            run(command)
        };
        variants += &format!("{method}({types}),\n");
        names += &format!("Self::{method}(..) => \"gl{}\",\n", command.proto.ident);
        arms += &format!("Self::{method}({fields}) => {{ {arm} }}\n");
    }
    format!(
        "pub(crate) enum Command {{ {variants} }}
        impl Command {{
            pub(crate) fn name(&self) -> &'static str {{ match self {{ {names} }} }}
            #[inline(never)]
            pub(crate) fn run(&self, this: &mut Context) -> Result {{ match *self {{ {arms} }} }}
        }}"
    )
}
