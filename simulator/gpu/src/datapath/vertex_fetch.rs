//! Reads attributes.

use tilepipe_isa::{Batch, CoreProgram, LANES, Register, Semantic};
use tilepipe_pipe::{ComponentType, MAX_ATTRIBUTES, VertexFormat, fixed};

use super::assembly::{Assembly, Vertex};
use super::vector::Kernels;
use crate::memory::Memory;
use crate::trace::{Line, Scripts};
use crate::{Attribute, Draw};

impl Vertex {
    /// Which element of an array it reads.
    #[inline]
    fn element(self, first_vertex: u32, divisor: u32) -> u32 {
        self.instance.checked_div(divisor).unwrap_or(self.index.wrapping_sub(first_vertex))
    }
}

/// Where a draw's vertices come from.
pub struct Sources {
    pub assembly: Assembly,
    kernels: Kernels,
    attributes: [(Attribute, Line); MAX_ATTRIBUTES],
}

impl Sources {
    pub fn new(draw: &Draw<'_>, memory: &mut Memory, kernels: Kernels) -> Self {
        let mut attributes = [(Attribute::Constant([0, 0, 0, 1f32.to_bits()]), 0); _];
        for location in draw.program.attributes().filter(|&location| location < MAX_ATTRIBUTES) {
            attributes[location] = match draw.attributes[location] {
                array @ Attribute::Array { block, .. } => (array, memory.buffer_line(block)),
                constant => (constant, 0),
            };
        }
        Self { assembly: Assembly::new(draw, memory), kernels, attributes }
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
        vertices: &[Vertex],
        memory: &Memory,
        batch: &mut Batch,
    ) {
        for (input, port) in program.inputs().iter().enumerate() {
            let register = batch.input_mut(input);
            match self.attribute(port.semantic).0 {
                Attribute::Constant(value) => {
                    *register = value.map(|bits| [f32::from_bits(bits); _])
                }
                Attribute::Array { block, offset, stride, format, first_vertex, divisor } => {
                    let bytes = memory.bytes(block);
                    let start = |vertex: &Vertex| {
                        u64::from(offset)
                            + u64::from(stride) * u64::from(vertex.element(first_vertex, divisor))
                    };
                    if self.kernels.are_on()
                        && copy_floats(format, bytes, vertices.iter().map(start), register)
                    {
                        continue;
                    }
                    for (lane, vertex) in vertices.iter().enumerate() {
                        let element = vertex.element(first_vertex, divisor);
                        let value = fixed::fetch_attribute(format, bytes, offset, stride, element);
                        for (lanes, bits) in register.iter_mut().zip(value) {
                            lanes[lane] = f32::from_bits(bits);
                        }
                    }
                }
            }
        }
        if program.uses_vertex_id() {
            for (lane, vertex) in batch.vertex_id_mut().iter_mut().zip(vertices) {
                *lane = f32::from_bits(vertex.index);
            }
        }
        if program.uses_instance_id() {
            for (lane, vertex) in batch.instance_id_mut().iter_mut().zip(vertices) {
                *lane = f32::from_bits(vertex.instance);
            }
        }
    }

    /// Appends the lines that hold these vertices' attributes, and returns how many attributes
    /// that is.
    pub fn attribute_lines(
        &self,
        program: &CoreProgram,
        vertices: &[Vertex],
        memory: &Memory,
        scripts: &mut Scripts,
    ) -> u32 {
        let mut arrays = 0;
        for port in program.inputs() {
            let (attribute, base) = self.attribute(port.semantic);
            let Attribute::Array { block, offset, stride, format, first_vertex, divisor } =
                attribute
            else {
                continue;
            };
            let (start, len) = (scripts.words.len(), memory.bytes(block).len() as u64);
            let mut previous = Line::MAX;
            for vertex in vertices {
                let element = u64::from(vertex.element(first_vertex, divisor));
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
}

/// Fetches floats that start at these bytes, unless they are not floats or some lie outside.
#[inline]
fn copy_floats(
    format: VertexFormat,
    bytes: &[u8],
    starts: impl Iterator<Item = u64>,
    to: &mut Register,
) -> bool {
    if format.component != ComponentType::F32 || format.integer {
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
