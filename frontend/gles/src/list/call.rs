//! Running display lists.

use std::sync::OnceLock;

use tilepipe_pipe::BufferId;

use super::{MAX_LIST_NESTING, mesh::Mesh};
use crate::{
    Context,
    abi::{In, entry::Command},
    draw::Mode,
    error::{Error, Result, invalid_enum, unsigned},
    gl,
    resource::Lease,
    vertex_array::Slot,
};

// The registry's reader leaves out the names that begin with a digit.
const TWO_BYTES: u32 = 0x1407;
const THREE_BYTES: u32 = 0x1408;
const FOUR_BYTES: u32 = 0x1409;

pub(super) enum Step {
    Mesh(Box<Mesh>),
    Attribute(Slot, [f32; 4]),
    Begin(Mode),
    End,
    Command(Box<Command>),
    Call(u32),
    /// Offsets from the list base.
    CallEach(Box<[u32]>),
    /// A command whose arguments were found wrong as it was compiled.
    Fail(Error),
}

pub(super) struct List {
    steps: Box<[Step]>,
    /// All its meshes, from the first time that one is drawn.
    buffer: OnceLock<(BufferId, Lease)>,
    buffer_size: usize,
}

impl List {
    pub fn new(steps: Vec<Step>, buffer_size: usize) -> Self {
        Self { steps: steps.into(), buffer: OnceLock::new(), buffer_size }
    }

    fn buffer(&self, context: &Context) -> Result<BufferId> {
        if let Some(&(id, _)) = self.buffer.get() {
            return Ok(id);
        }
        let mut driver = context.device.lock()?;
        let (id, lease) = driver.create_buffer(self.buffer_size)?;
        let mut bytes = vec![0; self.buffer_size];
        for step in &self.steps {
            if let Step::Mesh(mesh) = step {
                mesh.write(&mut bytes);
            }
        }
        driver.pipe.write_buffer(id, 0, &bytes);
        // Another thread may have come first.
        Ok(self.buffer.get_or_init(|| (id, lease)).0)
    }
}

/// The offsets that `glCallLists` is given.
fn offsets(count: i32, type_name: u32, pointer: In<u8>) -> Result<impl Iterator<Item = u32>> {
    fn big_endian<const N: usize>(pointer: In<u8>, index: usize) -> Option<u32> {
        let bytes = pointer.skip(index * N).bytes(N)?;
        Some(bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }
    let read: fn(In<u8>, usize) -> Option<u32> = match type_name {
        gl::BYTE => |pointer, index| pointer.cast::<i8>().get(index).map(|it| it as u32),
        gl::UNSIGNED_BYTE => big_endian::<1>,
        gl::SHORT => |pointer, index| pointer.cast::<i16>().get(index).map(|it| it as u32),
        gl::UNSIGNED_SHORT => |pointer, index| pointer.cast::<u16>().get(index).map(u32::from),
        gl::INT | gl::UNSIGNED_INT => |pointer, index| pointer.cast().get(index),
        gl::FLOAT => {
            |pointer, index| pointer.cast::<f32>().get(index).map(|it| it.floor() as i64 as u32)
        }
        TWO_BYTES => big_endian::<2>,
        THREE_BYTES => big_endian::<3>,
        FOUR_BYTES => big_endian::<4>,
        _ => return Err(invalid_enum("unknown type of list names")),
    };
    Ok((0..unsigned(count)?).map_while(move |index| read(pointer, index)))
}

impl Context {
    pub(crate) fn call_list(&mut self, name: u32) {
        if let Some(recorder) = &mut self.lists.recorder {
            recorder.push(Step::Call(name));
        }
        self.execute(|context| context.run_list(name, 0));
    }

    pub(crate) fn call_lists(&mut self, count: i32, type_name: u32, pointer: In<u8>) -> Result {
        let read = || offsets(count, type_name, pointer);
        let offsets = match read() {
            Ok(offsets) => offsets,
            Err(error) => return self.refuse(error),
        };
        if let Some(recorder) = &mut self.lists.recorder
            && recorder.charge(count as usize * size_of::<u32>())
        {
            recorder.push(Step::CallEach(read()?.collect()));
        }
        self.execute(|context| context.run_lists(offsets, 0));
        Ok(())
    }

    fn run_lists(&mut self, offsets: impl Iterator<Item = u32>, depth: u32) {
        let base = self.lists.base;
        offsets.for_each(|offset| self.run_list(base.wrapping_add(offset), depth));
    }

    /// A step that fails leaves its error, and the list goes on.
    fn run_list(&mut self, name: u32, depth: u32) {
        let list = self.shared.lists.lock().get(name);
        let Some(list) = list.filter(|_| depth < MAX_LIST_NESTING) else { return };
        for step in &list.steps {
            let mut outcome = Ok(());
            match step {
                Step::Mesh(mesh) => outcome = mesh.draw(self, |context| list.buffer(context)),
                Step::Attribute(slot, value) => self.set_attribute(*slot, *value),
                Step::Begin(mode) => outcome = self.open_primitive(*mode),
                Step::End => outcome = self.end(),
                Step::Command(command) => self.run_command(command),
                Step::Call(name) => self.run_list(*name, depth + 1),
                Step::CallEach(offsets) => self.run_lists(offsets.iter().copied(), depth + 1),
                Step::Fail(error) => outcome = Err(*error),
            }
            outcome.unwrap_or_else(|error| self.record("glCallList", error));
        }
    }

    pub(super) fn run_command(&mut self, command: &Command) {
        command.run(self).unwrap_or_else(|error| self.record(command.name(), error));
    }
}
