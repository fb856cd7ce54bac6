//! TGSI to SSA: control flow. Calls are inlined, and a routine that returns early becomes a loop
//! that never goes round, which `flatten-loops` later turns into branches.

mod instruction;
mod layout;

use std::ops::Range;

use tilepipe_ir::{Array, Instruction, Opcode, Shader, ValidShader};

use self::layout::{Layout, Variable};
use super::{Block, Exit, If, Jump, Loop, Node, Op, Origin, Program, Value};

/// Unrolling may add this many values to a shader, and [`GROWTH_FACTOR`] for each that it has.
const FIXED_GROWTH: usize = 8192;
const GROWTH_FACTOR: usize = 8;

impl Program {
    /// Translates a shader as it is, leaving dead values in. Back ends want
    /// [`prepare`](crate::prepare).
    pub fn from_tgsi(shader: &ValidShader) -> Self {
        let mut program = import(shader);
        super::nans::pin(&mut program);
        program
    }
}

/// As [`Program::from_tgsi`], for an exported shader: it may be past TGSI's limits, and the NaNs
/// that it can see have been pinned.
pub(crate) fn import(shader: &Shader) -> Program {
    let layout = Layout::new(shader);
    let mut program = Program::new(interface(shader, &layout.memory));
    program.reserve(2 * shader.instructions.len());
    let current = vec![program.constant(0); layout.variable_count()];
    let mut importer =
        Importer { shader, layout, program, current, loops: Vec::new(), origin: Origin::default() };
    let mut body = Block::default();
    importer.routine(0..importer.layout.main_end, &mut body);
    body.exit.values = importer.current[importer.layout.outputs()].to_vec();
    importer.program.body = body;
    importer.program.growth_left = FIXED_GROWTH + GROWTH_FACTOR * importer.program.value_count();
    importer.program
}

fn interface(shader: &Shader, memory: &[Array]) -> Shader {
    let mut interface = Shader {
        inputs: shader.inputs.clone(),
        outputs: shader.outputs.clone(),
        system_values: shader.system_values.clone(),
        constants: shader.constants,
        constant_arrays: shader.constant_arrays.clone(),
        uniform_buffers: shader.uniform_buffers.clone(),
        samplers: shader.samplers.clone(),
        ..Shader::new(shader.stage)
    };
    interface.constant_arrays.sort_unstable_by_key(|array| array.first);
    for array in memory {
        interface.temp_arrays.push(Array { first: interface.temps, len: array.len });
        interface.temps += array.len;
    }
    interface
}

struct OpenLoop {
    variables: Vec<Variable>,
    /// Its breaks pass one more value: whether the routine is returning.
    reports_return: bool,
}

struct Importer<'a> {
    shader: &'a Shader,
    layout: Layout<'a>,
    program: Program,
    /// The value of each variable.
    current: Vec<Value>,
    loops: Vec<OpenLoop>,
    /// That of the instruction being translated.
    origin: Origin,
}

impl Importer<'_> {
    fn routine(&mut self, mut code: Range<usize>, block: &mut Block) {
        if !code.is_empty() && self.layout.returns(code.end - 1..code.end) {
            code.end -= 1;
        }
        if self.layout.returns(code.clone()) {
            self.repeat(code, Jump::Break, block);
        } else {
            self.sequence(code, block);
        }
    }

    /// Appends `code` to `block`. Says whether control reaches its end; if not, the exit is set.
    fn sequence(&mut self, code: Range<usize>, block: &mut Block) -> bool {
        let mut position = code.start;
        while position < code.end {
            let instruction = &self.shader.instructions[position];
            let Instruction { line, precise, relaxed, .. } = *instruction;
            let group = self.program.new_group();
            self.origin = Origin { line, precise, relaxed, group, lane: 0 };
            match instruction.opcode {
                Opcode::If | Opcode::Uif => match self.branch(position, block) {
                    Some(end) => position = end,
                    None => return false,
                },
                Opcode::BgnLoop => {
                    self.repeat(self.layout.inside(position), Jump::Continue, block);
                    position = self.layout.ends[position];
                }
                Opcode::Brk | Opcode::Ret | Opcode::Cont => {
                    let again = instruction.opcode == Opcode::Cont;
                    let jump = if again { Jump::Continue } else { Jump::Break };
                    block.exit = self.jump(jump, instruction.opcode == Opcode::Ret);
                    return false;
                }
                Opcode::Cal => {
                    let opener = self.layout.subroutines[instruction.callee as usize];
                    self.routine(self.layout.inside(opener), block);
                }
                _ => self.instruction(instruction, &mut block.nodes),
            }
            position += 1;
        }
        true
    }

    /// Translates the branch that opens at `position`. Gives its `ENDIF`, if control gets there.
    fn branch(&mut self, position: usize, block: &mut Block) -> Option<usize> {
        let instruction = &self.shader.instructions[position];
        let condition = self.condition(instruction, &mut block.nodes);
        let first = self.layout.inside(position);
        let has_else = self.shader.instructions[first.end].opcode == Opcode::Else;
        let second = if has_else { self.layout.inside(first.end) } else { first.end..first.end };
        let end = second.end;
        let variables = self.layout.merged(first.start..end);
        let before = self.values_of(&variables);
        let arms = [first, second].map(|code| {
            let mut arm = Block::default();
            if self.sequence(code, &mut arm) {
                arm.exit.values = self.values_of(&variables);
            }
            variables.iter().zip(&before).for_each(|(&at, &value)| self.current[at] = value);
            arm
        });
        let line = instruction.line;
        let results = self.define_phis(&variables, line);
        block.push_branch(Box::new(If { condition, arms, results, line })).then_some(end)
    }

    /// Translates a loop whose body ends by `last`: a real one, or a routine's wrapper.
    fn repeat(&mut self, code: Range<usize>, last: Jump, block: &mut Block) {
        let line = self.origin.line;
        let goes_round = last == Jump::Continue;
        let variables = self.layout.merged(code.clone());
        let carried = if goes_round { &variables[..] } else { &[] };
        let initial = self.values_of(carried);
        let params = self.define_phis(carried, line);
        let reports_return = goes_round && self.layout.returns(code.clone());
        self.loops.push(OpenLoop { variables: variables.clone(), reports_return });
        let mut body = Block::default();
        if self.sequence(code, &mut body) {
            body.exit = self.jump(last, false);
        }
        self.loops.pop();
        let mut results = self.define_phis(&variables, line);
        let returned = reports_return.then(|| self.program.add(Op::Phi, &[], Origin::default()));
        results.extend(returned);
        block.nodes.push(Node::Loop(Box::new(Loop { initial, params, body, results, line })));
        if let Some(condition) = returned {
            let leave = Block { nodes: Vec::new(), exit: self.jump(Jump::Break, true) };
            let arms = [leave, Block::default()];
            block.push_branch(Box::new(If { condition, arms, results: Vec::new(), line }));
        }
    }

    fn jump(&mut self, jump: Jump, returning: bool) -> Exit {
        let innermost = self.loops.last().expect("a valid shader jumps only inside a loop");
        let mut values = self.values_of(&innermost.variables);
        if jump == Jump::Break && innermost.reports_return {
            values.push(self.program.constant(if returning { !0 } else { 0 }));
        }
        Exit::new(jump, values)
    }

    fn values_of(&self, variables: &[Variable]) -> Vec<Value> {
        variables.iter().map(|&variable| self.current[variable]).collect()
    }

    /// Gives each variable a new phi as its value. Those of one register share a group.
    fn define_phis(&mut self, variables: &[Variable], line: u32) -> Vec<Value> {
        for register in variables.chunk_by(|a, b| a / 4 == b / 4) {
            let group = self.program.new_group();
            for &variable in register {
                let origin =
                    Origin { line, group, lane: (variable % 4) as u8, ..Origin::default() };
                self.current[variable] = self.program.add(Op::Phi, &[], origin);
            }
        }
        self.values_of(variables)
    }
}
