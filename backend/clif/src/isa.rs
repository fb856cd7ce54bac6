//! Cranelift's description of the processor.

use std::sync::LazyLock;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use crate::CompileError;

/// That of this machine, which is examined once.
pub fn native() -> Result<&'static OwnedTargetIsa, CompileError> {
    static NATIVE: LazyLock<Result<OwnedTargetIsa, String>> =
        LazyLock::new(|| configure(cranelift_native::builder()?));
    NATIVE.as_ref().map_err(|reason| CompileError::Cranelift(reason.clone()))
}

/// Adds the settings that every kernel is compiled with.
pub fn configure(processor: isa::Builder) -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    // Cranelift's optimiser would undo the interleaving, and the shader is optimised already.
    for (name, value) in
        [("opt_level", "none"), ("enable_verifier", verify), ("unwind_info", "false")]
    {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    processor.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
}
