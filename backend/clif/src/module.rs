//! A kernel's code, in a `JITModule` of its own.
//!
//! The module maps the memory, resolves symbols, applies relocations, makes the pages executable
//! once they are no longer writable, and flushes the instruction cache.
#![allow(unsafe_code, reason = "frees the code")]

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, ModuleError, default_libcall_names};

use crate::CompileError;

/// What a generator makes of a function.
pub struct MachineCode {
    /// Before relocation.
    pub bytes: Vec<u8>,
    /// Which bytes are instructions. The entry is their start.
    pub text: Range<usize>,
    /// Where in the text each run of instructions from one GLSL line starts, and that line.
    pub lines: Vec<(usize, u32)>,
    pub frame_rows: usize,
}

/// A function of a [`CodeModule`].
pub struct Definition {
    pub id: FuncId,
    pub code: MachineCode,
}

/// Functions that are unmapped on drop, where a bare `JITModule` would leak them.
pub struct CodeModule {
    /// `None` only while it is dropped. The lock is there because a `JITModule` is not `Sync`.
    jit: Mutex<Option<JITModule>>,
}

/// Where a function starts. It keeps the code mapped.
pub struct EntryPoint {
    address: usize,
    _module: Arc<CodeModule>,
}

impl CodeModule {
    pub fn new(isa: &OwnedTargetIsa) -> Self {
        let mut builder = JITBuilder::with_isa(isa.clone(), default_libcall_names());
        builder.symbol_lookup_fn(Box::new(library_function));
        Self { jit: Mutex::new(Some(JITModule::new(builder))) }
    }

    pub fn isa(&mut self) -> &dyn TargetIsa {
        JITModule::isa(self.jit())
    }

    /// Has Cranelift compile the function of `context`, which keeps the result.
    pub fn define_function(&mut self, context: &mut Context) -> Result<FuncId, CompileError> {
        let id = self.declare(&context.func)?;
        self.jit().define_function(id, context).map_err(explain)?;
        Ok(id)
    }

    /// Takes finished `bytes` for `function`. They run at any multiple of `alignment`.
    pub fn define_bytes(
        &mut self,
        function: &Function,
        alignment: u64,
        bytes: &[u8],
    ) -> Result<FuncId, CompileError> {
        let id = self.declare(function)?;
        self.jit().define_function_bytes(id, alignment, bytes, &[]).map_err(explain)?;
        Ok(id)
    }

    /// Makes the code executable, and returns where each of `definitions` starts.
    pub fn finalize<'a>(
        mut self,
        definitions: impl IntoIterator<Item = &'a Definition>,
    ) -> Result<Vec<EntryPoint>, CompileError> {
        let jit = self.jit();
        jit.finalize_definitions().map_err(explain)?;
        let start = |Definition { id, code }: &Definition| {
            jit.get_finalized_function(*id).expose_provenance() + code.text.start
        };
        let addresses: Vec<usize> = definitions.into_iter().map(start).collect();
        let module = Arc::new(self);
        Ok(addresses
            .iter()
            .map(|&address| EntryPoint { address, _module: module.clone() })
            .collect())
    }

    fn declare(&mut self, function: &Function) -> Result<FuncId, CompileError> {
        let name = function.name.to_string();
        self.jit().declare_function(&name, Linkage::Local, &function.signature).map_err(explain)
    }

    fn slot(&mut self) -> &mut Option<JITModule> {
        self.jit.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn jit(&mut self) -> &mut JITModule {
        self.slot().as_mut().expect("the module has not been dropped")
    }
}

impl Drop for CodeModule {
    fn drop(&mut self) {
        if let Some(jit) = self.slot().take() {
            // SAFETY: code runs only while its `EntryPoint` is borrowed, and each of those shares
            // this value.
            unsafe { jit.free_memory() };
        }
    }
}

impl EntryPoint {
    /// Good for as long as `self` lives.
    #[inline]
    pub fn as_ptr(&self) -> *const u8 {
        std::ptr::with_exposed_provenance(self.address)
    }
}

impl fmt::Debug for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ptr().fmt(f)
    }
}

/// What Cranelift calls on x86 processors that lack SSE4.1 or FMA. The module asks here first,
/// and so never searches the process's libraries.
fn library_function(name: &str) -> Option<*const u8> {
    macro_rules! c_function {
        ($method:ident($($arg:ident),*)) => {{
            extern "C" fn function($($arg: f32),*) -> f32 {
                f32::$method($($arg),*)
            }
            function as *const u8
        }};
    }
    Some(match name {
        "fmaf" => c_function!(mul_add(a, b, c)),
        "floorf" => c_function!(floor(a)),
        "ceilf" => c_function!(ceil(a)),
        "truncf" => c_function!(trunc(a)),
        "nearbyintf" => c_function!(round_ties_even(a)),
        _ => return None,
    })
}

/// Tells what the system refused from what Cranelift did.
fn explain(error: ModuleError) -> CompileError {
    match error {
        ModuleError::Allocation { err } => CompileError::Memory(err),
        ModuleError::Backend(error) => CompileError::Memory(match error.downcast() {
            Ok(region::Error::SystemCall(refusal)) => refusal,
            Ok(other) => io::Error::other(other),
            Err(other) => io::Error::other(other),
        }),
        ModuleError::Compilation(error) => CompileError::Cranelift(format!("{error:?}")),
        other => CompileError::Cranelift(other.to_string()),
    }
}
