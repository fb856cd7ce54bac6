//! The lists under `expected/`.
//!
//! ```text
//! format 1
//! fail: The reason, on one line.
//!     the name of a case
//!     the start of several names*
//! skip: Another reason.
//!     ...
//! ```

use anyhow::{Result, bail, ensure};
use tilepipe_runner::Outcome;

use crate::Suite;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Expected {
    Fail,
    Skip,
}

pub struct Expectations {
    patterns: Vec<(&'static str, Expected)>,
    /// Whether a skip needs no entry.
    free_skips: bool,
}

impl Expectations {
    pub fn of(suite: Suite) -> Result<Self> {
        let text = match suite {
            Suite::PiglitFiles => include_str!("../../expected/piglit-files.txt"),
            Suite::PiglitPrograms => include_str!("../../expected/piglit-programs.txt"),
            Suite::PiglitGl => include_str!("../../expected/piglit-gl.txt"),
            Suite::DeqpFiles => include_str!("../../expected/deqp-files.txt"),
            Suite::DeqpFiles3 => include_str!("../../expected/deqp-files3.txt"),
            Suite::DeqpGles3 => include_str!("../../expected/deqp-gles3.txt"),
            Suite::DeqpGles2 => include_str!("../../expected/deqp-gles2.txt"),
            Suite::DeqpEgl => include_str!("../../expected/deqp-egl.txt"),
        };
        Self::parse(text, matches!(suite, Suite::DeqpGles2 | Suite::DeqpGles3 | Suite::DeqpEgl))
    }

    fn parse(text: &'static str, free_skips: bool) -> Result<Self> {
        let mut lines = text.lines().filter(|line| !line.trim().is_empty());
        ensure!(lines.next() == Some("format 1"), "a list starts with `format 1`");
        let (mut patterns, mut expected) = (Vec::new(), None);
        for line in lines {
            match (line.trim_end().split_once(": "), expected) {
                (Some(("fail", _)), _) => expected = Some(Expected::Fail),
                (Some(("skip", _)), _) => expected = Some(Expected::Skip),
                (_, Some(expected)) if line.starts_with(' ') => {
                    patterns.push((line.trim(), expected))
                }
                _ => bail!("`{line}` is neither a reason nor an indented name under one"),
            }
        }
        Ok(Self { patterns, free_skips })
    }

    /// Whether the case `name` is meant to end like this. No list excuses a difference.
    pub fn allow(&self, name: &str, outcome: &Outcome) -> bool {
        let matches = |pattern: &str| {
            pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start))
        };
        let expected = self
            .patterns
            .iter()
            .find(|(pattern, _)| matches(pattern))
            .map(|&(_, expected)| expected);
        match outcome {
            Outcome::Pass => expected.is_none(),
            Outcome::Fail(_) => expected == Some(Expected::Fail),
            Outcome::Skip(_) => {
                expected.map_or(self.free_skips, |expected| expected == Expected::Skip)
            }
            Outcome::Differ(_) => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn every_list_parses() {
        for &suite in Suite::value_variants() {
            assert_eq!(
                Expectations::of(suite).err().map(|error| error.to_string()),
                None,
                "{suite}"
            );
        }
    }

    #[test]
    fn only_the_listed_outcome_is_allowed() {
        let text = "format 1\nfail: Broken.\n  a\n  group.*\nskip: Missing.\n  b\n";
        let list = Expectations::parse(text, false).unwrap();
        let why = String::new;
        let outcomes =
            [Outcome::Pass, Outcome::Fail(why()), Outcome::Skip(why()), Outcome::Differ(why())];
        let allowed = |name| outcomes.each_ref().map(|outcome| list.allow(name, outcome));
        assert_eq!(allowed("a"), [false, true, false, false]);
        assert_eq!(allowed("group.x"), [false, true, false, false]);
        assert_eq!(allowed("b"), [false, false, true, false]);
        assert_eq!(allowed("ab"), [true, false, false, false]);
    }

    #[test]
    fn a_name_needs_a_reason() {
        assert!(Expectations::parse("format 1\n  a\n", false).is_err());
        assert!(Expectations::parse("format 1\nfail: \n  a\n", false).is_err());
    }
}
