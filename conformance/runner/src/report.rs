//! Shows results as they come, and counts them.

use std::fmt;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};

use crate::{Outcome, Record, junit};

/// The results of a run. It displays as `N passed, N failed, N skipped`.
pub struct Report {
    records: Vec<Record>,
    counts: [usize; 3],
    /// Drawn only on a terminal.
    progress: ProgressBar,
}

impl Report {
    /// Starts a run of so many cases.
    pub fn new(cases: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}  {msg}");
        let progress =
            ProgressBar::new(cases as u64).with_style(style.expect("the template is valid"));
        Self { records: Vec::new(), counts: [0; 3], progress }
    }

    /// Counts a result, and if `show` prints it with its reason on standard output.
    pub fn add(&mut self, record: Record, show: bool) -> io::Result<()> {
        let (count, label, reason) = match &record.outcome {
            Outcome::Pass => (0, "PASS", ""),
            Outcome::Fail(reason) | Outcome::Differ(reason) => (1, "FAIL", reason.as_str()),
            Outcome::Skip(reason) => (2, "SKIP", reason.as_str()),
        };
        self.counts[count] += 1;
        let mut printed = Ok(());
        if show {
            let separator = if reason.is_empty() { "" } else { ": " };
            let text =
                format!("{label} {}{separator}{}", record.name, reason.replace('\n', "\n    "));
            printed = self.progress.suspend(|| writeln!(io::stdout(), "{}", printable(&text)));
        }
        self.progress.set_message(self.to_string());
        self.progress.inc(1);
        self.records.push(record);
        printed
    }

    /// Takes the progress bar away, and sorts the results by name.
    pub fn finish(&mut self) -> &[Record] {
        self.progress.finish_and_clear();
        self.records.sort_by(|a, b| a.name.cmp(&b.name));
        &self.records
    }

    /// The results as JUnit XML, in one suite of this name.
    pub fn junit(&self, suite: &str) -> io::Result<Vec<u8>> {
        junit::write(suite, &self.records, self.counts)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [passed, failed, skipped] = self.counts;
        write!(f, "{passed} passed, {failed} failed, {skipped} skipped")
    }
}

/// `text` without the characters that would steer a terminal or that XML forbids.
pub(crate) fn printable(text: &str) -> String {
    let forbidden =
        |c: char| c.is_control() && !"\n\t".contains(c) || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(forbidden, "\u{fffd}")
}
