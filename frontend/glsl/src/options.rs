//! What the caller chooses about a compilation and a link.

use std::fmt;

use crate::DesktopState;

/// A version of the language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Version {
    /// GLSL ES 1.00.
    #[default]
    Es100,
    /// GLSL ES 3.00.
    Es300,
    /// Desktop GLSL 1.10.
    Desktop110,
    /// Desktop GLSL 1.20.
    Desktop120,
}

impl Version {
    pub(crate) const ALL: [Self; 4] =
        [Self::Es100, Self::Es300, Self::Desktop110, Self::Desktop120];

    /// The version that has this number.
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|v| v.number() == number)
    }

    /// The value of `__VERSION__`.
    pub const fn number(self) -> u32 {
        match self {
            Self::Es100 => 100,
            Self::Es300 => 300,
            Self::Desktop110 => 110,
            Self::Desktop120 => 120,
        }
    }

    /// What follows `#version`.
    pub const fn directive(self) -> &'static str {
        match self {
            Self::Es100 => "100",
            Self::Es300 => "300 es",
            Self::Desktop110 => "110",
            Self::Desktop120 => "120",
        }
    }

    /// Whether it has array constructors, `length()` and matrices that are not square.
    pub(crate) const fn has_array_values(self) -> bool {
        matches!(self, Self::Es300 | Self::Desktop120)
    }

    /// Whether this is GLSL ES.
    pub const fn is_es(self) -> bool {
        matches!(self, Self::Es100 | Self::Es300)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let profile = if self.is_es() { " ES" } else { "" };
        write!(f, "GLSL{profile} {}.{:02}", self.number() / 100, self.number() % 100)
    }
}

/// An extension of the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Extension {
    /// `dFdx`, `dFdy` and `fwidth`.
    StandardDerivatives,
    /// `sampler3D` and its functions.
    Texture3D,
    /// Explicit levels of detail and gradients in fragment shaders.
    ShaderTextureLod,
    /// `gl_FragDepthEXT`.
    FragDepth,
    /// More than one element in `gl_FragData`.
    DrawBuffers,
    /// Any expression as the initialiser of a global variable.
    NonConstantGlobalInitializers,
    /// `gl_LastFragData`, or in GLSL ES 3.00 `inout` outputs.
    FramebufferFetch,
    /// Blocks of `__pixel_localEXT` variables, which stay with a pixel from draw to draw.
    PixelLocalStorage,
    /// Desktop GLSL's name for what it has anyway: `gl_FragData`.
    ArbDrawBuffers,
    /// `sampler2DRect`, `sampler2DRectShadow` and their functions. It starts enabled.
    ArbTextureRectangle,
    /// Explicit levels of detail in desktop fragment shaders, and gradients in both stages.
    ArbShaderTextureLod,
    /// `gl_InstanceIDARB`.
    ArbDrawInstanced,
}

impl Extension {
    /// Every extension.
    pub const ALL: [Self; 12] = [
        Self::StandardDerivatives,
        Self::Texture3D,
        Self::ShaderTextureLod,
        Self::FragDepth,
        Self::DrawBuffers,
        Self::NonConstantGlobalInitializers,
        Self::FramebufferFetch,
        Self::PixelLocalStorage,
        Self::ArbDrawBuffers,
        Self::ArbTextureRectangle,
        Self::ArbShaderTextureLod,
        Self::ArbDrawInstanced,
    ];

    /// The name in `#extension` and in `GL_EXTENSIONS`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::StandardDerivatives => "GL_OES_standard_derivatives",
            Self::Texture3D => "GL_OES_texture_3D",
            Self::ShaderTextureLod => "GL_EXT_shader_texture_lod",
            Self::FragDepth => "GL_EXT_frag_depth",
            Self::DrawBuffers => "GL_EXT_draw_buffers",
            Self::NonConstantGlobalInitializers => "GL_EXT_shader_non_constant_global_initializers",
            Self::FramebufferFetch => "GL_EXT_shader_framebuffer_fetch",
            Self::PixelLocalStorage => "GL_EXT_shader_pixel_local_storage",
            Self::ArbDrawBuffers => "GL_ARB_draw_buffers",
            Self::ArbTextureRectangle => "GL_ARB_texture_rectangle",
            Self::ArbShaderTextureLod => "GL_ARB_shader_texture_lod",
            Self::ArbDrawInstanced => "GL_ARB_draw_instanced",
        }
    }

    /// Whether shaders of `version` can ask for it.
    pub(crate) const fn extends(self, version: Version) -> bool {
        match self {
            Self::StandardDerivatives
            | Self::Texture3D
            | Self::ShaderTextureLod
            | Self::FragDepth
            | Self::DrawBuffers => matches!(version, Version::Es100),
            Self::NonConstantGlobalInitializers | Self::FramebufferFetch => version.is_es(),
            Self::PixelLocalStorage => matches!(version, Version::Es300),
            Self::ArbDrawBuffers
            | Self::ArbTextureRectangle
            | Self::ArbShaderTextureLod
            | Self::ArbDrawInstanced => !version.is_es(),
        }
    }
}

/// A set of extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Extensions(u32);

impl Extensions {
    /// No extension.
    pub const NONE: Self = Self(0);

    /// What is enabled before any `#extension`, in the versions that it extends.
    pub const INITIAL: Self = Self(1 << Extension::ArbTextureRectangle as u32);

    /// Whether `extension` is in the set.
    pub const fn contains(self, extension: Extension) -> bool {
        self.0 >> extension as u32 & 1 != 0
    }

    /// Adds or removes `extension`.
    pub const fn set(&mut self, extension: Extension, present: bool) {
        self.0 = self.0 & !(1 << extension as u32) | (present as u32) << extension as u32;
    }
}

/// The device's limits: the values of the `gl_Max…` constants, which a link enforces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Attribute locations.
    pub vertex_attribs: u32,
    /// The uniform vectors that each stage may use.
    pub uniform_vectors: u32,
    /// `CONST` registers in a program.
    pub constants: u32,
    /// Vec4 varyings.
    pub varying_vectors: u32,
    /// The samplers that each stage may use.
    pub texture_units: u32,
    /// The samplers in a program.
    pub combined_texture_units: u32,
    /// Colour targets.
    pub draw_buffers: u32,
    /// The uniform blocks that each stage may use.
    pub uniform_blocks: u32,
    /// The uniform blocks in a program. One that both stages use counts twice.
    pub combined_uniform_blocks: u32,
    /// Bytes in a uniform block.
    pub uniform_block_bytes: u32,
    /// The words that transform feedback may capture into one buffer, when interleaved.
    pub feedback_interleaved_components: u32,
    /// The buffers of separate transform feedback.
    pub feedback_buffers: u32,
    /// The words that transform feedback may capture into each of those.
    pub feedback_separate_components: u32,
    /// The least and greatest offset in a texture function.
    pub texel_offsets: [i32; 2],
    /// Bytes of pixel local storage.
    pub pixel_local_bytes: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            vertex_attribs: 16,
            uniform_vectors: 1024,
            constants: 2048,
            varying_vectors: 32,
            texture_units: 16,
            combined_texture_units: 32,
            draw_buffers: 4,
            uniform_blocks: 12,
            combined_uniform_blocks: 24,
            uniform_block_bytes: 1 << 16,
            feedback_interleaved_components: 128,
            feedback_buffers: 4,
            feedback_separate_components: 32,
            texel_offsets: [-8, 7],
            pixel_local_bytes: 16,
        }
    }
}

/// How to compile. The default is that of an OpenGL ES 3.0 context with every extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The language of a source without `#version`.
    pub default_version: Version,
    /// Refuses desktop GLSL.
    pub es_only: bool,
    /// Accepts GLSL ES 3.00.
    pub es3: bool,
    /// The device's limits.
    pub limits: Limits,
}

impl Options {
    pub(crate) fn accepts(&self, version: Version) -> bool {
        match version {
            Version::Es100 => true,
            Version::Es300 => self.es3,
            Version::Desktop110 | Version::Desktop120 => !self.es_only,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            default_version: Version::Es100,
            es_only: true,
            es3: true,
            limits: Limits::default(),
        }
    }
}

/// How transform feedback spreads varyings over buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FeedbackMode {
    /// All go to one buffer.
    #[default]
    Interleaved,
    /// Each has a buffer of its own.
    Separate,
}

/// How to link.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Attribute names and the locations that they must have. Unknown names are ignored.
    pub attribute_bindings: Vec<(String, u32)>,
    /// The vertex shader's outputs that transform feedback captures, as in `color` or `weights[2]`.
    pub feedback_varyings: Vec<String>,
    /// Where they go.
    pub feedback_mode: FeedbackMode,
    /// The fixed functions that become code.
    pub desktop: DesktopState,
    /// The passes to run.
    pub optimizer: tilepipe_opt::Options,
}
