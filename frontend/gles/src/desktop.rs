//! Desktop GLSL in an ES context, for `tilepipe test`.

use tilepipe_glsl::DesktopState;
use tilepipe_pipe::{Channel, CompareFunc};

use crate::{
    Context,
    abi::{Out, entry::with_current},
    error::{BAD_PARAMETER, Result, invalid_enum, invalid_operation},
    framebuffer::readable_part,
    gl,
    program::Language,
    state::GlEnum,
    texture::Texture,
};

/// Desktop enumerants, which the ES registry lacks.
const DEPTH_TEXTURE_MODE: u32 = 0x884b;
const INTENSITY: u32 = 0x8049;

/// Lets this thread's context take GLSL 1.10 and 1.20, which later links combine with `state`.
///
/// The context then also allows several shaders in a stage, locations of `gl_` names,
/// `GL_TEXTURE_COMPARE_MODE`, `GL_TEXTURE_COMPARE_FUNC`, `GL_DEPTH_TEXTURE_MODE`, and reading
/// `GL_DEPTH_COMPONENT` as `GL_FLOAT`. A 1D sampler reads the unit's 2D texture.
pub fn enable(state: DesktopState) {
    with_current(|context| context.language = Language(Some(state)));
}

impl Texture {
    pub(crate) fn set_desktop_parameter(&mut self, name: u32, value: u32) -> Result {
        use Channel::{One, Red, Zero};
        match (name, value) {
            // A shadow sampler always compares, as it is undefined without this mode.
            (gl::TEXTURE_COMPARE_MODE, _) => {}
            (gl::TEXTURE_COMPARE_FUNC, _) => {
                self.sampler.compare_func = CompareFunc::from_gl(value)?
            }
            (DEPTH_TEXTURE_MODE, gl::LUMINANCE) => self.depth_swizzle = None,
            (DEPTH_TEXTURE_MODE, INTENSITY) => self.depth_swizzle = Some([Red; 4]),
            (DEPTH_TEXTURE_MODE, gl::ALPHA) => self.depth_swizzle = Some([Zero, Zero, Zero, Red]),
            (DEPTH_TEXTURE_MODE, gl::RED_EXT) => self.depth_swizzle = Some([Red, Zero, Zero, One]),
            (DEPTH_TEXTURE_MODE, _) => return Err(invalid_enum("unknown depth texture mode")),
            _ => return Err(BAD_PARAMETER),
        }
        Ok(())
    }
}

impl Context {
    /// Reads depths as floats, from a rectangle that is wholly inside a single-sampled image.
    pub(crate) fn read_depth(&self, wanted: [i32; 4], out: Out<u8>) -> Result {
        let mut driver = self.device.lock()?;
        let depth = self.read_target()?.depth.filter(|depth| !depth.is_multisampled());
        let depth = depth.ok_or(invalid_operation("the framebuffer has no depth to read"))?;
        let Some((rect, _)) = readable_part(&depth, wanted) else { return Ok(()) };
        self.resolve_for_use(&mut driver, [&depth]);
        let mut texels = vec![0; rect.area() * depth.format().bytes()];
        driver.pipe.read_texture(depth.image(), rect, &mut texels);
        let format = depth.format();
        let depth_of = |texel| format.unpack(texel)[0];
        let depths = texels.chunks_exact(format.bytes()).map(depth_of);
        out.fill(depths.flat_map(f32::to_ne_bytes));
        Ok(())
    }
}
