//! Uniform buffers, and instances.

use tilepipe_client::{Buffer, Gl};
use tilepipe_gpu::stats::Counter::{self, *};
use tilepipe_microbench::job::{self, VERTEX_ES3};

use super::counters;
use super::scenes::{LOOK_UP, SHOW_POSITION};

const FIRST: &str = "in vec4 at; out vec4 color; uniform Table { vec4 table[16]; };
    void main() { color = table[int(at.x * 0.1)]; }";

#[test]
fn each_core_misses_once_on_a_line_that_all_lanes_read() {
    let frame = counters("", |gl| {
        job::program_es3(gl, VERTEX_ES3, FIRST);
        job::table(gl, Buffer::Uniforms, &[[0.5; 4]; 16]);
        job::cover(gl, 0.0);
    });
    assert_eq!([frame[UniformCacheMisses], frame[ReadUniforms]], [4, 64]);
    assert_eq!(frame[UniformCacheHits] + 4, frame[FragmentWarps]);
}

#[test]
fn a_table_that_overflows_the_cache_makes_the_cores_wait() {
    let [small, large] = [1, 32].map(|kib| {
        counters(&format!("uniform_cache.kib={kib}"), |gl| {
            job::program_es3(gl, VERTEX_ES3, LOOK_UP);
            job::table(gl, Buffer::Uniforms, &[[0.5; 4]; 1024]);
            job::cover(gl, 0.0);
        })
    });
    // The L2 cache holds its 256 lines either way.
    assert_eq!([small[ReadUniforms], large[ReadUniforms]], [16 << 10; 2]);
    assert!(large[UniformCacheMisses] <= 4 * 256 && small[UniformCacheMisses] > 16 * 256);
    assert!(small[Cycles] > 2 * large[Cycles]);
    assert_eq!(Counter::group("core_cycles").max_by_key(|&cause| small[cause]), Some(UniformWait));
}

#[test]
fn a_buffer_that_is_overwritten_between_draws_is_read_at_new_addresses() {
    let scene = |gl: &Gl, draws: i32| {
        job::program_es3(gl, VERTEX_ES3, FIRST);
        job::table(gl, Buffer::Uniforms, &[[0.5; 4]; 16]);
        job::cover(gl, 0.0);
        gl.enable(glow::SCISSOR_TEST);
        for draw in 1..draws {
            gl.write_buffer(Buffer::Uniforms, 0, &[draw as f32; 4]);
            gl.scissor(8 * draw, 0, 8, 8);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
        }
    };
    let [one, ten] = [1, 10].map(|draws| counters("", |gl| scene(gl, draws)));
    assert_eq!([ten[Passes], ten[ReadUniforms]], [1, 10 * 64]);
    assert_eq!(ten[WriteUploads] - one[WriteUploads], 9 * 256);
}

#[test]
fn small_instances_share_warps_but_no_vertices() {
    let frame = counters("", |gl| {
        job::program_es3(gl, VERTEX_ES3, SHOW_POSITION);
        job::vertices(gl, &[[0.0, 0.0, 2.0, 1.0]; 4], 1);
        gl.new_buffer(Buffer::Indices).unwrap();
        gl.fill_buffer(Buffer::Indices, &[0u8, 1, 2, 255, 1, 2, 3, 0, 255, 3], glow::STATIC_DRAW);
        gl.enable(glow::PRIMITIVE_RESTART_FIXED_INDEX);
        gl.draw_indexed_instanced(glow::TRIANGLE_STRIP, 10, glow::UNSIGNED_BYTE, 80);
    });
    assert_eq!(
        [PrimitivesAssembled, VerticesShaded, VertexWarps].map(|at| frame[at]),
        [240, 320, 10]
    );
}
