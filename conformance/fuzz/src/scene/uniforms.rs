//! The values of uniforms, which depend on the seed and on their names alone.

use tilepipe_capture::Call;
use tilepipe_glsl::{Linked, Numeric, Scalar, UniformBlock, UniformType};
use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{Binding, BufferId, BufferRange};

use super::Scene;
use crate::dice::Dice;
use crate::program::{OPAQUE_TRUE, OPAQUE_ZERO};

/// The furthest into its buffer that a block starts.
const LAST_OFFSET: usize = 256;

/// One register for each column of each element.
pub fn columns(seed: u64, special: bool, name: &str, ty: Numeric, len: Option<u32>) -> Vec<Vec4> {
    let mut dice = Dice::new(seed, name);
    let mut component = |_| match ty.scalar {
        _ if name == OPAQUE_ZERO => 0,
        Scalar::Float => dice.number(2.0, special).to_bits(),
        Scalar::Uint if dice.one_in(2) => dice.between(0..=u32::MAX),
        Scalar::Int | Scalar::Uint => dice.between(0..=5).wrapping_sub(1),
        Scalar::Bool => u32::from(name == OPAQUE_TRUE || dice.one_in(2)).wrapping_neg(),
    };
    let count = u32::from(ty.columns) * len.unwrap_or(1);
    (0..count).map(|_| std::array::from_fn(&mut component)).collect()
}

/// The contents of a uniform block.
pub fn block(seed: u64, special: bool, linked: &Linked, block: &UniformBlock) -> Vec<u32> {
    let mut words = vec![0; block.size as usize / 4];
    for member in &linked.block_members[block.members.clone()] {
        let (name, ty) = (format!("{} {}", block.name, member.name), member.ty);
        for (at, values) in (0..).zip(columns(seed, special, &name, ty, member.array_len)) {
            let (element, column) = (at / u32::from(ty.columns), at % u32::from(ty.columns));
            for (row, value) in (0..ty.rows.into()).zip(values) {
                let (major, minor) = if member.row_major { (row, column) } else { (column, row) };
                let vector =
                    member.offset + element * member.array_stride + major * member.matrix_stride;
                // In a buffer, any word but zero is true.
                let value = if ty.scalar == Scalar::Bool { value & 2 } else { value };
                words[(vector / 4 + minor) as usize] = value;
            }
        }
    }
    words
}

impl Scene {
    /// `buffers` has each block's, once they are made, so that a later draw writes over them.
    pub(super) fn set_uniforms(
        &mut self,
        seed: u64,
        special: bool,
        linked: &Linked,
        buffers: &mut Vec<BufferId>,
    ) {
        let mut registers = linked.constants.clone();
        for uniform in &linked.uniforms {
            if let UniformType::Numeric(ty) = uniform.ty {
                let values = columns(seed, special, &uniform.name, ty, uniform.array_len);
                registers[uniform.register as usize..][..values.len()].copy_from_slice(&values);
            }
        }
        self.calls.push(Call::set_constants(&registers));
        for (index, declared) in linked.blocks.iter().enumerate() {
            let (mut dice, size) = (Dice::new(seed, &declared.name), declared.size as usize);
            if index == buffers.len() {
                buffers.push(self.create_buffer(&vec![0x3f; LAST_OFFSET + size]));
            }
            let (buffer, offset) = (buffers[index], dice.pick(&[0, 0, 16, LAST_OFFSET]));
            let data = bytemuck::cast_slice(&block(seed, special, linked, declared)).into();
            self.calls.push(Call::WriteBuffer { id: buffer, offset, data });
            // What lies outside the range reads zero.
            let size = match dice.between(0..=15) {
                0 if self.plan.is_wild() => None,
                1 | 2 if self.plan.is_wild() => Some(dice.between(1..=declared.size) as usize),
                _ => Some(size),
            };
            let range = size.map(|size| BufferRange { buffer, offset, size });
            self.calls.push(Call::Bind(Binding::UniformBuffer(declared.slot as u8 - 1, range)));
        }
    }
}
