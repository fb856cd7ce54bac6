//! Rewrites wide values as the 128-bit vectors that Cranelift's back ends take.
//!
//! ```text
//! scalar and wide instructions   →   scalar instructions
//!                                    for each strip of the rows: wide instructions, interleaved
//! ```

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, I8, I32};
use cranelift_codegen::ir::{
    Block, BlockCall, Function, Inst, InstBuilder, InstBuilderBase, InstructionData, MemFlagsData,
    Opcode, Type, Value,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::packed_option::ReservedValue;
use cranelift_frontend::{FunctionBuilder, Variable};

use crate::dialect::{self, POINTER, ROW_BYTES, Segment};
use crate::function;

const VECTOR_LANES: u32 = 4;
const VECTOR_BYTES: i32 = 16;

/// How many independent vectors one trip through a segment works on.
const INTERLEAVE: usize = 2;

pub fn narrow(wide: &Function, isa: &dyn TargetIsa) -> Function {
    let write = |function: &mut FunctionBuilder<'_>| {
        let mut narrower = Narrower {
            wide,
            blocks: SecondaryMap::with_default(Block::reserved_value()),
            parts: SecondaryMap::with_default([Value::reserved_value(); INTERLEAVE]),
            strip: function.declare_var(POINTER),
            any_lane: function.declare_var(I8),
            function,
        };
        narrower.declare_blocks();
        for block in wide.layout.blocks() {
            narrower.function.switch_to_block(narrower.blocks[block]);
            narrower.segment(&Segment::of(wide, block));
        }
    };
    function::build(wide.name.clone(), isa, write).0
}

struct Narrower<'a, 'f> {
    wide: &'a Function,
    function: &'a mut FunctionBuilder<'f>,
    /// Where each block now starts.
    blocks: SecondaryMap<Block, Block>,
    /// What each value became. The parts of a scalar are all one.
    parts: SecondaryMap<Value, [Value; INTERLEAVE]>,
    /// The offset of the current strip within each row.
    strip: Variable,
    /// Whether the segment's `vany_true` held in any strip so far.
    any_lane: Variable,
}

impl Narrower<'_, '_> {
    fn declare_blocks(&mut self) {
        let mut blocks = self.wide.layout.blocks();
        let entries = blocks.next().zip(self.function.current_block());
        let (wide_entry, entry) = entries.expect("a function has an entry block");
        self.blocks[wide_entry] = entry;
        let parameters = self.wide.dfg.block_params(wide_entry);
        for (&parameter, &value) in parameters.iter().zip(self.function.block_params(entry)) {
            self.parts[parameter] = [value; INTERLEAVE];
        }
        blocks.for_each(|block| self.blocks[block] = self.function.create_block());
    }

    fn segment(&mut self, segment: &Segment) {
        let dfg = &self.wide.dfg;
        let (per_lane, once): (Vec<Inst>, Vec<Inst>) = segment.body.iter().partition(|&&inst| {
            let mut values = dfg.inst_args(inst).iter().chain(dfg.inst_results(inst));
            dfg.insts[inst].opcode() != Opcode::Splat
                && values.any(|&value| dfg.value_type(value).is_vector())
        });
        for inst in once {
            if let Some(value) = self.copy(inst, 0, None) {
                self.parts[dfg.first_result(inst)] = [value; INTERLEAVE];
            }
        }
        if !per_lane.is_empty() {
            self.strips(&per_lane);
        }
        self.end(segment.end);
    }

    /// The loop over the strips.
    fn strips(&mut self, insts: &[Inst]) {
        let [body, after] = [(); 2].map(|()| self.function.create_block());
        for (variable, ty) in [(self.strip, POINTER), (self.any_lane, I8)] {
            let zero = self.function.ins().iconst(ty, 0);
            self.function.def_var(variable, zero);
        }
        self.function.ins().jump(body, &[]);
        self.function.switch_to_block(body);
        let offset = self.function.use_var(self.strip);
        for &inst in insts {
            for part in 0..INTERLEAVE {
                let Some(value) = self.copy(inst, part, Some(offset)) else { continue };
                let result = self.wide.dfg.first_result(inst);
                self.parts[result][part] = value;
                if self.wide.dfg.insts[inst].opcode() == Opcode::VanyTrue {
                    let so_far = self.function.use_var(self.any_lane);
                    let any = self.function.ins().bor(so_far, value);
                    self.function.def_var(self.any_lane, any);
                    self.parts[result][0] = any;
                }
            }
        }
        let next =
            self.function.ins().iadd_imm_s(offset, i64::from(VECTOR_BYTES) * INTERLEAVE as i64);
        let more = self.function.ins().icmp_imm_s(IntCC::NotEqual, next, i64::from(ROW_BYTES));
        self.function.def_var(self.strip, next);
        self.function.ins().brif(more, body, &[], after, &[]);
        self.function.switch_to_block(after);
    }

    /// Copies one part of `inst`. Rows are accessed at the offset `strip`.
    fn copy(&mut self, inst: Inst, part: usize, strip: Option<Value>) -> Option<Value> {
        let dfg = &self.wide.dfg;
        self.function.set_srcloc(self.wide.srcloc(inst));
        let mut data = dfg.insts[inst];
        for arg in data.arguments_mut(&mut self.function.func.dfg.value_lists) {
            *arg = self.parts[*arg][part];
        }
        let ty = narrow_type(dfg.ctrl_typevar(inst));
        let mut address = |pointer, offset: i32| match strip {
            Some(strip) => {
                (self.function.ins().iadd(pointer, strip), offset + part as i32 * VECTOR_BYTES)
            }
            None => (pointer, offset),
        };
        Some(match data {
            InstructionData::Store { args: [value, pointer], offset, .. } => {
                let (pointer, offset) = address(pointer, offset.into());
                self.function.ins().store(MemFlagsData::trusted(), value, pointer, offset);
                return None;
            }
            InstructionData::Load { arg, offset, .. } => {
                let (pointer, offset) = address(arg, offset.into());
                self.function.ins().load(ty, MemFlagsData::trusted(), pointer, offset)
            }
            InstructionData::LoadNoOffset { arg, .. } => {
                self.function.ins().bitcast(ty, MemFlagsData::new(), arg)
            }
            InstructionData::Unary { opcode: Opcode::X86Cvtt2dq, arg }
                if !(cfg!(target_arch = "x86_64") && ty.is_vector()) =>
            {
                self.float_to_int(ty, arg)
            }
            _ => {
                let (copy, narrowed) = self.function.ins().build(data, ty);
                narrowed.first_result(copy)
            }
        })
    }

    /// `x86_cvtt2dq`, where Cranelift has no such instruction.
    fn float_to_int(&mut self, ty: Type, float: Value) -> Value {
        let function = &mut *self.function;
        let mut limit = function.ins().f32const(-(i32::MIN as f32));
        let mut least = function.ins().iconst(I32, i64::from(i32::MIN.cast_unsigned()));
        if ty.is_vector() {
            limit = function.ins().splat(narrow_type(dialect::wide(F32)), limit);
            least = function.ins().splat(ty, least);
        }
        let fits = function.ins().fcmp(FloatCC::LessThan, float, limit);
        let saturated = function.ins().fcvt_to_sint_sat(ty, float);
        if ty.is_vector() {
            function.ins().bitselect(fits, saturated, least)
        } else {
            function.ins().select(fits, saturated, least)
        }
    }

    fn end(&mut self, inst: Inst) {
        let dfg = &self.wide.dfg;
        let args: Vec<Value> = dfg.inst_args(inst).iter().map(|&arg| self.parts[arg][0]).collect();
        self.function.set_srcloc(self.wide.srcloc(inst));
        let target = |call: BlockCall| self.blocks[call.block(&dfg.value_lists)];
        let builder = self.function.ins();
        match dfg.insts[inst] {
            InstructionData::Jump { destination, .. } => builder.jump(target(destination), &[]),
            InstructionData::Brif { blocks, .. } => {
                let [taken, not_taken] = blocks.map(target);
                builder.brif(args[0], taken, &[], not_taken, &[])
            }
            _ => builder.return_(&args),
        };
    }
}

fn narrow_type(ty: Type) -> Type {
    if ty.is_vector() { ty.lane_type().by(VECTOR_LANES).expect("four lanes fit") } else { ty }
}
