//! Each file under `snapshots` holds cases that start with `=== TITLE`.
//!
//! A section starts with `--- KIND`. `vertex` and `fragment` hold a source, which may start on that
//! line; `bind NAME LOCATION` and `desktop` steer the link. `log`, `ast`, `tgsi` and `interface`
//! hold what comes out, and `TILEPIPE_BLESS=1` rewrites them. A lone source is lowered alone.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;
use tilepipe_glsl::{Diagnostics, LinkOptions, Linked, Stage, Unit, compile, link, lower_alone};
use tilepipe_ir::ValidShader;

use crate::{any_language, trial, unoptimized};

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
    let (mut units, mut options) = (Vec::new(), unoptimized());
    for section in sections {
        let (kind, rest) = section.split_once([' ', '\n']).unwrap_or((section, ""));
        match kind {
            "vertex" => units.push(compile(rest, Stage::Vertex, &any_language())),
            "fragment" => units.push(compile(rest, Stage::Fragment, &any_language())),
            "bind" => {
                let (name, location) = rest.split_once(' ').unwrap();
                options.attribute_bindings.push((name.into(), location.parse().unwrap()));
            }
            "desktop" => {
                options.desktop.two_sided = true;
                options.desktop.flat_colors = true;
                options.desktop.clip_planes = 0b10;
                options.desktop.default_stages = true;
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
        [alone] if !options.desktop.default_stages => Ok(vec![lower_alone(alone)?]),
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
    let uniforms = program.uniforms.iter().map(|uniform| {
        let len = uniform.array_len.map(|len| format!("[{len}]")).unwrap_or_default();
        format!("uniform {} {}{len} at {}\n", uniform.ty, uniform.name, uniform.register)
    });
    let initialized = program.constants.iter().enumerate().filter(|(_, bits)| **bits != [0; 4]);
    let constants = initialized.map(|(register, bits)| format!("CONST[{register}] = {bits:x?}\n"));
    attributes.chain(uniforms).chain(constants).collect()
}
