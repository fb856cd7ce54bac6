//! The driver interface and the plain definition of each fixed-function stage.
//!
//! A driver implements [`Screen`] and [`Context`]; `examples/driver.rs` is a whole one. A client
//! names its own objects, binds state, and draws:
//!
//! ```
//! use tilepipe_pipe::*;
//!
//! /// Gives the bytes of a pixel that `screen` has cleared to red.
//! fn red(screen: &dyn Screen) -> Result<[u8; 4], Error> {
//!     let (mut context, image) = (screen.create_context()?, Image::base(TextureId(0)));
//!     context.create_texture(image.texture, &TextureDesc::flat(Format::Rgba8, 1, 1))?;
//!     let colors = [Some(image), None, None, None];
//!     let framebuffer = Framebuffer { colors, width: 1, height: 1, ..Framebuffer::default() };
//!     context.bind(&Binding::Framebuffer(framebuffer));
//!     context.clear(&Clear { color: [1.0, 0.0, 0.0, 1.0], color_mask: 0xf, ..Clear::default() });
//!     let mut pixel = [0; 4];
//!     context.read_texture(image, Rect { x: 0, y: 0, width: 1, height: 1 }, &mut pixel);
//!     Ok(pixel)
//! }
//! ```
//!
//! Row 0 of every image is its bottom row, as in OpenGL's window coordinates.
//!
//! Texture kinds, layouts, state and bindings are exhaustive on purpose: a driver that does not
//! handle a new one should fail to compile rather than draw wrongly.
#![forbid(unsafe_code)]

mod binding;
mod caps;
mod command;
mod driver;
pub mod fixed;
mod format;
mod program;
mod query;
mod resource;
mod state;

pub use binding::{
    Attribute, Binding, BoundState, Framebuffer, MAX_ATTRIBUTES, MAX_COLOR_TARGETS, MAX_SAMPLERS,
    SamplerView,
};
pub use caps::{Caps, Features};
pub use command::{
    Aspect, Blit, Clear, Draw, IndexType, Indices, MAX_STREAM_TARGETS, StreamTarget, Topology,
};
pub use driver::{Context, Error, Fence, FenceState, Screen};
pub use format::{
    Arithmetic, Block, ChannelType, Codec, ComponentType, Field, Format, FormatInfo, FormatSet,
    Layout, VertexFormat,
};
pub use program::{Origin, Place, Program, ProgramId, Symbol};
pub use query::{QueryId, QueryKind, Tallies};
pub use resource::{BufferId, BufferRange, Image, Rect, TextureDesc, TextureId, TextureKind};
pub use state::{
    Blend, BlendEquation, BlendFactor, BlendOp, Channel, CompareFunc, DepthStencil, Filter,
    Rasterizer, Sampler, StencilFace, StencilOp, Viewport, Wrap,
};
/// The shader IR, which drivers receive through this crate.
pub use tilepipe_ir as ir;
