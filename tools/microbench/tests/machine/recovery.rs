//! The microbenchmarks find the figures of the description.

use crate::gpu;

fn recover(settings: &str) {
    let findings = tilepipe_microbench::measure(&gpu(settings));
    let table: Vec<_> = findings.iter().map(ToString::to_string).collect();
    assert!(findings.iter().all(|finding| finding.error() <= 0.05), "\n{}", table.join("\n"));
}

#[test]
fn of_the_default() {
    recover("");
}

#[test]
fn of_the_immediate_twin() {
    recover("architecture=Imr color_cache.kib=8 l2.kib=64");
}

#[test]
fn of_a_gpu_that_differs_in_each() {
    recover(
        "architecture=Tbr cores=3 core.alu_width=1 core.alu_lanes=8 core.warp_size=16 \
         core.scheduler=RoundRobin texture.units=1 texture.samples_per_cycle=1.5 \
         texture.latency=50 tiler.triangles_per_cycle=0.2 dram.bytes_per_cycle=5 dram.latency=200 \
         texture_cache.kib=4 texture_cache.ways=8 vertex_cache.kib=16 parameter_cache.kib=16 \
         l2.kib=64 l2.latency=35",
    );
}
