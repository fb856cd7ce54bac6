//! Compiles TGSI to NV_gpu_program4 text, keeping every bit of every result.
//!
//! `CONST[i]` becomes `program.local[i]`, `SAMP[i]` becomes `texture[i]`, and each input and output
//! is bound by its semantic. `docs/gp4.md` describes the steps.
//!
//! ```
//! use tilepipe_gp4::{Options, compile};
//!
//! let shader = "FRAG
//!     DCL IN[0], GENERIC[0], PERSPECTIVE
//!     DCL OUT[0], COLOR
//!     DCL TEMP[0]
//!     MUL TEMP[0], IN[0], IN[0].wwww
//!     MOV_SAT OUT[0], TEMP[0]
//!     END".parse()?;
//! let compiled = compile(&shader, &Options::default());
//! assert!(compiled.main.text.contains("MUL.F.SAT result.color, "));
//! assert_eq!((compiled.main.instructions, compiled.main.registers), (1, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod allocate;
mod code;
mod conditions;
mod dependence;
mod faults;
mod fuse;
mod gather;
mod indices;
mod nesting;
mod outputs;
mod predicate;
mod print;
mod saturate;
mod schedule;
mod select;
mod selects;
mod varying_arrays;
mod vectorize;

pub use faults::FAULTS;
use tilepipe_ir::ValidShader;
use tilepipe_opt::ssa::{Op, Program};

use crate::code::Type;
use crate::select::Types;

/// The fewest temporaries that any shader can be compiled for.
pub const MIN_REGISTERS: u32 = 4;

/// How to compile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// The shared passes; those that may change a bit are left out. With none, the back end leaves
    /// out its own optimisations too.
    pub passes: tilepipe_opt::Options,
    /// How many vec4 temporaries a program may use. Fewer than [`MIN_REGISTERS`] count as that.
    pub registers: u32,
}

impl Options {
    /// These passes and this many registers.
    pub fn new(passes: tilepipe_opt::Options, registers: u32) -> Self {
        Self { passes, registers }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(tilepipe_opt::Options::default(), 64)
    }
}

/// One program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// From `!!NVvp4.0` or `!!NVfp4.0` to `END`.
    pub text: String,
    /// Control flow included; declarations and `END` not.
    pub instructions: u32,
    /// The vec4 temporaries, without arrays and condition codes.
    pub registers: u32,
}

/// The programs for one shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compiled {
    /// What runs for each vertex or fragment.
    pub main: Listing,
    /// A vertex program without inputs that runs once a draw, before `main`.
    pub preamble: Option<Listing>,
    /// The preamble's `result.attrib[i]` is `program.local[first_result + i]` in `main`.
    pub first_result: u32,
}

/// Compiles a shader with all its outputs.
pub fn compile(shader: &ValidShader, options: &Options) -> Compiled {
    let options = Options { passes: options.passes.bit_preserving(), ..*options };
    let first_result = shader.constants;
    let split = tilepipe_opt::preamble(shader, first_result, &options.passes);
    let main = prepare(split.as_ref().map_or(shader, |split| &split.main), &options);
    let preamble = split.map(|split| {
        let results = uniform_types(&main.program, first_result);
        translate(&prepare(&split.preamble, &options), &results, &options)
    });
    Compiled { main: translate(&main, &[], &options), preamble, first_result }
}

/// Compiles the part of a vertex shader that binning needs: its position and point size.
pub fn compile_position_only(vertex: &ValidShader, options: &Options) -> Compiled {
    compile(&tilepipe_opt::position_only(vertex, &options.passes.bit_preserving()), options)
}

/// The SSA form that instructions are selected for.
struct Prepared {
    program: Program,
    varying_arrays: Vec<Option<u32>>,
}

fn prepare(shader: &ValidShader, options: &Options) -> Prepared {
    let mut program = tilepipe_opt::prepare(shader, &options.passes);
    indices::run(&mut program);
    tilepipe_opt::outline(&mut program, &options.passes);
    let optimises = !options.passes.is_none();
    let varying_arrays = if optimises { varying_arrays::run(&mut program) } else { Vec::new() };
    Prepared { program, varying_arrays }
}

/// The type that `program` reads each component of `CONST[first]` and those after it as.
fn uniform_types(program: &Program, first: u32) -> Vec<Type> {
    let types = Types::new(program, &[]);
    let mut found = vec![Type::Float; 4 * (program.interface.constants - first) as usize];
    for value in program.values() {
        if let Op::Uniform(register, component) = program[value].op
            && let Some(result) = register.checked_sub(first)
        {
            found[4 * result as usize + usize::from(component)] = types.carried(value);
        }
    }
    found
}

/// `outputs` has the type that each component of each output is read as; the rest are floats.
fn translate(prepared: &Prepared, outputs: &[Type], options: &Options) -> Listing {
    let (Prepared { program, varying_arrays }, optimises) = (prepared, !options.passes.is_none());
    let mut code = select::run(program, outputs);
    saturate::run(&mut code);
    let mut classes = vectorize::restore(&mut code);
    if optimises {
        selects::run(&mut code);
    }
    outputs::run(&mut code);
    vectorize::combine(&mut code, &mut classes, optimises);
    if optimises {
        schedule::run(&mut code);
    }
    conditions::run(&mut code);
    gather::run(&mut code);
    allocate::run(&mut code, options.registers.max(MIN_REGISTERS));
    fuse::run(&mut code);
    predicate::run(&mut code, optimises);
    faults::inject(&mut code, program.interface.stage);
    let nests_within_limits = nesting::run(&mut code);
    print::listing(&code, &program.interface, varying_arrays, nests_within_limits)
}
