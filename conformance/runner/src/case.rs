//! Finds the cases in files and folders, and runs one.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tilepipe_gles::Device;
use tilepipe_ir::Stage;
use tilepipe_text::decode_text;
use walkdir::WalkDir;

use crate::outcome::{Outcome, Result};
use crate::{deqp, piglit};

/// The longest test file.
const FILE_BYTES: u64 = 256 << 20;

/// A piglit file, or one case of a dEQP file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    /// The file's path, and for a dEQP case `:` and its groups and name.
    pub name: String,
    path: OsString,
    /// Its position within the file.
    position: usize,
}

/// Why there is nothing to run.
#[derive(Debug, thiserror::Error)]
pub enum FindError {
    /// A path cannot be read.
    #[error("cannot read {}", .0.display())]
    Unreadable(PathBuf, #[source] io::Error),
    /// A path that was named has no test.
    #[error("{} is no .shader_test, .vert, .frag or .test file, nor a folder with one", .0.display())]
    NoTest(PathBuf),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FileKind {
    ShaderTest,
    ParserTest(Stage),
    Deqp,
}

fn kind_of(path: &Path) -> Option<FileKind> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "shader_test" => Some(FileKind::ShaderTest),
        "vert" => Some(FileKind::ParserTest(Stage::Vertex)),
        "frag" => Some(FileKind::ParserTest(Stage::Fragment)),
        "test" => Some(FileKind::Deqp),
        _ => None,
    }
}

/// Every case in `paths`, in order; a folder's files are sorted by name.
pub fn find_cases(paths: &[PathBuf]) -> Result<Vec<Case>, FindError> {
    let mut cases = Vec::new();
    for root in paths {
        let unreadable = |path: &Path, error| FindError::Unreadable(path.to_owned(), error);
        root.metadata().map_err(|error| unreadable(root, error))?;
        let found_before = cases.len();
        for entry in WalkDir::new(root).sort_by_file_name() {
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(root).to_owned();
                unreadable(&path, error.into())
            })?;
            if let Some(kind) = kind_of(entry.path()).filter(|_| !entry.path().is_dir()) {
                cases.extend(cases_of(entry.path(), kind));
            }
        }
        if cases.len() == found_before {
            return Err(FindError::NoTest(root.clone()));
        }
    }
    Ok(cases)
}

fn cases_of(path: &Path, kind: FileKind) -> Vec<Case> {
    let file = path.display();
    // A malformed dEQP file is one case, which fails with the reason.
    let names = match (kind == FileKind::Deqp).then(|| deqp::parse(&read(path)?)) {
        Some(Ok(cases)) => cases.iter().map(|case| format!("{file}:{}", case.name)).collect(),
        _ => vec![file.to_string()],
    };
    let case = |(position, name)| Case { name, path: path.into(), position };
    names.into_iter().enumerate().map(case).collect()
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let length =
        File::open(path).and_then(|file| file.take(FILE_BYTES + 1).read_to_end(&mut bytes));
    if length.map_err(|error| format!("cannot read the file: {error}"))? as u64 > FILE_BYTES {
        return Err(format!("the file is longer than {FILE_BYTES} bytes"));
    }
    Ok(decode_text(&bytes))
}

/// Runs cases in this process, and parses a dEQP file once for a run of its cases.
#[derive(Default)]
pub struct Loader {
    path: PathBuf,
    parsed: Vec<deqp::Case>,
}

impl Loader {
    /// Runs `case` in a new context of `device`.
    pub fn run(&mut self, case: &Case, device: &Arc<Device>) -> Outcome {
        let path = Path::new(&case.path);
        let outcome = match kind_of(path) {
            Some(FileKind::ShaderTest) => {
                read(path).map(|text| piglit::run_shader_test(&text, device))
            }
            Some(FileKind::ParserTest(stage)) => {
                read(path).and_then(|text| piglit::run_parser_test(&text, stage, device))
            }
            _ => self.deqp_case(path, case.position).and_then(|case| case.run(device)),
        };
        outcome.unwrap_or_else(Outcome::Fail)
    }

    fn deqp_case(&mut self, path: &Path, position: usize) -> Result<&deqp::Case> {
        if self.path != path {
            self.parsed = deqp::parse(&read(path)?)?;
            path.clone_into(&mut self.path);
        }
        self.parsed.get(position).ok_or_else(|| "the file has changed during the run".into())
    }
}
