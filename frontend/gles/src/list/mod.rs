//! Display lists.
//!
//! While a list is compiled, most C functions hand a generated [`Command`] to
//! [`Context::compile_command`] instead of calling their method; `build/dispatch.rs` says which. Vertices
//! go to the [`Recorder`], which merges them into meshes.

mod call;
mod copy;
mod draws;
mod mesh;
mod names;
mod recorder;

use call::{List, Step};
pub(crate) use copy::is_proxy;
pub(crate) use names::DisplayLists;
use recorder::Recorder;

use crate::{
    Context,
    abi::{Copied, entry::Command},
    error::{
        Error, Result, invalid_enum, invalid_operation, invalid_value, out_of_memory, unsigned,
    },
    gl,
    query::Value,
};

/// `GL_MAX_LIST_NESTING`.
const MAX_LIST_NESTING: u32 = 64;

const MAX_LIST_BYTES: usize = 1 << 30;
const TOO_LARGE: Error = out_of_memory("the list takes more than 1 GiB, or more than is left");

pub(crate) const NOT_IN_LIST: Error =
    invalid_operation("the command is not allowed while a list is compiled");
const NO_LIST_0: Error = invalid_value("a list's name is not 0");

#[derive(Default)]
pub(crate) struct ListState {
    /// `GL_LIST_BASE`.
    pub base: u32,
    /// The list that is being compiled. It is set aside while a command runs.
    pub recorder: Option<Box<Recorder>>,
}

impl ListState {
    #[inline]
    pub fn is_compiling(&self) -> bool {
        self.recorder.is_some()
    }

    /// Whether commands that lists hold take effect now.
    #[inline]
    pub fn executes(&self) -> bool {
        self.recorder.as_ref().is_none_or(|recorder| recorder.executes)
    }
}

impl Context {
    pub(crate) fn gen_lists(&mut self, count: i32) -> Result<u32> {
        Ok(match unsigned(count)? {
            0 => 0,
            count => self.shared.lists.lock().reserve(count).unwrap_or(0),
        })
    }

    pub(crate) fn delete_lists(&mut self, first: u32, count: i32) -> Result {
        unsigned(count).map(|count| self.shared.lists.lock().delete(first, count))
    }

    pub(crate) fn is_list(&mut self, name: u32) -> bool {
        self.shared.lists.lock().exists(name)
    }

    pub(crate) fn list_base(&mut self, base: u32) {
        self.lists.base = base;
    }

    pub(crate) fn new_list(&mut self, name: u32, mode: u32) -> Result {
        NO_LIST_0.unless(name != 0)?;
        invalid_enum("unknown list mode")
            .unless(matches!(mode, gl::COMPILE | gl::COMPILE_AND_EXECUTE))?;
        NOT_IN_LIST.unless(!self.lists.is_compiling())?;
        self.lists.recorder = Some(Recorder::new(name, mode == gl::COMPILE_AND_EXECUTE).into());
        Ok(())
    }

    pub(crate) fn end_list(&mut self) -> Result {
        let recorder = self.lists.recorder.take();
        self.define_list(*recorder.ok_or(invalid_operation("there is no glNewList"))?)
    }

    fn define_list(&mut self, recorder: Recorder) -> Result {
        let name = recorder.name;
        recorder.finish().map(|list| self.shared.lists.lock().define(name, list))
    }

    /// Makes a list of one `glBitmap`, for `glXUseXFont`.
    ///
    /// `bits` has the bottom row first. Each row starts a byte, and goes from its highest bit.
    pub fn define_bitmap_list(
        &mut self,
        list: u32,
        [width, height]: [u32; 2],
        [left, bottom]: [f32; 2],
        [right, up]: [f32; 2],
        bits: &[u8],
    ) -> Result {
        NO_LIST_0.unless(list != 0)?;
        NOT_IN_LIST.unless(!self.lists.is_compiling())?;
        invalid_value("the bitmap lacks some of its rows")
            .unless(bits.len() >= width.div_ceil(8) as usize * height as usize)?;
        let (width, height, bits) = (unsigned(width)?, unsigned(height)?, Copied::new(bits.into()));
        let bitmap = Command::bitmap(width, height, left, bottom, right, up, bits);
        let mut recorder = Recorder::new(list, false);
        recorder.push(Step::Command(bitmap.into()));
        self.define_list(recorder)
    }

    /// Runs what a command does, if the list's mode says so. None of that goes into the list.
    fn execute(&mut self, run: impl FnOnce(&mut Self)) {
        if self.lists.executes() {
            let recorder = self.lists.recorder.take();
            run(self);
            self.lists.recorder = recorder;
        }
    }

    /// Adds a command to the list, or the error that came of copying its arguments.
    pub(crate) fn compile_command(&mut self, command: Result<Command>) -> Result {
        let command = match command {
            Ok(command) => command,
            Err(error) => return self.refuse(error),
        };
        self.execute(|context| context.run_command(&command));
        if let Some(recorder) = &mut self.lists.recorder {
            recorder.charge(size_of::<Command>());
            recorder.push(Step::Command(command.into()));
        }
        Ok(())
    }

    /// Fails a command for its arguments: now if it runs, and whenever its list is called.
    #[cold]
    pub(crate) fn refuse(&mut self, error: Error) -> Result {
        match &mut self.lists.recorder {
            Some(recorder) if error.code == gl::OUT_OF_MEMORY => recorder.spoil(),
            Some(recorder) => recorder.push(Step::Fail(error)),
            None => {}
        }
        error.unless(!self.lists.executes())
    }

    pub(crate) fn query_list(&self, name: u32) -> Option<Value> {
        let recorder = self.lists.recorder.as_ref();
        let number = match name {
            gl::LIST_BASE => self.lists.base,
            gl::LIST_INDEX => recorder.map_or(0, |it| it.name),
            gl::LIST_MODE => recorder
                .map_or(0, |it| if it.executes { gl::COMPILE_AND_EXECUTE } else { gl::COMPILE }),
            gl::MAX_LIST_NESTING => MAX_LIST_NESTING,
            _ => return self.query_current_value(name),
        };
        Some(number.into())
    }
}
