//! The manual is true.

use std::fs;
use std::path::{Path, PathBuf};

use crate::user::{CHECKOUT, User};

fn pages() -> Vec<PathBuf> {
    let docs =
        fs::read_dir(Path::new(CHECKOUT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain([Path::new(CHECKOUT).join("README.md")])
        .collect()
}

/// The text of each `sh` block.
fn scripts(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    text.split("```sh\n")
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0.replace("\\\n", " "))
        .collect()
}

#[test]
fn the_command_line_reference_is_current() {
    let (path, current) = (
        Path::new(CHECKOUT).join("docs/cli.md"),
        User::new().runs(0, "tilepipe manual markdown").out,
    );
    if std::env::var_os("TILEPIPE_BLESS").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == current,
        "docs/cli.md is stale; TILEPIPE_BLESS=1 rewrites it"
    );
}

#[test]
fn every_command_in_the_manual_and_the_help_is_understood() {
    let user = User::new();
    let help = user.runs(0, "tilepipe manual markdown").out;
    let examples = help.lines().filter_map(|line| line.strip_prefix("  ")).map(str::to_owned);
    let scripts: Vec<_> = pages().iter().flat_map(|page| scripts(page)).chain(examples).collect();
    let commands: Vec<_> = scripts
        .iter()
        .flat_map(|script| script.lines())
        .filter(|line| line.starts_with("tilepipe "))
        .collect();
    assert!(commands.len() > 50);
    for command in commands {
        let words = shlex::split(command).expect(command);
        let ours = words
            .iter()
            .take_while(|word| !["--", "|", "||", ">", "2>", "&&"].contains(&word.as_str()));
        user.runs(0, &format!("{} --help", shlex::try_join(ours.map(String::as_str)).unwrap()));
    }
}

#[test]
fn every_link_leads_to_a_file_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(Path::new(CHECKOUT).join("README.md")).unwrap();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String =
            text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        for target in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                target.contains("://") || page.parent().unwrap().join(target).exists(),
                "{page:?} links to {target}"
            );
        }
        let name = page.strip_prefix(CHECKOUT).unwrap().to_str().unwrap();
        assert!(
            name == "README.md" || readme.contains(&format!("({name})")),
            "the README does not list {name}"
        );
    }
}

fn follow(page: &str) -> (User, String) {
    let user = User::new();
    user.write("page.sh", &scripts(&Path::new(CHECKOUT).join(page)).concat());
    let ran = user.runs(0, "xvfb-run -a sh -e page.sh 2>&1");
    (user, ran.out)
}

#[test]
#[ignore = "needs the Debian packages neverball, xvfb and xauth"]
fn the_tutorial_works() {
    let (user, printed) = follow("docs/tutorial.md");
    assert!(printed.contains("jit and sim are identical"), "{printed}");
    assert_eq!(user.read("cores/results.csv").lines().count(), 1 + 6);
}

#[test]
#[ignore = "needs the Debian packages glmark2-es2-x11, xvfb and xauth"]
fn the_page_on_inspecting_works() {
    let (user, _) = follow("docs/inspect.md");
    assert!(user.path("shadow-map.png").exists() && !user.list("images").is_empty());
}

#[test]
#[ignore = "needs the Debian packages glmark2-es2-x11, xvfb and xauth"]
fn the_cross_check_walk_through_works() {
    let (_, printed) = follow("docs/cross-check.md");
    assert!(
        printed.contains("The gp4 core stands alone") && printed.contains("1 passed, 0 failed"),
        "{printed}"
    );
}
