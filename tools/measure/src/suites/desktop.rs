//! piglit's programs for OpenGL 1.0 to 2.1, for the extensions that we offer, and for GLX.

use std::fs::File;
use std::io::BufReader;
use std::num::NonZero;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use quick_xml::events::Event;

use crate::programs::{Run, run_all};
use crate::{Options, Suite, Tally, launch};

const VERSIONS: [&str; 8] = ["1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "2.0", "2.1"];

/// One of the programs in piglit's list.
#[derive(Debug, Default, PartialEq)]
struct Listed {
    name: String,
    command: Vec<String>,
    /// Whether it needs no window of its own, and so may run beside others.
    is_concurrent: bool,
}

fn read_list(xml: impl std::io::BufRead) -> Result<Vec<Listed>> {
    let (mut reader, mut bytes) = (quick_xml::Reader::from_reader(xml), Vec::new());
    let mut tests = Vec::<Listed>::new();
    loop {
        bytes.clear();
        let element = match reader.read_event_into(&mut bytes)? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return Ok(tests),
            _ => continue,
        };
        let attribute = |name| -> Result<String> {
            let found = element.try_get_attribute(name)?;
            Ok(found.map(|it| it.unescape_value()).transpose()?.unwrap_or_default().into_owned())
        };
        let (name, value) = (attribute("name")?, attribute("value")?);
        match (element.name().as_ref(), name.as_str(), tests.last_mut()) {
            (b"Test", ..) => tests.push(Listed { name, ..Listed::default() }),
            // A list in Python's syntax, of words without quotes in them.
            (b"option", "command", Some(test)) => {
                test.command = value.split('\'').skip(1).step_by(2).map(Into::into).collect();
            }
            (b"option", "run_concurrent", Some(test)) => test.is_concurrent = value == "True",
            _ => {}
        }
    }
}

/// Our extensions, also where another driver is to run their tests.
fn offered_extensions(options: &Options, root: &Path) -> Result<Vec<String>> {
    let mut command = Command::new(launch::tilepipe(options));
    command.args(["run", "--device", "jit", "--"]).arg(root.join("bin/glinfo")).arg("-auto");
    let output = command.env("PIGLIT_PLATFORM", "glx").output().context("cannot start tilepipe")?;
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(
        printed.contains("GL_RENDERER = tilepipe"),
        "piglit's glinfo does not run on tilepipe; it needs an X server:\n{}",
        String::from_utf8_lossy(&output.stderr),
    );
    Ok(printed
        .split_whitespace()
        .filter_map(|it| it.strip_prefix("GL_"))
        .map(str::to_lowercase)
        .collect())
}

fn is_chosen(test: &Listed, extensions: &[String]) -> bool {
    let is_for_es = |program: &String| program.contains("_gles");
    let mut path = test.name.split('@');
    test.command.first().is_some_and(|program| !is_for_es(program))
        && match (path.next(), path.next()) {
            (Some("spec"), Some(group)) => match group.strip_prefix("!opengl ") {
                Some(version) => VERSIONS.contains(&version),
                None => extensions.iter().any(|extension| extension == group),
            },
            (first, _) => first == Some("glx"),
        }
}

pub fn run(options: &Options) -> Result<Tally> {
    let root = Suite::PiglitGl.folder(options)?;
    let path = root.join("tests/opengl.xml.gz");
    let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut tests = read_list(BufReader::new(GzDecoder::new(file)))?;
    let extensions = offered_extensions(options, &root)?;
    tests.retain(|test| is_chosen(test, &extensions));
    let tests = options.select(tests, |test| &test.name)?;
    let mut tally = Tally::new(Suite::PiglitGl, tests.len())?;
    for (is_concurrent, jobs) in [(true, options.jobs), (false, NonZero::<usize>::MIN)] {
        let flags = if is_concurrent { &["-auto", "-fbo"][..] } else { &["-auto"] };
        let as_run = |test: &Listed| Run {
            name: test.name.clone(),
            words: test.command.iter().cloned().chain(flags.iter().map(|&it| it.into())).collect(),
            platform: "glx",
        };
        let runs: Vec<_> =
            tests.iter().filter(|test| test.is_concurrent == is_concurrent).map(as_run).collect();
        run_all(&runs, jobs, &root, options, &mut tally)?;
    }
    Ok(tally)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_gives_the_groups_of_our_versions_and_extensions() {
        let test = |name: &str, command: &str| {
            format!(
                "<Test type=\"gl\" name=\"{name}\"><option name=\"command\" value=\"{command}\" />\
                 <option name=\"run_concurrent\" value=\"True\" /></Test>"
            )
        };
        let xml = [
            test("spec@!opengl 1.1@a &amp; b", "['wrap', '2D', 'two words']"),
            test("spec@!opengl 3.0@c", "['c']"),
            test("spec@arb_sync@d", "['d']"),
            test("spec@arb_sync@e", "['e_gles2']"),
            test("spec@arb_other@f", "['f']"),
            test("glx@g", "['g']"),
        ];
        let mut tests = read_list(xml.concat().as_bytes()).unwrap();
        tests.retain(|test| is_chosen(test, &["arb_sync".into()]));
        let names: Vec<_> = tests.iter().map(|test| test.name.as_str()).collect();
        assert_eq!(names, ["spec@!opengl 1.1@a & b", "spec@arb_sync@d", "glx@g"]);
        assert_eq!(tests[0].command, ["wrap", "2D", "two words"]);
        assert!(tests[0].is_concurrent);
    }
}
