//! What the importer learns in one scan of the TGSI: where constructs end, which arrays are really
//! indexed, and which variables can need a phi.

use std::ops::Range;

use smallvec::SmallVec;
use tilepipe_ir::{Array, Dst, File, Indirect, Instruction, Opcode, Shader};

/// One component of a `TEMP`, `OUT` or `ADDR` register.
pub(super) type Variable = usize;

/// Where a variable's accesses lie.
#[derive(Clone, Copy)]
enum Lifetime {
    Unused,
    /// The first access is a write, and the rest follow it within its block, which ends at `limit`.
    /// Only constructs that open between them can need a phi.
    Local {
        first: usize,
        last: usize,
        limit: usize,
    },
    Global,
}

pub(super) struct Layout<'a> {
    shader: &'a Shader,
    /// For each instruction that opens a block, the one that closes it.
    pub ends: Vec<usize>,
    /// The position of `END`.
    pub main_end: usize,
    /// The position of each `BGNSUB`.
    pub subroutines: Vec<usize>,
    /// The `TEMP` arrays that are addressed indirectly, in order. The rest become variables.
    pub memory: Vec<Array>,
    lifetimes: Vec<Lifetime>,
}

impl<'a> Layout<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        let registers = shader.temps as usize + shader.outputs.len() + shader.addresses as usize;
        let mut layout = Self {
            shader,
            ends: vec![0; shader.instructions.len()],
            main_end: 0,
            subroutines: Vec::new(),
            memory: indexed_arrays(shader),
            lifetimes: vec![Lifetime::Unused; 4 * registers],
        };
        let outputs = layout.outputs();
        layout.lifetimes[outputs].fill(Lifetime::Global);
        layout.match_blocks();
        layout.find_lifetimes();
        layout
    }

    pub fn variable_count(&self) -> usize {
        self.lifetimes.len()
    }

    pub fn variable(&self, file: File, index: u32, component: usize) -> Variable {
        let base = match file {
            File::Temp => 0,
            File::Output => self.shader.temps as usize,
            _ => self.shader.temps as usize + self.shader.outputs.len(),
        };
        4 * (base + index as usize) + component
    }

    pub fn address(&self, indirect: Indirect) -> Variable {
        self.variable(File::Addr, indirect.register.into(), indirect.component.into())
    }

    pub fn outputs(&self) -> Range<Variable> {
        self.variable(File::Output, 0, 0)..self.variable(File::Addr, 0, 0)
    }

    /// The variables that need a phi at the construct that covers `code`.
    pub fn merged(&self, code: Range<usize>) -> Vec<Variable> {
        let mut variables = Vec::new();
        self.written(code.clone(), &mut |variable| match self.lifetimes[variable] {
            Lifetime::Local { first, last, .. } if code.start <= first || last < code.start => {}
            _ => variables.push(variable),
        });
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// Whether `code` has a `RET` of its own.
    pub fn returns(&self, code: Range<usize>) -> bool {
        self.shader.instructions[code].iter().any(|code| code.opcode == Opcode::Ret)
    }

    /// The instructions between the one that opens a block and the one that closes it.
    pub fn inside(&self, opener: usize) -> Range<usize> {
        opener + 1..self.ends[opener]
    }

    fn written(&self, code: Range<usize>, visit: &mut impl FnMut(Variable)) {
        for instruction in &self.shader.instructions[code] {
            if instruction.opcode == Opcode::Cal {
                self.written(self.inside(self.subroutines[instruction.callee as usize]), visit);
            }
            if let Some(dst) = instruction.dst.filter(|dst| !self.is_in_memory(dst)) {
                dst.mask.components().for_each(|c| visit(self.variable(dst.file, dst.index, c)));
            }
        }
    }

    fn is_in_memory(&self, dst: &Dst) -> bool {
        dst.file == File::Temp && array_holding(&self.memory, dst.index).is_some()
    }

    fn match_blocks(&mut self) {
        let mut open = Vec::new();
        for (position, instruction) in self.shader.instructions.iter().enumerate() {
            if closes(instruction.opcode) {
                match open.pop() {
                    Some(opener) => self.ends[opener] = position,
                    None => self.main_end = position,
                }
            }
            if opens(instruction.opcode) {
                open.push(position);
            }
            if instruction.opcode == Opcode::BgnSub {
                self.subroutines.push(position);
            }
        }
    }

    fn find_lifetimes(&mut self) {
        let mut limits = vec![self.main_end];
        for (position, instruction) in self.shader.instructions.iter().enumerate() {
            for variable in self.read(instruction) {
                self.access(variable, position, None);
            }
            if let Some(dst) = instruction.dst {
                for component in dst.mask.components() {
                    let variable = self.variable(dst.file, dst.index, component);
                    self.access(variable, position, limits.last().copied());
                }
            }
            if closes(instruction.opcode) {
                limits.pop();
            }
            if opens(instruction.opcode) {
                limits.push(self.ends[position]);
            }
        }
    }

    /// Notes a read, or a write in the block that ends at `write_limit`.
    fn access(&mut self, variable: Variable, position: usize, write_limit: Option<usize>) {
        self.lifetimes[variable] = match (self.lifetimes[variable], write_limit) {
            (Lifetime::Unused, Some(limit)) => {
                Lifetime::Local { first: position, last: position, limit }
            }
            (Lifetime::Local { first, limit, .. }, _) if position < limit => {
                Lifetime::Local { first, last: position, limit }
            }
            _ => Lifetime::Global,
        };
    }

    /// The variables that `instruction` reads.
    fn read(&self, instruction: &Instruction) -> SmallVec<[Variable; 16]> {
        let mut variables = SmallVec::new();
        variables.extend(instruction.dst.and_then(|dst| dst.indirect).map(|at| self.address(at)));
        for (position, src) in instruction.src.iter().enumerate() {
            variables.extend(src.indirect.map(|indirect| self.address(indirect)));
            if src.file == File::Temp {
                let lanes = self.shader.components_needed(instruction, position);
                let read =
                    |lane: usize| self.variable(src.file, src.index, src.swizzle.0[lane].into());
                variables.extend(lanes.components().map(read));
            }
        }
        variables
    }
}

fn opens(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::If | Opcode::Uif | Opcode::Else | Opcode::BgnLoop | Opcode::BgnSub)
}

fn closes(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Else | Opcode::EndIf | Opcode::EndLoop | Opcode::EndSub | Opcode::End)
}

/// Which of `arrays`, sorted by their first register, holds `register`.
pub(super) fn array_holding(arrays: &[Array], register: u32) -> Option<usize> {
    let position = arrays.partition_point(|array| array.first <= register).checked_sub(1)?;
    (register - arrays[position].first < arrays[position].len).then_some(position)
}

fn indexed_arrays(shader: &Shader) -> Vec<Array> {
    let mut arrays = shader.temp_arrays.clone();
    if arrays.is_empty() {
        return arrays;
    }
    arrays.sort_unstable_by_key(|array| array.first);
    let mut indexed = vec![false; arrays.len()];
    for instruction in &shader.instructions {
        for operand in instruction.src.iter().copied().chain(instruction.dst.map(|d| d.as_src())) {
            if operand.file == File::Temp
                && operand.indirect.is_some()
                && let Some(array) = array_holding(&arrays, operand.index)
            {
                indexed[array] = true;
            }
        }
    }
    arrays.into_iter().zip(indexed).filter_map(|(array, kept)| kept.then_some(array)).collect()
}
