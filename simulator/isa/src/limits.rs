//! The sizes past which a program is refused.

/// Bytes of text.
pub const TEXT_BYTES: usize = 64 << 20;
/// `program.local` parameters.
pub const PARAMETERS: u32 = 1 << 16;
/// Binding points of parameter buffers, of which 0 is a view of the parameters.
pub const BUFFERS: u32 = 32;
/// `TEMP` variables, an array counting as one.
pub const TEMPORARIES: usize = 1 << 14;
/// Elements of all `TEMP` arrays.
pub const MEMORY_ELEMENTS: u32 = 1 << 17;
/// Members of all arrays of any class.
pub const ARRAY_MEMBERS: usize = 1 << 20;
/// Generic attributes and varyings that a program reads.
pub const ATTRIBUTES: u32 = 32;
/// Generic results; a preamble has one for each parameter that it makes.
pub const RESULTS: u32 = 1 << 12;
/// Texture coordinate sets, clip distances and colour targets, each.
pub const UNITS: u32 = 8;
/// Texture image units.
pub const TEXTURES: u32 = 256;
/// `REP` blocks inside each other in one subroutine, as the specification guarantees them.
pub const LOOP_DEPTH: usize = 4;
/// The same for `IF` blocks.
pub const IF_DEPTH: usize = 48;
/// Unfinished subroutines.
pub const CALL_DEPTH: usize = 256;
