//! Filtering of 2D textures, their arrays and cube maps, without an offset. What takes one tap in a
//! flat texture is done here, and the rest in [`super::taps`].

use tilepipe_isa::{LANES, Lod, Register, Sample};
use tilepipe_pipe::{Arithmetic, Channel, Codec, Filter, Layout, TextureDesc, TextureKind, Wrap};
use tilepipe_simd::kernels::filter::Texels;
use tilepipe_simd::kernels::neighbors::{Filters, Neighbors};
use tilepipe_simd::kernels::packing::Packing;
use tilepipe_simd::kernels::place::{Place, array_layer};
use tilepipe_simd::kernels::{border, lod};
use tilepipe_simd::{Lanes, each, kernel};

use super::decode::{Colors, Decoder, Depths, Etc1, Packed, S3tc, Shadows, SrgbS3tc};
use super::taps;
use crate::datapath::texture_unit::{BoundTexture, Footprint, Level, NO_LINE};
use crate::layout::PAGE_SHIFT;

/// Each lane's [`Level`].
#[derive(Clone, Copy)]
pub struct Levels<V> {
    pub size: [V; 2],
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
    pub fn numbered(levels: &[Level], numbers: V) -> Self {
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

/// Where the lines that some lanes read in one level are noted.
pub struct Notes<'a, V> {
    /// A row for each corner that the sampler may read; none if there is no trace.
    pub corners: &'a mut [[u32; LANES]],
    pub group: usize,
    pub lanes: V,
}

/// One texture.
pub struct Source<'a> {
    pub texture: &'a BoundTexture,
    pub desc: TextureDesc,
    pub bytes: &'a [u8],
    /// The logarithm of a block's size.
    block_shift: u32,
    /// The logarithm of its side, in texels.
    side_shift: u32,
    line_shape: [u32; 2],
    /// The sampler's, unless the texture is a cube without seams.
    pub wrap: [Wrap; 3],
    border: Option<[f32; 4]>,
    pub is_seamless: bool,
}

/// How many parts of a length with this logarithm cover each size.
#[inline(always)]
fn parts<V: Lanes>(size: V, shift: u32) -> V {
    (size + V::splat((1 << shift) - 1)).shr(shift)
}

impl Source<'_> {
    /// Sizes are below 2¹⁵, so a 16-bit multiplication does.
    #[inline(always)]
    pub fn line<V: Lanes>(&self, level: &Levels<V>, [x, y]: [V; 2]) -> V {
        let [width, height] = self.line_shape;
        let (column, row, within) = (x.shr(width), y.shr(height), V::splat((1 << PAGE_SHIFT) - 1));
        let page = row.shr(PAGE_SHIFT).dot16(level.pages_per_row) + column.shr(PAGE_SHIFT);
        level.first_line + ((page.shl(PAGE_SHIFT) | row & within).shl(PAGE_SHIFT) | column & within)
    }

    /// Moves on to each lane's layer of an array, or face of a cube.
    #[inline(always)]
    pub fn in_layer<V: Lanes>(&self, level: Levels<V>, layer: Option<V>) -> Levels<V> {
        let Some(layer) = layer else { return level };
        let pages =
            parts(level.size[1], self.line_shape[1] + PAGE_SHIFT).times(level.pages_per_row);
        let [width, height] = each!(axis < 2, parts(level.size[axis], self.side_shift));
        Levels {
            offset: level.offset + layer.times(width.times(height)).shl(self.block_shift),
            first_line: level.first_line + layer.times(pages).shl(2 * PAGE_SHIFT),
            ..level
        }
    }

    /// Where blocks start, in a level that has so many columns of them.
    #[inline(always)]
    pub fn offsets<V: Lanes>(&self, level: &Levels<V>, columns: V, [column, row]: [V; 2]) -> V {
        level.offset + (row.dot16(columns) + column).shl(self.block_shift)
    }

    /// The words that start with texels that are not compressed.
    #[inline(always)]
    pub fn words<V: Lanes>(&self, level: &Levels<V>, at: [V; 2]) -> V {
        V::gather_bytes(self.bytes, self.offsets(level, level.size[0], at))
    }

    /// Filters within one level.
    #[inline(always)]
    pub fn filter<V: Lanes, D: Decoder<V>>(
        &self,
        decoder: D,
        level: &Levels<V>,
        (place, filters): (&Place<V>, Filters<V>),
        notes: Notes<'_, V>,
    ) -> D::Texels {
        let [x, y] = each!(
            axis < 2,
            filters.neighbors(place.coordinate[axis], level.size[axis], self.wrap[axis])
        );
        let mut corners = [[x.low, y.low], [x.high, y.low], [x.low, y.high], [x.high, y.high]];
        let beyond = match self.border {
            Some(_)
                if (border::crossed(level.size[0], x) | border::crossed(level.size[1], y))
                    .is_zero() =>
            {
                None
            }
            border => border,
        };
        if beyond.is_some() {
            corners =
                each!(i < 4, each!(axis < 2, border::inside(level.size[axis], corners[i][axis])));
        }
        each!(corner < 4, {
            if let Some(lines) = notes.corners.get_mut(corner) {
                let line = self.line(level, corners[corner]);
                notes.lanes.select(line, V::splat(NO_LINE)).store(lines, notes.group);
            }
        });
        if let Some(color) = beyond {
            return self.filter_into_border(decoder, level, color, [x, y]);
        }
        let first = decoder.fetch(self, level, corners[0]);
        if (x.weight | y.weight).is_zero() {
            return first;
        }
        let [right, above, diagonal] = each!(i < 3, decoder.fetch(self, level, corners[i + 1]));
        D::Texels::bilinear([[first, right], [above, diagonal]], [x.weight, y.weight])
    }

    #[inline(never)]
    fn filter_into_border<V: Lanes, D: Decoder<V>>(
        &self,
        decoder: D,
        level: &Levels<V>,
        color: [f32; 4],
        neighbors: [Neighbors<V>; 2],
    ) -> D::Texels {
        kernel!(V, {
            border::filter(
                decoder.border(self, color),
                level.size,
                neighbors,
                #[inline(always)]
                |at| decoder.fetch(self, level, at),
            )
        })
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
        if self.desc.kind == TextureKind::Cube || view.sampler.max_taps() > 1 {
            return taps::sample::<V, D>(self, decoder, request, out, read);
        }
        let (desc, sampler) = (&TextureDesc { kind: TextureKind::D2, ..self.desc }, &view.sampler);
        let mip = sampler.mip.filter(|_| levels.len() > 1);
        let corners = self.corners();
        let mut mixed = 0;
        let ((fine_lines, coarse_lines), second_samples) = match read {
            Some(read) => {
                let texels = if mip == Some(Filter::Linear) { 2 * corners } else { corners };
                read.start(texels, request.active);
                (read.lines.split_at_mut(corners), &mut read.sampled[1])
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
            let decoder = decoder.for_group(request, group);
            let layer = match self.desc.kind {
                TextureKind::D2Array => Some(array_layer(coords[2], desc.layers)),
                TextureKind::D2 | TextureKind::D3 | TextureKind::Cube => None,
            };
            let (filters, numbers) = if needs_lod {
                let lod = lod::of_group(desc, &place, request, (group, active));
                Filters::choose(sampler, desc.levels, lod, active)
            } else {
                (Filters::All(sampler.mag), Neighbors::only(V::zero()))
            };
            let fine = if mip.is_some() { Levels::numbered(levels, numbers.low) } else { base };
            let lanes = V::from_bits(active);
            let notes = Notes { corners: fine_lines, group, lanes };
            let mut texels =
                self.filter(decoder, &self.in_layer(fine, layer), (&place, filters), notes);
            let mixing = numbers.weight.above(V::zero()) & lanes;
            if !mixing.is_zero() {
                let notes = Notes { corners: coarse_lines, group, lanes: mixing };
                let coarse = self.in_layer(Levels::numbered(levels, numbers.high), layer);
                let coarse = self.filter(decoder, &coarse, (&place, filters), notes);
                texels = texels.mix(coarse, numbers.weight);
                *second_samples |= u64::from(mixing.bits()) << (V::COUNT * group);
            }
            self.write(texels, group, out);
        }
    }

    /// How many texels of a level a sample may read.
    #[inline(always)]
    pub fn corners(&self) -> usize {
        let sampler = &self.texture.view.sampler;
        if sampler.min == Filter::Linear || sampler.mag == Filter::Linear { 4 } else { 1 }
    }

    /// Swizzles a vector of results into its place.
    #[inline(always)]
    pub fn write<V: Lanes>(&self, texels: impl Texels<V>, group: usize, out: &mut Register) {
        let channels = each!(channel < 4, texels.channel(channel));
        for (lanes, source) in out.iter_mut().zip(self.texture.view.swizzle) {
            let values = match source {
                Channel::Zero => V::zero(),
                Channel::One => V::float(1.0),
                channel => channels[channel as usize],
            };
            values.store(lanes, group);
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
        TextureKind::D2 | TextureKind::D2Array | TextureKind::Cube => request.offset == [0; 3],
        TextureKind::D3 => false,
    };
    let is_addressable =
        (4..1 << 31).contains(&bytes.len()) && desc.width.max(desc.height) < 1 << 15;
    if !is_filtered || !is_flat || !is_addressable {
        return false;
    }
    let is_seamless = desc.kind == TextureKind::Cube && texture.view.sampler.seamless;
    let source = Source {
        texture,
        desc,
        bytes,
        block_shift: desc.format.bytes().ilog2(),
        line_shape: texture.levels[0].planes.line_shape,
        side_shift: desc.format.info().block.width.ilog2(),
        wrap: if is_seamless { [Wrap::ClampToEdge; 3] } else { texture.view.sampler.wrap },
        border: texture.border.filter(|_| !is_seamless),
        is_seamless,
    };
    match (desc.format.info().layout, texture.word) {
        (Layout::Color(_), Some(word)) => source.sample::<V, _>(Colors(word), request, out, read),
        (Layout::Color(_), None) => {
            let packing = Packing::of(desc.format).filter(|_| desc.format.info().is_filterable);
            let Some(packing) = packing else { return false };
            kernel!(V, source.sample::<V, _>(Packed(&packing), request, out, read))
        }
        (Layout::DepthStencil { .. }, Some(word)) => match texture.view.sampler.compare {
            None => kernel!(V, source.sample::<V, _>(Depths(word), request, out, read)),
            Some(func) => kernel!(V, {
                let shadows = Shadows { depths: Depths(word), func, reference: V::zero() };
                source.sample::<V, _>(shadows, request, out, read)
            }),
        },
        (Layout::Compressed(Codec::Etc1), _) => {
            kernel!(V, source.sample::<V, _>(Etc1, request, out, read))
        }
        (
            Layout::Compressed(
                codec @ (Codec::Dxt1 | Codec::Dxt1Cutout | Codec::Dxt3 | Codec::Dxt5),
            ),
            _,
        ) => match desc.format.info().arithmetic {
            Arithmetic::Bytes => kernel!(V, source.sample::<V, _>(S3tc(codec), request, out, read)),
            Arithmetic::Floats | Arithmetic::Integers => {
                kernel!(V, source.sample::<V, _>(SrgbS3tc(codec), request, out, read))
            }
        },
        (Layout::DepthStencil { .. } | Layout::Compressed(_), _) => {
            return false;
        }
    }
    true
}
