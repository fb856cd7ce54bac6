//! The manual's example of a `.shader_test` file passes, here and in piglit.

use std::fs;
use std::path::Path;
use std::process::Command;

use tilepipe_runner::Outcome;

use crate::run_file;

fn example() -> String {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/testing.md");
    let page = fs::read_to_string(page).unwrap();
    let mut blocks = page.split("```text\n").filter_map(|rest| Some(rest.split_once("```")?.0));
    blocks.find(|block| block.starts_with("[require]")).expect("an example").to_owned()
}

#[test]
fn the_example_passes() {
    assert_eq!(run_file("example.shader_test", example()), [Outcome::Pass]);
}

#[test]
#[ignore = "needs the Debian packages piglit and libgl1-mesa-dri"]
fn the_example_passes_in_piglit() {
    let file = tempfile::NamedTempFile::with_suffix(".shader_test").unwrap();
    fs::write(&file, example()).unwrap();
    let piglit = format!("/usr/lib/{}-linux-gnu/piglit", std::env::consts::ARCH);
    let output = Command::new(format!("{piglit}/bin/shader_runner_gles2"))
        .arg(file.path())
        .args(["-auto", "-fbo"])
        .env("PIGLIT_PLATFORM", "surfaceless_egl")
        .output()
        .expect("piglit's runner starts");
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains(r#""result": "pass""#), "{output:?}");
}
