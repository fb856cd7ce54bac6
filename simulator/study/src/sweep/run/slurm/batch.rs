//! The script of one job array, and the list of its points.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_64;

use crate::sweep::run::Job;
use crate::sweep::run::job::{LOG, SCRATCH, STATS, UNSET};
use crate::{Error, write_atomically};

/// In a point's folder, the exit status of its last task.
pub(super) const STATUS: &str = "status";

pub(super) struct Batch {
    pub name: String,
    pub script: PathBuf,
    pub tasks: usize,
}

impl Batch {
    pub fn write(folder: &Path, tilepipe: &Path, jobs: &[&Job]) -> Result<Self, Error> {
        let keys: String = jobs.iter().flat_map(|job| [job.key(), "\n"]).collect();
        // Slurm remembers ended jobs, so a second attempt at the same points needs another name.
        let unique = format!("{keys}{:?}", SystemTime::now());
        let name = format!("batch-{:016x}", xxh3_64(unique.as_bytes()));
        let script = folder.join(format!("{name}.sh"));
        write_atomically(&list_path(folder, &name), |out| out.write_all(keys.as_bytes()))?;
        write_atomically(&script, |out| write_script(tilepipe, jobs, out))?;
        Ok(Self { name, script, tasks: jobs.len() })
    }

    /// Removes the files of a batch that Slurm has refused.
    pub fn discard(self) {
        let _ = fs::remove_file(list_path(&self.script.with_file_name(""), &self.name));
        let _ = fs::remove_file(self.script);
    }

    /// The key of each task's point, in the batch of this name.
    pub fn keys(folder: &Path, name: &str) -> Vec<String> {
        let list = fs::read_to_string(list_path(folder, name)).unwrap_or_default();
        list.lines().map(str::to_owned).collect()
    }
}

fn list_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.points"))
}

fn write_script(tilepipe: &Path, jobs: &[&Job], out: &mut dyn Write) -> io::Result<()> {
    // A lone point may go out as a plain job, which has no index.
    let index = if jobs.len() == 1 { "0" } else { "$SLURM_ARRAY_TASK_ID" };
    writeln!(out, "#!/bin/sh\ncase {index} in")?;
    for (task, job) in jobs.iter().enumerate() {
        write!(out, "{task}) set --")?;
        let words = [job.folder.as_os_str(), tilepipe.as_os_str()];
        let mut words = words.into_iter().chain(job.arguments.iter().map(AsRef::as_ref));
        words.try_for_each(|word| write_word(word, out))?;
        writeln!(out, " ;;")?;
    }
    write!(
        out,
        r#"esac
cd "$1" && shift || exit
scratch=$(mktemp -d "$PWD/{SCRATCH}XXXXXX") || exit
unset {UNSET}
TMPDIR=$scratch "$@" "$scratch/{STATS}" 2>{LOG} && mv "$scratch/{STATS}" {STATS}
status=$?
rm -rf "$scratch"
echo $status >{STATUS}
exit $status
"#
    )
}

/// Writes a space and a word in which the shell expands nothing.
fn write_word(word: &OsStr, out: &mut dyn Write) -> io::Result<()> {
    let pieces: Vec<_> = word.as_bytes().split(|&byte| byte == b'\'').collect();
    out.write_all(&[b" '", &*pieces.join(&br"'\''"[..]), b"'"].concat())
}
