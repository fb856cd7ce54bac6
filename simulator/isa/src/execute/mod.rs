//! Running a program over a batch of lanes.

mod control;
mod dispatch;
mod external;
mod kernel;

use tilepipe_ir::Vec4;
use tilepipe_simd::InstructionSet;

use self::control::Control;
use self::dispatch::Kernel;
use self::external::{Context, register};
use self::kernel::Activity;
use crate::micro::{Flow, INSTANCE_ID, Slot, Step, Table, VERTEX_ID, Word};
use crate::{CoreProgram, Fault, LANES, Lanes, Mask, Register, Wiring};

/// Sees an instruction's number, its lanes and its result; components it does not write are zero.
type Observer<'a> = &'a mut dyn FnMut(u32, Mask, &Register);

/// The registers of [`LANES`] invocations. One batch serves any number of programs and runs.
#[derive(Debug, Default)]
pub struct Batch {
    storage: Storage,
    constants: Vec<Vec<Vec4>>,
    inputs: Vec<Slot>,
    outputs: Vec<Slot>,
    control: Control,
    /// The lanes that the run began with.
    mask: Mask,
    instructions: InstructionSet,
}

/// Slots that start on a cache line, so that no vector straddles two.
#[derive(Debug, Default)]
struct Storage(Vec<f32>);

impl Storage {
    const ALIGNMENT: usize = 64;

    fn reserve(&mut self, slots: u32) {
        let len = slots as usize * LANES + Self::ALIGNMENT;
        self.0.resize(len.max(self.0.len()), 0.0);
    }

    #[inline]
    fn padding(&self) -> usize {
        self.0.as_ptr().addr().wrapping_neg() % Self::ALIGNMENT / size_of::<f32>()
    }

    #[inline]
    fn slots(&self) -> &[Lanes] {
        self.0[self.padding()..].as_chunks().0
    }

    #[inline]
    fn slots_mut(&mut self) -> &mut [Lanes] {
        let padding = self.padding();
        self.0[padding..].as_chunks_mut().0
    }
}

impl Batch {
    /// A batch that uses the processor's vector instructions, unless `TILEPIPE_DEBUG=noavx2`.
    pub fn new() -> Self {
        Self::default()
    }

    /// A batch that uses none but the compiler's baseline. It gives the same bits.
    pub fn portable() -> Self {
        Self { instructions: InstructionSet::PORTABLE, ..Self::default() }
    }

    /// Prepares for runs of `program` with these `program.local` values. Missing ones are zero.
    pub fn bind(&mut self, program: &CoreProgram, parameters: &[Vec4]) {
        let code = &program.code;
        let value = |word| match word {
            Word::Literal(bits) => bits,
            Word::Parameter(at) => parameters.as_flattened().get(at as usize).copied().unwrap_or(0),
        };
        self.storage.reserve(code.slots);
        let slots = self.storage.slots_mut();
        for &(slot, broadcast) in &code.broadcasts {
            let bits = value(broadcast.word) & broadcast.keep ^ broadcast.flip;
            slots[slot as usize] = [f32::from_bits(bits); LANES];
        }
        self.constants.resize_with(code.tables.len(), Vec::new);
        for (values, table) in self.constants.iter_mut().zip(&code.tables) {
            if let Table::Constants(members) = table {
                values.clear();
                values.extend(
                    members.iter().map(|member| [0, 1, 2, 3].map(|at| value(member.word(at)))),
                );
            }
        }
        self.inputs.clone_from(&code.inputs);
        self.outputs.clone_from(&code.outputs);
    }

    /// The register for one of [`CoreProgram::inputs`]. A run leaves it as it is.
    #[inline]
    pub fn input_mut(&mut self, input: usize) -> &mut Register {
        register(self.storage.slots_mut(), self.inputs[input])
    }

    /// The value of `vertex.id`.
    pub fn vertex_id_mut(&mut self) -> &mut Lanes {
        &mut self.storage.slots_mut()[VERTEX_ID as usize]
    }

    /// The value of `vertex.instance`.
    pub fn instance_id(&self) -> &Lanes {
        &self.storage.slots()[INSTANCE_ID as usize]
    }

    /// The same, to be set.
    pub fn instance_id_mut(&mut self) -> &mut Lanes {
        &mut self.storage.slots_mut()[INSTANCE_ID as usize]
    }

    /// The values of all [`CoreProgram::inputs`], and then that of `vertex.id`.
    pub fn inputs(&self) -> (Vec<Register>, Lanes) {
        let slots = self.storage.slots();
        let register = |&first: &Slot| [0, 1, 2, 3].map(|at| slots[first as usize + at]);
        (self.inputs.iter().map(register).collect(), slots[VERTEX_ID as usize])
    }

    /// The register for one of [`CoreProgram::outputs`], after a run.
    #[inline]
    pub fn output(&self, output: usize) -> &Register {
        let slots = &self.storage.slots()[self.outputs[output] as usize..];
        slots.first_chunk().expect("a register has four slots")
    }

    /// Runs the bound program in the lanes of `mask`, and returns those that it did not kill.
    /// Killed lanes run on, as helpers.
    pub fn run(
        &mut self,
        program: &CoreProgram,
        mask: Mask,
        wiring: &mut dyn Wiring,
    ) -> Result<Mask, Fault> {
        self.start(program, mask, wiring);
        self.execute(program, wiring, None, u64::MAX).map(|_| self.control.alive)
    }

    /// The same, but shows `observer` the number, lanes and result of each instruction that has one.
    pub fn run_observed(
        &mut self,
        program: &CoreProgram,
        mask: Mask,
        wiring: &mut dyn Wiring,
        observer: &mut dyn FnMut(u32, Mask, &Register),
    ) -> Result<Mask, Fault> {
        self.start(program, mask, wiring);
        self.execute(program, wiring, Some(observer), u64::MAX).map(|_| self.control.alive)
    }

    /// Begins a run that [`Batch::resume`] carries out piece by piece.
    pub fn start(&mut self, program: &CoreProgram, mask: Mask, wiring: &mut dyn Wiring) {
        let (code, slots) = (&program.code, self.storage.slots_mut());
        Context { code, slots, constants: &self.constants, wiring }.reset(mask);
        self.control.start(code.subroutines[code.main as usize].clone(), mask);
        self.mask = mask;
    }

    /// Runs at most so many more instructions, and says whether the program has ended.
    pub fn resume(
        &mut self,
        program: &CoreProgram,
        wiring: &mut dyn Wiring,
        instructions: u64,
    ) -> Result<bool, Fault> {
        self.execute(program, wiring, None, instructions)
    }

    fn execute(
        &mut self,
        program: &CoreProgram,
        wiring: &mut dyn Wiring,
        mut observer: Option<Observer>,
        instructions: u64,
    ) -> Result<bool, Fault> {
        let (code, mask) = (&program.code, self.mask);
        let kernel = dispatch::choose(mask, self.instructions);
        let slots = self.storage.slots_mut();
        let mut context = Context { code, slots, constants: &self.constants, wiring };
        let control = &mut self.control;
        for _ in 0..instructions {
            if !control.advance() {
                return Ok(true);
            }
            let (position, active) = (control.position, control.active);
            let step = &code.steps[position as usize];
            let involved = control.involved(step.flow);
            if involved != 0 {
                context.wiring.issue(position, involved);
            }
            context.compute(step, kernel, &Activity { mask: active, diverged: active != mask });
            control.position += 1;
            if step.flow != Flow::Next {
                let condition = step.condition.map(|slot| &context.slots[slot as usize]);
                control.apply(step.flow, condition, &code.subroutines)?;
            } else if let Some(observer) = &mut observer {
                let lanes = |slot: Slot| context.slots[slot as usize];
                observer(
                    position,
                    active,
                    &step.result.map(|slot| slot.map_or([0.0; LANES], lanes)),
                );
            }
        }
        Ok(false)
    }
}

impl Context<'_> {
    fn reset(&mut self, mask: Mask) {
        for slot in self.code.zeroed.iter().copied().chain(self.code.memory.clone()) {
            self.slots[slot as usize] = [0.0; LANES];
        }
        for &(target, first) in &self.code.targets {
            self.wiring.fetch_color(target, mask, register(self.slots, first));
        }
    }

    #[inline(always)]
    fn compute(&mut self, step: &Step, kernel: Kernel, activity: &Activity) {
        let mut micros = &self.code.micros[step.micros.start as usize..step.micros.end as usize];
        while !micros.is_empty() {
            let done = kernel(micros, self.slots, activity);
            let Some((external, rest)) = micros[done..].split_first() else { break };
            self.perform(self.code.externals[external.result as usize], activity.mask);
            micros = rest;
        }
    }
}
