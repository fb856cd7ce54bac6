//! Markdown tables of figures.

use std::fmt;

use crate::targets::{Bound, Finding};

/// A column of figures, with gaps where a measurement failed.
#[derive(Clone, Debug)]
pub struct Column {
    pub title: String,
    pub values: Vec<Option<f64>>,
}

impl Column {
    /// This column over `other`, row by row.
    pub fn over(&self, other: &Self, title: String) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(&a, &b)| Some(a? / b?));
        Self { title, values: values.collect() }
    }

    /// There is no mean with a gap, as it could not be compared with its neighbours.
    pub fn geometric_mean(&self) -> Option<f64> {
        let logarithms: Option<f64> = self.values.iter().map(|value| value.map(f64::ln)).sum();
        Some((logarithms? / self.values.len() as f64).exp())
    }
}

/// Cases down, figures across.
#[derive(Debug, Default)]
pub struct Table {
    pub title: String,
    pub cases: Vec<String>,
    pub columns: Vec<Column>,
    pub findings: Vec<Finding>,
}

impl Table {
    /// Holds a column's geometric mean against a target.
    pub fn judge_mean(&mut self, column: &Column, bound: Bound) {
        self.judge(format!("{}, geometric mean", column.title), column.geometric_mean(), bound);
    }

    /// Holds a column's worst row against a target. A gap is worse than any figure.
    pub fn judge_worst(&mut self, column: &Column, bound: Bound) {
        let excess = |value: Option<f64>| value.map_or(f64::INFINITY, |value| bound.excess(value));
        let rows = self.cases.iter().zip(column.values.iter().copied());
        if let Some((case, value)) = rows.max_by(|a, b| excess(a.1).total_cmp(&excess(b.1))) {
            self.judge(format!("{}, worst (`{case}`)", column.title), value, bound);
        }
    }

    fn judge(&mut self, what: String, value: Option<f64>, bound: Bound) {
        self.findings.push(Finding { suite: self.title.clone(), what, value, bound });
    }

    fn write_row(
        &self,
        formatter: &mut fmt::Formatter<'_>,
        head: &str,
        cell: impl Fn(&Column) -> String,
    ) -> fmt::Result {
        let cells: Vec<_> = self.columns.iter().map(cell).collect();
        writeln!(formatter, "| {head} | {} |", cells.join(" | "))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "### {}\n", self.title)?;
        self.write_row(formatter, "Case", |column| column.title.clone())?;
        self.write_row(formatter, "---", |_| "---:".into())?;
        for (row, case) in self.cases.iter().enumerate() {
            self.write_row(formatter, &format!("`{case}`"), |column| figure(column.values[row]))?;
        }
        self.write_row(formatter, "**Geometric mean**", |column| {
            format!("**{}**", figure(column.geometric_mean()))
        })
    }
}

/// Three significant digits, or all before the point.
pub fn figure(value: Option<f64>) -> String {
    let Some(value) = value else { return "failed".into() };
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::{Column, Table};
    use crate::targets::{Bound, Summary};

    #[test]
    fn a_table_has_ratios_means_and_the_worst_case() {
        let column =
            |title: &str, values: [_; 2]| Column { title: title.into(), values: values.into() };
        let (ours, theirs) =
            (column("a", [Some(1.0), Some(400.0)]), column("b", [Some(8.0), None]));
        let mut table =
            Table { title: "T".into(), cases: vec!["x".into(), "y".into()], ..Table::default() };
        table.columns.push(ours.clone());
        table.columns.push(ours.over(&theirs, "a / b".into()));
        assert_eq!(
            table.to_string(),
            "### T\n\n| Case | a | a / b |\n| --- | ---: | ---: |\n| `x` | 1.00 | 0.125 |\n\
             | `y` | 400 | failed |\n| **Geometric mean** | **20.0** | **failed** |\n"
        );

        table.judge_mean(&ours, Bound::AtMost(25.0));
        table.judge_worst(&ours, Bound::AtLeast(2.0));
        table.judge_worst(&theirs, Bound::AtMost(9.0));
        let summary = Summary(table.findings).to_string();
        assert_eq!(
            summary.lines().skip(4).collect::<Vec<_>>(),
            [
                "| T | a, geometric mean | 20.0 | at most 25 | met |",
                "| T | a, worst (`x`) | 1.00 | at least 2 | **missed** |",
                "| T | b, worst (`y`) | failed | at most 9 | **missed** |",
                ""
            ]
        );
    }
}
