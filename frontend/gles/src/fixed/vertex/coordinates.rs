//! The vertex shader's code for texture coordinates.

use crate::fixed::{
    texgen::Generation::{self, EyeLinear, NormalMap, ObjectLinear, ReflectionMap, SphereMap},
    writer::{Writer, emit},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CoordinateKey {
    /// For `s`, `t`, `r` and `q`. The others come from the attribute.
    pub generated: [Option<Generation>; 4],
    pub has_matrix: bool,
}

impl CoordinateKey {
    fn uses(&self, modes: &[Generation]) -> bool {
        self.generated.iter().flatten().any(|mode| modes.contains(mode))
    }

    pub fn reads_normal(&self) -> bool {
        self.uses(&[SphereMap, ReflectionMap, NormalMap])
    }

    pub fn reads_eye(&self) -> bool {
        self.uses(&[EyeLinear, SphereMap, ReflectionMap])
    }

    fn write(&self, shader: &mut Writer, unit: usize) {
        let mut value = format!("gl_MultiTexCoord{unit}");
        if self.generated != [None; 4] {
            let name = format!("coord{unit}");
            match self.generated.contains(&None) {
                true => emit!(shader, "vec4 {name} = {value};"),
                false => emit!(shader, "vec4 {name};"),
            }
            self.write_generated(shader, unit, &name);
            value = name;
        }
        if self.has_matrix {
            let matrix = shader.uniform("mat4", format_args!("TextureMatrix{unit}"));
            value = format!("{matrix} * {value}");
        }
        emit!(shader, "gl_TexCoord[{unit}] = {value};");
    }

    fn write_generated(&self, shader: &mut Writer, unit: usize, name: &str) {
        let lanes = |mode| (0..4).filter(move |&lane| self.generated[lane] == Some(mode));
        for (mode, space, point) in
            [(ObjectLinear, "Object", "gl_Vertex"), (EyeLinear, "Eye", "eye")]
        {
            for lane in lanes(mode) {
                let (coordinate, component) = (&"STRQ"[lane..=lane], &"xyzw"[lane..=lane]);
                let plane = shader.uniform("vec4", format_args!("{space}Plane{coordinate}{unit}"));
                emit!(shader, "{name}.{component} = dot({plane}, {point});");
            }
        }
        for (mode, vector) in
            [(SphereMap, "onSphere"), (ReflectionMap, "reflected"), (NormalMap, "normal")]
        {
            let swizzle: String = lanes(mode).map(|lane| &"xyzw"[lane..=lane]).collect();
            if !swizzle.is_empty() {
                emit!(shader, "{name}.{swizzle} = {vector}.{swizzle};");
            }
        }
    }
}

pub(super) fn write(shader: &mut Writer, units: &[Option<CoordinateKey>]) {
    if units.iter().all(Option::is_none) {
        return;
    }
    shader.heading("Texture coordinates");
    let any_uses = |modes| units.iter().flatten().any(|key| key.uses(modes));
    if any_uses(&[SphereMap, ReflectionMap]) {
        shader.line("vec3 reflected = reflect(normalize(eye.xyz), normal);");
    }
    if any_uses(&[SphereMap]) {
        shader.line("vec2 onSphere = 0.5 * normalize(reflected + vec3(0.0, 0.0, 1.0)).xy + 0.5;");
    }
    for (unit, key) in units.iter().enumerate() {
        if let Some(key) = key {
            key.write(shader, unit);
        }
    }
}
