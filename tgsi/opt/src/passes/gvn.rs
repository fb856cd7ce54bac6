//! Global value numbering: reuses a value that is in scope in place of an equal one.
//!
//! ```text
//! %0 = mul a, b / if c { %1 = mul b, a / … %1 }   →   %0 = mul a, b / if c { … %0 }
//! ```
//!
//! Samples and derivatives depend on which lanes are active, and loads on the stores before them,
//! so those are reused within a straight line only. A load there also reuses what was stored.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::edit;
use crate::ssa::{Element, Op, Program, Value};

/// What equal values have in common. It names a definition, which the walk does not change again,
/// in place of a copy of the operation and the arguments.
#[derive(Clone, Copy)]
struct Key {
    /// A store stands for a load of the same element.
    definition: Value,
    /// The straight line, for a value that may not move.
    line: u32,
    /// For a load, how many stores went before.
    version: u32,
}

impl Key {
    /// The operation, its first two arguments in a fixed order if they commute, and the others.
    #[inline]
    fn parts(self, program: &Program) -> (Op, [usize; 2], &[Value]) {
        let def = &program[self.definition];
        match (def.op, &def.args[..]) {
            (Op::Store(element), [index, _]) => (Op::Load(element), [index.index(); 2], &[]),
            (op, [a, b, rest @ ..]) if op.commutes() => {
                (op, [a.min(b), a.max(b)].map(|arg| arg.index()), rest)
            }
            (op, [a, b, rest @ ..]) => (op, [a.index(), b.index()], rest),
            (op, [a]) => (op, [a.index(); 2], &[]),
            (op, []) => (op, [0; 2], &[]),
        }
    }

    #[inline]
    fn hash(self, program: &Program) -> u64 {
        let ((op, [a, b], rest), mut hasher) = (self.parts(program), FxBuildHasher.build_hasher());
        match op {
            Op::Alu(opcode) => hasher.write_usize(opcode as usize),
            _ => hasher.write_u64(FxBuildHasher.hash_one((op, self.version))),
        }
        [self.line as usize, a, b].into_iter().for_each(|word| hasher.write_usize(word));
        rest.iter().for_each(|arg| hasher.write_usize(arg.index()));
        hasher.finish()
    }

    fn equals(self, other: Self, program: &Program) -> bool {
        let (ours, theirs) = (self.parts(program), other.parts(program));
        (self.line, self.version, ours.1) == (other.line, other.version, theirs.1)
            && ours.0.is(&theirs.0)
            && ours.2.iter().eq(theirs.2)
    }
}

pub fn run(program: &mut Program) -> bool {
    // Each key with its value, and the block that the value is in.
    let mut known = HashTable::<(Key, Value, u32)>::with_capacity(program.value_count());
    let mut versions = vec![0; 4 * program.interface.temp_arrays.len()];
    let column = |element: Element| 4 * usize::from(element.array) + usize::from(element.component);
    edit::values(program, |editor, value, _| {
        let (program, place) = (&*editor.program, editor.place);
        let def = &program[value];
        let line = if def.op.may_move() { 0 } else { place.line };
        let (version, result) = match def.op {
            Op::Store(element) => {
                versions[column(element)] += 1;
                (versions[column(element)], def.args[1])
            }
            Op::Load(element) => (versions[column(element)], value),
            _ => (0, value),
        };
        let key = Key { definition: value, line, version };
        let (is_same, hash) =
            (|it: &(Key, _, _)| it.0.equals(key, program), |it: &(Key, _, _)| it.0.hash(program));
        let fresh = (key, result, place.block);
        let entry = known.entry(key.hash(program), is_same, hash).or_insert(fresh).into_mut();
        if !editor.is_inside(entry.2) {
            *entry = fresh;
        }
        if entry.0.definition == value {
            return None;
        }
        let (earlier, origin, is_load) = (entry.1, def.origin, matches!(def.op, Op::Load(_)));
        editor.program[earlier].origin.precise |= origin.precise;
        // What a load gives has no say in how the stored value was computed.
        if !is_load {
            editor.program[earlier].origin.relaxed &= origin.relaxed;
        }
        Some(earlier)
    })
}
