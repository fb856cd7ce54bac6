//! Texture sampling: the face, the levels and the filter.

use tilepipe_ir::{Sample, Vec4};

use super::filter::{self, Filtered, Neighbors, Unorm15};
use super::lod;
use super::number::clamp;
use crate::{Arithmetic, Channel, Filter, Sampler, SamplerView, TextureDesc, TextureKind};

/// Answers one lane of a request.
///
/// `fetch(level, [x, y, layer])` returns bytes that start with the block of that texel, and is
/// called once for each texel that the filter reads.
#[inline]
pub fn sample<Bytes: AsRef<[u8]>, const N: usize>(
    desc: &TextureDesc,
    view: &SamplerView,
    request: &Sample<'_, N>,
    lane: usize,
    mut fetch: impl FnMut(u8, [u32; 3]) -> Bytes,
) -> Vec4 {
    let (format, info) = (desc.format, desc.format.info());
    let sampler = if info.is_filterable { view.sampler } else { view.sampler.unfiltered() };
    let lookup = Lookup::new(desc, &sampler, request, lane);
    let reference = request.reference.map_or(0.0, |references| clamp(references[lane], 0.0, 1.0));
    let color = match (info.arithmetic, sampler.compare) {
        (_, Some(compare)) if format.depth_bits() != 0 => lookup.filter(|level, at| {
            let depth = format.unpack(fetch(level, at).as_ref())[0];
            [if compare.passes(reference, depth) { 1.0 } else { 0.0 }, 0.0, 0.0, 1.0]
        }),
        (Arithmetic::Bytes, _) => lookup
            .filter(|level, at| {
                Unorm15::new(format.unpack8_at(fetch(level, at).as_ref(), at[0], at[1]))
            })
            .to_floats(),
        (Arithmetic::Floats | Arithmetic::Integers, _) => {
            lookup.filter(|level, at| format.unpack(fetch(level, at).as_ref()))
        }
    };
    view.swizzle.map(|channel| match channel {
        Channel::Zero => 0,
        Channel::One => info.arithmetic.one(),
        channel => color[channel as usize].to_bits(),
    })
}

impl Sampler {
    fn unfiltered(self) -> Self {
        let nearest = Filter::Nearest;
        Self { min: nearest, mag: nearest, mip: self.mip.map(|_| nearest), ..self }
    }

    /// Whether the level of detail can change a sample of a texture with so many levels.
    #[inline]
    pub fn needs_lod(&self, levels: u8) -> bool {
        self.min != self.mag || (self.mip.is_some() && levels > 1)
    }

    /// The highest level of detail that magnifies, in 256ths of a level. It is above 0 where a
    /// minified texture would otherwise look sharper than a magnified one.
    #[inline]
    pub fn last_magnified(&self) -> i32 {
        let sharpens = (self.mag, self.min) == (Filter::Linear, Filter::Nearest);
        if sharpens && self.mip.is_some() { 128 } else { 0 }
    }
}

/// Where a sample falls in a texture.
struct Lookup<'a> {
    desc: &'a TextureDesc,
    sampler: &'a Sampler,
    /// On the face, and not yet wrapped.
    coordinate: [f32; 3],
    offset: [i8; 3],
    face: u32,
    /// In 256ths of a level.
    lod: i32,
}

impl<'a> Lookup<'a> {
    #[inline(always)]
    fn new<const N: usize>(
        desc: &'a TextureDesc,
        sampler: &'a Sampler,
        request: &Sample<'_, N>,
        lane: usize,
    ) -> Self {
        let [s, t, r, _] = request.coords_of(lane);
        let coordinate = [s, t, r];
        let (face, slices) = match desc.kind {
            TextureKind::D2 => (None, None),
            TextureKind::D3 => (None, Some(desc.layers as f32)),
            TextureKind::Cube => (Some(Face::towards(coordinate)), None),
        };
        let to_texels = |gradient| {
            let [u, v, w] = face.map_or(gradient, |face| face.gradient(gradient));
            let w = slices.map_or(0.0, |slices| w * slices);
            [u * desc.width as f32, v * desc.height as f32, w]
        };
        Self {
            desc,
            sampler,
            coordinate: face.map_or(coordinate, Face::coordinate),
            offset: request.offset,
            face: face.map_or(0, |face| face.index),
            lod: if sampler.needs_lod(desc.levels) {
                lod::of_lane(request, lane, to_texels)
            } else {
                0
            },
        }
    }

    #[inline(always)]
    fn filter<T: Filtered>(&self, mut texel: impl FnMut(u8, [u32; 3]) -> T) -> T {
        if self.lod <= self.sampler.last_magnified() {
            return self.level(0, self.sampler.mag, &mut texel);
        }
        let (filter, lod) =
            (self.sampler.min, self.lod.min((i32::from(self.desc.levels) - 1) << 8));
        let (level, weight) = match self.sampler.mip {
            None => (0, 0),
            Some(Filter::Nearest) => ((lod + 127) >> 8, 0),
            Some(Filter::Linear) => (lod >> 8, lod & 255),
        };
        let fine = self.level(level as u8, filter, &mut texel);
        if weight == 0 {
            return fine;
        }
        fine.mix(self.level(level as u8 + 1, filter, &mut texel), weight)
    }

    #[inline(always)]
    fn level<T: Filtered>(
        &self,
        level: u8,
        filter: Filter,
        texel: &mut impl FnMut(u8, [u32; 3]) -> T,
    ) -> T {
        let size = self.desc.level_size(level);
        let along = |axis: usize| {
            let wrap = self.sampler.wrap[axis];
            let coordinate = match self.offset[axis] {
                0 => self.coordinate[axis],
                offset => self.coordinate[axis] + f32::from(offset) / size[axis] as f32,
            };
            Neighbors::new(filter::wrapped(coordinate, wrap), size[axis], wrap, filter)
        };
        let layers = match self.desc.kind {
            TextureKind::D3 => along(2),
            TextureKind::D2 | TextureKind::Cube => Neighbors::single(self.face),
        };
        let neighbors = [along(0), along(1), layers];
        match filter {
            Filter::Nearest => texel(level, filter::nearest(neighbors)),
            Filter::Linear => filter::linear(neighbors, |at| texel(level, at)),
        }
    }
}

/// The cube face that a direction points at. Filters stay within one face.
#[derive(Clone, Copy)]
struct Face {
    index: u32,
    /// The direction's place on the face, in [-1, 1].
    place: [f32; 2],
    /// One over the direction's length along the face's axis.
    inverse_major: f32,
}

impl Face {
    #[inline(always)]
    fn towards(direction: [f32; 3]) -> Self {
        let [x, y, z] = direction.map(f32::abs);
        let axis = if x >= y && x >= z { 0 } else { 2 - usize::from(y >= z) };
        let index = 2 * axis as u32 + u32::from(direction[axis] < 0.0);
        let [s, t, major] = Self::orient(index, direction);
        let inverse_major = 1.0 / major;
        Self { index, place: [s * inverse_major, t * inverse_major], inverse_major }
    }

    /// A vector along a face's `s`, `t` and outward axis.
    #[inline(always)]
    fn orient(index: u32, [x, y, z]: [f32; 3]) -> [f32; 3] {
        match index {
            0 => [-z, -y, x],
            1 => [z, -y, -x],
            2 => [x, z, y],
            3 => [x, -z, -y],
            4 => [x, -y, z],
            _ => [-x, -y, -z],
        }
    }

    #[inline(always)]
    fn coordinate(self) -> [f32; 3] {
        [self.place[0] * 0.5 + 0.5, self.place[1] * 0.5 + 0.5, 0.0]
    }

    /// The change of [`Face::coordinate`] for a change of the direction, by the quotient rule.
    #[inline(always)]
    fn gradient(self, change: [f32; 3]) -> [f32; 3] {
        let [s, t, major] = Self::orient(self.index, change);
        let scale = self.inverse_major * 0.5;
        [(s - self.place[0] * major) * scale, (t - self.place[1] * major) * scale, 0.0]
    }
}
