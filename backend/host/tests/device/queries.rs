//! Counts of samples, and timestamps.

use rand::Rng;
use tilepipe_pipe::Format::*;
use tilepipe_pipe::*;

use crate::harness::{Script, check_with_simulator};
use crate::shaders::{COLOR, FRAGMENT, PASS_ON};

#[test]
fn overlapping_queries_count_the_samples_that_pass() {
    check_with_simulator(30, |script| {
        let programs: Vec<_> = FRAGMENT.iter().map(|text| script.program(PASS_ON, text)).collect();
        for id in 0..6 {
            if id == 0 || script.one_in(3) {
                let formats = script.pick(&[&[Rgba8, Z24S8][..], &[Rgba8], &[Z16], &[]]);
                let samples = script.pick(&[1, 1, 4]);
                script.targets([67, 20], samples, formats);
            }
            let start = script.pick(&[0, 1000]);
            script.context.begin_query(QueryId(id), QueryKind::SamplesPassed, start).unwrap();
            for _ in 0..2 {
                match script.random.random_range(0..6) {
                    0 => script.bind_blend(),
                    1 => script.bind_rasterizer(),
                    2 => script.bind_tests(),
                    3 => script.clear(),
                    4 => script.results.push(script.context.read_query(QueryId(id)).unwrap()),
                    _ => {}
                }
                let program = script.pick(&programs);
                script.bind(Binding::Program(program));
                script.triangles();
            }
            if let Some(earlier) = id.checked_sub(1) {
                script.context.end_query(QueryId(earlier));
                script.triangles();
            }
        }
        for id in (0..6).map(QueryId) {
            script.results.push(script.context.read_query(id).unwrap());
            script.context.destroy_query(id);
        }
        script.triangles();
    });
}

#[test]
fn only_reading_a_query_waits() {
    let mut script = Script::on_jit(1);
    script.targets([8, 8], 1, &[Rgba8]);
    script.program(PASS_ON, COLOR);
    let whole = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|[x, y]| [[x, y, 0.0, 1.0]; 3]);
    let kinds = [QueryKind::Timestamp, QueryKind::SamplesPassed, QueryKind::Timestamp];
    for (id, kind) in (0..).map(QueryId).zip(kinds) {
        script.context.begin_query(id, kind, 0).unwrap();
        if kind == QueryKind::SamplesPassed {
            script.draw(Topology::Triangles, &whole);
        }
        script.context.end_query(id);
    }
    assert!(script.is_behind());
    // The second timestamp is of the time at which the draw is done, not of its call.
    const PAUSE: std::time::Duration = std::time::Duration::from_millis(5);
    std::thread::sleep(PAUSE);
    let [after, samples, before] =
        [2, 1, 0].map(|id| script.context.read_query(QueryId(id)).unwrap());
    assert_eq!(samples, 64);
    assert!(before > 0 && u128::from(after - before) >= PAUSE.as_nanos());
    assert!(!script.is_behind());
}

#[test]
fn a_timestamp_that_another_device_took_is_kept() {
    let mut context = Script::on_jit(2).context;
    context.begin_query(QueryId(0), QueryKind::Timestamp, 77).unwrap();
    context.end_query(QueryId(0));
    assert_eq!(context.read_query(QueryId(0)), Ok(77));
}
