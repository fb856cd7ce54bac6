//! Chooses how a branch or a discard tests its condition.

use smallvec::smallvec;
use tilepipe_ir::Opcode as Tgsi;
use tilepipe_opt::pattern::Subject;
use tilepipe_opt::ssa::{Op, Value};

use super::Selector;
use super::rules::{Form, Template};
use crate::code::{Instruction, Opcode, Operand, Rule, Term, Test, Type};

/// An instruction that acts if any lane of `operand` passes `rule`.
pub fn testing(opcode: Opcode, data_type: Type, rule: Rule, operand: Operand) -> Instruction {
    let test = Some(Test::new(rule, data_type));
    Instruction { sources: vec![operand], test, ..Instruction::new(opcode, data_type) }
}

impl Selector<'_> {
    /// An instruction that acts when `condition` is as `expected`.
    pub(super) fn test(&mut self, opcode: Opcode, condition: Value, expected: bool) -> Instruction {
        let (condition, expected) = self.without_not(condition, expected);
        if let Some((value, data_type, rule)) = self.comparison_with_zero(condition)
            && let Some(rule) = if expected { Some(rule) } else { rule.inverse() }
        {
            return testing(opcode, data_type, rule, smallvec![self.term(value, data_type)]);
        }
        let form = self.cheapest_test(condition);
        let rule = if expected == (form != Form::Unweight) { Rule::Ne } else { Rule::Eq };
        let data_type = if form == Form::Bits { Type::Signed } else { Type::Float };
        let summed = (form != Form::Bits && rule == Rule::Ne).then(|| self.flags(condition, form));
        let operand = summed.flatten();
        let operand = operand.unwrap_or_else(|| smallvec![self.place(condition, form).into()]);
        testing(opcode, data_type, rule, operand)
    }

    /// Whether it is no dearer to test that `condition` is false than that it is true.
    pub(super) fn prefers_false(&self, condition: Value) -> bool {
        let (condition, expected) = self.without_not(condition, true);
        let is_direct = self.comparison_with_zero(condition).is_some();
        expected == (!is_direct && self.cheapest_test(condition) == Form::Unweight)
    }

    pub(super) fn kill(&mut self, condition: Value, lines: &[u32]) {
        let if_negative = |term| Instruction {
            sources: vec![smallvec![term]],
            ..Instruction::new(Opcode::Kil, Type::Float)
        };
        let kill = match (self.program.bits(condition), self.comparison_with_zero(condition)) {
            (Some(0), _) => return,
            (Some(_), _) => if_negative(Term::float(-1.0)),
            (_, Some((value, _, Rule::Lt))) => if_negative(self.term(value, Type::Float)),
            (_, Some((value, _, Rule::Gt))) => {
                if_negative(self.term(value, Type::Float).negated(Type::Float))
            }
            _ => self.test(Opcode::Kil, condition, true),
        };
        self.pending.push(kill.with_lines(lines));
    }

    pub(super) fn without_not(&self, mut condition: Value, mut expected: bool) -> (Value, bool) {
        while self.program[condition].op == Op::Alu(Tgsi::Not) && self.cover.is_boolean(condition) {
            (condition, expected) = (self.program[condition].args[0], !expected);
        }
        (condition, expected)
    }

    fn cheapest_test(&self, condition: Value) -> Form {
        let cost = |form: &Form| self.cover.choice(condition, *form).cost;
        let forms = [Form::Bits, Form::Weight, Form::Unweight].into_iter();
        forms.min_by(|left, right| cost(left).total_cmp(&cost(right))).unwrap_or(Form::Bits)
    }

    /// The flags that a weight is the sum of, since a test can look at four at once.
    fn flags(&mut self, condition: Value, form: Form) -> Option<Operand> {
        let (value, form) = self.without_aliases(condition, form);
        let Template::Instruction(mnemonic, operands) =
            self.cover.choice(value, form).template()?
        else {
            return None;
        };
        let is_sum = matches!(mnemonic.opcode, Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4);
        is_sum.then(|| self.operand(&operands[0], Type::Float, &self.rematch(value, form)))
    }

    /// The value that `condition` compares with zero, since its own condition code then serves.
    fn comparison_with_zero(&self, condition: Value) -> Option<(Value, Type, Rule)> {
        let def = &self.program[condition];
        let (Op::Alu(opcode), &[left, right]) = (def.op, &def.args[..]) else { return None };
        let (data_type, rules) = match opcode {
            Tgsi::Fslt => (Type::Float, [Some(Rule::Lt), Some(Rule::Gt)]),
            Tgsi::Fsge => (Type::Float, [Some(Rule::Ge), Some(Rule::Le)]),
            Tgsi::Fseq => (Type::Float, [Some(Rule::Eq); 2]),
            Tgsi::Fsne => (Type::Float, [Some(Rule::Ne); 2]),
            Tgsi::Useq => (Type::Signed, [Some(Rule::Eq); 2]),
            Tgsi::Usne => (Type::Signed, [Some(Rule::Ne); 2]),
            Tgsi::Islt => (Type::Signed, [Some(Rule::Sf), None]),
            Tgsi::Isge => (Type::Signed, [Some(Rule::Nsf), None]),
            _ => return None,
        };
        let (value, rule) = match [left, right].map(|value| self.program.bits(value)) {
            [_, Some(0)] => (left, rules[0]?),
            [Some(0), _] => (right, rules[1]?),
            _ => return None,
        };
        (!self.cover.is_boolean(value)).then_some((value, data_type, rule))
    }
}
