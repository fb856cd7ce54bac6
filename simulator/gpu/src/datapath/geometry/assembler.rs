//! Clips, culls and sets up a group's primitives.

use super::shaded::Shaded;
use super::{Group, Visible};
use crate::datapath::draw::Front;
use crate::datapath::tiler::around;
use crate::technique::Primitive;
use crate::trace::Binning;

/// Keeps a group's visible triangles, and the vertices that they use.
pub struct Assembler {
    pub group: Group,
    /// The shaded vertex that each kept one is.
    pub kept: Vec<u16>,
    /// The reverse.
    pub places: Vec<u16>,
}

impl Assembler {
    /// Adds primitives with these corners, of which the first has this place in the group.
    #[inline(always)]
    pub fn add(
        &mut self,
        (first, corners): (u16, &[[u16; 3]]),
        front: &Front,
        binned: &Shaded,
        all_varyings: &[f32],
    ) -> Binning {
        let Self { group: Group { draw, first_primitive, triangles, varyings, .. }, kept, places } =
            self;
        let (topology, len) = (front.sources.assembly.topology, draw.program.varyings.len());
        let primitives = corners.len() as u32;
        let mut binning =
            Binning { primitives, corners: primitives * topology.corners(), ..Binning::default() };
        for (primitive, &corners) in (first..).zip(corners) {
            let position = |corner: usize| binned.positions[usize::from(corners[corner])];
            let positions = [position(0), position(1), position(2)];
            let is_clipped = || positions.iter().any(|&at| draw.setup.needs_clipping(at));
            let before = triangles.len();
            let size = binned.sizes[usize::from(corners[0])];
            draw.setup.primitive(topology, positions, size, |triangle| {
                triangles.push(Visible { triangle, corners, kept: 0, primitive });
            });
            if triangles.len() == before {
                binning.culled += 1;
                continue;
            }
            binning.clipped += u32::from(draw.mode.timed && is_clipped());
            if !draw.filters.is_empty() {
                let parts = triangles[before..].iter().map(|visible| visible.triangle.bounds);
                let bounds = parts.reduce(|all, part| around(Some(all), part)).unwrap_or_default();
                let number = *first_primitive + u64::from(primitive);
                let seen = Primitive { number, positions, bounds };
                if !draw.filters.iter().all(|keeps| keeps(&seen)) {
                    binning.dropped += 1;
                    triangles.truncate(before);
                    continue;
                }
            }
            let mut corners = corners;
            for corner in &mut corners {
                let place = &mut places[usize::from(*corner)];
                if *place == u16::MAX {
                    *place = kept.len() as u16;
                    kept.push(*corner);
                    varyings.extend_from_slice(&all_varyings[usize::from(*corner) * len..][..len]);
                }
                *corner = *place;
            }
            for visible in &mut triangles[before..] {
                (visible.corners, visible.kept) = (corners, kept.len() as u16);
            }
        }
        binning
    }
}
