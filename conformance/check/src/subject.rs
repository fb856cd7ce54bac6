//! The things that are compared. Each is read as a picture, so that one search serves them all.

use tilepipe_capture::{Call, DrawCall, Shadow};
use tilepipe_pipe::{
    BufferRange, Context, Format, Image, QueryId, QueryKind, StreamTarget, TextureDesc,
};

use crate::Picture;

/// The bytes of a buffer in each row of its picture.
pub(crate) const ROW_BYTES: u32 = 256;

const CAN_LOOK: &str = "a device that took the call can show what it wrote";

/// Something that a device writes, and how its [`Picture`] is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// An image of a texture with this shape.
    Image(Image, TextureDesc),
    /// What was streamed to a buffer: each vertex is a row of `R32ui`.
    Stream {
        /// The vertices' bytes.
        range: BufferRange,
        /// Of each vertex.
        words: u32,
    },
    /// A part of a buffer that was copied to or read: rows of 256 `R8ui`, filled up with zeros.
    Bytes(BufferRange),
    /// What a query has counted: one texel of `Rg32ui`, with the low half in red.
    Count(QueryId, QueryKind),
}

impl Subject {
    /// Those of `images` that exist.
    pub(crate) fn images(shadow: &Shadow, images: impl Iterator<Item = Image>) -> Vec<Self> {
        images.filter_map(|at| Some(Self::Image(at, *shadow.texture(at.texture)?))).collect()
    }

    /// What a call writes, in the state `shadow`. Colour comes before depth, and counts last.
    pub(crate) fn written_by<D>(call: &Call<D>, shadow: &Shadow) -> Vec<Self> {
        match *call {
            Call::Draw(_) | Call::Clear(_) => {
                let counts = shadow.counting_queries().map(|(id, kind)| Self::Count(id, kind));
                let mut written = Self::images(shadow, shadow.bound().framebuffer.images());
                written.extend(counts);
                written
            }
            Call::CopyTexture { dst, .. } => Self::images(shadow, [dst].into_iter()),
            Call::Blit(blit) => Self::images(shadow, [blit.dst].into_iter()),
            Call::GenerateMipmap(id) => {
                let all = shadow.texture(id).into_iter().flat_map(|desc| desc.images(id));
                Self::images(shadow, all.filter(|image| image.level > 0))
            }
            Call::StreamOut { ref draw, ref targets } => {
                targets.iter().filter_map(|target| Self::stream(draw, target)).collect()
            }
            Call::CopyBuffer { dst, offset, src } => {
                vec![Self::Bytes(BufferRange { buffer: dst, offset, size: src.size })]
            }
            _ => Vec::new(),
        }
    }

    fn stream<D>(draw: &DrawCall<D>, target: &StreamTarget) -> Option<Self> {
        let size = draw.streamed_bytes(target).filter(|&size| size > 0)?;
        let range = BufferRange { buffer: target.buffer, offset: target.offset, size };
        Some(Self::Stream { range, words: target.words })
    }

    /// What a device holds, at no cost in simulated time.
    pub(crate) fn inspect(self, context: &mut dyn Context) -> Picture {
        let mut rows = |range: BufferRange, format: Format, width: u32| {
            let row = format.rect_bytes(width, 1);
            let mut bytes = vec![0; range.size.next_multiple_of(row)];
            let data = &mut bytes[..range.size];
            context.inspect_buffer(range.buffer, range.offset, data).expect(CAN_LOOK);
            Picture { desc: TextureDesc::flat(format, width, (bytes.len() / row) as u32), bytes }
        };
        match self {
            Self::Stream { range, words } => rows(range, Format::R32ui, words),
            Self::Bytes(range) => rows(range, Format::R8ui, ROW_BYTES),
            Self::Image(image, desc) => Picture::inspect(context, image, &desc),
            Self::Count(id, _) => Picture::of_count(context.inspect_query(id).expect(CAN_LOOK)),
        }
    }

    /// The call that gives it the contents of `picture`. A count has none.
    pub(crate) fn write(self, picture: &Picture) -> Option<Call<&[u8]>> {
        let data = &picture.bytes[..];
        match self {
            Self::Image(image, _) => {
                Some(Call::WriteTexture { image, rect: picture.desc.level_rect(0), data })
            }
            Self::Stream { range, .. } | Self::Bytes(range) => {
                let BufferRange { buffer: id, offset, size } = range;
                Some(Call::WriteBuffer { id, offset, data: &data[..size] })
            }
            Self::Count(..) => None,
        }
    }
}
