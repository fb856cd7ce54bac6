//! The correspondence between GL's enumerants and `pipe`'s.

use tilepipe_pipe::{BlendFactor, BlendOp, CompareFunc, IndexType, StencilOp, Topology};

use crate::{
    error::{Result, invalid_enum},
    gl,
};

/// A type whose values each have a GL enumerant.
pub(crate) trait GlEnum: Sized {
    fn from_gl(value: u32) -> Result<Self>;
    fn to_gl(self) -> u32;
}

macro_rules! gl_enum {
    ($type:ident, $what:literal: $($name:ident => $variant:ident),+ $(,)?) => {
        impl GlEnum for $type {
            #[inline]
            fn from_gl(value: u32) -> Result<Self> {
                match value {
                    $(gl::$name => Ok(Self::$variant),)+
                    _ => Err(invalid_enum(concat!("unknown ", $what))),
                }
            }

            fn to_gl(self) -> u32 {
                match self {
                    $(Self::$variant => gl::$name,)+
                }
            }
        }
    };
}
pub(crate) use gl_enum;

gl_enum! { CompareFunc, "comparison":
    NEVER => Never, LESS => Less, EQUAL => Equal, LEQUAL => LessEqual,
    GREATER => Greater, NOTEQUAL => NotEqual, GEQUAL => GreaterEqual, ALWAYS => Always,
}

gl_enum! { StencilOp, "stencil operation":
    KEEP => Keep, ZERO => Zero, REPLACE => Replace, INVERT => Invert,
    INCR => Increment, DECR => Decrement, INCR_WRAP => IncrementWrap, DECR_WRAP => DecrementWrap,
}

gl_enum! { BlendOp, "blend equation":
    FUNC_ADD => Add, FUNC_SUBTRACT => Subtract, FUNC_REVERSE_SUBTRACT => ReverseSubtract,
    MIN_EXT => Min, MAX_EXT => Max,
}

gl_enum! { BlendFactor, "blend factor":
    ZERO => Zero, ONE => One, SRC_ALPHA_SATURATE => SrcAlphaSaturate,
    SRC_COLOR => SrcColor, ONE_MINUS_SRC_COLOR => OneMinusSrcColor,
    SRC_ALPHA => SrcAlpha, ONE_MINUS_SRC_ALPHA => OneMinusSrcAlpha,
    DST_COLOR => DstColor, ONE_MINUS_DST_COLOR => OneMinusDstColor,
    DST_ALPHA => DstAlpha, ONE_MINUS_DST_ALPHA => OneMinusDstAlpha,
    CONSTANT_COLOR => ConstantColor, ONE_MINUS_CONSTANT_COLOR => OneMinusConstantColor,
    CONSTANT_ALPHA => ConstantAlpha, ONE_MINUS_CONSTANT_ALPHA => OneMinusConstantAlpha,
}

gl_enum! { Topology, "primitive mode":
    POINTS => Points, LINES => Lines, LINE_STRIP => LineStrip, LINE_LOOP => LineLoop,
    TRIANGLES => Triangles, TRIANGLE_STRIP => TriangleStrip, TRIANGLE_FAN => TriangleFan,
}

gl_enum! { IndexType, "index type":
    UNSIGNED_BYTE => U8, UNSIGNED_SHORT => U16, UNSIGNED_INT => U32,
}
