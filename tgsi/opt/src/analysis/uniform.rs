//! Which values are the same for a whole draw.

use crate::ssa::{Op, Program, Value};

/// The values that come from literals and uniforms alone, without control flow.
#[derive(Default)]
pub struct Uniformity {
    computed: Vec<bool>,
}

impl Uniformity {
    pub fn new(program: &Program) -> Self {
        let mut uniformity = Self::default();
        program.body.for_each_value(&mut |value| uniformity.note(program, value));
        uniformity
    }

    /// Takes in a value whose arguments have been noted.
    #[inline]
    pub fn note(&mut self, program: &Program, value: Value) {
        let def = &program[value];
        let uniform = def.args.iter().all(|&arg| self.holds(program, arg)) && def.op.may_move();
        if self.computed.len() <= value.index() {
            self.computed.resize(program.value_count(), false);
        }
        self.computed[value.index()] = uniform;
    }

    #[inline]
    pub fn holds(&self, program: &Program, value: Value) -> bool {
        matches!(program[value].op, Op::Const(_) | Op::Uniform(..))
            || self.computed.get(value.index()) == Some(&true)
    }
}
