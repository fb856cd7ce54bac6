//! Draws a tame scene with Mesa's llvmpipe, which shares no code with us.

use tilepipe_check::Picture;
use tilepipe_client::{Array, Buffer, Gl, Image, Platform, Version};
use tilepipe_glsl::{Linked, Scalar, Uniform, UniformType};
use tilepipe_pipe::{Format, TextureDesc};

use crate::program::ATTRIBUTES;
use crate::scene::{self, TAME_SIDE, TAME_SIZE};

/// Why llvmpipe did not draw.
#[derive(Debug, thiserror::Error)]
pub enum LlvmpipeError {
    /// The system has no usable EGL.
    #[error("cannot start Mesa's EGL ({0}); Debian has it in libegl1 and libgl1-mesa-dri")]
    Start(String),
    /// Another driver answered.
    #[error(
        "the renderer is {0}, not llvmpipe; set LIBGL_ALWAYS_SOFTWARE=true and GALLIUM_DRIVER=llvmpipe"
    )]
    OtherRenderer(String),
    /// It refused a shader or a call.
    #[error("{0}")]
    Refused(String),
}

/// A context of llvmpipe, current on this thread. A thread may have one at a time.
pub struct Llvmpipe {
    gl: Gl,
}

impl Llvmpipe {
    /// Loads the system's EGL, which then stays loaded.
    ///
    /// # Errors
    ///
    /// If that is missing, or gives another renderer.
    pub fn open() -> Result<Self, LlvmpipeError> {
        let gl = Gl::system_of(Version::Es3, Platform::Surfaceless, [TAME_SIZE as i32; 2]);
        let gl = gl.map_err(LlvmpipeError::Start)?;
        let renderer = gl.renderer();
        if !renderer.starts_with("llvmpipe") {
            return Err(LlvmpipeError::OtherRenderer(renderer));
        }
        Ok(Self { gl })
    }

    pub(crate) fn draw(&self, seed: u64, linked: &Linked) -> Result<Picture, LlvmpipeError> {
        let bytes = self.render(seed, linked).map_err(LlvmpipeError::Refused)?;
        Ok(Picture { desc: TextureDesc::flat(Format::Rgba8, TAME_SIZE, TAME_SIZE), bytes })
    }

    fn render(&self, seed: u64, linked: &Linked) -> Result<Vec<u8>, String> {
        let gl = &self.gl;
        let program = gl.program(&linked.vertex_source, &linked.fragment_source, &ATTRIBUTES)?;
        linked.uniforms.iter().for_each(|uniform| self.set(program, seed, uniform));
        let mut buffers = Vec::new();
        for block in &linked.blocks {
            let buffer = gl.new_buffer(Buffer::Uniforms)?;
            let words = scene::uniforms::block(seed, false, linked, block);
            gl.fill_buffer(Buffer::Uniforms, &words, glow::STATIC_DRAW);
            gl.bind_buffer_at(Buffer::Uniforms, block.slot, buffer);
            gl.bind_block(program, &block.name, block.slot);
            buffers.push(buffer);
        }
        gl.upload(&Image::square(TAME_SIDE as i32, Some(&scene::tame_texels(seed))))?;
        gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
        let vertices = scene::quad(seed);
        let arrays: [_; ATTRIBUTES.len()] = std::array::from_fn(|location| {
            let values = vertices.iter().flat_map(|vertex| vertex[location]).collect();
            Array { location: location as u32, components: 4, values }
        });
        gl.clear(glow::COLOR_BUFFER_BIT);
        gl.draw_once(&arrays, glow::TRIANGLE_STRIP, 0, 4)?;
        let bytes = gl.read_colors().into_flattened();
        gl.delete_program(program);
        buffers.into_iter().for_each(|buffer| gl.delete_buffer(buffer));
        gl.check_error().map(|()| bytes)
    }

    fn set(&self, program: glow::Program, seed: u64, uniform: &Uniform) {
        let UniformType::Numeric(ty) = uniform.ty else { return };
        let columns = scene::uniforms::columns(seed, false, &uniform.name, ty, uniform.array_len);
        let bits: Vec<u32> = columns.iter().flat_map(|c| &c[..ty.rows.into()]).copied().collect();
        let (gl, location) = (&self.gl, self.gl.uniform(program, &uniform.name));
        if ty.scalar == Scalar::Float {
            gl.set_floats(location, [ty.columns, ty.rows], bytemuck::cast_slice(&bits));
        } else if ty.scalar == Scalar::Uint {
            gl.set_uints(location, ty.rows, &bits);
        } else {
            gl.set_ints(location, ty.rows, bytemuck::cast_slice(&bits));
        }
    }
}
