//! TGSI tokens, text, validation and the exact meaning of each opcode.
//!
//! ```
//! use tilepipe_ir::{Shader, ValidShader};
//!
//! let shader: ValidShader = "FRAG
//!     DCL IN[0], GENERIC[0], PERSPECTIVE
//!     DCL OUT[0], COLOR
//!     MUL_SAT OUT[0], IN[0], IN[0].wwww
//!     END"
//!     .parse()?;
//! assert_eq!(Shader::from_tokens(&shader.to_tokens())?, *shader);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod builder;
pub mod eval;
mod instruction;
mod interpret;
pub mod math;
mod opcode;
mod register;
mod sample;
mod scan;
mod shader;
mod space;
mod target;
mod text;
mod tokens;
mod validate;

pub use builder::Builder;
pub use instruction::{Instruction, Width};
pub use interpret::{Environment, Interpreter, Quad, Runaway};
pub use opcode::{Opcode, OpcodeInfo, Shape, ValueType};
pub use register::{Dst, File, Indirect, Src, Swizzle, WriteMask};
pub use sample::{Lod, Sample};
pub use shader::{Array, Interpolation, Port, Semantic, Shader, Stage, SystemValue};
pub use space::AddressSpace;
pub use target::{ReturnType, SamplerType, TargetInfo, TextureTarget};
pub use text::ParseError;
pub use tokens::TokenError;
pub use validate::{ValidShader, ValidationError};

/// The bits of one register: four 32-bit components of any type.
pub type Vec4 = [u32; 4];

/// How many times one invocation may go round its loops, all loops counted together, before its
/// draw is abandoned.
pub const MAX_LOOP_ITERATIONS: u32 = 1 << 20;

/// How many instructions a shader may have once every call is inlined.
pub const MAX_INSTRUCTIONS: usize = 1 << 20;

/// The greatest `n` of `CONST[n][i]`. Mesa has 32 constant buffers, of which 0 is the constants.
pub const MAX_UNIFORM_BUFFERS: usize = 31;

/// The values of each component of [`Instruction::offset`].
pub const TEXEL_OFFSETS: std::ops::RangeInclusive<i8> = -8..=7;

/// How deep branches, loops and calls may nest.
pub const MAX_NESTING: usize = 256;
