//! Instances, divisors and restarts, both drawn and streamed.

use rand::Rng;
use tilepipe_pipe::Format::*;
use tilepipe_pipe::*;

use crate::harness::{Script, check_with_simulator};
use crate::shaders::{COLOR, PASS_ON, SAMPLING_VERTEX, STREAMED, STREAMING_VERTEX};
use crate::states::TOPOLOGIES;

/// Moves each instance by an attribute, and shows both ids.
const INSTANCED_VERTEX: &str = "VERT
    DCL IN[0..1]
    DCL SV[0], VERTEXID
    DCL SV[1], INSTANCEID
    DCL OUT[0], POSITION
    DCL OUT[1], GENERIC[0]
    DCL TEMP[0]
    IMM[0] FLT32 {0.2, 0.2, 0.0, 1.0}
    IMM[1] FLT32 {0.7, 0.7, 0.0, 0.0}
    MUL TEMP[0], IN[0], IMM[0]
    MAD OUT[0], IN[1], IMM[1], TEMP[0]
    I2F OUT[1].x, SV[0].xxxx
    I2F OUT[1].y, SV[1].xxxx
    MOV OUT[1].zw, IN[1]
    END";

/// Makes attribute 1 step through so many elements of noise, or through the draw's own vertices.
fn bind_instanced(script: &mut Script, elements: usize) {
    let noise: Vec<f32> = (0..4 * elements).map(|_| script.random.random()).collect();
    let buffer = Some(script.buffer(bytemuck::cast_slice(&noise))).filter(|_| !script.one_in(3));
    let (format, divisor) = (VertexFormat::floats(4), script.pick(&[0, 1, 1, 3, u32::MAX]));
    let array = Attribute::Array { buffer, offset: 16, stride: 16, format, divisor };
    script.bind(Binding::Attribute(1, array));
}

#[test]
fn instances_of_runs_of_every_topology() {
    check_with_simulator(8, |script| {
        script.targets([24, 24], 1, &[Rgba32f]);
        script.accumulate();
        script.program(INSTANCED_VERTEX, COLOR);
        script.attributes(None);
        script.context.begin_query(QueryId(0), QueryKind::Primitives, 0).unwrap();
        let vertices = script.vertices(256, 0.3);
        for topology in TOPOLOGIES {
            // Pieces end within an instance, and within a run.
            let (count, instances) =
                script.pick(&[(4, 500), (7, 0), (20, 90), (900, 3), (2500, 1)]);
            let kind = script.pick(&[IndexType::U8, IndexType::U16, IndexType::U32]);
            let rarity = script.pick(&[2, 6, 400]);
            let mut bytes = Vec::new();
            for _ in 1..count {
                let index =
                    if script.one_in(rarity) { !0 } else { script.random.random_range(0..255u32) };
                bytes.extend(&index.to_le_bytes()[..kind as usize]);
            }
            let stored = Indices::Buffer(kind, script.buffer(&[&[9], &bytes[..]].concat()), 1);
            let own = Indices::User(kind, &bytes);
            let indices = script.pick(&[Indices::From(3), stored, stored, own, own]);
            bind_instanced(script, 300);
            script.context.draw(&Draw {
                indices,
                user_vertices: bytemuck::cast_slice(&vertices),
                first_user_vertex: script.random.random_range(0..3),
                instances,
                restart: script.random.random_ratio(3, 4),
                ..Draw::new(topology, count)
            });
        }
        script.results.push(script.context.read_query(QueryId(0)).unwrap());
    });
}

#[test]
fn streamed_words_go_to_each_target_in_order() {
    check_with_simulator(8, |script| {
        script.program(STREAMING_VERTEX, STREAMED);
        let vertices = script.vertices(300, 1.0);
        for topology in TOPOLOGIES {
            script.attributes(None);
            bind_instanced(script, 40);
            script.set_constants();
            let (count, instances) = script.pick(&[(1, 1), (5, 0), (4, 700), (2400, 2)]);
            let user_vertices = bytemuck::cast_slice(&vertices);
            let draw = Draw {
                indices: Indices::From(2),
                user_vertices,
                instances,
                ..Draw::new(topology, count)
            };
            let corners = draw.primitives(&[]) as usize * topology.corners() as usize;
            let target = |&words: &u32| {
                let buffer = script.buffer(&vec![0xee; 4 * (corners * words as usize + 3)]);
                StreamTarget { buffer, offset: 8, words }
            };
            let layouts = [&[16][..], &[3, 1, 2, 9], &[5, 13]];
            let targets: Vec<_> = layouts[count as usize % 3].iter().map(target).collect();
            script.context.stream_out(&draw, &targets).unwrap();
        }
    });
}

#[test]
fn streams_keep_their_place_among_draws() {
    check_with_simulator(6, |script| {
        script.targets([40, 40], 1, &[Rgba8]);
        let picture = script.framebuffer;
        script.bind_sampler(picture.colors[0].unwrap());
        let sampling = SAMPLING_VERTEX.replace("GENERIC[0]", "GENERIC[0], RAW");
        let programs = [script.program(PASS_ON, COLOR), script.program(&sampling, STREAMED)];
        // The small one is copied when it is written, and the large one waited for.
        let count = script.pick(&[30, 600]);
        let vertices = script.vertices(count, 0.3);
        let buffer = script.buffer(bytemuck::cast_slice(&vertices));
        script.attributes(Some(buffer));
        for _ in 0..4 {
            script.bind(Binding::Program(programs[0]));
            script.context.draw(&Draw::new(Topology::Triangles, count as u32));
            // It samples what was just drawn, and overwrites vertices that it reads.
            script.bind(Binding::Program(programs[1]));
            let target = StreamTarget { buffer, offset: 64, words: 4 };
            script.context.stream_out(&Draw::new(Topology::Points, 27), &[target]).unwrap();
        }
    });
}

#[test]
fn a_runaway_stream_is_reported() {
    let endless = "VERT
        DCL IN[0]
        DCL OUT[0], POSITION
        DCL OUT[1], GENERIC[0], RAW
        BGNLOOP
        IF IN[0].xxxx
        BRK
        ENDIF
        ENDLOOP
        MOV OUT[1], IN[0]
        END";
    let mut script = Script::on_jit(2);
    let program = script.program(endless, STREAMED);
    let target = StreamTarget { buffer: script.buffer(&[0; 16]), offset: 0, words: 4 };
    script.context.stream_out(&Draw::new(Topology::Points, 1), &[target]).unwrap();
    assert_eq!(script.context.take_errors(), [Error::Runaway(program, ir::Stage::Vertex)]);
}
