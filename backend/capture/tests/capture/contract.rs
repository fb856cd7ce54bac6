//! Calls that must not reach a driver.

use tilepipe_capture::{Call, DrawCall, IndexSource, Player};
use tilepipe_pipe::*;

use crate::device::Logbook;
use crate::script::{self, BUFFER, PICTURE, TARGET, WHOLE};

/// After the script's set-up, all of `calls` are played but the last.
#[track_caller]
fn check(calls: &[Call], cause: &str) {
    check_on(Logbook::default().caps(), calls, cause);
}

/// A logbook with other caps.
struct Claiming(Logbook, Caps);

impl Screen for Claiming {
    fn name(&self) -> String {
        self.0.name()
    }

    fn caps(&self) -> Caps {
        self.1
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        self.0.create_context()
    }
}

#[track_caller]
fn check_on(caps: Caps, calls: &[Call], cause: &str) {
    let device = Logbook::default();
    let mut player = Player::new(&Claiming(device.clone(), caps)).unwrap();
    let calls = [&script::set_up(), calls].concat();
    let error = calls.iter().try_for_each(|call| player.play(call)).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
    assert_eq!(device.calls().len(), calls.len() - 1);
}

fn texture(desc: TextureDesc) -> Call {
    Call::CreateTexture { id: TextureId(9), desc }
}

const FLAT: TextureDesc = TextureDesc::flat(Format::Rgba8, 8, 8);
const NEW: Image = Image::base(TextureId(9));

#[test]
fn ids_must_be_live_and_new() {
    check(&[Call::DestroyBuffer(BufferId(5))], "buffer 5 does not exist");
    check(&[Call::DestroyProgram(ProgramId(5))], "program 5 does not exist");
    check(&[Call::GenerateMipmap(TextureId(5))], "texture 5 does not exist");
    check(&[Call::Invalidate(Image { level: 200, ..TARGET })], "no layer 0 at level 200");
    check(&[Call::DestroyBuffer(BUFFER), Call::CreateBuffer { id: BUFFER, size: 1 }], "twice");
    check(&[Call::Bind(Binding::Program(ProgramId(5)))], "does not exist");
}

#[test]
fn sizes_must_be_possible() {
    check(&[Call::CreateBuffer { id: BufferId(2), size: usize::MAX }], "more than the device's");
    check(&[texture(TextureDesc { width: 0, ..FLAT })], "0×8×1");
    check(&[texture(TextureDesc { height: u32::MAX, ..FLAT })], "no D2 texture");
    check(&[texture(TextureDesc { kind: TextureKind::Cube, ..FLAT })], "no Cube texture");
    check(&[texture(TextureDesc { levels: 5, ..FLAT })], "5 levels");
    check(&[texture(TextureDesc { samples: 3, ..FLAT })], "3 samples");
    check(&[Call::SetConstants([0; 17].into())], "not a file of constants");
}

#[test]
fn ranges_must_lie_inside() {
    check(&[Call::WriteBuffer { id: BUFFER, offset: usize::MAX, data: [0].into() }], "outside");
    check(&[Call::WriteTexture { image: TARGET, rect: WHOLE, data: [0].into() }], "256 bytes");
    check(&[Call::ReadTexture { image: TARGET, rect: WHOLE, bytes: usize::MAX }], "256 bytes");
    let copy = |dst, origin| Call::CopyTexture { dst, origin, src: TARGET, rect: WHOLE };
    check(&[copy(PICTURE, [u32::MAX, 0])], "outside texture 2");
    check(&[texture(TextureDesc { format: Format::Z16, ..FLAT }), copy(NEW, [0, 0])], "to Z16");
    check(&[texture(TextureDesc { samples: 4, ..FLAT }), Call::EndFrame(Some(NEW))], "picture");
}

#[test]
fn only_what_the_device_offers_is_asked_of_it() {
    check(&[texture(TextureDesc { format: Format::Etc1, ..FLAT })], "lacks the format Etc1");
    let begin = |kind| Call::BeginQuery { id: QueryId(1), kind, start: 0 };
    check(&[begin(QueryKind::SamplesPassed)], "COUNT_SAMPLES");
    let (begin, end) = (begin(QueryKind::Primitives), Call::EndQuery(QueryId(1)));
    check(&[begin.clone(), end.clone(), end], "query 1 ends twice");
    check(&[begin, Call::DestroyQuery(QueryId(1)), Call::ReadQuery(QueryId(1))], "does not exist");
}

#[test]
fn copies_must_lie_inside_and_convert() {
    let src = BufferRange { buffer: BUFFER, offset: 60, size: 4 };
    check(&[Call::ReadBuffer(BufferRange { size: usize::MAX, ..src })], "outside buffer 1");
    check(&[Call::CopyBuffer { dst: BUFFER, offset: 61, src }], "offset 61 reach outside");
    let copy = Call::CopyTexture { dst: NEW, origin: [0, 0], src: TARGET, rect: WHOLE };
    check(&[texture(TextureDesc { format: Format::Rgba8ui, ..FLAT }), copy], "to Rgba8ui");
}

#[test]
fn a_copy_to_samples_takes_a_whole_image_like_its_own() {
    let samples = TextureDesc { samples: 4, ..FLAT };
    let copy = |src, rect| Call::CopyTexture { dst: NEW, origin: [0, 0], src, rect };
    check(&[texture(samples), copy(TARGET, WHOLE)], "COPY_TO_SAMPLES");
    let part = Rect { width: 7, ..WHOLE };
    for calls in [
        &[texture(samples), copy(TARGET, WHOLE), copy(TARGET, part)][..],
        &[texture(samples), copy(NEW, WHOLE)],
        &[texture(TextureDesc { width: 7, ..samples }), copy(TARGET, part)],
        &[texture(TextureDesc { width: 9, ..samples }), copy(TARGET, WHOLE)],
        &[texture(TextureDesc { format: Format::Rgbx8, ..samples }), copy(TARGET, WHOLE)],
    ] {
        check_on(Caps::common(), calls, "the same format and size");
    }
}

#[test]
fn a_compressed_image_is_cut_between_blocks() {
    let create = texture(TextureDesc::flat(Format::Etc1, 6, 6));
    let write = |x, width| {
        let rect = Rect { x, y: 4, width, height: 2 };
        Call::WriteTexture { image: NEW, rect, data: [0; 8].into() }
    };
    check_on(Caps::common(), &[create, write(4, 2), write(0, 2)], "cuts through blocks");
}

#[test]
fn bindings_must_be_in_range() {
    let bind = |binding| [Call::Bind(binding)];
    check(&bind(Binding::Attribute(16, Attribute::default())), "out of range");
    check(&bind(Binding::Attribute(0, script::attribute(5))), "out of range");
    check(&bind(Binding::Sampler(32, None)), "out of range");
    check(&bind(Binding::UniformBuffer(0, None)), "out of range");
    let range = BufferRange { buffer: BUFFER, offset: 1, size: 64 };
    check(&bind(Binding::UniformBuffer(0, Some(range))), "outside buffer 1");
    check(&bind(Binding::Viewport(Viewport { far: f32::NAN, ..Viewport::default() })), "range");
    let framebuffer = script::framebuffer();
    check(&bind(Binding::Framebuffer(Framebuffer { width: 9, ..framebuffer })), "larger than");
    check(
        &bind(Binding::Framebuffer(Framebuffer { depth: Some(PICTURE), ..framebuffer })),
        "place",
    );
}

#[test]
fn a_draw_needs_its_objects() {
    let draw = || script::draw(IndexSource::From(0));
    check(&[Call::DestroyProgram(ProgramId(0)), draw()], "program 0 does not exist");
    check(&[Call::DestroyTexture(TARGET.texture), draw()], "destroyed image");
    check(&[script::draw(IndexSource::From(u32::MAX))], "too many vertices");
    let program = Program { fragment: script::vertex_shader(), ..script::program() };
    check(&[Call::CreateProgram { id: ProgramId(1), program }], "another stage");
}

fn view(change: impl FnOnce(&mut SamplerView)) -> Call {
    let mut view = SamplerView::new(PICTURE.texture, Sampler::default());
    change(&mut view);
    Call::Bind(Binding::Sampler(0, Some(view)))
}

fn array(format: VertexFormat, divisor: u32) -> Call {
    let array = Attribute::Array { buffer: None, offset: 0, stride: 0, format, divisor };
    Call::Bind(Binding::Attribute(0, array))
}

const LAYERED: TextureDesc = TextureDesc { kind: TextureKind::D2Array, layers: 3, ..FLAT };

#[test]
fn only_a_device_for_es_3_is_given_what_that_added() {
    let (floats, draw) = (VertexFormat::floats(4), DrawCall::new(Topology::Points, 1));
    let smaller = Framebuffer { width: 7, ..script::framebuffer() };
    let packing = "FRAG\nDCL OUT[0], COLOR\nDCL TEMP[0]\nUP2H OUT[0], TEMP[0]\nEND\n";
    let program = Program { fragment: packing.parse().unwrap(), ..script::program() };
    for (call, cause) in [
        (Call::Draw(DrawCall { instances: 2, ..draw.clone() }), "for instances"),
        (Call::Draw(DrawCall { restart: true, ..draw }), "for primitive restart"),
        (Call::Clear(Clear { skipped_targets: 1, ..Clear::default() }), "skips targets"),
        (array(floats, 1), "for divisors"),
        (array(VertexFormat { component: ComponentType::U32, ..floats }, 0), "vertex format"),
        (view(|view| view.levels = [1, 2]), "this view"),
        (view(|view| view.sampler.seamless = true), "this view"),
        (texture(LAYERED), "for array textures"),
        (Call::Bind(Binding::Framebuffer(smaller)), "differ in size"),
        (Call::CreateProgram { id: ProgramId(1), program }, "GLSL ES 3.00"),
        (Call::Blit(script::BLIT), "BLIT"),
        (script::stream(1, 0), "STREAM_OUT"),
        (view(|view| view.sampler.wrap[1] = Wrap::Clamp), "GL2_SAMPLERS"),
        (view(|view| view.sampler.lod_bias = -1), "GL2_SAMPLERS"),
        (Call::BeginQuery { id: QueryId(1), kind: QueryKind::Timestamp, start: 0 }, "TIMESTAMPS"),
    ] {
        check(std::slice::from_ref(&call), cause);
        check_on(Caps::common(), &[call, Call::ReadQuery(QueryId(5))], "query 5 does not exist");
    }
}

#[test]
fn the_values_of_es_3_must_be_in_range() {
    let check = |call, cause| check_on(Caps::common(), &[call], cause);
    let packed = VertexFormat { component: ComponentType::PackedI10, ..VertexFormat::floats(3) };
    check(array(packed, 0), "out of range");
    check(array(VertexFormat { integer: true, ..VertexFormat::floats(1) }, 0), "out of range");
    check(view(|view| view.sampler.max_anisotropy = 0), "out of range");
    check(view(|view| view.sampler.max_anisotropy = 17), "out of range");
    check(Call::Clear(Clear { skipped_targets: 16, ..Clear::default() }), "out of range");
    check(texture(TextureDesc { layers: 0, ..LAYERED }), "no D2Array texture");
    check(texture(TextureDesc { layers: 513, ..LAYERED }), "no D2Array texture");
    check(texture(TextureDesc { layers: 512, levels: 5, ..LAYERED }), "5 levels");
    check(texture(TextureDesc { samples: 4, ..LAYERED }), "4 samples");
    let draw = DrawCall { instances: u32::MAX, ..DrawCall::new(Topology::Points, 1) };
    check(Call::Draw(draw), "too many instances");
}

#[test]
fn a_blit_goes_between_images_that_have_its_aspect() {
    let check =
        |desc, blit, cause| check_on(Caps::common(), &[texture(desc), Call::Blit(blit)], cause);
    let of = |format| TextureDesc { format, ..FLAT };
    let (from, to) = (Blit { src: NEW, ..script::BLIT }, Blit { dst: NEW, ..script::BLIT });
    check(FLAT, Blit { src: Image { layer: 1, ..NEW }, ..from }, "no layer 1");
    check(FLAT, Blit { bounds: Rect { x: 1, ..WHOLE }, ..to }, "outside texture 9");
    check(TextureDesc { samples: 4, ..FLAT }, to, "multisampled");
    check(of(Format::R8ui), from, "from R8ui to Rgba8");
    check(of(Format::Etc1), Blit { dst: NEW, ..from }, "from Etc1 to Etc1");
    check(of(Format::Z16), Blit { dst: NEW, ..from }, "of Color");
    check(of(Format::Z16), Blit { aspect: Aspect::Depth, ..to }, "of Depth");
    check(of(Format::Z16), Blit { aspect: Aspect::DepthStencil, dst: NEW, ..from }, "Stencil");
}

#[test]
fn streamed_vertices_must_fit_their_buffers() {
    let check = |calls: &[Call], cause| check_on(Caps::common(), calls, cause);
    check(&[script::stream(15, 4), script::stream(16, 4)], "64 bytes at offset 4 reach outside");
    check(&[script::stream(1, 2)], "does not start at a word");
    check(&[Call::DestroyProgram(ProgramId(0)), script::stream(1, 0)], "program 0 does not");
    let (draw, target) = (
        DrawCall::new(Topology::Triangles, 2),
        StreamTarget { buffer: BUFFER, offset: 0, words: 1 },
    );
    let stream = |draw: &DrawCall, targets| [Call::StreamOut { draw: draw.clone(), targets }];
    check(&stream(&draw, vec![target; 5]), "too many buffers");
    check(&stream(&draw, vec![StreamTarget { words: u32::MAX, ..target }; 2]), "words to stream");
    let indices = IndexSource::Buffer(IndexType::U8, BUFFER, 0);
    check(&stream(&DrawCall { indices, ..draw.clone() }, vec![target]), "has indices");
    let endless = DrawCall { count: 3 << 29, instances: 1 << 30, ..draw };
    check(&stream(&endless, vec![StreamTarget { words: 128, ..target }]), "outside buffer 1");
}

#[test]
fn a_relinked_program_never_samples_a_stale_binding() {
    let stale = [Call::DestroyTexture(PICTURE.texture), script::draw(IndexSource::From(0))];
    let unbindings = |adapt: fn(Player) -> Player| {
        let device = Logbook::default();
        let mut player = adapt(Player::new(&device).unwrap());
        script::set_up().iter().chain(&stale).for_each(|call| player.play(call).unwrap());
        device.count(|call| matches!(call, Call::Bind(Binding::Sampler(0, None))))
    };
    assert_eq!(unbindings(|player| player), 0);
    assert_eq!(unbindings(|player| player.with_relink(as_lowered)), 1);
}

fn as_lowered(origin: &Origin) -> (ir::ValidShader, ir::ValidShader) {
    (origin.vertex.clone(), origin.fragment.clone())
}
