//! Encodes instructions, and lays out the code and its literals.
//!
//! The function's parameters stay in callee-saved registers. Literals lie before the code, the
//! first nearest to it, so that each has its address as soon as it is used.

use cranelift_codegen::ir::Block;
use iced_x86::Code::{self, *};
use iced_x86::Register::{EAX, ESI, R8, R13, R14, R15, RAX, RBP, RBX, RCX, RDI, RDX, RIP, RSI};
use iced_x86::{Encoder, Instruction, Mnemonic, OpKind};
use rustc_hash::FxHashMap;

use super::op::{Address, Signs};
use super::target::{Register, Target};
use crate::dialect::Base;
use crate::module::MachineCode;

/// The code starts at a multiple of so many bytes.
const ENTRY_ALIGNMENT: usize = 32;

/// Where each [`Base`] arrives, and where it is kept.
const PARAMETERS: [(iced_x86::Register, iced_x86::Register); Base::ALL.len()] =
    [(RDI, RBX), (RSI, RBP), (RDX, R13), (RCX, R14), (R8, R15)];

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    /// All of a vector register or a mask register.
    Register(Register),
    /// Any other register, or a part of one.
    Named(iced_x86::Register),
    Memory {
        address: Address,
        /// Whether `rax` is added.
        indexed: bool,
        /// Whether 32 bits there stand for all lanes.
        broadcast: bool,
    },
    /// These bits in each lane, from the pool.
    Literal(u32),
}

impl Operand {
    /// The first 32 bits of this memory, in all lanes.
    pub fn broadcast(mut self) -> Self {
        if let Self::Memory { broadcast, .. } = &mut self {
            *broadcast = true;
        }
        self
    }

    /// The first 128 bits of `register`.
    fn low(register: Register) -> Self {
        Self::Named(register.named(16))
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<Address> for Operand {
    fn from(address: Address) -> Self {
        Self::Memory { address, indexed: false, broadcast: false }
    }
}

pub struct Assembler {
    pub target: Target,
    encoder: Encoder,
    position: usize,
    literals: FxHashMap<u32, usize>,
    labels: FxHashMap<Block, usize>,
    /// Where each jump ends, and its target.
    jumps: Vec<(usize, Block)>,
    lines: Vec<(usize, u32)>,
}

impl Assembler {
    pub fn new(target: Target) -> Self {
        let (position, literals, labels, jumps, lines) = Default::default();
        Self { target, encoder: Encoder::new(64), position, literals, labels, jumps, lines }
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
            self.instruction(Push_r64, &[Operand::Named(kept)]);
            self.instruction(Mov_r64_rm64, &[kept, arrival].map(Operand::Named));
        }
    }

    pub fn epilogue(&mut self, status: u32) {
        self.move_immediate(EAX, status);
        for (_, kept) in PARAMETERS.into_iter().rev() {
            self.instruction(Pop_r64, &[Operand::Named(kept)]);
        }
        self.instruction(VEX_Vzeroupper, &[]);
        self.instruction(Retnq, &[]);
    }

    pub fn call_service(&mut self, service: u32) {
        let context = PARAMETERS[Base::Context as usize].1;
        self.instruction(Mov_r64_rm64, &[RDI, context].map(Operand::Named));
        self.move_immediate(ESI, service);
        self.instruction(VEX_Vzeroupper, &[]);
        self.instruction(Call_rm64, &[Address { base: Base::Context, offset: 0 }.into()]);
    }

    /// Goes to `target`, which takes no code if that is `next`.
    pub fn jump(&mut self, target: Block, next: Option<Block>) {
        if Some(target) != next {
            self.jump_with(Jmp_rel32_64, target);
        }
    }

    /// Goes to `target` if `conditions` have a bit set, or else if they have none. They are two
    /// masks, or the same vector twice.
    pub fn branch(&mut self, conditions: [Register; 2], if_any: bool, target: Block) {
        let test = self.target.either(VEX_Vptest_ymm_ymmm256, VEX_Kortestw_kr_kr);
        self.instruction(test, &conditions.map(Operand::from));
        self.jump_with(if if_any { Jne_rel32_64 } else { Je_rel32_64 }, target);
    }

    /// Fills a register from memory or from another register.
    pub fn load(&mut self, result: Register, source: Operand) {
        let copy = self.target.either(VEX_Vmovaps_ymm_ymmm256, EVEX_Vmovaps_zmm_k1z_zmmm512);
        let spread = self.target.either(VEX_Vbroadcastss_ymm_m32, EVEX_Vbroadcastss_zmm_k1z_xmmm32);
        let code = match source {
            _ if result.is_mask() => VEX_Kmovw_kr_km16,
            Operand::Literal(0) => {
                let xor = self
                    .target
                    .either(VEX_Vxorps_xmm_xmm_xmmm128, EVEX_Vxorps_xmm_k1z_xmm_xmmm128b32);
                return self.instruction(xor, &[Operand::low(result); 3]);
            }
            _ if self.is_broadcast(source) => spread,
            _ => copy,
        };
        self.instruction(code, &[result.into(), source]);
    }

    /// Stores a whole register if `wide`, and else a vector's first lane.
    pub fn store(&mut self, place: Operand, source: Register, wide: bool) {
        let (code, source) = if source.is_mask() {
            (VEX_Kmovw_m16_kr, source.into())
        } else if wide {
            (
                self.target.either(VEX_Vmovaps_ymmm256_ymm, EVEX_Vmovaps_zmmm512_k1z_zmm),
                source.into(),
            )
        } else {
            (self.target.either(VEX_Vmovss_m32_xmm, EVEX_Vmovss_m32_k1_xmm), Operand::low(source))
        };
        self.instruction(code, &[place, source]);
    }

    /// `address` plus the first lane of `bytes`; good until the next such operand is made.
    pub fn indexed(&mut self, address: Address, bytes: Register) -> Operand {
        let code = self.target.either(VEX_Vmovd_rm32_xmm, EVEX_Vmovd_rm32_xmm);
        self.instruction(code, &[Operand::Named(EAX), Operand::low(bytes)]);
        Operand::Memory { address, indexed: true, broadcast: false }
    }

    pub fn blend(&mut self, result: Register, mask: Register, if_set: Operand, if_clear: Register) {
        let operands = [result.into(), if_clear.into(), if_set, mask.into()];
        if mask.is_mask() {
            let mut blend = self.build(EVEX_Vblendmps_zmm_k1z_zmm_zmmm512b32, &operands[..3]);
            blend.set_op_mask(mask.named(0));
            blend.set_is_broadcast(self.is_broadcast(if_set));
            self.encode(&blend);
        } else {
            self.instruction(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, &operands);
        }
    }

    pub fn round_to_half(&mut self, result: Register, source: Register) {
        const TO_NEAREST: u8 = 0;
        let halves = Operand::Named(result.named(self.target.vector_bytes() / 2));
        self.compute(Mnemonic::Vcvtps2ph, &[halves, source.into()], Some(TO_NEAREST));
        self.compute(Mnemonic::Vcvtph2ps, &[result.into(), halves], None);
    }

    /// `a * b + c`, into the first operand. `order` says which of the three each operand is.
    pub fn fma(&mut self, signs: Signs, order: [usize; 3], operands: [Operand; 3]) {
        use Mnemonic::*;
        // By the operand that is the addend.
        let forms = match (signs.negate_product, signs.negate_addend) {
            (false, false) => [Vfmadd231ps, Vfmadd132ps, Vfmadd213ps],
            (false, true) => [Vfmsub231ps, Vfmsub132ps, Vfmsub213ps],
            (true, false) => [Vfnmadd231ps, Vfnmadd132ps, Vfnmadd213ps],
            (true, true) => [Vfnmsub231ps, Vfnmsub132ps, Vfnmsub213ps],
        };
        self.compute(by_argument(order, forms)[2], &operands, None);
    }

    /// `mask ? a : b`, into the first operand. `order` says which of the three each operand is.
    pub fn bit_select(&mut self, order: [usize; 3], operands: [Operand; 3]) {
        // The instruction takes a truth table, and these are its operands' columns.
        let [mask, a, b] = by_argument(order, [0xf0u8, 0xcc, 0xaa]);
        self.compute(Mnemonic::Vpternlogd, &operands, Some(mask & a | !mask & b));
    }

    /// An instruction on whole registers, with an optional last operand of eight bits. Only with
    /// AVX-512 may it read a broadcast.
    pub fn compute(&mut self, mnemonic: Mnemonic, operands: &[Operand], immediate: Option<u8>) {
        let mut instruction = self.build(self.target.code(mnemonic), operands);
        instruction.set_is_broadcast(operands.last().is_some_and(|&last| self.is_broadcast(last)));
        if let Some(immediate) = immediate {
            instruction.set_op_kind(operands.len() as u32, OpKind::Immediate8);
            instruction.set_immediate8(immediate);
        }
        self.encode(&instruction);
    }

    /// Resolves the jumps, and puts the literals in place.
    pub fn finish(mut self, frame_rows: usize) -> MachineCode {
        let mut code = self.encoder.take_buffer();
        for &(end, target) in &self.jumps {
            let distance = self.labels[&target] as i32 - end as i32;
            code[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
        let words = self.literal_bytes() / size_of::<u32>();
        let length =
            (self.literals.len() * words).next_multiple_of(ENTRY_ALIGNMENT / size_of::<u32>());
        let mut pool = vec![0u32; length];
        for (&bits, &number) in &self.literals {
            pool[length - (number + 1) * words..][..words].fill(bits);
        }
        let entry = size_of_val(&pool[..]);
        MachineCode {
            bytes: [bytemuck::cast_slice(&pool), &code[..]].concat(),
            text: entry..entry + code.len(),
            lines: self.lines,
            frame_rows,
        }
    }

    /// A literal is a whole vector, unless instructions can broadcast it.
    fn literal_bytes(&self) -> usize {
        if self.target.broadcasts() {
            size_of::<u32>()
        } else {
            self.target.vector_bytes() as usize
        }
    }

    fn is_broadcast(&self, operand: Operand) -> bool {
        match operand {
            Operand::Memory { broadcast, .. } => broadcast,
            Operand::Literal(_) => self.target.broadcasts(),
            Operand::Register(_) | Operand::Named(_) => false,
        }
    }

    fn instruction(&mut self, code: Code, operands: &[Operand]) {
        let instruction = self.build(code, operands);
        self.encode(&instruction);
    }

    fn build(&mut self, code: Code, operands: &[Operand]) -> Instruction {
        let mut instruction = Instruction::with(code);
        for (index, &operand) in (0..).zip(operands) {
            match operand {
                Operand::Register(register) => {
                    instruction.set_op_register(index, register.named(self.target.vector_bytes()))
                }
                Operand::Named(register) => instruction.set_op_register(index, register),
                Operand::Memory { address, indexed, .. } => {
                    set_memory(
                        &mut instruction,
                        index,
                        PARAMETERS[address.base as usize].1,
                        address.offset,
                    );
                    if indexed {
                        instruction.set_memory_index(RAX);
                    }
                }
                Operand::Literal(bits) => {
                    let count = self.literals.len();
                    let number = *self.literals.entry(bits).or_insert(count);
                    let distance = (number + 1) * self.literal_bytes();
                    set_memory(&mut instruction, index, RIP, -(distance as i32));
                }
            }
        }
        instruction
    }

    fn move_immediate(&mut self, register: iced_x86::Register, value: u32) {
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

/// From an item for each operand to one for each argument, where operand `i` is argument `order[i]`.
fn by_argument<T: Copy>(order: [usize; 3], items: [T; 3]) -> [T; 3] {
    let mut sorted = items;
    order.into_iter().zip(items).for_each(|(argument, item)| sorted[argument] = item);
    sorted
}

fn set_memory(instruction: &mut Instruction, index: u32, base: iced_x86::Register, offset: i32) {
    instruction.set_op_kind(index, OpKind::Memory);
    instruction.set_memory_base(base);
    instruction.set_memory_displacement64(i64::from(offset) as u64);
    // The encoder widens a displacement that does not fit in one byte.
    instruction.set_memory_displ_size(if base == RIP { 8 } else { 1 });
}
