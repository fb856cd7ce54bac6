//! Fits the figures that a preset marks `Fitted`.
//!
//! A simulation is too slow to search with. So each round measures how every scene's time answers
//! to every figure, searches on those power laws within a limited reach, and simulates the result.

use anyhow::{Context, Result};
use rayon::prelude::*;
use tilepipe_gpu::Description;
use tilepipe_gpu::description::Provenance;

use crate::film::{Film, Prediction};

/// This figure is added to the simulated time, so it needs no simulation.
const OVERHEAD: &str = "frame_overhead_us";
/// The change of a figure, as a logarithm, that its exponents are measured over.
const PROBE: f64 = 0.15;
/// How far one round may move a figure, likewise.
const REACH: f64 = 0.4;
/// Errors below this are within the measurements' own, and count by their squares.
const NOISE: f64 = 0.1;

pub fn fitted_keys(gpu: &Description) -> Vec<String> {
    let fitted = gpu.provenance.iter().filter(|(_, mark)| **mark == Provenance::Fitted);
    fitted.map(|(key, _)| key.clone()).collect()
}

/// The power laws around one description. A *move* is the logarithm of a factor for each figure.
struct Model {
    /// By scene, without the overhead.
    times: Vec<f64>,
    overhead: f64,
    /// By figure, then by scene; none for the overhead.
    exponents: Vec<Option<Vec<f64>>>,
}

impl Model {
    fn predict(&self, scene: usize, moves: &[f64]) -> f64 {
        let (mut time, mut overhead) = (self.times[scene], self.overhead);
        for (exponents, step) in self.exponents.iter().zip(moves) {
            match exponents {
                Some(exponents) => time *= (exponents[scene] * step).exp(),
                None => overhead *= step.exp(),
            }
        }
        time + overhead
    }

    /// The moves that best predict `measured` at these scenes, by a pattern search.
    fn best_moves(&self, measured: &[f64], scenes: &[usize], reach: f64) -> Vec<f64> {
        // A large error counts by its size, not its square: the slowest scene's frame rate has one
        // digit. The second term keeps a figure that no scene depends on where it is.
        let cost = |moves: &[f64]| {
            let errors = scenes
                .iter()
                .map(|&scene| (self.predict(scene, moves) / measured[scene] - 1.0).hypot(NOISE));
            errors.sum::<f64>() + 0.01 * moves.iter().map(|step| step * step).sum::<f64>()
        };
        let (mut moves, mut stride) = (vec![0.0; self.exponents.len()], reach);
        while stride > 1e-4 {
            let neighbours =
                (0..moves.len()).flat_map(|figure| [(figure, stride), (figure, -stride)]);
            let moved = neighbours.map(|(figure, step)| {
                let mut moved = moves.clone();
                moved[figure] = (moved[figure] + step).clamp(-reach, reach);
                moved
            });
            match moved.min_by(|a, b| cost(a).total_cmp(&cost(b))) {
                Some(better) if cost(&better) < cost(&moves) => moves = better,
                _ => stride /= 2.0,
            }
        }
        moves
    }
}

pub struct Fit<'a> {
    pub gpu: Description,
    /// By scene, on that description.
    pub predictions: Vec<Prediction>,
    films: &'a [Film],
    measured: &'a [f64],
}

impl<'a> Fit<'a> {
    pub fn new(gpu: Description, films: &'a [Film], measured: &'a [f64]) -> Result<Self> {
        let predictions = films.par_iter().map(|film| film.predict(&gpu)).collect::<Result<_>>()?;
        Ok(Self { gpu, predictions, films, measured })
    }

    fn model(&self) -> Result<Model> {
        let exponents_of = |key: &String| {
            let probed = moved(&self.gpu, std::slice::from_ref(key), &[-PROBE])?;
            let exponent = |(film, base): (&Film, &Prediction)| {
                Ok((base.first_cycles / film.first_cycles(&probed)?).ln() / PROBE)
            };
            self.films.par_iter().zip(&self.predictions).map(exponent).collect::<Result<_>>()
        };
        let keys = fitted_keys(&self.gpu);
        let exponents =
            keys.iter().map(|key| (key != OVERHEAD).then(|| exponents_of(key)).transpose());
        let overhead = self.gpu.frame_overhead_us;
        let times = self.predictions.iter().map(|guess| guess.time - overhead).collect();
        Ok(Model { times, overhead, exponents: exponents.collect::<Result<_>>()? })
    }

    /// The description after one round of fitting to these scenes.
    fn fitted_to(&self, model: &Model, scenes: &[usize]) -> Result<Description> {
        moved(&self.gpu, &fitted_keys(&self.gpu), &model.best_moves(self.measured, scenes, REACH))
    }

    /// Makes one round.
    pub fn improve(&self) -> Result<Self> {
        let scenes: Vec<_> = (0..self.films.len()).collect();
        Self::new(self.fitted_to(&self.model()?, &scenes)?, self.films, self.measured)
    }

    /// Each scene's frame time, simulated after one round of fitting to the other scenes.
    pub fn leave_one_out(&self) -> Result<Vec<f64>> {
        let model = self.model()?;
        let without = |(scene, film): (usize, &Film)| {
            let others: Vec<_> = (0..self.films.len()).filter(|&other| other != scene).collect();
            Ok(film.predict(&self.fitted_to(&model, &others)?)?.time)
        };
        self.films.par_iter().enumerate().map(without).collect()
    }

    /// The fitted figures, as `--set` takes them.
    pub fn settings(&self) -> Result<String> {
        let setting = |key: &String| Ok(format!("{key}={}", value(&self.gpu, key)?));
        Ok(fitted_keys(&self.gpu).iter().map(setting).collect::<Result<Vec<_>>>()?.join(" "))
    }
}

fn value(gpu: &Description, key: &str) -> Result<f64> {
    gpu.get(key)
        .and_then(|text| text.parse().ok())
        .with_context(|| format!("`{key}` is not a number"))
}

/// Figures are kept to three digits, which is more than the measurements have.
fn moved(gpu: &Description, keys: &[String], moves: &[f64]) -> Result<Description> {
    let mut changed = gpu.clone();
    for (key, step) in keys.iter().zip(moves) {
        let rounded: f64 = format!("{:.2e}", value(gpu, key)? * step.exp()).parse()?;
        changed.set(key, &rounded.to_string())?;
    }
    changed.provenance.clone_from(&gpu.provenance);
    Ok(changed)
}

#[test]
fn a_moved_figure_is_rounded_and_stays_fitted() {
    let mut gpu = Description::preset("sgx540").unwrap();
    gpu.frame_overhead_us = 1000.0;
    let changed = moved(&gpu, &[OVERHEAD.to_owned()], &[0.1]).unwrap();
    assert_eq!((changed.frame_overhead_us, fitted_keys(&changed)), (1110.0, fitted_keys(&gpu)));
}

#[test]
fn the_search_finds_the_moves_that_made_the_measurements() {
    let exponents = vec![Some(vec![-1.0, -0.5, 0.0, 0.0]), None, Some(vec![0.0; 4])];
    let model = Model { times: vec![90.0, 40.0, 9.0, 1.0], overhead: 5.0, exponents };
    let truth = [0.3, -0.2, 0.0];
    let measured: Vec<_> = (0..4).map(|scene| model.predict(scene, &truth)).collect();
    let found = model.best_moves(&measured, &[0, 1, 2, 3], REACH);
    assert!(
        found.iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 0.01),
        "{found:?}"
    );
}
