//! The part of a draw that transform feedback captures: a job of its own, before the draw proper.

use smallvec::SmallVec;
use tilepipe_pipe::{Binding, Draw, MAX_STREAM_TARGETS, StreamTarget};

use super::{Geometry, Indices};
use crate::{
    device::Driver,
    error::{Error, Result, invalid_operation},
    program::Executable,
    transform_feedback::Capture,
};

const NO_ROOM: Error = invalid_operation("a transform feedback buffer has no room for the draw");

/// The whole primitives of a draw of points, lines or triangles, and their vertices.
fn extent(draw: &Draw<'_>) -> (u64, usize) {
    let primitives = draw.primitives(&[]);
    (primitives, primitives as usize * draw.topology.corners() as usize)
}

impl Capture {
    /// Fails for a kind of draw that cannot be captured.
    pub(super) fn admit(&self, geometry: &Geometry<'_>) -> Result {
        invalid_operation("transform feedback cannot capture a draw with indices")
            .unless(matches!(geometry.indices, Indices::From(_)))?;
        // Strips, fans and loops are OpenGL ES 3.2's rule, which programs rely on.
        invalid_operation("the primitives are not those that transform feedback began with")
            .unless(geometry.mode.corners() == self.topology.corners())
    }

    /// Appends a draw's vertices to the buffers, and returns how many primitives they make.
    pub(super) fn append(
        &mut self,
        driver: &mut Driver,
        executable: &Executable,
        draw: &Draw<'_>,
    ) -> Result<u64> {
        let (primitives, vertices) = extent(draw);
        let Some(feedback) = executable.feedback.as_ref().filter(|_| vertices > 0) else {
            return Ok(0);
        };
        let mut targets = SmallVec::<[StreamTarget; MAX_STREAM_TARGETS]>::new();
        for &(ref binding, words) in &self.targets {
            let (range, stride) = (binding.range()?.ok_or(NO_ROOM)?, 4 * words as usize);
            NO_ROOM.unless((self.vertices + vertices) * stride <= range.size)?;
            let offset = range.offset + self.vertices * stride;
            targets.push(StreamTarget { buffer: range.buffer, offset, words });
        }
        for buffer in self.targets.iter().flat_map(|(binding, _)| &binding.buffer) {
            buffer.lock().is_written_by_device = true;
        }
        driver.bind(Binding::Program(feedback.id));
        let outcome = driver.pipe.stream_out(draw, &targets);
        driver.bind(Binding::Program(executable.id));
        driver.accept(outcome, "the driver cannot capture the draw")?;
        driver.note_drawing();
        self.vertices += vertices;
        Ok(primitives)
    }
}
