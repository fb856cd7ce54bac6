//! The runner, on the reference device.

mod failures;
mod manual;
mod pool;
mod regressions;

use std::fs;
use std::path::Path;

use tilepipe_gles::{Device, DeviceOptions, OptimizerOptions};
use tilepipe_reference::Reference;
use tilepipe_runner::{Loader, Outcome, find_cases};

/// The name and outcome of each case under `path`.
fn run_path(path: &Path, compiler: &OptimizerOptions) -> Vec<(String, Outcome)> {
    let mut options = DeviceOptions::default();
    options.compiler = compiler.clone();
    let (device, mut loader) = (Device::new(&Reference, options).unwrap(), Loader::default());
    let cases = find_cases(&[path.to_owned()]).unwrap();
    cases.into_iter().map(|case| (case.name.clone(), loader.run(&case, &device))).collect()
}

/// The outcome of each case in a file with this name and text.
fn run_file(name: &str, text: impl AsRef<[u8]>) -> Vec<Outcome> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let results = run_path(folder.path(), &OptimizerOptions::none());
    results.into_iter().map(|(_, outcome)| outcome).collect()
}
