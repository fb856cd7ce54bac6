//! The look-up tables of pixel transfer.

use super::number::Number;
use crate::{
    Context,
    abi::{In, Out},
    error::{Result, invalid_enum, invalid_value},
    gl,
    query::Value,
};

pub(crate) const MAX_PIXEL_MAP_TABLE: usize = 256;

/// In the order of their enumerants.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Map {
    Index,
    Stencil,
    IndexToRed,
    IndexToGreen,
    IndexToBlue,
    IndexToAlpha,
    Red,
    Green,
    Blue,
    Alpha,
}

impl Map {
    pub const INDEX_TO_COLOR: [Self; 4] =
        [Self::IndexToRed, Self::IndexToGreen, Self::IndexToBlue, Self::IndexToAlpha];
    pub const COLOR_TO_COLOR: [Self; 4] = [Self::Red, Self::Green, Self::Blue, Self::Alpha];

    /// The map whose enumerant comes so many after `first`.
    fn counted_from(first: u32, name: u32) -> Option<Self> {
        let of_indices = [Self::Index, Self::Stencil].into_iter();
        let mut all = of_indices.chain(Self::INDEX_TO_COLOR).chain(Self::COLOR_TO_COLOR);
        all.nth(name.checked_sub(first)? as usize)
    }

    fn named(name: u32) -> Result<Self> {
        Self::counted_from(gl::PIXEL_MAP_I_TO_I, name).ok_or(invalid_enum("unknown pixel map"))
    }

    fn takes_indices(self) -> bool {
        self < Self::Red
    }

    fn gives_indices(self) -> bool {
        self < Self::IndexToRed
    }
}

/// No table is empty.
pub(super) struct PixelMaps([Vec<f64>; 10]);

impl Default for PixelMaps {
    fn default() -> Self {
        Self(std::array::from_fn(|_| vec![0.0]))
    }
}

impl PixelMaps {
    pub fn of_index(&self, map: Map, index: u32) -> f64 {
        let table = &self.0[map as usize];
        table[index as usize & (table.len() - 1)]
    }

    /// The entry for a channel between 0 and 1.
    pub fn of_fraction(&self, map: Map, fraction: f32) -> f32 {
        let table = &self.0[map as usize];
        table[(fraction * (table.len() - 1) as f32).round() as usize] as f32
    }

    pub fn query(&self, name: u32) -> Option<Value> {
        if name == gl::MAX_PIXEL_MAP_TABLE {
            return Some(MAX_PIXEL_MAP_TABLE.into());
        }
        let map = Map::counted_from(gl::PIXEL_MAP_I_TO_I_SIZE, name)?;
        Some(self.0[map as usize].len().into())
    }
}

impl Context {
    fn set_map(&mut self, name: u32, size: i32, number: Number, values: In<u8>) -> Result {
        let (map, size) = (Map::named(name)?, size as usize);
        invalid_value("the size is not between 1 and GL_MAX_PIXEL_MAP_TABLE")
            .unless((1..=MAX_PIXEL_MAP_TABLE).contains(&size))?;
        invalid_value("the size of a map of indices is not a power of two")
            .unless(!map.takes_indices() || size.is_power_of_two())?;
        let Some(bytes) = self.unpacked_bytes(values, size * number.bytes(), number.bytes())?
        else {
            return Ok(());
        };
        let entry = |bytes| match map.gives_indices() {
            true => number.read(bytes),
            false => number.read_fraction(bytes).clamp(0.0, 1.0),
        };
        let table = bytes.chunks_exact(number.bytes()).map(entry).collect();
        self.pixel_path.transfer.maps.0[map as usize] = table;
        Ok(())
    }

    fn get_map(&self, name: u32, number: Number, out: Out<u8>) -> Result {
        let map = Map::named(name)?;
        let table = &self.pixel_path.transfer.maps.0[map as usize];
        let mut bytes = vec![0; table.len() * number.bytes()];
        for (&entry, bytes) in table.iter().zip(bytes.chunks_exact_mut(number.bytes())) {
            match map.gives_indices() {
                true => number.write(entry, bytes),
                false => number.write_fraction(entry, bytes),
            }
        }
        self.pack_bytes(&bytes, number.bytes(), out)
    }

    pub(crate) fn pixel_mapfv(&mut self, map: u32, size: i32, values: In<f32>) -> Result {
        self.set_map(map, size, Number::F32, values.cast())
    }

    pub(crate) fn pixel_mapuiv(&mut self, map: u32, size: i32, values: In<u32>) -> Result {
        self.set_map(map, size, Number::U32, values.cast())
    }

    pub(crate) fn pixel_mapusv(&mut self, map: u32, size: i32, values: In<u16>) -> Result {
        self.set_map(map, size, Number::U16, values.cast())
    }

    pub(crate) fn get_pixel_mapfv(&mut self, map: u32, out: Out<f32>) -> Result {
        self.get_map(map, Number::F32, out.cast())
    }

    pub(crate) fn get_pixel_mapuiv(&mut self, map: u32, out: Out<u32>) -> Result {
        self.get_map(map, Number::U32, out.cast())
    }

    pub(crate) fn get_pixel_mapusv(&mut self, map: u32, out: Out<u16>) -> Result {
        self.get_map(map, Number::U16, out.cast())
    }
}
