//! Encodes instructions, and lays out the code and its literals.
//!
//! The function's parameters stay in callee-saved registers. Literals lie before the code, the
//! first nearest to it, so that each has its address as soon as it is used.

use cranelift_codegen::ir::Block;
use iced_x86::Code::{self, *};
use iced_x86::{Encoder, Instruction, OpKind, Register};
use rustc_hash::FxHashMap;

use super::op::{Address, Signs, VECTOR_BYTES};
use crate::dialect::Base;
use crate::module::MachineCode;

/// How many vector registers there are.
pub const REGISTERS: usize = 16;

/// Where each [`Base`] arrives, and where it is kept.
const PARAMETERS: [(Register, Register); Base::ALL.len()] = [
    (Register::RDI, Register::RBX),
    (Register::RSI, Register::RBP),
    (Register::RDX, Register::R13),
    (Register::RCX, Register::R14),
    (Register::R8, Register::R15),
];

/// A vector register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ymm(u8);

impl Ymm {
    pub fn new(index: usize) -> Self {
        Self(index as u8)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The set that holds this register alone.
    pub fn bit(self) -> u16 {
        1 << self.0
    }

    fn low_half(self) -> Operand {
        Operand::Register(Register::XMM0 + u32::from(self.0))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Register(Register),
    Memory(Address),
    /// This address plus `rax`.
    Indexed(Address),
    /// A vector of these bits, in the pool.
    Literal(u32),
}

impl From<Ymm> for Operand {
    fn from(register: Ymm) -> Self {
        Self::Register(Register::YMM0 + u32::from(register.0))
    }
}

/// What the three operands of a fused multiply-add are. The first is also the result.
#[derive(Clone, Copy, Debug)]
pub enum FmaForm {
    /// A factor, the addend, the other factor.
    AddendThenFactor,
    /// Both factors, then the addend.
    FactorThenAddend,
    /// The addend, then both factors.
    Addend,
}

pub struct Assembler {
    encoder: Encoder,
    position: usize,
    literals: FxHashMap<u32, usize>,
    labels: FxHashMap<Block, usize>,
    /// Where each jump ends, and its target.
    jumps: Vec<(usize, Block)>,
    lines: Vec<(usize, u32)>,
}

impl Assembler {
    pub fn new() -> Self {
        let (position, literals, labels, jumps, lines) = Default::default();
        Self { encoder: Encoder::new(64), position, literals, labels, jumps, lines }
    }

    /// Says which GLSL line the next instructions come from.
    pub fn set_line(&mut self, line: u32) {
        if self.lines.last().is_none_or(|&(_, last)| last != line) {
            self.lines.push((self.position, line));
        }
    }

    /// Says that `block` starts here, unless it has started already.
    pub fn bind(&mut self, block: Block) {
        self.labels.entry(block).or_insert(self.position);
    }

    /// An odd number of pushes also aligns the stack for calls.
    pub fn prologue(&mut self) {
        for (arrival, kept) in PARAMETERS {
            self.instruction(Push_r64, &[Operand::Register(kept)], None);
            self.instruction(Mov_r64_rm64, &[kept, arrival].map(Operand::Register), None);
        }
    }

    pub fn epilogue(&mut self, status: u32) {
        self.move_immediate(Register::EAX, status);
        for (_, kept) in PARAMETERS.into_iter().rev() {
            self.instruction(Pop_r64, &[Operand::Register(kept)], None);
        }
        self.instruction(VEX_Vzeroupper, &[], None);
        self.instruction(Retnq, &[], None);
    }

    pub fn call_service(&mut self, service: u32) {
        let context = PARAMETERS[Base::Context as usize].1;
        self.instruction(Mov_r64_rm64, &[Register::RDI, context].map(Operand::Register), None);
        self.move_immediate(Register::ESI, service);
        self.instruction(VEX_Vzeroupper, &[], None);
        self.instruction(
            Call_rm64,
            &[Operand::Memory(Address { base: Base::Context, offset: 0 })],
            None,
        );
    }

    /// Goes to `target`, which takes no code if that is `next`.
    pub fn jump(&mut self, target: Block, next: Option<Block>) {
        if Some(target) != next {
            self.jump_with(Jmp_rel32_64, target);
        }
    }

    /// Goes to `target` if `condition` has a bit set, or else if it has none.
    pub fn branch(&mut self, condition: Ymm, if_any: bool, target: Block) {
        self.instruction(VEX_Vptest_ymm_ymmm256, &[condition.into(); 2], None);
        self.jump_with(if if_any { Jne_rel32_64 } else { Je_rel32_64 }, target);
    }

    /// Loads a vector, or broadcasts a scalar.
    pub fn load(&mut self, target: Ymm, source: Operand, wide: bool) {
        match source {
            Operand::Literal(0) => {
                self.instruction(VEX_Vxorps_xmm_xmm_xmmm128, &[target.low_half(); 3], None)
            }
            _ if wide => self.instruction(VEX_Vmovaps_ymm_ymmm256, &[target.into(), source], None),
            _ => self.instruction(VEX_Vbroadcastss_ymm_m32, &[target.into(), source], None),
        }
    }

    /// Stores a vector, or its first lane.
    pub fn store(&mut self, target: Operand, source: Ymm, wide: bool) {
        if wide {
            self.instruction(VEX_Vmovaps_ymmm256_ymm, &[target, source.into()], None);
        } else {
            self.instruction(VEX_Vmovss_m32_xmm, &[target, source.low_half()], None);
        }
    }

    /// `address` plus the first lane of `bytes`; good until the next such operand is made.
    pub fn indexed(&mut self, address: Address, bytes: Ymm) -> Operand {
        self.instruction(
            VEX_Vmovd_rm32_xmm,
            &[Operand::Register(Register::EAX), bytes.low_half()],
            None,
        );
        Operand::Indexed(address)
    }

    pub fn blend(&mut self, result: Ymm, mask: Ymm, if_set: Operand, if_clear: Ymm) {
        let operands = [result.into(), if_clear.into(), if_set, mask.into()];
        self.instruction(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, &operands, None);
    }

    pub fn round_to_half(&mut self, result: Ymm, source: Ymm) {
        const TO_NEAREST: u8 = 0;
        let halves = result.low_half();
        self.instruction(
            VEX_Vcvtps2ph_xmmm128_ymm_imm8,
            &[halves, source.into()],
            Some(TO_NEAREST),
        );
        self.instruction(VEX_Vcvtph2ps_ymm_xmmm128, &[result.into(), halves], None);
    }

    pub fn fma(&mut self, form: FmaForm, signs: Signs, operands: [Operand; 3]) {
        let codes = match (signs.negate_product, signs.negate_addend) {
            (false, false) => [
                VEX_Vfmadd132ps_ymm_ymm_ymmm256,
                VEX_Vfmadd213ps_ymm_ymm_ymmm256,
                VEX_Vfmadd231ps_ymm_ymm_ymmm256,
            ],
            (false, true) => [
                VEX_Vfmsub132ps_ymm_ymm_ymmm256,
                VEX_Vfmsub213ps_ymm_ymm_ymmm256,
                VEX_Vfmsub231ps_ymm_ymm_ymmm256,
            ],
            (true, false) => [
                VEX_Vfnmadd132ps_ymm_ymm_ymmm256,
                VEX_Vfnmadd213ps_ymm_ymm_ymmm256,
                VEX_Vfnmadd231ps_ymm_ymm_ymmm256,
            ],
            (true, true) => [
                VEX_Vfnmsub132ps_ymm_ymm_ymmm256,
                VEX_Vfnmsub213ps_ymm_ymm_ymmm256,
                VEX_Vfnmsub231ps_ymm_ymm_ymmm256,
            ],
        };
        self.instruction(codes[form as usize], &operands, None);
    }

    /// Any instruction on registers and memory, with an optional last operand of eight bits.
    pub fn instruction(&mut self, code: Code, operands: &[Operand], immediate: Option<u8>) {
        let mut instruction = Instruction::with(code);
        for (index, &operand) in (0..).zip(operands) {
            match operand {
                Operand::Register(register) => instruction.set_op_register(index, register),
                _ => {
                    instruction.set_op_kind(index, OpKind::Memory);
                    self.set_memory(&mut instruction, operand);
                }
            }
        }
        if let Some(immediate) = immediate {
            instruction.set_op_kind(operands.len() as u32, OpKind::Immediate8);
            instruction.set_immediate8(immediate);
        }
        self.encode(&instruction);
    }

    /// Resolves the jumps, and puts the literals in place.
    pub fn finish(mut self, frame_rows: usize) -> MachineCode {
        let mut code = self.encoder.take_buffer();
        for (end, target) in self.jumps {
            let distance = self.labels[&target] as i32 - end as i32;
            code[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
        let mut pool = vec![[0u32; VECTOR_BYTES as usize / 4]; self.literals.len()];
        for (&bits, &number) in &self.literals {
            pool[self.literals.len() - 1 - number].fill(bits);
        }
        let entry = size_of_val(&pool[..]);
        MachineCode {
            bytes: [bytemuck::cast_slice(&pool), &code[..]].concat(),
            text: entry..entry + code.len(),
            lines: self.lines,
            frame_rows,
        }
    }

    fn set_memory(&mut self, instruction: &mut Instruction, operand: Operand) {
        let (base, displacement) = match operand {
            Operand::Memory(address) | Operand::Indexed(address) => {
                (PARAMETERS[address.base as usize].1, address.offset)
            }
            Operand::Literal(bits) => {
                let count = self.literals.len();
                let number = *self.literals.entry(bits).or_insert(count);
                (Register::RIP, -(number as i32 + 1) * VECTOR_BYTES)
            }
            Operand::Register(_) => unreachable!("not in memory"),
        };
        if let Operand::Indexed(_) = operand {
            instruction.set_memory_index(Register::RAX);
        }
        instruction.set_memory_base(base);
        instruction.set_memory_displacement64(i64::from(displacement) as u64);
        // The encoder widens a displacement that does not fit in one byte.
        instruction.set_memory_displ_size(if base == Register::RIP { 8 } else { 1 });
    }

    fn move_immediate(&mut self, register: Register, value: u32) {
        let instruction = Instruction::with2(Mov_r32_imm32, register, value);
        self.encode(&instruction.expect("the operands suit the instruction"));
    }

    fn jump_with(&mut self, code: Code, target: Block) {
        let instruction = Instruction::with_branch(code, self.position as u64);
        self.encode(&instruction.expect("the instruction is a branch"));
        self.jumps.push((self.position, target));
    }

    fn encode(&mut self, instruction: &Instruction) {
        let length = self.encoder.encode(instruction, self.position as u64);
        self.position += length.expect("the operands suit the instruction");
    }
}
