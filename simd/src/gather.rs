//! Loads at many indices, with a check for each vector of them and not for each lane.
#![allow(unsafe_code, reason = "loads at indices that were clamped when they were listed")]

use std::marker::PhantomData;
use std::slice::from_ref;
use std::sync::atomic::AtomicU32;

use bytemuck::Pod;

use crate::{Array, Lanes, each};

/// A list of vectors of indices into some words.
///
/// A lane is much slower to read back just after its vector was stored than some time later. So one
/// loop lists all indices, and a second one loads. No thread may write the words meanwhile.
pub struct Gather<'a, V> {
    words: &'a [AtomicU32],
    stride: usize,
    /// The greatest index from which a pair, and a pair `stride` words on, are within `words`.
    last: u32,
    /// No index before `len` is above `last`.
    indices: &'a mut [u32],
    len: usize,
    lanes: PhantomData<V>,
}

impl<'a, V: Lanes> Gather<'a, V> {
    /// An empty list in `room`. The two rows of a square are `stride` words apart.
    ///
    /// # Panics
    ///
    /// If `words` hold no square.
    #[inline(always)]
    pub fn new(words: &'a [AtomicU32], stride: usize, room: &'a mut [u32]) -> Self {
        let last = words.len().checked_sub(stride.saturating_add(2)).expect("enough words");
        let last = u32::try_from(last).unwrap_or(u32::MAX);
        Self { words, stride, last, indices: room, len: 0, lanes: PhantomData }
    }

    /// Lists a vector. An index whose square would pass the end becomes that of the last square.
    #[inline(always)]
    pub fn push(&mut self, indices: V) {
        indices.unsigned_min(V::splat(self.last)).store(self.indices, self.len);
        self.len += 1;
    }

    /// Hints that the words of the first and last lane of each listed vector will soon be read.
    #[inline(always)]
    pub fn prefetch(&self) {
        for indices in &V::PerLane::<u32>::chunks(self.indices)[..self.len] {
            for index in [indices[0], indices[V::COUNT - 1]] {
                // SAFETY: no index is above `last`.
                V::prefetch(from_ref(unsafe { self.words.get_unchecked(index as usize) }));
            }
        }
    }

    /// The words at the indices of one of the listed vectors.
    #[inline(always)]
    pub fn words(&self, vector: usize) -> V {
        V::new(self.load(&self.indices(vector), 0))
    }

    /// Those, and the words after them.
    #[inline(always)]
    pub fn pairs(&self, vector: usize) -> [V; 2] {
        V::unzip(self.load(&self.indices(vector), 0))
    }

    /// Those pairs, and the pairs a row on.
    #[inline(always)]
    pub fn squares(&self, vector: usize) -> [[V; 2]; 2] {
        let indices = self.indices(vector);
        each!(row < 2, V::unzip(self.load(&indices, row * self.stride)))
    }

    #[inline(always)]
    fn indices(&self, vector: usize) -> V::PerLane<u32> {
        let indices = &V::PerLane::<u32>::chunks(self.indices)[..self.len][vector];
        // SAFETY: it is borrowed. A volatile load is cheaper than the extraction that replaces it.
        each!(lane < V::COUNT, unsafe { (&raw const indices[lane]).read_volatile() })
    }

    /// `indices` have been listed, `T` is one word or two, and `offset` is at most the stride.
    #[inline(always)]
    fn load<T: Pod>(&self, indices: &V::PerLane<u32>, offset: usize) -> V::PerLane<T> {
        let start = self.words.as_ptr().wrapping_add(offset);
        // SAFETY: no index is above `last`, so each `T` is within `words`.
        each!(lane < V::COUNT, unsafe {
            start.add(indices[lane] as usize).cast::<T>().read_unaligned()
        })
    }
}

/// An array whose elements are some bytes apart, and start with `N` bytes that are to be read.
#[derive(Clone, Copy)]
pub struct Strided<'a, const N: usize> {
    bytes: &'a [u8],
    stride: u32,
    /// The index of the first element.
    first: u32,
    /// The last element, counting from that one, whose `N` bytes are within `bytes`.
    last: u32,
}

impl<'a, const N: usize> Strided<'a, N> {
    /// `None` unless `bytes` hold an element.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], stride: u32, first: u32) -> Option<Self> {
        let room = u32::try_from(bytes.len().checked_sub(N)?).unwrap_or(u32::MAX);
        Some(Self { bytes, stride, first, last: room.checked_div(stride).unwrap_or(u32::MAX) })
    }

    /// Each lane's element, unless one lies outside.
    #[inline(always)]
    pub fn get<V: Lanes>(self, indices: &V::PerLane<u32>) -> Option<V::PerLane<&'a [u8; N]>> {
        let elements = V::new(*indices) - V::splat(self.first);
        if elements.unsigned_min(V::splat(self.last)).equals(elements).bits() != V::ALL {
            return None;
        }
        // SAFETY: `indices` is borrowed, and no element is past the last.
        Some(each!(lane < V::COUNT, unsafe {
            let element = (&raw const indices[lane]).read_volatile().wrapping_sub(self.first);
            &*self.bytes.as_ptr().add(element as usize * self.stride as usize).cast()
        }))
    }
}
