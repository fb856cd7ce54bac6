//! A small program, as calls.

use std::sync::Arc;

use tilepipe_capture::{Bytes, Call, DrawCall, IndexSource};
use tilepipe_pipe::ir::ValidShader;
use tilepipe_pipe::*;

pub const BUFFER: BufferId = BufferId(1);
pub const TARGET: Image = Image::base(TextureId(1));
pub const PICTURE: Image = Image::base(TextureId(2));
pub const WHOLE: Rect = Rect { x: 0, y: 0, width: 8, height: 8 };

/// Bytes that do not compress.
pub fn noise(seed: u64, len: usize) -> Bytes {
    let byte = |at: usize| xxhash_rust::xxh3::xxh3_64_with_seed(&at.to_le_bytes(), seed) as u8;
    (0..len).map(byte).collect()
}

pub fn vertex_shader() -> ValidShader {
    "VERT\nDCL IN[0], GENERIC[0]\nDCL OUT[0], POSITION\nMOV OUT[0], IN[0]\nEND\n".parse().unwrap()
}

/// Its origin samples a texture, and its optimised form does not.
pub fn program() -> Program {
    let fragment = |code: &str| {
        let head = "FRAG\nDCL OUT[0], COLOR\nDCL SAMP[0]\nDCL SVIEW[0], 2D, FLOAT\nDCL TEMP[0]";
        format!("{head}\n{code}\nEND\n").parse().unwrap()
    };
    let origin = Origin {
        vertex_source: "void main() { /* 顶点 */ }".into(),
        fragment_source: "void main() {}".into(),
        vertex: vertex_shader(),
        fragment: fragment("TEX TEMP[0], TEMP[0], SAMP[0], 2D"),
        symbols: vec![Symbol {
            name: "image".into(),
            glsl_type: "sampler2D".into(),
            array_len: None,
            place: Place::Sampler(0),
        }],
    };
    let fragment = fragment("MOV OUT[0], TEMP[0]");
    Program { vertex: vertex_shader(), fragment, origin: Arc::new(origin) }
}

pub fn framebuffer() -> Framebuffer {
    let colors = [Some(TARGET), None, None, None];
    Framebuffer { colors, width: 8, height: 8, ..Framebuffer::default() }
}

pub fn attribute(count: u8) -> Attribute {
    let format = VertexFormat::floats(count);
    Attribute::Array { buffer: Some(BUFFER), offset: 0, stride: 16, format, divisor: 0 }
}

pub fn draw(indices: IndexSource) -> Call {
    let user_vertices = noise(0, 300);
    Call::Draw(DrawCall { indices, user_vertices, ..DrawCall::new(Topology::Triangles, 3) })
}

/// Streams so many instances of one point, a word each, to [`BUFFER`].
pub fn stream(instances: u32, offset: usize) -> Call {
    let draw = DrawCall { instances, ..DrawCall::new(Topology::Points, 1) };
    Call::StreamOut { draw, targets: vec![StreamTarget { buffer: BUFFER, offset, words: 1 }] }
}

/// Mirrors [`TARGET`] into [`PICTURE`].
pub const BLIT: Blit = Blit {
    src: TARGET,
    from: [[0, 0], [8, 8]],
    dst: PICTURE,
    to: [[8, 0], [0, 8]],
    bounds: WHOLE,
    filter: Filter::Linear,
    aspect: Aspect::Color,
};

/// Makes and binds all that a draw needs.
pub fn set_up() -> Vec<Call> {
    let flat = TextureDesc::flat(Format::Rgba8, 8, 8);
    let view = SamplerView::new(PICTURE.texture, Sampler::default());
    vec![
        Call::CreateBuffer { id: BUFFER, size: 64 },
        Call::CreateTexture { id: TARGET.texture, desc: flat },
        Call::CreateTexture { id: PICTURE.texture, desc: TextureDesc { levels: 4, ..flat } },
        Call::CreateProgram { id: ProgramId(0), program: program() },
        Call::Bind(Binding::Framebuffer(framebuffer())),
        Call::Bind(Binding::Program(ProgramId(0))),
        Call::Bind(Binding::Attribute(0, attribute(4))),
        Call::Bind(Binding::Sampler(0, Some(view))),
    ]
}

/// Between them, these make every kind of call that version 2 had.
pub fn frames(count: u32) -> Vec<Call> {
    let frame = |number: u32| {
        let (spare, seed) = (number + 10, u64::from(number) + 1);
        [
            Call::WriteBuffer { id: BUFFER, offset: number as usize, data: [seed as u8].into() },
            Call::WriteTexture { image: TARGET, rect: WHOLE, data: noise(seed, 256) },
            Call::set_constants(&[[number; 4]]),
            Call::Clear(Clear { color_mask: 0xf, depth: Some(1.0), ..Clear::default() }),
            draw(IndexSource::From(number)),
            draw(IndexSource::Buffer(IndexType::U16, BUFFER, 2)),
            draw(IndexSource::User(IndexType::U8, [0, 1, 2].into())),
            Call::ReadTexture { image: TARGET, rect: WHOLE, bytes: 256 },
            Call::Invalidate(PICTURE),
            Call::CopyTexture { dst: PICTURE, origin: [0, 0], src: TARGET, rect: WHOLE },
            Call::GenerateMipmap(PICTURE.texture),
            Call::CreateBuffer { id: BufferId(spare), size: 4 },
            Call::DestroyBuffer(BufferId(spare)),
            Call::CreateTexture {
                id: TextureId(spare),
                desc: TextureDesc::flat(Format::Z16, 1, 1),
            },
            Call::DestroyTexture(TextureId(spare)),
            Call::CreateProgram { id: ProgramId(spare), program: program() },
            Call::DestroyProgram(ProgramId(spare)),
            Call::Flush,
            Call::Finish,
            Call::EndFrame(Some(PICTURE)),
        ]
    };
    set_up().into_iter().chain((0..count).flat_map(frame)).collect()
}

/// Frames that each rewrite a mesh of so many bytes, of which one word in eight moves.
pub fn animation(count: u8, bytes: usize) -> Vec<Call> {
    let (id, rest) = (BufferId(2), noise(3, bytes));
    let frame = |number: u8| {
        let moved = |(at, &byte): (usize, &u8)| if at % 32 == 0 { byte ^ number } else { byte };
        let data = rest.iter().enumerate().map(moved).collect();
        [Call::WriteBuffer { id, offset: 0, data }, Call::EndFrame(None)]
    };
    [Call::CreateBuffer { id, size: bytes }].into_iter().chain((0..count).flat_map(frame)).collect()
}

pub fn run(calls: &[Call], screen: &dyn Screen) -> Box<dyn Context> {
    let mut context = screen.create_context().unwrap();
    calls.iter().for_each(|call| call.apply(&mut *context).unwrap());
    context
}

pub fn is_frame_end(call: &Call) -> bool {
    matches!(call, Call::EndFrame(_))
}

#[track_caller]
pub fn assert_same(actual: &[Call], expected: &[Call]) {
    assert_eq!(format!("{actual:#?}"), format!("{expected:#?}"));
}
