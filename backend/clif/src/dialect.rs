//! The subset of Cranelift IR that the translation writes and that the generators read.
//!
//! - A value is a scalar (`f32`, `i32`) when all lanes agree, and else wide (`f32x32`, `i32x32`).
//! - The function is a list of [`Segment`]s. No value but the function's parameters is used outside
//!   its segment; whatever lives longer is in the frame. Native stack use is therefore bounded.
//! - Within a segment, lanes never affect each other and scalars never depend on wide values, so a
//!   generator may run the lanes in any grouping and order. The one exception is a `vany_true`
//!   that feeds the segment's `brif`.
//! - Each lane of a `bitselect`'s condition is all zeros or all ones. Shifts are by literals.
//! - An address is a parameter, or for an array `iadd(parameter, uextend(bytes))`.

use cranelift_codegen::ir::{AbiParam, Block, Function, Inst, Signature, SourceLoc, Type, types};
use cranelift_codegen::isa::CallConv;

use crate::{LANES, Row};

/// The type of an address.
pub const POINTER: Type = types::I64;

/// The size of a wide value.
pub const ROW_BYTES: i32 = size_of::<Row>() as i32;

/// What a function returns when an invocation has gone round its loops too often.
pub const LOOP_LIMIT_STATUS: u32 = 1;

/// The function's parameters, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The rows of scratch memory.
    Frame,
    /// The rows of inputs and outputs.
    Batch,
    /// The application's constants.
    Constants,
    /// The preamble's results.
    Derived,
    /// The first argument of every call. It starts with the address of the one callee.
    Context,
}

impl Base {
    pub const ALL: [Self; 5] =
        [Self::Frame, Self::Batch, Self::Constants, Self::Derived, Self::Context];
}

/// The type that holds a `lane` for each invocation of a batch.
pub fn wide(lane: Type) -> Type {
    lane.by(LANES as u32).expect("Cranelift has types of up to 256 lanes")
}

/// Takes each [`Base`], and returns 0 or [`LOOP_LIMIT_STATUS`].
pub fn kernel_signature(call_conv: CallConv) -> Signature {
    Signature {
        params: vec![AbiParam::new(POINTER); Base::ALL.len()],
        returns: vec![AbiParam::new(types::I32)],
        call_conv,
    }
}

/// Takes the context and the number of a [`Service`](crate::service::Service).
pub fn service_signature(call_conv: CallConv) -> Signature {
    Signature {
        params: vec![AbiParam::new(POINTER), AbiParam::new(types::I32)],
        returns: Vec::new(),
        call_conv,
    }
}

/// Straight-line code, and the call, branch or return after it.
pub struct Segment {
    pub body: Vec<Inst>,
    pub end: Inst,
}

/// The segments of `block`, in order.
pub fn segments(function: &Function, block: Block) -> impl Iterator<Item = Segment> {
    let mut insts = function.layout.block_insts(block);
    std::iter::from_fn(move || {
        let mut body = Vec::new();
        loop {
            let inst = insts.next()?;
            let opcode = function.dfg.insts[inst].opcode();
            if opcode.is_call() || opcode.is_terminator() {
                return Some(Segment { body, end: inst });
            }
            body.push(inst);
        }
    })
}

/// The GLSL line that a source location stands for, or 0.
pub fn line(location: SourceLoc) -> u32 {
    if location.is_default() { 0 } else { location.bits() }
}
