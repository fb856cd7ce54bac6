//! Running a scene of glmark2.

use std::fs;

use anyhow::{Context, ensure};

use crate::launch::Launch;
use crate::measure::{Identity, Timing};

/// Gives its timing, and its peak memory in KiB.
pub fn run(scene: &str, duration: f64, launch: &Launch<'_>) -> anyhow::Result<(Timing, u64)> {
    let renderer = launch.renderer;
    let program = if renderer.variant.is_desktop() { "glmark2" } else { "glmark2-es2" };
    let results = launch.file("results.csv");
    let mut command = launch.command(program);
    command.args(["--off-screen", "--size", &renderer.size.to_string()]);
    command.args(["--results", "fps:cpu", "--results-file"]).arg(&results);
    if renderer.driver.needs_warm_up() {
        command.args(["--benchmark", &format!("{scene}:nframes=1")]);
    }
    let length = match renderer.frames {
        Some(frames) => format!("duration=1000000:nframes={frames}"),
        None => format!("duration={duration}"),
    };
    command.args(["--benchmark", &format!("{scene}:{length}")]);
    let (_, peak_kib) = launch.run(command)?;
    let results = fs::read_to_string(results).context("glmark2 left no results")?;
    Ok((parse_results(&results)?, peak_kib))
}

/// Reads the last scene of glmark2's results file, whose first row describes the driver.
fn parse_results(results: &str) -> anyhow::Result<Timing> {
    let rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(results.as_bytes())
        .into_records()
        .collect::<Result<Vec<_>, _>>()?;
    let [driver, .., scene] = &rows[..] else { anyhow::bail!("glmark2 ran no scene") };
    let status = scene.iter().next_back().unwrap_or_default();
    ensure!(status == "Success", "glmark2 says `{status}`");
    let (_name, _fps, wall_ms, user_ms, system_ms): (String, f64, f64, f64, f64) =
        scene.deserialize(None)?;
    let field = |at| driver.get(at).map(str::to_owned).context("glmark2 names no driver");
    Ok(Timing {
        identity: Identity { renderer: field(4)?, version: field(5)? },
        wall_ms,
        cpu_ms: user_ms + system_ms,
    })
}

#[cfg(test)]
mod tests {
    use super::parse_results;

    const DRIVER: &str = r#""glmark2 -b x","glmark2","2023.01","Mesa","llvmpipe (15, 256)","3.2""#;

    #[test]
    fn the_warm_up_does_not_count() {
        let results =
            format!("{DRIVER}\n[a],12,85.4,54.5,13.9,47,Success\n[a],250,4.0,6.5,0.5,90,Success\n");
        let timing = parse_results(&results).unwrap();
        assert_eq!(timing.identity.renderer, "llvmpipe (15, 256)");
        assert_eq!(timing.identity.version, "3.2");
        assert_eq!((timing.wall_ms, timing.cpu_ms), (4.0, 7.0));
    }

    #[test]
    fn a_scene_that_did_not_run_is_an_error() {
        let error = parse_results(&format!("{DRIVER}\n[a],Unsupported\n")).unwrap_err();
        assert_eq!(error.to_string(), "glmark2 says `Unsupported`");
    }
}
