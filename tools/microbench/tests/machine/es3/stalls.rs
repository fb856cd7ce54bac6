//! Queries and maps, and when they hold the program up.

use std::cell::Cell;

use tilepipe_client::{Buffer, Gl};
use tilepipe_gpu::stats::Counter::*;
use tilepipe_microbench::job::{self, VERTEX_ES3};

use super::scenes::{SHOW_POSITION, capture, capturing, counted};
use super::{PIXELS, UNCACHED, counters, film};
use crate::{assert_near, gpu};

fn layer(gl: &Gl) {
    job::program_es3(gl, VERTEX_ES3, SHOW_POSITION);
    job::cover(gl, 0.0);
}

#[test]
fn a_query_ends_its_pass_only_if_it_is_read() {
    let [unread, read] = [false, true].map(|is_read| {
        counters(UNCACHED, |gl| {
            let query = counted(gl, || layer(gl));
            assert!(!is_read || gl.query_result(query) == 1);
            layer(gl);
        })
    });
    // Each of the 16 tiles writes its count.
    assert_eq!(
        [Passes, QueryStalls, ReadColor, WriteQueries].map(|at| unread[at]),
        [1, 0, 0, 16 * 64]
    );
    assert_eq!([Passes, QueryStalls, ReadColor].map(|at| read[at]), [2, 1, 4 * PIXELS]);
    assert!(read[QueryStallCycles] >= 4 * PIXELS / 16 && read[QueryStallCycles] < read[Cycles]);
}

#[test]
fn a_query_of_the_last_frame_costs_the_overlap_and_an_older_one_nothing() {
    let [last, older] = [1, 2].map(|age| {
        let mut frames = film("", |gl| {
            let mut queries = Vec::new();
            for frame in 0..4usize {
                frame.checked_sub(age).map(|earlier| gl.query_result(queries[earlier]));
                job::clear(gl);
                queries.push(counted(gl, || layer(gl)));
                gl.swap();
            }
        });
        frames.remove(3).counters
    });
    assert_eq!([last[QueryStalls], last[OverlapCycles]], [1, 0]);
    assert!(older[QueryStalls] == 0 && older[OverlapCycles] > 0 && older[Cycles] < last[Cycles]);
}

#[test]
fn a_map_waits_only_for_a_buffer_that_the_gpu_writes() {
    let [uploaded, captured] = [false, true].map(|is_captured| {
        counters("", |gl| {
            layer(gl);
            capturing(gl);
            let buffer = capture(gl, 3);
            if is_captured {
                gl.bind_buffer(Buffer::Vertices, buffer);
            }
            (0..2).for_each(|_| _ = gl.read_buffer(Buffer::Vertices, 0, 48).unwrap());
            layer(gl);
        })
    });
    assert_eq!([Passes, BufferStalls, BufferStallCycles].map(|at| uploaded[at]), [1, 0, 0]);
    assert_eq!([captured[Passes], captured[BufferStalls]], [2, 1]);
    assert!(captured[BufferStallCycles] >= 4 * PIXELS / 16);
}

#[test]
fn a_copy_between_buffers_moves_its_bytes_once_each_way() {
    let frame = counters(UNCACHED, |gl| {
        job::vertices(gl, &[[1.0; 4]; 1024], 1);
        job::table(gl, Buffer::Uniforms, &[[0.0; 4]; 1024]);
        gl.copy_buffer_sub_data(glow::ARRAY_BUFFER, glow::UNIFORM_BUFFER, 0, 4096, 8192);
        layer(gl);
    });
    assert_eq!(
        [Passes, Transfers, ReadCopies, WriteCopies].map(|at| frame[at]),
        [1, 1, 8192, 8192]
    );
}

#[test]
fn a_timer_gives_simulated_time_and_leaves_a_frame_one_pass() {
    for settings in ["", "architecture=Imr", "clock_mhz=100"] {
        let elapsed = Cell::new(0);
        let frames = film(settings, |gl| {
            for _ in 0..3 {
                let query = gl.new_query().unwrap();
                job::clear(gl);
                gl.begin_query(glow::TIME_ELAPSED, query);
                gl.enable(glow::BLEND);
                (0..8).for_each(|_| layer(gl));
                gl.end_query(glow::TIME_ELAPSED);
                gl.swap();
                elapsed.set(gl.query_result(query));
            }
        });
        let frame = &frames[2].counters;
        assert_eq!([frame[Passes], frame[WriteDepth]], [1, 0]);
        let nanoseconds = 1e3 * frame[Cycles] as f64 / gpu(settings).clock_mhz;
        assert_near(elapsed.get().into(), nanoseconds, 10.0);
    }
}
