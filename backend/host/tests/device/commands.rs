//! Every call takes effect as if all earlier ones had finished.

use rand::Rng;
use tilepipe_pipe::Format::*;
use tilepipe_pipe::*;

use crate::harness::{Script, Vertex, check};
use crate::shaders::{COLOR, ENDLESS, PASS_ON, SAMPLING_VERTEX, TEXTURED};

#[test]
fn passes_that_read_and_write_each_other() {
    check(12, |script| {
        let framebuffers = [(); 3].map(|()| {
            script.targets([70, 30], 1, &[Rgba8, Z24S8]);
            script.framebuffer
        });
        let programs = [script.program(PASS_ON, TEXTURED), script.program(SAMPLING_VERTEX, COLOR)];
        for _ in 0..40 {
            let framebuffer = script.pick(&framebuffers);
            let (color, rect) = (framebuffer.colors[0].unwrap(), script.rect([70, 30]));
            match script.random.random_range(0..12) {
                0 | 1 => script.draw_into(framebuffer),
                2 | 3 => script.bind_sampler(color),
                4 => script.write_noise(color, rect),
                5 => script.clear(),
                6 => {
                    let image = script.pick(&[color, framebuffer.depth.unwrap()]);
                    script.context.invalidate(image);
                }
                7 => script.context.copy_texture(
                    color,
                    [0, 0],
                    script.framebuffer.colors[0].unwrap(),
                    rect,
                ),
                8 => script.context.end_frame(None),
                _ => {
                    let program = script.pick(&programs);
                    script.bind(Binding::Program(program));
                    script.triangles();
                }
            }
        }
    });
}

#[test]
fn buffers_that_change_between_draws() {
    check(4, |script| {
        script.targets([50, 50], 1, &[Rgba8]);
        script.program(PASS_ON, COLOR);
        // The small one is copied when it is written, and the large one waited for.
        for (id, count) in [(BufferId(0), 30), (BufferId(1), 900)] {
            script.context.create_buffer(id, count * size_of::<Vertex>()).unwrap();
            script.attributes(Some(id));
            for _ in 0..10 {
                let vertices = script.vertices(30, 0.2);
                script.context.write_buffer(id, 0, bytemuck::cast_slice(&vertices));
                script.draw_bound(Topology::Triangles, 30, Indices::From(0), &[]);
            }
            script.context.destroy_buffer(id);
        }
    });
}

#[test]
fn a_pass_too_large_to_hold_at_once() {
    // The reference would take too long. Each point adds one to a float, and none may be lost.
    const POINTS: u32 = 600_000;
    let mut script = Script::on_jit(2);
    script.targets([2, 2], 1, &[Rgba32f]);
    script.context.clear(&Clear { color_mask: 0xf, ..Clear::default() });
    let sum = BlendEquation { op: BlendOp::Add, src: BlendFactor::One, dst: BlendFactor::One };
    script.bind(Binding::Blend(Blend { equations: Some([sum; 2]), color_mask: 0xf }));
    script.program(PASS_ON, COLOR);
    for (slot, value) in [(0, [-0.5, -0.5, 0.0, 1.0]), (1, [1.0; 4]), (2, [0.0; 4])] {
        script.bind(Binding::Attribute(slot, Attribute::Constant(value.map(f32::to_bits))));
    }
    script.draw_bound(Topology::Points, POINTS, Indices::From(0), &[]);
    let pixels = script.context.inspect(script.framebuffer.colors[0].unwrap());
    assert_eq!(pixels[..4], (POINTS as f32).to_le_bytes());
}

#[test]
fn a_runaway_shader_is_reported_once_and_later_draws_work() {
    let mut script = Script::on_jit(2);
    script.targets([300, 300], 1, &[Rgba8]);
    let whole = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]
        .map(|[x, y]| [[x, y, 0.0, 1.0], [1.0; 4], [0.0; 4]]);
    let endless = script.program(PASS_ON, ENDLESS);
    script.draw(Topology::Triangles, &whole);
    script.context.finish();
    assert_eq!(script.context.take_errors(), [Error::Runaway(endless, ir::Stage::Fragment)]);

    script.program(PASS_ON, COLOR);
    script.draw(Topology::Triangles, &whole);
    let pixels = script.context.inspect(script.framebuffer.colors[0].unwrap());
    assert!(pixels.iter().all(|&byte| byte == 255));
    assert_eq!(script.context.take_errors(), []);
}

#[test]
fn memory_past_the_limit_is_refused_until_some_is_freed() {
    let mut context = Script::on_jit(2).context;
    let gibibyte = TextureDesc::flat(Rgba32f, 8192, 8192);
    (0..3).for_each(|id| context.create_texture(TextureId(id), &gibibyte).unwrap());
    assert_eq!(context.create_buffer(BufferId(0), 1), Err(Error::OutOfMemory));
    context.destroy_texture(TextureId(0));
    assert_eq!(context.create_buffer(BufferId(0), 1), Ok(()));
}

#[test]
fn scan_out_flips_rows_and_swaps_red_with_blue() {
    let scan = |screen: &dyn Screen| {
        let mut script = Script::new(screen, 1);
        let image = script.texture(TextureDesc::flat(Rgbx8, 75, 70));
        script.write_noise(image, Rect { x: 0, y: 0, width: 75, height: 70 });
        let mut bgra = vec![0; 75 * 70 * 4];
        script.context.scan_out(image, 75, &mut bgra);
        bgra
    };
    assert!(scan(&tilepipe_host::Screen::default()) == scan(&tilepipe_reference::Reference));
}
