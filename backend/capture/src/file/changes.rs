//! Storing new contents of a buffer as the words that changed.
//!
//! An animated mesh keeps most of its words from frame to frame, and to find those is many times
//! quicker than to compress them.

use std::io::{self, Read};

use bit_iter::BitIter;
use rustc_hash::FxHashMap;
use tilepipe_pipe::BufferId;
use tilepipe_simd::{InstructionSet, Job, Lanes, kernel};

/// The most bytes that are remembered. Past that, all are forgotten.
const MOST_BYTES: usize = 64 << 20;

type Word = [u8; 4];
/// The words that one mask covers.
type Group = [Word; 32];

fn groups(bytes: &[u8]) -> (&[Group], &[u8]) {
    let (whole, rest) = bytes.split_at(bytes.len() - bytes.len() % size_of::<Group>());
    (whole.as_chunks().0.as_chunks().0, rest)
}

/// A buffer, an offset and a length.
pub(super) type Place = (BufferId, usize, usize);

/// The number and the bytes of the blob that each place held last.
#[derive(Default)]
pub(super) struct History {
    latest: FxHashMap<Place, (u64, Vec<u8>)>,
    bytes: usize,
    masks: Vec<Word>,
    /// Never shrinks.
    words: Vec<Word>,
}

impl History {
    /// Notes that `place` now holds blob `number`. If at most half of it has changed, gives the
    /// earlier blob's number, and the parts of what [`apply`] reads.
    pub fn replace<'a>(
        &'a mut self,
        place: Place,
        number: u64,
        data: &'a [u8],
    ) -> Option<(u64, [&'a [u8]; 3])> {
        let Some((latest, bytes)) = self.latest.get_mut(&place) else {
            self.add(place, number, data);
            return None;
        };
        let earlier = std::mem::replace(latest, number);
        let (new, rest) = groups(data);
        self.words.resize(self.words.len().max(new.as_flattened().len()), Word::default());
        self.masks.resize(new.len(), Word::default());
        let old = bytes.as_chunks_mut().0.as_chunks_mut().0;
        InstructionSet::best().run(Differences { old, new, masks: &mut self.masks });
        let mut count = 0;
        for ((old, new), &mask) in old.iter_mut().zip(new).zip(&self.masks) {
            let mask = u32::from_le_bytes(mask);
            if mask != 0 {
                *old = *new;
                for (at, word) in BitIter::from(mask).zip(&mut self.words[count..]) {
                    *word = new[at];
                }
                count += mask.count_ones() as usize;
            }
        }
        let parts = [self.masks.as_flattened(), self.words[..count].as_flattened(), rest];
        (2 * parts[1].len() <= data.len()).then_some((earlier, parts))
    }

    fn add(&mut self, place: Place, number: u64, data: &[u8]) {
        if data.len() > MOST_BYTES {
            return;
        }
        if self.bytes + data.len() > MOST_BYTES {
            *self = Self::default();
        }
        self.bytes += data.len();
        self.latest.insert(place, (number, data.to_vec()));
    }
}

/// Sets a bit for each word that differs.
struct Differences<'a> {
    old: &'a [Group],
    new: &'a [Group],
    masks: &'a mut [Word],
}

impl Job for Differences<'_> {
    type Output = ();

    fn run<V: Lanes>(self) {
        kernel!(V, {
            for ((old, new), mask) in self.old.iter().zip(self.new).zip(self.masks) {
                let mut same = 0;
                for at in (0..old.len()).step_by(V::COUNT) {
                    let (old, new) = (old[at..].as_flattened(), new[at..].as_flattened());
                    same |= V::load_bytes(old).equals(V::load_bytes(new)).bits() << at;
                }
                *mask = (!same).to_le_bytes();
            }
        })
    }
}

/// Reads a change, and gives what it makes of `earlier`.
pub(super) fn apply(earlier: &[u8], change: &mut impl Read) -> io::Result<Vec<u8>> {
    let (old, rest) = groups(earlier);
    let mut masks = vec![Word::default(); old.len()];
    change.read_exact(masks.as_flattened_mut())?;
    let masks = masks.into_iter().map(u32::from_le_bytes);
    let count = masks.clone().map(|mask| mask.count_ones() as usize).sum();
    let mut words = vec![Word::default(); count];
    change.read_exact(words.as_flattened_mut())?;

    let mut blob = earlier.to_vec();
    let (whole, rest) = blob.split_at_mut(earlier.len() - rest.len());
    let mut words = words.into_iter();
    for (group, mask) in whole.as_chunks_mut().0.chunks_exact_mut(32).zip(masks) {
        BitIter::from(mask).zip(&mut words).for_each(|(at, word)| group[at] = word);
    }
    change.read_exact(rest)?;
    Ok(blob)
}
