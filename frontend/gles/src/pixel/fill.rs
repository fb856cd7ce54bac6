//! Rectangles that the state tracker's own shaders draw, past the application's fragment state.

use std::sync::Arc;

use tilepipe_pipe::{
    Attribute, Binding, Blend, DepthStencil, Draw, Framebuffer, Rasterizer, Rect, Topology,
    VertexFormat, Viewport,
};

use super::quad::{corners, plain_view};
use crate::{Context, device::Driver, error::Result, program::Executable, resource::Surface};

const VERTEX: &str = "#version 100
attribute vec4 position;
void main() { gl_Position = position; }
";

/// What every fragment shader starts with.
const PRELUDE: &str = "precision highp float;
uniform highp sampler2D image;
uniform vec4 mapping; // From window coordinates to the image's.
uniform vec4 factors;
vec4 texel() { return texture2D(image, gl_FragCoord.xy * mapping.xy + mapping.zw); }
";

#[derive(Clone, Copy)]
pub(super) enum Shader {
    Depth,
    /// Keeps the fragments whose byte has the bit whose value is the first factor.
    StencilBit,
    /// The image times the first factor, plus the target times the second, plus the third.
    Accumulate,
    /// The image times the first factor, in both of a window's buffers.
    Return,
}

impl Shader {
    fn source(self) -> String {
        let (extension, body) = match self {
            Self::Depth => (
                "#extension GL_EXT_frag_depth : require\n",
                "// Writes depths.
void main() { gl_FragDepthEXT = texel().r; }",
            ),
            Self::StencilBit => (
                "",
                "// Sets one bit of stencil.
void main() {
    if (mod((texel().r * 255.0 + 0.5) / factors.x, 2.0) < 1.0) discard;
}",
            ),
            Self::Accumulate => (
                "#extension GL_EXT_shader_framebuffer_fetch : require\n",
                "// Updates the accumulation buffer.
highp vec4 gl_LastFragData[gl_MaxDrawBuffers];
void main() { gl_FragColor = texel() * factors.x + gl_LastFragData[0] * factors.y + factors.z; }",
            ),
            Self::Return => (
                "#extension GL_EXT_draw_buffers : require\n",
                "// Returns the accumulation buffer.
void main() { gl_FragData[0] = gl_FragData[1] = texel() * factors.x; }",
            ),
        };
        format!("#version 100\n{extension}{PRELUDE}\n{body}\n")
    }
}

/// By [`Shader`]. Each is linked when it is first needed.
#[derive(Default)]
pub(super) struct FillPrograms([Option<Arc<Executable>>; 4]);

/// One draw, into the bound framebuffer and within the bound scissor.
#[derive(Clone, Copy)]
pub(super) struct Fill<'a> {
    pub program: &'a Executable,
    pub window: Rect,
    pub image: Option<&'a Surface>,
    pub mapping: [f32; 4],
    pub factors: [f32; 4],
    pub depth_stencil: DepthStencil,
    pub color_mask: u8,
}

impl Context {
    /// Must be called before the device is locked.
    pub(super) fn fill_program(&mut self, shader: Shader) -> Result<Arc<Executable>> {
        if let Some(program) = &self.pixel_path.programs.0[shader as usize] {
            return Ok(program.clone());
        }
        let program = Arc::new(self.own_program(VERTEX, &shader.source())?);
        Ok(self.pixel_path.programs.0[shader as usize].insert(program).clone())
    }
}

impl Driver {
    pub(super) fn fill(&mut self, fill: &Fill<'_>) {
        let Fill { program, window, color_mask, .. } = *fill;
        let Framebuffer { width, height, .. } = self.framebuffer();
        let format = VertexFormat::floats(4);
        let position = Attribute::Array { buffer: None, offset: 0, stride: 16, format, divisor: 0 };
        self.bind(Binding::Program(program.id));
        self.bind(Binding::Viewport(Viewport { x: 0, y: 0, width, height, near: 0.0, far: 1.0 }));
        self.bind(Binding::Rasterizer(Rasterizer::default()));
        self.bind(Binding::DepthStencil(fill.depth_stencil));
        self.bind(Binding::Blend(Blend { equations: None, color_mask }));
        for (location, _) in program.input_slots() {
            self.bind(Binding::Attribute(location, position));
        }
        if let Some(slot) = program.register("image") {
            self.bind(Binding::Sampler(slot as u8, fill.image.map(plain_view)));
        }
        let constants = &mut program.values.lock().constants;
        for (name, value) in [("mapping", fill.mapping), ("factors", fill.factors)] {
            if let Some(register) = program.register(name) {
                constants[register] = value.map(f32::to_bits);
            }
        }
        self.pipe.set_constants(constants);
        self.constants_of = Some(program.id);
        self.stop_counting();
        let vertices = corners(window, Rect { x: 0, y: 0, width, height });
        let user_vertices = bytemuck::bytes_of(&vertices);
        self.draw(&Draw { user_vertices, ..Draw::new(Topology::TriangleStrip, 4) });
        self.distrust_bindings();
    }
}
