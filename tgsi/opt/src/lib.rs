//! SSA form and optimisation passes over TGSI.
//!
//! The front end calls [`link`], which makes every rewrite that changes rounding. A back end then
//! calls [`preamble`], [`position_only`], [`prepare`] and [`outline`] as it needs; those keep each
//! bit. `docs/compiler.md` describes the passes, and how to add one.
//!
//! ```
//! use tilepipe_ir::Opcode;
//! use tilepipe_opt::Options;
//!
//! let shader = "FRAG
//!     DCL IN[0], GENERIC[0], PERSPECTIVE
//!     DCL OUT[0], COLOR
//!     DCL TEMP[0]
//!     MUL TEMP[0], IN[0], IN[0].wwww
//!     ADD OUT[0], TEMP[0], IN[0].xxxx
//!     END".parse()?;
//! let optimised = tilepipe_opt::alone(&shader, &Options::default());
//! assert_eq!(optimised.instructions[0].opcode, Opcode::Mad);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod analysis;
mod derivatives;
mod edit;
mod half;
mod options;
mod passes;
pub mod pattern;
mod pipeline;
mod region;
mod rules;
pub mod ssa;

pub use analysis::{Divergence, Parting};
pub use options::{BackEndPass, Options, PassError};
use passes::Keeps;
pub use pipeline::Inspector;
use ssa::Program;
use tilepipe_ir::{Port, ValidShader};

/// A shader whose uniform-only work is done apart, once a draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Split {
    /// A vertex shader without inputs, whose `OUT[i]` becomes `CONST[first_constant + i]`.
    pub preamble: ValidShader,
    /// The rest.
    pub main: ValidShader,
}

/// Optimises the two shaders of a program together. With any options, it also takes derivatives out
/// of the branches that lanes may part at.
///
/// Here and below, a shader that optimisation would take past one of TGSI's limits stays as it is.
pub fn link(
    vertex: &ValidShader,
    fragment: &ValidShader,
    options: &Options,
) -> (ValidShader, ValidShader) {
    let optimise = || {
        let mut programs = [vertex, fragment].map(Program::from_tgsi);
        derivatives::hoist(&mut programs[1]);
        pipeline::run(&mut programs, options, Keeps::Algebra);
        Some((programs[0].to_tgsi().ok()?, programs[1].to_tgsi().ok()?))
    };
    when(!options.is_none(), optimise).unwrap_or_else(|| (vertex.clone(), unoptimised(fragment)))
}

/// As [`link`] for a lone shader, keeping all its inputs and outputs.
pub fn alone(shader: &ValidShader, options: &Options) -> ValidShader {
    let optimise = || {
        let mut programs = [Program::from_tgsi(shader)];
        derivatives::hoist(&mut programs[0]);
        pipeline::run(&mut programs, options, Keeps::Algebra);
        programs[0].to_tgsi().ok()
    };
    when(!options.is_none(), optimise).unwrap_or_else(|| unoptimised(shader))
}

/// What a GPU with half precision runs in place of a linked pair: `_F16` where they are
/// [relaxed](tilepipe_ir::Instruction::relaxed). Varyings may move to other slots.
///
/// This changes pixels and takes no options, so that every device runs the same.
pub fn with_half_precision(
    vertex: &ValidShader,
    fragment: &ValidShader,
) -> (ValidShader, ValidShader) {
    when(vertex.has_relaxed() || fragment.has_relaxed(), || half::pair(vertex, fragment))
        .unwrap_or_else(|| (vertex.clone(), fragment.clone()))
}

/// As [`with_half_precision`] for a lone shader, whose varyings keep 32 bits.
pub fn alone_with_half_precision(shader: &ValidShader) -> ValidShader {
    when(shader.has_relaxed(), || half::alone(shader)).unwrap_or_else(|| shader.clone())
}

/// `shader` itself, unless it has derivatives to hoist.
fn unoptimised(shader: &ValidShader) -> ValidShader {
    let hoist = || {
        let mut program = Program::from_tgsi(shader);
        derivatives::hoist(&mut program).then(|| program.to_tgsi().ok())?
    };
    with_stack(hoist).unwrap_or_else(|| shader.clone())
}

/// The SSA form that a back end starts from. It has no dead values, and it keeps every bit and
/// every loop iteration of `shader`.
pub fn prepare(shader: &ValidShader, options: &Options) -> Program {
    with_stack(|| {
        let mut programs = [Program::from_tgsi(shader)];
        let settled = pipeline::run(&mut programs, options, Keeps::Everything);
        let [mut program] = programs;
        if !(settled && options.has("dce")) {
            passes::dce::run(&mut program);
        }
        program
    })
}

/// Splits off the work that depends on uniforms alone; `None` if nothing is split off.
pub fn preamble(shader: &ValidShader, first_constant: u32, options: &Options) -> Option<Split> {
    when(may_have_preamble(shader, options), || {
        split(&mut prepare(shader, options), first_constant)?
    })
}

/// [`prepare`] on each side of the [`preamble`]: the preamble if there is one, and the rest. A shader
/// that has none is prepared only once.
pub fn prepare_apart(
    shader: &ValidShader,
    first_constant: u32,
    options: &Options,
) -> (Option<Program>, Program) {
    let mut whole = prepare(shader, options);
    match when(may_have_preamble(shader, options), || split(&mut whole, first_constant)) {
        None => (None, whole),
        Some(None) => (None, prepare(shader, options)),
        Some(Some(Split { preamble, main })) => {
            (Some(prepare(&preamble, options)), prepare(&main, options))
        }
    }
}

fn may_have_preamble(shader: &ValidShader, options: &Options) -> bool {
    options.has("preamble") && (shader.constants > 0 || !shader.uniform_buffers.is_empty())
}

/// `None` leaves `main` as it was. `Some(None)` has changed it, into what TGSI cannot hold.
fn split(main: &mut Program, first_constant: u32) -> Option<Option<Split>> {
    let preamble = region::preamble::split(main, first_constant)?;
    pipeline::inspect(&preamble, "preamble");
    pipeline::inspect(main, "preamble");
    let parts = preamble.to_tgsi().ok().zip(main.to_tgsi().ok());
    Some(parts.map(|(preamble, main)| Split { preamble, main }))
}

/// A vertex shader with the same position and point size. It declares only what it uses, so its
/// inputs and outputs may have other indices than in `vertex`.
pub fn position_only(vertex: &ValidShader, options: &Options) -> ValidShader {
    vertex_part(vertex, region::position::is_for_binning, options)
}

/// As [`position_only`], for the other outputs: a vertex shader with the same varyings.
pub fn varyings_only(vertex: &ValidShader, options: &Options) -> ValidShader {
    vertex_part(vertex, |output| !region::position::is_for_binning(output), options)
}

fn vertex_part(vertex: &ValidShader, wanted: fn(&Port) -> bool, options: &Options) -> ValidShader {
    let extract = || {
        let program = region::position::extract(Program::from_tgsi(vertex), wanted);
        pipeline::inspect(&program, "position-only");
        program.to_tgsi().ok()
    };
    when(options.has("position-only"), extract).unwrap_or_else(|| vertex.clone())
}

/// Moves large repeated code into subroutines. No pass may run on the program afterwards.
pub fn outline(program: &mut Program, options: &Options) {
    if options.has("outline") {
        with_stack(|| region::repeats::outline(program));
    }
}

fn when<T>(wanted: bool, work: impl FnOnce() -> Option<T>) -> Option<T> {
    if wanted { with_stack(work) } else { None }
}

/// Passes recurse as deep as control flow nests, and the application's thread may be small.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 4 << 20, work)
}
