//! The capture's own numbers for every record, call, field and value.
//!
//! A number keeps its meaning for good. A field or variant that `pipe` gains fails to compile here
//! until it has the next free one. A field also needs the value that earlier files stand for, as in
//! `6 instances = 1`. No stored file changes, and nor does the version.

use std::io;

use tilepipe_pipe::ir::{Shader, TokenError, ValidShader};
use tilepipe_pipe::*;

use super::encoding::{Input, Stored, enums, put_fields, structs, take_fields, undecodable};
use super::{Data, Record};
use crate::{Call, DrawCall, IndexSource};

enums! {
    Record<'a> {
        0 Start(frame), 1 Blob(length), 2 Program(id, data), 3 Call(call), 4 Change(earlier),
        5 Warmup(frames),
    }
    Data<'a> { 0 Inline(bytes), 1 Blob(number) }
    Call<Data<'a>> {
        0 CreateBuffer { 1 id, 2 size },
        1 WriteBuffer { 1 id, 2 offset, 3 data },
        2 DestroyBuffer(id),
        3 CreateTexture { 1 id, 2 desc },
        4 WriteTexture { 1 image, 2 rect, 3 data },
        5 ReadTexture { 1 image, 2 rect, 3 bytes },
        6 CopyTexture { 1 dst, 2 origin, 3 src, 4 rect },
        7 GenerateMipmap(id),
        8 Invalidate(image),
        9 DestroyTexture(id),
        10 CreateProgram { 1 id, 2 program },
        11 DestroyProgram(id),
        12 Bind(binding),
        13 SetConstants(data),
        14 Clear(clear),
        15 Draw(draw),
        16 Flush,
        17 Finish,
        18 EndFrame(picture),
        19 ReadBuffer(range),
        20 CopyBuffer { 1 dst, 2 offset, 3 src },
        21 BeginQuery { 1 id, 2 kind, 3 start },
        22 EndQuery(id),
        23 ReadQuery(id),
        24 DestroyQuery(id),
        25 Blit(blit),
        26 StreamOut { 1 draw, 2 targets },
    }
    Binding {
        0 Framebuffer(framebuffer),
        1 Program(id),
        2 Viewport(viewport),
        3 Scissor(rect),
        4 Rasterizer(rasterizer),
        5 DepthStencil(depth_stencil),
        6 Blend(blend),
        7 BlendColor(color),
        8 Attribute(slot, attribute),
        9 Sampler(slot, view),
        10 UniformBuffer(slot, range),
    }
    Attribute { 0 Constant(bits), 1 Array { 1 buffer, 2 offset, 3 stride, 4 format, 5 divisor = 0 } }
    IndexSource<Data<'a>> { 0 From(first), 1 Buffer(index_type, id, offset), 2 User(index_type, data) }
    Place { 0 Attribute(location), 1 Constant(register), 2 Sampler(register), 3 UniformBuffer(slot) }
    TextureKind { 0 D2, 1 D3, 2 Cube, 3 D2Array }
    Topology {
        0 Points, 1 Lines, 2 LineStrip, 3 LineLoop, 4 Triangles, 5 TriangleStrip, 6 TriangleFan,
    }
    IndexType { 0 U8, 1 U16, 2 U32 }
    ComponentType {
        0 I8, 1 U8, 2 I16, 3 U16, 4 Fixed, 5 F16, 6 F32, 7 I32, 8 U32, 9 PackedI10, 10 PackedU10,
    }
    CompareFunc {
        0 Never, 1 Less, 2 Equal, 3 LessEqual, 4 Greater, 5 NotEqual, 6 GreaterEqual, 7 Always,
    }
    StencilOp {
        0 Keep, 1 Zero, 2 Replace, 3 Increment, 4 Decrement, 5 Invert, 6 IncrementWrap,
        7 DecrementWrap,
    }
    BlendFactor {
        0 Zero, 1 One, 2 SrcColor, 3 OneMinusSrcColor, 4 SrcAlpha, 5 OneMinusSrcAlpha, 6 DstColor,
        7 OneMinusDstColor, 8 DstAlpha, 9 OneMinusDstAlpha, 10 ConstantColor,
        11 OneMinusConstantColor, 12 ConstantAlpha, 13 OneMinusConstantAlpha, 14 SrcAlphaSaturate,
    }
    BlendOp { 0 Add, 1 Subtract, 2 ReverseSubtract, 3 Min, 4 Max }
    Wrap { 0 Repeat, 1 ClampToEdge, 2 MirroredRepeat, 3 ClampToBorder, 4 Clamp }
    Filter { 0 Nearest, 1 Linear }
    Channel { 0 Red, 1 Green, 2 Blue, 3 Alpha, 4 Zero, 5 One }
    QueryKind { 0 Primitives, 1 SamplesPassed, 2 Timestamp }
    Aspect { 0 Color, 1 Depth, 2 Stencil, 3 DepthStencil }
}

structs! {
    DrawCall<Data<'a>> {
        1 topology, 2 count, 3 indices, 4 user_vertices, 5 first_user_vertex, 6 instances = 1,
        7 restart = false,
    }
    StreamTarget { 1 buffer, 2 offset, 3 words }
    Blit { 1 src, 2 from, 3 dst, 4 to, 5 bounds, 6 filter, 7 aspect }
    Clear { 1 color, 2 color_mask, 3 depth, 4 stencil, 5 stencil_mask, 6 skipped_targets = 0 }
    BufferRange { 1 buffer, 2 offset, 3 size }
    TextureDesc { 1 kind, 2 format, 3 width, 4 height, 5 layers, 6 levels, 7 samples }
    Image { 1 texture, 2 level, 3 layer }
    Rect { 1 x, 2 y, 3 width, 4 height }
    Program { 1 vertex, 2 fragment, 3 origin }
    Origin { 1 vertex_source, 2 fragment_source, 3 vertex, 4 fragment, 5 symbols }
    Symbol { 1 name, 2 glsl_type, 3 array_len, 4 place }
    Framebuffer { 1 colors, 2 depth, 3 stencil, 4 width, 5 height }
    Viewport { 1 x, 2 y, 3 width, 4 height, 5 near, 6 far }
    Rasterizer {
        1 front_ccw, 2 cull_front, 3 cull_back, 4 offset_factor, 5 offset_units, 6 line_width,
        7 sample_mask, 8 alpha_to_coverage,
    }
    DepthStencil { 1 depth_func, 2 depth_write, 3 stencil }
    StencilFace { 1 func, 2 reference, 3 value_mask, 4 write_mask, 5 fail, 6 depth_fail, 7 pass }
    Blend { 1 equations, 2 color_mask }
    BlendEquation { 1 op, 2 src, 3 dst }
    VertexFormat { 1 component, 2 count, 3 normalized, 4 integer = false }
    SamplerView { 1 texture, 2 swizzle, 3 sampler, 4 levels = SamplerView::ALL_LEVELS }
    Sampler {
        1 wrap, 2 min, 3 mag, 4 mip, 5 compare, 6 lod_range = Sampler::ANY_LOD,
        7 max_anisotropy = 1, 8 seamless = false, 9 switches_at_zero = false, 10 lod_bias = 0,
        11 border = [0; 4], 12 adds_srgb_curve = false,
    }
}

macro_rules! ids {
    ($($type:ty),*) => {$(
        impl<'a> Stored<'a> for $type {
            fn put(&self, out: &mut Vec<u8>) {
                self.0.put(out);
            }

            fn take(input: &mut Input<'a>) -> io::Result<Self> {
                input.take().map(Self)
            }
        }
    )*};
}

ids!(BufferId, TextureId, ProgramId, QueryId);

/// By name, so that a new format is only a row of its table.
impl<'a> Stored<'a> for Format {
    fn put(&self, out: &mut Vec<u8>) {
        self.name().put(out);
    }

    fn take(input: &mut Input<'a>) -> io::Result<Self> {
        use Format::*;
        const BY_NUMBER: [Format; 13] = [
            Rgba8, Rgbx8, Rgb565, Rgba4444, Rgba5551, R8, Rg8, Rgba16f, Rgba32f, Z16, Z24x8, Z24S8,
            S8,
        ];
        if !input.is_numbered() {
            return BY_NUMBER.get(input.take::<usize>()?).copied().ok_or_else(undecodable);
        }
        let name: &str = input.take()?;
        let known = Self::ALL.iter().find(|format| format.name() == name);
        known.copied().ok_or_else(|| input.unknown(format!("the format {name:?}")))
    }
}

/// As its tokens.
impl<'a> Stored<'a> for ValidShader {
    fn put(&self, out: &mut Vec<u8>) {
        self.to_tokens().put(out);
    }

    fn take(input: &mut Input<'a>) -> io::Result<Self> {
        let shader =
            Shader::from_tokens(&input.take::<Vec<u32>>()?).map_err(|error| match error {
                TokenError::Version(version) => {
                    input.unknown(format!("TGSI tokens of version {version}"))
                }
                _ => undecodable(),
            })?;
        shader.validate().map_err(|_| undecodable())
    }
}
