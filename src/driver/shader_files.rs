//! The folders of `--dump-shaders` and `--replace-shaders`.
//!
//! GLSL lies at the top, and what it was compiled to under `compiled`, with a checksum of each
//! file. Only a file that has changed replaces anything, so that an old listing never hides an edit
//! to the text that it was made from.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tilepipe_gpu::stats::Role;
use tilepipe_ir::Stage;
use tilepipe_pipe::ProgramId;
use tilepipe_study::write_atomically;
use tilepipe_text::decode_text;
use xxhash_rust::xxh3::xxh3_64;

const COMPILED: &str = "compiled";
const CHECKSUMS: &str = "checksums";

/// One text of a program.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Glsl(Stage),
    Tgsi(Stage),
    Gp4(Role),
}

impl Form {
    fn file_name(self, ProgramId(program): ProgramId) -> String {
        let stage = |stage| if stage == Stage::Vertex { "vert" } else { "frag" };
        match self {
            Self::Glsl(of) => format!("{program}.{}", stage(of)),
            Self::Tgsi(of) => format!("{program}.{}.tgsi", stage(of)),
            Self::Gp4(Role::Vertex) => format!("{program}.vert.gp4"),
            Self::Gp4(Role::Fragment) => format!("{program}.frag.gp4"),
            Self::Gp4(Role::Position) => format!("{program}.position.gp4"),
            Self::Gp4(Role::VertexPreamble) => format!("{program}.vert-preamble.gp4"),
            Self::Gp4(Role::FragmentPreamble) => format!("{program}.frag-preamble.gp4"),
            Self::Gp4(Role::PositionPreamble) => format!("{program}.position-preamble.gp4"),
        }
    }
}

fn checksum_line(name: &str, text: &str) -> String {
    format!("{:016x} {name}", xxh3_64(text.replace('\r', "").trim_end().as_bytes()))
}

/// A folder that shaders are written to.
pub struct ShaderDump(PathBuf);

impl ShaderDump {
    pub fn create(folder: &Path) -> anyhow::Result<Self> {
        super::create_folder(&folder.join(COMPILED))?;
        Ok(Self(folder.to_owned()))
    }

    /// Refuses a folder with a shader that was not dumped as it is now.
    pub fn protect_edits(folder: &Path) -> anyhow::Result<()> {
        let Ok(Replacements { folders, as_dumped }) = Replacements::open(folder) else {
            return Ok(());
        };
        for file in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
            let (name, path) = (file.file_name().to_string_lossy().into_owned(), file.path());
            let is_ours = name.split_once('.').is_some_and(|(program, rest)| {
                let ends = ["vert", "frag", "tgsi", "gp4"];
                program.parse::<u32>().is_ok() && ends.iter().any(|end| rest.ends_with(end))
            });
            if is_ours && let Ok(bytes) = fs::read(&path) {
                ensure!(
                    as_dumped.contains(&checksum_line(&name, &decode_text(&bytes))),
                    "`--dump-shaders` would overwrite the edits in {}: give it another folder",
                    path.display(),
                );
            }
        }
        Ok(())
    }

    pub fn write(&self, program: ProgramId, form: Form, text: &str) -> anyhow::Result<()> {
        let (name, compiled) = (form.file_name(program), self.0.join(COMPILED));
        let folder = if matches!(form, Form::Glsl(_)) { &self.0 } else { &compiled };
        write_atomically(&folder.join(&name), |out| out.write_all(text.as_bytes()))?;
        let checksums = compiled.join(CHECKSUMS);
        let file = File::options().append(true).create(true).open(&checksums);
        file.and_then(|mut file| file.write_all((checksum_line(&name, text) + "\n").as_bytes()))
            .with_context(|| format!("cannot write {}", checksums.display()))
    }
}

/// A folder that shaders are taken from.
pub struct Replacements {
    folders: [PathBuf; 2],
    as_dumped: HashSet<String>,
}

impl Replacements {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        ensure!(folder.is_dir(), "cannot replace shaders: {} is not a folder", folder.display());
        let folders = [folder.to_owned(), folder.join(COMPILED)];
        let lists = folders.iter().flat_map(|folder| fs::read_to_string(folder.join(CHECKSUMS)));
        let as_dumped = lists.collect::<String>().lines().map(str::to_owned).collect();
        Ok(Self { folders, as_dumped })
    }

    /// The edited file for this text, and what it holds.
    pub fn find(
        &self,
        program: ProgramId,
        form: Form,
    ) -> anyhow::Result<Option<(PathBuf, String)>> {
        let name = form.file_name(program);
        let names = [name.clone(), name.to_uppercase()];
        for path in
            self.folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)))
        {
            let text = match fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                bytes => {
                    decode_text(&bytes.with_context(|| format!("cannot read {}", path.display()))?)
                }
            };
            if !self.as_dumped.contains(&checksum_line(&name, &text)) {
                return Ok(Some((path, text)));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_edited_files_replace() {
        let folder = tempfile::tempdir().unwrap();
        let (program, glsl, gp4) =
            (ProgramId(3), Form::Glsl(Stage::Fragment), Form::Gp4(Role::Fragment));
        let dump = ShaderDump::create(folder.path()).unwrap();
        dump.write(program, glsl, "one\ntwo\n").unwrap();
        dump.write(program, gp4, "MOV\n").unwrap();
        fs::write(folder.path().join("3.frag"), "\u{feff}one\r\ntwo").unwrap();
        fs::write(folder.path().join("compiled/3.frag.gp4"), "ADD").unwrap();

        let replacements = Replacements::open(folder.path()).unwrap();
        assert_eq!(replacements.find(program, glsl).unwrap(), None);
        assert_eq!(replacements.find(program, gp4).unwrap().unwrap().1, "ADD");
        assert_eq!(replacements.find(ProgramId(4), gp4).unwrap(), None);
    }
}
