//! Transform feedback, as the state tracker asks for it: a job with a program of its own.

use tilepipe_capture::{Call, DrawCall, IndexSource};
use tilepipe_gles::pipe_program;
use tilepipe_glsl::Linked;
use tilepipe_pipe::{
    Attribute, Binding, BufferId, BufferRange, ProgramId, StreamTarget, VertexFormat,
};

use super::{PROGRAM, Scene};
use crate::dice::Dice;
use crate::program::ATTRIBUTES;

const FEEDBACK: ProgramId = ProgramId(1);

impl Scene {
    pub(super) fn create_feedback_program(&mut self, linked: &Linked) {
        let Some(feedback) = &linked.feedback else { return };
        let mut second = linked.clone();
        (second.vertex, second.fragment) = (feedback.vertex.clone(), feedback.fragment.clone());
        second.unoptimized_vertex = feedback.unoptimized_vertex.clone();
        second.unoptimized_fragment = feedback.fragment.clone();
        self.calls.push(Call::CreateProgram { id: FEEDBACK, program: pipe_program(&second) });
    }

    /// Captures the vertices of `draw`. Sometimes it then takes an attribute from what was captured.
    pub(super) fn stream_out(&mut self, dice: &mut Dice, draw: &DrawCall, linked: &Linked) {
        let Some(feedback) = &linked.feedback else { return };
        let draw = DrawCall { indices: IndexSource::From(0), restart: false, ..draw.clone() };
        let target = |&words: &u32| {
            let offset = dice.pick(&[0, 0, 4, 64]);
            let target = StreamTarget { buffer: BufferId(0), offset, words };
            // One word more shows a write past the end.
            let size = offset + draw.streamed_bytes(&target).expect("a draw is small") + 4;
            let buffer = self.create_buffer(&vec![0x3f; size]);
            self.captures.push(BufferRange { buffer, offset: 0, size });
            StreamTarget { buffer, ..target }
        };
        let targets: Vec<_> = feedback.words.iter().map(target).collect();
        let (StreamTarget { buffer, offset, words }, last) =
            (targets[0], ATTRIBUTES.len() as u8 - 1);
        self.calls.extend([
            Call::Bind(Binding::Program(FEEDBACK)),
            Call::StreamOut { draw, targets },
            Call::Bind(Binding::Program(PROGRAM)),
        ]);
        if dice.one_in(3) {
            let (buffer, offset, format) = (Some(buffer), offset as u32, VertexFormat::floats(4));
            let array = Attribute::Array { buffer, offset, stride: 4 * words, format, divisor: 0 };
            self.calls.push(Call::Bind(Binding::Attribute(last, array)));
        }
    }
}
