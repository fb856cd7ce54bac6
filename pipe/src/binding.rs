//! What is bound for the next draw.

use tilepipe_ir::{MAX_UNIFORM_BUFFERS, Vec4};

use crate::{
    Blend, BufferId, BufferRange, Channel, DepthStencil, Image, ProgramId, Rasterizer, Rect,
    Sampler, TextureDesc, TextureId, VertexFormat, Viewport,
};

/// Colour targets in a framebuffer.
pub const MAX_COLOR_TARGETS: usize = 4;
/// Attribute locations.
pub const MAX_ATTRIBUTES: usize = 16;
/// `SAMP` registers in a program.
pub const MAX_SAMPLERS: usize = 32;

/// The images that a pass draws into. All have the same number of samples, and at least its size;
/// what lies beyond that is left as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Framebuffer {
    /// A target that the fragment shader has no output for keeps its contents, and a framebuffer
    /// fetch from a missing target reads zeros.
    pub colors: [Option<Image>; MAX_COLOR_TARGETS],
    /// The depth image.
    pub depth: Option<Image>,
    /// The stencil image, which may be the depth image.
    pub stencil: Option<Image>,
    /// The columns that may be drawn to.
    pub width: u32,
    /// The rows that may be drawn to.
    pub height: u32,
}

impl Framebuffer {
    /// Its images, with a shared depth and stencil image once.
    pub fn images(&self) -> impl Iterator<Item = Image> + use<> {
        let stencil = self.stencil.filter(|&stencil| Some(stencil) != self.depth);
        self.colors.into_iter().chain([self.depth, stencil]).flatten()
    }
}

/// What a `SAMP` register reads. The texture's kind matches the shader's declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerView {
    /// The texture.
    pub texture: TextureId,
    /// Its first and last level that are seen; see [`SamplerView::window`].
    pub levels: [u8; 2],
    /// Applied after filtering.
    pub swizzle: [Channel; 4],
    /// How it is filtered.
    pub sampler: Sampler,
}

impl SamplerView {
    /// A [`SamplerView::levels`] that hides none.
    pub const ALL_LEVELS: [u8; 2] = [0, u8::MAX];

    /// All levels of a texture, with no swizzle.
    pub const fn new(texture: TextureId, sampler: Sampler) -> Self {
        Self { texture, levels: Self::ALL_LEVELS, swizzle: Channel::RGBA, sampler }
    }

    /// The first level that is seen, and the shape of a texture that would start there. The range
    /// is clamped to the texture, and holds at least one level. The format is the one that is read.
    #[inline]
    pub fn window(&self, desc: &TextureDesc) -> (u8, TextureDesc) {
        let first = self.levels[0].min(desc.levels - 1);
        let last = self.levels[1].clamp(first, desc.levels - 1);
        let [width, height, layers] = desc.level_size(first);
        let format =
            if self.sampler.adds_srgb_curve { desc.format.with_srgb_curve() } else { desc.format };
        (first, TextureDesc { format, width, height, layers, levels: last - first + 1, ..*desc })
    }
}

/// Where an attribute comes from. One that is not wholly inside its bytes reads `(0, 0, 0, 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// The same bits for every vertex.
    Constant(Vec4),
    /// One element for each vertex, or for each so many instances.
    Array {
        /// The bytes; `None` stands for [`Draw::user_vertices`](crate::Draw::user_vertices).
        buffer: Option<BufferId>,
        /// Where the first element starts; need not be aligned.
        offset: u32,
        /// From one element to the next.
        stride: u32,
        /// What an element holds.
        format: VertexFormat,
        /// How many instances share an element; 0 for one element a vertex.
        divisor: u32,
    },
}

impl Default for Attribute {
    fn default() -> Self {
        Self::Constant([0, 0, 0, 1f32.to_bits()])
    }
}

/// A new value for one field of [`BoundState`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "BoundState documents each field")]
pub enum Binding {
    Framebuffer(Framebuffer),
    Program(ProgramId),
    Viewport(Viewport),
    Scissor(Option<Rect>),
    Rasterizer(Rasterizer),
    DepthStencil(DepthStencil),
    Blend(Blend),
    BlendColor([f32; 4]),
    Attribute(u8, Attribute),
    Sampler(u8, Option<SamplerView>),
    UniformBuffer(u8, Option<BufferRange>),
}

/// The sum of all bindings so far. A slot that the program does not read may name a destroyed
/// resource.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoundState {
    /// Where draws and clears go.
    pub framebuffer: Framebuffer,
    /// The shaders.
    pub program: Option<ProgramId>,
    /// Where clip space lands.
    pub viewport: Viewport,
    /// Limits draws and clears; it may reach outside the framebuffer.
    pub scissor: Option<Rect>,
    /// How primitives become fragments.
    pub rasterizer: Rasterizer,
    /// The depth and stencil tests.
    pub depth_stencil: DepthStencil,
    /// How fragments reach the colour targets.
    pub blend: Blend,
    /// The constant in blending.
    pub blend_color: [f32; 4],
    /// By location.
    pub attributes: [Attribute; MAX_ATTRIBUTES],
    /// By `SAMP` register; `None` samples as `(0, 0, 0, 1)`.
    pub samplers: [Option<SamplerView>; MAX_SAMPLERS],
    /// What `CONST[1]` and its successors read, so slot 0 is `CONST[1]`. A word that is not
    /// wholly inside the range is zero.
    pub uniform_buffers: [Option<BufferRange>; MAX_UNIFORM_BUFFERS],
}

impl BoundState {
    /// Records a binding.
    pub fn apply(&mut self, binding: &Binding) {
        match *binding {
            Binding::Framebuffer(framebuffer) => self.framebuffer = framebuffer,
            Binding::Program(program) => self.program = Some(program),
            Binding::Viewport(viewport) => self.viewport = viewport,
            Binding::Scissor(scissor) => self.scissor = scissor,
            Binding::Rasterizer(rasterizer) => self.rasterizer = rasterizer,
            Binding::DepthStencil(depth_stencil) => self.depth_stencil = depth_stencil,
            Binding::Blend(blend) => self.blend = blend,
            Binding::BlendColor(color) => self.blend_color = color,
            Binding::Attribute(slot, attribute) => self.attributes[usize::from(slot)] = attribute,
            Binding::Sampler(slot, view) => self.samplers[usize::from(slot)] = view,
            Binding::UniformBuffer(slot, range) => self.uniform_buffers[usize::from(slot)] = range,
        }
    }

    /// The pixels that a draw or clear may touch: the framebuffer within the scissor.
    pub fn bounds(&self) -> Rect {
        let Framebuffer { width, height, .. } = self.framebuffer;
        let whole = Rect { x: 0, y: 0, width, height };
        self.scissor.map_or(whole, |scissor| whole.intersect(scissor))
    }
}
