//! The OpenGL ES calls that cases make, behind a safe interface.
//!
//! Every call is sound for the same reason: [`Gl`] keeps its context current, the driver gets only
//! offsets into its own buffers, and the length of each slice is checked against what it reads.
#![allow(unsafe_code, reason = "calls into OpenGL ES")]

use std::sync::Arc;

use glow::{HasContext, PixelPackData, PixelUnpackData, UniformLocation};
pub use glow::{Program, Shader};
use tilepipe_gles::{Device, Offscreen, SurfaceFormat, get_proc_address};
use tilepipe_ir::Stage;

use crate::outcome::Result;
use crate::value::Value;

pub struct Gl {
    // Dropped first, since that calls into the context.
    context: glow::Context,
    _surface: Offscreen,
    pub size: [i32; 2],
}

/// The values of one attribute location.
pub struct Array {
    pub location: u32,
    pub components: usize,
    pub values: Vec<f32>,
}

/// One level of a texture, with tightly packed rows.
pub struct Image<'a> {
    pub target: u32,
    pub level: i32,
    pub size: [i32; 3],
    pub format: u32,
    pub ty: u32,
    pub bytes: &'a [u8],
}

/// Declares the calls that take plain numbers alone.
macro_rules! plain_calls {
    ($($name:ident($($argument:ident: $ty:ty),*);)*) => {$(
        pub fn $name(&self, $($argument: $ty),*) {
            // SAFETY: see the module's documentation.
            unsafe { self.context.$name($($argument),*) }
        }
    )*};
}

impl Gl {
    /// Makes a new context current, with a surface of RGBA8, depth and stencil.
    pub fn new(device: &Arc<Device>, size: [i32; 2]) -> Result<Self> {
        let [width, height] = size.map(i32::cast_unsigned);
        let surface = Offscreen::new(device, width, height, SurfaceFormat::default())
            .map_err(|error| format!("cannot make a surface of {width}×{height}: {error}"))?;
        // SAFETY: see the module's documentation.
        let context = unsafe {
            let context = glow::Context::from_loader_function(|name| get_proc_address(name).cast());
            context.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            context
        };
        Ok(Self { context, _surface: surface, size })
    }

    plain_calls! {
        active_texture(unit: u32);
        blend_color(red: f32, green: f32, blue: f32, alpha: f32);
        blend_equation_separate(color: u32, alpha: u32);
        blend_func_separate(source: u32, target: u32, source_alpha: u32, target_alpha: u32);
        clear(buffers: u32);
        clear_color(red: f32, green: f32, blue: f32, alpha: f32);
        clear_depth_f32(depth: f32);
        clear_stencil(value: i32);
        color_mask(red: bool, green: bool, blue: bool, alpha: bool);
        cull_face(face: u32);
        depth_func(function: u32);
        depth_mask(write: bool);
        depth_range_f32(near: f32, far: f32);
        disable(capability: u32);
        enable(capability: u32);
        front_face(winding: u32);
        generate_mipmap(target: u32);
        line_width(width: f32);
        polygon_offset(factor: f32, units: f32);
        scissor(x: i32, y: i32, width: i32, height: i32);
        stencil_func_separate(face: u32, function: u32, reference: i32, mask: u32);
        stencil_mask_separate(face: u32, mask: u32);
        stencil_op_separate(face: u32, fail: u32, depth_fail: u32, pass: u32);
        tex_parameter_i32(target: u32, name: u32, value: i32);
        vertex_attrib_4_f32(location: u32, x: f32, y: f32, z: f32, w: f32);
        viewport(x: i32, y: i32, width: i32, height: i32);
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.context.supported_extensions().contains(name)
    }

    /// The value of an implementation limit that is one integer.
    pub fn limit(&self, limit: Limit) -> i32 {
        // SAFETY: see the module's documentation; each `Limit` has one value.
        unsafe { self.context.get_parameter_i32(limit as u32) }
    }

    /// Fails if a call since the last time has.
    pub fn check_error(&self) -> Result {
        // SAFETY: see the module's documentation.
        let name = match unsafe { self.context.get_error() } {
            glow::NO_ERROR => return Ok(()),
            glow::INVALID_ENUM => "GL_INVALID_ENUM",
            glow::INVALID_VALUE => "GL_INVALID_VALUE",
            glow::INVALID_OPERATION => "GL_INVALID_OPERATION",
            glow::OUT_OF_MEMORY => "GL_OUT_OF_MEMORY",
            _ => "an error",
        };
        Err(format!("OpenGL ES gives {name}"))
    }

    /// The error is the info log.
    pub fn compile(&self, stage: Stage, source: &str) -> Result<Shader> {
        let gl = &self.context;
        let kind = if stage == Stage::Vertex { glow::VERTEX_SHADER } else { glow::FRAGMENT_SHADER };
        // SAFETY: see the module's documentation.
        unsafe {
            let shader = gl.create_shader(kind)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            let compiled = gl.get_shader_compile_status(shader).then_some(shader);
            compiled.ok_or_else(|| gl.get_shader_info_log(shader).trim_end().to_owned())
        }
    }

    /// Links a program and uses it. The error is the info log.
    pub fn link(&self, shaders: &[Shader], locations: &[(&str, u32)]) -> Result<Program> {
        let gl = &self.context;
        // SAFETY: see the module's documentation.
        unsafe {
            let program = gl.create_program()?;
            shaders.iter().for_each(|&shader| gl.attach_shader(program, shader));
            self.check_error().map_err(|_| "a program has one shader for each stage")?;
            locations.iter().for_each(|&(name, at)| gl.bind_attrib_location(program, at, name));
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(gl.get_program_info_log(program).trim_end().to_owned());
            }
            gl.use_program(Some(program));
            Ok(program)
        }
    }

    pub fn attribute(&self, program: Program, name: &str) -> Option<u32> {
        if name.contains('\0') {
            return None;
        }
        // SAFETY: see the module's documentation.
        unsafe { self.context.get_attrib_location(program, name) }
    }

    /// The names and lengths of the active uniforms; an array's name has no `[0]`.
    pub fn uniforms(&self, program: Program) -> Vec<(String, i32)> {
        let gl = &self.context;
        // SAFETY: see the module's documentation.
        let all = unsafe {
            (0..gl.get_active_uniforms(program)).filter_map(|it| gl.get_active_uniform(program, it))
        };
        all.map(|it| (it.name.trim_end_matches("[0]").to_owned(), it.size)).collect()
    }

    pub fn uniform(&self, program: Program, name: &str) -> Option<UniformLocation> {
        if name.contains('\0') {
            return None;
        }
        // SAFETY: see the module's documentation.
        unsafe { self.context.get_uniform_location(program, name) }
    }

    /// Sets a uniform of the program in use, if it is active.
    pub fn set_uniform(&self, program: Program, name: &str, value: &Value) {
        let Some(location) = self.uniform(program, name) else { return };
        let (gl, at) = (&self.context, Some(&location));
        // SAFETY: see the module's documentation; glow counts the elements from the slice's length.
        unsafe {
            match value {
                Value::Ints(values) => match values.len() {
                    1 => gl.uniform_1_i32_slice(at, values),
                    2 => gl.uniform_2_i32_slice(at, values),
                    3 => gl.uniform_3_i32_slice(at, values),
                    _ => gl.uniform_4_i32_slice(at, values),
                },
                Value::Floats(ty, values) => match (ty.columns, ty.rows) {
                    (1, 1) => gl.uniform_1_f32_slice(at, values),
                    (1, 2) => gl.uniform_2_f32_slice(at, values),
                    (1, 3) => gl.uniform_3_f32_slice(at, values),
                    (1, _) => gl.uniform_4_f32_slice(at, values),
                    (2, 2) => gl.uniform_matrix_2_f32_slice(at, false, values),
                    (2, 3) => gl.uniform_matrix_2x3_f32_slice(at, false, values),
                    (2, _) => gl.uniform_matrix_2x4_f32_slice(at, false, values),
                    (3, 2) => gl.uniform_matrix_3x2_f32_slice(at, false, values),
                    (3, 3) => gl.uniform_matrix_3_f32_slice(at, false, values),
                    (3, _) => gl.uniform_matrix_3x4_f32_slice(at, false, values),
                    (_, 2) => gl.uniform_matrix_4x2_f32_slice(at, false, values),
                    (_, 3) => gl.uniform_matrix_4x3_f32_slice(at, false, values),
                    _ => gl.uniform_matrix_4_f32_slice(at, false, values),
                },
            }
        }
    }

    pub fn draw(&self, arrays: &[Array], mode: u32, first: i32, count: i32) -> Result {
        let gl = &self.context;
        // SAFETY: see the module's documentation.
        unsafe {
            let mut buffers = Vec::new();
            for &Array { location, components, ref values } in arrays {
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(*buffers.push_mut(gl.create_buffer()?)));
                let bytes = bytemuck::cast_slice(values);
                gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STREAM_DRAW);
                gl.vertex_attrib_pointer_f32(location, components as i32, glow::FLOAT, false, 0, 0);
                gl.enable_vertex_attrib_array(location);
            }
            gl.draw_arrays(mode, first, count);
            arrays.iter().for_each(|array| gl.disable_vertex_attrib_array(array.location));
            buffers.into_iter().for_each(|buffer| gl.delete_buffer(buffer));
        }
        Ok(())
    }

    /// Fills one level of the active unit's texture, which is made if `replace` or if there is none.
    pub fn upload(&self, image: &Image<'_>, replace: bool) -> Result {
        let Image { target, level, size: [width, height, depth], format, ty, bytes } = *image;
        let texels =
            image.size.map(|size| u128::from(size.cast_unsigned())).iter().product::<u128>();
        let needed = texels * texel_bytes(format, ty)?;
        if needed != bytes.len() as u128 || depth != 1 && target != glow::TEXTURE_3D {
            return Err(format!("a {width}×{height}×{depth} image is not {} bytes", bytes.len()));
        }
        let (kind, binding) = match target {
            glow::TEXTURE_2D => (target, glow::TEXTURE_BINDING_2D),
            glow::TEXTURE_3D => (target, glow::TEXTURE_BINDING_3D),
            _ => (glow::TEXTURE_CUBE_MAP, glow::TEXTURE_BINDING_CUBE_MAP),
        };
        let (gl, pixels, stored) =
            (&self.context, PixelUnpackData::Slice(Some(bytes)), format as i32);
        // SAFETY: see the module's documentation.
        unsafe {
            if replace || gl.get_parameter_i32(binding) == 0 {
                gl.bind_texture(kind, Some(gl.create_texture()?));
            }
            if target == glow::TEXTURE_3D {
                gl.tex_image_3d(target, level, stored, width, height, depth, 0, format, ty, pixels);
            } else {
                gl.tex_image_2d(target, level, stored, width, height, 0, format, ty, pixels);
            }
        }
        Ok(())
    }

    /// The whole surface, bottom row first.
    pub fn read_colors(&self) -> Vec<[u8; 4]> {
        self.read(glow::RGBA, glow::UNSIGNED_BYTE)
    }

    /// The same for depths, in a context that takes desktop GLSL.
    pub fn read_depths(&self) -> Vec<f32> {
        self.read(glow::DEPTH_COMPONENT, glow::FLOAT).into_iter().map(f32::from_ne_bytes).collect()
    }

    fn read(&self, format: u32, ty: u32) -> Vec<[u8; 4]> {
        let [width, height] = self.size;
        let mut pixels = vec![[0; 4]; width as usize * height as usize];
        let out = PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        // SAFETY: see the module's documentation; both callers read four bytes a pixel.
        unsafe { self.context.read_pixels(0, 0, width, height, format, ty, out) };
        pixels
    }
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Limit {
    Attributes = glow::MAX_VERTEX_ATTRIBS,
    VertexUniforms = glow::MAX_VERTEX_UNIFORM_VECTORS,
    FragmentUniforms = glow::MAX_FRAGMENT_UNIFORM_VECTORS,
    Varyings = glow::MAX_VARYING_VECTORS,
    VertexTextures = glow::MAX_VERTEX_TEXTURE_IMAGE_UNITS,
    FragmentTextures = glow::MAX_TEXTURE_IMAGE_UNITS,
    DrawBuffers = glow::MAX_DRAW_BUFFERS,
}

fn texel_bytes(format: u32, ty: u32) -> Result<u128> {
    let channels = match format {
        glow::ALPHA | glow::LUMINANCE | glow::RED | glow::DEPTH_COMPONENT => 1,
        glow::LUMINANCE_ALPHA | glow::RG => 2,
        glow::RGB => 3,
        _ => 4,
    };
    Ok(match ty {
        glow::UNSIGNED_BYTE => channels,
        glow::UNSIGNED_SHORT | glow::HALF_FLOAT_OES => 2 * channels,
        glow::UNSIGNED_INT | glow::FLOAT => 4 * channels,
        glow::UNSIGNED_SHORT_5_6_5
        | glow::UNSIGNED_SHORT_4_4_4_4
        | glow::UNSIGNED_SHORT_5_5_5_1 => 2,
        glow::UNSIGNED_INT_24_8 => 4,
        _ => return Err(format!("{ty:#x} is not a type of texel")),
    })
}
