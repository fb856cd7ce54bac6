//! The passes, one a file, and the one table that lists them.

mod algebra;
mod constant_varyings;
mod contract;
pub mod dce;
mod dead_stores;
mod factor_selects;
mod flatten_loops;
mod gvn;
mod if_convert;
mod licm;
pub mod pack_varyings;
mod phis;
mod reassociate;
mod sccp;
mod split_arrays;
mod trim_varyings;
mod unroll;

use tilepipe_ir::Stage::{self, Fragment, Vertex};

use crate::ssa::Program;

/// A row of [`PASSES`].
pub struct Pass {
    /// Its name in `--passes`.
    pub name: &'static str,
    pub run: Run,
    pub keeps: Keeps,
    pub summary: &'static str,
}

/// When a pass runs. Its function says whether it changed anything.
#[derive(Clone, Copy)]
pub enum Run {
    /// With the other repeated passes, until none finds more to do.
    Repeated(fn(&mut Program) -> bool),
    /// Once on each shader.
    Once(fn(&mut Program) -> bool),
    /// Once on the vertex and the fragment shader of a program. It can give the repeated passes
    /// new work only in the stages that are listed.
    Linked(fn(&mut Program, &mut Program) -> bool, &'static [Stage]),
    /// When a back end asks for it; its place in the list does not matter.
    OnRequest,
}

/// What a pass leaves as it was, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keeps {
    /// What holds for real numbers, and the bits of precise values. Link time only, and only when
    /// it is asked for by name: shaders rely on the order in which they add.
    Algebra,
    /// Each result to within a rounding or two, and the bits of precise values. Link time only.
    Meaning,
    /// The bits of each pixel, but not the interface or the count of loop iterations, by which a
    /// shader that never ends is stopped. Link time only.
    Bits,
    /// Those too, so back ends run it again.
    Everything,
}

macro_rules! passes {
    ($($name:literal, $run:expr, $keeps:ident, $summary:literal;)*) => {{
        use Run::*;
        &[$(Pass { name: $name, run: $run, keeps: Keeps::$keeps, summary: $summary },)*]
    }};
}

/// Every pass, in the order in which they run.
pub const PASSES: &[Pass] = passes! {
    "if-convert", Repeated(if_convert::run), Everything, "turns short branches into selects";
    "sccp", Repeated(sccp::run), Everything, "propagates constants, and removes branches on them";
    "phis", Repeated(phis::run), Everything, "propagates the copies that phis make";
    "flatten-loops", Repeated(flatten_loops::run), Everything, "turns early returns into branches";
    "split-arrays", Repeated(split_arrays::run), Everything, "makes variables of arrays with constant indices";
    "algebra", Repeated(algebra::exact), Everything, "applies the rules that hold for all bits";
    "fast-algebra", Repeated(algebra::inexact), Meaning, "applies the rules that change a rounding or two";
    "bold-algebra", Repeated(algebra::bold), Algebra, "applies the other rules that hold for real numbers";
    "dead-stores", Repeated(dead_stores::run), Everything, "removes the stores to arrays that no load can see";
    "dce", Repeated(dce::run), Everything, "removes dead code, component by component";
    "gvn", Repeated(gvn::run), Everything, "reuses values that were computed before";
    "factor-selects", Repeated(factor_selects::run), Everything, "moves an operation from both sides of a select to after it";
    "licm", Repeated(licm::run), Everything, "moves invariant work out of loops";
    "unroll", Repeated(unroll::run), Bits, "unrolls short loops with a known count";
    "constant-varyings", Linked(constant_varyings::run, &[Fragment]), Meaning, "replaces varyings that are literals or uniforms";
    "trim-varyings", Linked(trim_varyings::run, &[Vertex]), Bits, "drops the varyings that are not read";
    "pack-varyings", Linked(pack_varyings::run, &[Vertex, Fragment]), Bits, "packs varyings into few slots";
    "reassociate", Once(reassociate::run), Algebra, "regroups sums and products so that constants meet";
    "contract", Once(contract::run), Meaning, "fuses products with the sums that use them";
    "preamble", OnRequest, Everything, "does the work on uniforms once a draw";
    "position-only", OnRequest, Everything, "makes a vertex shader for binning";
    "outline", OnRequest, Everything, "moves large repeated code into subroutines";
};
