//! The scalar SSA form that the passes work on and that both back ends start from.
//!
//! A [`Program`] is an arena of [`Value`]s and a tree of [`Block`]s that orders them.
//!
//! - Scope is lexical. A value is visible from its node to the end of its block, nested blocks
//!   included. It leaves a block only through the block's [`Exit`].
//! - Leaves ([`Op::is_leaf`]) are in no block and are visible everywhere. Equal leaves are the
//!   same `Value`.
//! - A value has a [width](Program::width), and a load or a store names an address space in its
//!   [`Element`].
//! - A float operation may give any NaN. Where the bits can be seen, the import has put a select.
//! - There is no copy, no early return and, until [`outline`](crate::outline), no call.
//!
//! ```
//! use tilepipe_opt::ssa::Program;
//!
//! let shader = "FRAG
//!     DCL IN[0], GENERIC[0], PERSPECTIVE
//!     DCL OUT[0].x, COLOR
//!     MUL OUT[0].x, IN[0].xxxx, -IN[0].yyyy
//!     END".parse()?;
//! let program = Program::from_tgsi(&shader);
//! assert!(program.to_string().contains("%0 = neg in0.y"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod block;
mod export;
mod import;
mod nans;
mod op;
mod print;
mod program;
mod verify;
mod width;

pub use block::{Block, Exit, If, Jump, Loop, Node};
pub(crate) use export::export;
pub(crate) use import::import;
pub use op::{Element, Op};
pub use program::{Def, Origin, Program, Subroutine, Value};
pub use verify::VerifyError;
