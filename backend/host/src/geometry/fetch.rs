//! Vertex fetch, a vector of vertices at a time.

use bytemuck::cast;
use tilepipe_clif::Row;
use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{ComponentType, VertexFormat, fixed};
use tilepipe_simd::{Lanes, each};

use crate::batch::{AttributeSource, DrawCall, Sources};
use crate::row::store;

/// An attribute array.
struct Array<'a> {
    bytes: &'a [u8],
    offset: u32,
    stride: u32,
    format: VertexFormat,
    first_vertex: u32,
}

/// Fills an attribute's rows for up to a batch of vertices.
#[inline(always)]
pub fn fetch<V: Lanes>(
    (source, call, sources): (AttributeSource, &DrawCall, &Sources),
    groups: &[V::PerLane<u32>],
    (rows, places): (&mut [Row], [usize; 4]),
    fast_paths: bool,
) {
    let array = match source {
        AttributeSource::Constant(value) => {
            return (0..4).for_each(|i| rows[places[i]].0.fill(value[i]));
        }
        AttributeSource::Array { buffer, offset, stride, format } => {
            let (bytes, first_vertex) = match buffer {
                Some(buffer) => (&sources.buffers[buffer][..], 0),
                None => (&sources.bytes[call.user_vertices.clone()], call.first_user_vertex),
            };
            Array { bytes, offset, stride, format, first_vertex }
        }
    };
    for (group, indices) in groups.iter().enumerate() {
        let quick = if fast_paths { array.common::<V>(indices) } else { None };
        let values = match quick {
            Some(values) => values,
            None => columns::<V>(&array.any::<V>(indices)),
        };
        for (place, value) in places.into_iter().zip(values) {
            store(&mut rows[place], group, value);
        }
    }
}

#[inline(always)]
fn columns<V: Lanes>(elements: &V::PerLane<Vec4>) -> [V; 4] {
    V::columns(each!(lane < V::COUNT, &elements[lane]))
}

impl Array<'_> {
    #[inline(never)]
    fn any<V: Lanes>(&self, indices: &V::PerLane<u32>) -> V::PerLane<Vec4> {
        let mut values = each!(_lane < V::COUNT, Vec4::default());
        for (value, index) in values.as_mut().iter_mut().zip(*indices) {
            let element = index.wrapping_sub(self.first_vertex);
            *value =
                fixed::fetch_attribute(self.format, self.bytes, self.offset, self.stride, element);
        }
        values
    }

    /// The first `N` bytes from a vertex's element on, if there are so many.
    #[inline(always)]
    fn head<const N: usize>(&self, index: u32) -> Option<&[u8; N]> {
        let element = u64::from(index.wrapping_sub(self.first_vertex));
        let start =
            usize::try_from(u64::from(self.offset) + element * u64::from(self.stride)).ok()?;
        self.bytes.get(start..start.checked_add(N)?)?.try_into().ok()
    }

    /// The same for each lane's vertex.
    #[inline(always)]
    fn heads<V: Lanes, const N: usize>(
        &self,
        indices: &V::PerLane<u32>,
    ) -> Option<V::PerLane<&[u8; N]>> {
        let mut heads = each!(_lane < V::COUNT, const { &[0; N] });
        for lane in 0..V::COUNT {
            heads[lane] = self.head(indices[lane])?;
        }
        Some(heads)
    }

    /// Floats and normalised bytes, away from the end of the array.
    #[inline(always)]
    fn common<V: Lanes>(&self, indices: &V::PerLane<u32>) -> Option<[V; 4]> {
        let values = match self.format.component {
            ComponentType::F32 => {
                let heads = self.heads::<V, 16>(indices)?;
                columns::<V>(&each!(lane < V::COUNT, cast(*heads[lane])))
            }
            ComponentType::U8 if self.format.normalized => {
                let heads = self.heads::<V, 4>(indices)?;
                let words = V::from_fn(|lane| u32::from_le_bytes(*heads[lane]));
                let byte = V::splat(0xff);
                each!(i < 4, (words.shr(8 * i as u32) & byte).to_float().fdiv(V::float(255.0)))
            }
            _ => return None,
        };
        let missing = [V::zero(), V::zero(), V::zero(), V::float(1.0)];
        Some(each!(i < 4, if i < usize::from(self.format.count) { values[i] } else { missing[i] }))
    }
}
