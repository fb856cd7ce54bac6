//! Tiles, and their blocks. A *block* is one vector of pixels: its quads, side by side.

use bytemuck::Zeroable;
use tilepipe_simd::{FEWEST_LANES, Lanes, MOST_LANES, each};

/// The side of a tile, in pixels.
pub const TILE: u32 = 64;
const PIXELS: usize = (TILE * TILE) as usize;
/// The blocks in a tile with the narrowest lanes.
pub const MOST_BLOCKS: usize = PIXELS / FEWEST_LANES;

/// The width and height of a block.
#[inline(always)]
pub const fn block_size<V: Lanes>() -> [u32; 2] {
    [V::COUNT as u32 / 2, 2]
}

/// The blocks in a row of a tile.
#[inline(always)]
pub const fn columns<V: Lanes>() -> usize {
    (TILE / block_size::<V>()[0]) as usize
}

/// A lane's column and row within its block.
#[inline(always)]
pub const fn lane_pixel(lane: usize) -> [u32; 2] {
    [(lane / 4 * 2 + lane % 2) as u32, (lane / 2 % 2) as u32]
}

/// Each lane's column and row within its block.
#[inline(always)]
pub fn lane_pixels<V: Lanes>() -> [V; 2] {
    [V::from_fn(|lane| lane_pixel(lane)[0]), V::from_fn(|lane| lane_pixel(lane)[1])]
}

/// The window column and row of each lane of a block of the tile that starts at `origin`.
#[inline(always)]
pub fn block_pixels<V: Lanes>(origin: [u32; 2], block: usize) -> [V; 2] {
    let place = [(block % columns::<V>()) as u32, (block / columns::<V>()) as u32];
    let (size, lanes) = (block_size::<V>(), lane_pixels::<V>());
    each!(axis < 2, V::splat(origin[axis] + place[axis] * size[axis]) + lanes[axis])
}

/// The same from the tile's first pixel on, as floats. Loads are quicker than conversions.
#[inline(always)]
pub fn block_places<V: Lanes>(block: usize) -> [V; 2] {
    #[repr(C, align(64))]
    struct Places {
        /// Of a row of blocks.
        columns: [f32; 2 * TILE as usize],
        /// Of a block in each row.
        rows: [[f32; MOST_LANES]; TILE as usize / 2],
    }
    const PLACES: &Places = &{
        let (mut places, mut at) = (Places { columns: [0.0; _], rows: [[0.0; _]; _] }, 0);
        while at < places.rows.len() * MOST_LANES {
            let (row, lane) = (at / MOST_LANES, at % places.columns.len());
            places.columns[lane] = lane_pixel(lane)[0] as f32;
            places.rows[row][at % MOST_LANES] = (2 * row as u32 + lane_pixel(at)[1]) as f32;
            at += 1;
        }
        places
    };
    let row = &PLACES.rows[block / columns::<V>() % PLACES.rows.len()];
    [V::load(&PLACES.columns, block % columns::<V>()), V::load(row, 0)]
}

/// One word for each pixel of a tile, row by row of quads.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Blocks(pub [u32; PIXELS]);

impl Blocks {
    pub fn zeroed() -> Box<Self> {
        bytemuck::zeroed_box()
    }

    #[inline(always)]
    pub fn get<V: Lanes>(&self, block: usize) -> V {
        V::load(&self.0, block % (PIXELS / V::COUNT))
    }

    #[inline(always)]
    pub fn set<V: Lanes>(&mut self, block: usize, words: V) {
        words.store(&mut self.0, block % (PIXELS / V::COUNT));
    }

    #[inline(always)]
    pub fn set_where<V: Lanes>(&mut self, block: usize, mask: V, words: V) {
        words.store_where(mask, &mut self.0, block % (PIXELS / V::COUNT));
    }

    /// One lane of a block, modulo their count.
    #[inline(always)]
    pub fn lane<V: Lanes>(&self, block: usize, lane: usize) -> u32 {
        self.0[block % (PIXELS / V::COUNT) * V::COUNT + lane % V::COUNT]
    }
}
