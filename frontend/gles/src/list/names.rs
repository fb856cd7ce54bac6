//! The names of display lists, which come in ranges.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use super::List;

/// A share group's display lists. Names are held as `u64`, so that a range can end after the last.
#[derive(Default)]
pub(crate) struct DisplayLists {
    /// The start and end of each range of names in use. No two touch. `glGenLists` may take
    /// billions of names at once, and each then names an empty list.
    used: BTreeMap<u64, u64>,
    compiled: BTreeMap<u64, Arc<List>>,
    labels: BTreeMap<u64, Vec<u8>>,
}

const END_OF_NAMES: u64 = 1 << 32;

impl DisplayLists {
    pub(super) fn get(&self, name: u32) -> Option<Arc<List>> {
        self.compiled.get(&name.into()).cloned()
    }

    pub(super) fn exists(&self, name: u32) -> bool {
        self.used.range(..=u64::from(name)).next_back().is_some_and(|(_, &end)| end > name.into())
    }

    /// A list's `KHR_debug` label.
    pub fn label(&mut self, name: u32) -> Option<&mut Vec<u8>> {
        self.exists(name).then(|| self.labels.entry(name.into()).or_default())
    }

    /// The first of `count` consecutive names that were unused. They follow all names in use if
    /// they can, so that a stale name does not soon mean another list.
    pub(super) fn reserve(&mut self, count: u32) -> Option<u32> {
        let count = u64::from(count);
        let last = self.used.last_key_value().map_or(1, |(_, &end)| end)..END_OF_NAMES;
        let starts = [1].into_iter().chain(self.used.values().copied());
        let gaps = starts.zip(self.used.keys()).map(|(start, &end)| start..end);
        let start = [last].into_iter().chain(gaps).find(|gap| gap.start + count <= gap.end)?.start;
        self.mark_used(start..start + count);
        Some(start as u32)
    }

    pub(super) fn define(&mut self, name: u32, list: List) {
        if !self.exists(name) {
            self.mark_used(name.into()..u64::from(name) + 1);
        }
        self.compiled.insert(name.into(), Arc::new(list));
    }

    /// None of the names may be in use.
    fn mark_used(&mut self, names: Range<u64>) {
        let end = self.used.remove(&names.end).unwrap_or(names.end);
        let before = self.used.range(..names.start).next_back();
        let start = before.filter(|&(_, &end)| end == names.start).map_or(names.start, |it| *it.0);
        self.used.insert(start, end);
    }

    pub(super) fn delete(&mut self, first: u32, count: u32) {
        let names = u64::from(first)..u64::from(first) + u64::from(count);
        self.compiled.extract_if(names.clone(), |_, _| true).for_each(drop);
        self.labels.extract_if(names.clone(), |_, _| true).for_each(drop);
        while let Some((&start, &end)) = self.used.range(..names.end).next_back()
            && end > names.start
            && count > 0
        {
            self.used.remove(&start);
            let left = [(start, names.start), (names.end, end)];
            self.used.extend(left.into_iter().filter(|(start, end)| start < end));
        }
    }
}
