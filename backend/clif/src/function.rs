//! Starts and finishes a kernel's function with Cranelift's `FunctionBuilder`.

use std::cell::Cell;

use cranelift_codegen::ir::{Function, UserFuncName};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use crate::dialect;

thread_local! {
    /// Keeps its buffers from one function to the next. It is taken out while in use, so that a
    /// panic cannot leave half a function in it.
    static CONTEXT: Cell<Option<Box<FunctionBuilderContext>>> = const { Cell::new(None) };
}

/// The function that `write` makes, and what else it returns. `write` starts in the entry block,
/// which has the kernel's parameters.
pub fn build<T>(
    name: UserFuncName,
    isa: &dyn TargetIsa,
    write: impl FnOnce(&mut FunctionBuilder<'_>) -> T,
) -> (Function, T) {
    // A program may compile while its thread ends, when `CONTEXT` is gone.
    let mut context = CONTEXT.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let convention = isa.default_call_conv();
    let mut function = Function::with_name_signature(name, dialect::kernel_signature(convention));
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let result = write(&mut builder);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
    let _ = CONTEXT.try_with(|kept| kept.set(Some(context)));
    (function, result)
}
