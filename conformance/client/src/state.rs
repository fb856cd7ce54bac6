//! Calls that pass no memory, and queries.

use glow::{Framebuffer, HasContext, Program, Query, Renderbuffer, Texture};

use crate::{Gl, Result};

/// The implementation limits that are one integer.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
#[allow(missing_docs, reason = "each is the enumerant that it names")]
pub enum Limit {
    Attributes = glow::MAX_VERTEX_ATTRIBS,
    VertexUniforms = glow::MAX_VERTEX_UNIFORM_VECTORS,
    FragmentUniforms = glow::MAX_FRAGMENT_UNIFORM_VECTORS,
    Varyings = glow::MAX_VARYING_VECTORS,
    VertexTextures = glow::MAX_VERTEX_TEXTURE_IMAGE_UNITS,
    FragmentTextures = glow::MAX_TEXTURE_IMAGE_UNITS,
    DrawBuffers = glow::MAX_DRAW_BUFFERS,
    Samples = glow::MAX_SAMPLES,
    ArrayLayers = glow::MAX_ARRAY_TEXTURE_LAYERS,
    VertexBlocks = glow::MAX_VERTEX_UNIFORM_BLOCKS,
    FragmentBlocks = glow::MAX_FRAGMENT_UNIFORM_BLOCKS,
    BlockBytes = glow::MAX_UNIFORM_BLOCK_SIZE,
}

/// Declares the calls that take plain numbers and names alone.
macro_rules! plain_calls {
    ($($name:ident($($argument:ident: $ty:ty),*);)*) => {$(
        #[doc = concat!("The OpenGL ES call `", stringify!($name), "`.")]
        #[allow(clippy::too_many_arguments, reason = "GL's signatures")]
        pub fn $name(&self, $($argument: $ty),*) {
            // SAFETY: see the crate's documentation.
            unsafe { self.context.$name($($argument),*) }
        }
    )*};
}

impl Gl {
    plain_calls! {
        active_texture(unit: u32);
        begin_query(target: u32, query: Query);
        begin_transform_feedback(mode: u32);
        bind_framebuffer(target: u32, framebuffer: Option<Framebuffer>);
        bind_texture(target: u32, texture: Option<Texture>);
        blend_color(red: f32, green: f32, blue: f32, alpha: f32);
        blend_equation_separate(color: u32, alpha: u32);
        blend_func(source: u32, target: u32);
        blend_func_separate(source: u32, target: u32, source_alpha: u32, target_alpha: u32);
        blit_framebuffer(
            left: i32, bottom: i32, right: i32, top: i32,
            to_left: i32, to_bottom: i32, to_right: i32, to_top: i32, buffers: u32, filter: u32
        );
        clear(buffers: u32);
        clear_color(red: f32, green: f32, blue: f32, alpha: f32);
        clear_depth_f32(depth: f32);
        clear_stencil(value: i32);
        color_mask(red: bool, green: bool, blue: bool, alpha: bool);
        copy_buffer_sub_data(from: u32, to: u32, offset: i32, to_offset: i32, bytes: i32);
        copy_tex_sub_image_2d(
            target: u32, level: i32, to_x: i32, to_y: i32, x: i32, y: i32, width: i32, height: i32
        );
        cull_face(face: u32);
        delete_buffer(buffer: glow::Buffer);
        delete_program(program: Program);
        delete_texture(texture: Texture);
        depth_func(function: u32);
        depth_mask(write: bool);
        depth_range_f32(near: f32, far: f32);
        disable(capability: u32);
        draw_arrays(mode: u32, first: i32, count: i32);
        draw_arrays_instanced(mode: u32, first: i32, count: i32, instances: i32);
        enable(capability: u32);
        end_query(target: u32);
        end_transform_feedback();
        finish();
        flush();
        framebuffer_renderbuffer(target: u32, point: u32, kind: u32, buffer: Option<Renderbuffer>);
        framebuffer_texture_2d(
            target: u32, point: u32, face: u32, texture: Option<Texture>, level: i32
        );
        framebuffer_texture_layer(
            target: u32, point: u32, texture: Option<Texture>, level: i32, layer: i32
        );
        front_face(winding: u32);
        generate_mipmap(target: u32);
        line_width(width: f32);
        polygon_offset(factor: f32, units: f32);
        scissor(x: i32, y: i32, width: i32, height: i32);
        stencil_func_separate(face: u32, function: u32, reference: i32, mask: u32);
        stencil_mask_separate(face: u32, mask: u32);
        stencil_op_separate(face: u32, fail: u32, depth_fail: u32, pass: u32);
        sample_coverage(value: f32, invert: bool);
        tex_parameter_f32(target: u32, name: u32, value: f32);
        tex_parameter_i32(target: u32, name: u32, value: i32);
        vertex_attrib_4_f32(location: u32, x: f32, y: f32, z: f32, w: f32);
        vertex_attrib_divisor(location: u32, divisor: u32);
        viewport(x: i32, y: i32, width: i32, height: i32);
    }

    /// `GL_VERSION`.
    pub fn version(&self) -> String {
        // SAFETY: see the crate's documentation.
        unsafe { self.context.get_parameter_string(glow::VERSION) }
    }

    /// `GL_RENDERER`.
    pub fn renderer(&self) -> String {
        // SAFETY: see the crate's documentation.
        unsafe { self.context.get_parameter_string(glow::RENDERER) }
    }

    /// Whether the driver offers an extension.
    pub fn has_extension(&self, name: &str) -> bool {
        self.context.supported_extensions().contains(name)
    }

    /// The extensions that the driver offers, in no order.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.context.supported_extensions().iter().map(String::as_str)
    }

    /// The value of an implementation limit.
    pub fn limit(&self, limit: Limit) -> i32 {
        // SAFETY: see the crate's documentation; each `Limit` has one value.
        unsafe { self.context.get_parameter_i32(limit as u32) }
    }

    /// A new query object.
    pub fn new_query(&self) -> Result<Query> {
        // SAFETY: see the crate's documentation.
        unsafe { self.context.create_query() }
    }

    /// Waits for a query that has ended, and gives its result.
    pub fn query_result(&self, query: Query) -> u32 {
        // SAFETY: see the crate's documentation; a result is one value.
        unsafe { self.context.get_query_parameter_u32(query, glow::QUERY_RESULT) }
    }

    /// Fails if a call since the last time has.
    pub fn check_error(&self) -> Result {
        // SAFETY: see the crate's documentation.
        let name = match unsafe { self.context.get_error() } {
            glow::NO_ERROR => return Ok(()),
            glow::INVALID_ENUM => "GL_INVALID_ENUM",
            glow::INVALID_VALUE => "GL_INVALID_VALUE",
            glow::INVALID_OPERATION => "GL_INVALID_OPERATION",
            glow::OUT_OF_MEMORY => "GL_OUT_OF_MEMORY",
            glow::INVALID_FRAMEBUFFER_OPERATION => "GL_INVALID_FRAMEBUFFER_OPERATION",
            _ => "an error",
        };
        Err(format!("{} gives {name}", if self.is_desktop() { "OpenGL" } else { "OpenGL ES" }))
    }
}
