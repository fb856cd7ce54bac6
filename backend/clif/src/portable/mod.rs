//! Cranelift's own code generation, which runs wherever Cranelift does.

mod narrow;

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;

use crate::module::{CodeModule, Definition, MachineCode};
use crate::{CompileError, dialect};

/// Compiles `function`, which uses `frame_rows` rows of the frame, into `module`.
pub fn define(
    module: &mut CodeModule,
    function: &Function,
    frame_rows: usize,
) -> Result<Definition, CompileError> {
    let mut context = Context::for_function(narrow::narrow(function, module.isa()));
    let id = module.define_function(&mut context)?;
    let buffer = &context.compiled_code().expect("the module has compiled it").buffer;
    let (bytes, runs) = (buffer.data().to_vec(), buffer.get_srclocs_sorted());
    let text = 0..runs.last().map_or(bytes.len(), |run| run.end as usize);
    let lines = runs.iter().map(|run| (run.start as usize, dialect::line(run.loc))).collect();
    Ok(Definition { id, code: MachineCode { bytes, text, lines, frame_rows } })
}
