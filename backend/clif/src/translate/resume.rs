//! Lets a function go on where it returned to ask for a service.

use cranelift_codegen::ir::Block as Label;

use super::Translator;
use super::builder::{Cell, Operand, Place};
use crate::dialect::{Base, FIRST_SERVICE_STATUS};

impl Translator<'_, '_> {
    /// Fills the entry block with a binary search for the status that was returned last.
    pub(super) fn dispatch(&mut self) {
        let targets = self.builder.back_to_entry();
        self.dispatch_among(&targets, FIRST_SERVICE_STATUS - 1);
    }

    /// The first of `targets` is for every status up to `first`, and each other for one more.
    fn dispatch_among(&mut self, targets: &[Label], first: u32) {
        if let [only] = *targets {
            return self.builder.jump(only);
        }
        let (lower, upper) = targets.split_at(targets.len() / 2);
        let middle = first + lower.len() as u32;
        let status = Cell { place: Place::Fixed(Base::Status, 0), wide: false };
        let is_lower = self.builder.greater(Operand::Literal(middle), status.into());
        let otherwise = self.builder.label();
        self.builder.jump_unless(is_lower, otherwise);
        self.dispatch_among(lower, first);
        self.builder.bind(otherwise);
        self.dispatch_among(upper, middle);
    }
}
