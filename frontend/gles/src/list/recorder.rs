//! Turns the commands between `glNewList` and `glEndList` into a list's steps.
//!
//! Successive primitives become one [`Mesh`]. A primitive stays as separate steps if a command
//! interrupts it, if the list has only part of it, or if its first vertices take an attribute from
//! whoever calls the list and its later ones do not.

use tilepipe_guest::Headroom;

use super::{
    List, MAX_LIST_BYTES, Step, TOO_LARGE,
    mesh::{Mesh, Origin},
};
use crate::{
    draw::Mode,
    error::Result,
    immediate::{Batch, FULL_BATCH, Slots},
    vertex_array::{CurrentValues, Slot},
};

#[derive(Default)]
pub(crate) struct Recorder {
    pub name: u32,
    /// Whether the mode is `GL_COMPILE_AND_EXECUTE`.
    pub executes: bool,
    steps: Vec<Step>,
    /// The slots that have been set since the last step, and their values.
    given: Slots,
    values: CurrentValues,
    /// The mesh that is growing in `batch`, and the slots that the list gives its vertices.
    mesh: Option<(Origin, Slots)>,
    batch: Batch,
    /// The primitive that may yet join a mesh, and the attributes since its `glBegin`.
    open: Option<Mode>,
    attributes: Vec<(Slot, [f32; 4])>,
    host_bytes: usize,
    device_bytes: usize,
    headroom: Headroom,
}

impl Recorder {
    pub fn new(name: u32, executes: bool) -> Self {
        Self { name, executes, ..Self::default() }
    }

    /// Counts memory that the list holds. Once that is too much, nothing more is kept.
    pub fn charge(&mut self, bytes: usize) -> bool {
        self.host_bytes = self.host_bytes.saturating_add(bytes);
        self.has_room(bytes)
    }

    /// Whether the list is whole so far, and the process can take so much more.
    pub fn has_room(&mut self, bytes: usize) -> bool {
        let has_room = self.host_bytes <= MAX_LIST_BYTES && self.headroom.allows(bytes as u64);
        if !has_room {
            self.spoil();
        }
        has_room
    }

    /// The list has lost something for want of memory.
    pub fn spoil(&mut self) {
        self.host_bytes = usize::MAX;
    }

    fn append(&mut self, step: Step) {
        if self.charge(size_of::<Step>()) && self.steps.try_reserve(1).is_ok() {
            self.steps.push(step);
        } else {
            self.spoil();
        }
    }

    /// Adds a step that may read or change any state.
    pub(super) fn push(&mut self, step: Step) {
        self.settle();
        self.append(step);
    }

    /// Makes steps of all that is waiting.
    fn settle(&mut self) {
        self.close_mesh();
        for slot in std::mem::take(&mut self.given).iter() {
            self.append(Step::Attribute(slot, self.values.floats(slot)));
        }
        if let Some(mode) = self.open.take() {
            self.append(Step::Begin(mode));
            for (slot, value) in std::mem::take(&mut self.attributes) {
                self.append(Step::Attribute(slot, value));
            }
        }
    }

    fn close_mesh(&mut self) {
        let Some((origin, given)) = self.mesh.take() else { return };
        if self.has_room(Mesh::working_bytes(&self.batch)) {
            let mesh = Mesh::new(&self.batch, given, origin, self.device_bytes as u32);
            self.device_bytes += mesh.device_bytes();
            self.charge(mesh.host_bytes());
            self.append(Step::Mesh(mesh.into()));
        }
        self.batch.clear();
    }

    /// Sees to it that the growing mesh can take such a primitive.
    fn open_mesh(&mut self, mode: Mode, origin: Origin, given: Slots) {
        let has_room = self.batch.admits(mode) && self.batch.count() < FULL_BATCH;
        if self.mesh != Some((origin, given)) || !has_room {
            self.close_mesh();
            self.mesh = Some((origin, given));
        }
    }

    fn store(&mut self, slot: Slot, value: [f32; 4]) {
        self.values.set(slot, value);
        self.batch.note_change(slot);
    }

    fn add_vertex(&mut self, position: [f32; 4]) {
        self.store(Slot::POSITION, position);
        if self.batch.push(&self.values).is_err() {
            self.spoil();
        }
    }

    pub fn attribute(&mut self, slot: Slot, value: [f32; 4]) {
        if self.open.is_some() && self.attributes.len() < MAX_LIST_BYTES / size_of::<Step>() {
            match self.attributes.try_reserve(1) {
                Ok(()) => self.attributes.push((slot, value)),
                Err(_) => self.spoil(),
            }
        } else if self.open.is_some() || slot.is_position() {
            self.push(Step::Attribute(slot, value));
        } else {
            self.store(slot, value);
            self.given.insert(slot);
        }
    }

    pub fn begin(&mut self, mode: Mode) {
        if self.open.is_some() {
            self.settle();
        }
        self.open = Some(mode);
    }

    /// The slots that the list gives each vertex of the open primitive, if all get the same.
    fn given_to_all(&self) -> Option<Slots> {
        let (mut given, mut to_first) = (self.given, None);
        for &(slot, _) in &self.attributes {
            if !slot.is_position() {
                given.insert(slot);
            } else if *to_first.get_or_insert(given) != given {
                return None;
            }
        }
        to_first
    }

    pub fn end(&mut self) {
        let Some((mode, given)) = self.open.zip(self.given_to_all()) else {
            return self.push(Step::End);
        };
        self.open = None;
        self.open_mesh(mode, Origin::BeginAndEnd, given);
        let mut attributes = std::mem::take(&mut self.attributes);
        for (slot, value) in attributes.drain(..) {
            if slot.is_position() { self.add_vertex(value) } else { self.attribute(slot, value) }
        }
        self.attributes = attributes;
        self.batch.close_run(mode);
    }

    /// Adds `count` vertices that have values of their own in `slots`, one of which is the
    /// position. Current values stay as they are.
    pub fn draw(
        &mut self,
        mode: Mode,
        count: usize,
        slots: Slots,
        value: impl Fn(usize, Slot) -> [f32; 4],
    ) {
        if self.open.is_some() {
            self.settle();
        }
        let (saved, mut given) = (self.values.clone(), self.given);
        let others = || slots.iter().filter(|&slot| !slot.is_position());
        others().for_each(|slot| given.insert(slot));
        self.open_mesh(mode, Origin::WholeCommands, given);
        if let Some(position) = slots.iter().find(|&slot| slot.is_position()) {
            for vertex in 0..count {
                others().for_each(|slot| self.store(slot, value(vertex, slot)));
                self.add_vertex(value(vertex, position));
            }
        }
        self.batch.close_run(mode);
        others().for_each(|slot| self.store(slot, saved.floats(slot)));
    }

    pub(super) fn finish(mut self) -> Result<List> {
        self.settle();
        TOO_LARGE.unless(self.has_room(0))?;
        Ok(List::new(self.steps, self.device_bytes))
    }
}
