//! Calls that between them hold every value of every enumeration, with no two fields alike. They
//! are stored and read, and never played.

use std::sync::Arc;

use tilepipe_capture::{Call, DrawCall, IndexSource};
use tilepipe_pipe::*;

use crate::script;

const fn image(seed: u8) -> Image {
    Image { texture: TextureId(300 + seed as u32), level: seed, layer: 7 + seed as u32 }
}

const RECT: Rect = Rect { x: 1, y: 200, width: 3000, height: 4 };

fn textures() -> Vec<Call> {
    use Format::*;
    let formats = [
        Rgba8, Rgbx8, Rgb565, Rgba4444, Rgba5551, R8, Rg8, Rgba16f, Rgba32f, Z16, Z24x8, Z24S8, S8,
    ];
    let kinds = [TextureKind::D2, TextureKind::D3, TextureKind::Cube].into_iter().cycle();
    let create = |(format, kind)| {
        let desc =
            TextureDesc { kind, format, width: 500, height: 9, layers: 6, levels: 3, samples: 4 };
        Call::CreateTexture { id: TextureId(70_000), desc }
    };
    formats.into_iter().zip(kinds).map(create).collect()
}

fn depth_stencils() -> Vec<Binding> {
    use {CompareFunc::*, StencilOp::*};
    let funcs = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
    let ops = [Keep, Zero, Replace, Increment, Decrement, Invert, IncrementWrap, DecrementWrap];
    let face = |at: usize| StencilFace {
        func: funcs[at % 8],
        reference: 200 + at as u8,
        value_mask: 0x0f,
        write_mask: 0xf3,
        fail: ops[at % 8],
        depth_fail: ops[(at + 1) % 8],
        pass: ops[(at + 2) % 8],
    };
    let state = |at: usize| DepthStencil {
        depth_func: funcs[at],
        depth_write: at > 3,
        stencil: Some([face(at + 1), face(at + 2)]),
    };
    (0..8).map(state).chain([DepthStencil::default()]).map(Binding::DepthStencil).collect()
}

fn blends() -> Vec<Binding> {
    use {BlendFactor::*, BlendOp::*};
    let factors = [
        Zero,
        One,
        SrcColor,
        OneMinusSrcColor,
        SrcAlpha,
        OneMinusSrcAlpha,
        DstColor,
        OneMinusDstColor,
        DstAlpha,
        OneMinusDstAlpha,
        ConstantColor,
        OneMinusConstantColor,
        ConstantAlpha,
        OneMinusConstantAlpha,
        SrcAlphaSaturate,
    ];
    let ops = [Add, Subtract, ReverseSubtract, Min, Max];
    let equation = |at: usize| BlendEquation {
        op: ops[at % 5],
        src: factors[at % 15],
        dst: factors[(at + 1) % 15],
    };
    let state = |at: usize| Blend {
        equations: Some([equation(at), equation(at + 3)]),
        color_mask: at as u8,
    };
    (0..15).map(state).chain([Blend::default()]).map(Binding::Blend).collect()
}

fn attributes() -> Vec<Binding> {
    use ComponentType::*;
    let array = |(slot, component): (u8, _)| {
        let format =
            VertexFormat { component, count: 1 + slot % 4, normalized: slot > 2, integer: false };
        let buffer = (slot != 1).then_some(BufferId(129));
        Binding::Attribute(
            slot,
            Attribute::Array { buffer, offset: 1000, stride: 12, format, divisor: 0 },
        )
    };
    let constant = Binding::Attribute(15, Attribute::Constant([1, u32::MAX, 3, 400]));
    (0..).zip([I8, U8, I16, U16, Fixed, F16, F32]).map(array).chain([constant]).collect()
}

fn samplers() -> Vec<Binding> {
    use {Channel::*, Filter::*, Wrap::*};
    let wrap = [Repeat, ClampToEdge, MirroredRepeat];
    let views = [
        (
            [Alpha, Blue, Green, Red],
            Sampler { wrap, min: Linear, mag: Nearest, mip: Some(Nearest), ..Sampler::default() },
        ),
        (
            [Zero, One, Red, Red],
            Sampler {
                wrap,
                min: Nearest,
                mag: Linear,
                mip: None,
                compare: Some(CompareFunc::Less),
                ..Sampler::default()
            },
        ),
    ];
    let bind = |(swizzle, sampler)| {
        Binding::Sampler(
            31,
            Some(SamplerView { swizzle, ..SamplerView::new(TextureId(5), sampler) }),
        )
    };
    views.into_iter().map(bind).chain([Binding::Sampler(2, None)]).collect()
}

fn other_bindings() -> Vec<Binding> {
    let rasterizer = |at: usize| Rasterizer {
        front_ccw: at == 0,
        cull_front: at == 1,
        cull_back: at == 2,
        offset_factor: -1.5,
        offset_units: 2.25,
        line_width: 3.0,
        sample_mask: 5,
        alpha_to_coverage: at == 3,
    };
    let colors = [Some(image(1)), None, Some(image(2)), Some(image(3))];
    let (depth, stencil) = (Some(image(4)), Some(image(5)));
    let others = [
        Binding::Framebuffer(Framebuffer { colors, depth, stencil, width: 640, height: 480 }),
        Binding::Program(ProgramId(999)),
        Binding::Viewport(Viewport {
            x: -70,
            y: 80,
            width: 900,
            height: 10,
            near: 0.25,
            far: 0.75,
        }),
        Binding::Scissor(Some(RECT)),
        Binding::Scissor(None),
        Binding::BlendColor([0.5, -0.0, f32::INFINITY, 1e-40]),
    ];
    (0..4).map(rasterizer).map(Binding::Rasterizer).chain(others).collect()
}

fn draws() -> Vec<Call> {
    use Topology::*;
    let indices = [
        IndexSource::From(77),
        IndexSource::Buffer(IndexType::U32, BufferId(8), 444),
        IndexSource::User(IndexType::U16, script::noise(1, 260)),
        IndexSource::User(IndexType::U8, script::noise(2, 5)),
    ];
    let draw = |(topology, indices)| {
        let user_vertices = script::noise(3, 9);
        let plain = DrawCall::new(topology, 130);
        Call::Draw(DrawCall { indices, user_vertices, first_user_vertex: 6, ..plain })
    };
    let topologies = [Points, Lines, LineStrip, LineLoop, Triangles, TriangleStrip, TriangleFan];
    topologies.into_iter().zip(indices.into_iter().cycle()).map(draw).collect()
}

fn program() -> Program {
    let program = script::program();
    let symbol = |place| Symbol {
        name: "a[1].b".into(),
        glsl_type: "mat3".into(),
        array_len: Some(200),
        place,
    };
    let symbols = [Place::Attribute(3), Place::Constant(500), Place::Sampler(4)].map(symbol).into();
    Program { origin: Arc::new(Origin { symbols, ..(*program.origin).clone() }), ..program }
}

/// All that versions 1 and 2 could hold, but for what `script::frames` has.
pub fn of_version_2() -> Vec<Call> {
    let clear = Clear {
        color: [0.1, 0.2, 0.3, 0.4],
        color_mask: 9,
        depth: Some(0.5),
        stencil: 130,
        stencil_mask: 7,
        skipped_targets: 0,
    };
    let others = vec![
        Call::CreateBuffer { id: BufferId(u32::MAX), size: 5 << 30 },
        Call::WriteBuffer { id: BufferId(3), offset: 1 << 32, data: script::noise(4, 3) },
        Call::WriteTexture { image: image(6), rect: RECT, data: script::noise(5, 0) },
        Call::ReadTexture { image: image(7), rect: RECT, bytes: 48_000 },
        Call::CopyTexture { dst: image(8), origin: [11, 1200], src: image(9), rect: RECT },
        Call::CreateProgram { id: ProgramId(140), program: program() },
        Call::Clear(clear),
        Call::EndFrame(Some(image(10))),
    ];
    let bindings = [depth_stencils(), blends(), attributes(), samplers(), other_bindings()];
    let binds = bindings.concat().into_iter().map(Call::Bind).collect();
    [textures(), binds, draws(), others].concat()
}

/// What version 3 had at first, beyond that.
pub fn of_version_3() -> Vec<Call> {
    use Format::*;
    let range = BufferRange { buffer: BufferId(4), offset: 500, size: 60 };
    let others = [
        Call::ReadBuffer(range),
        Call::Bind(Binding::UniformBuffer(30, Some(range))),
        Call::CopyBuffer { dst: BufferId(7), offset: 800, src: range },
        Call::BeginQuery { id: QueryId(1), kind: QueryKind::Primitives, start: 1 << 40 },
        Call::BeginQuery { id: QueryId(2), kind: QueryKind::SamplesPassed, start: 0 },
        Call::EndQuery(QueryId(3)),
        Call::ReadQuery(QueryId(4)),
        Call::DestroyQuery(QueryId(5)),
    ];
    let formats = [Rgba8Srgb, Rgba8Snorm, Rgba8ui, Rg16i, Rgb10A2, Rg11fB10f, R16f, Z32fS8, Etc1];
    formats.map(texture_of).into_iter().chain(others).collect()
}

/// What OpenGL ES 3.0 added to version 3.
pub fn of_es3() -> Vec<Call> {
    use ComponentType::*;
    let array = |(divisor, component)| {
        let format = VertexFormat { component, count: 4, normalized: false, integer: divisor < 2 };
        Binding::Attribute(
            3,
            Attribute::Array { buffer: None, offset: 5, stride: 6, format, divisor },
        )
    };
    let view = |seamless: bool| {
        let (lod_range, switches_at_zero) = ([-300, 700], !seamless);
        let sampler = Sampler {
            lod_range,
            max_anisotropy: 9,
            seamless,
            switches_at_zero,
            ..Sampler::default()
        };
        let view = SamplerView { levels: [2, 5], ..SamplerView::new(TextureId(1), sampler) };
        Binding::Sampler(4, Some(view))
    };
    let blit = |aspect| {
        let (from, to) = ([[-1, 2], [300, -4]], [[5, i32::MIN], [i32::MAX, 8]]);
        Call::Blit(Blit {
            src: image(1),
            from,
            dst: image(2),
            to,
            bounds: RECT,
            aspect,
            ..script::BLIT
        })
    };
    let draw = DrawCall { instances: 70_000, ..DrawCall::new(Topology::Lines, 4) };
    let target = |n| StreamTarget { buffer: BufferId(n), offset: 400 * n as usize, words: n + 20 };
    let desc = TextureDesc::flat(Format::Astc12x10Srgb, 30, 40);
    let desc = TextureDesc { kind: TextureKind::D2Array, layers: 50, ..desc };
    let (name, glsl_type) = ("Lights".into(), String::new());
    let symbols = vec![Symbol { name, glsl_type, array_len: None, place: Place::UniformBuffer(7) }];
    let origin = Arc::new(Origin { symbols, ..(*program().origin).clone() });
    let others = [
        Call::Draw(DrawCall { restart: true, instances: 0, ..draw.clone() }),
        Call::StreamOut { draw, targets: vec![target(1), target(2)] },
        Call::Clear(Clear { skipped_targets: 5, ..Clear::default() }),
        Call::BeginQuery { id: QueryId(6), kind: QueryKind::Timestamp, start: 0 },
        Call::CreateTexture { id: TextureId(3), desc },
        Call::CreateProgram { id: ProgramId(2), program: Program { origin, ..program() } },
    ];
    let bindings = (0..).zip([I32, U32, PackedI10, PackedU10]).map(array);
    let binds = bindings.chain([true, false].map(view)).map(Call::Bind);
    let aspects = [Aspect::Color, Aspect::Depth, Aspect::Stencil, Aspect::DepthStencil];
    binds.chain(aspects.map(blit)).chain(others).collect()
}

/// What OpenGL 2.1 added to version 3.
pub fn of_gl2() -> Vec<Call> {
    let sampler = Sampler {
        wrap: [Wrap::Clamp, Wrap::ClampToBorder, Wrap::Repeat],
        lod_bias: -300,
        adds_srgb_curve: true,
        border: [1, 0, u32::MAX, 0.5f32.to_bits()],
        ..Sampler::default()
    };
    vec![Call::Bind(Binding::Sampler(4, Some(SamplerView::new(TextureId(1), sampler))))]
}

pub fn texture_of(format: Format) -> Call {
    Call::CreateTexture { id: TextureId(0), desc: TextureDesc::flat(format, 1, 2) }
}
