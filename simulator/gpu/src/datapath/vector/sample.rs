//! Sampling of 2D textures, eight lanes at a time: formats of bytes, and depths that are not
//! compared.

use std::arch::x86_64::*;

use bytemuck::cast;
use tilepipe_isa::{Lanes, Lod, Register, Sample};
use tilepipe_pipe::fixed::{LOG2_BOW, MAX_FOOTPRINT, MAX_LOD};
use tilepipe_pipe::{Channel, Filter, Format, TextureKind, Wrap};

use super::gather;
use crate::datapath::texture_unit::{BoundTexture, Footprint, Level, NO_LINE};

type Ints = __m256i;

#[inline]
#[target_feature(enable = "avx2")]
fn int(value: i32) -> Ints {
    _mm256_set1_epi32(value)
}

#[inline]
#[target_feature(enable = "avx2")]
fn float(value: f32) -> __m256 {
    _mm256_set1_ps(value)
}

#[inline]
#[target_feature(enable = "avx2")]
fn clamp(value: __m256, low: f32, high: f32) -> __m256 {
    _mm256_min_ps(_mm256_max_ps(value, float(low)), float(high))
}

#[inline]
#[target_feature(enable = "avx2")]
fn is_zero(lanes: Ints) -> bool {
    _mm256_testz_si256(lanes, lanes) != 0
}

#[inline]
fn eight(lanes: &Lanes, group: usize) -> __m256 {
    cast(lanes.as_chunks::<8>().0[group])
}

#[inline]
#[target_feature(enable = "avx2")]
fn wrapped(value: __m256, wrap: Wrap) -> __m256 {
    let fraction = |value| _mm256_sub_ps(value, _mm256_floor_ps(value));
    let folded = match wrap {
        Wrap::Repeat => fraction(value),
        Wrap::ClampToEdge => value,
        Wrap::MirroredRepeat => {
            let there_and_back =
                _mm256_mul_ps(float(2.0), fraction(_mm256_mul_ps(value, float(0.5))));
            _mm256_min_ps(there_and_back, _mm256_sub_ps(float(2.0), there_and_back))
        }
    };
    clamp(folded, 0.0, 1.0)
}

/// In 256ths of a level.
#[inline]
#[target_feature(enable = "avx2")]
fn level_of_detail(request: &Sample, group: usize, active: Ints, size: [u32; 3]) -> Ints {
    let fixed = |levels| {
        _mm256_cvtps_epi32(_mm256_mul_ps(
            clamp(eight(levels, group), -MAX_LOD, MAX_LOD),
            float(256.0),
        ))
    };
    let bias = match request.lod {
        Lod::Zero => return int(0),
        Lod::Explicit(levels) => return fixed(levels),
        Lod::Bias(bias) => fixed(bias),
        _ => int(0),
    };
    let squares = |axis: usize| {
        let values = eight(request.coords[axis], group);
        let change = _mm256_sub_ps(values, _mm256_permute_ps::<0>(values));
        let texels = _mm256_mul_ps(change, float(size[axis] as f32));
        _mm256_mul_ps(texels, texels)
    };
    let lengths = _mm256_add_ps(squares(0), squares(1));
    let longer =
        _mm256_max_ps(_mm256_permute_ps::<0x55>(lengths), _mm256_permute_ps::<0xaa>(lengths));
    let footprint: Ints = cast(_mm256_min_ps(longer, float(MAX_FOOTPRINT)));
    let linear = _mm256_sub_epi32(_mm256_srli_epi32::<15>(footprint), int(127 << 8));
    let fraction = _mm256_and_si256(linear, int(255));
    let parabola = _mm256_mullo_epi32(fraction, _mm256_sub_epi32(int(256), fraction));
    let bow = _mm256_srli_epi32::<16>(_mm256_mullo_epi32(parabola, int(LOG2_BOW)));
    let lod = _mm256_srai_epi32::<1>(_mm256_add_epi32(_mm256_add_epi32(linear, bow), int(1)));
    let pairs = _mm256_and_si256(active, _mm256_shuffle_epi32::<0b10_11_00_01>(active));
    let whole_quads = _mm256_and_si256(pairs, _mm256_shuffle_epi32::<0b01_00_11_10>(pairs));
    _mm256_and_si256(_mm256_add_epi32(lod, bias), whole_quads)
}

/// Each lane's [`Level`].
#[derive(Clone, Copy)]
struct Levels {
    size: [Ints; 2],
    offset: Ints,
    first_line: Ints,
    lines_per_row: Ints,
}

impl Levels {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn all(level: &Level) -> Self {
        Self {
            size: [int(level.size[0] as i32), int(level.size[1] as i32)],
            offset: int(level.offset as i32),
            first_line: int(level.first_line as i32),
            lines_per_row: int(level.lines_per_row as i32),
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn each(levels: &[Level], numbers: Ints) -> Self {
        let each: [u32; 8] = cast(numbers);
        let mut chosen = Self::all(&levels[each[0] as usize]);
        let mut left = _mm256_xor_si256(_mm256_cmpeq_epi32(numbers, int(each[0] as i32)), int(-1));
        while !is_zero(left) {
            let number = each[_mm256_movemask_ps(cast(left)).trailing_zeros() as usize % 8];
            let (other, lanes) = (
                Self::all(&levels[number as usize]),
                _mm256_cmpeq_epi32(numbers, int(number as i32)),
            );
            let take = |old, new| _mm256_blendv_epi8(old, new, lanes);
            chosen = Self {
                size: [take(chosen.size[0], other.size[0]), take(chosen.size[1], other.size[1])],
                offset: take(chosen.offset, other.offset),
                first_line: take(chosen.first_line, other.first_line),
                lines_per_row: take(chosen.lines_per_row, other.lines_per_row),
            };
            left = _mm256_andnot_si256(lanes, left);
        }
        chosen
    }
}

/// The two texels along one axis and the second's weight. Lanes that are not `linear` have the
/// nearest texel twice.
#[inline]
#[target_feature(enable = "avx2")]
fn span(coordinate: __m256, size: Ints, wrap: Wrap, linear: Ints) -> [Ints; 3] {
    let (last, texels) = (_mm256_sub_epi32(size, int(1)), _mm256_cvtepi32_ps(size));
    let position =
        _mm256_cvtps_epi32(_mm256_mul_ps(coordinate, _mm256_mul_ps(texels, float(256.0))));
    let within = |texel| match wrap {
        Wrap::Repeat => _mm256_andnot_si256(_mm256_cmpgt_epi32(texel, last), texel),
        _ => _mm256_min_epi32(texel, last),
    };
    let nearest = within(_mm256_srai_epi32::<8>(position));
    if is_zero(linear) {
        return [nearest, nearest, linear];
    }
    let from_center = _mm256_sub_epi32(position, int(128));
    let low = _mm256_srai_epi32::<8>(from_center);
    let high = within(_mm256_add_epi32(low, int(1)));
    let low = match wrap {
        Wrap::Repeat => _mm256_min_epu32(low, last),
        _ => _mm256_max_epi32(low, int(0)),
    };
    let weight = _mm256_and_si256(_mm256_and_si256(from_center, int(255)), linear);
    [_mm256_blendv_epi8(nearest, low, linear), _mm256_blendv_epi8(nearest, high, linear), weight]
}

/// Red with blue and green with alpha, in 15 bits each; or a depth as a float, and nothing.
type Texels = [Ints; 2];

/// One texture, which holds depths if `DEPTH`.
struct Source<'a, const DEPTH: bool> {
    texture: &'a BoundTexture,
    bytes: &'a [u8],
    /// The bits of a word that belong to its texel, and those that are always set.
    kept: Ints,
    forced: Ints,
    texel_shift: __m128i,
}

impl<const DEPTH: bool> Source<'_, DEPTH> {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn fetch(&self, offsets: Ints) -> Texels {
        let words = _mm256_and_si256(gather(self.bytes, offsets), self.kept);
        if DEPTH {
            let format = self.texture.texture.desc.format;
            let depths = if format == Format::Z16 { words } else { _mm256_srli_epi32::<8>(words) };
            let largest = float(format.largest_depth() as f32);
            return [cast(_mm256_div_ps(_mm256_cvtepi32_ps(depths), largest)), int(0)];
        }
        let (words, fifteen) = (_mm256_or_si256(words, self.forced), _mm256_set1_epi16(255 << 7));
        [
            _mm256_and_si256(_mm256_slli_epi16::<7>(words), fifteen),
            _mm256_and_si256(_mm256_srli_epi16::<1>(words), fifteen),
        ]
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn mix(from: Texels, to: Texels, weight: Ints) -> Texels {
        if DEPTH {
            let t = _mm256_mul_ps(_mm256_cvtepi32_ps(weight), float(1.0 / 256.0));
            let step = _mm256_mul_ps(_mm256_sub_ps(cast(to[0]), cast(from[0])), t);
            return [cast(_mm256_add_ps(step, cast(from[0]))), int(0)];
        }
        let weight =
            _mm256_or_si256(_mm256_slli_epi32::<7>(weight), _mm256_slli_epi32::<23>(weight));
        let mix = |from, to| {
            _mm256_add_epi16(from, _mm256_mulhrs_epi16(_mm256_sub_epi16(to, from), weight))
        };
        [mix(from[0], to[0]), mix(from[1], to[1])]
    }

    /// Filters within one level. Each of the four texels' lines goes to `note`.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn filter(
        &self,
        level: &Levels,
        at: [__m256; 2],
        linear: Ints,
        mut note: impl FnMut(usize, Ints),
    ) -> Texels {
        let wrap = self.texture.view.sampler.wrap;
        let [left, right, across] = span(at[0], level.size[0], wrap[0], linear);
        let [bottom, top, up] = span(at[1], level.size[1], wrap[1], linear);
        let shrunk = |texels, axis: usize| {
            _mm256_srl_epi32(texels, _mm_cvtsi32_si128(self.texture.line_shape[axis] as i32))
        };
        // Sizes are below 2¹⁵, so a 16-bit multiplication does.
        let line = |x, y| {
            let row = _mm256_madd_epi16(shrunk(y, 1), level.lines_per_row);
            _mm256_add_epi32(_mm256_add_epi32(level.first_line, row), shrunk(x, 0))
        };
        note(0, line(left, bottom));
        if !is_zero(linear) {
            note(1, line(right, bottom));
            note(2, line(left, top));
            note(3, line(right, top));
        }
        let texel = |x, y| {
            let index = _mm256_add_epi32(_mm256_madd_epi16(y, level.size[0]), x);
            self.fetch(_mm256_add_epi32(level.offset, _mm256_sll_epi32(index, self.texel_shift)))
        };
        let first = texel(left, bottom);
        if is_zero(_mm256_or_si256(across, up)) {
            return first;
        }
        let lower = Self::mix(first, texel(right, bottom), across);
        Self::mix(lower, Self::mix(texel(left, top), texel(right, top), across), up)
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn channels([even, odd]: Texels) -> [__m256; 4] {
        if DEPTH {
            return [cast(even), float(0.0), float(0.0), float(1.0)];
        }
        let scaled = |value| _mm256_mul_ps(_mm256_cvtepi32_ps(value), float(1.0 / 32640.0));
        let low = |pairs| scaled(_mm256_and_si256(pairs, int(0xffff)));
        let high = |pairs| scaled(_mm256_srli_epi32::<16>(pairs));
        [low(even), low(odd), high(even), high(odd)]
    }

    #[target_feature(enable = "avx2")]
    fn sample(&self, request: &Sample, out: &mut Register, mut read: Option<&mut Footprint>) {
        let BoundTexture { texture, view, levels, .. } = self.texture;
        let (sampler, last) = (&view.sampler, levels.len() as i32 - 1);
        let mip = sampler.mip.filter(|_| last != 0);
        let is_linear = |filter| int(-i32::from(filter == Filter::Linear));
        let corners = if [sampler.min, sampler.mag].contains(&Filter::Linear) { 4 } else { 1 };
        if let Some(read) = &mut read {
            read.start(
                if mip == Some(Filter::Linear) { 2 * corners } else { corners },
                request.active,
            );
        }
        let (base, lane_bits) =
            (Levels::all(&levels[0]), _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128));
        for (group, mask) in
            request.active.to_le_bytes().into_iter().enumerate().filter(|it| it.1 != 0)
        {
            let active =
                _mm256_cmpeq_epi32(_mm256_and_si256(int(mask.into()), lane_bits), lane_bits);
            let coordinate =
                |axis: usize| wrapped(eight(request.coords[axis], group), sampler.wrap[axis]);
            let at = [coordinate(0), coordinate(1)];
            let lod = match sampler.needs_lod(texture.desc.levels) {
                true => level_of_detail(request, group, active, levels[0].size),
                false => int(0),
            };
            let minifies = _mm256_cmpgt_epi32(lod, int(sampler.last_magnified()));
            let linear =
                _mm256_blendv_epi8(is_linear(sampler.mag), is_linear(sampler.min), minifies);
            let lod = _mm256_min_epi32(_mm256_and_si256(lod, minifies), int(last << 8));
            let (number, weight) = match mip {
                None => (int(0), int(0)),
                Some(Filter::Nearest) => {
                    (_mm256_srli_epi32::<8>(_mm256_add_epi32(lod, int(127))), int(0))
                }
                Some(Filter::Linear) => {
                    (_mm256_srli_epi32::<8>(lod), _mm256_and_si256(lod, int(255)))
                }
            };
            let mut note = |first: usize, lanes: Ints, corner: usize, lines: Ints| {
                if let Some(read) = read.as_mut().filter(|_| corner < corners) {
                    let lines = _mm256_blendv_epi8(int(NO_LINE as i32), lines, lanes);
                    read.lines[first + corner].as_chunks_mut::<8>().0[group] = cast(lines);
                }
            };
            let fine = if mip.is_some() { Levels::each(levels, number) } else { base };
            let mut texels =
                self.filter(&fine, at, linear, |corner, it| note(0, active, corner, it));
            let mixing = _mm256_and_si256(_mm256_cmpgt_epi32(weight, int(0)), active);
            if !is_zero(mixing) {
                let next = Levels::each(
                    levels,
                    _mm256_min_epi32(_mm256_add_epi32(number, int(1)), int(last)),
                );
                let coarse =
                    self.filter(&next, at, linear, |corner, it| note(corners, mixing, corner, it));
                texels = Self::mix(texels, coarse, weight);
                if let Some(read) = &mut read {
                    read.sampled[1] |= (_mm256_movemask_ps(cast(mixing)) as u64) << (8 * group);
                }
            }
            let channels = Self::channels(texels);
            for (lanes, source) in out.iter_mut().zip(view.swizzle) {
                lanes.as_chunks_mut::<8>().0[group] = match source {
                    Channel::Zero => [0.0; 8],
                    Channel::One => [1.0; 8],
                    channel => cast(channels[channel as usize]),
                };
            }
        }
    }
}

#[target_feature(enable = "avx2")]
pub fn run(
    texture: &BoundTexture,
    bytes: &[u8],
    request: &Sample,
    out: &mut Register,
    read: Option<&mut Footprint>,
) -> bool {
    let desc = &texture.texture.desc;
    let is_flat =
        desc.kind == TextureKind::D2 && request.reference.is_none() && request.offset == [0; 3];
    let is_addressable =
        (4..1 << 31).contains(&bytes.len()) && desc.width.max(desc.height) < 1 << 15;
    if !is_flat || !is_addressable || matches!(request.lod, Lod::Gradients(..)) {
        return false;
    }
    let kept = int((u32::MAX >> (32 - 8 * desc.format.bytes().min(4))) as i32);
    let forced = int(if desc.format == Format::Rgba8 { 0 } else { 0xff << 24 });
    let texel_shift = _mm_cvtsi32_si128(desc.format.bytes().ilog2() as i32);
    match desc.format {
        Format::Rgba8 | Format::Rgbx8 | Format::R8 | Format::Rg8 => {
            Source::<false> { texture, bytes, kept, forced, texel_shift }
                .sample(request, out, read);
        }
        Format::Z16 | Format::Z24x8 | Format::Z24S8 if texture.view.sampler.compare.is_none() => {
            Source::<true> { texture, bytes, kept, forced, texel_shift }.sample(request, out, read);
        }
        _ => return false,
    }
    true
}
