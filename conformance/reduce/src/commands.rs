//! `pipe` state as lines of a test file.

use std::fmt::Debug;

use tilepipe_glsl::{BlockMember, Scalar};
use tilepipe_pipe::ir::{Interpolation, Semantic, Vec4};
use tilepipe_pipe::{
    Blend, BlendEquation, BlendFactor, BlendOp, BoundState, Clear, CompareFunc, Program,
    StencilFace, StencilOp, Symbol,
};

/// A float that reads back with the same bits.
pub fn float(value: f32) -> String {
    if value.is_finite() { format!("{value:?}") } else { format!("{:#010x}", value.to_bits()) }
}

pub fn floats(values: &[f32]) -> String {
    values.iter().map(|&value| float(value)).collect::<Vec<_>>().join(" ")
}

/// GL's name for a value that is named after it: `OneMinusSrcAlpha` is `GL_ONE_MINUS_SRC_ALPHA`.
pub fn enumerant(value: impl Debug) -> String {
    let spell = |letter: char| {
        letter.is_uppercase().then_some('_').into_iter().chain([letter.to_ascii_uppercase()])
    };
    "GL".chars().chain(format!("{value:?}").chars().flat_map(spell)).collect()
}

pub fn compare(func: CompareFunc) -> String {
    match func {
        CompareFunc::LessEqual => "GL_LEQUAL".into(),
        CompareFunc::GreaterEqual => "GL_GEQUAL".into(),
        CompareFunc::NotEqual => "GL_NOTEQUAL".into(),
        other => enumerant(other),
    }
}

fn capability(name: &str, on: bool) -> String {
    format!("gl {} GL_{name}", if on { "Enable" } else { "Disable" })
}

fn color_mask(mask: u8) -> String {
    format!(
        "gl ColorMask {}",
        [0, 1, 2, 3].map(|channel| (mask >> channel & 1).to_string()).join(" ")
    )
}

fn stencil(face: &str, test: StencilFace) -> [String; 3] {
    let StencilFace { func, reference, value_mask, write_mask, fail, depth_fail, pass } = test;
    let operation = |op: StencilOp| enumerant(op).replace("EMENT", "");
    [
        format!("gl StencilFuncSeparate {face} {} {reference} {value_mask}", compare(func)),
        format!(
            "gl StencilOpSeparate {face} {}",
            [fail, depth_fail, pass].map(operation).join(" ")
        ),
        format!("gl StencilMaskSeparate {face} {write_mask}"),
    ]
}

fn blending(blend: Blend, constant: [f32; 4]) -> [String; 5] {
    let replace = BlendEquation { op: BlendOp::Add, src: BlendFactor::One, dst: BlendFactor::Zero };
    let [color, alpha] = blend.equations.unwrap_or([replace; 2]);
    let equation = |op| match op {
        BlendOp::Min | BlendOp::Max => enumerant(op),
        _ => enumerant(op).replace("GL_", "GL_FUNC_"),
    };
    [
        capability("BLEND", blend.equations.is_some()),
        format!("gl BlendEquationSeparate {} {}", equation(color.op), equation(alpha.op)),
        format!(
            "gl BlendFuncSeparate {}",
            [color.src, color.dst, alpha.src, alpha.dst].map(enumerant).join(" ")
        ),
        format!("gl BlendColor {}", floats(&constant)),
        color_mask(blend.color_mask),
    ]
}

/// Each piece of fixed-function state, always in the same order.
pub fn state(state: &BoundState) -> Vec<String> {
    let BoundState { rasterizer, depth_stencil: tests, viewport, .. } = state;
    let has_depth = state.framebuffer.depth.is_some()
        && (tests.depth_write || tests.depth_func != CompareFunc::Always);
    let faces = tests.stencil.filter(|_| state.framebuffer.stencil.is_some());
    let [front, back] = faces
        .unwrap_or([StencilFace { value_mask: 255, write_mask: 255, ..StencilFace::default() }; 2]);
    let culled = match (rasterizer.cull_front, rasterizer.cull_back) {
        (true, true) => "FRONT_AND_BACK",
        (true, false) => "FRONT",
        (false, _) => "BACK",
    };
    let offset = [rasterizer.offset_factor, rasterizer.offset_units];
    let single = [
        capability("SCISSOR_TEST", state.scissor.is_some()),
        capability("CULL_FACE", rasterizer.cull_front || rasterizer.cull_back),
        format!("gl CullFace GL_{culled}"),
        format!("gl FrontFace GL_{}", if rasterizer.front_ccw { "CCW" } else { "CW" }),
        format!("gl LineWidth {}", float(rasterizer.line_width)),
        capability("POLYGON_OFFSET_FILL", offset != [0.0; 2]),
        format!("gl PolygonOffset {}", floats(&offset)),
        format!("gl DepthRangef {}", floats(&[viewport.near, viewport.far])),
        capability("DEPTH_TEST", has_depth),
        format!(
            "gl DepthFunc {}",
            compare(if has_depth { tests.depth_func } else { CompareFunc::Less })
        ),
        format!("gl DepthMask {}", u8::from(tests.depth_write || !has_depth)),
        capability("STENCIL_TEST", faces.is_some()),
    ];
    let stencils = [stencil("GL_FRONT", front), stencil("GL_BACK", back)].into_iter().flatten();
    single.into_iter().chain(stencils).chain(blending(state.blend, state.blend_color)).collect()
}

/// The state that makes a desktop program's link connect its stages as it once did.
pub fn desktop_state(program: &Program) -> [String; 4] {
    let inputs = &program.origin.fragment.inputs;
    let is_flat = inputs.iter().any(|port| port.interpolation == Interpolation::Constant);
    let reads_facing = inputs.iter().any(|port| port.semantic == Semantic::Face);
    [
        format!("shade model {}", if is_flat { "flat" } else { "smooth" }),
        format!("{} GL_VERTEX_PROGRAM_TWO_SIDE", if reads_facing { "enable" } else { "disable" }),
        "enable GL_VERTEX_PROGRAM_POINT_SIZE".into(),
        "enable GL_POINT_SPRITE".into(),
    ]
}

/// The lines of a clear. They leave the write masks changed.
pub fn clear(clear: &Clear) -> Vec<String> {
    vec![
        format!("gl ClearColor {}", floats(&clear.color)),
        format!("gl ClearDepthf {}", float(clear.depth.unwrap_or(1.0))),
        format!("gl ClearStencil {}", clear.stencil),
        color_mask(clear.mask_of(0)),
        format!("gl DepthMask {}", u8::from(clear.depth.is_some())),
        format!("gl StencilMaskSeparate GL_FRONT {}", clear.stencil_mask),
        "gl Clear GL_COLOR_BUFFER_BIT|GL_DEPTH_BUFFER_BIT|GL_STENCIL_BUFFER_BIT".into(),
    ]
}

/// The lines that clear one colour target, whose channels hold `scalar`.
pub fn clear_target(clear: &Clear, target: usize, scalar: Scalar) -> [String; 2] {
    let suffix = match scalar {
        Scalar::Float => "fv",
        Scalar::Int | Scalar::Bool => "iv",
        Scalar::Uint => "uiv",
    };
    let color = words(scalar, &clear.color.map(f32::to_bits));
    [color_mask(clear.mask_of(target)), format!("gl ClearBuffer{suffix} GL_COLOR {target} {color}")]
}

/// Values of one type, from their bits.
pub fn words(scalar: Scalar, values: &[u32]) -> String {
    let word = |&bits: &u32| match scalar {
        Scalar::Float => float(f32::from_bits(bits)),
        Scalar::Int => bits.cast_signed().to_string(),
        Scalar::Uint => bits.to_string(),
        Scalar::Bool => u8::from(bits != 0).to_string(),
    };
    values.iter().map(word).collect::<Vec<_>>().join(" ")
}

/// The columns and rows of a numeric type.
pub fn shape(glsl_type: &str) -> [usize; 2] {
    let mut sizes = glsl_type.chars().filter_map(|letter| letter.to_digit(10));
    let first = sizes.next().unwrap_or(1);
    let columns = if glsl_type.starts_with("mat") { first } else { 1 };
    [columns, sizes.next().unwrap_or(first)].map(|size| size as usize)
}

/// How each element of a uniform is named.
pub fn elements(name: &str, array_len: Option<u32>) -> Vec<String> {
    match array_len {
        None => vec![name.to_owned()],
        Some(len) => (0..len).map(|element| format!("{name}[{element}]")).collect(),
    }
}

/// A line for each element of a uniform whose registers start at `registers`.
pub fn uniform(symbol: &Symbol, registers: &[Vec4]) -> Vec<String> {
    let (ty, [columns, rows]) = (&symbol.glsl_type, shape(&symbol.glsl_type));
    let scalar = match ty.chars().next() {
        Some('i') => Scalar::Int,
        Some('u') => Scalar::Uint,
        Some('b') => Scalar::Bool,
        _ => Scalar::Float,
    };
    let line = |(name, registers): (String, &[Vec4])| {
        let values: Vec<_> =
            registers.iter().flat_map(|register| register.iter().take(rows)).copied().collect();
        format!("uniform {ty} {name} {}", words(scalar, &values))
    };
    let names = elements(&symbol.name, symbol.array_len);
    names.into_iter().zip(registers.chunks_exact(columns)).map(line).collect()
}

/// The same for a member of a block whose buffer holds `bytes`.
pub fn member(member: &BlockMember, bytes: &[u8]) -> Vec<String> {
    let BlockMember { ty, offset, array_stride, matrix_stride, .. } = *member;
    let [across, down] = if member.row_major { [4, matrix_stride] } else { [matrix_stride, 4] };
    let line = |(name, element): (String, u32)| {
        let word = |at: u8| {
            let [column, row] = [at / ty.rows, at % ty.rows].map(u32::from);
            let start = offset + element * array_stride + column * across + row * down;
            let word = bytes.get(start as usize..).and_then(<[u8]>::first_chunk);
            word.copied().map_or(0, u32::from_le_bytes)
        };
        let values: Vec<_> = (0..ty.columns * ty.rows).map(word).collect();
        format!("uniform {ty} {name} {}", words(ty.scalar, &values))
    };
    elements(&member.name, member.array_len).into_iter().zip(0..).map(line).collect()
}
