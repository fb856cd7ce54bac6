//! The `texture` and `texparameter` commands. A 1D texture is a 2D texture of one row.

use glow::{TEXTURE_2D, TEXTURE_3D};
use tilepipe_client::{Gl, Image};

use super::raw::enumerant;
use crate::outcome::Result;
use crate::value::{floats, integer, integers};

/// Red, green, blue and white; then yellow, magenta, cyan and black.
const COLORS: [[u8; 4]; 8] = [
    [255, 0, 0, 255],
    [0, 255, 0, 255],
    [0, 0, 255, 255],
    [255, 255, 255, 255],
    [255, 255, 0, 255],
    [255, 0, 255, 255],
    [0, 255, 255, 255],
    [0, 0, 0, 255],
];
/// The longest side of a texture that a command computes.
const LONGEST_SIDE: i32 = 4096;

pub fn create(gl: &Gl, words: &[&str]) -> Result {
    let (kind, shape, unit, rest) = match *words {
        [kind, shape @ ("1D" | "3D"), unit, ref rest @ ..] => (kind, shape, unit, rest),
        [kind, unit, ref rest @ ..] => (kind, "2D", unit, rest),
        _ => return Err("expected `texture KIND UNIT ...`".into()),
    };
    gl.active_texture(glow::TEXTURE0.wrapping_add_signed(integer(unit)?));
    match (kind, shape) {
        ("data", _) => upload_data(gl, rest),
        ("rgbw", "1D") => upload_colors(gl, TEXTURE_2D, 0, [4, 1, 1], &COLORS[..4]),
        ("rgbw", "3D") => upload_colors(gl, TEXTURE_3D, 0, [2, 2, 2], &COLORS),
        ("rgbw", _) => match rest.get(2) {
            None | Some(&("GL_RGBA" | "GL_RGBA8")) => quadrants(gl, 0, integers(rest)?, &COLORS),
            Some(format) => Err(format!("`{format}` is not a supported format of `texture rgbw`")),
        },
        ("checkerboard", _) => {
            let [level, width, height] = integers(rest)?;
            let colors = floats::<8>(&rest[3..])?.map(|channel| (channel * 255.0).round() as u8);
            let colors = colors.as_chunks().0;
            quadrants(gl, level, [width, height], &[0, 1, 1, 0].map(|which| colors[which]))
        }
        ("miptree", _) => {
            for (level, side) in [8, 4, 2, 1].into_iter().enumerate() {
                quadrants(gl, level as i32, [side; 2], &[COLORS[level]; 4])?;
            }
            set_parameter(gl, "2D", "min", "nearest_mipmap_nearest")
        }
        ("shadow1D", _) => depth_ramp(gl, [integers::<1>(rest)?[0], 1]),
        ("shadow2D", _) => depth_ramp(gl, integers(rest)?),
        _ => Err(format!("`texture {kind}` is not a supported command")),
    }
}

fn texels<T>([width, height]: [i32; 2], texel: impl Fn(i32, i32) -> T) -> Result<Vec<T>> {
    if ![width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        return Err(format!("a texture's sides are between 1 and {LONGEST_SIDE}"));
    }
    Ok((0..width * height).map(|index| texel(index % width, index / width)).collect())
}

/// The colours go from left to right, bottom row first.
fn quadrants(gl: &Gl, level: i32, size @ [width, height]: [i32; 2], colors: &[[u8; 4]]) -> Result {
    let color = |x, y| colors[usize::from(x >= width / 2) + 2 * usize::from(y >= height / 2)];
    upload_colors(gl, TEXTURE_2D, level, [width, height, 1], &texels(size, color)?)
}

fn upload_colors(gl: &Gl, target: u32, level: i32, size: [i32; 3], colors: &[[u8; 4]]) -> Result {
    let (format, ty, bytes) = (glow::RGBA, glow::UNSIGNED_BYTE, colors.as_flattened());
    upload_clamped(gl, &Image { target, level, size, sized: None, format, ty, bytes: Some(bytes) })
}

/// Depths from 0 on the left to 1 on the right.
fn depth_ramp(gl: &Gl, size @ [width, height]: [i32; 2]) -> Result {
    let depth = |x: i32, _| (f64::from(x) / f64::from(width - 1) * f64::from(u32::MAX)) as u32;
    let depths = texels(size, depth)?;
    let (format, ty, bytes) =
        (glow::DEPTH_COMPONENT, glow::UNSIGNED_INT, bytemuck::cast_slice(&depths));
    let size = [width, height, 1];
    upload_clamped(
        gl,
        &Image { target: TEXTURE_2D, level: 0, size, sized: None, format, ty, bytes: Some(bytes) },
    )?;
    set_parameter(gl, "2D", "compare_func", "greater")
}

/// Fills one level of the active unit's texture, which is made if `replace` or if there is none.
fn upload(gl: &Gl, image: &Image<'_>, replace: bool) -> Result {
    if replace || gl.bound_texture(image.target).is_none() {
        gl.new_texture(image).map(drop)
    } else {
        gl.upload(image)
    }
}

fn upload_clamped(gl: &Gl, image: &Image<'_>) -> Result {
    upload(gl, image, image.level == 0)?;
    let set = |name, value: u32| gl.tex_parameter_i32(image.target, name, value.cast_signed());
    set(glow::TEXTURE_MIN_FILTER, glow::NEAREST);
    set(glow::TEXTURE_MAG_FILTER, glow::NEAREST);
    for axis in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R] {
        set(axis, glow::CLAMP_TO_EDGE);
    }
    Ok(())
}

fn upload_data(gl: &Gl, words: &[&str]) -> Result {
    let [target, level, width, height, depth, format, ty, ref digits @ ..] = *words else {
        return Err("expected `texture data UNIT TARGET LEVEL W H D FORMAT TYPE BYTES`".into());
    };
    let digit =
        |digit: char| digit.to_digit(16).ok_or(format!("`{digit}` is not a hexadecimal digit"));
    let digits =
        digits.iter().flat_map(|word| word.chars()).map(digit).collect::<Result<Vec<_>>>()?;
    let (pairs, []) = digits.as_chunks() else { return Err("a byte has two digits".into()) };
    let bytes: Vec<_> = pairs.iter().map(|[high, low]| (high << 4 | low) as u8).collect();
    let image = Image {
        target: enumerant(target)?,
        level: integer(level)?,
        size: integers(&[width, height, depth])?,
        sized: None,
        format: enumerant(format)?,
        ty: enumerant(ty)?,
        bytes: Some(&bytes),
    };
    upload(gl, &image, false)
}

pub fn set_parameter(gl: &Gl, target: &str, name: &str, value: &str) -> Result {
    let target = match target {
        "1D" | "2D" => TEXTURE_2D,
        "3D" => TEXTURE_3D,
        "Cube" => glow::TEXTURE_CUBE_MAP,
        _ => return Err(format!("`{target}` is not a supported kind of texture")),
    };
    let name = match name {
        "min" | "mag" => format!("GL_TEXTURE_{name}_FILTER"),
        "depth_mode" => "GL_DEPTH_TEXTURE_MODE".to_owned(),
        _ => format!("GL_TEXTURE_{name}"),
    };
    let [name, value] = [name, format!("GL_{value}")].map(|word| enumerant(&word.to_uppercase()));
    gl.tex_parameter_i32(target, name?, value?.cast_signed());
    Ok(())
}
