//! A vector of a row's pixels at a time.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use tilepipe_pipe::{Blend, Format};
use tilepipe_simd::Lanes;
use tilepipe_simd::kernels::blend::{Merge, to_bytes};
use tilepipe_simd::kernels::packing::Packing;

use crate::texel;
use crate::texture::Runs;

/// A vector of a run's words. Lanes past the end repeat the last.
#[inline(always)]
pub fn load<V: Lanes>(words: &[AtomicU32], group: usize) -> V {
    let rest = &words[V::COUNT * group..];
    if rest.len() >= V::COUNT {
        V::load_shared(rest)
    } else {
        V::gather(rest, V::from_fn(|lane| lane as u32))
    }
}

/// The same for each word of the texels.
#[inline(always)]
pub fn load_words<V: Lanes>(runs: &Runs<'_>, group: usize) -> [V; 4] {
    let mut words = [V::zero(); 4];
    for (word, run) in words.iter_mut().zip(runs).filter(|(_, run)| !run.is_empty()) {
        *word = load(run, group);
    }
    words
}

/// Writes the lanes that a run has room for.
#[inline(always)]
pub fn store<V: Lanes>(words: &[AtomicU32], group: usize, values: V) {
    let rest = &words[V::COUNT * group..];
    if rest.len() >= V::COUNT {
        values.store_shared(rest);
    } else {
        rest.iter().zip(values.lanes()).for_each(|(word, value)| word.store(value, Relaxed));
    }
}

/// How colours become a format's words.
pub enum Encoder {
    /// Rounds bytes to the format's own bits.
    Bytes(Merge),
    Wide(Packing),
}

impl Encoder {
    pub fn of(format: Format) -> Option<Self> {
        match texel::byte_channels(format) {
            Some(bits) => Some(Self::Bytes(Merge::new(&Blend::default(), [0.0; 4], bits))),
            None => Packing::of(format).map(Self::Wide),
        }
    }

    #[inline(always)]
    pub fn store<V: Lanes>(&self, color: &[V; 4], runs: &Runs<'_>, group: usize) {
        match self {
            Self::Bytes(merge) => store(runs[0], group, merge.apply(to_bytes(*color), V::zero())),
            Self::Wide(packing) => {
                for (run, word) in runs.iter().zip(packing.pack(color)) {
                    if !run.is_empty() {
                        store(run, group, word);
                    }
                }
            }
        }
    }
}
