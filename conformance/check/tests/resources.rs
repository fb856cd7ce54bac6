//! Buffers that the device writes, and queries, on every device.

use std::sync::Arc;

use tilepipe_check::Check;
use tilepipe_pipe::ir::ValidShader;
use tilepipe_pipe::*;
use tilepipe_reference::Reference;

const TARGET: Image = Image::base(TextureId(0));
const VERTICES: BufferId = BufferId(0);
const SPARE: BufferId = BufferId(1);

fn devices() -> Vec<Arc<dyn Screen>> {
    let jit = Arc::new(tilepipe_host::Screen::new(Default::default()));
    let sim = Arc::new(tilepipe_sim::Screen::new(Default::default()));
    let check = Check::new([jit.clone(), sim.clone()], 0, |_| panic!("the devices differ"));
    vec![Arc::new(Reference), jit, sim, Arc::new(check)]
}

/// Two triangles that fill the columns of the 4×4 target from `left` to `right`.
fn columns(left: u8, right: u8) -> Vec<u8> {
    let [left, right] = [left, right].map(|column| f32::from(column) / 2.0 - 1.0);
    [left, -1.0, right, -1.0, left, 1.0, right, 1.0]
        .into_iter()
        .flat_map(f32::to_le_bytes)
        .collect()
}

fn program(fragment: &str) -> Program {
    let shader = |text: &str| text.parse::<ValidShader>().unwrap();
    let vertex =
        shader("VERT\nDCL IN[0], GENERIC[0]\nDCL OUT[0], POSITION\nMOV OUT[0], IN[0]\nEND");
    let fragment = shader(&format!("FRAG\nDCL OUT[0], COLOR\n{fragment}\nEND"));
    let origin = Origin {
        vertex_source: String::new(),
        fragment_source: String::new(),
        vertex: vertex.clone(),
        fragment: fragment.clone(),
        symbols: Vec::new(),
    };
    Program { vertex, fragment, origin: origin.into() }
}

/// Ready to draw [`VERTICES`] in white.
fn context(screen: &dyn Screen) -> Box<dyn Context> {
    let mut context = screen.create_context().unwrap();
    let white = program("IMM[0] FLT32 {1, 1, 1, 1}\nMOV OUT[0], IMM[0]");
    context.create_program(ProgramId(0), &white).unwrap();
    context.create_texture(TARGET.texture, &TextureDesc::flat(Format::R8, 4, 4)).unwrap();
    for (id, data) in [(VERTICES, columns(0, 1)), (SPARE, columns(2, 4))] {
        context.create_buffer(id, data.len()).unwrap();
        context.write_buffer(id, 0, &data);
    }
    let colors = [Some(TARGET), None, None, None];
    let format = VertexFormat::floats(2);
    for binding in [
        Binding::Framebuffer(Framebuffer { colors, width: 4, height: 4, ..Framebuffer::default() }),
        Binding::Viewport(Viewport { width: 4, height: 4, far: 1.0, ..Viewport::default() }),
        Binding::Program(ProgramId(0)),
        Binding::Attribute(
            0,
            Attribute::Array { buffer: Some(VERTICES), offset: 0, stride: 8, format, divisor: 0 },
        ),
    ] {
        context.bind(&binding);
    }
    context
}

fn draw(context: &mut dyn Context) {
    context.draw(&Draw::new(Topology::TriangleStrip, 4));
}

#[test]
fn a_copy_between_buffers_comes_between_the_draws_around_it() {
    for screen in devices() {
        let mut context = context(&*screen);
        draw(&mut *context);
        context
            .copy_buffer(VERTICES, 0, BufferRange { buffer: SPARE, offset: 0, size: 32 })
            .unwrap();
        draw(&mut *context);
        let mut read = [0; 8];
        context.read_buffer(VERTICES, 8, &mut read).unwrap();
        assert_eq!(read, columns(2, 4)[8..16], "{}", screen.name());
        context.finish();
        assert_eq!(context.inspect(TARGET), [255, 0, 255, 255].repeat(4), "{}", screen.name());
    }
}

#[test]
fn a_query_counts_the_draws_within_it_or_is_refused() {
    for screen in devices() {
        for (kind, each) in [(QueryKind::Primitives, 2), (QueryKind::SamplesPassed, 4)] {
            let (mut context, id) = (context(&*screen), QueryId(0));
            draw(&mut *context);
            let begun = context.begin_query(id, kind, 100);
            assert_eq!(begun.is_ok(), screen.caps().features.contains(kind.feature()));
            if begun.is_ok() {
                draw(&mut *context);
                assert_eq!(context.read_query(id), Ok(100 + each));
                draw(&mut *context);
                context.end_query(id);
                draw(&mut *context);
                assert_eq!(context.read_query(id), Ok(100 + 2 * each), "{}", screen.name());
            }
            assert_eq!(context.take_errors(), []);
        }
    }
}

#[test]
fn a_shader_reads_the_bound_range_of_a_uniform_buffer_or_is_refused() {
    let sum = program("DCL CONST[2][0..1]\nADD OUT[0], CONST[2][0], CONST[2][1]");
    for screen in devices() {
        let mut context = context(&*screen);
        let created = context.create_program(ProgramId(1), &sum);
        assert_eq!(created.is_ok(), screen.caps().max_uniform_buffers >= 2, "{}", screen.name());
        if created.is_ok() {
            let values = [9f32, 0.2, 0.0, 0.0, 0.0, 0.4, 0.0, 0.0].map(f32::to_le_bytes);
            context.write_buffer(SPARE, 0, values.as_flattened());
            context.bind(&Binding::Program(ProgramId(1)));
            // The second register's first word is cut short, and then whole.
            for (size, sum) in [(19, 51), (20, 153)] {
                let range = BufferRange { buffer: SPARE, offset: 4, size };
                context.bind(&Binding::UniformBuffer(1, Some(range)));
                draw(&mut *context);
                assert_eq!(context.inspect(TARGET), [sum, 0, 0, 0].repeat(4), "{}", screen.name());
            }
        }
    }
}

#[test]
fn a_recording_of_the_reference_is_offered_only_what_every_device_replays() {
    let offered = tilepipe_capture::Recorder::new(Arc::new(Reference), "unused", 0).caps();
    assert_ne!(offered, Reference.caps());
    for screen in devices() {
        assert_eq!(offered.intersect(screen.caps()), offered, "{}", screen.name());
    }
}
