//! Vertex fetch, a vector of vertices at a time.

use bytemuck::cast;
use tilepipe_clif::Row;
use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{ComponentType, VertexFormat, fixed};
use tilepipe_simd::kernels::filter::widen_half;
use tilepipe_simd::{Lanes, Strided, each};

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

/// Fills an attribute's rows for up to a batch of vertices, given their indices and instances.
#[inline(always)]
pub fn fetch<V: Lanes>(
    (source, call, sources): (AttributeSource, &DrawCall, &Sources),
    [indices, instances]: [&[V::PerLane<u32>]; 2],
    (rows, places): (&mut [Row], [usize; 4]),
    fast_paths: bool,
) {
    let (array, divisor) = match source {
        AttributeSource::Constant(value) => {
            return (0..4).for_each(|i| rows[places[i]].0.fill(value[i]));
        }
        AttributeSource::Array { buffer, offset, stride, format, divisor } => {
            let (bytes, first_vertex) = match buffer {
                Some(buffer) => (&sources.buffers[buffer][..], 0),
                None => (&sources.bytes[call.user_vertices.clone()], call.first_user_vertex),
            };
            let first_vertex = if divisor == 0 { first_vertex } else { 0 };
            (Array { bytes, offset, stride, format, first_vertex }, divisor)
        }
    };
    let mut divided = each!(_group < V::GROUPS, V::zero().lanes());
    let elements = match divisor {
        0 => indices,
        1 => instances,
        _ => {
            for (quotients, instances) in divided.as_mut().iter_mut().zip(instances) {
                *quotients = each!(lane < V::COUNT, instances[lane] / divisor);
            }
            &divided.as_ref()[..instances.len()]
        }
    };
    let done = if fast_paths { array.common::<V>(elements, rows, places) } else { 0 };
    for (group, indices) in elements.iter().enumerate().filter(|(group, _)| done >> group & 1 == 0)
    {
        store_all(rows, places, group, columns::<V>(&array.any::<V>(indices)));
    }
}

#[inline(always)]
fn store_all<V: Lanes>(rows: &mut [Row], places: [usize; 4], group: usize, values: [V; 4]) {
    each!(i < 4, store(&mut rows[places[i]], group, values[i]));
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

    /// All but a few rare formats, away from the end of the array. Returns the groups that it filled,
    /// one bit each.
    #[inline(always)]
    fn common<V: Lanes>(
        &self,
        groups: &[V::PerLane<u32>],
        rows: &mut [Row],
        places: [usize; 4],
    ) -> u32 {
        let (format, bytes) =
            (self.format, self.bytes.get(self.offset as usize..).unwrap_or_default());
        let one = if format.integer { V::int(1) } else { V::float(1.0) };
        /// Fills the rows with the `$values` that the first `$size` bytes of each element give.
        macro_rules! fill {
            ($size:literal, |$heads:ident| $values:expr) => {{
                let Some(array) = Strided::<$size>::new(bytes, self.stride, self.first_vertex)
                else {
                    return 0;
                };
                let mut done = 0;
                for (group, indices) in groups.iter().enumerate() {
                    let Some($heads) = array.get::<V>(indices) else { continue };
                    let mut values: [V; 4] = $values;
                    each!(i < 4, {
                        if i > 0 && i >= usize::from(format.count) {
                            values[i] = if i == 3 { one } else { V::zero() };
                        }
                    });
                    store_all(rows, places, group, values);
                    done |= 1 << group;
                }
                done
            }};
        }
        match format.component {
            ComponentType::F32 => {
                fill!(16, |heads| columns::<V>(&each!(lane < V::COUNT, cast(*heads[lane]))))
            }
            ComponentType::U8 if format.normalized => fill!(4, |heads| {
                let words = V::from_fn(|lane| u32::from_le_bytes(*heads[lane]));
                let byte = V::splat(0xff);
                each!(i < 4, (words.shr(8 * i as u32) & byte).to_float().fdiv(V::float(255.0)))
            }),
            ComponentType::U32 if !format.integer => 0,
            _ => fill!(16, |heads| {
                let words = columns::<V>(&each!(lane < V::COUNT, cast(*heads[lane])));
                let mut values = words;
                for (index, value) in values.iter_mut().enumerate().take(format.count.into()) {
                    *value = component(format, &words, index as u32);
                }
                values
            }),
        }
    }
}

/// One component, from the first four words of each lane's element.
#[inline(always)]
fn component<V: Lanes>(format: VertexFormat, words: &[V; 4], index: u32) -> V {
    use ComponentType::{F16, F32, Fixed, I8, I16, I32, PackedI10, PackedU10, U8, U16, U32};
    /// A half's NaN becomes a quiet one.
    const QUIET: u32 = 1 << 22;
    let step = match format.component {
        PackedI10 | PackedU10 => 10,
        I8 | U8 | I16 | U16 | I32 | U32 | Fixed | F16 | F32 => 8 * format.component.bytes() as u32,
    };
    let (word, shift) = (words[(index * step / 32) as usize % 4], index * step % 32);
    let unused = 32 - step.min(32 - shift);
    let at_top = word.shl(unused - shift);
    let (value, largest) = match format.component {
        I8 | I16 | I32 | PackedI10 => (at_top.signed_shr(unused), u32::MAX >> unused >> 1),
        U8 | U16 | U32 | PackedU10 => (at_top.shr(unused), u32::MAX >> unused),
        Fixed => return word.to_float().fmul(V::float(1.0 / 65536.0)),
        F16 => {
            let value = widen_half(at_top);
            return value | value.fabs().above(V::float(f32::INFINITY)) & V::splat(QUIET);
        }
        F32 => return word,
    };
    match format {
        VertexFormat { integer: true, .. } => value,
        VertexFormat { normalized: true, .. } => {
            value.to_float().fdiv(V::float(largest as f32)).fmax(V::float(-1.0))
        }
        VertexFormat { .. } => value.to_float(),
    }
}
