//! From a draw to shaded vertices and triangles in the window.

use tilepipe_ir::{Interpreter, Quad, Runaway, Semantic, ValidShader, Vec4};
use tilepipe_pipe::fixed::{self, Setup, Triangle};
use tilepipe_pipe::{Attribute, Draw, Indices};

use crate::Device;

/// A primitive whose vertices have been shaded.
pub struct Primitive {
    /// The `OUT` registers; lanes 0 to 2 are the corners.
    outputs: Vec<Quad<Vec4>>,
    shader: ValidShader,
    pub triangles: Vec<Triangle>,
}

impl Primitive {
    /// An output at each corner; zeros if the shader lacks it.
    pub fn output(&self, semantic: Semantic) -> [Vec4; 3] {
        let [a, b, c, _] =
            self.shader.output(semantic).map(|i| self.outputs[i]).unwrap_or_default();
        [a, b, c]
    }
}

/// The vertices of one primitive of one instance.
#[derive(Clone, Copy)]
pub struct Corners {
    pub indices: [u32; 3],
    pub instance: u32,
}

impl Device {
    /// The bytes from a draw's first index on.
    pub fn index_bytes<'a>(&'a self, draw: &Draw<'a>) -> &'a [u8] {
        match draw.indices {
            Indices::From(_) => &[],
            Indices::User(_, bytes) => bytes,
            Indices::Buffer(_, buffer, offset) => {
                self.buffers[&buffer].get(offset as usize..).unwrap_or_default()
            }
        }
    }

    /// The index of a draw's vertex.
    pub fn index(&self, draw: &Draw<'_>, position: u32) -> u32 {
        match draw.indices {
            Indices::From(first) => first.wrapping_add(position),
            Indices::User(kind, _) | Indices::Buffer(kind, ..) => {
                fixed::fetch_index(kind, self.index_bytes(draw), position)
            }
        }
    }

    /// The indices of each primitive of one instance.
    fn assemble<'a>(&'a self, draw: &'a Draw<'a>) -> impl Iterator<Item = [u32; 3]> {
        draw.runs(self.index_bytes(draw)).flat_map(move |run| {
            let count = run.end - run.start;
            (0..draw.topology.primitive_count(count)).map(move |n| {
                draw.topology.primitive(n, count).map(|at| self.index(draw, run.start + at))
            })
        })
    }

    /// Every primitive of a draw, in order.
    pub(crate) fn primitives(&self, draw: &Draw<'_>) -> impl Iterator<Item = Corners> + use<> {
        let assembled: Vec<_> = self.assemble(draw).collect();
        let each = assembled.len() as u64;
        (0..each * u64::from(draw.instances)).map(move |n| Corners {
            indices: assembled[(n % each) as usize],
            instance: (n / each) as u32,
        })
    }

    /// What the vertex with this index has at an attribute location, in an instance.
    pub fn attribute(&self, draw: &Draw<'_>, location: u32, index: u32, instance: u32) -> Vec4 {
        match self.state.attributes.get(location as usize).copied().unwrap_or_default() {
            Attribute::Constant(value) => value,
            Attribute::Array { buffer, offset, stride, format, divisor } => {
                let bytes = buffer.map_or(draw.user_vertices, |buffer| &self.buffers[&buffer]);
                let element = draw.element(buffer.is_some(), divisor, index, instance);
                fixed::fetch_attribute(format, bytes, offset, stride, element)
            }
        }
    }

    /// The `IN` registers of four vertices.
    pub(crate) fn attributes(
        &self,
        draw: &Draw<'_>,
        indices: Quad<u32>,
        instance: u32,
    ) -> Vec<Quad<Vec4>> {
        let fetch = |semantic, index: u32| match semantic {
            Semantic::Generic(location) => self.attribute(draw, location.into(), index, instance),
            _ => Vec4::default(),
        };
        let ports = self.program().vertex.inputs.iter();
        ports.map(|port| indices.map(|index| fetch(port.semantic, index))).collect()
    }

    pub(crate) fn setup(&self) -> Setup {
        let state = &self.state;
        let desc = |image: tilepipe_pipe::Image| self.textures.get(image.texture).desc;
        let depth_bits = state.framebuffer.depth.map_or(0, |image| desc(image).format.depth_bits());
        let samples = state.framebuffer.images().next().map_or(1, |image| desc(image).samples);
        Setup::new(&state.viewport, &state.rasterizer, state.bounds(), depth_bits, samples)
    }

    /// Shades a primitive's vertices.
    pub(crate) fn shade(
        &self,
        draw: &Draw<'_>,
        Corners { indices: [a, b, c], instance }: Corners,
        interpreter: &mut Interpreter,
    ) -> Result<Primitive, Runaway> {
        interpreter.vertex_ids = [a, b, c, 0];
        interpreter.instance_id = instance;
        interpreter.inputs = self.attributes(draw, interpreter.vertex_ids, instance);
        interpreter.run(0b111, &self.constants, &mut self.surroundings([0, 0]))?;
        Ok(Primitive {
            outputs: interpreter.outputs.clone(),
            shader: self.program().vertex.clone(),
            triangles: Vec::new(),
        })
    }

    /// Shades, clips and sets up a primitive.
    pub(crate) fn primitive(
        &self,
        draw: &Draw<'_>,
        corners: Corners,
        interpreter: &mut Interpreter,
    ) -> Result<Primitive, Runaway> {
        let mut primitive = self.shade(draw, corners, interpreter)?;
        let positions = primitive.output(Semantic::Position).map(|p| p.map(f32::from_bits));
        // Set-up raises a missing size, zero, to one pixel.
        let size = f32::from_bits(primitive.output(Semantic::PointSize)[0][0]);
        self.setup().primitive(draw.topology, positions, size, |t| primitive.triangles.push(t));
        Ok(primitive)
    }
}
