//! Sampling of 2D textures: formats of bytes, ETC1, and depths that are not compared.

use tilepipe_isa::{LANES, Lod, Register, Sample};
use tilepipe_pipe::{Channel, Codec, Filter, Layout, TextureDesc, TextureKind};
use tilepipe_simd::kernels::filter::{Bytes, Depth, Texels};
use tilepipe_simd::kernels::neighbors::{Filters, Neighbors};
use tilepipe_simd::kernels::place::Place;
use tilepipe_simd::kernels::{etc1, lod};
use tilepipe_simd::{Lanes, each, kernel};

use crate::datapath::texture_unit::{BoundTexture, Footprint, Level, NO_LINE, Word};
use crate::layout::PAGE_SHIFT;

/// Each lane's [`Level`].
#[derive(Clone, Copy)]
struct Levels<V> {
    size: [V; 2],
    offset: V,
    first_line: V,
    pages_per_row: V,
}

impl<V: Lanes> Levels<V> {
    #[inline(always)]
    fn all(level: &Level) -> Self {
        Self {
            size: each!(axis < 2, V::splat(level.size[axis])),
            offset: V::splat(level.offset as u32),
            first_line: V::splat(level.planes.first_line),
            pages_per_row: V::splat(level.planes.pages_per_row),
        }
    }

    #[inline(always)]
    fn numbered(levels: &[Level], numbers: V) -> Self {
        let mut chosen = Self::all(&levels[numbers.first() as usize]);
        let mut left = V::ALL & !numbers.equals(V::splat(numbers.first())).bits();
        while left != 0 {
            let number = numbers.permute(V::splat(left.trailing_zeros()));
            let (other, lanes) =
                (Self::all(&levels[number.first() as usize]), numbers.equals(number));
            chosen = Self {
                size: each!(axis < 2, lanes.select(other.size[axis], chosen.size[axis])),
                offset: lanes.select(other.offset, chosen.offset),
                first_line: lanes.select(other.first_line, chosen.first_line),
                pages_per_row: lanes.select(other.pages_per_row, chosen.pages_per_row),
            };
            left &= !lanes.bits();
        }
        chosen
    }
}

/// How texels come out of a texture's bytes.
trait Decoder<V: Lanes>: Copy {
    type Texels: Texels<V>;

    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Self::Texels;
}

#[derive(Clone, Copy)]
struct Colors(Word);

impl<V: Lanes> Decoder<V> for Colors {
    type Texels = Bytes<V>;

    #[inline(always)]
    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at: [V; 2]) -> Bytes<V> {
        Bytes::new(source.words(level, at) & V::splat(self.0.kept) | V::splat(self.0.forced))
    }
}

#[derive(Clone, Copy)]
struct Depths(Word);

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
struct Etc1;

impl<V: Lanes> Decoder<V> for Etc1 {
    type Texels = Bytes<V>;

    #[inline(always)]
    fn fetch(self, source: &Source<'_>, level: &Levels<V>, at @ [x, y]: [V; 2]) -> Bytes<V> {
        let columns = (level.size[0] + V::splat(3)).shr(2);
        let offsets = source.offsets(level, columns, [x.shr(2), y.shr(2)]);
        let block =
            each!(word < 2, V::gather_bytes(source.bytes, offsets + V::splat(4 * word as u32)));
        Bytes::new(etc1::texels(block, at))
    }
}

/// Where the lines that some lanes read in one level are noted.
struct Notes<'a, V> {
    /// A row for each corner that the sampler may read; none if there is no trace.
    corners: &'a mut [[u32; LANES]],
    group: usize,
    lanes: V,
}

/// One texture.
struct Source<'a> {
    texture: &'a BoundTexture,
    desc: TextureDesc,
    bytes: &'a [u8],
    /// The logarithm of a block's size.
    block_shift: u32,
    line_shape: [u32; 2],
}

impl Source<'_> {
    /// Sizes are below 2¹⁵, so a 16-bit multiplication does.
    #[inline(always)]
    fn line<V: Lanes>(&self, level: &Levels<V>, [x, y]: [V; 2]) -> V {
        let [width, height] = self.line_shape;
        let (column, row, within) = (x.shr(width), y.shr(height), V::splat((1 << PAGE_SHIFT) - 1));
        let page = row.shr(PAGE_SHIFT).dot16(level.pages_per_row) + column.shr(PAGE_SHIFT);
        level.first_line + ((page.shl(PAGE_SHIFT) | row & within).shl(PAGE_SHIFT) | column & within)
    }

    /// Where blocks start, in a level that has so many columns of them.
    #[inline(always)]
    fn offsets<V: Lanes>(&self, level: &Levels<V>, columns: V, [column, row]: [V; 2]) -> V {
        level.offset + (row.dot16(columns) + column).shl(self.block_shift)
    }

    /// The words that start with texels that are not compressed.
    #[inline(always)]
    fn words<V: Lanes>(&self, level: &Levels<V>, at: [V; 2]) -> V {
        V::gather_bytes(self.bytes, self.offsets(level, level.size[0], at))
    }

    /// Filters within one level.
    #[inline(always)]
    fn filter<V: Lanes, D: Decoder<V>>(
        &self,
        decoder: D,
        level: &Levels<V>,
        (place, filters): (&Place<V>, Filters<V>),
        notes: Notes<'_, V>,
    ) -> D::Texels {
        let wrap = self.texture.view.sampler.wrap;
        let [x, y] = each!(
            axis < 2,
            filters.neighbors(place.coordinate[axis], level.size[axis], wrap[axis])
        );
        let corners = [[x.low, y.low], [x.high, y.low], [x.low, y.high], [x.high, y.high]];
        each!(corner < 4, {
            if let Some(lines) = notes.corners.get_mut(corner) {
                let line = self.line(level, corners[corner]);
                notes.lanes.select(line, V::splat(NO_LINE)).store(lines, notes.group);
            }
        });
        let first = decoder.fetch(self, level, corners[0]);
        if (x.weight | y.weight).is_zero() {
            return first;
        }
        let [right, above, diagonal] = each!(i < 3, decoder.fetch(self, level, corners[i + 1]));
        D::Texels::bilinear([[first, right], [above, diagonal]], [x.weight, y.weight])
    }

    #[inline(always)]
    fn sample<V: Lanes, D: Decoder<V>>(
        &self,
        decoder: D,
        request: &Sample,
        out: &mut Register,
        read: Option<&mut Footprint>,
    ) {
        let BoundTexture { view, levels, .. } = self.texture;
        let (desc, sampler) = (&TextureDesc { kind: TextureKind::D2, ..self.desc }, &view.sampler);
        let mip = sampler.mip.filter(|_| levels.len() > 1);
        let corners = if [sampler.min, sampler.mag].contains(&Filter::Linear) { 4 } else { 1 };
        let mut mixed = 0;
        let ((fine_lines, coarse_lines), second_samples) = match read {
            Some(read) => {
                let texels = if mip == Some(Filter::Linear) { 2 * corners } else { corners };
                read.start(texels, request.active);
                (read.lines[..texels].split_at_mut(corners), &mut read.sampled[1])
            }
            None => (Default::default(), &mut mixed),
        };
        let (base, needs_lod) = (Levels::all(&levels[0]), sampler.needs_lod(desc.levels));
        for group in 0..LANES / V::COUNT {
            let active = (request.active >> (V::COUNT * group)) as u32 & V::ALL;
            if active == 0 {
                continue;
            }
            let coords = each!(axis < 3, V::load(request.coords[axis], group));
            let place = Place::new(desc.kind, sampler.wrap, coords);
            let (filters, numbers) = if needs_lod {
                let lod = lod::of_group(desc, &place, request, (group, active));
                Filters::choose(sampler, desc.levels, lod, active)
            } else {
                (Filters::All(sampler.mag), Neighbors::only(V::zero()))
            };
            let fine = if mip.is_some() { Levels::numbered(levels, numbers.low) } else { base };
            let lanes = V::from_bits(active);
            let notes = Notes { corners: fine_lines, group, lanes };
            let mut texels = self.filter(decoder, &fine, (&place, filters), notes);
            let mixing = numbers.weight.above(V::zero()) & lanes;
            if !mixing.is_zero() {
                let notes = Notes { corners: coarse_lines, group, lanes: mixing };
                let coarse = Levels::numbered(levels, numbers.high);
                let coarse = self.filter(decoder, &coarse, (&place, filters), notes);
                texels = texels.mix(coarse, numbers.weight);
                *second_samples |= u64::from(mixing.bits()) << (V::COUNT * group);
            }
            let channels = each!(channel < 4, texels.channel(channel));
            for (lanes, source) in out.iter_mut().zip(view.swizzle) {
                let values = match source {
                    Channel::Zero => V::zero(),
                    Channel::One => V::float(1.0),
                    channel => channels[channel as usize],
                };
                values.store(lanes, group);
            }
        }
    }
}

#[inline(always)]
pub fn run<V: Lanes>(
    texture: &BoundTexture,
    bytes: &[u8],
    request: &Sample,
    out: &mut Register,
    read: Option<&mut Footprint>,
) -> bool {
    let desc = texture.window;
    let is_filtered = !matches!(request.lod, Lod::Texel(_) | Lod::Size(_));
    let is_flat = match desc.kind {
        TextureKind::D2 => request.reference.is_none() && request.offset == [0; 3],
        TextureKind::D3 | TextureKind::Cube | TextureKind::D2Array => false,
    };
    let is_addressable =
        (4..1 << 31).contains(&bytes.len()) && desc.width.max(desc.height) < 1 << 15;
    if !is_filtered || !is_flat || !is_addressable || texture.view.sampler.max_taps() > 1 {
        return false;
    }
    let source = Source {
        texture,
        desc,
        bytes,
        block_shift: desc.format.bytes().ilog2(),
        line_shape: texture.levels[0].planes.line_shape,
    };
    match (desc.format.info().layout, texture.word) {
        (Layout::Color(_), Some(word)) => source.sample::<V, _>(Colors(word), request, out, read),
        (Layout::DepthStencil { .. }, Some(word)) if texture.view.sampler.compare.is_none() => {
            kernel!(V, source.sample::<V, _>(Depths(word), request, out, read))
        }
        (Layout::Compressed(Codec::Etc1), _) => {
            kernel!(V, source.sample::<V, _>(Etc1, request, out, read))
        }
        (Layout::Color(_) | Layout::DepthStencil { .. } | Layout::Compressed(_), _) => {
            return false;
        }
    }
    true
}
