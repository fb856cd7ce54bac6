//! `glGet*` for the context's own state.

use smallvec::SmallVec;
use tilepipe_pipe::MAX_ATTRIBUTES;

use crate::{
    Context,
    abi::Out,
    error::{BAD_PARAMETER, Result, invalid_value},
    gl,
    names::Shared,
    state::{GlEnum, Stencil},
    texture::UNITS,
};

/// The answer to a query, which may be asked for in any type.
pub(crate) struct Value {
    numbers: SmallVec<[f64; 4]>,
    as_integer: fn(f64) -> i32,
}

impl Value {
    pub fn numbers(numbers: impl IntoIterator<Item: Into<f64>>) -> Self {
        let numbers = numbers.into_iter().map(Into::into).collect();
        Self { numbers, as_integer: |number| number.round() as i32 }
    }

    /// Colours and depths, whose 1.0 is the largest integer.
    fn fractions<const N: usize>(fractions: [f32; N]) -> Self {
        Self {
            as_integer: |fraction| (fraction * f64::from(i32::MAX)) as i32,
            ..Self::numbers(fractions)
        }
    }

    pub fn write_floats(&self, out: Out<f32>) {
        out.fill(self.numbers.iter().map(|&number| number as f32));
    }

    pub fn write_integers(&self, out: Out<i32>) {
        out.fill(self.numbers.iter().copied().map(self.as_integer));
    }
}

/// Names and masks keep their bits as integers.
impl From<u32> for Value {
    fn from(bits: u32) -> Self {
        Self { as_integer: |number| number as u32 as i32, ..Self::numbers([bits]) }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        (count as u32).into()
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::numbers([flag])
    }
}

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

/// Not in OpenGL ES 2.0, but Mesa answers it, so programs that are shared with desktop OpenGL ask.
const MAX_CLIP_PLANES: u32 = 0x0d32;

impl Context {
    fn query_limit(&self, name: u32) -> Option<Value> {
        let (caps, limits) = (&self.device.caps, self.limits());
        Some(match name {
            gl::MAX_VIEWPORT_DIMS => Value::numbers([caps.max_texture_size; 2]),
            gl::ALIASED_POINT_SIZE_RANGE => Value::numbers([1, caps.max_point_size]),
            gl::ALIASED_LINE_WIDTH_RANGE => Value::numbers([1, caps.max_line_width]),
            MAX_CLIP_PLANES => 0u32.into(),
            gl::SUBPIXEL_BITS => 8u32.into(),
            gl::MAX_VERTEX_ATTRIBS => MAX_ATTRIBUTES.into(),
            gl::MAX_VERTEX_UNIFORM_VECTORS | gl::MAX_FRAGMENT_UNIFORM_VECTORS => {
                limits.uniform_vectors.into()
            }
            gl::MAX_VARYING_VECTORS => limits.varying_vectors.into(),
            gl::MAX_TEXTURE_IMAGE_UNITS | gl::MAX_VERTEX_TEXTURE_IMAGE_UNITS => {
                limits.texture_units.into()
            }
            gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS => UNITS.into(),
            gl::NUM_SHADER_BINARY_FORMATS => 0u32.into(),
            gl::SHADER_BINARY_FORMATS => Value::numbers([0; 0]),
            gl::SHADER_COMPILER => true.into(),
            gl::FRAGMENT_SHADER_DISCARDS_SAMPLES_EXT => false.into(),
            _ => return None,
        })
    }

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
            gl::BLEND_COLOR => Value::fractions(state.blend_color),
            gl::COLOR_WRITEMASK => Value::numbers((0..4).map(|bit| state.color_mask >> bit & 1)),
            gl::COLOR_CLEAR_VALUE => Value::fractions(state.clear_color),
            gl::DEPTH_CLEAR_VALUE => Value::fractions([state.clear_depth]),
            gl::STENCIL_CLEAR_VALUE => Value::numbers([state.clear_stencil]),
            gl::GENERATE_MIPMAP_HINT => state.mipmap_hint.into(),
            gl::FRAGMENT_SHADER_DERIVATIVE_HINT_OES => state.derivative_hint.into(),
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
            gl::ARRAY_BUFFER_BINDING => Shared::name_or_zero(&self.arrays.array_buffer),
            gl::ELEMENT_ARRAY_BUFFER_BINDING => Shared::name_or_zero(&self.arrays.current.elements),
            gl::VERTEX_ARRAY_BINDING_OES => self.arrays.bound,
            gl::CURRENT_PROGRAM => self.program.as_ref().map_or(0, |program| program.name),
            _ => return None,
        }))
    }

    fn query(&mut self, name: u32) -> Result<Value> {
        (self.is_enabled(name).ok().map(Value::from))
            .or_else(|| self.query_binding(name))
            .or_else(|| self.query_state(name))
            .or_else(|| self.query_stencil(name))
            .or_else(|| self.query_limit(name))
            .or_else(|| self.debug.query(name))
            .or_else(|| self.query_pixel_store(name))
            .or_else(|| self.query_texture_state(name))
            .map_or_else(|| self.query_framebuffer(name), Ok)
    }

    pub(crate) fn get_booleanv(&mut self, name: u32, out: Out<u8>) -> Result {
        self.query(name)
            .map(|value| out.fill(value.numbers.iter().map(|&number| (number != 0.0).into())))
    }

    pub(crate) fn get_floatv(&mut self, name: u32, out: Out<f32>) -> Result {
        self.query(name).map(|value| value.write_floats(out))
    }

    pub(crate) fn get_integerv(&mut self, name: u32, out: Out<i32>) -> Result {
        self.query(name).map(|value| value.write_integers(out))
    }

    pub(crate) fn get_string(&mut self, name: u32) -> Result<usize> {
        const VERSION: &str = concat!("OpenGL ES 2.0 tilepipe ", env!("CARGO_PKG_VERSION"), "\0");
        let text = match name {
            gl::VENDOR => c"tilepipe".as_ptr(),
            gl::RENDERER => self.device.renderer.as_ptr(),
            gl::VERSION => VERSION.as_ptr().cast(),
            gl::SHADING_LANGUAGE_VERSION => c"OpenGL ES GLSL ES 1.00".as_ptr(),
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
