//! Runs glmark2 under `tilepipe run`.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::corpus::{self, Shader};

/// Draws three frames of a scene, two seconds apart, or of all the default ones if `scene` is empty.
pub fn run(tilepipe: &Path, options: &[&dyn AsRef<OsStr>], size: &str, scene: &str) -> Result<()> {
    let mut command = Command::new(tilepipe);
    command.args(["run", "--clock", "0.5"]).args(options).args([
        "--",
        "glmark2-es2",
        "--off-screen",
    ]);
    command.args(["--frame-end", "finish", "-s", size, "-b", &format!("{scene}:nframes=3")]);
    let output = command.output().with_context(|| format!("cannot run {}", tilepipe.display()))?;
    let [printed, messages] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(
        output.status.success() && printed.contains("tilepipe"),
        "glmark2-es2 did not run on tilepipe; it needs an X display\n{printed}{messages}"
    );
    Ok(())
}

/// The distinct shaders of the default scenes.
pub fn shaders(tilepipe: &Path, folder: &Path) -> Result<Vec<Shader>> {
    // Some scenes write the window's size into their shaders.
    run(tilepipe, &[&"--device", &"jit", &"--dump-shaders", &folder], "800x600", "")?;
    corpus::folder(folder)
}
