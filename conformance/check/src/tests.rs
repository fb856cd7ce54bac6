//! A reference device against one that spoils a kind of call: what is caught, and what is said.

use std::sync::{Arc, mpsc};

use tilepipe_capture::{Call, DrawCall, Listener, Tap};
use tilepipe_ir::ValidShader;
use tilepipe_pipe::*;
use tilepipe_reference::{Device, Reference};

use crate::{Backends, Check};

const TARGET: Image = Image::base(TextureId(0));
const COPY: Image = Image::base(TextureId(1));
const BUFFER: BufferId = BufferId(0);
const QUERY: QueryId = QueryId(0);
const WHOLE: Rect = Rect { x: 0, y: 0, width: 4, height: 4 };
const PIXEL: Rect = Rect { x: 2, y: 1, width: 1, height: 1 };

/// What a faulty device does after each call.
type Spoil = fn(&Call<&[u8]>, &mut Device);

struct Faulty(Spoil, Device);

impl Screen for Faulty {
    fn name(&self) -> String {
        "faulty".into()
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Ok(Box::new(Tap(Self(self.0, Device::default()))))
    }
}

impl Listener for Faulty {
    fn device(&mut self) -> &mut dyn Context {
        &mut self.1
    }

    fn heard(&mut self, call: &Call<&[u8]>) {
        self.0(call, &mut self.1);
    }
}

/// Each instance is a point, a pixel further right than the last, which streams its `x` plus the
/// first word of [`BUFFER`].
fn program() -> Program {
    let vertex: ValidShader = "VERT\nDCL SV[0], INSTANCEID\nDCL OUT[0], POSITION\n\
        DCL OUT[1], GENERIC[0]\nDCL CONST[1][0]\nDCL TEMP[0]\nIMM[0] FLT32 {0.5, -0.75, 0, 1}\n\
        I2F TEMP[0].x, SV[0].xxxx\nMAD TEMP[0], TEMP[0].xxxx, IMM[0].xzzz, IMM[0].yyzw\n\
        MOV OUT[0], TEMP[0]\nADD OUT[1], TEMP[0].xxxx, CONST[1][0].xxxx\nEND"
        .parse()
        .unwrap();
    let fragment: ValidShader = "FRAG\nDCL IN[0], GENERIC[0], CONSTANT\nDCL OUT[0], COLOR\n\
        IMM[0] FLT32 {1, 1, 1, 1}\nMOV OUT[0], IMM[0]\nEND"
        .parse()
        .unwrap();
    let origin = Origin {
        vertex_source: String::new(),
        fragment_source: String::new(),
        vertex: vertex.clone(),
        fragment: fragment.clone(),
        symbols: Vec::new(),
    };
    Program { vertex, fragment, origin: origin.into() }
}

fn points(instances: u32) -> DrawCall {
    DrawCall { instances, ..DrawCall::new(Topology::Points, 1) }
}

fn stream(instances: u32, offset: usize) -> Call {
    let targets = vec![StreamTarget { buffer: BUFFER, offset, words: 2 }];
    Call::StreamOut { draw: points(instances), targets }
}

fn begin(kind: QueryKind) -> Call {
    Call::BeginQuery { id: QUERY, kind, start: 0 }
}

/// The diagnosis of each difference that `work` shows, and the context afterwards.
fn run(spoil: Spoil, work: &[Call]) -> (Vec<String>, Box<dyn Context>) {
    let screens: [Arc<dyn Screen>; 2] =
        [Arc::new(Reference), Arc::new(Faulty(spoil, Device::default()))];
    let (sender, heard) = mpsc::channel();
    let check = Check::new(screens.clone(), 0, move |difference| {
        sender
            .send(Backends::default().diagnose_on(difference, &screens).unwrap().to_string())
            .unwrap();
    });
    let (desc, colors) = (TextureDesc::flat(Format::R8, 4, 4), [Some(TARGET), None, None, None]);
    let setup = [
        Call::CreateProgram { id: ProgramId(0), program: program() },
        Call::CreateTexture { id: TARGET.texture, desc },
        Call::CreateTexture { id: COPY.texture, desc },
        Call::CreateBuffer { id: BUFFER, size: 600 },
    ];
    let bindings = [
        Binding::Framebuffer(Framebuffer { colors, width: 4, height: 4, ..Framebuffer::default() }),
        Binding::Viewport(Viewport { width: 4, height: 4, far: 1.0, ..Viewport::default() }),
        Binding::Program(ProgramId(0)),
        Binding::UniformBuffer(0, Some(BufferRange { buffer: BUFFER, offset: 0, size: 4 })),
    ];
    let mut context = check.create_context().unwrap();
    for call in [&setup[..], &bindings.map(Call::Bind), work, &[Call::Finish]].concat() {
        call.apply(&mut *context).unwrap();
    }
    assert_eq!(context.take_errors(), []);
    (heard.try_iter().collect(), context)
}

/// There is one difference, and its diagnosis has all of `words`.
#[track_caller]
fn finds(spoil: Spoil, work: &[Call], words: &[&str]) {
    assert_eq!(run(|_, _| (), work).0, [""; 0]);
    let (found, _) = run(spoil, work);
    assert_eq!(found.len(), 1, "{found:#?}");
    words.iter().for_each(|word| assert!(found[0].contains(word), "{word}\n{}", found[0]));
}

#[test]
fn a_streamed_word_is_named_once_and_earlier_streams_are_part_of_the_state() {
    let spoil: Spoil = |call, device| {
        if matches!(call, Call::StreamOut { draw, .. } if draw.instances == 3) {
            device.write_buffer(BUFFER, 40 + 20, &9f32.to_le_bytes());
        }
    };
    let read = Call::ReadBuffer(BufferRange { buffer: BUFFER, offset: 0, size: 600 });
    let work = [
        Call::Draw(points(1)),
        stream(1, 0),
        Call::Flush,
        Call::Draw(points(2)),
        stream(3, 40),
        read,
    ];
    let words = [
        "in transform feedback: 1 word of buffer 0",
        "word 1 of captured vertex 2",
        "sim          9.0 (0x41100000)\n  reference    -0.5 ",
        "The simulator stands alone",
        "storing streamed vertices",
    ];
    finds(spoil, &work, &words);
}

#[test]
fn a_buffer_is_compared_after_a_copy_and_at_a_read() {
    let spoil: Spoil = |call, device| {
        if matches!(call, Call::CopyBuffer { .. } | Call::Flush) {
            device.write_buffer(BUFFER, 570, &[7]);
        }
    };
    let src = BufferRange { buffer: BUFFER, offset: 0, size: 300 };
    let copy = Call::CopyBuffer { dst: BUFFER, offset: 290, src };
    finds(spoil, &[copy], &["1 byte of buffer 0", "at offset 570", "copying between buffers"]);
    let read = Call::ReadBuffer(BufferRange { offset: 300, ..src });
    finds(spoil, &[Call::Flush, read], &["at offset 570", "sim          7", "on new contexts"]);
}

#[test]
fn a_blit_is_compared() {
    let spoil: Spoil = |call, device| {
        if let Call::Blit(blit) = call {
            device.write_texture(blit.dst, PIXEL, &[9]);
        }
    };
    let (from, to, filter) = ([[0, 0], [4, 1]], [[4, 0], [0, 4]], Filter::Nearest);
    let blit =
        Blit { src: TARGET, from, dst: COPY, to, bounds: WHOLE, filter, aspect: Aspect::Color };
    let words = ["in a blit: 1 pixel", "(2, 1)", "reference    [255]", "is blitting"];
    finds(spoil, &[Call::Draw(points(2)), Call::Blit(blit)], &words);
}

#[test]
fn a_later_instance_is_told_from_the_first() {
    let spoil: Spoil = |call, device| {
        if matches!(call, Call::Draw(draw) if draw.instances > 1) {
            device.write_texture(TARGET, PIXEL, &[9]);
        }
    };
    finds(
        spoil,
        &[1, 4].map(points).map(Call::Draw),
        &["draw 1:", "of an instance after the first"],
    );
}

#[test]
fn a_count_is_traced_to_its_draw_and_reported_once() {
    let twice: Spoil = |call, device| {
        if let Call::Draw(draw @ DrawCall { instances: 3, .. }) = call {
            device.draw(&draw.as_draw());
        }
    };
    for (kind, counted, stage) in [
        (QueryKind::SamplesPassed, "the samples that query 0", "counting covered samples"),
        (QueryKind::Primitives, "the primitives that query 0", "counting primitives"),
    ] {
        let [one, three] = [1, 3].map(points).map(Call::Draw);
        let (end, read) = (Call::EndQuery(QUERY), Call::ReadQuery(QUERY));
        let passes = [
            begin(kind),
            one.clone(),
            three.clone(),
            Call::Flush,
            one.clone(),
            end.clone(),
            read.clone(),
        ];
        let words =
            ["draw 1:", counted, "jit          4\n  sim          7\n  reference    4", stage];
        finds(twice, &passes, &words);
        finds(twice, &[begin(kind), one, three, end, read, Call::DestroyQuery(QUERY)], &words);
    }
}

#[test]
fn timestamps_are_the_second_devices_and_never_differ() {
    let fixed: Spoil = |call, device| {
        if let &Call::BeginQuery { id, kind, .. } = call {
            device.begin_query(id, kind, 1234).unwrap();
        }
    };
    let work = [
        begin(QueryKind::Timestamp),
        Call::EndQuery(QUERY),
        Call::Draw(points(1)),
        Call::ReadQuery(QUERY),
    ];
    let (found, mut context) = run(fixed, &work);
    assert_eq!((found, context.read_query(QUERY)), (Vec::new(), Ok(1234)));
}

#[test]
fn a_pass_that_uploads_much_is_compared_on_the_way() {
    let spoil: Spoil = |call, device| {
        if matches!(call, Call::Draw(draw) if draw.instances == 1) {
            device.write_texture(TARGET, PIXEL, &[9]);
        }
    };
    let (id, size) = (BufferId(1), crate::agreed::MOST_LOGGED_BYTES + 1);
    let work = [
        Call::CreateBuffer { id, size },
        Call::Draw(points(1)),
        Call::WriteBuffer { id, offset: 0, data: std::iter::repeat_n(0, size).collect() },
        // At the end of the pass, this would have hidden the fault.
        Call::Clear(Clear { color_mask: 0xf, ..Clear::default() }),
    ];
    finds(spoil, &work, &["pass 0"]);
}
