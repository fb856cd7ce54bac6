//! The native generator: Cranelift IR to AVX2 or AVX-512 instructions, one [`trace`] at a time.
//!
//! A wide value is two or four independent vectors, its *parts*, and a scalar is one vector of equal
//! lanes. [`select`] and [`truths`] pick the instructions, [`schedule`] orders them and interleaves
//! the parts, [`allocate`] gives them registers, and [`assembler`] encodes them for the [`target`].

mod allocate;
mod assembler;
mod op;
mod rounding;
mod schedule;
mod select;
mod stalls;
mod target;
mod trace;
mod truths;

use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode};

use self::assembler::Assembler;
pub use self::target::Target;
use crate::CompileError;
use crate::dialect::{self, ROW_BYTES};
use crate::module::{CodeModule, Definition, MachineCode};

/// Compiles `function`, which uses `frame_rows` rows of the frame, into `module`. The code follows
/// System V's calling convention.
pub fn define(
    target: Target,
    module: &mut CodeModule,
    function: &Function,
    frame_rows: usize,
) -> Result<Definition, CompileError> {
    let code = generate(target, function, frame_rows);
    // The bytes start with the literals, which AVX2 reads as aligned vectors.
    let id = module.define_bytes(function, target.vector_bytes() as u64, &code.bytes)?;
    Ok(Definition { id, code })
}

/// Spills go after the function's own rows of the frame.
fn generate(target: Target, function: &Function, frame_rows: usize) -> MachineCode {
    let mut assembler = Assembler::new(target);
    let spill_start = frame_rows as i32 * ROW_BYTES;
    let mut spill_end = spill_start;
    assembler.prologue();
    let traces = trace::traces(function);
    for (index, trace) in traces.iter().enumerate() {
        let next = traces.get(index + 1).map(|next| next[0].0);
        assembler.bind(trace[0].0);
        let (nodes, onward) = select::select(target, function, trace, next);
        let steps = schedule::schedule(target, &nodes);
        spill_end = spill_end.max(allocate::emit(&nodes, &steps, spill_start, &mut assembler));
        match onward {
            Some(block) => assembler.jump(block, next),
            None => call_or_return(function, trace[trace.len() - 1].1.end, &mut assembler),
        }
    }
    assembler.finish((spill_end as usize).div_ceil(ROW_BYTES as usize))
}

fn call_or_return(function: &Function, end: Inst, assembler: &mut Assembler) {
    let dfg = &function.dfg;
    let last = *dfg.inst_args(end).last().expect("calls and returns have arguments");
    let InstructionData::UnaryImm { imm, .. } = dfg.insts[dfg.value_def(last).unwrap_inst()] else {
        unreachable!("services and statuses are literals")
    };
    assembler.set_line(dialect::line(function.srcloc(end)));
    match dfg.insts[end].opcode() {
        Opcode::Return => assembler.epilogue(imm.bits() as u32),
        _ => assembler.call_service(imm.bits() as u32),
    }
}
