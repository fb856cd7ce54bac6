//! Recording a game's trace.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tilepipe_workloads::Recipe;

use super::cut::{Cut, SWAP};
use super::picture::Picture;
use super::{Game, PLAY, replay};
use crate::launch::Surroundings;
use crate::renderer::{Device, Driver, Renderer};

/// The game is killed at the end, and apitrace loses the frames that it has not written yet.
const SPARE_FRAMES: usize = 30;

/// The numbers of a trace's notable calls.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The first that makes a context current.
    pub first_context: u64,
    /// The last of each frame.
    pub swaps: Vec<u64>,
}

impl Index {
    fn hear(&mut self, number: u64, call: &str) {
        if call.starts_with(SWAP) {
            self.swaps.push(number);
        } else if call.starts_with("glXMake") && self.first_context == 0 {
            self.first_context = number;
        }
    }
}

/// NAME.trace, with NAME.json and NAME.ppm beside it.
pub struct Trace {
    pub file: PathBuf,
    pub index: Index,
    /// What the frame after [`PLAY`] shows on `jit`.
    pub picture: Picture,
}

impl Trace {
    pub fn open_or_record(
        game: Game,
        folder: &Path,
        surroundings: &Surroundings,
    ) -> anyhow::Result<Self> {
        let file = folder.join(game.name).with_extension("trace");
        if !file.exists() {
            eprintln!("recording {}", file.display());
            fs::create_dir_all(folder)?;
            let drafts = TempDir::with_prefix_in(".recording-", folder)?;
            let draft = Self::record(game, drafts.path(), surroundings)?;
            fs::write(file.with_extension("json"), serde_json::to_vec(&draft.index)?)?;
            fs::write(file.with_extension("ppm"), draft.picture.to_file())?;
            fs::rename(draft.file, &file)?;
        }
        let read = || -> anyhow::Result<_> {
            let index: Index = serde_json::from_slice(&fs::read(file.with_extension("json"))?)?;
            ensure!(index.swaps.len() > game.frames, "it has too few frames");
            Ok((index, Picture::read(&fs::read(file.with_extension("ppm"))?)?))
        };
        let (index, picture) =
            read().with_context(|| format!("delete {} to record it again", file.display()))?;
        Ok(Self { file, index, picture })
    }

    fn record(game: Game, drafts: &Path, surroundings: &Surroundings) -> anyhow::Result<Self> {
        let recipe = Recipe::find(game.name, drafts)?;
        recipe.check_installed()?;
        let first = usize::try_from(recipe.frames.start)?;
        let (whole, file) = (drafts.join("whole.trace"), drafts.join("cut.trace"));
        play(&recipe, first + game.frames + SPARE_FRAMES, &whole, &surroundings.tilepipe)?;

        let (mut cut, mut whole_index) = (Cut::new(first..first + game.frames), Index::default());
        each_call(&whole, |number, call| {
            cut.hear(number, call);
            whole_index.hear(number, call);
        })?;
        let calls = drafts.join("calls.txt");
        fs::write(&calls, cut.calls().context("the trace ends before the play does")?)?;
        let mut trim = Command::new("apitrace");
        trim.args(["trim", &format!("--calls=@{}", calls.display()), "--output"]);
        succeed(trim.arg(&file).arg(&whole))?;
        let mut index = Index::default();
        each_call(&file, |number, call| index.hear(number, call))?;

        let size = recipe.size.to_string().parse().map_err(anyhow::Error::msg)?;
        let jit = surroundings.launch(Renderer::new(Driver::Ours(Device::Jit), size))?;
        let shown = |trace: &Path, swap: u64| -> anyhow::Result<_> {
            Ok(replay::run(trace, &[swap], true, &jit)?.stops.remove(0).picture)
        };
        let picture = shown(&file, index.swaps[PLAY.end])?;
        let levels = picture.difference(&shown(&whole, whole_index.swaps[first - 1 + PLAY.end])?);
        ensure!(levels == 0.0, "cutting the trace changed its picture, by {levels} levels");
        Ok(Self { file, index, picture })
    }
}

/// Follows the game's recipe under apitrace: offline, on `jit`, and with the repeatable clock.
fn play(recipe: &Recipe, frames: usize, trace: &Path, tilepipe: &Path) -> anyhow::Result<()> {
    const COMMAND: &str = "command: [";
    let traced = format!(r#"{COMMAND}"apitrace", "trace", "--output", {trace:?}, "#);
    let file = trace.with_file_name(&recipe.name).with_extension("ron");
    fs::write(&file, recipe.text().replacen(COMMAND, &traced, 1))?;
    let mut command = Command::new(tilepipe);
    command.args(["workloads", "record", "--warmup=0", &format!("--frames={frames}")]);
    succeed(command.arg(file).arg("--output").arg(trace.with_extension("tpc")))
}

fn succeed(command: &mut Command) -> anyhow::Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(())
}

fn each_call(trace: &Path, mut hear: impl FnMut(u64, &str)) -> anyhow::Result<()> {
    let mut dump = Command::new("apitrace")
        .args(["dump", "--verbose", "--color=never", "--multiline=no", "--arg-names=no"])
        .arg(trace)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot run apitrace")?;
    for line in BufReader::new(dump.stdout.take().context("apitrace has no output")?).split(b'\n') {
        if let Some((number, call)) = String::from_utf8_lossy(&line?).split_once(' ')
            && let Ok(number) = number.parse()
        {
            hear(number, call);
        }
    }
    ensure!(dump.wait()?.success(), "apitrace cannot read {}", trace.display());
    Ok(())
}
