//! The contents of the machine's memory, and where the timed units see them.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use tilepipe_pipe::{Caps, Rect, TextureDesc};

use crate::addresses::Addresses;
use crate::compression::{CodedImage, CodedTexture, Role, Superblocks};
use crate::description::Compression;
use crate::layout::Planes;
use crate::trace::Line;
use crate::{Surface, Texture};

/// Names an allocation in the machine's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(u32);

/// A range of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes {
    /// The block.
    pub block: Block,
    /// Where the range starts.
    pub offset: usize,
    /// How long it is.
    pub size: usize,
}

impl Bytes {
    /// Its place in its block.
    pub fn range(self) -> Range<usize> {
        self.offset..self.offset + self.size
    }
}

/// A block's bytes at some moment.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    bytes: Arc<Vec<u8>>,
    /// Differs after every change.
    version: u64,
    /// Its block's number among all that were made, and how often it has been written. Unlike the
    /// version, those do not count what a preview writes to other contents.
    history: [u64; 2],
}

/// One of the places that a block has: the only one, or an image of a swap chain.
#[derive(Default)]
struct Home {
    /// Given at its first timed use.
    lines: Option<Range<Line>>,
    /// What it held when it was last shown, if that is wanted.
    shown: Option<Arc<Vec<u8>>>,
}

#[derive(Default)]
struct Allocation {
    contents: Contents,
    /// These two decide its address. The second tells a frame's copies of one texture apart.
    name: u64,
    copy: u64,
    homes: SmallVec<[Home; 1]>,
    /// The one that holds `contents`.
    home: usize,
    /// Which image of the swap chain the first is. It follows the frame's number, so that a frame
    /// is drawn at the same address wherever the simulation started.
    first_image: usize,
    /// Whether `home` is on the display, so that the next frame needs another.
    is_shown: bool,
    /// Whether its address is not its own to release.
    is_guest: bool,
    role: Role,
}

/// Where a render stores an image, and what is there before.
#[derive(Clone, Default)]
pub(crate) struct Destination {
    pub planes: Planes,
    /// If it is stored compressed.
    pub coded: Option<CodedImage>,
    /// Its place in the swap chain.
    pub home: usize,
    pub held: Held,
}

#[derive(Clone, Default)]
pub(crate) enum Held {
    /// The block's own bytes.
    #[default]
    Present,
    /// Those of an earlier frame, if there was one.
    Earlier(Option<Arc<Vec<u8>>>),
}

/// Every block. A block keeps its address for as long as it lives.
pub(crate) struct Memory {
    blocks: Vec<Allocation>,
    vacant: Vec<Block>,
    used: u64,
    made: u64,
    changes: u64,
    /// How many there had been when this frame began.
    settled: u64,
    /// How many blocks have been duplicated in this frame.
    copies: u64,
    pub addresses: Addresses,
    pub line_shift: u32,
    pub compression: Compression,
}

impl Memory {
    pub fn new(line_bytes: u32) -> Self {
        let (blocks, vacant, addresses) = Default::default();
        Self {
            blocks,
            vacant,
            used: 0,
            copies: 0,
            made: 0,
            changes: 0,
            settled: 0,
            addresses,
            line_shift: line_bytes.ilog2(),
            compression: Compression::default(),
        }
    }

    pub fn has_room(&self, size: usize) -> bool {
        self.used.saturating_add(size as u64) <= Caps::default().max_memory
    }

    pub fn insert(&mut self, bytes: Arc<Vec<u8>>) -> Block {
        self.used += bytes.len() as u64;
        self.made += 1;
        self.changes += 1;
        let block = self.vacant.pop().unwrap_or_else(|| {
            self.blocks.push(Allocation::default());
            Block(self.blocks.len() as u32 - 1)
        });
        *self.allocation(block) = Allocation {
            contents: Contents { bytes, version: self.changes, history: [self.made, 0] },
            name: u64::from(block.0) | 1 << 40,
            homes: [Home::default()].into(),
            ..Allocation::default()
        };
        block
    }

    /// A block that lies at lines which belong to something else.
    pub fn insert_at(&mut self, bytes: Arc<Vec<u8>>, lines: Range<Line>) -> Block {
        let block = self.insert(bytes);
        let allocation = self.allocation(block);
        (allocation.homes[0].lines, allocation.is_guest) = (Some(lines), true);
        block
    }

    /// A block with the same bytes and name, and an address of its own.
    pub fn duplicate(&mut self, block: Block) -> Block {
        let copy = self.insert(self.snapshot(block));
        self.copies += 1;
        self.allocation(copy).name = self.allocation(block).name;
        self.allocation(copy).copy = self.copies;
        self.allocation(copy).role = self.allocation(block).role;
        copy
    }

    /// A block with a texture's present bytes, at the same address.
    pub fn freeze(&mut self, texture: Texture) -> Block {
        let lines = self.texture_lines(texture);
        let copy = self.insert_at(self.snapshot(texture.block), lines);
        self.allocation(copy).role = self.allocation(texture.block).role;
        copy
    }

    /// Notes what an image is used as, which decides whether its texture is compressed from now on.
    pub fn note_role(&mut self, surface: Surface, role: Role) {
        let known = &mut self.allocation(surface.texture.block).role;
        *known = role.max(*known);
    }

    pub fn end_frame(&mut self) {
        (self.copies, self.settled) = (0, self.changes);
        self.addresses.end_frame();
    }

    pub fn set_name(&mut self, block: Block, name: u64) {
        self.allocation(block).name = name;
    }

    pub fn name(&self, block: Block) -> u64 {
        self.blocks[block.0 as usize].name
    }

    /// Whether it was last written before this frame.
    pub fn is_settled(&self, block: Block) -> bool {
        self.version(block) <= self.settled
    }

    pub fn free(&mut self, block: Block) {
        let Allocation { contents, homes, is_guest, .. } = std::mem::take(self.allocation(block));
        self.used -= contents.bytes.len() as u64;
        for lines in homes.iter().filter(|_| !is_guest).flat_map(|home| &home.lines) {
            self.addresses.release(lines);
        }
        self.vacant.push(block);
    }

    fn allocation(&mut self, block: Block) -> &mut Allocation {
        &mut self.blocks[block.0 as usize]
    }

    pub fn contents(&self, block: Block) -> &Contents {
        &self.blocks[block.0 as usize].contents
    }

    /// Exchanges a block's contents with others of the same size.
    pub fn swap(&mut self, block: Block, contents: &mut Contents) {
        std::mem::swap(&mut self.allocation(block).contents, contents);
    }

    pub fn bytes(&self, block: Block) -> &[u8] {
        &self.contents(block).bytes
    }

    pub fn bytes_mut(&mut self, block: Block) -> &mut [u8] {
        Arc::make_mut(&mut self.note_writes(block, 1).bytes).as_mut_slice()
    }

    fn note_writes(&mut self, block: Block, writes: u64) -> &mut Contents {
        let contents = &mut self.blocks[block.0 as usize].contents;
        if writes != 0 {
            self.changes += writes;
            contents.version = self.changes;
            contents.history[1] += writes;
        }
        contents
    }

    /// Takes a block's bytes out, and leaves it empty until [`Self::take_back`].
    pub fn lend(&mut self, block: Block) -> Arc<Vec<u8>> {
        std::mem::take(&mut self.allocation(block).contents.bytes)
    }

    /// Gives a block bytes that have been written so many times since they were its own.
    pub fn take_back(&mut self, block: Block, bytes: Arc<Vec<u8>>, writes: u64) {
        self.note_writes(block, writes).bytes = bytes;
    }

    /// Replaces a rectangle with tightly packed rows.
    pub fn write_rect(&mut self, surface: Surface, rect: Rect, rows: &[u8]) {
        surface.write_rect(self.bytes_mut(surface.texture.block), rect, rows);
    }

    pub fn zero(&mut self, surface: Surface) {
        self.bytes_mut(surface.texture.block)[surface.range()].fill(0);
    }

    /// A block as it is now. A later write to it makes a copy.
    pub fn snapshot(&self, block: Block) -> Arc<Vec<u8>> {
        Arc::clone(&self.contents(block).bytes)
    }

    pub fn version(&self, block: Block) -> u64 {
        self.contents(block).version
    }

    pub fn history(&self, block: Block) -> [u64; 2] {
        self.contents(block).history
    }

    /// How many lines hold so many bytes.
    pub fn lines(&self, bytes: usize) -> u32 {
        bytes.div_ceil(1 << self.line_shift) as u32
    }

    /// The first line of a block that takes so many.
    pub fn place(&mut self, block: Block, lines: u32) -> Line {
        let Allocation { homes, home, name, copy, first_image, .. } =
            &mut self.blocks[block.0 as usize];
        let name = (*name, *copy, (*first_image + *home) % homes.len());
        let place = &mut homes[*home].lines;
        // A texture takes more lines than its bytes do.
        if let Some(short) = place.take_if(|place| place.len() < lines as usize) {
            self.addresses.release(&short);
        }
        place.get_or_insert_with(|| self.addresses.take(FxBuildHasher.hash_one(name), lines)).start
    }

    /// The first line of a buffer.
    pub fn buffer_line(&mut self, block: Block) -> Line {
        self.place(block, self.lines(self.bytes(block).len()))
    }

    /// The lines that hold a range of a buffer.
    pub fn lines_of(&mut self, bytes: Bytes) -> Range<Line> {
        let first = self.buffer_line(bytes.block);
        let start = first + (bytes.offset >> self.line_shift) as Line;
        start..if bytes.size == 0 { start } else { first + self.lines(bytes.range().end) }
    }

    /// The number in a query's block.
    pub fn query(&self, block: Block) -> u64 {
        u64::from_le_bytes(*self.bytes(block).first_chunk().expect("a query has eight bytes"))
    }

    /// Adds to the number in a query's block.
    pub fn add_to_query(&mut self, block: Block, count: u64) {
        let sum = self.query(block).wrapping_add(count).to_le_bytes();
        self.bytes_mut(block)[..sum.len()].copy_from_slice(&sum);
    }

    /// The superblocks that would follow a texture's plain lines, if those start at this one.
    fn superblocks(&self, desc: TextureDesc, first: Line) -> Option<Superblocks> {
        let (code, side) = (self.compression.code_for(&desc)?, self.compression.superblock_size);
        let start = first + Planes::span(desc, self.line_shift);
        Some(Superblocks::new(&desc, code, side, start, self.line_shift))
    }

    /// All lines of a texture. One that may come to be compressed has room for both forms.
    fn texture_lines(&mut self, Texture { block, desc }: Texture) -> Range<Line> {
        let span = match self.superblocks(desc, 0) {
            Some(superblocks) => superblocks.end_of(desc),
            None => Planes::span(desc, self.line_shift),
        };
        let first = self.place(block, span);
        first..first + span
    }

    /// Where a texture lies, if it is compressed.
    pub fn coded_texture(&mut self, texture: Texture) -> Option<CodedTexture> {
        let role = self.allocation(texture.block).role;
        if !self.compression.applies_to(&texture.desc, role) {
            return None;
        }
        let first_line = self.texture_lines(texture).start;
        let superblocks = self.superblocks(texture.desc, first_line)?;
        Some(CodedTexture { texture, first_line, superblocks })
    }

    pub fn coded_image(&mut self, surface: Surface) -> Option<CodedImage> {
        self.coded_texture(surface.texture)?.image(surface.level, surface.layer)
    }

    /// The plain lines of each level of a texture.
    pub fn planes(&mut self, texture: Texture) -> impl Iterator<Item = Planes> + use<> {
        Planes::of_levels(texture.desc, self.texture_lines(texture).start, self.line_shift)
    }

    /// The lines of an image, with a plane for each sample.
    pub fn image(&mut self, Surface { texture, level, layer }: Surface) -> Planes {
        let samples = u32::from(texture.desc.samples);
        let planes = self.planes(texture).nth(level.into()).unwrap_or_default();
        planes.only(layer * samples..(layer + 1) * samples)
    }

    /// Puts a frame's image on the display, as one of a swap chain of so many. With `remembers`, what it
    /// shows is kept until it is drawn into again.
    pub fn show(&mut self, surface: Surface, frame: u64, images: usize, remembers: bool) {
        let Texture { block, desc } = surface.texture;
        let allocation = &mut self.blocks[block.0 as usize];
        if images > 1 && (desc.levels, desc.layers) == (1, 1) {
            if allocation.homes.len() == 1 {
                allocation.homes.resize_with(images, Home::default);
                allocation.first_image = (frame % images as u64) as usize;
                let moved = allocation.homes[0].lines.take_if(|_| allocation.first_image != 0);
                moved.inspect(|lines| self.addresses.release(lines));
            }
            allocation.homes[allocation.home].shown =
                remembers.then(|| Arc::clone(&allocation.contents.bytes));
            allocation.is_shown = true;
        }
    }

    /// Where an image goes that is about to be written whole. One that is on the display moves on
    /// to the next of its swap chain.
    pub fn destination(&mut self, surface: Surface) -> Destination {
        let allocation = self.allocation(surface.texture.block);
        let mut held = Held::Present;
        if std::mem::take(&mut allocation.is_shown) {
            allocation.home = (allocation.home + 1) % allocation.homes.len();
            held = Held::Earlier(allocation.homes[allocation.home].shown.take());
        }
        let home = allocation.home;
        Destination { home, held, planes: self.image(surface), coded: self.coded_image(surface) }
    }
}
