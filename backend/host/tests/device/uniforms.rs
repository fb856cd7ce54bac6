//! Uniform buffers, and writes to them between draws.

use rand::Rng;
use tilepipe_pipe::Format::*;
use tilepipe_pipe::*;

use crate::harness::{Script, check_with_simulator};

const VERTEX: &str = "VERT
    DCL IN[0..1]
    DCL OUT[0], POSITION
    DCL OUT[1], GENERIC[0]
    DCL CONST[1][0..3]
    DCL CONST[24][0]
    MOV OUT[0], IN[0]
    MAD OUT[1], IN[1], CONST[1][3], CONST[24][0]
    END";

/// Reads more of the first block than the vertex shader does, and one register by an index.
const FRAGMENT: &str = "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    DCL CONST[1][0..5]
    DCL CONST[3][0..7]
    DCL TEMP[0]
    DCL ADDR[0]
    IMM[0] FLT32 {4.0, 0.0, 0.0, 0.0}
    MUL TEMP[0].x, IN[0].xxxx, IMM[0].xxxx
    ARL ADDR[0].x, TEMP[0].xxxx
    MUL TEMP[0], CONST[1][5], CONST[1][0]
    MAD OUT[0], IN[0], CONST[3][ADDR[0].x], TEMP[0]
    END";

fn floats(script: &mut Script, count: usize) -> Vec<u8> {
    (0..count).flat_map(|_| script.random.random::<f32>().to_le_bytes()).collect()
}

#[test]
fn each_draw_sees_the_bytes_of_its_moment() {
    check_with_simulator(10, |script| {
        script.targets([70, 30], 1, &[Rgba32f]);
        script.program(VERTEX, FRAGMENT);
        let buffers = [100, 9000].map(|count| {
            let bytes = floats(script, count);
            script.buffer(&bytes)
        });
        for _ in 0..60 {
            let (buffer, offset) = (script.pick(&buffers), 4 * script.random.random_range(0..40));
            match script.random.random_range(0..8) {
                0..=2 => {
                    let range =
                        BufferRange { buffer, offset, size: script.pick(&[10, 54, 96, 200]) };
                    let (slot, is_bound) = (script.pick(&[0, 2, 23]), !script.one_in(8));
                    script.bind(Binding::UniformBuffer(slot, is_bound.then_some(range)));
                }
                3 | 4 => {
                    let count = script.pick(&[1, 30]);
                    let bytes = floats(script, count);
                    script.context.write_buffer(buffer, offset, &bytes);
                }
                5 => {
                    let source = BufferRange { buffer: buffers[1], offset: 20, size: 64 };
                    script.context.copy_buffer(buffer, offset, source).unwrap();
                }
                _ => {}
            }
            let vertices = script.vertices(3, 0.4);
            script.draw(Topology::Triangles, &vertices);
        }
    });
}

#[test]
fn a_write_to_a_large_uniform_buffer_waits_for_no_draw() {
    let mut script = Script::on_jit(1);
    script.targets([8, 8], 1, &[Rgba8]);
    // Were it run, this shader would be reported.
    script.program(&VERTEX.replace("MOV OUT[0]", "BGNLOOP\nENDLOOP\nMOV OUT[0]"), FRAGMENT);
    let buffer = script.buffer(&[0; 1 << 20]);
    script.bind(Binding::UniformBuffer(0, Some(BufferRange { buffer, offset: 0, size: 1 << 20 })));
    script.triangles();
    script.context.write_buffer(buffer, 0, &[1; 64]);
    assert_eq!(script.context.take_errors(), []);
    script.context.finish();
    assert_eq!(script.context.take_errors().len(), 1);
}
