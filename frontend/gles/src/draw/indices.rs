//! A draw's indices: where they are, their range, and those that cut quads into triangles.

use std::ops::Range;

use tilepipe_pipe::{self as pipe, Draw, IndexType, Topology, fixed::fetch_index};

use super::{Geometry, Indices, Mode};
use crate::{
    Context,
    device::Driver,
    error::{Result, invalid_operation},
};

impl Context {
    /// The indices as a driver takes them, and how many there are. The element buffer's id holds
    /// only while the device is locked.
    #[inline(always)]
    pub(super) fn find_indices<'a>(
        &self,
        geometry: &Geometry<'a>,
    ) -> Result<(pipe::Indices<'a>, u32)> {
        let count = geometry.count;
        Ok(match (geometry.indices, &self.arrays.objects.current.elements) {
            (Indices::From(first), _) => (pipe::Indices::From(first), count),
            (Indices::User(ty, bytes), _) => (pipe::Indices::User(ty, bytes), count),
            (Indices::Buffer(ty, id, offset), _) => (pipe::Indices::Buffer(ty, id, offset), count),
            (Indices::Elements(ty, pointer), None) => {
                let bytes = pointer.bytes(count as usize * ty as usize);
                let bytes = bytes.ok_or(invalid_operation("there are no indices"))?;
                (pipe::Indices::User(ty, bytes), count)
            }
            (Indices::Elements(ty, offset), Some(buffer)) => {
                let elements = buffer.lock();
                let Some(id) = elements.source()? else { return Ok((pipe::Indices::From(0), 0)) };
                // Indices past the end of the buffer are dropped.
                let held = elements.size.saturating_sub(offset.address()) >> (ty as u32).ilog2();
                let indices = pipe::Indices::Buffer(ty, id, offset.address() as u32);
                (indices, held.min(count as usize) as u32)
            }
        })
    }
}

/// Lends `action` the vertex at each of the first `count` positions.
pub(super) fn with_indices<T>(
    driver: &mut Driver,
    (indices, count): (pipe::Indices<'_>, u32),
    action: impl FnOnce(&dyn Fn(u32) -> u32) -> T,
) -> Result<T> {
    Ok(match indices {
        pipe::Indices::From(first) => action(&|position| first + position),
        pipe::Indices::User(ty, bytes) => action(&|position| fetch_index(ty, bytes, position)),
        pipe::Indices::Buffer(ty, id, offset) => {
            let bytes = driver.buffer_bytes(id, offset as usize, count as usize * ty as usize)?;
            let result = action(&|position| fetch_index(ty, &bytes, position));
            driver.recycle(bytes);
            result
        }
    })
}

/// The triangles of a draw of quads or of a polygon, whose indices are written to `bytes`.
pub(super) fn triangulate<'a>(
    driver: &mut Driver,
    mode: Mode,
    draw: Draw<'a>,
    bytes: &'a mut Vec<u8>,
) -> Result<Draw<'a>> {
    let is_short = match draw.indices {
        pipe::Indices::From(first) => first + draw.count <= u16::MAX.into(),
        pipe::Indices::User(ty, _) | pipe::Indices::Buffer(ty, ..) => ty != IndexType::U32,
    };
    bytes.clear();
    with_indices(driver, (draw.indices, draw.count), |index_at| {
        let indices = mode.decompose(draw.count).map(index_at);
        if is_short {
            indices.for_each(|index| bytes.extend((index as u16).to_le_bytes()));
        } else {
            indices.for_each(|index| bytes.extend(index.to_le_bytes()));
        }
    })?;
    let ty = if is_short { IndexType::U16 } else { IndexType::U32 };
    let (indices, count) = (pipe::Indices::User(ty, bytes), 3 * mode.pieces(draw.count));
    Ok(Draw { topology: Topology::Triangles, indices, count, ..draw })
}

/// From the least to the greatest vertex of a draw, if it has any.
pub(super) fn vertex_range(driver: &mut Driver, draw: &Draw<'_>) -> Result<Option<Range<usize>>> {
    let count = draw.count as usize;
    Ok(match draw.indices {
        pipe::Indices::From(first) => Some(first as usize..first as usize + count),
        pipe::Indices::User(ty, bytes) => index_range(ty, bytes, draw.restart),
        pipe::Indices::Buffer(ty, id, offset) => {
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
