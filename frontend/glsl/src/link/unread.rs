//! Makes the parts of desktop GLSL's uniforms that no code reads inactive. OpenGL's state is mostly
//! arrays of structs, of which a shader reads a few fields.

use tilepipe_ir::{File, ValidShader};

use crate::{Uniform, UniformType};

/// For each `CONST` register.
fn registers_read(shaders: &[&ValidShader]) -> Vec<bool> {
    let mut is_read =
        vec![false; shaders.iter().map(|it| it.constants).max().unwrap_or(0) as usize];
    for shader in shaders {
        for array in &shader.constant_arrays {
            is_read[array.first as usize..][..array.len as usize].fill(true);
        }
        let sources = shader.instructions.iter().flat_map(|instruction| &instruction.src);
        for source in sources.filter(|it| it.file == File::Const && it.buffer == 0) {
            is_read[source.index as usize] = true;
        }
    }
    is_read
}

/// Shortens each array to the last element that is read, and drops unread built-in uniforms.
/// `shaders` have not been optimised, so that no choice of passes changes the result.
pub fn trim(uniforms: &mut Vec<Uniform>, shaders: &[&ValidShader]) {
    let is_read = registers_read(shaders);
    uniforms.retain_mut(|uniform| {
        let UniformType::Numeric(ty) = uniform.ty else { return true };
        let mut elements = is_read[uniform.register as usize..]
            .chunks(ty.columns.into())
            .take(uniform.array_len.unwrap_or(1) as usize);
        let Some(last) = elements.rposition(|columns| columns.contains(&true)) else {
            return !uniform.name.starts_with("gl_");
        };
        uniform.array_len = uniform.array_len.map(|_| last as u32 + 1);
        true
    });
}
