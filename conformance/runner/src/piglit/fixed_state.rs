//! The state of desktop OpenGL that its shaders see. The model-view matrix is the identity.

use std::collections::HashMap;

use glam::Mat4;
use glow::Program;
use tilepipe_client::Gl;
use tilepipe_glsl::{DesktopState, Numeric, Scalar};

use crate::context;
use crate::outcome::Result;
use crate::value::{Value, floats};

pub struct FixedState {
    /// The part that takes a new link.
    pub compiled: DesktopState,
    projection: Mat4,
    color: [f32; 4],
    /// The built-in uniforms that commands have set.
    vectors: HashMap<String, [f32; 4]>,
}

impl Default for FixedState {
    fn default() -> Self {
        Self {
            compiled: context::initial_state(),
            projection: Mat4::IDENTITY,
            color: [1.0; 4],
            vectors: HashMap::new(),
        }
    }
}

impl FixedState {
    /// Runs a command, and says whether it is one for this state.
    pub fn execute(&mut self, words: &[&str], [width, height]: [i32; 2]) -> Result<bool> {
        let ortho = |[left, right, bottom, top]: [f32; 4]| {
            Mat4::orthographic_rh_gl(left, right, bottom, top, -1.0, 1.0)
        };
        match *words {
            ["ortho"] => self.projection = ortho([0.0, width as f32, 0.0, height as f32]),
            ["ortho", ref sides @ ..] => self.projection = ortho(floats(sides)?),
            ["frustum", ref sides @ ..] => {
                let [left, right, bottom, top, near, far] = floats(sides)?;
                self.projection = Mat4::frustum_rh_gl(left, right, bottom, top, near, far);
            }
            ["color", ref color @ ..] => self.color = floats(color)?,
            ["shade", "model", model @ ("flat" | "smooth")] => {
                self.compiled.flat_colors = model == "flat"
            }
            ["clip", "plane", plane, ref equation @ ..] => {
                let plane = one_of_eight(plane, "clip plane")?;
                self.vectors.insert(format!("gl_ClipPlane[{plane}]"), floats(equation)?);
            }
            ["light", light, name, "float", ref values @ ..] => {
                let light = one_of_eight(light, "light")?;
                let field = match name {
                    "GL_AMBIENT" => "ambient",
                    "GL_DIFFUSE" => "diffuse",
                    "GL_SPECULAR" => "specular",
                    "GL_POSITION" => "position",
                    _ => return Err(format!("`{name}` is not a supported property of a light")),
                };
                self.vectors.insert(format!("gl_LightSource[{light}].{field}"), floats(values)?);
            }
            [verb @ ("enable" | "disable"), name] => return Ok(self.switch(name, verb == "enable")),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn switch(&mut self, name: &str, on: bool) -> bool {
        match (name, name.strip_prefix("GL_CLIP_PLANE").map(str::parse::<u8>)) {
            ("GL_VERTEX_PROGRAM_TWO_SIDE", _) => self.compiled.two_sided = on,
            // As in OpenGL ES, points always take `gl_PointSize` and have `gl_PointCoord`.
            ("GL_PROGRAM_POINT_SIZE" | "GL_VERTEX_PROGRAM_POINT_SIZE" | "GL_POINT_SPRITE", _) => {}
            (_, Some(Ok(plane @ 0..8))) => {
                let planes = &mut self.compiled.clip_planes;
                *planes = *planes & !(1 << plane) | u8::from(on) << plane;
            }
            _ => return false,
        }
        true
    }

    /// Sets the built-in attributes and uniforms of `program`.
    pub fn apply(&self, gl: &Gl, program: Program) {
        for (name, [x, y, z, w]) in [("gl_Color", self.color), ("gl_Normal", [0.0, 0.0, 1.0, 1.0])]
        {
            if let Some(location) = gl.attribute(program, name) {
                gl.vertex_attrib_4_f32(location, x, y, z, w);
            }
        }
        for (array, len) in gl.uniforms(program).iter().filter(|(name, _)| name.starts_with("gl_"))
        {
            for element in 0..*len {
                let name = if *len > 1 { &format!("{array}[{element}]") } else { array };
                if let Some(value) = self.uniform(name) {
                    value.set(gl, program, name);
                }
            }
        }
    }

    fn uniform(&self, name: &str) -> Option<Value> {
        let matrix = |size, values: &[f32]| {
            Value::Floats(
                Numeric { scalar: Scalar::Float, columns: size, rows: size },
                values.to_vec(),
            )
        };
        if name == "gl_NormalMatrix" {
            Some(matrix(3, &glam::Mat3::IDENTITY.to_cols_array()))
        } else if name.contains("Matrix") {
            let base = if name.contains("Projection") { self.projection } else { Mat4::IDENTITY };
            let base = if name.contains("Inverse") { base.inverse() } else { base };
            let base = if name.contains("Transpose") { base.transpose() } else { base };
            Some(matrix(4, &base.to_cols_array()))
        } else {
            self.vectors
                .get(name)
                .map(|set| &set[..])
                .or_else(|| initial_value(name))
                .map(Value::vector)
        }
    }
}

fn one_of_eight(word: &str, what: &str) -> Result<u8> {
    word.parse().ok().filter(|&index| index < 8).ok_or_else(|| format!("there is no {what} {word}"))
}

/// What OpenGL starts a built-in uniform with, where that is not zero.
fn initial_value(name: &str) -> Option<&'static [f32]> {
    let (structure, field) = name.split_once('.').unwrap_or((name, ""));
    let first_light = structure.ends_with("[0]");
    Some(match (structure.split('[').next()?, field) {
        ("gl_LightSource", "diffuse" | "specular") if first_light => &[1.0; 4],
        ("gl_FrontLightProduct" | "gl_BackLightProduct", "diffuse") if first_light => {
            &[0.8, 0.8, 0.8, 1.0]
        }
        ("gl_FrontMaterial" | "gl_BackMaterial", "diffuse") => &[0.8, 0.8, 0.8, 1.0],
        ("gl_FrontMaterial" | "gl_BackMaterial" | "gl_LightModel", "ambient") => {
            &[0.2, 0.2, 0.2, 1.0]
        }
        (_, "ambient" | "diffuse" | "specular" | "emission") => &[0.0, 0.0, 0.0, 1.0],
        (_, "sceneColor") => &[0.04, 0.04, 0.04, 1.0],
        (_, "position" | "halfVector") => &[0.0, 0.0, 1.0, 0.0],
        (_, "spotDirection") => &[0.0, 0.0, -1.0],
        (_, "spotCutoff") => &[180.0],
        (_, "spotCosCutoff") => &[-1.0],
        ("gl_NormalScale", _)
        | ("gl_Fog", "density" | "end" | "scale")
        | ("gl_Point", "size" | "sizeMax" | "fadeThresholdSize" | "distanceConstantAttenuation")
        | (_, "constantAttenuation") => &[1.0],
        ("gl_EyePlaneS" | "gl_ObjectPlaneS", _) => &[1.0, 0.0, 0.0, 0.0],
        ("gl_EyePlaneT" | "gl_ObjectPlaneT", _) => &[0.0, 1.0, 0.0, 0.0],
        _ => return None,
    })
}
