//! Index fetch, vertex fetch and primitive assembly.

use std::ops::Range;

use half::f16;
use tilepipe_ir::Vec4;

use super::number::{head, max};
use crate::{ComponentType, Draw, IndexType, Indices, Topology, VertexFormat};

/// The index at `position` in `bytes`, or 0 past their end.
#[inline]
pub fn fetch_index(index_type: IndexType, bytes: &[u8], position: u32) -> u32 {
    let size = index_type as usize;
    let start = position as usize * size;
    bytes.get(start..start + size).map_or(0, |index| match index_type {
        IndexType::U8 => index[0].into(),
        IndexType::U16 => u16::from_le_bytes(head(index)).into(),
        IndexType::U32 => u32::from_le_bytes(head(index)),
    })
}

/// One element of an attribute array, or `(0, 0, 0, 1)` if it is not wholly inside `bytes`.
/// [`Draw::element`] says which.
#[inline]
pub fn fetch_attribute(
    format: VertexFormat,
    bytes: &[u8],
    offset: u32,
    stride: u32,
    element: u32,
) -> Vec4 {
    let mut value = [0, 0, 0, if format.integer { 1 } else { 1f32.to_bits() }];
    let start = u64::from(offset) + u64::from(stride) * u64::from(element);
    let rest = usize::try_from(start).ok().and_then(|start| bytes.get(start..));
    if let Some(bytes) = rest.and_then(|rest| rest.get(..format.bytes())) {
        for (index, value) in value.iter_mut().enumerate().take(format.count.into()) {
            *value = component(format, bytes, index);
        }
    }
    value
}

#[inline(always)]
fn component(format: VertexFormat, element: &[u8], index: usize) -> u32 {
    let whole = |value: i64, largest: u32| match format {
        VertexFormat { integer: true, .. } => value as u32,
        VertexFormat { normalized: true, .. } => max(value as f32 / largest as f32, -1.0).to_bits(),
        VertexFormat { .. } => (value as f32).to_bits(),
    };
    // A packed component, moved to the top of a word, and the bits below it.
    let packed = || {
        let spare = if index < 3 { 22 } else { 30 };
        (u32::from_le_bytes(head(element)) >> (10 * index) << spare, spare)
    };
    let bytes = &element[index * format.component.bytes()..];
    match format.component {
        ComponentType::I8 => whole((bytes[0] as i8).into(), 127),
        ComponentType::U8 => whole(bytes[0].into(), 255),
        ComponentType::I16 => whole(i16::from_le_bytes(head(bytes)).into(), 32767),
        ComponentType::U16 => whole(u16::from_le_bytes(head(bytes)).into(), 65535),
        ComponentType::I32 => whole(i32::from_le_bytes(head(bytes)).into(), u32::MAX / 2),
        ComponentType::U32 => whole(u32::from_le_bytes(head(bytes)).into(), u32::MAX),
        ComponentType::PackedI10 => {
            let (bits, spare) = packed();
            whole((bits as i32 >> spare).into(), u32::MAX >> spare >> 1)
        }
        ComponentType::PackedU10 => {
            let (bits, spare) = packed();
            whole((bits >> spare).into(), u32::MAX >> spare)
        }
        ComponentType::Fixed => (i32::from_le_bytes(head(bytes)) as f32 / 65536.0).to_bits(),
        ComponentType::F16 => f16::from_le_bytes(head(bytes)).to_f32().to_bits(),
        ComponentType::F32 => u32::from_le_bytes(head(bytes)),
    }
}

impl IndexType {
    /// The index that restarts.
    #[inline]
    pub const fn largest(self) -> u32 {
        u32::MAX >> (32 - 8 * self as u32)
    }
}

impl Draw<'_> {
    /// The element of an array that a vertex of an instance reads.
    #[inline]
    pub fn element(&self, has_buffer: bool, divisor: u32, index: u32, instance: u32) -> u32 {
        let first = if has_buffer { 0 } else { self.first_user_vertex };
        instance.checked_div(divisor).unwrap_or(index.wrapping_sub(first))
    }

    /// The positions of its vertices, cut at each restart. Each run forms primitives as a draw of
    /// its own would. `indices` are the bytes from its first index on, if it has any.
    pub fn runs<'a>(&self, indices: &'a [u8]) -> impl Iterator<Item = Range<u32>> + use<'a> {
        let restarting = match self.indices {
            Indices::Buffer(kind, ..) | Indices::User(kind, _) if self.restart => Some(kind),
            Indices::Buffer(..) | Indices::User(..) | Indices::From(_) => None,
        };
        let count = self.count;
        let cuts = restarting.into_iter().flat_map(move |kind| {
            let stored = (indices.len() / kind as usize).min(count as usize) as u32;
            (0..stored).filter(move |&at| fetch_index(kind, indices, at) == kind.largest())
        });
        let mut start = 0;
        let run = move |end: u32| std::mem::replace(&mut start, end.saturating_add(1))..end;
        cuts.chain([count]).map(run).filter(|run| !run.is_empty())
    }

    /// How many whole primitives all its instances have. `indices` are as in [`Draw::runs`].
    pub fn primitives(&self, indices: &[u8]) -> u64 {
        let of_run = |run: Range<u32>| self.topology.primitive_count(run.end - run.start);
        u64::from(self.runs(indices).map(of_run).sum::<u32>()) * u64::from(self.instances)
    }
}

impl Topology {
    /// How many vertices one primitive has.
    #[inline]
    pub const fn corners(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines | Self::LineStrip | Self::LineLoop => 2,
            Self::Triangles | Self::TriangleStrip | Self::TriangleFan => 3,
        }
    }

    /// How many primitives a draw of `count` vertices makes.
    #[inline]
    pub const fn primitive_count(self, count: u32) -> u32 {
        match self {
            Self::Points | Self::Lines | Self::Triangles => count / self.corners(),
            Self::LineLoop if count > 1 => count,
            _ => count.saturating_sub(self.corners() - 1),
        }
    }

    /// Which of a draw's `count` vertices make up primitive `n`. Points and lines repeat their
    /// last vertex, so the third is always the one that flat varyings come from.
    #[inline]
    pub const fn primitive(self, n: u32, count: u32) -> [u32; 3] {
        match self {
            Self::Points => [n; 3],
            Self::Lines => [2 * n, 2 * n + 1, 2 * n + 1],
            Self::LineLoop if n + 1 == count => [n, 0, 0],
            Self::LineStrip | Self::LineLoop => [n, n + 1, n + 1],
            Self::Triangles => [3 * n, 3 * n + 1, 3 * n + 2],
            Self::TriangleStrip => [n + n % 2, n + 1 - n % 2, n + 2],
            Self::TriangleFan => [0, n + 1, n + 2],
        }
    }
}
