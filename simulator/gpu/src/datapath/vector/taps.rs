//! Samples that take several taps, or that read a cube map.

use tilepipe_isa::{LANES, Register, Sample};
use tilepipe_pipe::TextureKind;
use tilepipe_simd::kernels::anisotropy;
use tilepipe_simd::kernels::filter::Texels;
use tilepipe_simd::kernels::neighbors::{Filters, Neighbors};
use tilepipe_simd::kernels::place::{Faces, Place, array_layer, wrapped};
use tilepipe_simd::kernels::seams;
use tilepipe_simd::{Lanes, each, kernel};

use super::decode::Decoder;
use super::sample::{Levels, Notes, Source};
use crate::datapath::texture_unit::{BoundTexture, Footprint, NO_LINE};

#[inline(never)]
pub fn sample<V: Lanes, D: Decoder<V>>(
    source: &Source<'_>,
    decoder: D,
    request: &Sample,
    out: &mut Register,
    mut read: Option<&mut Footprint>,
) {
    kernel!(V, {
        if let Some(read) = &mut read {
            read.start(0, request.active);
        }
        for group in 0..LANES / V::COUNT {
            let active = (request.active >> (V::COUNT * group)) as u32 & V::ALL;
            if active != 0 {
                let (decoder, read) = (decoder.for_group(request, group), read.as_deref_mut());
                source.write(mean(source, decoder, request, (group, active), read), group, out);
            }
        }
    })
}

/// The running mean of the taps of a vector of lanes.
#[inline(always)]
fn mean<V: Lanes, D: Decoder<V>>(
    source: &Source<'_>,
    decoder: D,
    request: &Sample,
    (group, active): (usize, u32),
    mut read: Option<&mut Footprint>,
) -> D::Texels {
    let (BoundTexture { view, levels, .. }, desc) = (source.texture, &source.desc);
    let (sampler, corners, first_lane) = (&view.sampler, source.corners(), V::COUNT * group);
    let coords = each!(axis < 3, V::load(request.coords[axis], group));
    let center = Place::new(desc.kind, source.wrap, coords);
    let layer = match &center.faces {
        Some(faces) => Some(faces.layer()),
        None if desc.kind == TextureKind::D2Array => Some(array_layer(coords[2], desc.layers)),
        None => None,
    };
    let spread = if sampler.needs_lod(desc.levels) {
        anisotropy::Footprint::of_group(desc, &center, request, (group, active), sampler.max_taps())
    } else {
        anisotropy::Footprint::round(V::zero())
    };
    let (filters, numbers) = Filters::choose(sampler, desc.levels, spread.lod, active);
    let mixing = numbers.weight.above(V::zero()).bits() & active;
    let both = [Levels::numbered(levels, numbers.low), Levels::numbered(levels, numbers.high)];
    if let Some(read) = &mut read {
        read.sampled[1] |= u64::from(mixing) << first_lane;
    }

    let (mut mean, mut rows) = (D::Texels::zero(), 0);
    for tap in 0..sampler.max_taps() {
        let tapping = active & spread.taps.above(V::int(tap.into())).bits();
        if tapping == 0 {
            break;
        }
        let unwrapped = spread.coordinate(desc, center.unwrapped, tap);
        let [s, t] = each!(axis < 2, wrapped(unwrapped[axis], source.wrap[axis]));
        let place = Place { coordinate: [s, t, V::zero()], unwrapped, faces: center.faces };
        let mut color = D::Texels::zero();
        // A loop, so that the filter is compiled once.
        for (number, (level, lanes)) in both.iter().zip([tapping, tapping & mixing]).enumerate() {
            if lanes == 0 {
                break;
            }
            let mut notes = Notes { corners: &mut [], group, lanes: V::from_bits(lanes) };
            if let Some(read) = &mut read {
                read.make_room(rows + corners);
                notes.corners = &mut read.lines[rows..rows + corners];
            }
            rows += corners;
            let own = match seam_crossing(source, level, (&place, filters), lanes) {
                Some(crossing) => across_seams(source, decoder, level, crossing, notes),
                None => source.filter(
                    decoder,
                    &source.in_layer(*level, layer),
                    (&place, filters),
                    notes,
                ),
            };
            color = if number == 0 { own } else { color.mix(own, numbers.weight) };
        }
        if tap == 0 {
            mean = color;
            continue;
        }
        mean = mean.mix(color, spread.weight(tap));
        if let Some(read) = &mut read {
            read.note_tap(tap.into(), u64::from(tapping) << first_lane);
        }
    }
    mean
}

/// The faces and the texels of a filter that reaches over an edge of a cube in some of these lanes.
#[inline(always)]
fn seam_crossing<V: Lanes>(
    source: &Source<'_>,
    level: &Levels<V>,
    (place, filters): (&Place<V>, Filters<V>),
    lanes: u32,
) -> Option<(Faces<V>, [Neighbors<V>; 2])> {
    if !source.is_seamless {
        return None;
    }
    let (faces, size) = (place.faces?, level.size[0]);
    let neighbors = each!(axis < 2, filters.unbounded_neighbors(place.coordinate[axis], size));
    if seams::crossed(size, neighbors).bits() & lanes == 0 {
        None
    } else {
        Some((faces, neighbors))
    }
}

#[inline(never)]
fn across_seams<V: Lanes, D: Decoder<V>>(
    source: &Source<'_>,
    decoder: D,
    level: &Levels<V>,
    (faces, [x, y]): (Faces<V>, [Neighbors<V>; 2]),
    notes: Notes<'_, V>,
) -> D::Texels {
    kernel!(V, {
        let size = level.size[0];
        let beyond = each!(i < 4, {
            let along = [x.low, x.high, y.low, y.high][i];
            along.signed_shr(31) | along.equals(size)
        });
        let mut corner = 0;
        seams::filter(
            &faces,
            size,
            [x, y],
            #[inline(always)]
            |[column, row, face]| {
                let level = source.in_layer(*level, Some(face));
                if let Some(lines) = notes.corners.get_mut(corner) {
                    // No texel lies beyond a corner of the cube.
                    let lanes = notes.lanes.without(beyond[corner % 2] & beyond[2 + corner / 2]);
                    let line = source.line(&level, [column, row]);
                    lanes.select(line, V::splat(NO_LINE)).store(lines, notes.group);
                }
                corner += 1;
                decoder.fetch(source, &level, [column, row])
            },
        )
    })
}
