//! Instruction selection: SSA values become one-lane gp4 instructions.
//!
//! [`cover`] picks a rule from `selection.rules` for each form of each value. [`flow`] then walks the
//! program backwards, so that [`expand`] emits just the forms that later code has asked for.

mod counted;
mod cover;
mod expand;
mod flow;
mod rules;
mod sample;
mod test;
mod types;

use rustc_hash::FxHashMap;
use tilepipe_opt::ssa::{Program, Value};

use self::cover::Cover;
use self::rules::Form;
pub use self::types::Types;
use crate::code::{Code, Instruction, Var};

struct Selector<'a> {
    program: &'a Program,
    cover: Cover<'a>,
    /// Its instructions are in reverse order.
    code: Code,
    /// The instructions of the present node, in forward order.
    pending: Vec<Instruction>,
    /// The variable for each form of each value that has been asked for. A tuple's forms are its
    /// components.
    wanted: Vec<[Option<Var>; Form::COUNT]>,
    /// The array indices that have to be copied into a variable.
    indices: FxHashMap<Value, Var>,
    /// The leaves that have been asked for in another form, which the present body starts with.
    leaves: Vec<Value>,
    /// The variables for the results of calls, by call and position.
    returned: FxHashMap<(Value, u8), Var>,
    /// The variables of each subroutine's parameters and results.
    signatures: Vec<[Vec<Var>; 2]>,
}

pub fn run(program: &Program, types: Types) -> Code {
    let mut selector = Selector {
        program,
        cover: Cover::new(program, types),
        code: Code::default(),
        pending: Vec::new(),
        wanted: vec![[None; Form::COUNT]; program.value_count()],
        indices: FxHashMap::default(),
        leaves: Vec::new(),
        returned: FxHashMap::default(),
        signatures: Vec::new(),
    };
    selector.bodies();
    selector.code.instructions.reverse();
    selector.code
}

impl Selector<'_> {
    /// Puts the pending instructions before all that have been emitted.
    fn flush(&mut self) {
        self.code.instructions.extend(self.pending.drain(..).rev());
    }
}
