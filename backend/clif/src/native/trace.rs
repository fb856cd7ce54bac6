//! Joins segments into *traces*: runs with one entry and any number of exits, through which values
//! stay in registers.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{Block, Function};

use crate::dialect::{self, Segment};

/// A trace takes no further block once it has so many instructions.
const LONG_ENOUGH: usize = 1024;

/// Segments that run one after another unless a branch leaves them, and the block of each.
pub type Trace = Vec<(Block, Segment)>;

/// Every reachable segment once, in the order of the code. Traces that start cold come last.
pub fn traces(function: &Function) -> Vec<Trace> {
    let layout = &function.layout;
    let mut entrances = SecondaryMap::<Block, u32>::new();
    for successor in layout.blocks().flat_map(|block| function.block_successors(block)) {
        entrances[successor] += 1;
    }
    let (mut traces, mut taken) = (Vec::<Trace>::new(), EntitySet::new());
    let warm = layout.blocks().filter(|&block| !layout.is_cold(block));
    for first in warm.chain(layout.blocks()) {
        let (mut next, mut trace, mut length) = (Some(first), Trace::new(), 0);
        while let Some(block) = next.filter(|&block| taken.insert(block)) {
            for segment in dialect::segments(function, block) {
                let calls = function.dfg.insts[segment.end].opcode().is_call();
                length += segment.body.len();
                trace.push((block, segment));
                if calls {
                    traces.push(std::mem::take(&mut trace));
                    length = 0;
                }
            }
            let mut successors = function.block_successors(block);
            next = successors.find(|&to| entrances[to] == 1 && !layout.is_cold(to));
            next = next.filter(|_| length < LONG_ENOUGH);
        }
        traces.extend((!trace.is_empty()).then_some(trace));
    }
    traces
}
