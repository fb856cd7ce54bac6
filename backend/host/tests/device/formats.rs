//! Every row of the format table, on this device and on the simulator.

use tilepipe_pipe::*;

use crate::harness::{Script, check_with_simulator};
use crate::shaders::{FRAGMENT, INTEGER, PASS_ON, TEXTURED};
use crate::states::is_integer;

/// Runs a script for each format that the devices take and that passes `wanted`.
fn for_each(seeds: u64, wanted: fn(Format) -> bool, script: impl Fn(&mut Script, Format)) {
    let offered = tilepipe_host::Screen::default().caps().formats;
    let formats = FormatSet::of(|format| offered.contains(format) && wanted(format));
    assert_ne!(formats, FormatSet::default());
    check_with_simulator(seeds, |run| formats.iter().for_each(|format| script(run, format)));
}

/// Clears at times, and draws with a new state each time.
fn draw_thrice(script: &mut Script, bind_state: fn(&mut Script)) {
    let format = script.desc(script.framebuffer.colors[0].unwrap()).format;
    let shaders = if is_integer(format) { INTEGER } else { FRAGMENT };
    for fragment in [shaders[0], shaders[0], script.pick(shaders)] {
        script.program(PASS_ON, fragment);
        bind_state(script);
        script.set_constants();
        if script.one_in(3) {
            script.clear();
        }
        script.triangles();
    }
}

#[test]
fn colours_are_cleared_blended_and_fetched() {
    for_each(8, Format::is_color_target, |script, format| {
        let samples = script.pick(&[1, 1, 4]);
        script.targets([19, 12], samples, &[format]);
        draw_thrice(script, Script::bind_blend);
    });
}

#[test]
fn depth_and_stencil_are_tested() {
    let is_tested = |format: Format| !format.is_color();
    for_each(16, is_tested, |script, format| {
        let samples = script.pick(&[1, 1, 4]);
        script.targets([37, 22], samples, &[Format::Rgba8, format]);
        draw_thrice(script, Script::bind_tests);
    });
}

#[test]
fn textures_are_sampled() {
    let any = |_| true;
    for_each(4, any, |script, format| {
        let texture = script.texture(TextureDesc { levels: 4, ..TextureDesc::flat(format, 12, 9) });
        if is_integer(format) {
            let returns =
                if format.info().channel_type == ChannelType::Signed { "SINT" } else { "UINT" };
            let view = format!("DCL SVIEW[0], 2D, {returns}");
            script.targets([19, 12], 1, &[Format::Rgba32ui]);
            script.program(
                PASS_ON,
                &TEXTURED.replace("COLOR", "COLOR, RAW").replace("DCL SAMP[0]", &view),
            );
        } else {
            script.targets([19, 12], 1, &[Format::Rgba32f]);
            script.program(PASS_ON, TEXTURED);
        }
        script.bind_sampler(texture);
        script.triangles();
    });
}

#[test]
fn colours_are_copied_resolved_and_made_smaller() {
    for_each(4, Format::is_color_target, |script, from| {
        let others: Vec<_> =
            FormatSet::of(|to| to.is_color_target() && from.converts_to(to)).iter().collect();
        let (other, samples) = (script.pick(&others), script.pick(&[1, 4]));
        for to in [from, other] {
            let source = script.texture(TextureDesc { samples, ..TextureDesc::flat(from, 30, 8) });
            let target = script.texture(TextureDesc { levels: 3, ..TextureDesc::flat(to, 38, 10) });
            let rect = script.rect([30, 8]);
            script.context.copy_texture(target, [3, 2], source, rect);
            script.context.generate_mipmap(target.texture);
        }
    });
}

#[test]
fn a_pixel_is_copied_to_each_of_its_samples() {
    let is_target = |format: Format| format.info().is_renderable;
    for_each(3, is_target, |script, format| {
        let desc = TextureDesc { levels: 2, ..TextureDesc::flat(format, 74, 10) };
        let source = Image { level: 1, ..script.texture(desc) };
        script.targets([37, 5], 4, &[format]);
        let target = script.framebuffer.images().next().unwrap();
        script.clear();
        script.context.copy_texture(target, [0, 0], source, desc.level_rect(1));
        let pixels = script.context.inspect(source);
        let samples = pixels.chunks(format.bytes()).flat_map(|pixel| pixel.repeat(4));
        assert!(samples.eq(script.context.inspect(target)), "{format:?}");
        script.clear();
    });
}

#[test]
fn blocks_are_replaced_copied_and_discarded_between_draws() {
    for_each(12, Format::is_compressed, |script, format| {
        let Block { width, height, .. } = format.info().block;
        // The last column and row of blocks reach outside the image.
        let flat = TextureDesc::flat(format, 4 * width.max(2) - 1, 4 * width.max(2) - 1);
        let kinds = [(TextureKind::D2, 1), (TextureKind::Cube, 6), (TextureKind::D2Array, 2)];
        let (kind, layers) = script.pick(&kinds);
        let other = script.texture(TextureDesc { kind, layers, levels: 2, ..flat });
        let other = Image { layer: layers - 1, ..other };
        let texture = script.texture(TextureDesc { levels: 3, ..flat });
        let inner = Rect { x: width, y: height, width, height };
        let edge = Rect {
            x: 2 * width,
            y: height,
            width: flat.width - 2 * width,
            height: flat.height - height,
        };
        script.program(PASS_ON, TEXTURED);
        script.bind_sampler(texture);
        for step in 0..4 {
            match step {
                0 => script.write_noise(texture, edge),
                1 => script.context.copy_texture(texture, [0, height], other, inner),
                2 => script.context.copy_texture(other, [edge.x, edge.y], texture, edge),
                _ => script.context.invalidate(texture),
            }
            script.targets([19, 12], 1, &[Format::Rgba32f]);
            script.triangles();
        }
    });
}
