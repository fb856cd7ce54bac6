//! The texels of each class of format that the vector sampler takes.

use tilepipe_isa::Sample;
use tilepipe_pipe::{Codec, CompareFunc};
use tilepipe_simd::kernels::filter::{Bytes, Depth, Floats, Texels};
use tilepipe_simd::kernels::packing::Packing;
use tilepipe_simd::kernels::{etc1, s3tc, srgb};
use tilepipe_simd::{Lanes, each};

use super::sample::{Levels, Source};
use crate::datapath::texture_unit::Word;

/// How texels come out of a texture's bytes.
pub trait Decoder<V: Lanes>: Copy {
    type Texels: Texels<V>;

    /// The one for a vector of a request's lanes.
    #[inline(always)]
    fn for_group(self, _request: &Sample, _group: usize) -> Self {
        self
    }

    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Self::Texels;

    /// What stands for a texel beyond the edges.
    #[inline(always)]
    fn border(self, _source: &Source<'_>, color: [f32; 4]) -> Self::Texels {
        Self::Texels::splat(color)
    }
}

#[derive(Clone, Copy)]
pub struct Colors(pub Word);

impl<V: Lanes> Decoder<V> for Colors {
    type Texels = Bytes<V>;

    #[inline(always)]
    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Bytes<V> {
        Bytes::new(source.words(level, at) & V::splat(self.0.kept) | V::splat(self.0.forced))
    }
}

#[derive(Clone, Copy)]
pub struct Depths(pub Word);

impl<V: Lanes> Decoder<V> for Depths {
    type Texels = Depth<V>;

    #[inline(always)]
    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Depth<V> {
        let (words, format) = (source.words(level, at) & V::splat(self.0.kept), source.desc.format);
        Depth::new(words.shr(format.depth_field().shift), format)
    }
}

/// Blocks of 4×4 texels in two words.
#[derive(Clone, Copy)]
pub struct Etc1;

impl<V: Lanes> Decoder<V> for Etc1 {
    type Texels = Bytes<V>;

    #[inline(always)]
    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Bytes<V> {
        Bytes::new(etc1::texels(two_words(source, block_offsets(source, level, at)), at))
    }
}

/// Blocks of 4×4 texels: two words of colour, after two of alpha in DXT3 and DXT5.
#[derive(Clone, Copy)]
pub struct S3tc(pub Codec);

impl<V: Lanes> Decoder<V> for S3tc {
    type Texels = Bytes<V>;

    #[inline(always)]
    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Bytes<V> {
        Bytes::new(s3tc_words(self.0, source, level, at))
    }
}

/// The same with the sRGB curve.
#[derive(Clone, Copy)]
pub struct SrgbS3tc(pub Codec);

impl<V: Lanes> Decoder<V> for SrgbS3tc {
    type Texels = Floats<V>;

    #[inline(always)]
    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Floats<V> {
        let words = s3tc_words(self.0, source, level, at);
        let [red, green, blue] =
            each!(channel < 3, srgb::to_light(words.shr(8 * channel as u32) & V::splat(0xff)));
        Floats([red, green, blue, words.shr(24).to_float().fdiv(V::float(255.0))])
    }
}

/// Four bytes for each texel, red lowest.
#[inline(always)]
fn s3tc_words<V: Lanes>(codec: Codec, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> V {
    let (offsets, place) = (block_offsets(source, level, at), s3tc::place(at));
    let first = two_words(source, offsets);
    if matches!(codec, Codec::Dxt1 | Codec::Dxt1Cutout) {
        let opaque = if codec == Codec::Dxt1 { 0xff << 24 } else { 0 };
        return s3tc::colors(first, place, true) | V::splat(opaque);
    }
    let colors = s3tc::colors(two_words(source, offsets + V::int(8)), place, false);
    let alphas = match codec == Codec::Dxt3 {
        true => s3tc::explicit_alphas(first, place),
        false => s3tc::mixed_alphas(first, place),
    };
    colors & V::splat(0xff_ffff) | alphas.shl(24)
}

/// Where the blocks of 4×4 start that hold these texels.
#[inline(always)]
fn block_offsets<V: Lanes>(source: &Source<'_>, level: &Levels<V>, [x, y]: [V; 2]) -> V {
    let columns = (level.size[0] + V::splat(3)).shr(2);
    source.offsets(level, columns, [x.shr(2), y.shr(2)])
}

#[inline(always)]
fn two_words<V: Lanes>(source: &Source<'_>, offsets: V) -> [V; 2] {
    each!(word < 2, V::gather_bytes(source.bytes, offsets + V::splat(4 * word as u32)))
}

/// Depths that are held against each lane's reference.
#[derive(Clone, Copy)]
pub struct Shadows<V> {
    pub depths: Depths,
    pub func: CompareFunc,
    pub reference: V,
}

impl<V: Lanes> Decoder<V> for Shadows<V> {
    type Texels = Depth<V>;

    #[inline(always)]
    fn for_group(self, request: &Sample, group: usize) -> Self {
        match request.reference {
            Some(references) => Self { reference: V::load(references, group), ..self },
            None => self,
        }
    }

    #[inline(always)]
    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Depth<V> {
        self.depths.fetch(source, level, at).compared(self.func, self.reference, source.desc.format)
    }

    #[inline(always)]
    fn border(self, source: &Source<'_>, color: [f32; 4]) -> Depth<V> {
        Depth::splat(color).compared(self.func, self.reference, source.desc.format)
    }
}

/// Colours that are mixed as floats.
#[derive(Clone, Copy)]
pub struct Packed<'a>(pub &'a Packing);

impl<V: Lanes> Decoder<V> for Packed<'_> {
    type Texels = Floats<V>;

    #[inline(always)]
    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Floats<V> {
        let (offsets, mut words) = (source.offsets(level, level.size[0], at), [V::zero(); 4]);
        for (first, word) in (0..source.desc.format.bytes() as u32).step_by(4).zip(&mut words) {
            *word = V::gather_bytes(source.bytes, offsets + V::splat(first));
        }
        Floats(self.0.unpack(&words))
    }
}
