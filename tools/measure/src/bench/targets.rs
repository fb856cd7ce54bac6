//! The project's targets, and whether a run met them.

use std::fmt;

use crate::table::figure;

/// What a figure should be.
#[derive(Clone, Copy, Debug)]
pub enum Bound {
    AtMost(f64),
    AtLeast(f64),
}

impl Bound {
    /// By how much `value` misses; negative if it has room to spare.
    pub fn excess(self, value: f64) -> f64 {
        match self {
            Self::AtMost(limit) => value - limit,
            Self::AtLeast(limit) => limit - value,
        }
    }
}

/// A figure beside its target.
#[derive(Debug)]
pub struct Finding {
    pub suite: String,
    pub what: String,
    /// `None` if a measurement failed.
    pub value: Option<f64>,
    pub bound: Bound,
}

/// Every finding of a run, as a Markdown table.
#[derive(Debug, Default)]
pub struct Summary(pub Vec<Finding>);

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return Ok(());
        }
        writeln!(formatter, "### Against the targets\n")?;
        writeln!(formatter, "| Suite | Figure | Measured | Target | |")?;
        writeln!(formatter, "| --- | --- | ---: | --- | --- |")?;
        for Finding { suite, what, value, bound } in &self.0 {
            let target = match bound {
                Bound::AtMost(limit) => format!("at most {limit}"),
                Bound::AtLeast(limit) => format!("at least {limit}"),
            };
            let met = value.is_some_and(|value| bound.excess(value) <= 0.0);
            let verdict = if met { "met" } else { "**missed**" };
            writeln!(
                formatter,
                "| {suite} | {what} | {} | {target} | {verdict} |",
                figure(*value)
            )?;
        }
        writeln!(formatter)
    }
}
