//! Draws scenes on the simulator with our text, then with cgc's, and compares pictures and cycles.

use std::fs;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tilepipe_glsl::{LinkOptions, Stage};

use crate::cgc::Cgc;
use crate::corpus::Shader;
use crate::{Report, glmark2, rebind};

const SIZE: &str = "320x240";
/// Between them they have loops, branches, textures, vertex texture fetch and several passes.
const SCENES: [&str; 12] = [
    "texture:texture-filter=mipmap",
    "shading:shading=phong",
    "shading:shading=cel",
    "bump:bump-render=height",
    "effect2d:kernel=1,1,1,1,1;1,1,1,1,1;1,1,1,1,1;",
    "desktop:effect=blur:blur-radius=5:passes=1:separable=true:windows=4",
    "ideas:speed=duration",
    "jellyfish",
    "terrain",
    "refract",
    "conditionals:fragment-steps=5:vertex-steps=5",
    "loop:fragment-steps=5:fragment-uniform=true:vertex-steps=5",
];
/// Rounding moves a channel by a step or two, and now and then tips a pixel over a threshold.
const TOLERANCE: u8 = 2;
const MOST_OUTLIERS: f64 = 0.005;

struct Frame {
    pixels: Vec<u8>,
    channels: usize,
    cycles: u64,
}

pub fn measure(tilepipe: &Path, cgc: &Cgc, scratch: &Path, report: &mut Report) -> Result<()> {
    report.line(format!("## Drawing: one frame of glmark2 at {SIZE}\n"));
    report
        .line(format!("| Scene | Cycles | cgc's | Ratio | Pixels off by more than {TOLERANCE} |"));
    report.line("|---|--:|--:|--:|--:|");
    let (mut totals, mut worst) = ([0; 2], 0f64);
    for (number, scene) in SCENES.iter().enumerate() {
        let folder = scratch.join(format!("scene-{number}"));
        let ours = draw(tilepipe, scene, &folder, "--dump-shaders")?;
        replace(&folder.join("shaders"), cgc).with_context(|| format!("in the scene {scene}"))?;
        let theirs = draw(tilepipe, scene, &folder, "--replace-shaders")?;
        let (ratio, off) = (ours.cycles as f64 / theirs.cycles as f64, outliers(&ours, &theirs));
        let (name, percent) = (scene.split(':').take(2).collect::<Vec<_>>().join(":"), 100.0 * off);
        report.line(format!(
            "| {name} | {} | {} | {ratio:.3} | {percent:.3}% |",
            ours.cycles, theirs.cycles
        ));
        (totals, worst) = ([totals[0] + ours.cycles, totals[1] + theirs.cycles], worst.max(off));
    }
    report.line("");
    let ratio = totals[0] as f64 / totals[1] as f64;
    report.target(ratio < 1.0, format!("{ratio:.3}× cgc's cycles in total; below 1.0×"));
    let (percent, most) = (100.0 * worst, 100.0 * MOST_OUTLIERS);
    report.target(
        worst <= MOST_OUTLIERS,
        format!("up to {percent:.3}% of pixels differ; at most {most}%"),
    );
    Ok(())
}

fn draw(tilepipe: &Path, scene: &str, folder: &Path, shader_option: &str) -> Result<Frame> {
    let [shaders, frames, stats] =
        ["shaders", "frames", "stats.json"].map(|name| folder.join(name));
    fs::create_dir_all(folder)?;
    // cgc makes no position-only program, so neither side bins with one.
    let options: [&dyn AsRef<_>; 10] = [
        // A scene may start in the dark.
        &"--frames",
        &"2",
        &"--set",
        &"position_only_binning=false",
        &shader_option,
        &shaders,
        &"--dump-frames",
        &frames,
        &"--stats",
        &stats,
    ];
    glmark2::run(tilepipe, &options, SIZE, scene)?;
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats)?)?;
    let cycles = stats["total"]["cycles"].as_u64().context("the statistics have no cycles")?;
    let file = fs::File::open(frames.join("2.png")).context("no frame was drawn")?;
    let mut reader = png::Decoder::new(BufReader::new(file)).read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().context("the frame is too large")?];
    let channels = reader.next_frame(&mut pixels)?.color_type.samples();
    ensure!(
        pixels.chunks(channels).any(|pixel| *pixel != pixels[..channels]),
        "{scene} drew nothing"
    );
    fs::remove_dir_all(frames)?;
    Ok(Frame { pixels, channels, cycles })
}

/// Puts cgc's text in place of ours for each program that was dumped.
fn replace(folder: &Path, cgc: &Cgc) -> Result<()> {
    for program in (0..).take_while(|program| folder.join(format!("{program}.vert")).exists()) {
        let read =
            |extension, stage| Shader::read(&folder.join(format!("{program}.{extension}")), stage);
        let (vertex, fragment) = (read("vert", Stage::Vertex)?, read("frag", Stage::Fragment)?);
        let linked =
            tilepipe_glsl::link(&[&vertex.unit()?, &fragment.unit()?], &LinkOptions::default())?;
        let text = |shader: &Shader| {
            Ok::<_, anyhow::Error>(cgc.compile(shader)?.context("cgc refuses a shader")?.text)
        };
        let (vertex, fragment) = (text(&vertex)?, text(&fragment)?);
        for (stage, text) in [("vert", &vertex), ("frag", &fragment)] {
            let path = |suffix| folder.join(format!("compiled/{program}.{stage}{suffix}.gp4"));
            fs::write(path(""), rebind::stage(text, &vertex, &linked)?)?;
            fs::write(path("-preamble"), "!!NVvp4.0\nEND\n")?;
        }
    }
    Ok(())
}

/// The share of pixels that differ by more than rounding explains.
fn outliers(ours: &Frame, theirs: &Frame) -> f64 {
    let pairs = ours.pixels.chunks(ours.channels).zip(theirs.pixels.chunks(theirs.channels));
    let count = pairs.len();
    let off = pairs.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > TOLERANCE));
    off.count() as f64 / count as f64
}
