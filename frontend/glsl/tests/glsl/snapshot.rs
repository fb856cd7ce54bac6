//! Each file under `snapshots` holds cases that start with `=== TITLE`.
//!
//! A section starts with `--- KIND`. `vertex` and `fragment` hold a source, which may start on that
//! line; `bind NAME LOCATION`, `interleaved NAME…`, `separate NAME…` and `desktop` steer the
//! link, and `es300` gives the later sources that version, `highp` floats and every extension.
//! `log`, `ast`, `tgsi` and `interface`
//! hold what comes out, and `TILEPIPE_BLESS=1` rewrites them. A lone source is lowered alone.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;
use tilepipe_glsl::{
    BlockMember, DesktopState, Diagnostics, FeedbackMode, LinkOptions, Linked, Stage, UniformBlock,
    Unit, compile, link, lower_alone,
};
use tilepipe_ir::ValidShader;

use crate::{any_language, trial, unoptimized};

const ES_300: &str = "#version 300 es\n#extension all : warn\nprecision highp float;\n#line 1\n";

pub fn trials() -> Vec<Trial> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/glsl/snapshots");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let test = |path: std::path::PathBuf| {
        trial(&format!("snapshot::{}", path.file_stem().unwrap().display()), move || check(&path))
    };
    paths.map(test).collect()
}

fn check(path: &Path) {
    let text = format!("\n{}", fs::read_to_string(path).unwrap());
    let cases: Vec<_> = text.split("\n=== ").skip(1).map(str::trim_end).collect();
    assert!(!cases.is_empty(), "the file has no case");
    let results: Vec<_> = cases.iter().map(|case| run(case)).collect();
    if std::env::var_os("TILEPIPE_BLESS").is_some() {
        return fs::write(path, format!("=== {}\n", results.join("\n\n=== "))).unwrap();
    }
    for (case, result) in cases.iter().zip(&results) {
        assert!(case == result, "this case is now\n=== {result}\nTILEPIPE_BLESS=1 accepts it");
    }
}

/// The case with its outputs as they are now.
fn run(case: &str) -> String {
    let mut sections = case.split("\n--- ");
    let mut result = sections.next().unwrap().to_owned();
    let (mut units, mut options, mut head) = (Vec::new(), unoptimized(), "");
    for section in sections {
        let (kind, rest) = section.split_once([' ', '\n']).unwrap_or((section, ""));
        match kind {
            "es300" => head = ES_300,
            "vertex" | "fragment" => {
                let stage = if kind == "vertex" { Stage::Vertex } else { Stage::Fragment };
                units.push(compile(&format!("{head}{rest}"), stage, &any_language()));
            }
            "interleaved" => {
                options.feedback_varyings = rest.split(' ').map(String::from).collect()
            }
            "separate" => {
                options.feedback_varyings = rest.split(' ').map(String::from).collect();
                options.feedback_mode = FeedbackMode::Separate;
            }
            "bind" => {
                let (name, location) = rest.split_once(' ').unwrap();
                options.attribute_bindings.push((name.into(), location.parse().unwrap()));
            }
            "desktop" => {
                options.desktop.two_sided = true;
                options.desktop.flat_colors = true;
                options.desktop.clip_planes = 0b10;
            }
            _ => {
                let units = units.iter().cloned().collect::<Result<Vec<_>, _>>();
                let shown = match units.and_then(|units| output(kind, &units, &options)) {
                    Err(errors) if kind == "log" => errors.to_string(),
                    shown => shown.unwrap_or_else(|errors| panic!("{case}\n{errors}")),
                };
                result += format!("\n--- {kind}\n{shown}").trim_end();
                continue;
            }
        }
        result += &format!("\n--- {section}");
    }
    result
}

fn output(kind: &str, units: &[Unit], options: &LinkOptions) -> Result<String, Diagnostics> {
    let linked = || link(&units.iter().collect::<Vec<_>>(), options);
    let shaders = || match units {
        [alone] if options.desktop == DesktopState::default() => Ok(vec![lower_alone(alone)?]),
        _ => linked().map(|program| vec![program.vertex, program.fragment]),
    };
    Ok(match kind {
        "log" => {
            shaders().map(|_| units.iter().map(|unit| unit.warnings().to_string()).collect())?
        }
        "ast" => units.iter().map(Unit::dump_ast).collect(),
        "tgsi" => shaders()?.iter().map(listing).collect(),
        "interface" => interface(&linked()?),
        _ => panic!("`{kind}` is not a kind of section"),
    })
}

fn listing(shader: &ValidShader) -> String {
    assert!(shader.instructions.iter().all(|code| code.line > 0), "a line is missing:\n{shader}");
    shader.to_string()
}

fn interface(program: &Linked) -> String {
    let attributes = program.attributes.iter();
    let attributes = attributes.map(|attribute| {
        format!("attribute {} {} at {}\n", attribute.ty, attribute.name, attribute.location)
    });
    let built_in = program.built_in_attributes.iter().map(|name| format!("attribute {name}\n"));
    let attributes = attributes.chain(built_in);
    let uniforms = program.uniforms.iter().map(|uniform| {
        let len = brackets(uniform.array_len);
        format!("uniform {} {}{len} at {}\n", uniform.ty, uniform.name, uniform.register)
    });
    let initialized = program.constants.iter().enumerate().filter(|(_, bits)| **bits != [0; 4]);
    let constants = initialized.map(|(register, bits)| format!("CONST[{register}] = {bits:x?}\n"));
    attributes
        .chain(uniforms)
        .chain(constants)
        .chain(blocks(program))
        .chain(results(program))
        .collect()
}

fn blocks(program: &Linked) -> impl Iterator<Item = String> {
    let blocks = program.blocks.iter().map(|block| {
        let UniformBlock { name, slot, size, members, in_vertex, in_fragment, .. } = block;
        let stages = [(in_vertex, ", vertex"), (in_fragment, ", fragment")];
        let stages: String =
            stages.iter().filter(|(used, _)| **used).map(|(_, name)| *name).collect();
        format!("block {name} in {slot}: {size} bytes, members {members:?}{stages}\n")
    });
    let members = program.block_members.iter().map(|member| {
        let BlockMember { name, ty, block, offset, array_stride, matrix_stride, .. } = member;
        let (len, order) = (brackets(member.array_len), if member.row_major { "row_major " } else { "" });
        format!("member {order}{ty} {name}{len} of {block} at {offset}, strides {array_stride} {matrix_stride}\n")
    });
    blocks.chain(members)
}

fn results(program: &Linked) -> impl Iterator<Item = String> {
    let outputs = program.outputs.iter().map(|output| {
        let len = brackets(output.array_len);
        format!("output {} {}{len} at {}\n", output.ty, output.name, output.location)
    });
    let captured = program.feedback.iter().flat_map(|feedback| &feedback.varyings);
    outputs.chain(captured.map(|v| format!("captured {} of {} from {}\n", v.size, v.ty, v.name)))
}

fn brackets(len: Option<u32>) -> String {
    len.map(|len| format!("[{len}]")).unwrap_or_default()
}
