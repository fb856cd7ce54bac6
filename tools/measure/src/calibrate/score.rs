//! How good a set of predictions is.

/// The mean of `|predicted - measured| / measured`.
pub fn mean_error(predicted: &[f64], measured: &[f64]) -> f64 {
    let errors = predicted.iter().zip(measured).map(|(guess, truth)| (guess / truth - 1.0).abs());
    errors.sum::<f64>() / measured.len() as f64
}

/// The least mean error of one time for every scene, which is always one of the measured times.
pub fn constant_guess_error(measured: &[f64]) -> f64 {
    let error = |&guess: &f64| mean_error(&vec![guess; measured.len()], measured);
    measured.iter().map(error).fold(f64::INFINITY, f64::min)
}

/// Each value's rank, counted from the middle; ties share theirs.
fn ranks(values: &[f64]) -> Vec<f64> {
    let rank =
        |value| values.iter().map(|other| f64::from(f64::total_cmp(value, other) as i8)).sum();
    values.iter().map(rank).collect()
}

/// Spearman's.
pub fn rank_correlation(first: &[f64], second: &[f64]) -> f64 {
    let (first, second) = (ranks(first), ranks(second));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&first, &second) / (dot(&first, &first) * dot(&second, &second)).sqrt()
}

#[test]
fn scores_of_worked_examples() {
    assert_eq!(mean_error(&[1.5, 3.0], &[1.0, 4.0]), 0.375);
    assert_eq!(constant_guess_error(&[1.0, 2.0]), 0.25);
    assert_eq!(rank_correlation(&[1.0, 2.0, 3.0, 4.0], &[1.0, 30.0, 20.0, 40.0]), 0.8);
    let with_a_tie = rank_correlation(&[1.0, 1.0, 2.0], &[1.0, 2.0, 3.0]);
    assert!((with_a_tie - 0.75f64.sqrt()).abs() < 1e-12);
}
