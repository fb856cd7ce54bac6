//! Which scoreboard entries each instruction waits for and fills.
//!
//! Between two flow instructions, the writer of each operand is known. Such an operand waits for
//! that instruction's own entry, and only the others need an entry for each register component.

use std::collections::{BTreeSet, HashMap};

use tilepipe_isa::{Info, Pipe, WriteMask};

/// An entry that nothing fills.
pub const NOTHING: u32 = 0;

/// The entry that an instruction always fills.
#[inline]
pub const fn own_entry(instruction: u32) -> u32 {
    1 + instruction
}

pub struct Dependences {
    /// For each instruction, the entries that it waits for.
    pub reads: Vec<Vec<u32>>,
    /// For each instruction, those that it fills beside its own.
    pub writes: Vec<Vec<u32>>,
    pub entries: usize,
}

pub fn find(code: &[Info], registers: usize) -> Dependences {
    let first = own_entry(code.len() as u32);
    let components = |entries: &[u16], masks: &[WriteMask]| -> Vec<u32> {
        let of = |(&entry, mask): (&u16, &WriteMask)| {
            mask.components().map(move |at| first + 4 * u32::from(entry) + at as u32)
        };
        entries.iter().zip(masks).flat_map(of).collect()
    };
    let (mut writers, mut reads) = (HashMap::new(), Vec::new());
    for (position, info) in (0..).zip(code) {
        let operands = components(&info.reads, &info.read_masks).into_iter();
        let entries: BTreeSet<_> = operands
            .map(|component| writers.get(&component).copied().unwrap_or(component))
            .collect();
        reads.push(Vec::from_iter(entries));
        let results = components(&info.writes, &info.write_masks);
        writers.extend(results.into_iter().map(|component| (component, own_entry(position))));
        if info.pipe == Pipe::Flow {
            writers.clear();
        }
    }
    let is_read: BTreeSet<_> =
        reads.iter().flatten().copied().filter(|&entry| entry >= first).collect();
    let filled = |info: &Info| {
        let mut results = components(&info.writes, &info.write_masks);
        results.retain(|component| is_read.contains(component));
        results
    };
    let writes = code.iter().map(filled).collect();
    Dependences { reads, writes, entries: first as usize + 4 * registers }
}

#[test]
fn only_values_that_cross_flow_control_need_entries_of_their_own() {
    let text = "!!NVvp4.0 TEMP a, b;
        MOV a.xy, vertex.attrib[0]; MUL b.x, a.x, a.y;
        REP; ADD.CC b.x, b.x, 1; BRK (GT.x); ENDREP;
        MOV result.position, b.x; END";
    let program = tilepipe_isa::CoreProgram::assemble(text).unwrap();
    let Dependences { reads, writes, .. } = find(program.info(), program.scoreboard_size());
    assert_eq!((&reads[1], &writes[0]), (&vec![own_entry(0)], &vec![]));
    assert_eq!((&reads[3], &reads[6]), (&writes[1], &writes[1]));
    assert_eq!((&reads[4], &writes[3]), (&vec![own_entry(3)], &writes[1]));
}
