//! Flat varyings and interpolation with perspective, a triangle's quads at a time.

use tilepipe_isa::{Batch, Interpolation, LANES, Semantic};
use tilepipe_simd::kernels::interpolate::{Barycentrics, broadcast, centers, plane_at, varying};
use tilepipe_simd::{Lanes, MOST_LANES, each};

use crate::datapath::draw::DrawState;
use crate::datapath::fragments::{BATCH_QUADS, Quad};
use crate::datapath::tile::Listed;

/// The consecutive lanes that one triangle has.
#[derive(Clone, Copy, Default)]
struct Stretch<'a> {
    first: usize,
    end: usize,
    corners: [&'a [f32]; 3],
}

/// A value for each lane, and room for a vector that starts at the last quad.
type Padded = [f32; LANES + MOST_LANES];

/// A triangle's last vector may reach into the lanes of later ones, which then overwrite it.
#[inline(always)]
pub fn run<V: Lanes>(quads: &[Quad], list: &[Listed], draw: &DrawState, batch: &mut Batch) -> bool {
    let mut position = None;
    for (input, port) in draw.fragment.shader.code.inputs().iter().enumerate() {
        match (port.semantic, port.interpolation) {
            (Semantic::Generic(_), Interpolation::Perspective) => {}
            (Semantic::Generic(_), Interpolation::Centroid) if draw.setup.samples == 1 => {}
            (Semantic::Generic(_), Interpolation::Constant) => {}
            (Semantic::Position, _) => position = Some(input),
            _ => return false,
        }
    }
    let mut weights: [Padded; 2] = [[0.0; _]; 2];
    let (mut stretches, mut count, mut first) = ([Stretch::default(); BATCH_QUADS], 0, 0);
    for own in quads.chunk_by(|a, b| a.entry == b.entry) {
        let (group, visible) = list[own[0].entry as usize];
        let (planes, [a, b, c]) = (&visible.triangle.planes, visible.corners);
        let barycentrics = Barycentrics::<V>::new(planes);
        for (number, some) in own.chunks(V::QUADS).enumerate() {
            let (lane, centers) = ((first + number * V::COUNT) % LANES, centers_of::<V>(some));
            let perspective = barycentrics.perspective(centers);
            each!(corner < 2, perspective[corner].store(&mut weights[corner][lane..], 0));
            if let Some(input) = position {
                let offset = barycentrics.offset(centers);
                let depth = plane_at(broadcast(planes.depth), offset);
                let values =
                    [centers[0], centers[1], depth, plane_at(barycentrics.inverse_w, offset)];
                for (lanes, value) in batch.input_mut(input).iter_mut().zip(values) {
                    store_from(lanes, lane, value);
                }
            }
        }
        let corners = [group.varyings(a), group.varyings(b), group.varyings(c)];
        stretches[count] = Stretch { first, end: first + 4 * own.len(), corners };
        (count, first) = (count + 1, first + 4 * own.len());
    }

    for (at, place) in draw.program.varyings.iter().enumerate() {
        let out = &mut batch.input_mut(place.input)[place.component];
        for &Stretch { first, end, corners } in &stretches[..count] {
            if place.interpolation == Interpolation::Constant {
                out[first..end].fill(corners[2][at]);
                continue;
            }
            let corners = each!(corner < 3, V::float(corners[corner][at]));
            let mut lane = first;
            while lane < LANES.min(end) {
                let weights =
                    each!(corner < 2, V::load(&weights[corner][lane..lane + V::COUNT], 0));
                store_from(out, lane, varying(corners, weights));
                lane += V::COUNT;
            }
        }
    }
    true
}

/// The pixels' centres in up to a vector of quads.
#[inline(always)]
fn centers_of<V: Lanes>(quads: &[Quad]) -> [V; 2] {
    let corners = each!(quad < V::QUADS, {
        [bytemuck::cast::<_, u32>(quads[quad.min(quads.len() - 1)].corner); 4]
    });
    let within = V::from_fn(|lane| (lane & 1 | (lane & 2) << 15) as u32);
    let pixels = V::from_quads(each!(quad < V::QUADS, &corners[quad])) + within;
    [centers(pixels & V::splat(0xffff)), centers(pixels.shr(16))]
}

/// Stores as many quads as there is room for.
#[inline(always)]
fn store_from<V: Lanes>(lanes: &mut [f32; LANES], first: usize, values: V) {
    if first <= LANES - V::COUNT {
        return values.store(&mut lanes[first..first + V::COUNT], 0);
    }
    let quads = values.quads();
    for quad in 0..V::QUADS - 1 {
        if let Some(to) = lanes.as_chunks_mut::<4>().0.get_mut(first / 4 + quad) {
            *to = bytemuck::cast(quads[quad]);
        }
    }
}
