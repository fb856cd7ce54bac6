//! The values of a program's uniforms.

use tilepipe_glsl::Uniform;
use tilepipe_pipe::{MAX_SAMPLERS, ir::Vec4};

pub(crate) struct Values {
    pub constants: Vec<Vec4>,
    /// Whether `constants` has changed since a driver last saw it.
    pub changed: bool,
    /// Counts the application's changes. A variant has the count that it last copied at.
    pub(super) revision: u64,
    /// The texture unit of each `SAMP` register.
    pub units: [u8; MAX_SAMPLERS],
    /// The binding point of each uniform block.
    pub block_bindings: Vec<u8>,
}

impl Values {
    pub(super) fn new(constants: Vec<Vec4>, blocks: usize) -> Self {
        let (units, block_bindings) = ([0; MAX_SAMPLERS], vec![0; blocks]);
        Self { constants, changed: true, revision: 0, units, block_bindings }
    }

    #[inline]
    pub(super) fn set_constants(&mut self, first: usize, new: &[Vec4]) {
        let old = &mut self.constants[first..][..new.len()];
        self.changed |= old != new;
        old.copy_from_slice(new);
    }
}

/// The registers of the members of `gl_DepthRange`.
pub(super) struct DepthRange([Option<u32>; 3]);

impl DepthRange {
    pub fn new(uniforms: &[Uniform]) -> Self {
        let register = |name| Some(uniforms.iter().find(|it| it.name == name)?.register);
        Self(["gl_DepthRange.near", "gl_DepthRange.far", "gl_DepthRange.diff"].map(register))
    }

    #[inline]
    pub fn set(&self, values: &mut Values, [near, far]: [f32; 2]) {
        for (register, value) in self.0.into_iter().zip([near, far, far - near]) {
            if let Some(register) = register {
                values.set_constants(register as usize, &[[value.to_bits(), 0, 0, 0]]);
            }
        }
    }
}
