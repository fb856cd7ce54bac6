//! piglit's and dEQP's test files. They are run, since commands and templates are read only then.

use std::fs;

use tilepipe_gles::{Device, DeviceOptions};
use tilepipe_runner::{Loader, Outcome, find_cases};

use crate::Verdict;
use crate::white::White;

pub fn piglit(input: &[u8]) -> Verdict {
    let is_parser_test = input.windows(8).any(|window| window == b"[config]");
    run(if is_parser_test { "input.frag" } else { "input.shader_test" }, input)
}

pub fn deqp(input: &[u8]) -> Verdict {
    run("input.test", input)
}

fn run(name: &str, input: &[u8]) -> Verdict {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join(name);
    fs::write(&path, input).expect("a temporary file");
    let device = Device::new(&White, DeviceOptions::default()).expect("a device");
    let mut loader = Loader::default();
    for case in find_cases(&[path])? {
        if let Outcome::Fail(why) = loader.run(&case, &device) {
            return Err(why.into());
        }
    }
    Ok(())
}
