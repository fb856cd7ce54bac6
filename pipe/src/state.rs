//! Immutable state objects for the fixed-function stages.

/// A comparison of an incoming value (left) with a stored one (right).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are OpenGL's")]
pub enum CompareFunc {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    #[default]
    Always,
}

/// What happens to a stencil value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are OpenGL's")]
pub enum StencilOp {
    #[default]
    Keep,
    Zero,
    Replace,
    Increment,
    Decrement,
    Invert,
    IncrementWrap,
    DecrementWrap,
}

/// The stencil test for one facing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StencilFace {
    /// Compares `reference` with the stored value.
    pub func: CompareFunc,
    /// The incoming value.
    pub reference: u8,
    /// The bits that are compared.
    pub value_mask: u8,
    /// The bits that are written.
    pub write_mask: u8,
    /// When the stencil test fails.
    pub fail: StencilOp,
    /// When the depth test fails.
    pub depth_fail: StencilOp,
    /// When both pass.
    pub pass: StencilOp,
}

/// The depth and stencil tests. Each passes when the framebuffer lacks its image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DepthStencil {
    /// `Always` without `depth_write` turns the test off.
    pub depth_func: CompareFunc,
    /// Whether fragments that pass store their depth.
    pub depth_write: bool,
    /// For front faces, then back faces.
    pub stencil: Option<[StencilFace; 2]>,
}

/// A weight in blending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are OpenGL's")]
pub enum BlendFactor {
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
}

/// How the weighted source and destination are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are OpenGL's")]
pub enum BlendOp {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

/// Blending of colour or of alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendEquation {
    /// How the two terms are combined.
    pub op: BlendOp,
    /// The fragment's weight.
    pub src: BlendFactor,
    /// The target's weight.
    pub dst: BlendFactor,
}

/// How fragments reach every colour target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// For colour, then alpha; `None` replaces.
    pub equations: Option<[BlendEquation; 2]>,
    /// The channels that are written; bit 0 is red.
    pub color_mask: u8,
}

impl Default for Blend {
    fn default() -> Self {
        Self { equations: None, color_mask: 0xf }
    }
}

/// How primitives become fragments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rasterizer {
    /// Whether counter-clockwise triangles face the front.
    pub front_ccw: bool,
    /// Drops front faces.
    pub cull_front: bool,
    /// Drops back faces.
    pub cull_back: bool,
    /// Times a triangle's depth slope, added to its depth.
    pub offset_factor: f32,
    /// Times the least step of the depth format, added to a triangle's depth.
    pub offset_units: f32,
    /// In pixels, from 1 to the device's limit.
    pub line_width: f32,
    /// On a multisampled target, the samples that may be written.
    pub sample_mask: u8,
    /// On a multisampled target, whether alpha limits coverage.
    pub alpha_to_coverage: bool,
}

impl Default for Rasterizer {
    fn default() -> Self {
        Self {
            front_ccw: true,
            cull_front: false,
            cull_back: false,
            offset_factor: 0.0,
            offset_units: 0.0,
            line_width: 1.0,
            sample_mask: 0xf,
            alpha_to_coverage: false,
        }
    }
}

/// Where clip space lands in the window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    /// The left edge; any value.
    pub x: i32,
    /// The bottom edge; any value.
    pub y: i32,
    /// At most the largest texture's.
    pub width: u32,
    /// At most the largest texture's.
    pub height: u32,
    /// The depth of the near plane, in [0, 1].
    pub near: f32,
    /// The depth of the far plane, in [0, 1].
    pub far: f32,
}

/// What a coordinate outside [0, 1] means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are OpenGL's")]
pub enum Wrap {
    #[default]
    Repeat,
    ClampToEdge,
    MirroredRepeat,
    /// Every texel beyond the edges is the sampler's border.
    ClampToBorder,
    /// The coordinate is clamped to [0, 1], where a linear filter still takes half of the border.
    Clamp,
}

impl Wrap {
    /// Every mode.
    pub const ALL: [Self; 5] =
        [Self::Repeat, Self::ClampToEdge, Self::MirroredRepeat, Self::ClampToBorder, Self::Clamp];

    /// Whether a filter can reach [`Sampler::border`].
    #[inline(always)]
    pub const fn has_border(self) -> bool {
        matches!(self, Self::ClampToBorder | Self::Clamp)
    }
}

/// How neighbouring texels or levels are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Takes the closest.
    #[default]
    Nearest,
    /// Weighs both sides.
    Linear,
}

/// How a texture is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// For each axis.
    pub wrap: [Wrap; 3],
    /// When texels are smaller than pixels.
    pub min: Filter,
    /// When texels are larger than pixels.
    pub mag: Filter,
    /// Between levels; `None` reads the first alone.
    pub mip: Option<Filter>,
    /// For a shadow sampler: turns each depth into 0 or 1 before filtering.
    pub compare: Option<CompareFunc>,
    /// The least and the greatest level of detail, in 256ths of a level. Where they cross, the
    /// greatest holds.
    pub lod_range: [i16; 2],
    /// The most taps along a long footprint, from 1 to [`Sampler::MAX_ANISOTROPY`]. Only a linear
    /// minifier takes more than one.
    pub max_anisotropy: u8,
    /// Whether a cube's filters reach into the next face, and ignore `wrap`.
    pub seamless: bool,
    /// Whether every level of detail above 0 minifies; see [`Sampler::last_magnified`].
    pub switches_at_zero: bool,
    /// Added to every level of detail before `lod_range` clamps it, in 256ths of a level.
    pub lod_bias: i16,
    /// The bits of the texel beyond the edges, as a shader would read them with no swizzle; see
    /// [`Sampler::border_of`].
    pub border: [u32; 4],
    /// Whether texels are read [with the sRGB curve](crate::Format::with_srgb_curve), though draws
    /// and copies to them have none.
    pub adds_srgb_curve: bool,
}

impl Sampler {
    /// A [`Sampler::lod_range`] that clamps nothing.
    pub const ANY_LOD: [i16; 2] = [i16::MIN, i16::MAX];
    /// The largest [`Sampler::max_anisotropy`].
    pub const MAX_ANISOTROPY: u8 = 16;
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            wrap: Default::default(),
            min: Filter::Nearest,
            mag: Filter::Nearest,
            mip: None,
            compare: None,
            lod_range: Self::ANY_LOD,
            max_anisotropy: 1,
            seamless: false,
            switches_at_zero: false,
            lod_bias: 0,
            border: [0; 4],
            adds_srgb_curve: false,
        }
    }
}

/// Where one channel of a sample comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Zero,
    One,
}

impl Channel {
    /// The swizzle that changes nothing.
    pub const RGBA: [Self; 4] = [Self::Red, Self::Green, Self::Blue, Self::Alpha];
}
