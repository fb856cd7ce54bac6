//! The commands that compare pixels with what a file expects.

use tilepipe_client::Gl;

use super::framebuffers::Surface;
use crate::outcome::Result;
use crate::value::{floats, integers};

/// piglit's, for each channel and for depth.
const DEFAULT_TOLERANCE: f32 = 0.01;

pub struct Prober {
    pub tolerance: [f32; 4],
    /// The bits of the surface's floats or integers, if it has been read since it last changed.
    pixels: Option<Vec<[u32; 4]>>,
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

    pub fn execute(&mut self, gl: &Gl, surface: Surface, words: &[&str]) -> Result {
        let [width, height] = surface.size;
        // `int` follows the channels.
        let holds_integers = words.contains(&"int");
        let words: Vec<_> = words.iter().copied().filter(|&word| word != "int").collect();
        let scale = |part: f32, whole: i32| (part * whole as f32) as i32;
        let (rect, channels, color) = match words[..] {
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
        if holds_integers != matches!(surface.ty, glow::INT | glow::UNSIGNED_INT) {
            return Err("a probe has `int` if, and only if, the framebuffer holds integers".into());
        }
        let pixels = self.pixels.get_or_insert_with(|| read(gl, surface));
        let mut found = positions(surface.size, rect)?.map(|(x, y, at)| (x, y, pixels[at]));
        let expected = match (channels, holds_integers) {
            ("rgb", false) => floats::<3>(color)?.to_vec(),
            ("rgba", false) => floats::<4>(color)?.to_vec(),
            ("rgba", true) => {
                let expected = integers::<4>(color)?;
                return found.try_for_each(|(x, y, bits)| match bits.map(u32::cast_signed) {
                    found if found == expected => Ok(()),
                    found => Err(format!("the pixel at ({x}, {y}) is {found:?}, not {expected:?}")),
                });
            }
            (_, true) => return Err(format!("expected `rgba`, found `{channels}`")),
            _ => return Err(format!("expected `rgb` or `rgba`, found `{channels}`")),
        };
        found.try_for_each(|(x, y, bits)| {
            let found = &bits.map(f32::from_bits)[..expected.len()];
            let is_right = |c: usize| is_close(found[c], expected[c], self.tolerance[c]);
            let wrong = || format!("the pixel at ({x}, {y}) is {found:.3?}, not {expected:.3?}");
            (0..found.len()).all(is_right).then_some(()).ok_or_else(wrong)
        })
    }
}

/// An infinity or a NaN is close only to its like.
pub fn is_close(found: f32, expected: f32, tolerance: f32) -> bool {
    found == expected
        || found.is_nan() && expected.is_nan()
        || (found - expected).abs() <= tolerance
}

fn read(gl: &Gl, Surface { size, ty, .. }: Surface) -> Vec<[u32; 4]> {
    if ty != glow::UNSIGNED_BYTE {
        return gl.read_words(size, ty);
    }
    let bits = |channel: u8| (f32::from(channel) / 255.0).to_bits();
    gl.read_colors_of(size).into_iter().map(|pixel| pixel.map(bits)).collect()
}

fn probe_depth(gl: &Gl, words: &[&str]) -> Result {
    let [x, y, expected] = floats(words)?;
    let depths = gl.read_depths();
    gl.check_error().map_err(|_| "only a test of desktop GLSL can read depth")?;
    positions(gl.size(), [x as i32, y as i32, 1, 1])?.try_for_each(|(x, y, index)| {
        match depths[index] {
            found if (found - expected).abs() <= DEFAULT_TOLERANCE => Ok(()),
            found => Err(format!("the depth at ({x}, {y}) is {found:.3}, not {expected:.3}")),
        }
    })
}

/// Each pixel of a rectangle, and its index in the surface.
fn positions(
    [width, height]: [i32; 2],
    [x, y, w, h]: [i32; 4],
) -> Result<impl Iterator<Item = (i32, i32, usize)>> {
    if x < 0 || y < 0 || w <= 0 || h <= 0 || w > width - x || h > height - y {
        return Err(format!(
            "{w}×{h} pixels at ({x}, {y}) are not within the {width}×{height} window"
        ));
    }
    Ok((y..y + h).flat_map(move |y| (x..x + w).map(move |x| (x, y, (y * width + x) as usize))))
}
