//! Vertex arrays in the application's memory, which a driver takes as one run of bytes.

use std::ops::Range;

use smallvec::SmallVec;
use tilepipe_pipe::{Attribute, Binding, Draw, IndexType, Indices, VertexFormat};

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
    divisor: u32,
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
        let AttributeArray { pointer, format, divisor, .. } = *array;
        let index = self.0.partition_point(|other| other.pointer.address() < pointer.address());
        self.0.insert(
            index,
            ClientArray { location, pointer, stride: array.step(), format, divisor },
        );
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Binds the arrays for these vertices and instances, at least one, and returns their bytes.
    /// Those are copied to `scratch` only if they lie apart.
    pub fn bind<'a>(
        &self,
        driver: &mut Driver,
        vertices: Range<usize>,
        instances: u32,
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        let mut extents = SmallVec::<[Extent; 4]>::new();
        let mut total = 0;
        for &ClientArray { location, pointer, stride, format, divisor } in &self.0 {
            let elements = if divisor == 0 {
                vertices.clone()
            } else {
                0..instances.div_ceil(divisor) as usize
            };
            let start = pointer.skip(elements.start * stride as usize);
            let len = (elements.len() - 1) * stride as usize + format.bytes();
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
                Attribute::Array { buffer: None, offset: offset as u32, stride, format, divisor };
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

/// From the least to the greatest vertex of a draw, if it has any.
pub(super) fn vertex_range(driver: &mut Driver, draw: &Draw<'_>) -> Result<Option<Range<usize>>> {
    let count = draw.count as usize;
    Ok(match draw.indices {
        Indices::From(first) => Some(first as usize..first as usize + count),
        Indices::User(ty, bytes) => index_range(ty, bytes, draw.restart),
        Indices::Buffer(ty, id, offset) => {
            let bytes = driver.buffer_bytes(id, offset as usize, count * ty as usize)?;
            let range = index_range(ty, &bytes, draw.restart);
            driver.recycle(bytes);
            range
        }
    })
}

fn index_range(index_type: IndexType, bytes: &[u8], restart: bool) -> Option<Range<usize>> {
    fn bounds(indices: impl Iterator<Item = u32>) -> (u32, u32) {
        indices.fold((u32::MAX, 0), |(least, most), index| (least.min(index), most.max(index)))
    }
    fn range<const N: usize>(
        bytes: &[u8],
        skipped: Option<u32>,
        read: impl Fn([u8; N]) -> u32,
    ) -> Option<Range<usize>> {
        let indices = bytes.as_chunks().0.iter().map(|&index| read(index));
        let (least, most) = match skipped {
            Some(skipped) => bounds(indices.filter(|&index| index != skipped)),
            None => bounds(indices),
        };
        (least <= most).then(|| least as usize..most as usize + 1)
    }
    let skipped = restart.then(|| index_type.largest());
    match index_type {
        IndexType::U8 => range(bytes, skipped, |[index]| index.into()),
        IndexType::U16 => range(bytes, skipped, |index| u16::from_ne_bytes(index).into()),
        IndexType::U32 => range(bytes, skipped, u32::from_ne_bytes),
    }
}
