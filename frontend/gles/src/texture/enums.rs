//! The correspondence between GL's enumerants and `pipe`'s, for textures.

use tilepipe_pipe::{Channel, Filter, TextureKind, Wrap};

use crate::{
    error::{Result, invalid_enum},
    gl,
    state::{GlEnum, gl_enum},
};

gl_enum! { TextureKind, "texture target":
    TEXTURE_2D => D2, TEXTURE_3D => D3, TEXTURE_CUBE_MAP => Cube, TEXTURE_2D_ARRAY => D2Array,
}

gl_enum! { Wrap, "wrap mode":
    REPEAT => Repeat, CLAMP_TO_EDGE => ClampToEdge, MIRRORED_REPEAT => MirroredRepeat,
    CLAMP_TO_BORDER => ClampToBorder, CLAMP => Clamp,
}

gl_enum! { Filter, "filter":
    NEAREST => Nearest, LINEAR => Linear,
}

gl_enum! { Channel, "swizzle":
    RED => Red, GREEN => Green, BLUE => Blue, ALPHA => Alpha, ZERO => Zero, ONE => One,
}
