//! The targets that textures are bound to, and those that name their images.

use tilepipe_pipe::TextureKind;

use crate::{
    Context,
    error::{BAD_TARGET, Result, invalid_enum},
    gl,
    state::{GlEnum, gl_enum},
};

/// What a texture was first bound to. Of those that are enabled on a unit, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum TexTarget {
    D1,
    D2,
    Rectangle,
    D3,
    Cube,
    D2Array,
}

gl_enum! { TexTarget, "texture target":
    TEXTURE_1D => D1, TEXTURE_2D => D2, TEXTURE_RECTANGLE_ARB => Rectangle, TEXTURE_3D => D3,
    TEXTURE_CUBE_MAP => Cube, TEXTURE_2D_ARRAY => D2Array,
}

impl TexTarget {
    pub const ALL: [Self; 6] =
        [Self::D1, Self::D2, Self::Rectangle, Self::D3, Self::Cube, Self::D2Array];

    /// How a driver holds it. A 1D texture has one row.
    pub fn kind(self) -> TextureKind {
        match self {
            Self::D1 | Self::D2 | Self::Rectangle => TextureKind::D2,
            Self::D3 => TextureKind::D3,
            Self::Cube => TextureKind::Cube,
            Self::D2Array => TextureKind::D2Array,
        }
    }

    /// The texels that a border of this width takes on each side of each axis.
    pub fn border(self, width: i32) -> [u32; 3] {
        [0, 1, 2].map(|axis| if axis < self.dimensions() { width as u32 } else { 0 })
    }

    /// The digit in the names of the commands that fill it.
    pub fn dimensions(self) -> usize {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::Rectangle | Self::Cube => 2,
            Self::D3 | Self::D2Array => 3,
        }
    }
}

impl From<TextureKind> for TexTarget {
    fn from(kind: TextureKind) -> Self {
        match kind {
            TextureKind::D2 => Self::D2,
            TextureKind::D3 => Self::D3,
            TextureKind::Cube => Self::Cube,
            TextureKind::D2Array => Self::D2Array,
        }
    }
}

impl Context {
    pub(super) fn has_target(&self, target: TexTarget) -> bool {
        match target {
            TexTarget::D2 | TexTarget::D3 | TexTarget::Cube => true,
            TexTarget::D1 | TexTarget::Rectangle => self.is_desktop(),
            TexTarget::D2Array => self.has_es3() && !self.is_desktop(),
        }
    }

    /// What the target of a binding names.
    pub(super) fn bind_point(&self, name: u32) -> Result<TexTarget> {
        let target = TexTarget::from_gl(name)?;
        BAD_TARGET.unless(self.has_target(target)).map(|()| target)
    }

    /// The texture and the face that the target of an image names.
    pub(super) fn any_image_target(&self, name: u32) -> Result<(TexTarget, u8)> {
        match name {
            gl::TEXTURE_CUBE_MAP_POSITIVE_X..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z => {
                Ok((TexTarget::Cube, (name - gl::TEXTURE_CUBE_MAP_POSITIVE_X) as u8))
            }
            gl::TEXTURE_CUBE_MAP => Err(BAD_TARGET),
            _ => Ok((self.bind_point(name)?, 0)),
        }
    }

    /// The same for a command of so many dimensions.
    pub(crate) fn image_target(&self, dimensions: usize, name: u32) -> Result<(TexTarget, u8)> {
        let found @ (target, _) = self.any_image_target(name)?;
        BAD_TARGET.unless(target.dimensions() == dimensions).map(|()| found)
    }
}
