//! Uniform blocks, and where their members lie.

use glow::{HasContext, Program};

use crate::Gl;

/// An active uniform block, or one element of an array of them.
#[derive(Clone, Debug)]
pub struct Block {
    /// As in `Lights` or `Lights[1]`.
    pub name: String,
    /// The least size of its buffer.
    pub bytes: usize,
}

/// Where a member lies in its block's buffer. Distances are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// Its block's place in [`Gl::blocks`]; in an array of blocks, the first one's.
    pub block: usize,
    /// Of its first element.
    pub offset: usize,
    /// How many elements it has.
    pub length: usize,
    /// From one element to the next.
    pub array_stride: usize,
    /// From one column to the next, or from one row to the next.
    pub matrix_stride: usize,
    /// Whether a matrix is stored by rows.
    pub is_row_major: bool,
}

impl Gl {
    /// A program's blocks, each at the place of its index.
    pub fn blocks(&self, program: Program) -> Vec<Block> {
        let gl = &self.context;
        // SAFETY: see the crate's documentation; both parameters have one value.
        unsafe {
            let size = glow::UNIFORM_BLOCK_DATA_SIZE;
            let block = |index| Block {
                name: gl.get_active_uniform_block_name(program, index),
                bytes: gl.get_active_uniform_block_parameter_i32(program, index, size) as usize,
            };
            let count = gl.get_program_parameter_i32(program, glow::ACTIVE_UNIFORM_BLOCKS);
            (0..count.cast_unsigned()).map(block).collect()
        }
    }

    /// Has the block with this name, if it is active, read the buffer at a binding point.
    pub fn bind_block(&self, program: Program, name: &str, point: u32) {
        let indices = (0..).zip(self.blocks(program));
        for (index, _) in indices.filter(|(_, block)| block.name == name) {
            // SAFETY: see the crate's documentation.
            unsafe { self.context.uniform_block_binding(program, index, point) }
        }
    }

    /// The active uniform with this name, if it is in a block. An array's name may lack its `[0]`.
    pub fn member(&self, program: Program, name: &str) -> Option<Member> {
        if name.contains('\0') {
            return None;
        }
        let gl = &self.context;
        // SAFETY: see the crate's documentation; glow makes room for one value an index.
        unsafe {
            let index = gl.get_uniform_indices(program, &[name])[0]?;
            let get = |what| gl.get_active_uniforms_parameter(program, &[index], what)[0];
            let count = |what| usize::try_from(get(what)).ok();
            Some(Member {
                block: count(glow::UNIFORM_BLOCK_INDEX)?,
                offset: count(glow::UNIFORM_OFFSET)?,
                length: count(glow::UNIFORM_SIZE)?,
                array_stride: count(glow::UNIFORM_ARRAY_STRIDE)?,
                matrix_stride: count(glow::UNIFORM_MATRIX_STRIDE)?,
                is_row_major: get(glow::UNIFORM_IS_ROW_MAJOR) != 0,
            })
        }
    }
}
