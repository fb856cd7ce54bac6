//! The buffers behind a program's uniform blocks.

use glow::Program;
use tilepipe_client::{Block, Buffer, Gl};

use crate::outcome::Result;
use crate::value::Value;

#[derive(Default)]
pub struct Blocks {
    /// Each block with its buffer, at the place of its binding point.
    all: Vec<(Block, glow::Buffer)>,
    /// Which element of an array of blocks `uniform` writes to.
    pub array_index: u32,
}

/// `a[2]` as `a` and 2.
fn split_index(name: &str) -> Option<(&str, usize)> {
    let (array, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, index.parse().ok()?))
}

impl Blocks {
    /// Binds each block of a program that has just been linked to its buffer, which starts as zeros.
    pub fn bind(&mut self, gl: &Gl, program: Program) -> Result {
        let blocks = if gl.is_es3() { gl.blocks(program) } else { Vec::new() };
        for block in blocks {
            let known = self.all.iter().position(|(known, _)| known.name == block.name);
            let point = known.unwrap_or(self.all.len()) as u32;
            gl.bind_block(program, &block.name, point);
            if known.is_none() {
                let buffer = gl.new_buffer(Buffer::Uniforms)?;
                gl.fill_buffer(Buffer::Uniforms, &vec![0u8; block.bytes], glow::DYNAMIC_DRAW);
                gl.bind_buffer_at(Buffer::Uniforms, point, buffer);
                self.all.push((block, buffer));
            }
        }
        Ok(())
    }

    /// Writes a member, or one element of it. `false` if no block has it.
    pub fn set(&self, gl: &Gl, program: Program, name: &str, value: &Value) -> Result<bool> {
        let (array, element) = split_index(name).unwrap_or((name, 0));
        let member = (!self.all.is_empty()).then(|| gl.member(program, array)).flatten();
        let Some(member) = member else { return Ok(false) };
        if element >= member.length {
            return Err(format!("`{array}` has no element {element}"));
        }
        let first = gl.blocks(program).swap_remove(member.block).name;
        let wanted = match split_index(&first) {
            Some((blocks, _)) => format!("{blocks}[{}]", self.array_index),
            None => first,
        };
        let found = self.all.iter().find(|(block, _)| block.name == wanted);
        gl.bind_buffer(Buffer::Uniforms, found.ok_or(format!("there is no block `{wanted}`"))?.1);

        let start = member.offset + element * member.array_stride;
        let [across, down] =
            if member.is_row_major { [4, member.matrix_stride] } else { [member.matrix_stride, 4] };
        for (column, words) in value.columns().enumerate() {
            for (row, &word) in words.iter().enumerate() {
                let offset = start + column * across + row * down;
                gl.write_buffer(Buffer::Uniforms, offset as i32, &[word]);
            }
        }
        Ok(true)
    }
}
