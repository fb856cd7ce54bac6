//! Occlusion and timer queries.

use std::sync::Arc;

use tilepipe_capture::Call;
use tilepipe_gles::{Context, Version};

use crate::{client::*, devices, heap, journal::Journal};

const OCCLUSION: u32 = gl::ANY_SAMPLES_PASSED;

fn result(query: u32, name: u32) -> u64 {
    let mut value = [0];
    glGetQueryObjectui64vEXT(query, name, output(&mut value));
    value[0]
}

/// A new query of what `work` does.
fn measure(target: u32, work: impl FnOnce()) -> u32 {
    let query = generate(glGenQueries);
    glBeginQuery(target, query);
    work();
    glEndQuery(target);
    query
}

#[test]
fn occlusion_says_whether_a_draw_has_passed_the_tests() {
    let _client = Client::es3();
    use_fragment(FLAT);
    glEnable(gl::DEPTH_TEST);
    let queries = [
        measure(OCCLUSION, || glClear(gl::DEPTH_BUFFER_BIT)),
        measure(OCCLUSION, draw_quad),
        measure(gl::ANY_SAMPLES_PASSED_CONSERVATIVE, draw_quad),
    ];
    glDisable(gl::DEPTH_TEST);
    draw_quad();
    assert_eq!(queries.map(|query| result(query, gl::QUERY_RESULT)), [0, 1, 0]);
}

#[test]
fn occlusion_counts_no_other_contexts_draws() {
    let client = Client::es3();
    use_fragment(FLAT);
    let draw_elsewhere = || {
        let other = Context::with_version(&client.device, &Arc::default(), false, Version::Es3);
        let own = replace_current(other.ok());
        use_fragment(FLAT);
        draw_into(new_texture(2, CLEAR));
        glViewport(0, 0, 2, 2);
        assert_eq!(result(measure(OCCLUSION, draw_quad), gl::QUERY_RESULT), 1);
        draw_quad();
        replace_current(own);
    };
    for (count, expected) in [(2, 0), (4, 1)] {
        let query = measure(OCCLUSION, || {
            glDrawArrays(gl::TRIANGLE_STRIP, 0, 2);
            draw_elsewhere();
            glDrawArrays(gl::TRIANGLE_STRIP, 0, count);
        });
        assert_eq!(result(query, gl::QUERY_RESULT), expected);
    }
}

#[test]
fn only_asking_for_a_result_waits_and_the_driver_gets_all_its_queries_back() {
    let (journal, client) = Journal::es3_client();
    let count = |is_it: fn(&Call) -> bool| journal.peek().iter().filter(|call| is_it(call)).count();
    use_fragment(FLAT);
    let [earlier, later] = [(); 2].map(|()| measure(OCCLUSION, draw_quad));
    result(later, gl::QUERY_RESULT_AVAILABLE);
    assert_eq!(count(|call| matches!(call, Call::ReadQuery { .. } | Call::Finish)), 0);
    assert_eq!([(); 2].map(|()| result(later, gl::QUERY_RESULT)), [1; 2]);
    assert_eq!(result(earlier, gl::QUERY_RESULT_AVAILABLE), 1);
    assert_eq!(count(|call| matches!(call, Call::ReadQuery { .. } | Call::Finish)), 1);

    let deleted = generate(glGenQueries);
    glBeginQuery(OCCLUSION, deleted);
    draw_quad();
    glDeleteQueries(1, input(&[deleted]));
    glEndQuery(OCCLUSION);
    glBeginQuery(OCCLUSION, later);
    draw_quad();
    drop(client);
    assert_eq!(count(|call| matches!(call, Call::BeginQuery { .. })), 4);
    assert_eq!(count(|call| matches!(call, Call::DestroyQuery { .. })), 4);
}

#[test]
fn a_result_comes_to_a_program_that_keeps_asking() {
    let _heap = heap::share();
    for screen in devices::both() {
        let _client = Client::es3_on(&*screen);
        use_fragment(FLAT);
        let query = measure(OCCLUSION, draw_quad);
        while result(query, gl::QUERY_RESULT_AVAILABLE) == 0 {
            std::thread::yield_now();
        }
        assert_eq!(result(query, gl::QUERY_RESULT), 1);
    }
}

#[test]
fn simulated_time_grows_with_the_work_and_lies_between_its_timestamps() {
    let _heap = heap::share();
    let [_, simulator] = devices::both();
    let _client = Client::es3_on(&*simulator);
    use_fragment(FLAT);
    glEnable(gl::BLEND);
    glBlendFunc(gl::ONE, gl::ONE);
    let [start, end] = [(); 2].map(|()| generate(glGenQueries));
    glQueryCounterEXT(start, gl::TIMESTAMP_EXT);
    let spans = [1, 100]
        .map(|draws| measure(gl::TIME_ELAPSED_EXT, || (0..draws).for_each(|_| draw_quad())));
    glQueryCounterEXT(end, gl::TIMESTAMP_EXT);
    let [short, long, start, end] =
        [spans[0], spans[1], start, end].map(|query| result(query, gl::QUERY_RESULT));
    assert!(0 < short && short < long && short + long <= end - start, "{short} {long}");
    assert!(integer(gl::TIMESTAMP_EXT) as u64 >= end);
    assert_eq!(integer(gl::GPU_DISJOINT_EXT), 0);
}
