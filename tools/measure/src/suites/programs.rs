//! Running piglit's programs, and the list of those for OpenGL ES.

use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use tilepipe_runner::{Child, Outcome, Record, in_parallel};

use crate::{Options, Suite, Tally, launch};

const RESULT: &str = "PIGLIT: {\"result\": \"";

/// The arguments of each run of a program, with paths from piglit's own folder.
fn runs(program: &str) -> &'static [&'static str] {
    match program {
        "built-in-constants_gles2" => &["tests/spec/glsl-es-1.00/minimum-maximums.txt"],
        "built-in-constants_gles3" => &["tests/spec/glsl-es-3.00/minimum-maximums.txt"],
        "shader_runner_gles2" => &["tests/spec/glsl-es-1.00/execution/sanity.shader_test"],
        "shader_runner_gles3" => &["tests/spec/glsl-es-3.00/execution/sanity.shader_test"],
        "glslparsertest_gles2" => &["tests/spec/glsl-es-1.00/compiler/invariant.frag pass 1.00"],
        "khr_compressed_astc-miptree_gles2" => &["-subtest ldr", "-subtest srgb"],
        "khr_compressed_astc-sliced-3d-miptree_gles3" | "oes_compressed_astc-miptree-3d_gles3" => {
            &["-subtest ldr"]
        }
        "bufferstorage-persistent_gles3" => &["draw"],
        "ext_texture_array-compressed_gles3" => &["teximage", "texsubimage"],
        "ext_transform_feedback-structs_gles3" => &[
            "basic-struct error",
            "basic-struct get",
            "basic-struct run",
            "basic-struct run-no-fs",
        ],
        "oes_compressed_etc2_texture-miptree_gles3" => &[
            "rgb8",
            "srgb8",
            "rgba8",
            "srgb8-alpha8",
            "r11",
            "rg11",
            "rgb8-punchthrough-alpha1",
            "srgb8-punchthrough-alpha1",
        ],
        _ => &[""],
    }
}

/// A run of a program, named by its command line.
fn command_lines(root: &Path) -> Result<Vec<String>> {
    let folder = root.join("bin");
    let mut lines = Vec::new();
    for entry in
        fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with("_gles2") || name.ends_with("_gles3") {
            let line = |arguments| format!("{name} {arguments}").trim_end().to_owned();
            lines.extend(runs(&name).iter().map(line));
        }
    }
    lines.sort();
    Ok(lines)
}

pub fn run(options: &Options) -> Result<Tally> {
    let root = Suite::PiglitPrograms.folder(options)?;
    let lines = options.select(command_lines(&root)?, |line| line)?;
    let mut tally = Tally::new(Suite::PiglitPrograms, lines.len())?;
    let as_run = |name: String| {
        let flags = if name.starts_with("glslparsertest") { "" } else { "-auto -fbo" };
        let words = name.split_whitespace().chain(flags.split_whitespace()).map(Into::into);
        Run { words: words.collect(), name, platform: "surfaceless_egl" }
    };
    let runs: Vec<_> = lines.into_iter().map(as_run).collect();
    run_all(&runs, options.jobs, &root, options, &mut tally)?;
    Ok(tally)
}

/// One run of one of piglit's programs.
pub struct Run {
    pub name: String,
    /// The program, then its arguments, with paths from piglit's own folder.
    pub words: Vec<String>,
    /// The window system, as piglit names it.
    pub platform: &'static str,
}

pub fn run_all(
    runs: &[Run],
    jobs: NonZero<usize>,
    root: &Path,
    options: &Options,
    tally: &mut Tally,
) -> Result<()> {
    let time = |(): &mut (), run: &Run| {
        let start = Instant::now();
        let outcome = run_one(run, root, options)?;
        anyhow::Ok(Record { name: run.name.clone(), outcome, time: start.elapsed() })
    };
    in_parallel(runs, jobs, time, |record| tally.add(record?))
}

fn run_one(run: &Run, root: &Path, options: &Options) -> Result<Outcome> {
    let scratch = tempfile::tempdir()?;
    let (program, arguments) = run.words.split_first().context("a run has no program")?;
    let mut command = launch::on_driver(options, &root.join("bin").join(program), scratch.path());
    let absolute =
        |word: &String| if word.starts_with("tests/") { root.join(word) } else { word.into() };
    command.args(arguments.iter().map(absolute));
    command.env("PIGLIT_PLATFORM", run.platform).env("PIGLIT_SOURCE_DIR", root);
    let (mut child, deadline) = (Child::spawn(command)?, Instant::now() + options.timeout());
    let (mut printed, mut result, mut unused) = (Vec::new(), String::new(), false);
    let ended = loop {
        match child.line(deadline) {
            // Some programs leave their last line unfinished.
            Ok(ref line) if let Some((_, rest)) = line.split_once(RESULT) => {
                result = rest.to_owned()
            }
            Ok(line) => unused |= launch::says_unused(printed.push_mut(line)),
            Err(ended) => break ended,
        }
    };
    let printed = printed.join("\n");
    Ok(match result.split('"').next() {
        _ if launch::devices_disagree(ended) => Outcome::Differ(printed),
        Some("pass") if !unused && ended.is_success() => Outcome::Pass,
        Some("skip") if !unused => Outcome::Skip(printed),
        _ => Outcome::Fail(format!("{ended}\n{printed}")),
    })
}
