//! The geometry of display lists: merged primitives, whose vertices live in a device buffer.

use rustc_hash::FxHashMap;
use tilepipe_pipe::{BufferId, IndexType};

use crate::{
    Context,
    draw::{Geometry, Indices, Layout, Mode, Vertices},
    error::Result,
    immediate::{Batch, INSIDE_BEGIN, Run, Slots, attributes_of, decompose, pack_indices},
    vertex_array::Slot,
};

/// What gave a mesh its primitives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    BeginAndEnd,
    /// Rectangles and array draws.
    WholeCommands,
}

/// Primitives with no change of state between them.
pub(super) struct Mesh {
    origin: Origin,
    /// The values that the list gives all vertices alike.
    constants: Box<[(Slot, [f32; 4])]>,
    layout: Layout,
    /// Each distinct vertex, once.
    floats: Box<[f32]>,
    /// For each vertex as it was given, its place among those.
    order: Box<[u32]>,
    /// Ranges of `order`.
    runs: Box<[Run]>,
    /// Where it starts in its list's buffer: the vertices, and then any indices.
    offset: u32,
    /// The one draw of all runs.
    mode: Mode,
    count: u32,
    indices: Option<(IndexType, Box<[u8]>)>,
}

impl Mesh {
    /// `given` has the slots for which the list has values.
    pub fn new(batch: &Batch, given: Slots, origin: Origin, offset: u32) -> Self {
        let (mut floats, mut places) = (Vec::new(), FxHashMap::<&[u32], u32>::default());
        let place = |vertex| {
            let next = places.len() as u32;
            *places.entry(bytemuck::cast_slice(vertex)).or_insert_with(|| {
                floats.extend_from_slice(vertex);
                next
            })
        };
        let order: Box<[u32]> =
            batch.floats.chunks_exact(batch.layout.floats().max(1)).map(place).collect();
        let distinct = places.len() as u32;

        let (mut bytes, first) =
            (Vec::new(), batch.runs.first().map_or(Mode::Points, |it| it.mode));
        let is_native = first.topology().is_some();
        let (mode, index_type) = if batch.runs.len() > 1 || !is_native {
            let pieces = decompose(&batch.runs).map(|position| order[position as usize]);
            (first.independent(), Some(pack_indices(pieces, distinct, &mut bytes)))
        } else {
            let has_repeats = distinct < batch.count();
            (first, has_repeats.then(|| pack_indices(order.iter().copied(), distinct, &mut bytes)))
        };
        let constants = given.iter().filter(|&slot| batch.layout.get(slot).is_none());
        Self {
            origin,
            constants: constants.map(|slot| (slot, batch.first.floats(slot))).collect(),
            layout: batch.layout,
            floats: floats.into(),
            order,
            runs: batch.runs.as_slice().into(),
            offset,
            mode,
            count: index_type.map_or(distinct, |it| (bytes.len() / it as usize) as u32),
            indices: index_type.map(|it| (it, bytes.into())),
        }
    }

    /// At least as much memory as [`Mesh::new`] takes.
    pub fn working_bytes(batch: &Batch) -> usize {
        // For each vertex: a table's entry, its place and up to three indices, with room to grow.
        2 * size_of_val(&*batch.floats) + 128 * batch.count() as usize
    }

    fn index_bytes(&self) -> &[u8] {
        self.indices.as_ref().map_or(&[], |(_, bytes)| bytes)
    }

    /// Its share of its list's buffer.
    pub fn device_bytes(&self) -> usize {
        (size_of_val(&*self.floats) + self.index_bytes().len()).next_multiple_of(size_of::<f32>())
    }

    pub fn host_bytes(&self) -> usize {
        let lists = size_of_val(&*self.order) + size_of_val(&*self.runs);
        size_of::<Self>() + self.device_bytes() + lists + size_of_val(&*self.constants)
    }

    /// Writes its share of the bytes of its list's buffer.
    pub fn write(&self, buffer: &mut [u8]) {
        let (vertices, rest) =
            buffer[self.offset as usize..].split_at_mut(size_of_val(&*self.floats));
        vertices.copy_from_slice(bytemuck::cast_slice(&self.floats));
        rest[..self.index_bytes().len()].copy_from_slice(self.index_bytes());
    }

    fn order_of(&self, run: &Run) -> &[u32] {
        &self.order[run.vertices.start as usize..run.vertices.end as usize]
    }

    /// `buffer` gives the list's buffer.
    pub fn draw(
        &self,
        context: &mut Context,
        buffer: impl FnOnce(&Context) -> Result<BufferId>,
    ) -> Result {
        if context.is_inside_begin() && self.origin == Origin::BeginAndEnd {
            return self.continue_primitive(context);
        }
        context.settle_vertices()?;
        if self.runs.is_empty() {
            return Ok(());
        }
        context.with_attributes(&self.constants, |context| {
            if context.keeps_runs_apart(&self.runs) {
                return self.runs.iter().try_for_each(|run| self.draw_run(context, run));
            }
            let buffer = buffer(context)?;
            let after_vertices = self.offset + size_of_val(&*self.floats) as u32;
            let indices = match self.indices {
                Some((index_type, _)) => Indices::Buffer(index_type, buffer, after_vertices),
                None => Indices::From(0),
            };
            let vertices = Vertices::Device(&self.layout, buffer, self.offset);
            let whole = Geometry::new(self.mode, self.count, vertices);
            context.draw_batch(&Geometry { indices, ..whole })
        })
    }

    fn draw_run(&self, context: &mut Context, run: &Run) -> Result {
        let (order, vertices) = (self.order_of(run), Vertices::Host(&self.layout, &self.floats));
        let indices = Indices::User(IndexType::U32, bytemuck::cast_slice(order));
        let whole = Geometry::new(run.mode, order.len() as u32, vertices);
        context.draw_batch(&Geometry { indices, ..whole })
    }

    /// The first `glBegin` fails, so the vertices after it go to the primitive that is open.
    fn continue_primitive(&self, context: &mut Context) -> Result {
        self.constants.iter().for_each(|&(slot, value)| context.set_attribute(slot, value));
        for run in &self.runs {
            if !context.is_inside_begin() {
                context.open_primitive(run.mode)?;
            }
            for &place in self.order_of(run) {
                let attributes = || attributes_of(&self.layout, &self.floats, place);
                let others = attributes().filter(|(slot, _)| !slot.is_position());
                for (slot, value) in others.chain(attributes().filter(|it| it.0.is_position())) {
                    context.set_attribute(slot, value);
                }
            }
            context.end()?;
        }
        Err(INSIDE_BEGIN)
    }
}
