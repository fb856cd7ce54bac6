//! Transform feedback, and what waits for it.

use tilepipe_client::{Buffer, Gl};
use tilepipe_gpu::stats::Counter::*;
use tilepipe_microbench::job::{self, VERTEX_ES3};

use super::counters;
use super::scenes::{self, capture, capturing, fetch_from};
use crate::assert_near;

const COUNT: usize = 3 * 2048;

/// Captures triangles that are out of view.
fn job(gl: &Gl, count: usize) -> glow::Buffer {
    capturing(gl);
    job::vertices(gl, &vec![[0.0, 0.0, 2.0, 1.0]; 2 * COUNT], 1);
    capture(gl, count)
}

#[test]
fn it_shades_each_corner_and_writes_each_line_once() {
    for architecture in ["Tbdr", "Imr"] {
        let frame = counters(&format!("architecture={architecture}"), |gl| {
            job(gl, COUNT);
        });
        let counts =
            [FeedbackJobs, FeedbackVertices, VerticesShaded, FeedbackBytes, PrimitivesAssembled];
        assert_eq!(counts.map(|at| frame[at] as usize), [1, COUNT, COUNT, 16 * COUNT, 0]);
        assert_eq!([frame[Passes], frame[FeedbackBarriers]], [1, 0]);
    }
    // What the processor reads must first leave the L2 cache.
    let frame = counters("", |gl| {
        gl.bind_buffer(Buffer::Vertices, job(gl, COUNT));
        gl.read_buffer(Buffer::Vertices, 0, 16 * COUNT as i32).unwrap();
    });
    assert_eq!([frame[WriteFeedback], frame[ReadBack]], [16 * COUNT as u64; 2]);
}

#[test]
fn its_writes_go_at_the_rate_of_the_engine() {
    let [short, long] = [COUNT, 2 * COUNT].map(|count| {
        let frame = counters("dma.bytes_per_cycle=2", |gl| _ = job(gl, count));
        frame[Cycles] - frame[HostBusy]
    });
    assert_near(long - short, (16 * COUNT / 2) as f64, 5.0);
}

#[test]
fn a_draw_of_what_its_own_pass_captured_waits_and_finds_it_in_the_l2_cache() {
    let [other, same] = [false, true].map(|is_same| {
        counters("", |gl| {
            let captured = job(gl, COUNT);
            if is_same {
                fetch_from(gl, captured);
            }
            (0..2).for_each(|_| gl.draw_arrays(glow::TRIANGLES, 0, COUNT as i32));
        })
    });
    assert_eq!([other[FeedbackBarriers], same[FeedbackBarriers], same[Passes]], [0, 1, 1]);
    assert_eq!(same[ReadVertices], 16 * COUNT as u64);
    assert!(same[Cycles] > other[Cycles]);
}

#[test]
fn feedback_into_what_fragments_have_yet_to_read_ends_their_pass() {
    let frame = counters("", |gl| {
        job::program_es3(gl, VERTEX_ES3, scenes::LOOK_UP);
        let table = job::table(gl, Buffer::Uniforms, &[[0.5; 4]; 1024]);
        job::cover(gl, 0.0);
        gl.bind_buffer_at(Buffer::Uniforms, 0, gl.new_buffer(Buffer::Uniforms).unwrap());
        capturing(gl);
        gl.bind_buffer_at(Buffer::Feedback, 0, table);
        gl.begin_transform_feedback(glow::TRIANGLES);
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        gl.end_transform_feedback();
    });
    // The first draw, the feedback alone, and the second draw.
    assert_eq!(frame[Passes], 3);
}
