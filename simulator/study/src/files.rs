//! Writing files so that a failure loses nothing.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;

/// Replaces the file at `path` by what `fill` writes, or else leaves it as it was.
///
/// A link is followed. A device or a pipe, such as `/dev/stdout`, is written directly.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        fill(&mut out)?;
        out.flush()
    };
    let replace = || {
        if is_special(path) {
            return fill(&File::options().write(true).open(path)?);
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let draft = draft_beside(&target)?;
        fill(draft.as_file())?;
        draft.as_file().sync_data()?;
        draft.persist(target)?;
        Ok(())
    };
    replace().map_err(Error::writing(path))
}

/// Fails if [`write_atomically`] could not even start.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    let outcome = if path.is_dir() {
        Err(ErrorKind::IsADirectory.into())
    } else if is_special(path) {
        Ok(())
    } else {
        draft_beside(path).map(drop)
    };
    outcome.map_err(Error::writing(path))
}

/// A short file name, without an extension, that recalls `text`.
pub(crate) fn file_stem_for(text: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    text.chars().take(80).map(|letter| if is_plain(letter) { letter } else { '-' }).collect()
}

fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(ErrorKind::InvalidFilename)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".tilepipe-").permissions(Permissions::from_mode(0o666));
    // The draft's own name would only confuse.
    builder.tempfile_in(folder).map_err(|error| match error.kind() {
        ErrorKind::NotFound => io::Error::new(ErrorKind::NotFound, "its folder does not exist"),
        kind => kind.into(),
    })
}
