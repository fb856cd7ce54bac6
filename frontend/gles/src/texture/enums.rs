//! The correspondence between GL's enumerants and `pipe`'s, for textures.

use tilepipe_pipe::{Filter, TextureKind, Wrap};

use crate::{
    error::{Result, invalid_enum},
    gl,
    state::{GlEnum, gl_enum},
};

gl_enum! { TextureKind, "texture target":
    TEXTURE_2D => D2, TEXTURE_3D_OES => D3, TEXTURE_CUBE_MAP => Cube, TEXTURE_2D_ARRAY => D2Array,
}

gl_enum! { Wrap, "wrap mode":
    REPEAT => Repeat, CLAMP_TO_EDGE => ClampToEdge, MIRRORED_REPEAT => MirroredRepeat,
}

gl_enum! { Filter, "filter":
    NEAREST => Nearest, LINEAR => Linear,
}
