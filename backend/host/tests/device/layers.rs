//! No file of the device uses one that, by any route, uses it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The file that defines the path that `text` starts with, within the module of `folder`.
fn home(folder: &Path, text: &str) -> PathBuf {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    if let Some(rest) = rest.strip_prefix("::").filter(|_| folder.join(name).is_dir()) {
        return home(&folder.join(name), rest);
    }
    let places = [&format!("{name}.rs"), &format!("{name}/mod.rs"), "mod.rs", "lib.rs"];
    places.into_iter().map(|place| folder.join(place)).find(|file| file.exists()).unwrap()
}

fn used_by(root: &Path, file: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(file).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let folder = file.parent().unwrap();
    let mut used = Vec::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for (prefix, folder) in [("crate::", root), ("super::", folder), ("mod ", folder)] {
            for rest in line.split(prefix).skip(1).filter(|rest| *rest != "tests;") {
                used.push(home(folder, rest));
            }
        }
    }
    used
}

#[test]
fn the_modules_form_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut left: BTreeMap<_, _> =
        files(root.clone()).into_iter().map(|file| (file.clone(), used_by(&root, &file))).collect();
    assert!(left[&root.join("context.rs")].contains(&root.join("recorder.rs")));
    while let Some((lowest, _)) =
        left.iter().find(|(_, used)| used.iter().all(|file| !left.contains_key(file)))
    {
        left.remove(&lowest.clone());
    }
    assert!(left.is_empty(), "these are in a circle, or above one: {:#?}", left.keys());
}
