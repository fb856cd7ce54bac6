//! Structs. An interface block is one too, with a layout.

use rustc_hash::FxHashMap;

use super::std140::{Cursor, Order};
use super::{Extent, Precision, Type, hash};
use crate::builtin::PackedFormat;

/// How a uniform block asks to be laid out. All three get the layout of `std140`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Packing {
    #[default]
    Shared,
    Packed,
    Std140,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockLayout {
    pub packing: Packing,
    pub has_instance_name: bool,
}

/// How a field lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberLayout {
    /// That of a struct lies as the block around it says.
    Inherited,
    Uniform(Order),
    PixelLocal(&'static PackedFormat),
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub precision: Option<Precision>,
    pub offset: Extent,
    pub layout: MemberLayout,
    /// In a uniform block, by the [`Order`] around it.
    byte_offsets: [u32; 2],
}

impl Field {
    /// Its offset in bytes and its own order, where its struct lies in a block in the order `outer`.
    pub fn in_block(&self, outer: Order) -> (u32, Order) {
        (self.byte_offsets[outer as usize], self.layout.order_within(outer))
    }
}

impl MemberLayout {
    fn order_within(self, outer: Order) -> Order {
        match self {
            Self::Uniform(order) => order,
            Self::Inherited | Self::PixelLocal(_) => outer,
        }
    }
}

#[derive(Debug, Default)]
pub struct Struct {
    pub name: String,
    pub fields: Vec<Field>,
    /// How many structs lie within one another below this one.
    pub depth: usize,
    pub block: Option<BlockLayout>,
    positions: FxHashMap<String, usize>,
    pub(super) extent: Extent,
    /// Where its last field ends in a uniform block, by [`Order`].
    pub(super) ends: [Cursor; 2],
    pub(super) contains_array: bool,
    /// Hashes, since comparing nested structs field by field takes exponential time.
    pub(super) fingerprint: u64,
    pub(super) precisions: u64,
}

impl Struct {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), fingerprint: hash(name), ..Self::default() }
    }

    pub fn push(
        &mut self,
        name: &str,
        ty: Type,
        precision: Option<Precision>,
        layout: MemberLayout,
    ) {
        let offset = self.extent;
        self.extent = offset.plus(ty.extent());
        self.contains_array |= ty.contains_array();
        self.fingerprint = hash((self.fingerprint, name, ty.fingerprint()));
        self.precisions = hash((self.precisions, precision, ty.field_precisions()));
        if let Type::Struct(inner) = ty.element() {
            self.depth = self.depth.max(inner.depth + 1);
        }
        let byte_offsets = Order::ALL
            .map(|outer| self.ends[outer as usize].place(&ty, layout.order_within(outer)));
        self.positions.insert(name.to_owned(), self.fields.len());
        let name = name.to_owned();
        self.fields.push(Field { name, ty, precision, offset, layout, byte_offsets });
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }
}

/// Within one unit, each declaration makes a new type.
impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
