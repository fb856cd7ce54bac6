//! The exact counts of occlusion queries, which OpenGL ES shows only as true or false.

use std::sync::{Arc, mpsc};

use tilepipe_gpu::stats::{Counter, Frame};
use tilepipe_pipe::ir::ValidShader;
use tilepipe_pipe::*;

use crate::options;

const VERTEX: &str = "VERT
    DCL IN[0]
    DCL OUT[0], POSITION
    DCL CONST[0]
    ADD OUT[0], IN[0], CONST[0]
    END";
const PLAIN: &str = "FRAG
    DCL IN[0], POSITION, LINEAR
    DCL OUT[0], COLOR
    MOV OUT[0], IN[0]
    END";
/// Discards the first 16 columns.
const CUT: &str = "FRAG
    DCL IN[0], POSITION, LINEAR
    DCL OUT[0], COLOR
    DCL TEMP[0]
    IMM[0] FLT32 {-16.0, 0.0, 0.0, 0.0}
    ADD TEMP[0], IN[0].xxxx, IMM[0].xxxx
    KILL_IF TEMP[0]
    MOV OUT[0], IN[0]
    END";
const SIDE: u32 = 64;
/// The program and the depth of each layer, and how many of its columns pass.
const LAYERS: [(u32, f32, u32); 5] =
    [(0, 0.5, 64), (0, 0.3, 64), (0, 0.4, 0), (1, 0.1, 48), (0, 0.2, 16)];

fn prepare(context: &mut dyn Context, samples: u8) {
    let [color, depth] = [(0, Format::Rgba8), (1, Format::Z16)].map(|(id, format)| {
        let desc = TextureDesc { samples, ..TextureDesc::flat(format, SIDE, SIDE) };
        context.create_texture(TextureId(id), &desc).unwrap();
        Some(Image::base(TextureId(id)))
    });
    for (id, fragment) in (0..).zip([PLAIN, CUT]) {
        let [vertex, fragment] =
            [VERTEX, fragment].map(|text| text.parse::<ValidShader>().unwrap());
        let (vertex_source, fragment_source, symbols) = Default::default();
        let origin = Origin {
            vertex_source,
            fragment_source,
            vertex: vertex.clone(),
            fragment: fragment.clone(),
            symbols,
        };
        let program = Program { vertex, fragment, origin: Arc::new(origin) };
        context.create_program(ProgramId(id), &program).unwrap();
    }
    let (colors, width, height) = ([color, None, None, None], SIDE, SIDE);
    let format = VertexFormat::floats(2);
    let tests = DepthStencil { depth_func: CompareFunc::Less, depth_write: true, stencil: None };
    let bindings = [
        Binding::Framebuffer(Framebuffer { colors, depth, stencil: None, width, height }),
        Binding::Viewport(Viewport { width, height, far: 1.0, ..Viewport::default() }),
        Binding::DepthStencil(tests),
        Binding::Attribute(
            0,
            Attribute::Array { buffer: None, offset: 0, stride: 8, format, divisor: 0 },
        ),
    ];
    bindings.iter().for_each(|binding| context.bind(binding));
}

/// Three equal frames, with a query for each layer and one for them all.
fn film(settings: &str, samples: u8, inspects: bool) -> Vec<Frame> {
    let ((sender, frames), mut options) = (mpsc::channel(), options(settings));
    options.observer = Some(Arc::new(move |frame: Frame| sender.send(frame).unwrap()));
    let context = &mut *tilepipe_sim::Screen::new(options).create_context().unwrap();
    prepare(context, samples);
    let corners = [-1.0f32, -1.0, 3.0, -1.0, -1.0, 3.0].map(f32::to_le_bytes);
    let cover = Draw { user_vertices: corners.as_flattened(), ..Draw::new(Topology::Triangles, 3) };
    for first in [0, 10, 20] {
        context.clear(&Clear { color_mask: 0xf, depth: Some(1.0), ..Clear::default() });
        context.begin_query(QueryId(first), QueryKind::SamplesPassed, 7).unwrap();
        let mut expected = vec![7];
        for (id, (program, depth, columns)) in (first + 1..).zip(LAYERS) {
            context.begin_query(QueryId(id), QueryKind::SamplesPassed, 0).unwrap();
            context.bind(&Binding::Program(ProgramId(program)));
            context.set_constants(&[[0, 0, depth.to_bits(), 0]]);
            context.draw(&cover);
            context.end_query(QueryId(id));
            let passed = u64::from(columns * SIDE) * u64::from(samples);
            expected.push(passed);
            expected[0] += passed;
            assert!(!inspects || context.inspect_query(QueryId(first)) == Ok(expected[0]));
        }
        context.end_query(QueryId(first));
        context.end_frame(None);
        let read = (first..first + 6).map(|id| context.read_query(QueryId(id)).unwrap());
        assert_eq!(Vec::from_iter(read), expected, "`{settings}`, {samples} samples");
    }
    context.end_frame(None);
    frames.try_iter().collect()
}

#[test]
fn no_technique_changes_a_count_and_looking_at_one_changes_no_counter() {
    let gpus = [
        "",
        "architecture=Tbr tile_size=4 parameter_buffer_kib=2",
        "architecture=Imr",
        "rendering_elimination=true transaction_elimination=true",
    ];
    for (settings, samples) in gpus.into_iter().flat_map(|gpu| [(gpu, 1), (gpu, 4)]) {
        let [alone, watched] = [false, true].map(|inspects| film(settings, samples, inspects));
        assert!(alone == watched, "`{settings}`, {samples} samples");
        assert_eq!(alone[2].counters[Counter::TilesSkipped], 0);
    }
}
