//! Reads indices and attributes, through the post-transform cache.

use std::ops::Range;

use tilepipe_isa::{Batch, CoreProgram, LANES, Register, Semantic};
use tilepipe_pipe::{ComponentType, MAX_ATTRIBUTES, Topology, VertexFormat, fixed};

use super::vector::Kernels;
use crate::memory::Memory;
use crate::trace::{Line, Scripts};
use crate::{Attribute, Block, Draw, Indices};

/// Where a draw's vertices come from.
pub struct Sources {
    pub topology: Topology,
    count: u32,
    kernels: Kernels,
    indices: (Indices, Line),
    attributes: [(Attribute, Line); MAX_ATTRIBUTES],
}

impl Sources {
    pub fn new(draw: &Draw<'_>, memory: &mut Memory, kernels: Kernels) -> Self {
        let mut place = |block: Block| memory.place(block, memory.lines(memory.bytes(block).len()));
        let mut attributes = [(Attribute::Constant([0, 0, 0, 1f32.to_bits()]), 0); _];
        for location in draw.program.attributes().filter(|&location| location < MAX_ATTRIBUTES) {
            attributes[location] = match draw.attributes[location] {
                array @ Attribute::Array { block, .. } => (array, place(block)),
                constant => (constant, 0),
            };
        }
        let line = if let Indices::Array(_, block, _) = draw.indices { place(block) } else { 0 };
        Self {
            topology: draw.topology,
            count: draw.count,
            kernels,
            indices: (draw.indices, line),
            attributes,
        }
    }

    fn attribute(&self, semantic: Semantic) -> (Attribute, Line) {
        match semantic {
            Semantic::Generic(location) if usize::from(location) < MAX_ATTRIBUTES => {
                self.attributes[usize::from(location)]
            }
            _ => (Attribute::Constant([0, 0, 0, 1f32.to_bits()]), 0),
        }
    }

    /// Fills a batch's inputs with these vertices.
    pub fn fetch(
        &self,
        program: &CoreProgram,
        vertices: &[u32],
        memory: &Memory,
        batch: &mut Batch,
    ) {
        for (input, port) in program.inputs().iter().enumerate() {
            let register = batch.input_mut(input);
            match self.attribute(port.semantic).0 {
                Attribute::Constant(value) => {
                    *register = value.map(|bits| [f32::from_bits(bits); _])
                }
                Attribute::Array { block, offset, stride, format, first_vertex } => {
                    let bytes = memory.bytes(block);
                    let start = |vertex: &u32| {
                        u64::from(offset)
                            + u64::from(stride) * u64::from(vertex.wrapping_sub(first_vertex))
                    };
                    if self.kernels.are_on()
                        && copy_floats(format, bytes, vertices.iter().map(start), register)
                    {
                        continue;
                    }
                    for (lane, vertex) in vertices.iter().enumerate() {
                        let element = vertex.wrapping_sub(first_vertex);
                        let value = fixed::fetch_attribute(format, bytes, offset, stride, element);
                        for (lanes, bits) in register.iter_mut().zip(value) {
                            lanes[lane] = f32::from_bits(bits);
                        }
                    }
                }
            }
        }
        if program.uses_vertex_id() {
            for (lane, &vertex) in batch.vertex_id_mut().iter_mut().zip(vertices) {
                *lane = f32::from_bits(vertex);
            }
        }
    }

    /// Appends the lines that hold these vertices' attributes, and returns how many attributes
    /// that is.
    pub fn attribute_lines(
        &self,
        program: &CoreProgram,
        vertices: &[u32],
        memory: &Memory,
        scripts: &mut Scripts,
    ) -> u32 {
        let mut arrays = 0;
        for port in program.inputs() {
            let (attribute, base) = self.attribute(port.semantic);
            let Attribute::Array { block, offset, stride, format, first_vertex } = attribute else {
                continue;
            };
            let (start, len) = (scripts.words.len(), memory.bytes(block).len() as u64);
            let mut previous = Line::MAX;
            for vertex in vertices {
                let element = u64::from(vertex.wrapping_sub(first_vertex));
                let first = u64::from(offset) + u64::from(stride) * element;
                let last = first + format.bytes() as u64 - 1;
                for line in [first, last].map(|byte| (byte >> memory.line_shift) as Line) {
                    if last < len && std::mem::replace(&mut previous, line) != line {
                        scripts.touch(start, base + line);
                    }
                }
            }
            arrays += 1;
        }
        arrays * vertices.len() as u32
    }

    /// Appends the lines that hold the indices of these primitives.
    pub fn index_lines(&self, primitives: Range<u32>, memory: &Memory, scripts: &mut Scripts) {
        let (Indices::Array(kind, block, offset), base) = self.indices else { return };
        let byte = |primitive: u32| {
            let end = self.topology.primitive(primitive.saturating_sub(1), self.count);
            let position = if primitive == 0 { 0 } else { end[0].max(end[2]) as usize + 1 };
            (offset as usize + position * kind as usize).min(memory.bytes(block).len())
        };
        let lines = (byte(primitives.start) >> memory.line_shift) as Line
            ..memory.lines(byte(primitives.end));
        scripts.words.extend(lines.filter(|_| !primitives.is_empty()).map(|line| base + line));
    }
}

/// Fetches floats that start at these bytes, unless they are not floats or some lie outside.
#[inline]
fn copy_floats(
    format: VertexFormat,
    bytes: &[u8],
    starts: impl Iterator<Item = u64>,
    to: &mut Register,
) -> bool {
    if format.component != ComponentType::F32 {
        return false;
    }
    for (lane, start) in (0..LANES).zip(starts) {
        let rest = usize::try_from(start).ok().and_then(|start| bytes.get(start..));
        let Some(&four) = rest.and_then(<[u8]>::first_chunk::<16>) else { return false };
        let [x, y, z, w]: [f32; 4] = bytemuck::cast(four);
        (to[0][lane], to[1][lane], to[2][lane], to[3][lane]) = (x, y, z, w);
    }
    for (lanes, missing) in to.iter_mut().zip([0.0, 0.0, 0.0, 1.0]).skip(format.count.into()) {
        lanes.fill(missing);
    }
    true
}

/// The post-transform cache: a FIFO of vertices that is emptied for each group of primitives.
#[derive(Default)]
pub struct VertexCache {
    /// The indices that missed, in order.
    pub vertices: Vec<u32>,
    /// Each primitive's corners, as places in `vertices`.
    pub corners: Vec<[u16; 3]>,
    /// By the low bits of an index, where in `vertices` it may be.
    places: Vec<u16>,
}

impl VertexCache {
    pub fn assemble(
        &mut self,
        from: &Sources,
        primitives: Range<u32>,
        entries: usize,
        memory: &Memory,
    ) {
        let Self { vertices, corners, places } = self;
        vertices.clear();
        corners.clear();
        places.resize(1 << 16, 0);
        if let (Indices::From(first), Topology::Triangles) = (from.indices.0, from.topology) {
            // No vertex comes twice.
            vertices.extend(
                (3 * primitives.start..3 * primitives.end).map(|at| first.wrapping_add(at)),
            );
            return corners
                .extend((0..primitives.len() as u16).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]));
        }
        let index = |position: u32| match from.indices.0 {
            Indices::From(first) => first.wrapping_add(position),
            Indices::Array(kind, block, offset) => {
                let bytes = memory.bytes(block).get(offset as usize..).unwrap_or_default();
                fixed::fetch_index(kind, bytes, position)
            }
        };
        let mut look_up = |position: u32| {
            let vertex = index(position);
            let place = &mut places[usize::from(vertex as u16)];
            let at = usize::from(*place);
            if vertices.get(at) != Some(&vertex) || at + entries < vertices.len() {
                *place = vertices.len() as u16;
                vertices.push(vertex);
            }
            *place
        };
        for number in primitives {
            let [a, b, c] = from.topology.primitive(number, from.count);
            corners.push([look_up(a), look_up(b), look_up(c)]);
        }
    }
}
