//! A bounded map from keys to variants.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::Key;
use crate::program::Executable;

/// Games need some dozens.
const CAPACITY: usize = 512;

struct Entry<T> {
    /// `None` if the link failed, which it would do again.
    variant: Option<Arc<T>>,
    program: Option<Weak<Executable>>,
    last_use: u64,
}

pub(super) struct Cache<T> {
    entries: FxHashMap<Key, Entry<T>>,
    uses: u64,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), uses: 0 }
    }
}

impl<T> Cache<T> {
    pub fn get(&mut self, key: &Key) -> Option<Option<Arc<T>>> {
        let entry = self.entries.get_mut(key)?;
        self.uses += 1;
        entry.last_use = self.uses;
        Some(entry.variant.clone())
    }

    /// First drops the variants of programs that are gone, and then, if there is still no room, the
    /// one that has been unused for longest.
    pub fn insert(&mut self, key: Key, program: Option<Weak<Executable>>, variant: Option<Arc<T>>) {
        let is_orphan =
            |it: &Entry<T>| it.program.as_ref().is_some_and(|it| it.strong_count() == 0);
        let mut orphans: Vec<_> = self.entries.extract_if(|_, entry| is_orphan(entry)).collect();
        // The driver sees the order in which they go.
        orphans.sort_by_key(|(_, entry)| entry.last_use);
        drop(orphans);
        if self.entries.len() >= CAPACITY
            && let Some((&oldest, _)) = self.entries.iter().min_by_key(|(_, entry)| entry.last_use)
        {
            self.entries.remove(&oldest);
        }
        self.uses += 1;
        self.entries.insert(key, Entry { variant, program, last_use: self.uses });
    }
}
