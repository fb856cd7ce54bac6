//! Runs NVIDIA's compiler.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tilepipe_glsl::Stage;
use xxhash_rust::xxh3::xxh3_64;

use crate::corpus::Shader;

const TIME_LIMIT: &str = "10s";
/// The status of `timeout` when there is no such program.
const NOT_FOUND: i32 = 127;

/// The compiler, with a folder for its input and output.
pub struct Cgc(PathBuf);

/// What cgc made, and its own count of it.
pub struct Output {
    pub text: String,
    pub instructions: u32,
    pub registers: u32,
}

impl Cgc {
    pub fn new(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Self(folder.to_owned()))
    }

    /// Where a file about this shader is kept. The name holds a hash, so an edit is never missed.
    fn path(&self, shader: &Shader, suffix: &str) -> PathBuf {
        let hash = xxh3_64(shader.source.as_bytes()) as u32;
        self.0.join(format!("{hash:08x}-{}{suffix}", shader.name.replace('/', "-")))
    }

    pub fn keep(&self, shader: &Shader, suffix: &str, text: &str) -> Result<PathBuf> {
        let path = self.path(shader, suffix);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// `None` if cgc refuses the shader, or takes too long.
    pub fn compile(&self, shader: &Shader) -> Result<Option<Output>> {
        if let Ok(text) = fs::read_to_string(self.path(shader, ".cgc.gp4")) {
            return Ok(parse(text));
        }
        let profile = if shader.stage == Stage::Vertex { "gp4vp" } else { "gp4fp" };
        let source = self.keep(shader, "", &shader.source)?;
        // cgc unrolls and inlines without limit, so on some of piglit's shaders it never ends.
        let run = Command::new("timeout")
            .args([TIME_LIMIT, "cgc", "-quiet", "-oglsl", "-profile", profile])
            .arg(source)
            .output()
            .context("cannot run `timeout`")?;
        ensure!(
            run.status.code() != Some(NOT_FOUND),
            "cannot run cgc (package nvidia-cg-toolkit, in Debian's non-free)"
        );
        let text =
            String::from_utf8_lossy(if run.status.success() { &run.stdout } else { &run.stderr });
        self.keep(shader, ".cgc.gp4", &text)?;
        Ok(parse(text.into_owned()))
    }
}

/// Reads the closing comment, `# 5 instructions, 1 R-regs`.
fn parse(text: String) -> Option<Output> {
    let (_, counts) = text.split_once("\nEND\n# ")?;
    let mut words = counts.split_whitespace();
    let (instructions, registers) = (words.next()?.parse().ok()?, words.nth(1)?.parse().ok()?);
    Some(Output { text, instructions, registers })
}
