//! A draw's vertices as the host reads them.

use tilepipe_pipe::VertexFormat;

use super::{Geometry, Layout, Vertices, check_size, indices::with_indices};
use crate::{
    Context,
    error::Result,
    vertex_array::{Elements, Slot},
};

/// A copy of what a draw takes from its arrays.
#[derive(Default)]
pub(crate) struct HostVertices {
    /// The vertex at each position of the draw.
    pub indices: Vec<u32>,
    /// The position is the last, under [`Slot::POSITION`].
    arrays: Vec<(Slot, Elements)>,
}

impl HostVertices {
    /// The attributes that have arrays, and their sizes. The position comes last.
    pub fn slots(&self) -> impl Iterator<Item = (Slot, u8)> {
        self.arrays.iter().map(|(slot, elements)| (*slot, elements.format.count))
    }

    /// An attribute of one of [`HostVertices::indices`], or `None` if it has its current value.
    pub fn get(&self, slot: Slot, index: u32, instance: u32) -> Option<[f32; 4]> {
        let slot = if slot.is_position() { Slot::POSITION } else { slot };
        let (_, elements) = self.arrays.iter().find(|(other, _)| *other == slot)?;
        Some(elements.get(index, instance))
    }
}

/// Each attribute of interleaved vertices, of which `bytes` starts with vertex `first`.
fn deinterleave(layout: &Layout, bytes: &[u8], first: usize) -> Vec<(Slot, Elements)> {
    let attribute = |slot| {
        let floats = layout.source_of(slot)?;
        let vertices = bytes.chunks_exact(4 * layout.floats());
        let bytes = vertices.flat_map(|vertex| &vertex[4 * floats.start..4 * floats.end]);
        let format = VertexFormat::floats(floats.len() as u8);
        Some((slot, Elements::packed(format, bytes.copied().collect(), first)))
    };
    Slot::in_vertex_order().filter_map(attribute).collect()
}

impl Context {
    pub(crate) fn read_geometry(&self, geometry: &Geometry<'_>) -> Result<HostVertices> {
        let mut driver = self.device.lock()?;
        if check_size(geometry)? == 0 {
            return Ok(HostVertices::default());
        }
        let found @ (_, count @ 1..) = self.find_indices(geometry)? else {
            return Ok(HostVertices::default());
        };
        let indices: Vec<u32> =
            with_indices(&mut driver, found, |index_at| (0..count).map(index_at).collect())?;
        let first = indices.iter().min().map_or(0, |&least| least as usize);
        let end = indices.iter().max().map_or(0, |&greatest| greatest as usize + 1);
        let arrays = match geometry.vertices {
            Vertices::Arrays => {
                let enabled = self.arrays.objects.current.enabled().map(|(slot, array)| {
                    let range = array.elements_of(first..end, geometry.instances);
                    Ok((slot, array.read(&mut driver, range)?))
                });
                enabled.collect::<Result<_>>()?
            }
            Vertices::Host(layout, floats) => {
                let [start, end] = [first, end].map(|it| floats.len().min(it * layout.floats()));
                deinterleave(layout, bytemuck::cast_slice(&floats[start..end]), first)
            }
            Vertices::Device(layout, id, offset) => {
                let stride = 4 * layout.floats();
                let start = offset as usize + first * stride;
                let bytes = driver.buffer_bytes(id, start, (end - first) * stride)?;
                let arrays = deinterleave(layout, &bytes, first);
                driver.recycle(bytes);
                arrays
            }
        };
        Ok(HostVertices { indices, arrays })
    }
}
