//! Writes each parser's seeds to `FOLDER/PARSER/`, where a fuzzer starts from.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

use tilepipe_parsers::PARSERS;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [folder] = &arguments[..] else {
        eprintln!("usage: tilepipe-parsers FOLDER");
        return ExitCode::from(2);
    };
    if let Err(error) = write_seeds(folder.as_ref()) {
        eprintln!("error: cannot write the seeds to {}: {error}", folder.display());
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn write_seeds(corpus: &Path) -> io::Result<()> {
    for parser in PARSERS {
        let folder = corpus.join(parser.name);
        fs::create_dir_all(&folder)?;
        for (number, seed) in parser.seeds()?.iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), seed)?;
        }
    }
    Ok(())
}
