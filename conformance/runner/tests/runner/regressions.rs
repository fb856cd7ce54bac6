//! Every file under `regressions` passes.

use std::fs;
use std::path::{Path, PathBuf};

use tilepipe_gles::OptimizerOptions;
use tilepipe_runner::Outcome;

use crate::{run_file, run_path};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("regressions")
}

fn all_pass(compiler: &OptimizerOptions) {
    let mut results = run_path(&folder(), compiler);
    results.retain(|(_, outcome)| *outcome != Outcome::Pass);
    assert_eq!(results, []);
}

#[test]
fn unoptimized() {
    all_pass(&OptimizerOptions::none());
}

#[test]
fn optimized() {
    all_pass(&OptimizerOptions::default());
}

#[test]
fn as_windows_saves_them() {
    for name in ["desktop-state.shader_test", "invariant-list.vert", "undefined.test"] {
        let text = fs::read_to_string(folder().join(name)).unwrap();
        let text =
            format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("    ", "\t"));
        let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.into_bytes(), utf16] {
            let outcomes = run_file(&name.to_uppercase(), bytes);
            assert!(
                outcomes.iter().all(|outcome| *outcome == Outcome::Pass),
                "{name}: {outcomes:?}"
            );
        }
    }
}
