//! Blocks, labels and calls.

use std::collections::HashMap;

use super::{Assembler, DEEP_NESTING, Pair, Result, fail, spelling};
use crate::instruction::Instruction;
use crate::limits;
use crate::opcode::Opcode;

#[derive(Default)]
pub struct Structure<'a> {
    /// The unclosed `IF`, `ELSE` and `REP` instructions.
    open: Vec<(u32, Pair<'a>)>,
    /// For each unclosed `REP`, whether anything can end it.
    loops: Vec<bool>,
    /// How many of those, from the outermost, hold a `RET`.
    returning: usize,
    subroutine_start: u32,
    labels: HashMap<&'a str, u32>,
    calls: Vec<(u32, Pair<'a>)>,
}

impl<'a> Assembler<'a> {
    fn position(&self) -> u32 {
        self.assembly.instructions.len() as u32
    }

    /// Adds an instruction, and ties it to its block.
    pub(super) fn append(&mut self, mut code: Instruction, at: Pair<'a>) -> Result<()> {
        let here = self.position();
        let opcode = code.mnemonic.opcode;
        self.check_depth(opcode, &at)?;
        match opcode {
            Opcode::Else => _ = self.close(&at, &[Opcode::If])?,
            Opcode::EndIf => _ = self.close(&at, &[Opcode::If, Opcode::Else])?,
            Opcode::Rep => self.structure.loops.push(!code.sources.is_empty()),
            Opcode::EndRep => {
                code.target = self.close(&at, &[Opcode::Rep])?;
                let Structure { loops, returning, .. } = &mut self.structure;
                if loops.pop() != Some(true) && loops.len() >= *returning {
                    return fail(&at, "this loop has no count, no `BRK` and no `RET`");
                }
                *returning = loops.len().min(*returning);
            }
            Opcode::Brk | Opcode::Cont => match self.structure.loops.last_mut() {
                Some(ends) => *ends |= opcode == Opcode::Brk,
                None => return fail(&at, format!("`{}` outside a loop", opcode.row().name)),
            },
            Opcode::Ret => self.structure.returning = self.structure.loops.len(),
            _ => {}
        }
        if matches!(opcode, Opcode::If | Opcode::Else | Opcode::Rep) {
            self.structure.open.push((here, at));
        }
        self.assembly.instructions.push(code);
        Ok(())
    }

    fn check_depth(&self, opcode: Opcode, at: &Pair) -> Result<()> {
        let Structure { open, loops, .. } = &self.structure;
        let (depth, limit) = match opcode {
            Opcode::Rep => (loops.len(), limits::LOOP_DEPTH),
            Opcode::If => (open.len() - loops.len(), limits::IF_DEPTH),
            _ => return Ok(()),
        };
        if depth < limit || self.options.contains(&DEEP_NESTING) {
            return Ok(());
        }
        let name = opcode.row().name;
        fail(at, format!("more than {limit} nested `{name}` blocks need `OPTION {DEEP_NESTING};`"))
    }

    /// Closes the innermost block, and returns the instruction that opened it.
    fn close(&mut self, at: &Pair, openers: &[Opcode]) -> Result<u32> {
        let here = self.position();
        if let Some((index, _)) = self.structure.open.pop() {
            let opener = &mut self.assembly.instructions[index as usize];
            if openers.contains(&opener.mnemonic.opcode) {
                opener.target = here;
                return Ok(index);
            }
        }
        fail(at, format!("`{}` has no `{}` to close here", spelling(at), openers[0].row().name))
    }

    fn end_subroutine(&mut self) -> Result<()> {
        if let Some((_, opener)) = self.structure.open.last() {
            return fail(opener, format!("this `{}` is never closed", spelling(opener)));
        }
        let end = self.position();
        let start = std::mem::replace(&mut self.structure.subroutine_start, end);
        self.assembly.subroutines.push(start..end);
        Ok(())
    }

    pub(super) fn label(&mut self, name: Pair<'a>) -> Result<()> {
        self.end_subroutine()?;
        match self.structure.labels.insert(name.as_str(), self.assembly.subroutines.len() as u32) {
            Some(_) => fail(&name, format!("the label `{}` is defined twice", name.as_str())),
            None => Ok(()),
        }
    }

    pub(super) fn call(&mut self, label: Pair<'a>) {
        self.structure.calls.push((self.position(), label));
    }

    pub(super) fn resolve_calls(&mut self) -> Result<()> {
        self.end_subroutine()?;
        let Structure { labels, calls, .. } = &self.structure;
        for (index, label) in calls {
            let Some(&subroutine) = labels.get(spelling(label)) else {
                return fail(label, format!("there is no label `{}`", spelling(label)));
            };
            self.assembly.instructions[*index as usize].target = subroutine;
        }
        let first = self.assembly.subroutines.iter().position(|range| !range.is_empty());
        self.assembly.main = labels.get("main").copied().unwrap_or(first.unwrap_or(0) as u32);
        Ok(())
    }
}
