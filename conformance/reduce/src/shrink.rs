//! The order in which things are taken away.

use std::ops::Range;
use std::rc::Rc;

use tilepipe_glsl::Scalar;
use tilepipe_pipe::Rect;

use crate::commands::elements;
use crate::glsl;
use crate::test_file::{Step, TestFile};

/// Whether a candidate still shows the difference.
type Keep<'a> = dyn FnMut(&TestFile) -> bool + 'a;

/// Makes a change if the difference survives it.
fn attempt(test: &mut TestFile, keep: &mut Keep<'_>, change: impl FnOnce(&mut TestFile)) -> bool {
    let mut candidate = test.clone();
    change(&mut candidate);
    keep(&candidate).then(|| *test = candidate).is_some()
}

/// Offers `remove` runs of `count` items, long runs first, and from the end, so that the positions
/// of the earlier ones hold. Says whether it took any.
pub fn remove_runs(mut count: usize, mut remove: impl FnMut(Range<usize>) -> bool) -> bool {
    let (before, mut length) = (count, count);
    while length > 0 {
        let mut end = count;
        while end > 0 {
            let run = end.saturating_sub(length)..end;
            end = run.start;
            count -= if remove(run.clone()) { run.len() } else { 0 };
        }
        length = if length > 1 { length.div_ceil(2).min(count) } else { 0 };
    }
    count < before
}

/// With an error in a colour's last bits made large enough to see in every pixel that has one.
pub fn amplified(test: &TestFile) -> TestFile {
    let mut amplified = test.clone();
    let mut names = vec!["gl_FragColor".to_owned()];
    if test.sources[1].is_es3() {
        let outputs = test.link().map(|linked| linked.outputs).unwrap_or_default();
        let floats = outputs.iter().filter(|output| output.ty.scalar == Scalar::Float);
        names = floats.flat_map(|output| elements(&output.name, output.array_len)).collect();
    }
    for name in names {
        amplified.sources[1].append_to_main(&format!("{name} = fract({name} * 65537.3);"));
    }
    amplified
}

pub fn run(test: &mut TestFile, keep: &mut Keep<'_>) {
    // Small windows and textures make each later attempt cheap.
    [32, 128].into_iter().any(|side| crop(test, keep, side));
    let louder = amplified(test);
    attempt(test, keep, |test| *test = louder);
    loop {
        let mut shrunk =
            drop_steps(test, keep, |step| matches!(step, Step::Draw(..) | Step::Texture(_)));
        shrunk |= drop_primitives(test, keep);
        shrunk |= halve_textures(test, keep);
        shrunk |= drop_steps(test, keep, |_| true);
        for stage in [1, 0] {
            let mut source = test.sources[stage].clone();
            shrunk |= glsl::shrink(&mut source, &mut |source| {
                attempt(test, keep, |test| test.sources[stage] = source.clone())
            });
        }
        if !shrunk {
            return;
        }
    }
}

fn crop(test: &mut TestFile, keep: &mut Keep<'_>, side: u32) -> bool {
    // Quads start on even coordinates.
    let [x, y] = test.pixel.map(|along| along.saturating_sub(side / 2) & !1);
    attempt(test, keep, |test| {
        test.window = test.window.intersect(Rect { x, y, width: side, height: side })
    })
}

fn drop_steps(test: &mut TestFile, keep: &mut Keep<'_>, which: fn(&Step) -> bool) -> bool {
    remove_runs(test.steps.iter().filter(|step| which(step)).count(), |run| {
        let mut numbers = 0..;
        attempt(test, keep, |test| {
            test.steps
                .retain(|step| !which(step) || numbers.next().is_none_or(|n| !run.contains(&n)))
        })
    })
}

fn drop_primitives(test: &mut TestFile, keep: &mut Keep<'_>) -> bool {
    (0..test.steps.len()).fold(false, |shrunk, at| {
        let Step::Draw(_, primitives) = &test.steps[at] else { return shrunk };
        let count = primitives.len();
        let remove = |run: Range<usize>| {
            attempt(test, keep, |test| {
                if let Step::Draw(_, primitives) = &mut test.steps[at] {
                    primitives.drain(run);
                }
            })
        };
        remove_runs(count, remove) || shrunk
    })
}

fn halve_textures(test: &mut TestFile, keep: &mut Keep<'_>) -> bool {
    let mut shrunk = false;
    for at in 0..test.steps.len() {
        let Step::Texture(texture) = &test.steps[at] else { continue };
        let smaller: Vec<_> =
            std::iter::successors(texture.halved(), |texture| texture.halved()).collect();
        let mut smallest_first = smaller.into_iter().rev().map(Rc::new);
        shrunk |= smallest_first
            .any(|texture| attempt(test, keep, |test| test.steps[at] = Step::Texture(texture)));
    }
    shrunk
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_needed_stays_after_few_attempts() {
        let (mut items, mut attempts) = ((0..1000).collect::<Vec<_>>(), 0);
        let needed = [17, 18, 640];
        assert!(remove_runs(items.len(), |run| {
            attempts += 1;
            let harmless = !items[run.clone()].iter().any(|item| needed.contains(item));
            harmless.then(|| items.drain(run)).is_some()
        }));
        assert_eq!(items, needed);
        assert!(attempts < 60, "{attempts}");
    }
}
