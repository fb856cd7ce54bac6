//! The files that are compiled, and which of them are linked.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tilepipe_ir::Stage;
use tilepipe_text::decode_text;

/// Far more than any of the three parsers takes.
const MOST_BYTES: u64 = 128 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Glsl(Stage),
    Tgsi,
    Gp4,
}

impl Kind {
    fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "vert" => Self::Glsl(Stage::Vertex),
            "frag" => Self::Glsl(Stage::Fragment),
            "tgsi" => Self::Tgsi,
            "gp4" => Self::Gp4,
            _ => return None,
        })
    }
}

pub struct File {
    /// The path as it was given.
    pub name: String,
    pub kind: Kind,
    pub text: String,
}

impl File {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        let unreadable = || format!("cannot read {name}");
        let file = fs::File::open(path).with_context(unreadable)?;
        let kind = Kind::of(path).with_context(|| {
            format!(
                "cannot tell what {name} holds: its name must end in .vert, .frag, .tgsi or .gp4"
            )
        })?;
        let mut bytes = Vec::new();
        file.take(MOST_BYTES + 1).read_to_end(&mut bytes).with_context(unreadable)?;
        ensure!(bytes.len() as u64 <= MOST_BYTES, "{name} is larger than {} MiB", MOST_BYTES >> 20);
        Ok(Self { name, kind, text: decode_text(&bytes) })
    }
}

/// The paths, with folders opened, in groups that are compiled together.
pub fn programs(given: &[PathBuf], alone: bool) -> anyhow::Result<Vec<Vec<PathBuf>>> {
    let mut paths = Vec::new();
    for path in given {
        paths.extend(if path.is_dir() { shaders_in(path)? } else { vec![path.clone()] });
    }
    let is_pair = given.len() == 2 && paths == given;
    let mut programs = Vec::<Vec<PathBuf>>::new();
    let mut waiting = HashMap::<_, usize>::new();
    for path in paths {
        if let (Some(Kind::Glsl(stage)), false) = (Kind::of(&path), alone) {
            let name = if is_pair { PathBuf::new() } else { path.with_extension("") };
            let is_vertex = stage == Stage::Vertex;
            if let Some(program) = waiting.remove(&(name.clone(), !is_vertex)) {
                programs[program].insert(usize::from(!is_vertex), path);
                continue;
            }
            waiting.insert((name, is_vertex), programs.len());
        }
        programs.push(vec![path]);
    }
    Ok(programs)
}

fn shaders_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.retain(|path| matches!(Kind::of(path), Some(Kind::Glsl(_))));
    ensure!(!paths.is_empty(), "{} holds no .vert or .frag file", folder.display());
    paths.sort();
    Ok(paths)
}
