//! The commands that compare pixels with what a file expects.

use tilepipe_client::Gl;

use crate::outcome::Result;
use crate::value::{floats, integers};

/// piglit's, for each channel and for depth.
const DEFAULT_TOLERANCE: f32 = 0.01;

pub struct Prober {
    tolerance: [f32; 4],
    /// The surface, if it has been read since it last changed.
    pixels: Option<Vec<[u8; 4]>>,
}

impl Default for Prober {
    fn default() -> Self {
        Self { tolerance: [DEFAULT_TOLERANCE; 4], pixels: None }
    }
}

impl Prober {
    pub fn forget_pixels(&mut self) {
        self.pixels = None;
    }

    pub fn execute(&mut self, gl: &Gl, words: &[&str]) -> Result {
        let [width, height] = gl.size();
        let scale = |part: f32, whole: i32| (part * whole as f32) as i32;
        let (rect, channels, color) = match *words {
            ["tolerance", ref values @ ..] => {
                return floats(values).map(|all| self.tolerance = all);
            }
            ["probe", "depth", ref rest @ ..] => return probe_depth(gl, rest),
            // piglit only warns of a mismatch.
            ["probe", "warn", "all", "rgba", ref color @ ..] => {
                return floats::<4>(color).map(drop);
            }
            ["probe", "all", channels, ref color @ ..] => ([0, 0, width, height], channels, color),
            ["probe", "rect", channels, ref rest @ ..] => (integers(rest)?, channels, &rest[4..]),
            ["probe", channels, ref rest @ ..] => {
                let [x, y] = floats(rest)?;
                ([x as i32, y as i32, 1, 1], channels, &rest[2..])
            }
            ["relative", "probe", "rect", channels, ref rest @ ..] => {
                let [x, y, w, h] = floats(rest)?;
                let rect = [scale(x, width), scale(y, height), scale(w, width), scale(h, height)];
                (rect, channels, &rest[4..])
            }
            ["relative", "probe", channels, ref rest @ ..] => {
                let [x, y] = floats(rest)?;
                let (x, y) = (scale(x, width).min(width - 1), scale(y, height).min(height - 1));
                ([x, y, 1, 1], channels, &rest[2..])
            }
            _ => return Err("the probe is incomplete".into()),
        };
        match channels {
            "rgb" => self.compare(gl, rect, &floats::<3>(color)?),
            "rgba" => self.compare(gl, rect, &floats::<4>(color)?),
            _ => Err(format!("expected `rgb` or `rgba`, found `{channels}`")),
        }
    }

    fn compare(&mut self, gl: &Gl, rect: [i32; 4], expected: &[f32]) -> Result {
        let pixels = self.pixels.get_or_insert_with(|| gl.read_colors());
        for (x, y, index) in positions(gl, rect)? {
            let found = &pixels[index].map(|channel| f32::from(channel) / 255.0)[..expected.len()];
            if !(0..found.len()).all(|c| (found[c] - expected[c]).abs() <= self.tolerance[c]) {
                return Err(format!("the pixel at ({x}, {y}) is {found:.3?}, not {expected:.3?}"));
            }
        }
        Ok(())
    }
}

fn probe_depth(gl: &Gl, words: &[&str]) -> Result {
    let [x, y, expected] = floats(words)?;
    let depths = gl.read_depths();
    gl.check_error().map_err(|_| "only a test of desktop GLSL can read depth")?;
    positions(gl, [x as i32, y as i32, 1, 1])?.try_for_each(|(x, y, index)| match depths[index] {
        found if (found - expected).abs() <= DEFAULT_TOLERANCE => Ok(()),
        found => Err(format!("the depth at ({x}, {y}) is {found:.3}, not {expected:.3}")),
    })
}

/// Each pixel of a rectangle, and its index in the surface.
fn positions(gl: &Gl, [x, y, w, h]: [i32; 4]) -> Result<impl Iterator<Item = (i32, i32, usize)>> {
    let [width, height] = gl.size();
    if x < 0 || y < 0 || w <= 0 || h <= 0 || w > width - x || h > height - y {
        return Err(format!(
            "{w}×{h} pixels at ({x}, {y}) are not within the {width}×{height} window"
        ));
    }
    Ok((y..y + h).flat_map(move |y| (x..x + w).map(move |x| (x, y, (y * width + x) as usize))))
}
