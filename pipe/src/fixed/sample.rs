//! Texture sampling: the face, the levels and the filter.

use tilepipe_ir::{Lod, Sample, Vec4};

use super::cube::{self, Face};
use super::filter::{self, Filtered, Neighbors, Unorm15};
use super::lod::Footprint;
use super::number::{clamp, to_unorm8};
use crate::{
    Arithmetic, Channel, Filter, Format, Sampler, SamplerView, TextureDesc, TextureKind, Wrap,
};

/// Answers one lane of a request.
///
/// `fetch(level, [x, y, layer])` returns bytes that start with the block of that texel, and is
/// called once for each texel that the filter reads, with the nearest for one of the border. Its
/// levels are the texture's, not the view's.
#[inline]
pub fn sample<Bytes: AsRef<[u8]>, const N: usize>(
    desc: &TextureDesc,
    view: &SamplerView,
    request: &Sample<'_, N>,
    lane: usize,
    mut fetch: impl FnMut(u8, [u32; 3]) -> Bytes,
) -> Vec4 {
    let (first_level, desc) = view.window(desc);
    let (format, info) = (desc.format, desc.format.info());
    let mut fetch = |level: u8, at| fetch(first_level + level, at);
    let level_of = |level: &[f32; N]| {
        u8::try_from(level[lane].to_bits()).ok().filter(|&level| level < desc.levels)
    };
    let color = match request.lod {
        Lod::Size(level) => {
            let [width, height, layers] = level_of(level).map_or([0; 3], |at| desc.level_size(at));
            return [width, height, layers, desc.levels.into()];
        }
        Lod::Texel(level) => {
            let moved = |axis: usize| {
                let along = request.coords[axis][lane].to_bits();
                along.wrapping_add_signed(request.offset[axis].into())
            };
            let [x, y, layer] = [moved(0), moved(1), moved(2)];
            let at = match desc.kind {
                TextureKind::D2 => [x, y, 0],
                TextureKind::D3 | TextureKind::Cube | TextureKind::D2Array => [x, y, layer],
            };
            let holds = |&level: &u8| (0..3).all(|axis| at[axis] < desc.level_size(level)[axis]);
            level_of(level).filter(holds).map_or([0.0; 4], |level| match info.arithmetic {
                Arithmetic::Bytes => {
                    Unorm15::new(format.unpack8_at(fetch(level, at).as_ref(), x, y)).to_floats()
                }
                Arithmetic::Floats | Arithmetic::Integers => {
                    format.unpack_at(fetch(level, at).as_ref(), x, y)
                }
            })
        }
        Lod::Zero | Lod::Implicit | Lod::Bias(_) | Lod::Explicit(_) | Lod::Gradients(..) => {
            let reference = request.reference.map_or(0.0, |references| references[lane]);
            Lookup::new(&desc, view.sampler, request, lane).color(reference, fetch)
        }
    };
    view.swizzle.map(|channel| match channel {
        Channel::Zero => 0,
        Channel::One => info.arithmetic.one(),
        channel => color[channel as usize].to_bits(),
    })
}

/// How many filtered lookups [`sample`] averages for one lane: 1, unless it is anisotropic.
pub fn taps<const N: usize>(
    desc: &TextureDesc,
    view: &SamplerView,
    request: &Sample<'_, N>,
    lane: usize,
) -> u8 {
    Lookup::new(&view.window(desc).1, view.sampler, request, lane).footprint.taps
}

impl Sampler {
    /// What it becomes for a format that cannot be filtered.
    pub fn unfiltered(self) -> Self {
        let nearest = Filter::Nearest;
        Self { min: nearest, mag: nearest, mip: self.mip.map(|_| nearest), ..self }
    }

    /// Whether a filter can reach the border along any axis.
    #[inline]
    pub fn has_border(&self) -> bool {
        self.wrap.iter().any(|wrap| wrap.has_border())
    }

    /// The border as a texel of a format: a channel that the format lacks has its usual value.
    /// Where bytes are filtered, it is then rounded to bytes.
    pub fn border_of(&self, format: Format) -> [f32; 4] {
        let format = format.decoded();
        let bits = if format.is_color() { format.color_bits() } else { [1, 0, 0, 0] };
        let missing = [0, 0, 0, format.info().arithmetic.one()];
        std::array::from_fn(|i| {
            f32::from_bits(if bits[i] > 0 { self.border[i] } else { missing[i] })
        })
    }

    /// Whether the level of detail can change a sample of a view with so many levels.
    #[inline]
    pub fn needs_lod(&self, levels: u8) -> bool {
        self.min != self.mag || (self.mip.is_some() && levels > 1) || self.max_taps() > 1
    }

    /// The most lookups that one sample averages.
    #[inline]
    pub fn max_taps(&self) -> u8 {
        match self.min {
            Filter::Nearest => 1,
            Filter::Linear => self.max_anisotropy.clamp(1, Self::MAX_ANISOTROPY),
        }
    }

    /// The highest level of detail that magnifies, in 256ths of a level. Unless it
    /// [switches at zero](Sampler::switches_at_zero), that is above 0 where a minified texture
    /// would otherwise look sharper than a magnified one.
    #[inline]
    pub fn last_magnified(&self) -> i32 {
        let sharpens = (self.mag, self.min) == (Filter::Linear, Filter::Nearest);
        if sharpens && self.mip.is_some() && !self.switches_at_zero { 128 } else { 0 }
    }
}

/// Where a sample falls in a texture.
struct Lookup<'a> {
    desc: &'a TextureDesc,
    sampler: Sampler,
    /// On the face, and not yet wrapped.
    coordinate: [f32; 3],
    offset: [i8; 3],
    /// The face, or the layer of an array.
    layer: u32,
    footprint: Footprint,
}

impl<'a> Lookup<'a> {
    #[inline(always)]
    fn new<const N: usize>(
        desc: &'a TextureDesc,
        sampler: Sampler,
        request: &Sample<'_, N>,
        lane: usize,
    ) -> Self {
        let sampler = if desc.format.info().is_filterable { sampler } else { sampler.unfiltered() };
        let [s, t, r, _] = request.coords_of(lane);
        let coordinate = [s, t, r];
        let (face, slices, layer) = match desc.kind {
            TextureKind::D2 => (None, None, 0),
            TextureKind::D3 => (None, Some(desc.layers as f32), 0),
            TextureKind::Cube => (Some(Face::towards(coordinate)), None, 0),
            TextureKind::D2Array => {
                (None, None, clamp(r + 0.5, 0.0, (desc.layers - 1) as f32) as u32)
            }
        };
        let to_texels = |gradient| {
            let [u, v, w] = face.map_or(gradient, |face| face.gradient(gradient));
            let w = slices.map_or(0.0, |slices| w * slices);
            [u * desc.width as f32, v * desc.height as f32, w]
        };
        let footprint = if sampler.needs_lod(desc.levels) {
            Footprint::of_lane(request, lane, sampler.max_taps(), to_texels)
        } else {
            Footprint::round(0)
        };
        let lod = footprint.lod + i32::from(sampler.lod_bias);
        let [least, greatest] = sampler.lod_range.map(i32::from);
        Self {
            desc,
            sampler,
            coordinate: face.map_or(coordinate, Face::coordinate),
            offset: request.offset,
            layer: face.map_or(layer, |face| face.index),
            footprint: Footprint { lod: lod.max(least).min(greatest), ..footprint },
        }
    }

    #[inline(always)]
    fn color<Bytes: AsRef<[u8]>>(
        &self,
        reference: f32,
        mut fetch: impl FnMut(u8, [u32; 3]) -> Bytes,
    ) -> [f32; 4] {
        let format = self.desc.format;
        let reference =
            if format.has_float_depth() { reference } else { clamp(reference, 0.0, 1.0) };
        let compare = self.sampler.compare.filter(|_| format.depth_bits() != 0);
        let border = self.sampler.has_border().then(|| self.sampler.border_of(format));
        let compared = |texel: [f32; 4]| {
            compare.map_or(texel, |compare| {
                [f32::from(compare.passes(reference, texel[0])), 0.0, 0.0, 1.0]
            })
        };
        match format.info().arithmetic {
            Arithmetic::Bytes => self
                .average(border.map(|color| Unorm15::new(color.map(to_unorm8))), |level, at| {
                    Unorm15::new(format.unpack8_at(fetch(level, at).as_ref(), at[0], at[1]))
                })
                .to_floats(),
            Arithmetic::Floats | Arithmetic::Integers => self
                .average(border.map(compared), |level, at| {
                    compared(format.unpack_at(fetch(level, at).as_ref(), at[0], at[1]))
                }),
        }
    }

    /// The running mean of the taps.
    #[inline(always)]
    fn average<T: Filtered>(
        &self,
        border: Option<T>,
        mut texel: impl FnMut(u8, [u32; 3]) -> T,
    ) -> T {
        let Footprint { taps, line, .. } = self.footprint;
        let size = self.desc.level_size(0);
        let mut mean: Option<T> = None;
        for tap in 0..i32::from(taps) {
            let mut coordinate = self.coordinate;
            if taps > 1 {
                let along = (tap as f32 + 0.5) / f32::from(taps) - 0.5;
                coordinate =
                    [0, 1, 2].map(|axis| coordinate[axis] + along * line[axis] / size[axis] as f32);
            }
            let color = self.filter(coordinate, border, &mut texel);
            mean = Some(mean.map_or(color, |mean| mean.mix(color, (512 / (tap + 1) + 1) / 2)));
        }
        mean.expect("a footprint has a tap")
    }

    #[inline(always)]
    fn filter<T: Filtered>(
        &self,
        coordinate: [f32; 3],
        border: Option<T>,
        texel: &mut impl FnMut(u8, [u32; 3]) -> T,
    ) -> T {
        let lod = self.footprint.lod.min((i32::from(self.desc.levels) - 1) << 8);
        let (filter, level, weight) = match self.sampler.mip {
            _ if self.footprint.lod <= self.sampler.last_magnified() => (self.sampler.mag, 0, 0),
            None => (self.sampler.min, 0, 0),
            Some(Filter::Nearest) => (self.sampler.min, (lod + 127) >> 8, 0),
            Some(Filter::Linear) => (self.sampler.min, lod >> 8, lod & 255),
        };
        let fine = self.level(coordinate, level as u8, filter, border, texel);
        if weight == 0 {
            return fine;
        }
        fine.mix(self.level(coordinate, level as u8 + 1, filter, border, texel), weight)
    }

    #[inline(always)]
    fn level<T: Filtered>(
        &self,
        coordinate: [f32; 3],
        level: u8,
        filter: Filter,
        border: Option<T>,
        texel: &mut impl FnMut(u8, [u32; 3]) -> T,
    ) -> T {
        let size = self.desc.level_size(level);
        let is_seamless = self.sampler.seamless && self.desc.kind == TextureKind::Cube;
        let along = |axis: usize| {
            let wrap = if is_seamless { Wrap::ClampToEdge } else { self.sampler.wrap[axis] };
            let coordinate = match self.offset[axis] {
                0 => coordinate[axis],
                offset => coordinate[axis] + f32::from(offset) / size[axis] as f32,
            };
            let coordinate = filter::wrapped(coordinate, wrap);
            if is_seamless && filter == Filter::Linear {
                return Neighbors::unbounded(coordinate, size[axis]);
            }
            Neighbors::new(coordinate, size[axis], wrap, filter)
        };
        let layers = match self.desc.kind {
            TextureKind::D3 => along(2),
            TextureKind::D2 | TextureKind::Cube | TextureKind::D2Array => {
                Neighbors::single(self.layer)
            }
        };
        let neighbors = [along(0), along(1), layers];
        if let Some(border) = border.filter(|_| !is_seamless) {
            return filter::bordered(neighbors, size, filter, border, &mut |at| texel(level, at));
        }
        match filter {
            Filter::Nearest => texel(level, filter::nearest(neighbors)),
            Filter::Linear if is_seamless => Self::across_seams(neighbors, size[0], level, texel),
            Filter::Linear => filter::linear(neighbors, |at| texel(level, at)),
        }
    }

    #[inline(never)]
    fn across_seams<T: Filtered>(
        neighbors: [Neighbors; 3],
        size: u32,
        level: u8,
        texel: &mut dyn FnMut(u8, [u32; 3]) -> T,
    ) -> T {
        filter::linear(neighbors, |at| cube::seamless(size, at, |at| texel(level, at)))
    }
}
