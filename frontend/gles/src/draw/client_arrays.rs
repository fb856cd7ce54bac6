//! Vertex arrays in the application's memory, which a driver takes as one run of bytes.

use std::ops::Range;

use smallvec::SmallVec;
use tilepipe_pipe::{Attribute, Binding, MAX_ATTRIBUTES, VertexFormat};

use crate::{
    abi::In,
    device::Driver,
    error::Result,
    vertex_array::{AttributeArray, MAX_CLIENT_BYTES, Slot, TOO_MANY_BYTES, VertexArray},
};

struct ClientArray {
    location: u8,
    /// Its place among the arrays as they were added.
    rank: usize,
    pointer: In<u8>,
    stride: u32,
    format: VertexFormat,
    divisor: u32,
}

/// The arrays of one draw that no driver can read where they are.
#[derive(Default)]
pub(super) struct ClientArrays {
    /// In the order of their addresses.
    plain: SmallVec<[ClientArray; 4]>,
    /// The locations and slots of those that turn into floats on the way, from a buffer too.
    doubles: SmallVec<[(u8, Slot); 8]>,
}

/// Memory that one array covers, or several interleaved ones.
struct Extent {
    start: In<u8>,
    len: usize,
    /// Where it lies in the draw's bytes.
    offset: Option<usize>,
}

impl ClientArrays {
    pub fn add(&mut self, location: u8, array: &AttributeArray) {
        let AttributeArray { pointer, format, divisor, .. } = *array;
        let index = self.plain.partition_point(|other| other.pointer.address() < pointer.address());
        let (rank, stride) = (self.plain.len(), array.step());
        self.plain.insert(index, ClientArray { location, rank, pointer, stride, format, divisor });
    }

    pub fn add_doubles(&mut self, location: u8, slot: Slot) {
        self.doubles.push((location, slot));
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.doubles.is_empty()
    }

    /// Binds the arrays for these vertices and instances, at least one, and returns their bytes.
    /// Those are copied to `scratch` only if they lie apart, and then in the order of the shader's
    /// inputs, so that a driver sees nothing of where the allocator put them.
    pub fn bind<'a>(
        &self,
        driver: &mut Driver,
        arrays: &VertexArray,
        vertices: Range<usize>,
        instances: u32,
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        let mut extents = SmallVec::<[Extent; 4]>::new();
        // By rank: the array, its extent, and its offset in that.
        let mut places = [[0; 3]; MAX_ATTRIBUTES];
        for (index, array) in self.plain.iter().enumerate() {
            let ClientArray { rank, pointer, stride, format, divisor, .. } = *array;
            let elements = if divisor == 0 {
                vertices.clone()
            } else {
                0..instances.div_ceil(divisor) as usize
            };
            let start = pointer.skip(elements.start * stride as usize);
            let len = (elements.len() - 1) * stride as usize + format.bytes();
            let within = |extent: &Extent| start.address().wrapping_sub(extent.start.address());
            // Arrays that only touch may do so by chance.
            if extents.last().is_none_or(|extent| within(extent) >= extent.len) {
                extents.push(Extent { start, len: 0, offset: None });
            }
            let last = extents.len() - 1;
            let extent = &mut extents[last];
            extent.len = extent.len.max(within(extent) + len);
            TOO_MANY_BYTES.unless(extent.len <= MAX_CLIENT_BYTES)?;
            places[rank] = [index, last, within(extent)];
        }
        let total: usize = extents.iter().map(|extent| extent.len).sum();
        TOO_MANY_BYTES.unless(total <= MAX_CLIENT_BYTES)?;

        let bytes = |extent: &Extent| extent.start.bytes(extent.len).unwrap_or_default();
        let in_place = extents.len() == 1 && self.doubles.is_empty();
        scratch.clear();
        for &[index, extent, within] in &places[..self.plain.len()] {
            let ClientArray { location, stride, format, divisor, .. } = self.plain[index];
            let (extent, end) = (&mut extents[extent], scratch.len());
            if extent.offset.is_none() && !in_place {
                scratch.extend_from_slice(bytes(extent));
            }
            let offset = (*extent.offset.get_or_insert(end) + within) as u32;
            let attribute = Attribute::Array { buffer: None, offset, stride, format, divisor };
            driver.bind(Binding::Attribute(location, attribute));
        }
        if in_place {
            return Ok(bytes(&extents[0]));
        }
        for &(location, slot) in &self.doubles {
            let Some(array) = arrays.source_of(slot) else { continue };
            let (format, divisor) = (array.format, array.divisor);
            let elements = array.elements_of(vertices.clone(), instances);
            let (offset, stride) = (scratch.len() as u32, format.bytes() as u32);
            let end = scratch.len() + elements.len() * format.bytes();
            TOO_MANY_BYTES.unless(end <= MAX_CLIENT_BYTES)?;
            array.copy(driver, elements, scratch)?;
            // Elements past the end of a buffer must not be taken from the next array.
            scratch.resize(end, 0);
            let attribute = Attribute::Array { buffer: None, offset, stride, format, divisor };
            driver.bind(Binding::Attribute(location, attribute));
        }
        Ok(scratch)
    }
}
