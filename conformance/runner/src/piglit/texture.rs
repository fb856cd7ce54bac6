//! The `texture` and `texparameter` commands.

use std::collections::HashMap;

use glow::{
    TEXTURE_1D, TEXTURE_2D, TEXTURE_2D_ARRAY, TEXTURE_3D, TEXTURE_CUBE_MAP, TEXTURE_RECTANGLE,
};
use tilepipe_client::{Gl, Image};

use super::framebuffers::read_type;
use super::raw::enumerant;
use crate::outcome::Result;
use crate::value::{float, floats, integer, integers};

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
/// The most texels of such a texture.
const MOST_TEXELS: i64 = (LONGEST_SIDE as i64).pow(2);

/// What a framebuffer needs to know of a texture.
#[derive(Clone, Copy)]
pub struct Made {
    pub texture: glow::Texture,
    pub size: [i32; 2],
    pub read_type: u32,
}

/// The textures that commands have made, by unit and kind.
#[derive(Default)]
pub struct Textures {
    made: HashMap<(i32, u32), Made>,
    unit: i32,
}

impl Textures {
    pub fn get(&self, unit: i32, kind: u32) -> Result<Made> {
        self.made.get(&(unit, kind)).copied().ok_or(format!("unit {unit} has no such texture"))
    }

    pub fn create(&mut self, gl: &Gl, words: &[&str]) -> Result {
        let (kind, shape, unit, rest) = match *words {
            [kind, shape @ ("1D" | "3D" | "2DArray"), unit, ref rest @ ..] => {
                (kind, shape, unit, rest)
            }
            [kind, unit, ref rest @ ..] => (kind, "2D", unit, rest),
            _ => return Err("expected `texture KIND UNIT ...`".into()),
        };
        self.unit = integer(unit)?;
        gl.active_texture(glow::TEXTURE0.wrapping_add_signed(self.unit));
        match (kind, shape) {
            ("data", _) => self.upload_data(gl, rest),
            ("storage", _) => self.storage(gl, rest),
            ("rgbw", "1D") => self.upload_colors(gl, TEXTURE_1D, 0, [4, 1, 1], &COLORS[..4]),
            ("rgbw", "3D") => self.upload_colors(gl, TEXTURE_3D, 0, [2, 2, 2], &COLORS),
            ("rgbw" | "junk", "2DArray") => {
                let size = integers(rest)?;
                let colors = texels(size, |[.., layer]| COLORS[layer as usize % 4])?;
                self.upload_colors(gl, TEXTURE_2D_ARRAY, 0, size, &colors)
            }
            ("rgbw", _) => match rest.get(2) {
                None | Some(&("GL_RGBA" | "GL_RGBA8")) => {
                    self.quadrants(gl, 0, integers(rest)?, &COLORS)
                }
                Some(format) => {
                    Err(format!("`{format}` is not a supported format of `texture rgbw`"))
                }
            },
            ("checkerboard", _) => {
                let [level, width, height] = integers(rest)?;
                let colors =
                    floats::<8>(&rest[3..])?.map(|channel| (channel * 255.0).round() as u8);
                let colors = colors.as_chunks().0;
                self.quadrants(gl, level, [width, height], &[0, 1, 1, 0].map(|which| colors[which]))
            }
            ("miptree", _) => {
                for (level, side) in [8, 4, 2, 1].into_iter().enumerate() {
                    self.quadrants(gl, level as i32, [side; 2], &[COLORS[level]; 4])?;
                }
                set_parameter(gl, "2D", "min", "nearest_mipmap_nearest")
            }
            ("shadow1D", _) => self.depth_ramp(gl, "1D", [integers::<1>(rest)?[0], 1, 1]),
            ("shadow2D" | "shadowRect", _) => {
                let [width, height] = integers(rest)?;
                self.depth_ramp(gl, &kind["shadow".len()..], [width, height, 1])
            }
            ("shadow2DArray", _) => self.depth_ramp(gl, "2DArray", integers(rest)?),
            _ => Err(format!("`texture {kind}` is not a supported command")),
        }
    }

    /// `KIND FORMAT (LEVELS W H [D])`
    fn storage(&mut self, gl: &Gl, words: &[&str]) -> Result {
        let [kind, format, ref numbers @ ..] = *words else {
            return Err("expected `texture storage UNIT KIND FORMAT (LEVELS W H [D])`".into());
        };
        let [levels, width, height, depth] = integers(&[numbers, &["1"; 2]].concat())?;
        let kind = target(kind)?;
        let texture = gl.new_storage(kind, levels, enumerant(format)?, [width, height, depth])?;
        let made = Made { texture, size: [width, height], read_type: read_type(format) };
        self.made.insert((self.unit, kind), made);
        Ok(())
    }

    /// The colours go from left to right, bottom row first.
    fn quadrants(
        &mut self,
        gl: &Gl,
        level: i32,
        [width, height]: [i32; 2],
        colors: &[[u8; 4]],
    ) -> Result {
        let size = [width, height, 1];
        let color = |[x, y, _]: [i32; 3]| {
            colors[usize::from(x >= width / 2) + 2 * usize::from(y >= height / 2)]
        };
        self.upload_colors(gl, TEXTURE_2D, level, size, &texels(size, color)?)
    }

    fn upload_colors(
        &mut self,
        gl: &Gl,
        target: u32,
        level: i32,
        size: [i32; 3],
        colors: &[[u8; 4]],
    ) -> Result {
        let plain = Image::square(0, Some(colors.as_flattened()));
        self.upload_clamped(gl, &Image { target, level, size, ..plain })
    }

    /// Depths from 0 on the left to 1 on the right.
    fn depth_ramp(&mut self, gl: &Gl, kind: &str, size: [i32; 3]) -> Result {
        let depth = |[x, ..]: [i32; 3]| {
            (f64::from(x) / f64::from(size[0] - 1) * f64::from(u32::MAX)) as u32
        };
        let depths = texels(size, depth)?;
        let image = Image {
            target: target(kind)?,
            level: 0,
            size,
            sized: gl.is_es3().then_some(glow::DEPTH_COMPONENT24),
            format: glow::DEPTH_COMPONENT,
            ty: glow::UNSIGNED_INT,
            bytes: Some(bytemuck::cast_slice(&depths)),
        };
        self.upload_clamped(gl, &image)?;
        if gl.is_es3() || gl.is_desktop() {
            set_parameter(gl, kind, "compare_mode", "compare_ref_to_texture")?;
        }
        set_parameter(gl, kind, "compare_func", "greater")
    }

    /// Fills one level of the active unit's texture, which is made if `replace` or if there is none.
    fn upload(&mut self, gl: &Gl, image: &Image<'_>, replace: bool, read_type: u32) -> Result {
        let texture = match gl.bound_texture(image.target).filter(|_| !replace) {
            Some(texture) => gl.upload(image).map(|()| texture)?,
            None => gl.new_texture(image)?,
        };
        if let (0, [width, height, _]) = (image.level, image.size) {
            let made = Made { texture, size: [width, height], read_type };
            self.made.insert((self.unit, image.kind()), made);
        }
        Ok(())
    }

    fn upload_clamped(&mut self, gl: &Gl, image: &Image<'_>) -> Result {
        self.upload(gl, image, image.level == 0, glow::UNSIGNED_BYTE)?;
        let set = |name, value: u32| gl.tex_parameter_i32(image.target, name, value.cast_signed());
        set(glow::TEXTURE_MIN_FILTER, glow::NEAREST);
        set(glow::TEXTURE_MAG_FILTER, glow::NEAREST);
        for axis in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R] {
            set(axis, glow::CLAMP_TO_EDGE);
        }
        Ok(())
    }

    fn upload_data(&mut self, gl: &Gl, words: &[&str]) -> Result {
        const FORM: &str =
            "expected `texture data UNIT TARGET LEVEL W H D [SIZED] FORMAT TYPE BYTES`";
        let [target, level, width, height, depth, ref rest @ ..] = *words else {
            return Err(FORM.into());
        };
        let (sized, format, ty, digits) = match *rest {
            [sized, format, ty, ref digits @ ..] if ty.starts_with("GL_") => {
                (Some(sized), format, ty, digits)
            }
            [format, ty, ref digits @ ..] => (None, format, ty, digits),
            _ => return Err(FORM.into()),
        };
        let bytes = hexadecimal(digits)?;
        let image = Image {
            target: enumerant(target)?,
            level: integer(level)?,
            size: integers(&[width, height, depth])?,
            sized: sized.map(enumerant).transpose()?,
            format: enumerant(format)?,
            ty: match enumerant(ty)? {
                // The extension's name stands for another number.
                glow::HALF_FLOAT_OES if sized.is_some() || gl.is_desktop() => glow::HALF_FLOAT,
                ty => ty,
            },
            bytes: Some(&bytes),
        };
        self.upload(gl, &image, false, sized.map_or(glow::UNSIGNED_BYTE, read_type))
    }
}

fn hexadecimal(words: &[&str]) -> Result<Vec<u8>> {
    let digit =
        |digit: char| digit.to_digit(16).ok_or(format!("`{digit}` is not a hexadecimal digit"));
    let digits =
        words.iter().flat_map(|word| word.chars()).map(digit).collect::<Result<Vec<_>>>()?;
    let (pairs, []) = digits.as_chunks() else { return Err("a byte has two digits".into()) };
    Ok(pairs.iter().map(|[high, low]| (high << 4 | low) as u8).collect())
}

fn texels<T>(
    size @ [width, height, layers]: [i32; 3],
    texel: impl Fn([i32; 3]) -> T,
) -> Result<Vec<T>> {
    if !size.iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        return Err(format!("a texture's sides are between 1 and {LONGEST_SIDE}"));
    } else if size.map(i64::from).iter().product::<i64>() > MOST_TEXELS {
        return Err(format!("a texture has at most {MOST_TEXELS} texels"));
    }
    let place = |index| [index % width, index / width % height, index / width / height];
    Ok((0..width * height * layers).map(place).map(texel).collect())
}

/// The kind of texture that piglit calls so.
pub fn target(name: &str) -> Result<u32> {
    match name {
        "1D" => Ok(TEXTURE_1D),
        "2D" => Ok(TEXTURE_2D),
        "Rect" => Ok(TEXTURE_RECTANGLE),
        "3D" => Ok(TEXTURE_3D),
        "Cube" => Ok(TEXTURE_CUBE_MAP),
        "2DArray" => Ok(TEXTURE_2D_ARRAY),
        _ => Err(format!("`{name}` is not a supported kind of texture")),
    }
}

pub fn set_parameter(gl: &Gl, kind: &str, name: &str, value: &str) -> Result {
    let target = target(kind)?;
    let name = match name {
        "min" | "mag" => format!("GL_TEXTURE_{name}_FILTER"),
        "depth_mode" => "GL_DEPTH_TEXTURE_MODE".to_owned(),
        _ => format!("GL_TEXTURE_{name}"),
    };
    let name = enumerant(&name.to_uppercase())?;
    match float(value) {
        Ok(number) => gl.tex_parameter_f32(target, name, number),
        Err(_) => {
            let value = enumerant(&format!("GL_{}", value.to_uppercase()))?;
            gl.tex_parameter_i32(target, name, value.cast_signed());
        }
    }
    Ok(())
}
