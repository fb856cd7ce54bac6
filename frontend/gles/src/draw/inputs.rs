//! What a program reads besides textures: attributes and uniforms.

use tilepipe_pipe::{Attribute, Binding, BufferRange, Draw, VertexFormat};

use super::{
    Geometry, Vertices,
    client_arrays::ClientArrays,
    indices::{triangulate, vertex_range},
};
use crate::{
    Context,
    device::Driver,
    error::Result,
    program::Executable,
    vertex_array::{Slot, TEXTURE_COORDS, VertexArray},
};

/// What holds while the attributes and the program stay as they are.
#[derive(Default)]
pub(super) struct Inputs {
    pub client_arrays: ClientArrays,
    /// These two are kept from draw to draw, to save allocating them.
    vertex_bytes: Vec<u8>,
    index_bytes: Vec<u8>,
}

impl Inputs {
    /// A draw of at least one vertex, in a driver's primitives and with the vertices that it needs
    /// from the host; `None` if it turns out to have no primitive.
    #[inline(always)]
    pub fn complete<'a>(
        &'a mut self,
        driver: &mut Driver,
        (geometry, arrays): (&Geometry<'a>, &VertexArray),
        mut draw: Draw<'a>,
    ) -> Result<Option<Draw<'a>>> {
        if let Vertices::Host(_, floats) = geometry.vertices {
            draw.user_vertices = bytemuck::cast_slice(floats);
        } else if !self.client_arrays.is_empty() {
            let Some(vertices) = vertex_range(driver, &draw)? else { return Ok(None) };
            draw.first_user_vertex = vertices.start as u32;
            let scratch = &mut self.vertex_bytes;
            draw.user_vertices =
                self.client_arrays.bind(driver, arrays, vertices, draw.instances, scratch)?;
        }
        if geometry.mode.topology().is_none() {
            draw = triangulate(driver, geometry.mode, draw, &mut self.index_bytes)?;
        }
        Ok((draw.count > 0).then_some(draw))
    }
}

impl Context {
    fn constant_attribute(&self, slot: Slot) -> Attribute {
        Attribute::Constant(self.arrays.values[slot.index()].bits)
    }

    pub(super) fn projective_coords(&self, vertices: Vertices<'_>) -> u8 {
        let is_projective = |slot: Slot| {
            let size = match vertices {
                Vertices::Arrays => {
                    self.arrays.objects.current.source_of(slot).map(|it| it.format.count.into())
                }
                Vertices::Host(layout, _) | Vertices::Device(layout, ..) => {
                    layout.get(slot).map(|floats| floats.len())
                }
            };
            size.map_or(self.arrays.values[slot.index()].bits[3] != 1f32.to_bits(), |it| it == 4)
        };
        let bit = |set| u8::from(is_projective(Slot::texture_coord(set))) << set;
        (0..TEXTURE_COORDS).map(bit).sum()
    }

    /// Binds the attributes that need no copy, and returns the others.
    pub(super) fn bind_attributes(
        &self,
        driver: &mut Driver,
        executable: &Executable,
        vertices: Vertices<'_>,
    ) -> Result<ClientArrays> {
        let (layout, buffer, start) = match vertices {
            Vertices::Arrays => return self.bind_arrays(driver, executable),
            Vertices::Host(layout, _) => (layout, None, 0),
            Vertices::Device(layout, buffer, start) => (layout, Some(buffer), start),
        };
        for (location, slot) in executable.input_slots() {
            let attribute = match layout.source_of(slot) {
                None => self.constant_attribute(slot),
                Some(floats) => Attribute::Array {
                    buffer,
                    offset: start + 4 * floats.start as u32,
                    stride: 4 * layout.floats() as u32,
                    format: VertexFormat::floats(floats.len() as u8),
                    divisor: 0,
                },
            };
            driver.bind(Binding::Attribute(location, attribute));
        }
        Ok(ClientArrays::default())
    }

    fn bind_arrays(&self, driver: &mut Driver, executable: &Executable) -> Result<ClientArrays> {
        let mut client_arrays = ClientArrays::default();
        for (location, slot) in executable.input_slots() {
            let Some(array) = self.arrays.objects.current.source_of(slot) else {
                driver.bind(Binding::Attribute(location, self.constant_attribute(slot)));
                continue;
            };
            let attribute = match &array.buffer {
                None if array.pointer.is_null() => Attribute::default(),
                _ if array.has_doubles() => {
                    client_arrays.add_doubles(location, slot);
                    continue;
                }
                Some(buffer) => match buffer.lock().source()? {
                    None => Attribute::default(),
                    buffer => Attribute::Array {
                        buffer,
                        offset: array.pointer.address().try_into().unwrap_or(u32::MAX),
                        stride: array.step(),
                        format: array.format,
                        divisor: array.divisor,
                    },
                },
                None => {
                    client_arrays.add(location, array);
                    continue;
                }
            };
            driver.bind(Binding::Attribute(location, attribute));
        }
        Ok(client_arrays)
    }

    /// What a block's buffer lacks reads as zero.
    pub(super) fn bind_uniform_buffers(
        &self,
        driver: &mut Driver,
        executable: &Executable,
    ) -> Result {
        for (index, block) in executable.blocks.iter().enumerate() {
            let point = executable.values.lock().block_bindings[index];
            let range = self.buffers.uniform_ranges[usize::from(point)].range()?;
            let read = range.map(|it| BufferRange { size: it.size.min(block.size as usize), ..it });
            driver.bind(Binding::UniformBuffer(block.slot as u8 - 1, read));
        }
        Ok(())
    }
}
