//! Samples textures, and finds the lines that this reads.

use bit_iter::BitIter;
use smallvec::SmallVec;
use tilepipe_isa::{LANES, Lod, Mask, Register, Sample};
use tilepipe_pipe::{
    Arithmetic, Field, Filter, Format, Layout, SamplerView, TextureDesc, TextureKind, fixed,
};
use tilepipe_simd::kernels::blend::implied_alpha;

use super::fragments::whole_quads;
use super::vector::Kernels;
use crate::Texture;
use crate::compression::CodedTexture;
use crate::layout::Planes;
use crate::memory::Memory;
use crate::texture::level_offset;
use crate::trace::Line;

/// Stands for a texel that was not read; it is above every line.
pub const NO_LINE: Line = 1 << 31;

/// The lines that one sample read.
#[derive(Default)]
pub struct Footprint {
    /// By texel, then by lane.
    pub lines: Vec<[Line; LANES]>,
    /// The lanes that took at least one, two, three and four bilinear samples in a tap.
    pub sampled: [Mask; 4],
    /// The lanes that took a second tap, those that took a third, and so on.
    pub tapped: Vec<Mask>,
}

impl Footprint {
    /// Starts with room for so many texels of each lane.
    #[inline(always)]
    pub fn start(&mut self, texels: usize, mask: Mask) {
        self.lines.clear();
        self.make_room(texels);
        self.sampled = [mask, 0, 0, 0];
        self.tapped.clear();
    }

    #[inline(always)]
    pub fn make_room(&mut self, texels: usize) {
        self.lines.resize(self.lines.len().max(texels), [NO_LINE; _]);
    }

    /// Notes that these lanes took the tap with this number, which is not 0.
    #[inline(always)]
    pub fn note_tap(&mut self, tap: usize, lanes: Mask) {
        self.tapped.resize(self.tapped.len().max(tap), 0);
        self.tapped[tap - 1] |= lanes;
    }

    /// Notes the texels that a lane read in so many taps, each with the image that it lies in.
    fn note(&mut self, lane: usize, texels: &[(Line, (u8, u32))], taps: usize) {
        self.make_room(texels.len());
        self.lines.iter_mut().zip(texels).for_each(|(to, &(line, _))| to[lane] = line);
        let images = texels[..texels.len() / taps].chunk_by(|a, b| a.1 == b.1).count();
        self.sampled.iter_mut().take(images).for_each(|lanes| *lanes |= 1 << lane);
        (1..taps).for_each(|tap| self.note_tap(tap, 1 << lane));
    }

    /// Has each lane of a quad take as many samples and taps as any does.
    pub fn fill_quads(&mut self) {
        for lanes in self.sampled.iter_mut().chain(&mut self.tapped) {
            *lanes = whole_quads(*lanes);
        }
    }

    /// The taps that a warp's lanes took after their first.
    #[inline(always)]
    pub fn further_taps(&self, lanes: Mask) -> u32 {
        self.tapped.iter().map(|tapped| (tapped & lanes).count_ones()).sum()
    }

    /// Appends the distinct lines of a warp's lanes in ascending order, and returns how many
    /// bilinear samples they took.
    #[inline(always)]
    pub fn collect(&self, lanes: Mask, words: &mut Vec<u32>, kernels: Kernels) -> u32 {
        if !kernels.footprint(self, lanes, words) {
            let start = words.len();
            let of_lane = |lane: usize| self.lines.iter().map(move |texel| texel[lane]);
            for line in BitIter::from(lanes).flat_map(of_lane).filter(|&line| line != NO_LINE) {
                if let Err(place) = words[start..].binary_search(&line) {
                    words.insert(start + place, line);
                }
            }
        }
        let samples = |lanes: Mask| -> u32 {
            let rounds = self.sampled.iter().take_while(|&&sampled| sampled != 0);
            rounds.map(|sampled| (sampled & lanes).count_ones()).sum()
        };
        samples(lanes) + self.tapped.iter().map(|tapped| samples(tapped & lanes)).sum::<u32>()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Level {
    /// In its block.
    pub offset: usize,
    pub size: [u32; 3],
    /// The columns and rows of the format's blocks, which are texels unless it is compressed.
    pub blocks: [u32; 2],
    pub planes: Planes,
}

/// How the word that starts with a texel becomes four bytes of colour, or a depth in its place.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// The bits that count.
    pub kept: u32,
    /// Those that are always set.
    pub forced: u32,
}

impl Word {
    /// `None` unless masks are enough.
    fn of(format: Format) -> Option<Self> {
        let info = format.info();
        match info.layout {
            _ if format.bytes() > 4 || !info.is_filterable => None,
            Layout::Color(fields) => {
                let is_in_place = |(channel, field): (u32, Field)| {
                    field.bits == 0 || field == Field { shift: 8 * channel, bits: 8 }
                };
                let (kept, forced) = (info.used_bits() as u32, implied_alpha(format.color_bits()));
                (info.arithmetic == Arithmetic::Bytes && (0..).zip(fields).all(is_in_place))
                    .then_some(Self { kept, forced })
            }
            Layout::DepthStencil { depth, .. } => (depth.bits != 0 && !format.has_float_depth())
                .then_some(Self { kept: depth.mask() as u32, forced: 0 }),
            Layout::Compressed(_) => None,
        }
    }
}

/// A texture as a unit sees it during one draw.
#[derive(Debug)]
pub struct BoundTexture {
    pub texture: Texture,
    pub view: SamplerView,
    /// The shape and the levels that the view shows, of which this is the first.
    pub window: TextureDesc,
    pub levels: Vec<Level>,
    first_level: u8,
    pub word: Option<Word>,
    /// If a filter can reach it.
    pub border: Option<[f32; 4]>,
    /// If memory holds it compressed.
    pub coded: Option<CodedTexture>,
}

impl BoundTexture {
    pub fn new(texture: Texture, mut view: SamplerView, memory: &mut Memory) -> Self {
        let desc = &texture.desc;
        let block = desc.format.info().block;
        let level = |(level, planes)| {
            let size = desc.level_size(level);
            let blocks = [size[0].div_ceil(block.width), size[1].div_ceil(block.height)];
            Level { offset: level_offset(desc, level), size, blocks, planes }
        };
        let (first_level, window) = view.window(desc);
        let shown = (0..).zip(memory.planes(texture)).skip(first_level.into());
        let levels = shown.take(window.levels.into()).map(level).collect();
        if crate::faults::NEAREST_FILTER.injected() {
            (view.sampler.min, view.sampler.mag) = (Filter::Nearest, Filter::Nearest);
        }
        let border = view.sampler.has_border().then(|| view.sampler.border_of(window.format));
        let (word, coded) = (Word::of(window.format), memory.coded_texture(texture));
        Self { texture, view, window, levels, first_level, word, border, coded }
    }

    pub fn sample(
        &self,
        bytes: &[u8],
        sample: &Sample,
        out: &mut Register,
        mut footprint: Option<&mut Footprint>,
        kernels: Kernels,
    ) {
        let desc = &self.texture.desc;
        if kernels.sample(self, bytes, sample, out, footprint.as_deref_mut()) {
            return;
        }
        if let Some(footprint) = &mut footprint {
            footprint.start(0, if matches!(sample.lod, Lod::Size(_)) { 0 } else { sample.active });
        }
        let (block, is_noted) = (desc.format.info().block, footprint.is_some());
        let mut texels = SmallVec::<[_; 16]>::new();
        for lane in BitIter::from(sample.active) {
            texels.clear();
            let fetch = |number: u8, [x, y, layer]: [u32; 3]| {
                let level = &self.levels[usize::from(number - self.first_level)];
                if is_noted {
                    // A filter that reaches into a cube's next face is still one sample.
                    let slice = if desc.kind == TextureKind::Cube { 0 } else { layer };
                    texels.push((level.planes.line([x, y, layer]), (number, slice)));
                }
                let [columns, rows] = level.blocks.map(|count| count as usize);
                let row = layer as usize * rows + (y / block.height) as usize;
                &bytes[level.offset + (row * columns + (x / block.width) as usize) * block.bytes..]
            };
            let color = fixed::sample(desc, &self.view, sample, lane, fetch);
            for (channel, value) in out.iter_mut().zip(color) {
                channel[lane] = f32::from_bits(value);
            }
            if let Some(footprint) = &mut footprint {
                let may_have_taps = texels.len() > 1 && self.view.sampler.max_taps() > 1;
                let taps = may_have_taps.then(|| fixed::taps(desc, &self.view, sample, lane));
                footprint.note(lane, &texels, taps.map_or(1, usize::from));
            }
        }
    }
}
