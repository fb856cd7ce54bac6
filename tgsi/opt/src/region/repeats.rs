//! Moves large repeated arithmetic into subroutines, as a function that was inlined at several
//! calls leaves it.
//!
//! ```text
//! …long code on a… / …the same on b…   →   call sub0 a / call sub0 b
//! ```
//!
//! The program is read as a string of vec4 instructions. Equal windows of it give candidates, which
//! grow for as long as their instructions are wired alike.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Region, Uses, leave_calls};
use crate::ssa::{Block, Op, Origin, Program, Value};

/// The fewest instructions in a subroutine.
const MIN_LENGTH: usize = 16;

/// A call, with the moves of its arguments and results, may add at most one part in so many to the
/// instructions that run.
const OVERHEAD_SHARE: usize = 6;

/// The most sites of one subroutine, which keeps the search linear.
const MAX_SITES: usize = 16;

/// The most inputs and outputs of one.
const MAX_BOUNDARY: usize = 32;

pub fn outline(program: &mut Program) {
    let mut text = Text::default();
    text.block(program, &program.body);
    if text.tokens.len() < 2 * MIN_LENGTH {
        return;
    }
    let regions = text.regions(program);
    if regions.is_empty() {
        return;
    }
    let first = program.subroutines.len();
    for region in &regions {
        let subroutine = region.outline(program);
        program.subroutines.push(subroutine);
    }
    leave_calls(program, &regions, |editor, number, site, nodes| {
        let inputs: Vec<_> = site.inputs.iter().map(|&input| editor.resolve(input)).collect();
        let program = &mut *editor.program;
        let origin = Origin { line: program[site.members[0]].origin.line, ..Origin::default() };
        let call = program.append(nodes, Op::Call((first + number) as u32), &inputs, origin);
        let result = |(&output, index): (&Value, u8)| {
            program.append(nodes, Op::Extract(index), &[call], program[output].origin)
        };
        site.outputs.iter().zip(0..).map(result).collect()
    });
}

/// A program as a string of instructions.
#[derive(Default)]
struct Text {
    /// The lanes of all instructions.
    values: Vec<Value>,
    /// Each value's place in `values`.
    places: FxHashMap<Value, usize>,
    /// Where each instruction starts in `values`.
    starts: Vec<usize>,
    /// A hash of each instruction; `None` where no region may reach, or one already does.
    tokens: Vec<Option<u64>>,
}

impl Text {
    fn block(&mut self, program: &Program, block: &Block) {
        let mut last = None;
        for node in &block.nodes {
            match node.value().map(|value| (value, &program[value])) {
                Some((_, def)) if def.op.is_modifier() => {}
                Some((value, def)) if def.op.is_arithmetic() => {
                    if last.replace((def.origin.group, def.op)) != last {
                        self.push(Some(0));
                    }
                    let token = self.tokens.last_mut().expect("an instruction is open");
                    *token = Some(FxBuildHasher.hash_one((*token, def.op, def.origin.lane)));
                    self.places.insert(value, self.values.len());
                    self.values.push(value);
                }
                _ => {
                    last = None;
                    self.push(None);
                    node.blocks().iter().for_each(|inner| self.block(program, inner));
                }
            }
        }
        self.push(None);
    }

    fn push(&mut self, token: Option<u64>) {
        self.starts.push(self.values.len());
        self.tokens.push(token);
    }

    fn lanes(&self, start: usize, length: usize) -> &[Value] {
        &self.values[self.starts[start]..self.starts[start + length]]
    }

    fn regions(&mut self, program: &Program) -> Vec<Region> {
        let windows: Vec<_> =
            self.tokens.windows(MIN_LENGTH).map(|w| FxBuildHasher.hash_one(w)).collect();
        let mut alike = FxHashMap::<u64, Vec<usize>>::default();
        (0..).zip(&windows).for_each(|(start, &hash)| alike.entry(hash).or_default().push(start));
        let uses = Uses::new(program);
        let mut regions = Vec::new();
        let mut start = 0;
        while let Some(hash) = windows.get(start) {
            let others = &alike[hash];
            let later =
                others[others.partition_point(|&other| other < start + MIN_LENGTH)..].iter();
            let matches: Vec<_> = later
                .take(MAX_SITES - 1)
                .map(|&other| (other, self.common_length(program, start, other)))
                .collect();
            let (sites, length) = best_sites(start, &matches);
            let copies: Vec<_> = sites.iter().map(|&site| self.lanes(site, length)).collect();
            let region = (length >= MIN_LENGTH).then(|| Region::of(program, &copies, &uses));
            if let Some(region) = region.flatten().filter(|region| pays(region, length)) {
                sites.iter().for_each(|&site| self.tokens[site..site + length].fill(None));
                regions.push(region);
            }
            start += 1 + length / 4;
        }
        regions
    }

    /// For how many instructions the code at `a` and at `b` is the same, without overlapping.
    fn common_length(&self, program: &Program, a: usize, b: usize) -> usize {
        // An argument's modifiers, and how far into the copy at `start` it is defined, if it is.
        let wire = |start: usize, arg: Value| {
            let place = self.places.get(&program.unsigned(arg));
            (program.signs(arg), place.and_then(|place| place.checked_sub(self.starts[start])))
        };
        let same_lane = |(&x, &y): (&Value, &Value)| {
            let mut args = program[x].args.iter().zip(&program[y].args);
            program[x].op == program[y].op && args.all(|(&x, &y)| wire(a, x) == wire(b, y))
        };
        let same = |&offset: &usize| {
            self.tokens[a + offset].is_some()
                && self.tokens[a + offset] == self.tokens[b + offset]
                && {
                    let (x, y) = (self.lanes(a + offset, 1), self.lanes(b + offset, 1));
                    x.len() == y.len() && x.iter().zip(y).all(same_lane)
                }
        };
        (0..b - a).take_while(same).count()
    }
}

/// The sites and the length that save most, given how far the code at others matches that at `start`.
fn best_sites(start: usize, matches: &[(usize, usize)]) -> (Vec<usize>, usize) {
    let sites_for = |&(_, length): &(usize, usize)| {
        let mut sites = vec![start];
        for &(other, _) in matches.iter().filter(|(_, common)| *common >= length) {
            sites.extend((other >= sites[sites.len() - 1] + length).then_some(other));
        }
        (sites, length)
    };
    let long = matches.iter().filter(|(_, length)| *length >= MIN_LENGTH);
    long.map(sites_for).max_by_key(|(sites, length)| (sites.len() - 1) * length).unwrap_or_default()
}

fn pays(region: &Region, length: usize) -> bool {
    let boundary = region.sites[0].inputs.len() + region.sites[0].outputs.len();
    // `CAL` and `RET`, and about one move for three components.
    let overhead = 2 + boundary.div_ceil(3);
    boundary <= MAX_BOUNDARY && overhead * OVERHEAD_SHARE <= length
}
