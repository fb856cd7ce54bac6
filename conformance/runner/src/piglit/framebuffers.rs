//! The `fb` and `blit` commands.

use glow::{COLOR_ATTACHMENT0, DRAW_FRAMEBUFFER, FRAMEBUFFER, READ_FRAMEBUFFER, RENDERBUFFER};
use tilepipe_client::Gl;

use super::raw::enumerant;
use super::texture::{self, Textures};
use crate::outcome::Result;
use crate::value::{integer, integers};

/// What is drawn to, or read.
#[derive(Clone, Copy)]
pub struct Surface {
    pub size: [i32; 2],
    /// The type that its first colour is read as.
    pub ty: u32,
    samples: i32,
}

pub struct Framebuffers {
    pub draw: Surface,
    pub read: Surface,
}

impl Surface {
    fn window(gl: &Gl) -> Self {
        Self { size: gl.size(), ty: glow::UNSIGNED_BYTE, samples: 0 }
    }
}

/// The type that a format of this name is read as.
pub fn read_type(format: &str) -> u32 {
    match format.as_bytes() {
        [.., b'U', b'I'] => glow::UNSIGNED_INT,
        [.., b'I'] => glow::INT,
        [.., b'F'] => glow::FLOAT,
        _ => glow::UNSIGNED_BYTE,
    }
}

impl Framebuffers {
    pub fn new(gl: &Gl) -> Self {
        Self { draw: Surface::window(gl), read: Surface::window(gl) }
    }

    /// `fb [draw|read] ...`
    pub fn bind(&mut self, gl: &Gl, textures: &Textures, words: &[&str]) -> Result {
        let (target, words) = match words {
            ["draw", rest @ ..] => (DRAW_FRAMEBUFFER, rest),
            ["read", rest @ ..] => (READ_FRAMEBUFFER, rest),
            _ => (FRAMEBUFFER, words),
        };
        let surface = match *words {
            ["winsys"] => {
                gl.bind_framebuffer(target, None);
                Surface::window(gl)
            }
            ["tex", "2d", ref units @ ..] => of_textures(gl, target, textures, units)?,
            ["tex", "slice", kind, ref rest @ ..] => of_slice(gl, target, textures, kind, rest)?,
            ["ms", format, ref rest @ ..] => multisampled(gl, target, format, integers(rest)?)?,
            ["depth", format] if target == FRAMEBUFFER => return self.add_depth(gl, format),
            _ => return Err("expected `winsys`, `tex 2d`, `tex slice`, `ms` or `depth`".into()),
        };
        if target != READ_FRAMEBUFFER {
            self.draw = surface;
        }
        if target != DRAW_FRAMEBUFFER {
            self.read = surface;
        }
        gl.check_error()?;
        gl.check_framebuffer(target)
    }

    /// Gives the framebuffer that is drawn to a depth buffer, a stencil buffer or both.
    fn add_depth(&self, gl: &Gl, name: &str) -> Result {
        let Surface { size, samples, .. } = self.draw;
        let buffer = gl.multisampled_renderbuffer(enumerant(name)?, size, samples)?;
        let point = match ["DEPTH", "STENCIL"].map(|part| name.contains(part)) {
            [true, true] => glow::DEPTH_STENCIL_ATTACHMENT,
            [false, true] => glow::STENCIL_ATTACHMENT,
            [_, false] => glow::DEPTH_ATTACHMENT,
        };
        gl.framebuffer_renderbuffer(FRAMEBUFFER, point, RENDERBUFFER, Some(buffer));
        gl.check_error()?;
        gl.check_framebuffer(FRAMEBUFFER)
    }

    /// `blit BUFFER FILTER`, from all that is read to all that is drawn to.
    pub fn blit(&self, gl: &Gl, buffer: &str, filter: &str) -> Result {
        let buffers = enumerant(&format!("GL_{}_BUFFER_BIT", buffer.to_uppercase()))?;
        let filter = enumerant(&format!("GL_{}", filter.to_uppercase()))?;
        let ([right, top], [to_right, to_top]) = (self.read.size, self.draw.size);
        gl.blit_framebuffer(0, 0, right, top, 0, 0, to_right, to_top, buffers, filter);
        Ok(())
    }
}

/// Each unit's texture takes the next colour attachment, and `none` leaves one empty.
fn of_textures(gl: &Gl, target: u32, textures: &Textures, units: &[&str]) -> Result<Surface> {
    gl.new_framebuffer(target)?;
    let (mut first, mut buffers) = (None, Vec::new());
    for (&unit, point) in units.iter().zip(COLOR_ATTACHMENT0..) {
        let made = (unit != "none").then(|| textures.get(integer(unit)?, glow::TEXTURE_2D));
        if let Some(made) = made.transpose()? {
            gl.framebuffer_texture_2d(target, point, glow::TEXTURE_2D, Some(made.texture), 0);
            first.get_or_insert(Surface { size: made.size, ty: made.read_type, samples: 0 });
        }
        buffers.push(if unit == "none" { glow::NONE } else { point });
    }
    if buffers.len() > 1 && target != READ_FRAMEBUFFER {
        gl.draw_buffers(&buffers);
    }
    first.ok_or_else(|| "`fb tex 2d` needs a unit".into())
}

fn of_slice(
    gl: &Gl,
    target: u32,
    textures: &Textures,
    kind: &str,
    words: &[&str],
) -> Result<Surface> {
    let ([unit, level, layer], kind) = (integers(words)?, texture::target(kind)?);
    let made = textures.get(unit, kind)?;
    gl.new_framebuffer(target)?;
    let (point, texture) = (COLOR_ATTACHMENT0, Some(made.texture));
    match kind {
        glow::TEXTURE_2D => gl.framebuffer_texture_2d(target, point, kind, texture, level),
        glow::TEXTURE_CUBE_MAP => {
            let face = glow::TEXTURE_CUBE_MAP_POSITIVE_X.wrapping_add_signed(layer);
            gl.framebuffer_texture_2d(target, point, face, texture, level);
        }
        _ => gl.framebuffer_texture_layer(target, point, texture, level, layer),
    }
    let size = made.size.map(|side| (side >> level.clamp(0, 31)).max(1));
    Ok(Surface { size, ty: made.read_type, samples: 0 })
}

fn multisampled(
    gl: &Gl,
    target: u32,
    format: &str,
    [width, height, samples]: [i32; 3],
) -> Result<Surface> {
    let buffer = gl.multisampled_renderbuffer(enumerant(format)?, [width, height], samples)?;
    gl.new_framebuffer(target)?;
    gl.framebuffer_renderbuffer(target, COLOR_ATTACHMENT0, RENDERBUFFER, Some(buffer));
    Ok(Surface { size: [width, height], ty: read_type(format), samples })
}
