//! SSA to TGSI: control flow. Every result gets a register of its own, and a phi is a register that
//! each exit copies into. Allocating registers well is the back ends' job.

mod batch;
mod instruction;
mod operand;

use rustc_hash::FxHashMap;
use tilepipe_ir::{
    Dst, File, Instruction, Opcode, Shader, Src, Swizzle, ValidShader, ValidationError, Vec4,
};

use self::operand::Lanes;
use super::{Block, If, Jump, Loop, Node, Origin, Program, Value};

impl Program {
    /// Translates back to TGSI, joining the values of a group into one instruction where it can.
    ///
    /// # Errors
    ///
    /// If the result is past one of TGSI's limits.
    pub fn to_tgsi(&self) -> Result<ValidShader, ValidationError> {
        export(self).validate()
    }
}

/// As [`Program::to_tgsi`], without the check.
pub(crate) fn export(program: &Program) -> Shader {
    let mut exporter = Exporter {
        program,
        shader: program.interface.clone(),
        homes: vec![None; program.value_count()],
        uses: program.use_counts(),
        batch_of: vec![0; program.value_count()],
        immediates: FxHashMap::default(),
        returned: Vec::new(),
        origin: Origin::default(),
    };
    exporter.shader.instructions.reserve(program.body.nodes.len());
    exporter.main();
    exporter.shader
}

/// The phis that each kind of jump sets.
#[derive(Clone, Copy)]
struct Targets<'a> {
    yielded: &'a [Value],
    innermost: Option<&'a Loop>,
}

struct Exporter<'a> {
    program: &'a Program,
    shader: Shader,
    /// The `TEMP` register and component that holds each value.
    homes: Vec<Option<(u32, u8)>>,
    uses: Vec<u32>,
    /// Each value's batch within its straight line.
    batch_of: Vec<u32>,
    immediates: FxHashMap<Vec4, u32>,
    /// The first of the registers in which each subroutine leaves its results.
    returned: Vec<u32>,
    /// That of the instructions being written.
    origin: Origin,
}

impl<'a> Exporter<'a> {
    fn main(&mut self) {
        let program = self.program;
        for routine in &program.subroutines {
            self.house(&routine.params);
            self.returned.push(self.shader.temps);
            self.shader.temps += routine.body.exit.values.len().div_ceil(4) as u32;
        }
        self.nodes(&program.body.nodes, None);
        for (index, port) in program.interface.outputs.iter().enumerate() {
            let values = program.output(index);
            let lanes = std::array::from_fn(|c| port.mask.contains(c).then_some(values[c]));
            self.copy_values(Dst::new(File::Output, index as u32), lanes);
        }
        self.origin = Origin::default();
        self.flow(Opcode::End);
        for (index, routine) in program.subroutines.iter().enumerate() {
            self.flow(Opcode::BgnSub);
            self.nodes(&routine.body.nodes, None);
            for (register, values) in
                (self.returned[index]..).zip(routine.body.exit.values.chunks(4))
            {
                self.copy_values(Dst::new(File::Temp, register), operand::in_order(values));
            }
            self.flow(Opcode::Ret);
            self.flow(Opcode::EndSub);
        }
    }

    fn nodes(&mut self, nodes: &'a [Node], innermost: Option<&'a Loop>) {
        for run in nodes.chunk_by(|a, b| a.blocks().is_empty() && b.blocks().is_empty()) {
            match &run[0] {
                Node::Value(_) => self.straight_line(run),
                Node::If(branch) => self.branch(branch, innermost),
                Node::Loop(repeat) => self.repeat(repeat),
            }
        }
    }

    fn branch(&mut self, branch: &'a If, innermost: Option<&'a Loop>) {
        self.origin = Origin { line: branch.line, ..Origin::default() };
        self.house(&branch.results);
        self.open_branch(branch.condition);
        let targets = Targets { yielded: &branch.results, innermost };
        self.block(&branch.arms[0], targets);
        self.flow(Opcode::Else);
        self.block(&branch.arms[1], targets);
        self.drop_last(Opcode::Else);
        self.flow(Opcode::EndIf);
    }

    fn open_branch(&mut self, condition: Value) {
        let condition = self.vector(operand::in_order(&[condition]), false);
        self.push(Opcode::Uif, None, &[condition]);
    }

    fn repeat(&mut self, repeat: &'a Loop) {
        self.origin = Origin { line: repeat.line, ..Origin::default() };
        self.house(&repeat.params);
        self.house(&repeat.results);
        self.set_phis(&repeat.params, &repeat.initial);
        self.flow(Opcode::BgnLoop);
        self.block(&repeat.body, Targets { yielded: &[], innermost: Some(repeat) });
        self.drop_last(Opcode::Cont);
        self.flow(Opcode::EndLoop);
    }

    fn block(&mut self, block: &'a Block, targets: Targets<'a>) {
        self.nodes(&block.nodes, targets.innermost);
        let values = &block.exit.values;
        match (block.exit.jump, targets.innermost) {
            (Jump::Break, Some(repeat)) => {
                self.set_phis(&repeat.results, values);
                self.flow(Opcode::Brk);
            }
            (Jump::Continue, Some(repeat)) => {
                self.set_phis(&repeat.params, values);
                self.flow(Opcode::Cont);
            }
            _ => self.set_phis(targets.yielded, values),
        }
    }

    /// Finds registers for `phis`: one for each run of the same group.
    fn house(&mut self, phis: &[Value]) {
        let program = self.program;
        for run in phis.chunk_by(|&a, &b| program[a].origin.group == program[b].origin.group) {
            for members in run.chunks(4) {
                self.house_together(members);
            }
        }
    }

    /// Copies `values` into the registers of `phis`, all at once.
    fn set_phis(&mut self, phis: &[Value], values: &[Value]) {
        let mut copies: Vec<(u32, Lanes<Src>)> = Vec::new();
        for (&phi, &value) in phis.iter().zip(values).filter(|(phi, value)| phi != value) {
            let (register, lane) = self.home(phi);
            if copies.last().is_none_or(|copy| copy.0 != register) {
                copies.push((register, [None; 4]));
            }
            // A loop's parameter may be overwritten before it is read, so is first set aside.
            let earlier = copies[0].0..=register;
            let mut source = self.scalar(value);
            if source.file == File::Temp && earlier.contains(&source.index) {
                let aside = self.new_temp();
                self.copy(aside, [Some(source), None, None, None]);
                source = aside.as_src().swizzled(Swizzle::splat(0));
            }
            copies.last_mut().expect("just pushed").1[usize::from(lane)] = Some(source);
        }
        for (register, sources) in copies {
            self.copy(Dst::new(File::Temp, register), sources);
        }
    }

    fn push(&mut self, opcode: Opcode, dst: Option<Dst>, src: &[Src]) -> &mut Instruction {
        let Origin { line, precise, relaxed, .. } = self.origin;
        let [precise, relaxed] = [precise, relaxed].map(|flag| flag && dst.is_some());
        let plain = Instruction::new(opcode, dst, src);
        self.shader.instructions.push(Instruction { line, precise, relaxed, ..plain });
        self.shader.instructions.last_mut().expect("just pushed")
    }

    fn flow(&mut self, opcode: Opcode) {
        self.push(opcode, None, &[]);
    }

    fn drop_last(&mut self, opcode: Opcode) {
        self.shader.instructions.pop_if(|last| last.opcode == opcode);
    }
}
