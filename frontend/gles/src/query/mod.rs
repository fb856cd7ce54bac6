//! `glGet*` for the context's own state.

mod limits;
mod value;

use tilepipe_pipe::ir::math::saturate;
pub(crate) use value::Value;

use crate::{
    Context, Version,
    abi::Out,
    error::{BAD_PARAMETER, Result, invalid_value},
    gl,
    state::{GlEnum, Stencil},
};

/// The names of the front face's stencil state, each with the back face's.
const STENCIL_NAMES: [[u32; 2]; 7] = [
    [gl::STENCIL_FUNC, gl::STENCIL_BACK_FUNC],
    [gl::STENCIL_REF, gl::STENCIL_BACK_REF],
    [gl::STENCIL_VALUE_MASK, gl::STENCIL_BACK_VALUE_MASK],
    [gl::STENCIL_WRITEMASK, gl::STENCIL_BACK_WRITEMASK],
    [gl::STENCIL_FAIL, gl::STENCIL_BACK_FAIL],
    [gl::STENCIL_PASS_DEPTH_FAIL, gl::STENCIL_BACK_PASS_DEPTH_FAIL],
    [gl::STENCIL_PASS_DEPTH_PASS, gl::STENCIL_BACK_PASS_DEPTH_PASS],
];

impl Context {
    fn query_state(&self, name: u32) -> Option<Value> {
        let state = &self.state;
        let [color, alpha] = state.blend;
        Some(match name {
            gl::VIEWPORT => Value::numbers(state.viewport),
            gl::DEPTH_RANGE => Value::fractions(state.depth_range),
            gl::SCISSOR_BOX => Value::numbers(state.scissor),
            gl::LINE_WIDTH => Value::numbers([state.line_width]),
            gl::CULL_FACE_MODE => state.cull_face.into(),
            gl::FRONT_FACE => state.front_face.into(),
            gl::POLYGON_OFFSET_FACTOR => Value::numbers([state.polygon_offset[0]]),
            gl::POLYGON_OFFSET_UNITS => Value::numbers([state.polygon_offset[1]]),
            gl::SAMPLE_COVERAGE_VALUE => Value::numbers([state.coverage_value]),
            gl::SAMPLE_COVERAGE_INVERT => state.coverage_invert.into(),
            gl::DEPTH_FUNC => state.depth_func.to_gl().into(),
            gl::DEPTH_WRITEMASK => state.depth_mask.into(),
            gl::BLEND_EQUATION_RGB => color.op.to_gl().into(),
            gl::BLEND_EQUATION_ALPHA => alpha.op.to_gl().into(),
            gl::BLEND_SRC_RGB => color.src.to_gl().into(),
            gl::BLEND_SRC_ALPHA => alpha.src.to_gl().into(),
            gl::BLEND_DST_RGB => color.dst.to_gl().into(),
            gl::BLEND_DST_ALPHA => alpha.dst.to_gl().into(),
            gl::BLEND_COLOR if self.is_desktop() => {
                Value::fractions(state.blend_color.map(saturate))
            }
            gl::COLOR_CLEAR_VALUE if self.is_desktop() => {
                Value::fractions(state.clear_color.map(saturate))
            }
            gl::BLEND_COLOR => Value::fractions(state.blend_color),
            gl::COLOR_WRITEMASK => Value::numbers((0..4).map(|bit| state.color_mask >> bit & 1)),
            gl::COLOR_CLEAR_VALUE => Value::fractions(state.clear_color),
            gl::DEPTH_CLEAR_VALUE => Value::fractions([state.clear_depth]),
            gl::STENCIL_CLEAR_VALUE => Value::numbers([state.clear_stencil]),
            _ if !self.is_desktop() => return None,
            gl::BLEND_SRC => color.src.to_gl().into(),
            gl::BLEND_DST => color.dst.to_gl().into(),
            gl::INDEX_WRITEMASK => state.index_mask.into(),
            gl::INDEX_CLEAR_VALUE => Value::numbers([state.clear_index]),
            _ => return None,
        })
    }

    fn query_stencil(&self, name: u32) -> Option<Value> {
        let index = STENCIL_NAMES.as_flattened().iter().position(|&other| other == name)?;
        let Stencil { func, reference, value_mask, write_mask, ops } =
            self.state.stencil[index % 2];
        let [fail, depth_fail, pass] = ops.map(GlEnum::to_gl);
        let reference = reference.clamp(0, 255) as u32;
        let values = [func.to_gl(), reference, value_mask, write_mask, fail, depth_fail, pass];
        Some(values[index / 2].into())
    }

    fn query_binding(&self, name: u32) -> Option<Value> {
        Some(Value::from(match name {
            gl::VERTEX_ARRAY_BINDING => self.arrays.objects.bound,
            gl::CURRENT_PROGRAM => self.program.as_ref().map_or(0, |program| program.name),
            _ if self.version != Version::Es3 => return None,
            gl::TRANSFORM_FEEDBACK_BINDING => self.feedback.bound,
            gl::TRANSFORM_FEEDBACK_ACTIVE => self.feedback.current.active.is_some().into(),
            gl::TRANSFORM_FEEDBACK_PAUSED => self.feedback.current.is_paused().into(),
            _ => return None,
        }))
    }

    fn query_desktop(&self, name: u32) -> Option<Value> {
        (self.query_fixed(name))
            .or_else(|| self.query_arrays(name))
            .or_else(|| self.query_primitive(name))
            .or_else(|| self.query_pixel(name))
            .or_else(|| self.query_evaluator(name))
            .or_else(|| self.query_list(name))
            .or_else(|| self.stacks.query(name))
    }

    fn query(&mut self, name: u32) -> Result<Value> {
        self.check_coordinate_state(name)?;
        if let Some(value) = self.query_timer(name)? {
            return Ok(value);
        }
        (self.is_enabled(name).ok().map(Value::from))
            .or_else(|| self.is_desktop().then(|| self.query_desktop(name))?)
            .or_else(|| self.query_binding(name))
            .or_else(|| self.query_buffer_binding(name))
            .or_else(|| self.query_state(name))
            .or_else(|| self.query_stencil(name))
            .or_else(|| self.query_hint(name))
            .or_else(|| self.query_limit(name))
            .or_else(|| self.debug.query(name))
            .or_else(|| self.query_pixel_store(name))
            .or_else(|| self.query_texture_state(name))
            .map_or_else(|| self.query_framebuffer(name), Ok)
    }

    pub(crate) fn get_booleanv(&mut self, name: u32, out: Out<u8>) -> Result {
        self.query(name).map(|value| value.write_booleans(out))
    }

    pub(crate) fn get_floatv(&mut self, name: u32, out: Out<f32>) -> Result {
        self.query(name).map(|value| value.write_floats(out))
    }

    pub(crate) fn get_doublev(&mut self, name: u32, out: Out<f64>) -> Result {
        self.query(name).map(|value| value.write_doubles(out))
    }

    pub(crate) fn get_integerv(&mut self, name: u32, out: Out<i32>) -> Result {
        self.query(name).map(|value| value.write_integers(out))
    }

    pub(crate) fn get_integer64v(&mut self, name: u32, out: Out<i64>) -> Result {
        self.query(name).map(|value| value.write_wide_integers(out))
    }

    pub(crate) fn get_string(&mut self, name: u32) -> Result<usize> {
        const ES2: &str = concat!("OpenGL ES 2.0 tilepipe ", env!("CARGO_PKG_VERSION"), "\0");
        const ES3: &str = concat!("OpenGL ES 3.0 tilepipe ", env!("CARGO_PKG_VERSION"), "\0");
        const GL: &str = concat!("2.1 tilepipe ", env!("CARGO_PKG_VERSION"), "\0");
        let (version, language) = match self.version {
            Version::Es2 => (ES2, c"OpenGL ES GLSL ES 1.00"),
            Version::Es3 => (ES3, c"OpenGL ES GLSL ES 3.00"),
            Version::Gl21 => (GL, c"1.20"),
        };
        let text = match name {
            gl::VENDOR => c"tilepipe".as_ptr(),
            gl::RENDERER => self.device.renderer.as_ptr(),
            gl::VERSION => version.as_ptr().cast(),
            gl::SHADING_LANGUAGE_VERSION => language.as_ptr(),
            gl::EXTENSIONS => self.extensions().joined.as_ptr(),
            _ => return Err(BAD_PARAMETER),
        };
        Ok(text.expose_provenance())
    }

    pub(crate) fn get_stringi(&mut self, name: u32, index: u32) -> Result<usize> {
        BAD_PARAMETER.unless(name == gl::EXTENSIONS)?;
        let extension = self.extensions().names.get(index as usize);
        let extension = extension.ok_or(invalid_value("no extension has that index"))?;
        Ok(extension.as_ptr().expose_provenance())
    }
}
