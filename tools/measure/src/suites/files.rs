//! The suites that are files, which `tilepipe test` reads.

use anyhow::Result;
use tilepipe_runner::{Pool, find_cases};

use crate::{Options, Suite, Tally, launch};

const PIGLIT_FOLDERS: [&str; 7] = [
    "tests/spec/glsl-es-1.00",
    "tests/spec/glsl-es-3.00",
    "tests/spec/glsl-1.10",
    "tests/spec/glsl-1.20",
    "generated_tests/spec/glsl-es-3.00",
    "generated_tests/spec/glsl-1.10",
    "generated_tests/spec/glsl-1.20",
];

pub fn run(suite: Suite, options: &Options) -> Result<Tally> {
    let root = suite.folder(options)?;
    let mut cases = match suite {
        Suite::PiglitFiles => find_cases(&PIGLIT_FOLDERS.map(|folder| root.join(folder)))?,
        _ => find_cases(std::slice::from_ref(&root))?,
    };
    for case in &mut cases {
        case.name.drain(..root.join("").to_string_lossy().len());
    }
    let cases = options.select(cases, |case| &case.name)?;
    let mut tally = Tally::new(suite, cases.len())?;
    let pool = Pool {
        worker: &|| launch::worker(options),
        jobs: options.jobs,
        timeout: options.timeout(),
    };
    pool.run(&cases, |record| tally.add(record))?;
    Ok(tally)
}
