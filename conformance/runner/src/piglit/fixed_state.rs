//! The commands for the fixed function of OpenGL 2.1.

use tilepipe_client::Gl;

use crate::outcome::Result;
use crate::value::floats;

const AMBIENT: u32 = 0x1200;
const CLIP_PLANE0: u32 = 0x3000;
const FLAT: u32 = 0x1d00;
const LIGHT0: u32 = 0x4000;
const SMOOTH: u32 = 0x1d01;

/// In the order of their enumerants, from `GL_AMBIENT` on.
const LIGHT_PROPERTIES: [&str; 4] = ["GL_AMBIENT", "GL_DIFFUSE", "GL_SPECULAR", "GL_POSITION"];

/// The capabilities that OpenGL ES lacks, besides clip planes and lights.
const CAPABILITIES: [(&str, u32); 5] = [
    ("GL_LIGHTING", 0x0b50),
    ("GL_POINT_SPRITE", 0x8861),
    ("GL_PROGRAM_POINT_SIZE", glow::PROGRAM_POINT_SIZE),
    ("GL_VERTEX_PROGRAM_POINT_SIZE", glow::PROGRAM_POINT_SIZE),
    ("GL_VERTEX_PROGRAM_TWO_SIDE", 0x8643),
];

fn capability(name: &str) -> Option<u32> {
    let numbered = |prefix, first| Some(first + one_of_eight(name.strip_prefix(prefix)?, "").ok()?);
    let plain = CAPABILITIES.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
    plain.or(numbered("GL_CLIP_PLANE", CLIP_PLANE0)).or(numbered("GL_LIGHT", LIGHT0))
}

/// Whether [`execute`] takes this command.
pub fn is_command(words: &[&str]) -> bool {
    match words {
        ["enable" | "disable", name] => capability(name).is_some(),
        ["ortho" | "frustum" | "color" | "light", ..] => true,
        ["shade", "model", ..] | ["clip", "plane", ..] => true,
        _ => false,
    }
}

pub fn execute(gl: &Gl, words: &[&str]) -> Result {
    let ortho = |[left, right, bottom, top]: [f64; 4]| {
        gl.set_projection(false, [left, right, bottom, top, -1.0, 1.0])
    };
    match *words {
        _ if !gl.is_desktop() => Err(format!("OpenGL ES has no `{}`", words.join(" "))),
        ["ortho"] => ortho([0, gl.size()[0], 0, gl.size()[1]].map(f64::from)),
        ["ortho", ref sides @ ..] => ortho(floats(sides)?.map(f64::from)),
        ["frustum", ref sides @ ..] => gl.set_projection(true, floats(sides)?.map(f64::from)),
        ["color", ref color @ ..] => gl.color(floats(color)?),
        ["shade", "model", "flat"] => gl.shade_model(FLAT),
        ["shade", "model", "smooth"] => gl.shade_model(SMOOTH),
        ["clip", "plane", plane, ref equation @ ..] => {
            let plane = CLIP_PLANE0 + one_of_eight(plane, "clip plane")?;
            gl.clip_plane(plane, floats(equation)?.map(f64::from))
        }
        ["light", light, name, "float", ref values @ ..] => {
            let light = LIGHT0 + one_of_eight(light, "light")?;
            let property = LIGHT_PROPERTIES.iter().position(|known| *known == name);
            let property =
                property.ok_or(format!("`{name}` is not a supported property of a light"))?;
            gl.light(light, AMBIENT + property as u32, floats(values)?)
        }
        [verb @ ("enable" | "disable"), name] => {
            let switch = if verb == "enable" { Gl::enable } else { Gl::disable };
            capability(name).into_iter().for_each(|capability| switch(gl, capability));
            Ok(())
        }
        _ => Err(format!("`{}` is not a supported command", words.join(" "))),
    }
}

fn one_of_eight(word: &str, what: &str) -> Result<u32> {
    word.parse().ok().filter(|&index| index < 8).ok_or_else(|| format!("there is no {what} {word}"))
}
