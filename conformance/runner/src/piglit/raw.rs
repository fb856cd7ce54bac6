//! The `gl FUNCTION ARGUMENT...` command, which is ours and not piglit's, and enumerants by name.

use tilepipe_client::Gl;

use crate::outcome::Result;
use crate::value::{float, floats, integer, several, unsigned};

macro_rules! enumerants {
    ($($name:ident)*) => { &[$((stringify!($name), glow::$name)),*] };
}

const ENUMERANTS: &[(&str, u32)] = enumerants! {
    POINTS LINES LINE_LOOP LINE_STRIP TRIANGLES TRIANGLE_STRIP TRIANGLE_FAN
    BLEND CULL_FACE DEPTH_TEST DITHER POLYGON_OFFSET_FILL SAMPLE_ALPHA_TO_COVERAGE SAMPLE_COVERAGE
    SCISSOR_TEST STENCIL_TEST RASTERIZER_DISCARD
    NEVER LESS EQUAL LEQUAL GREATER NOTEQUAL GEQUAL ALWAYS
    FRONT BACK FRONT_AND_BACK CW CCW
    ZERO ONE SRC_COLOR ONE_MINUS_SRC_COLOR DST_COLOR ONE_MINUS_DST_COLOR SRC_ALPHA
    ONE_MINUS_SRC_ALPHA DST_ALPHA ONE_MINUS_DST_ALPHA CONSTANT_COLOR ONE_MINUS_CONSTANT_COLOR
    CONSTANT_ALPHA ONE_MINUS_CONSTANT_ALPHA SRC_ALPHA_SATURATE
    FUNC_ADD FUNC_SUBTRACT FUNC_REVERSE_SUBTRACT MIN MAX
    KEEP REPLACE INCR DECR INVERT INCR_WRAP DECR_WRAP
    COLOR_BUFFER_BIT DEPTH_BUFFER_BIT STENCIL_BUFFER_BIT
    QUADS TEXTURE_1D TEXTURE_RECTANGLE CLAMP_TO_BORDER TEXTURE_LOD_BIAS TEXTURE_BORDER_COLOR
    TEXTURE_2D TEXTURE_3D TEXTURE_CUBE_MAP TEXTURE_CUBE_MAP_POSITIVE_X TEXTURE_CUBE_MAP_NEGATIVE_X
    TEXTURE_CUBE_MAP_POSITIVE_Y TEXTURE_CUBE_MAP_NEGATIVE_Y TEXTURE_CUBE_MAP_POSITIVE_Z
    TEXTURE_CUBE_MAP_NEGATIVE_Z TEXTURE_2D_ARRAY
    TEXTURE_MIN_FILTER TEXTURE_MAG_FILTER TEXTURE_WRAP_S TEXTURE_WRAP_T TEXTURE_WRAP_R
    TEXTURE_COMPARE_FUNC TEXTURE_COMPARE_MODE COMPARE_REF_TO_TEXTURE NONE TEXTURE_BASE_LEVEL
    TEXTURE_MAX_LEVEL TEXTURE_MIN_LOD TEXTURE_MAX_LOD TEXTURE_MAX_ANISOTROPY TEXTURE_SWIZZLE_R
    TEXTURE_SWIZZLE_G TEXTURE_SWIZZLE_B TEXTURE_SWIZZLE_A GREEN BLUE
    NEAREST LINEAR NEAREST_MIPMAP_NEAREST LINEAR_MIPMAP_NEAREST NEAREST_MIPMAP_LINEAR
    LINEAR_MIPMAP_LINEAR REPEAT MIRRORED_REPEAT CLAMP_TO_EDGE
    ALPHA LUMINANCE LUMINANCE_ALPHA RED RG RGB RGBA BGRA DEPTH_COMPONENT DEPTH_STENCIL
    UNSIGNED_BYTE UNSIGNED_SHORT UNSIGNED_INT FLOAT UNSIGNED_SHORT_5_6_5 UNSIGNED_SHORT_4_4_4_4
    UNSIGNED_SHORT_5_5_5_1 UNSIGNED_INT_24_8
    RED_INTEGER RG_INTEGER RGB_INTEGER RGBA_INTEGER BYTE SHORT INT UNSIGNED_INT_2_10_10_10_REV
    UNSIGNED_INT_10F_11F_11F_REV UNSIGNED_INT_5_9_9_9_REV FLOAT_32_UNSIGNED_INT_24_8_REV
    R8 RG8 RGB8 RGBA8 R8_SNORM RG8_SNORM RGB8_SNORM RGBA8_SNORM SRGB8 SRGB8_ALPHA8 RGB565 RGBA4
    RGB5_A1 RGB10_A2 RGB10_A2UI R11F_G11F_B10F RGB9_E5 R16F RG16F RGB16F RGBA16F R32F RG32F RGB32F
    RGBA32F R8I RG8I RGB8I RGBA8I R16I RG16I RGB16I RGBA16I R32I RG32I RGB32I RGBA32I R8UI RG8UI
    RGB8UI RGBA8UI R16UI RG16UI RGB16UI RGBA16UI R32UI RG32UI RGB32UI RGBA32UI DEPTH_COMPONENT16
    DEPTH_COMPONENT24 DEPTH_COMPONENT32F DEPTH24_STENCIL8 DEPTH32F_STENCIL8 STENCIL_INDEX8
};

/// Those that glow lacks, or gives their desktop value.
const OTHERS: &[(&str, u32)] = &[
    ("FALSE", 0),
    ("TRUE", 1),
    ("HALF_FLOAT", glow::HALF_FLOAT_OES),
    ("DEPTH_TEXTURE_MODE", 0x884b),
    ("CLAMP", 0x2900),
    ("QUAD_STRIP", 8),
    ("POLYGON", 9),
    ("INTENSITY", 0x8049),
    ("SHADER_PIXEL_LOCAL_STORAGE", 0x8f64),
];

/// A name with `GL_` and with or without `_OES` or `_EXT`, or an integer; or several with `|`.
pub fn enumerant(word: &str) -> Result<u32> {
    word.split('|').try_fold(0, |bits, part| {
        let Some(name) = part.strip_prefix("GL_") else {
            return Ok(bits | integer(part)?.cast_unsigned());
        };
        let name = name.trim_end_matches("_OES").trim_end_matches("_EXT");
        let found = ENUMERANTS.iter().chain(OTHERS).find(|(known, _)| *known == name);
        found.map(|(_, value)| bits | value).ok_or_else(|| format!("`{part}` is not supported"))
    })
}

pub fn call(gl: &Gl, function: &str, words: &[&str]) -> Result {
    fn enums<const N: usize>(words: &[&str]) -> Result<[u32; N]> {
        several(words, enumerant)
    }
    let signed = u32::cast_signed;
    match function {
        "Enable" => enums(words).map(|[capability]| gl.enable(capability)),
        "Disable" => enums(words).map(|[capability]| gl.disable(capability)),
        "Viewport" => {
            enums(words).map(|all| all.map(signed)).map(|[x, y, w, h]| gl.viewport(x, y, w, h))
        }
        "Scissor" => {
            enums(words).map(|all| all.map(signed)).map(|[x, y, w, h]| gl.scissor(x, y, w, h))
        }
        "CullFace" => enums(words).map(|[face]| gl.cull_face(face)),
        "FrontFace" => enums(words).map(|[winding]| gl.front_face(winding)),
        "LineWidth" => floats(words).map(|[width]| gl.line_width(width)),
        "PolygonOffset" => floats(words).map(|[factor, units]| gl.polygon_offset(factor, units)),
        "DepthFunc" => enums(words).map(|[function]| gl.depth_func(function)),
        "DepthMask" => enums(words).map(|[write]| gl.depth_mask(write != 0)),
        "DepthRangef" => floats(words).map(|[near, far]| gl.depth_range_f32(near, far)),
        "StencilFuncSeparate" => enums(words).map(|[face, function, reference, mask]| {
            gl.stencil_func_separate(face, function, signed(reference), mask);
        }),
        "StencilOpSeparate" => {
            enums(words).map(|[face, a, b, c]| gl.stencil_op_separate(face, a, b, c))
        }
        "StencilMaskSeparate" => {
            enums(words).map(|[face, mask]| gl.stencil_mask_separate(face, mask))
        }
        "BlendFuncSeparate" => enums(words).map(|[a, b, c, d]| gl.blend_func_separate(a, b, c, d)),
        "BlendEquationSeparate" => enums(words).map(|[a, b]| gl.blend_equation_separate(a, b)),
        "BlendColor" => floats(words).map(|[r, g, b, a]| gl.blend_color(r, g, b, a)),
        "ColorMask" => {
            enums(words).map(|[r, g, b, a]| gl.color_mask(r != 0, g != 0, b != 0, a != 0))
        }
        "ClearColor" => floats(words).map(|[r, g, b, a]| gl.clear_color(r, g, b, a)),
        "ClearDepthf" => floats(words).map(|[depth]| gl.clear_depth_f32(depth)),
        "ClearStencil" => enums(words).map(|[value]| gl.clear_stencil(signed(value))),
        "Clear" => enums(words).map(|[buffers]| gl.clear(buffers)),
        "TexParameteri" => enums(words)
            .map(|[target, name, value]| gl.tex_parameter_i32(target, name, signed(value))),
        "TexParameterf" => {
            let ([target, name], [value]) = (enums(words)?, floats(&words[2..])?);
            gl.tex_parameter_f32(target, name, value);
            Ok(())
        }
        "TexParameterfv" => {
            let ([target, name], values) = (enums(words)?, floats(&words[2..])?);
            gl.tex_parameter_4_f32(target, name, values);
            Ok(())
        }
        "ClearBufferfv" => {
            clear_buffer(gl, glow::FLOAT, words, |word| float(word).map(f32::to_bits))
        }
        "ClearBufferiv" => clear_buffer(gl, glow::INT, words, unsigned),
        "ClearBufferuiv" => clear_buffer(gl, glow::UNSIGNED_INT, words, unsigned),
        "GenerateMipmap" => enums(words).map(|[target]| gl.generate_mipmap(target)),
        _ => Err(format!("`gl {function}` is not a supported command")),
    }
}

fn clear_buffer(gl: &Gl, ty: u32, words: &[&str], read: fn(&str) -> Result<u32>) -> Result {
    let ["GL_COLOR", index, ref color @ ..] = *words else {
        return Err("expected `GL_COLOR INDEX R G B A`".into());
    };
    gl.clear_buffer(unsigned(index)?, ty, several(color, read)?);
    Ok(())
}
