//! Measurements by case and by renderer, and the columns that they give.

use crate::case::Case;
use crate::measure::{Bench, Measurement};
use crate::renderer::Renderer;
use crate::table::{Column, Table};

pub struct Grid {
    cases: Vec<Case>,
    rows: Vec<Vec<Option<Measurement>>>,
}

impl Grid {
    /// Measures those of `cases` that `--scenes` admits.
    pub fn measure(bench: &mut Bench<'_>, mut cases: Vec<Case>, renderers: &[Renderer]) -> Self {
        let words = &bench.options.scenes;
        cases
            .retain(|case| words.is_empty() || words.iter().any(|word| case.name().contains(word)));
        Self { rows: cases.iter().map(|&case| bench.row(case, renderers)).collect(), cases }
    }

    pub fn column(
        &self,
        renderer: usize,
        title: impl Into<String>,
        figure: fn(Measurement) -> Option<f64>,
    ) -> Column {
        let values = self.rows.iter().map(|row| figure(row[renderer]?)).collect();
        Column { title: title.into(), values }
    }

    pub fn times(&self, renderer: usize, name: &str) -> Column {
        self.column(renderer, format!("{name}, ms"), |run| Some(run.frame_ms))
    }

    pub fn peak_memory(&self, renderer: usize, name: &str) -> Column {
        self.column(renderer, format!("{name}, MiB"), |run| Some(run.peak_kib / 1024.0))
    }

    pub fn table(&self, title: impl Into<String>, columns: Vec<Column>) -> Table {
        let cases = self.cases.iter().map(|case| case.name()).collect();
        Table { title: title.into(), cases, columns, findings: Vec::new() }
    }
}
