//! Moves the blocks that nest deeper than the language guarantees into subroutines.
//!
//! ```text
//! REP / REP / REP / REP / REP / … / ENDREP   →   REP / REP / REP / REP / CAL sub0
//! ```
//!
//! The limits hold for each subroutine apart, and all share the registers.

use crate::code::{Code, Instruction, Opcode, Type};

/// The least that NV_gpu_program4 allows an implementation.
const LOOP_DEPTH: usize = 4;
const IF_DEPTH: usize = 48;
const CALL_DEPTH: usize = 4;

/// Where a block ends, and whether a `BRK` or a `CONT` in it belongs to a loop outside.
#[derive(Clone, Copy, Default)]
struct Extent {
    end: usize,
    is_left: bool,
}

struct Layout {
    instructions: Vec<Instruction>,
    extents: Vec<Extent>,
    subroutines: Vec<Instruction>,
    labels: u32,
    fits: bool,
}

pub fn run(code: &mut Code) {
    let instructions = std::mem::take(&mut code.instructions);
    let labels = instructions.iter().filter(|line| line.opcode == Opcode::Label).count() as u32;
    let (extents, whole) = (extents(&instructions), 0..instructions.len());
    let mut layout = Layout { instructions, extents, subroutines: Vec::new(), labels, fits: true };
    // The subroutines that there are make no calls, but may be called from anywhere.
    code.instructions = layout.routine(whole, CALL_DEPTH - usize::from(labels > 0));
    if labels == 0 && !layout.subroutines.is_empty() {
        code.instructions.push(Instruction::new(Opcode::Ret, Type::Float));
    }
    code.instructions.append(&mut layout.subroutines);
    code.nests_deeply = !layout.fits;
}

impl Layout {
    fn routine(
        &mut self,
        mut range: std::ops::Range<usize>,
        calls_left: usize,
    ) -> Vec<Instruction> {
        let (mut done, mut loops, mut branches) = (Vec::with_capacity(range.len()), 0, 0);
        while let Some(position) = range.next() {
            let opcode = self.instructions[position].opcode;
            let is_too_deep = opcode == Opcode::Rep && loops >= LOOP_DEPTH
                || opcode == Opcode::If && branches >= IF_DEPTH;
            let Extent { end, is_left } = self.extents[position];
            if is_too_deep && calls_left > 0 && !is_left {
                let body = self.routine(position..end, calls_left - 1);
                done.push(self.call(body));
                range.start = end;
                continue;
            }
            self.fits &= !is_too_deep;
            match opcode {
                Opcode::Rep => loops += 1,
                Opcode::EndRep => loops -= 1,
                Opcode::If => branches += 1,
                Opcode::EndIf => branches -= 1,
                _ => {}
            }
            let taken = Instruction::new(opcode, Type::Float);
            done.push(std::mem::replace(&mut self.instructions[position], taken));
        }
        done
    }

    /// Makes a subroutine of `body`, and gives the instruction that runs it.
    fn call(&mut self, body: Vec<Instruction>) -> Instruction {
        let target = self.labels;
        self.labels += 1;
        let flow = |opcode| Instruction { target, ..Instruction::new(opcode, Type::Float) };
        let call = flow(Opcode::Cal).with_lines(&body[0].lines);
        self.subroutines.extend([flow(Opcode::Label)].into_iter().chain(body));
        self.subroutines.push(flow(Opcode::Ret));
        call
    }
}

/// The extent of the block that each `IF` and `REP` opens.
fn extents(instructions: &[Instruction]) -> Vec<Extent> {
    let mut extents = vec![Extent::default(); instructions.len()];
    let mut open = Vec::new();
    for (position, instruction) in instructions.iter().enumerate() {
        match instruction.opcode {
            Opcode::If | Opcode::Rep => open.push(position),
            Opcode::EndIf | Opcode::EndRep => {
                extents[open.pop().expect("a block is open")].end = position + 1;
            }
            Opcode::Brk | Opcode::Cont => {
                let is_branch = |&&start: &&usize| instructions[start].opcode == Opcode::If;
                for &start in open.iter().rev().take_while(is_branch) {
                    extents[start].is_left = true;
                }
            }
            _ => {}
        }
    }
    extents
}
