//! Finds recursion in a call graph.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A function that calls itself, by a depth-first search on a stack of its own.
pub fn find_recursive<F: Copy + Eq + Hash, Callees: Iterator<Item = F>>(
    functions: impl Iterator<Item = F>,
    callees: impl Fn(F) -> Callees,
) -> Option<F> {
    let mut is_finished = FxHashMap::default();
    for root in functions {
        is_finished.entry(root).or_insert(false);
        let mut path = vec![(root, callees(root))];
        while let Some((caller, rest)) = path.last_mut() {
            let Some(callee) = rest.next() else {
                is_finished.insert(*caller, true);
                path.pop();
                continue;
            };
            match is_finished.get(&callee) {
                Some(true) => {}
                Some(false) => return Some(callee),
                None => {
                    is_finished.insert(callee, false);
                    path.push((callee, callees(callee)));
                }
            }
        }
    }
    None
}
