//! Transform feedback objects. `draw/capture.rs` does the capturing.

use std::sync::Arc;

use tilepipe_pipe::{MAX_STREAM_TARGETS, Topology};

use crate::{
    Context,
    abi::{In, Out},
    buffer::IndexedBinding,
    error::{BAD_TARGET, Error, Result, invalid_enum, invalid_operation, unsigned},
    gl,
    names::Bindable,
    program::Executable,
    state::GlEnum,
};

const NOT_ACTIVE: Error = invalid_operation("transform feedback is not active");
pub(crate) const CAPTURING: Error =
    invalid_operation("transform feedback is active and not paused");

pub(crate) type TransformFeedbacks = Bindable<TransformFeedback>;

#[derive(Default)]
pub(crate) struct TransformFeedback {
    pub buffers: [IndexedBinding; MAX_STREAM_TARGETS],
    pub active: Option<Capture>,
}

/// What lasts from `glBeginTransformFeedback` to its end.
pub(crate) struct Capture {
    pub topology: Topology,
    /// The program's name, and what it was linked to.
    program: u32,
    executable: Arc<Executable>,
    /// Where the vertices go, and the words that each adds there. Deleting a buffer leaves this.
    pub targets: Vec<(IndexedBinding, u32)>,
    /// How many have been captured.
    pub vertices: usize,
    is_paused: bool,
}

impl TransformFeedback {
    pub fn is_paused(&self) -> bool {
        self.active.as_ref().is_some_and(|capture| capture.is_paused)
    }

    /// What draws add to, unless it is paused.
    #[inline]
    pub fn capture(&mut self) -> Option<&mut Capture> {
        self.active.as_mut().filter(|capture| !capture.is_paused)
    }
}

impl Context {
    /// Fails if the program may not be linked again yet.
    pub(crate) fn check_not_captured(&self, program: u32) -> Result {
        let mut captures = self.feedback.all().flat_map(|object| &object.active);
        invalid_operation("an active transform feedback object uses the program")
            .unless(captures.all(|capture| capture.program != program))
    }

    pub(crate) fn gen_transform_feedbacks(&mut self, count: i32, names: Out<u32>) -> Result {
        self.feedback.generate(count, names)
    }

    pub(crate) fn delete_transform_feedbacks(&mut self, count: i32, names: In<u32>) -> Result {
        let named = names.take(unsigned(count)?).filter(|&name| name != 0);
        invalid_operation("one of the objects is active").unless(
            named.filter_map(|name| self.feedback.get(name)).all(|it| it.active.is_none()),
        )?;
        self.feedback.delete(count, names)
    }

    pub(crate) fn is_transform_feedback(&mut self, name: u32) -> bool {
        self.feedback.exists(name)
    }

    pub(crate) fn bind_transform_feedback(&mut self, target: u32, name: u32) -> Result {
        BAD_TARGET.unless(target == gl::TRANSFORM_FEEDBACK)?;
        CAPTURING.unless(self.feedback.current.capture().is_none())?;
        self.feedback.bind(name)
    }

    pub(crate) fn begin_transform_feedback(&mut self, mode: u32) -> Result {
        invalid_enum("the mode is not GL_POINTS, GL_LINES or GL_TRIANGLES")
            .unless(matches!(mode, gl::POINTS | gl::LINES | gl::TRIANGLES))?;
        let object = &mut self.feedback.current;
        invalid_operation("transform feedback is already active")
            .unless(object.active.is_none())?;
        let program = self.program.as_ref().ok_or(invalid_operation("no program is in use"))?;
        let feedback = program.executable.feedback.as_ref();
        let feedback = feedback.ok_or(invalid_operation("the program captures no varyings"))?;
        let targets: Vec<_> = object.buffers.iter().cloned().zip(feedback.words.clone()).collect();
        invalid_operation("a binding point that the program writes to has no buffer")
            .unless(targets.iter().all(|(binding, _)| binding.buffer.is_some()))?;
        object.active = Some(Capture {
            topology: Topology::from_gl(mode)?,
            program: program.name,
            executable: program.executable.clone(),
            targets,
            vertices: 0,
            is_paused: false,
        });
        Ok(())
    }

    pub(crate) fn end_transform_feedback(&mut self) -> Result {
        self.feedback.current.active.take().map(drop).ok_or(NOT_ACTIVE)
    }

    pub(crate) fn pause_transform_feedback(&mut self) -> Result {
        let capture = self.feedback.current.active.as_mut().ok_or(NOT_ACTIVE)?;
        invalid_operation("transform feedback is already paused").unless(!capture.is_paused)?;
        capture.is_paused = true;
        Ok(())
    }

    pub(crate) fn resume_transform_feedback(&mut self) -> Result {
        let capture = self.feedback.current.active.as_mut().ok_or(NOT_ACTIVE)?;
        invalid_operation("transform feedback is not paused").unless(capture.is_paused)?;
        let in_use = self.program.as_ref().map(|program| &program.executable);
        invalid_operation("the program in use is not the one that transform feedback began with")
            .unless(in_use.is_some_and(|in_use| Arc::ptr_eq(in_use, &capture.executable)))?;
        capture.is_paused = false;
        Ok(())
    }
}
