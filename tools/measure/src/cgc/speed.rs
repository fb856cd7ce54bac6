//! The time from GLSL to gp4 text, and how it grows with a shader's length.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use tilepipe_glsl::{Stage, Version};

use crate::Report;
use crate::corpus::Shader;

/// Each time is the least of so many runs, since other work on the machine can only add to it.
const RUNS: usize = 15;
const SHORT: usize = 30;

/// Steps that a shader repeats. `#` stands for the step's number, so that no two are the same.
const STEPS: [(&str, &str); 4] = [
    ("arithmetic", "c = fract(c * #.5 + c.yzwx); c.xyz += normalize(c.wzy + v.xyz) * dot(c, u);"),
    ("textures", "c += texture2D(s, v.xy + u.zw * #.5) * texture2D(s, c.xy).w;"),
    (
        "branches",
        "if (c.x > #.5 * v.y) { c = texture2D(s, c.zw); } else { c.xy = sin(c.yx * u.x); }",
    ),
    ("loops", "for (int i = 0; i < n; i++) { c = c * v + #.5; if (c.y > u.x) break; }"),
];

pub fn measure(shaders: &[Shader], report: &mut Report) -> Result<()> {
    report.line("## Speed: GLSL to gp4\n");
    report.line(format!("| Shader | ms for {SHORT} steps | ms for {} | Ratio |", 10 * SHORT));
    report.line("|---|--:|--:|--:|");
    let mut steepest = 0f64;
    for (name, step) in STEPS {
        let times = milliseconds(&[repeated(step, SHORT), repeated(step, 10 * SHORT)])?;
        let ratio = times[1] / times[0];
        report.line(format!("| {name} | {:.2} | {:.2} | {ratio:.1} |", times[0], times[1]));
        steepest = steepest.max(ratio);
    }
    let mut times = milliseconds(shaders)?;
    times.sort_by(f64::total_cmp);
    let (count, median, longest) = (times.len(), times[times.len() / 2], times[times.len() - 1]);
    report.line("");
    let finding = format!("median {median:.2} ms over {count} shaders, longest {longest:.2} ms");
    report.target(median < 1.0, finding + "; median below 1 ms");
    let finding = format!("ten times the length takes up to {steepest:.1} times as long");
    report.target(steepest <= 15.0, finding + "; at most 15");
    Ok(())
}

fn repeated(step: &str, count: usize) -> Shader {
    let steps: String = (0..count).map(|at| step.replace('#', &at.to_string()) + "\n").collect();
    let source = format!(
        "precision highp float; uniform sampler2D s; uniform vec4 u; uniform int n; varying vec4 v;
        void main() {{ vec4 c = v;\n{steps}gl_FragColor = c; }}"
    );
    Shader {
        name: format!("{count} steps"),
        stage: Stage::Fragment,
        source,
        version: Version::Es100,
    }
}

/// The shaders take turns, so that a drift in the machine's speed reaches all of them.
fn milliseconds(shaders: &[Shader]) -> Result<Vec<f64>> {
    let mut least = vec![f64::INFINITY; shaders.len()];
    for _ in 0..RUNS {
        for (shader, least) in shaders.iter().zip(&mut least) {
            let start = Instant::now();
            black_box(shader.compile().with_context(|| format!("cannot compile {}", shader.name))?);
            *least = least.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    Ok(least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_step_is_optimised_away() {
        for (name, step) in STEPS {
            let [short, long] = [2, 20].map(|count| repeated(step, count).compile().unwrap().main);
            assert!(long.instructions > 4 * short.instructions, "{name}");
        }
    }
}
