//! The rules that hold between instructions: blocks nest, and what is read has been written.

use rustc_hash::FxHashSet;

use super::{Verdict, require};
use crate::code::{Code, Instruction, Opcode, Shape, Test, Var};

/// An open branch or loop.
struct Open {
    /// `IF`, `ELSE` or `REP`.
    opcode: Opcode,
    /// The length of the trail where it opened.
    start: usize,
    is_entered: bool,
    /// What every way to its end has written since it opened; `None` while no way leads there.
    common: Option<Vec<Var>>,
}

pub struct Walk<'a> {
    code: &'a Code,
    open: Vec<Open>,
    is_reached: bool,
    /// The variables that every way here has written, as a set and in order.
    written: FxHashSet<Var>,
    trail: Vec<Var>,
    /// The last instruction to set each condition code register.
    setters: [Option<&'a Instruction>; 2],
    previous: Option<Opcode>,
    labels: u32,
    /// One more than the greatest subroutine that is called.
    called: u32,
}

impl<'a> Walk<'a> {
    pub fn new(code: &'a Code) -> Self {
        let (open, written, trail, setters, previous) = Default::default();
        Self {
            code,
            open,
            is_reached: true,
            written,
            trail,
            setters,
            previous,
            labels: 0,
            called: 0,
        }
    }

    pub fn step(&mut self, instruction: &'a Instruction) -> Verdict {
        // Once registers are allocated, calls no longer say what they pass.
        if self.is_reached
            && !self.code.phase.is_allocated()
            && let Some(var) = instruction.reads().find(|var| !self.written.contains(var))
        {
            return Err(format!("{} may not have been written", self.code.var(var)));
        }
        if let Some(test) = instruction.test.as_ref().filter(|test| !test.lanes.is_empty()) {
            require(self.has_code(test), "its condition code does not hold what it tests")?;
        }
        if instruction.shape() == Shape::Flow {
            self.follow(instruction)?;
        }
        if let Some(register) = instruction.sets {
            *self
                .setters
                .get_mut(usize::from(register))
                .ok_or("there are two condition codes")? = Some(instruction);
        }
        instruction.writes().for_each(|var| self.write(var));
        self.previous = Some(instruction.opcode);
        Ok(())
    }

    pub fn finish(&self) -> Verdict {
        require(self.open.is_empty(), "a block is never closed")?;
        require(self.called <= self.labels, "a subroutine that is called has no label")?;
        let returns = self.labels == 0 || self.previous == Some(Opcode::Ret);
        require(returns, "the last subroutine does not return")
    }

    fn has_code(&self, test: &Test) -> bool {
        let Some(&Some(setter)) = self.setters.get(usize::from(test.register)) else {
            // A branch that was moved into a subroutine tests what its caller has set.
            return self.labels > 0 && self.code.phase.is_allocated();
        };
        test.lanes.iter().all(|&lane| match self.code.phase.is_allocated() {
            true => setter.results.iter().any(|result| result.place.component() == lane.index()),
            false => setter.writes().any(|var| var == lane),
        })
    }

    fn follow(&mut self, instruction: &Instruction) -> Verdict {
        let (opcode, innermost) = (instruction.opcode, self.open.last().map(|open| open.opcode));
        match (opcode, innermost) {
            (Opcode::If | Opcode::Rep, _) => {
                let (start, is_entered) = (self.trail.len(), self.is_reached);
                self.open.push(Open { opcode, start, is_entered, common: None });
                if opcode == Opcode::Rep && !instruction.sources.is_empty() {
                    self.reach_end(self.open.len() - 1);
                }
            }
            (Opcode::Else, Some(Opcode::If)) => self.end_arm(),
            (Opcode::EndIf, Some(Opcode::If | Opcode::Else)) => {
                self.end_arm();
                if innermost == Some(Opcode::If) {
                    self.end_arm();
                }
                self.close();
            }
            (Opcode::EndRep, Some(Opcode::Rep)) => self.close(),
            (Opcode::Brk | Opcode::Cont, _) => {
                let repeat = self.open.iter().rposition(|open| open.opcode == Opcode::Rep);
                let repeat = repeat.ok_or("it is in no loop")?;
                // Before allocation, a jump with a test is the `BRK` that an endless loop never takes.
                if instruction.test.is_none() {
                    if opcode == Opcode::Brk {
                        self.reach_end(repeat);
                    }
                    self.is_reached = false;
                }
            }
            (Opcode::Cal, _) => self.called = self.called.max(instruction.target + 1),
            (Opcode::Ret, None) => self.is_reached = false,
            (Opcode::Label, None) => {
                require(self.previous == Some(Opcode::Ret), "the code before it runs into it")?;
                self.labels += 1;
                self.forget(0);
                (self.is_reached, self.setters) = (true, [None; 2]);
            }
            _ => return Err("it does not fit the blocks that are open".into()),
        }
        Ok(())
    }

    /// Notes that control goes from here to the end of an open block.
    fn reach_end(&mut self, block: usize) {
        if self.is_reached {
            let Open { start, common, .. } = &mut self.open[block];
            let common = common.get_or_insert_with(|| self.trail[*start..].to_vec());
            common.retain(|var| self.written.contains(var));
        }
    }

    fn end_arm(&mut self) {
        let branch = self.open.len() - 1;
        self.reach_end(branch);
        self.forget(self.open[branch].start);
        self.open[branch].opcode = Opcode::Else;
        self.is_reached = self.open[branch].is_entered;
    }

    fn close(&mut self) {
        let Open { start, common, .. } = self.open.pop().expect("a block is open");
        self.forget(start);
        self.is_reached = common.is_some();
        common.into_iter().flatten().for_each(|var| self.write(var));
    }

    fn write(&mut self, var: Var) {
        if self.written.insert(var) {
            self.trail.push(var);
        }
    }

    fn forget(&mut self, start: usize) {
        self.trail.drain(start..).for_each(|var| _ = self.written.remove(&var));
    }
}
