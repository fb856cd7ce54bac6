//! Writes shaded fragments to a colour target, and reads the target back for a framebuffer fetch.

use bit_iter::BitIter;
use tilepipe_clif::Row;
use tilepipe_pipe::{Blend, Format};
use tilepipe_simd::kernels::blend::{Merge, to_bytes};
use tilepipe_simd::kernels::wide_blend::WideMerge;
use tilepipe_simd::{Array, Lanes, each, kernel};

use super::group::Group;
use super::sheet::{Sheet, Tile};
use crate::grid::{Blocks, block_pixels};
use crate::row::load;
use crate::texel::{self, Words};

/// How a draw writes one colour target.
pub struct Output {
    /// The aspect that holds the target's image.
    pub aspect: usize,
    format: Format,
    /// The kernel's row for each channel.
    rows: [usize; 4],
    blend: Blend,
    constant: [f32; 4],
    path: Path,
}

/// The code that writes a target.
enum Path {
    Bytes(Merge),
    Wide(WideMerge),
    /// The definition, lane by lane.
    Plain,
}

impl Output {
    /// `None` if nothing is written.
    pub fn new(
        (aspect, format): (usize, Format),
        rows: [usize; 4],
        blend: &Blend,
        constant: [f32; 4],
        fast_paths: bool,
    ) -> Option<Self> {
        if blend.color_mask == 0 {
            return None;
        }
        let path = match texel::byte_channels(format) {
            _ if !fast_paths => Path::Plain,
            Some(bits) => Path::Bytes(Merge::new(blend, constant, bits)),
            None => WideMerge::new(blend, constant, format).map_or(Path::Plain, Path::Wide),
        };
        Some(Self { aspect, format, rows, blend: *blend, constant, path })
    }

    /// Whether nothing is left of what a pixel held.
    pub fn replaces(&self) -> bool {
        let written = |color_mask| texel::channel_bits(self.format, color_mask);
        self.blend.equations.is_none() && written(self.blend.color_mask) == written(0xf)
    }

    /// Writes a span, group after group, to sheets that are open. Its batches are `stride` rows apart.
    #[inline(always)]
    pub fn write<V: Lanes>(
        &self,
        (rows, stride): (&[Row], usize),
        span: &[Group],
        tile: &mut Tile<'_>,
    ) {
        let samples = usize::from(tile.targets.samples);
        let sheets = &mut tile.sheets[self.aspect][..];
        let source = Source { rows, stride, channels: self.rows };
        let batches = span.chunks_exact(V::GROUPS).enumerate();
        match &self.path {
            Path::Bytes(merge) => {
                for (sample, sheet) in sheets[..samples].iter_mut().enumerate() {
                    V::enter_with(
                        merge,
                        span,
                        &mut *sheet.blocks,
                        #[inline(always)]
                        move |merge, span, blocks| {
                            source.write_bytes::<V>(merge, (span, sample), blocks);
                        },
                    );
                }
            }
            Path::Wide(merge) => kernel!(V, {
                let count = texel::word_count(self.format);
                for (batch, groups) in batches {
                    let samples = sheets[..samples * count].chunks_exact_mut(count);
                    write_wide::<V>(merge, source.batch(batch), groups, samples);
                }
            }),
            Path::Plain => {
                for (batch, groups) in batches {
                    self.write_plainly::<V>(source.batch(batch), groups, sheets);
                }
            }
        }
    }

    #[inline(never)]
    fn write_plainly<V: Lanes>(&self, channels: [&Row; 4], batch: &[Group], sheets: &mut [Sheet]) {
        let count = texel::word_count(self.format);
        for (index, group) in batch.iter().enumerate() {
            for bit in BitIter::from(group.coverage) {
                let (sheets, lane) =
                    (&mut sheets[bit / V::COUNT * count..][..count], bit % V::COUNT);
                let pixel = group.block as usize * V::COUNT + lane;
                let mut texel = texel::to_bytes(self.format, words_at(sheets, pixel));
                let color = channels.map(|row| row.floats()[V::COUNT * index + lane]);
                self.blend.write(self.format, color, self.constant, &mut texel);
                for (sheet, word) in sheets.iter_mut().zip(texel::to_words(self.format, &texel)) {
                    sheet.blocks.0[pixel] = word;
                }
            }
        }
    }
}

/// The colours of a span.
#[derive(Clone, Copy)]
struct Source<'a> {
    rows: &'a [Row],
    stride: usize,
    channels: [usize; 4],
}

impl<'a> Source<'a> {
    #[inline(always)]
    fn batch(self, batch: usize) -> [&'a Row; 4] {
        each!(i < 4, &self.rows[batch * self.stride + self.channels[i]])
    }

    #[inline(always)]
    fn write_bytes<V: Lanes>(
        self,
        merge: &Merge,
        (span, sample): (&[Group], usize),
        blocks: &mut Blocks,
    ) {
        /// Replaces the covered lanes of each block's `$dst` by `$merged`.
        macro_rules! merge {
            (|$src:ident, $dst:pat_param| $merged:expr) => {
                for (batch, groups) in V::PerGroup::<Group>::chunks(span).iter().enumerate() {
                    let channels = self.batch(batch);
                    let colors = each!(index < V::GROUPS, {
                        to_bytes(each!(i < 4, load::<V>(channels[i], index)))
                    });
                    let mut common = !0;
                    each!(index < V::GROUPS, common &= groups[index].coverage);
                    let is_whole = (common >> (V::COUNT * sample)) as u32 & V::ALL == V::ALL;
                    each!(index < V::GROUPS, {
                        let block = groups[index].block as usize;
                        let ($src, $dst) = (colors[index], blocks.get::<V>(block));
                        let merged = $merged;
                        if is_whole {
                            blocks.set(block, merged);
                        } else {
                            blocks.set_where(block, groups[index].covered::<V>(sample), merged);
                        }
                    });
                }
            };
        }
        match *merge {
            Merge::Replace => merge!(|src, _| src),
            Merge::SourceAlpha(merge) => merge!(|src, dst| merge.apply(src, dst)),
            Merge::General(merge) => merge!(|src, dst| merge.apply(src, dst)),
        }
    }
}

/// `samples` are the sheets of each sample.
#[inline(always)]
fn write_wide<'a, V: Lanes>(
    merge: &WideMerge,
    channels: [&Row; 4],
    batch: &[Group],
    samples: impl Iterator<Item = &'a mut [Sheet]>,
) {
    for (sample, sheets) in samples.enumerate() {
        for (index, group) in batch.iter().enumerate() {
            let (block, covered) = (group.block as usize, group.covered::<V>(sample));
            if covered.bits() == 0 {
                continue;
            }
            let mut stored = [V::zero(); 4];
            for (word, sheet) in stored.iter_mut().zip(&*sheets) {
                *word = sheet.blocks.get(block);
            }
            let merged = merge.apply(each!(i < 4, load::<V>(channels[i], index)), &stored);
            for (sheet, words) in sheets.iter_mut().zip(merged) {
                sheet.blocks.set_where(block, covered, words);
            }
        }
    }
}

fn words_at(sheets: &[Sheet], pixel: usize) -> Words {
    std::array::from_fn(|word| sheets.get(word).map_or(0, |sheet| sheet.blocks.0[pixel]))
}

/// One channel of a block of an open target, as a shader sees it.
#[inline(always)]
pub fn fetch<V: Lanes>(tile: &Tile<'_>, target: usize, channel: usize, block: usize) -> V {
    let Some((aspect, format)) = tile.targets.color(target) else { return V::zero() };
    let sheets = &tile.sheets[aspect][..texel::word_count(format)];
    let values = if let Some(packing) = &tile.targets.packings[aspect] {
        packing.channel(
            channel,
            #[inline(always)]
            |word| sheets[word].blocks.get::<V>(block),
        )
    } else if texel::byte_channels(format).is_none() {
        V::from_fn(|lane| plain_channel(format, sheets, channel, block * V::COUNT + lane))
    } else {
        let colors = sheets[0].blocks.get::<V>(block) | V::splat(texel::implied_bits(format));
        (colors.shr(8 * channel as u32) & V::splat(0xff)).to_float().fmul(V::float(1.0 / 255.0))
    };
    // Helper lanes past the target's edge read zero.
    let pixels = block_pixels::<V>(tile.origin, block);
    let [x, y] = each!(axis < 2, V::splat(tile.targets.size[axis]).above(pixels[axis]));
    values & x & y
}

#[inline(never)]
fn plain_channel(format: Format, sheets: &[Sheet], channel: usize, pixel: usize) -> u32 {
    format.unpack(&texel::to_bytes(format, words_at(sheets, pixel)))[channel].to_bits()
}
