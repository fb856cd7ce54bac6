//! The program that computes what transform feedback captures.

use tilepipe_glsl::{FeedbackMode, LinkOptions, Linked, Options, Stage, compile, link};
use tilepipe_ir::{Interpreter, Semantic};

use crate::run::World;

crate::trials!(words_follow_one_another, a_sampler_that_only_feedback_reads_is_active);

fn capture(vertex: &str, names: &[&str], mode: FeedbackMode) -> Linked {
    let [vertex, fragment] =
        [(vertex, Stage::Vertex), ("void main() {}", Stage::Fragment)].map(|(code, stage)| {
            compile(&format!("#version 300 es\n{code}"), stage, &Options::default()).unwrap()
        });
    let mut options = LinkOptions::default();
    options.feedback_varyings = names.iter().map(|&name| name.to_owned()).collect();
    options.feedback_mode = mode;
    link(&[&vertex, &fragment], &options).unwrap()
}

fn words_follow_one_another() {
    let vertex = "flat out ivec3 ids; out mat2 turns[2]; out float unwritten;
        void main() {
            ids = ivec3(gl_VertexID, gl_InstanceID, -1);
            turns[1] = mat2(1, 2, 3, 4);
            gl_PointSize = 5.0;
        }";
    let names = ["ids", "turns[1]", "unwritten", "gl_PointSize"];
    let floats = [1.0, 2.0, 3.0, 4.0, 0.0, 5.0].map(f32::to_bits);
    for (mode, words) in
        [(FeedbackMode::Interleaved, &[9][..]), (FeedbackMode::Separate, &[3, 4, 1, 1])]
    {
        let feedback = capture(vertex, &names, mode).feedback.unwrap();
        assert_eq!(feedback.words, words);
        let mut interpreter = Interpreter::new(&feedback.vertex);
        (interpreter.vertex_ids, interpreter.instance_id) = ([7; 4], 8);
        interpreter.run(1, &[], &mut World::default()).unwrap();
        let register = |slot: u16| {
            let is_slot = |port: &tilepipe_ir::Port| port.semantic == Semantic::Generic(slot);
            assert!(feedback.fragment.inputs.iter().any(is_slot));
            interpreter.outputs[feedback.vertex.outputs.iter().position(is_slot).unwrap()][0]
        };
        let written: Vec<_> = (0..3).flat_map(register).take(9).collect();
        assert_eq!(written, [&[7, 8, u32::MAX][..], &floats].concat());
    }
}

fn a_sampler_that_only_feedback_reads_is_active() {
    let vertex = "uniform sampler2D flat2D; uniform samplerCube cube; out vec4 color;
        void main() { gl_Position = texture(flat2D, vec2(0)); color = texture(cube, vec3(1)); }";
    let active = |names| capture(vertex, names, FeedbackMode::Interleaved).uniforms.len();
    assert_eq!([active(&[]), active(&["color"])], [1, 2]);
}
