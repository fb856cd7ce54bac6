//! The results of one suite. Only the unexpected ones are printed.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tilepipe_runner::{Record, Report};

use crate::Suite;
use crate::expectations::Expectations;

pub struct Tally {
    suite: Suite,
    expectations: Expectations,
    report: Report,
    unexpected: usize,
}

impl Tally {
    pub fn new(suite: Suite, cases: usize) -> Result<Self> {
        let expectations = Expectations::of(suite)?;
        Ok(Self { suite, expectations, report: Report::new(cases), unexpected: 0 })
    }

    pub fn add(&mut self, record: Record) -> Result<()> {
        let unexpected = !self.expectations.allow(&record.name, &record.outcome);
        self.unexpected += usize::from(unexpected);
        Ok(self.report.add(record, unexpected)?)
    }

    pub fn as_expected(&self) -> bool {
        self.unexpected == 0
    }

    /// Returns the suite's line of the summary.
    pub fn finish(&mut self, junit_folder: Option<&Path>) -> Result<String> {
        let Self { suite, report, unexpected, .. } = self;
        report.finish();
        if let Some(path) = junit_folder.map(|folder| folder.join(format!("{suite}.xml"))) {
            let xml = report.junit(&suite.to_string())?;
            fs::write(&path, xml).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(format!("{suite}: {report}; {unexpected} unexpected\n"))
    }
}
