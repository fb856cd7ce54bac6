//! Checks the rules of the form. Debug builds run it after every pass.

use tilepipe_ir::{Opcode, Shape, Width};

use super::{Block, Jump, Loop, Node, Op, Program, Value};

/// A rule of the SSA form that a program breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct VerifyError(String);

type Verdict = Result<(), VerifyError>;

fn require(holds: bool, fault: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(VerifyError(fault())) }
}

impl Program {
    /// Checks scopes, argument counts, widths, address spaces and exits.
    ///
    /// # Errors
    ///
    /// The first rule that is broken.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let mut verifier =
            Verifier { program: self, states: vec![State::Undefined; self.value_count()] };
        for routine in &self.subroutines {
            let results = routine.body.exit.values.len();
            verifier.block(&routine.body, &routine.params, Some(results), None)?;
        }
        verifier.block(&self.body, &[], Some(4 * self.interface.outputs.len()), None)
    }

    fn check_access(&self, op: Op) -> Verdict {
        let Some(element) = op.element() else { return Ok(()) };
        let suits = element.space.is_read_only() == matches!(op, Op::LoadUniform(_));
        require(suits, || format!("`{op}` is the wrong operation for {}", element.space))?;
        let array = self.interface.array(element.space, element.array.into());
        let is_inside = array.is_some_and(|array| element.offset.cast_unsigned() < array.len);
        require(is_inside, || format!("`{op}` is outside what is declared of {}", element.space))
    }

    fn argument_count(&self, op: Op) -> Option<usize> {
        use Opcode::*;
        Some(match op {
            Op::Alu(Mov | Arl | Uarl | Cmp | Slt | Sle | Sgt | Sge | Seq | Sne) => return None,
            Op::Alu(opcode) => match opcode.info().shape {
                Shape::Dot(count) => 2 * usize::from(count),
                Shape::PerComponent | Shape::Scalar | Shape::Derivative => {
                    opcode.info().sources.len()
                }
                Shape::Pack => 2,
                Shape::Unpack => 1,
                _ => return None,
            },
            Op::Half(Mov) => 1,
            Op::Half(opcode) => {
                Op::at(opcode, Width::Half)?;
                self.argument_count(Op::Alu(opcode))?
            }
            Op::Sample(Tex, sampler, _) => self.coordinates(sampler),
            Op::Sample(Txp | Txb | Txb2 | Txl | Txf, sampler, _) => self.coordinates(sampler) + 1,
            Op::Sample(Txd, sampler, _) => 3 * self.coordinates(sampler),
            Op::Sample(Txq, ..) => 1,
            Op::FramebufferFetch(_) => 0,
            Op::Call(index) => self.subroutines.get(index as usize)?.params.len(),
            Op::Neg | Op::Abs | Op::Saturate | Op::Extract(_) | Op::Kill => 1,
            Op::Load(_) | Op::LoadUniform(_) => 1,
            Op::Store(_) => 2,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Undefined,
    Visible,
    OutOfScope,
}

struct Verifier<'a> {
    program: &'a Program,
    states: Vec<State>,
}

impl Verifier<'_> {
    /// Checks a block with these `params`, which may yield `yields` values.
    fn block(
        &mut self,
        block: &Block,
        params: &[Value],
        yields: Option<usize>,
        innermost: Option<&Loop>,
    ) -> Verdict {
        self.define_phis(params)?;
        block.nodes.iter().try_for_each(|node| self.node(node, innermost))?;
        let wanted = match block.exit.jump {
            Jump::Yield => yields,
            Jump::Break => innermost.map(|repeat| repeat.results.len()),
            Jump::Continue => innermost.map(|repeat| repeat.params.len()),
        };
        let (jump, count) = (block.exit.jump, block.exit.values.len());
        require(wanted == Some(count), || {
            format!("{jump:?} passes {count} values, not {wanted:?}")
        })?;
        self.read(&block.exit.values, false)?;
        for value in block.nodes.iter().flat_map(Node::results).chain(params) {
            self.states[value.index()] = State::OutOfScope;
        }
        Ok(())
    }

    fn node(&mut self, node: &Node, innermost: Option<&Loop>) -> Verdict {
        match node {
            Node::Value(value) => {
                let def = &self.program[*value];
                let (op, count) = (def.op, def.args.len());
                let fits = self.program.argument_count(op) == Some(count);
                require(fits, || format!("`{op}` with {count} arguments is no node"))?;
                self.program.check_access(op)?;
                self.read(&def.args, matches!(op, Op::Extract(_)))?;
                return self.define(*value);
            }
            Node::If(branch) => {
                self.read(&[branch.condition], false)?;
                require(branch.arms.iter().any(Block::yields), || "neither arm yields".into())?;
                for arm in &branch.arms {
                    self.block(arm, &[], Some(branch.results.len()), innermost)?;
                }
            }
            Node::Loop(repeat) => {
                self.read(&repeat.initial, false)?;
                let fits = repeat.initial.len() == repeat.params.len();
                require(fits, || "a loop needs one initial value for each parameter".into())?;
                self.block(&repeat.body, &repeat.params, None, Some(repeat))?;
            }
        }
        self.define_phis(node.results())
    }

    fn define_phis(&mut self, phis: &[Value]) -> Verdict {
        phis.iter().try_for_each(|&phi| {
            let op = self.program[phi].op;
            require(op == Op::Phi, || format!("`{op}` is listed as a phi"))?;
            self.define(phi)
        })
    }

    fn define(&mut self, value: Value) -> Verdict {
        let before = std::mem::replace(&mut self.states[value.index()], State::Visible);
        require(before == State::Undefined, || {
            format!("`{}` is defined twice", self.program[value].op)
        })
    }

    fn read(&self, values: &[Value], tuples: bool) -> Verdict {
        values.iter().try_for_each(|&value| {
            let op = self.program[value].op;
            let visible = op.is_leaf() || self.states[value.index()] == State::Visible;
            require(visible, || format!("`{op}` is used out of its scope"))?;
            require(op.is_tuple() == tuples && !op.has_effect(), || format!("`{op}` is misused"))
        })
    }
}
