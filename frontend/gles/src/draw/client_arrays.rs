//! Vertex arrays in the application's memory, which a driver takes as one run of bytes.

use std::ops::Range;

use smallvec::SmallVec;
use tilepipe_pipe::{Attribute, Binding, IndexType, VertexFormat};

use crate::{
    abi::In,
    device::Driver,
    error::{Result, out_of_memory},
    vertex_array::AttributeArray,
};

/// The most bytes that one draw takes from the application's arrays.
const MAX_BYTES: usize = 1 << 30;

struct ClientArray {
    location: u8,
    pointer: In<u8>,
    stride: u32,
    format: VertexFormat,
}

/// The arrays of one draw, in the order of their addresses.
#[derive(Default)]
pub(super) struct ClientArrays(SmallVec<[ClientArray; 4]>);

/// Memory that one array covers, or several interleaved ones.
struct Extent {
    start: In<u8>,
    len: usize,
}

impl ClientArrays {
    pub fn add(&mut self, location: u8, array: &AttributeArray) {
        let AttributeArray { pointer, format, .. } = *array;
        let index = self.0.partition_point(|other| other.pointer.address() < pointer.address());
        self.0.insert(index, ClientArray { location, pointer, stride: array.step(), format });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Binds the arrays for these vertices, at least one, and returns their bytes. Those are
    /// copied to `scratch` only if they lie apart.
    pub fn bind<'a>(
        &self,
        driver: &mut Driver,
        vertices: Range<usize>,
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        let mut extents = SmallVec::<[Extent; 4]>::new();
        let mut total = 0;
        for &ClientArray { location, pointer, stride, format } in &self.0 {
            let start = pointer.skip(vertices.start * stride as usize);
            let len = (vertices.len() - 1) * stride as usize + format.bytes();
            let within = |extent: &Extent| start.address().wrapping_sub(extent.start.address());
            if extents.last().is_none_or(|extent| within(extent) > extent.len) {
                extents.push(Extent { start, len: 0 });
            }
            let last = extents.len() - 1;
            let extent = &mut extents[last];
            let offset = total - extent.len + within(extent);
            total = total.max(offset + len);
            extent.len = extent.len.max(within(extent) + len);
            out_of_memory("the draw takes more than 1 GiB from the application's arrays")
                .unless(total <= MAX_BYTES)?;
            let attribute =
                Attribute::Array { buffer: None, offset: offset as u32, stride, format };
            driver.bind(Binding::Attribute(location, attribute));
        }
        let bytes = |extent: &Extent| extent.start.bytes(extent.len).unwrap_or_default();
        if let [only] = &extents[..] {
            return Ok(bytes(only));
        }
        scratch.clear();
        extents.iter().for_each(|extent| scratch.extend_from_slice(bytes(extent)));
        Ok(scratch)
    }
}

/// From the least to the greatest of some indices, at least one.
pub(super) fn index_range(index_type: IndexType, bytes: &[u8]) -> Range<usize> {
    fn range<const N: usize>(bytes: &[u8], read: impl Fn([u8; N]) -> u32) -> Range<usize> {
        let indices = bytes.as_chunks().0.iter().map(|&index| read(index));
        let (least, most) =
            indices.fold((u32::MAX, 0), |(least, most), index| (least.min(index), most.max(index)));
        least as usize..most as usize + 1
    }
    match index_type {
        IndexType::U8 => range(bytes, |[index]| index.into()),
        IndexType::U16 => range(bytes, |index| u16::from_ne_bytes(index).into()),
        IndexType::U32 => range(bytes, u32::from_ne_bytes),
    }
}
