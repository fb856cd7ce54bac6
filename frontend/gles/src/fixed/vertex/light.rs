//! The vertex shader's code for where one light is, and how strongly it shines.

use crate::fixed::{
    light::Light,
    writer::{Writer, emit},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LightKey {
    pub is_local: bool,
    is_attenuated: bool,
    spot: Option<Spot>,
    /// Whether its ambient term differs between vertices.
    pub has_ambient: bool,
    pub has_specular: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Spot {
    /// Equally bright all over its cone.
    Even,
    Focused,
}

pub(super) fn is_black([red, green, blue, _]: [f32; 4]) -> bool {
    [red, green, blue] == [0.0; 3]
}

impl LightKey {
    pub fn new(light: &Light, is_shiny: bool) -> Self {
        let spot = if light.spot_exponent == 0.0 { Spot::Even } else { Spot::Focused };
        Self {
            is_local: light.is_local(),
            is_attenuated: light.is_attenuated(),
            spot: light.is_spot().then_some(spot),
            has_ambient: !light.is_even() && !is_black(light.ambient),
            has_specular: is_shiny && !is_black(light.specular),
        }
    }

    pub fn description(self) -> &'static str {
        match (self.spot, self.is_local) {
            (Some(_), _) => "a spotlight",
            (None, true) => "a point light",
            (None, false) => "a directional light",
        }
    }

    /// Defines `toLight`, and `strength` unless that is 1. Gives the factor that applies it.
    pub fn write_geometry(self, shader: &mut Writer, light: &str) -> &'static str {
        let field =
            |shader: &mut Writer, ty, name| shader.uniform(ty, format_args!("{light}_{name}"));
        if self.is_attenuated {
            let (point, factors) =
                (field(shader, "vec3", "point"), field(shader, "vec3", "attenuation"));
            emit!(shader, "vec3 offset = {point} - eye.xyz;");
            shader.line("float squared = dot(offset, offset), nearness = inversesqrt(squared);");
            shader.line("vec3 toLight = offset * nearness;");
            emit!(shader, "vec3 factors = {factors};");
            shader.line("float strength = 1.0 / (factors.x + squared * (factors.y * nearness + factors.z));");
        } else if self.is_local {
            let point = field(shader, "vec3", "point");
            emit!(shader, "vec3 toLight = normalize({point} - eye.xyz);");
        } else {
            let direction = field(shader, "vec3", "direction");
            emit!(shader, "vec3 toLight = {direction};");
        }
        if let Some(spot) = self.spot {
            let (axis, edge) =
                (field(shader, "vec3", "spotAxis"), field(shader, "float", "spotCosCutoff"));
            let inside = match spot {
                Spot::Even => "strength".into(),
                Spot::Focused => {
                    format!("strength * pow(aim, {})", field(shader, "float", "spotExponent"))
                }
            };
            if !self.is_attenuated {
                shader.line("float strength = 1.0;");
            }
            emit!(shader, "float aim = -dot(toLight, {axis});");
            emit!(shader, "strength = aim >= {edge} ? {inside} : 0.0;");
        }
        if self.is_attenuated || self.spot.is_some() { "strength * " } else { "" }
    }
}
