//! An OpenGL ES context on the `sim` device, behind a safe interface.
//!
//! Every call is sound for the same reason: [`run`] keeps the context current while a [`Gl`]
//! lives, and the driver gets only whole slices and offsets into its own buffers.
#![allow(unsafe_code, reason = "calls into OpenGL ES")]

use std::sync::{Arc, mpsc};

use glow::{HasContext, PixelPackData, PixelUnpackData};
use tilepipe_gles::{Device, DeviceOptions, Offscreen, SurfaceFormat};
use tilepipe_gpu::stats::Frame;
use tilepipe_sim::{Options, Screen};

/// Passes a position on, and makes `at` run from 0 to 1 across the viewport.
pub const VERTEX: &str = "attribute vec4 position; varying vec4 at;
    void main() { gl_Position = position; gl_PointSize = 1.0; at = position * 0.5 + 0.5; }";

/// What a program left.
pub struct Outcome {
    /// The statistics of each frame that it swapped.
    pub frames: Vec<Frame>,
    /// The last of them, as RGBA.
    pub pixels: Vec<u8>,
}

/// Runs a program on a surface of this size.
///
/// # Panics
///
/// If the description is not valid, or the program makes a GL error.
pub fn run(mut options: Options, [width, height]: [u32; 2], program: impl FnOnce(&Gl)) -> Outcome {
    let (sender, frames) = mpsc::channel();
    let observer = move |frame| sender.send(frame).expect("the receiver outlives the device");

    options.observer = Some(Arc::new(observer));
    let screen = Screen::new(options);
    let device = Device::new(&screen, DeviceOptions::default()).expect("a valid description");
    let surface = Offscreen::new(&device, width, height, SurfaceFormat::default());
    let surface = surface.expect("the surface is small");
    // SAFETY: `surface` keeps its context current on this thread, and `Gl` owns it.
    let context = unsafe { glow::Context::from_loader_function(tilepipe_gles::get_proc_address) };
    let gl = Gl { context, surface };
    program(&gl);
    let frames = frames.try_iter().collect();
    let mut pixels = vec![0; width as usize * height as usize * 4];
    let (size, data) = ([width as i32, height as i32], PixelPackData::Slice(Some(&mut pixels)));
    // SAFETY: see the module's documentation; `pixels` holds the whole surface.
    let error = unsafe {
        gl.context.read_pixels(0, 0, size[0], size[1], glow::RGBA, glow::UNSIGNED_BYTE, data);
        gl.context.get_error()
    };
    assert_eq!(error, glow::NO_ERROR);
    device.shutdown();
    Outcome { frames, pixels }
}

/// The calls that the benchmarks make. Enumerants are `glow`'s.
pub struct Gl {
    context: glow::Context,
    surface: Offscreen,
}

/// Declares methods that are nothing but GL calls.
macro_rules! calls {
    ($($(#[$doc:meta])* fn $name:ident($gl:ident $(, $argument:ident: $type:ty)*) $body:block)*) => {
        impl Gl {$(
            $(#[$doc])*
            pub fn $name(&self $(, $argument: $type)*) {
                let $gl = &self.context;
                // SAFETY: see the module's documentation.
                unsafe { $body }
            }
        )*}
    };
}

calls! {
    /// Links and binds a program. Its vertex shader has the attribute `position`.
    fn program(gl, vertex: &str, fragment: &str) {
        let program = gl.create_program().expect("a name is free");
        let directive = fragment.lines().next().filter(|line| line.starts_with('#'));
        let (directive, code) = fragment.split_at(directive.map_or(0, str::len));
        let fragment = format!("{directive}\nprecision highp float;\n{code}");
        for (stage, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, &fragment)] {
            let shader = gl.create_shader(stage).expect("a name is free");
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            assert!(gl.get_shader_compile_status(shader), "{}", gl.get_shader_info_log(shader));
            gl.attach_shader(program, shader);
        }
        gl.bind_attrib_location(program, 0, "position");
        gl.link_program(program);
        assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        gl.use_program(Some(program));
    }

    /// Sets a `vec4` of the bound program.
    fn uniform(gl, name: &str, value: [f32; 4]) {
        let program = gl.get_parameter_program(glow::CURRENT_PROGRAM).expect("a program is bound");
        gl.uniform_4_f32_slice(gl.get_uniform_location(program, name).as_ref(), &value);
    }

    /// Uploads positions, of which a draw reads every `step`th.
    fn vertices(gl, positions: &[[f32; 4]], step: usize) {
        gl.bind_buffer(glow::ARRAY_BUFFER, gl.create_buffer().ok());
        let bytes = bytemuck::cast_slice(positions);
        gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STATIC_DRAW);
        gl.vertex_attrib_pointer_f32(0, 4, glow::FLOAT, false, 16 * step as i32, 0);
        gl.enable_vertex_attrib_array(0);
    }

    /// Draws the first so many vertices.
    fn draw(gl, mode: u32, count: usize) {
        gl.draw_arrays(mode, 0, count as i32);
    }

    /// Uploads indices, and draws their triangles.
    fn draw_indexed(gl, indices: &[u8]) {
        gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, gl.create_buffer().ok());
        gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, indices, glow::STATIC_DRAW);
        gl.draw_elements(glow::TRIANGLES, indices.len() as i32, glow::UNSIGNED_BYTE, 0);
    }

    /// Binds a new square texture with this minification filter, and mipmaps if that takes them.
    fn texture(gl, side: u32, filter: u32, texel: &dyn Fn(u32, u32) -> [u8; 4]) {
        use glow::{RGBA, TEXTURE_2D, UNSIGNED_BYTE};
        let bytes: Vec<u8> = (0..side * side).flat_map(|at| texel(at % side, at / side)).collect();
        let (side, data) = (side as i32, PixelUnpackData::Slice(Some(&bytes)));
        gl.bind_texture(TEXTURE_2D, gl.create_texture().ok());
        gl.tex_image_2d(TEXTURE_2D, 0, RGBA as i32, side, side, 0, RGBA, UNSIGNED_BYTE, data);
        let within_level = if filter == glow::NEAREST { glow::NEAREST } else { glow::LINEAR };
        gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, filter as i32);
        gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MAG_FILTER, within_level as i32);
        if filter != within_level {
            gl.generate_mipmap(TEXTURE_2D);
        }
    }

    /// Runs `draw` with the bound texture as the only target.
    fn into_texture(gl, draw: &dyn Fn()) {
        use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, TEXTURE_2D};
        let texture = gl.get_parameter_texture(glow::TEXTURE_BINDING_2D);
        gl.bind_framebuffer(FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0);
        draw();
        gl.bind_framebuffer(FRAMEBUFFER, None);
    }

    /// Clears colour, depth and stencil.
    fn clear(gl) {
        gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT);
    }

    /// Switches a capability on or off. Blending is by the source's alpha.
    fn set(gl, capability: u32, on: bool) {
        gl.blend_func(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA);
        if on { gl.enable(capability) } else { gl.disable(capability) }
    }

    /// Says whether colour is written.
    fn write_color(gl, on: bool) {
        gl.color_mask(on, on, on, on);
    }

    /// Draws into the surface's bottom left corner alone.
    fn viewport(gl, width: u32, height: u32) {
        gl.viewport(0, 0, width as i32, height as i32);
    }
}

impl Gl {
    /// Covers the viewport with one triangle, at this depth in clip space.
    pub fn cover(&self, depth: f32) {
        self.vertices(
            &[[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|[x, y]| [x, y, depth, 1.0]),
            1,
        );
        self.draw(glow::TRIANGLES, 3);
    }

    /// Ends the frame.
    pub fn swap(&self) {
        self.surface.swap();
    }
}
