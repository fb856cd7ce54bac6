//! The vertex shader's code for lighting.
//!
//! Each term of each light is one multiply-add. Where the material's colour is a uniform, the host
//! has multiplied it by the light's. Where it follows `gl_Color`, the light is summed by itself and
//! multiplied once at the end. The ambient light that all vertices share is summed on the host.

use super::light::{LightKey, is_black};
use crate::fixed::{
    LIGHTS,
    light::{Light, Lighting},
    material::{Face, PROPERTIES, Term, Terms},
    writer::{Writer, emit},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LightingKey {
    lights: [Option<LightKey>; LIGHTS],
    /// The colours that follow `gl_Color` on the front, and on the back if that is lit.
    tracked: [Option<Terms>; 2],
    /// A bit for each of the materials' values that is an attribute.
    per_vertex: u16,
    has_local_viewer: bool,
    has_separate_specular: bool,
}

/// One lit face, and the names of its sums.
#[derive(Clone, Copy)]
struct Side {
    face: Face,
    tracked: Terms,
    /// A bit for each of its properties that is an attribute.
    per_vertex: u16,
    /// `front` or `back`.
    name: &'static str,
    /// What turns a dot product with the normal into one with this face's.
    sign: &'static str,
}

const PROPERTY_NAMES: [&str; PROPERTIES] =
    ["emission", "ambient", "diffuse", "specular", "shininess"];
const SHININESS: usize = PROPERTIES - 1;

impl Side {
    fn varies(self, property: usize) -> bool {
        self.per_vertex >> property & 1 != 0
    }

    fn attribute(self, property: usize) -> String {
        format!("tp_{:?}Vertex_{}", self.face, PROPERTY_NAMES[property])
    }

    /// The attribute or uniform that holds a property of the material.
    fn property(self, shader: &mut Writer, property: usize) -> String {
        let ty = if property == SHININESS { "float" } else { "vec4" };
        match self.varies(property) {
            true => shader.declare("attribute", ty, self.attribute(property)),
            false => shader
                .uniform(ty, format_args!("{:?}Material_{}", self.face, PROPERTY_NAMES[property])),
        }
    }

    /// What `tp_FrontBaseColor` would hold, for a material that is not uniform.
    fn write_base_color(self, shader: &mut Writer) {
        let diffuse = self.property(shader, Term::Diffuse as usize);
        emit!(shader, "vec4 {} = vec4(0.0, 0.0, 0.0, {diffuse}.a);", self.name);
        if !self.tracked.contains(Term::Emission) {
            let emission = self.property(shader, Term::Emission as usize);
            emit!(shader, "{}.rgb += {emission}.rgb;", self.name);
        }
        if !self.tracked.contains(Term::Ambient) {
            let ambient = self.property(shader, Term::Ambient as usize);
            let light = shader.uniform("vec4", "AmbientLight");
            emit!(shader, "{}.rgb += {light}.rgb * {ambient}.rgb;", self.name);
        }
    }
}

impl LightingKey {
    pub fn new(lighting: &Lighting, per_vertex: u16) -> Self {
        let tracked = Face::BOTH.map(|face| {
            (face == Face::Front || lighting.is_two_sided).then(|| lighting.tracked(face))
        });
        let is_shiny = per_vertex != 0
            || tracked.iter().zip(&lighting.materials).any(|(tracked, material)| {
                tracked.is_some_and(|tracked| {
                    tracked.contains(Term::Specular) || !is_black(material.color(Term::Specular))
                })
            });
        let key = |light: &Light| light.is_enabled.then(|| LightKey::new(light, is_shiny));
        let lights = lighting.lights.each_ref().map(key);
        let has_specular = lights.iter().flatten().any(|light| light.has_specular);
        Self {
            lights,
            tracked,
            per_vertex,
            has_local_viewer: has_specular && lighting.has_local_viewer,
            has_separate_specular: has_specular && lighting.has_separate_specular,
        }
    }

    pub fn reads_normal(&self) -> bool {
        self.lights.iter().any(Option::is_some)
    }

    pub fn reads_eye(&self) -> bool {
        self.has_local_viewer || self.lights.iter().flatten().any(|light| light.is_local)
    }

    fn sides(&self) -> impl Iterator<Item = Side> {
        let faces = [(Face::Front, "front", ""), (Face::Back, "back", "-")];
        (faces.into_iter().zip(self.tracked)).filter_map(|((face, name, sign), tracked)| {
            let per_vertex =
                self.per_vertex >> (face as usize * PROPERTIES) & ((1 << PROPERTIES) - 1);
            Some(Side { face, tracked: tracked?, per_vertex, name, sign })
        })
    }

    /// Value `i` of the materials is generic attribute `1 + i`, since 0 is the position.
    pub fn material_attributes(&self) -> impl Iterator<Item = (String, u32)> {
        self.sides().flat_map(|side| {
            let location = move |property| (1 + side.face as usize * PROPERTIES + property) as u32;
            let varying = (0..PROPERTIES).filter(move |&property| side.varies(property));
            varying.map(move |property| (side.attribute(property), location(property)))
        })
    }

    /// Whether a side has a sum of the light that `gl_Color` multiplies.
    fn is_tinted(&self, side: Side) -> bool {
        [Term::Ambient, Term::Diffuse, Term::Specular].into_iter().any(|term| {
            side.tracked.contains(term) && !(term == Term::Specular && self.has_separate_specular)
        })
    }

    pub fn write(&self, shader: &mut Writer, has_color: bool, has_secondary_color: bool) {
        shader.heading("Lighting starts with the emission and the ambient light");
        self.sides().for_each(|side| self.write_start(shader, side));
        if self.has_local_viewer {
            shader.line("vec3 toEye = -normalize(eye.xyz);");
        }
        for (index, light) in self.lights.into_iter().enumerate() {
            if let Some(light) = light {
                shader.heading(format_args!("Light {index}, {}", light.description()));
                shader.block(|shader| self.write_light(shader, index, light));
            }
        }
        shader.heading("The lit colours");
        for side in self.sides() {
            if has_color {
                self.write_color(shader, side);
            }
            if has_secondary_color {
                self.write_secondary_color(shader, side);
            }
        }
    }

    fn write_start(&self, shader: &mut Writer, side: Side) {
        let Side { face, name, tracked, .. } = side;
        if side.per_vertex == 0 {
            let base = shader.uniform("vec4", format_args!("{face:?}BaseColor"));
            emit!(shader, "vec4 {name} = {base};");
        } else {
            side.write_base_color(shader);
        }
        if tracked.contains(Term::Ambient) {
            let ambient = shader.uniform("vec4", "AmbientLight");
            emit!(shader, "vec3 {name}Light = {ambient}.rgb;");
        } else if self.is_tinted(side) {
            emit!(shader, "vec3 {name}Light = vec3(0.0);");
        }
        if self.has_separate_specular {
            emit!(shader, "vec3 {name}Specular = vec3(0.0);");
        }
    }

    fn write_light(&self, shader: &mut Writer, index: usize, light: LightKey) {
        let source = format!("LightSource{index}");
        let strength = light.write_geometry(shader, &source);
        shader.line("float facing = dot(normal, toLight);");
        if light.has_specular {
            let halfway = match (self.has_local_viewer, light.is_local) {
                (true, _) => "normalize(toLight + toEye)".into(),
                (false, true) => "normalize(toLight + vec3(0.0, 0.0, 1.0))".into(),
                (false, false) => {
                    shader.uniform("vec4", format_args!("{source}_halfVector")) + ".xyz"
                }
            };
            emit!(shader, "float glint = dot(normal, {halfway});");
        }
        for side in self.sides() {
            let Side { name, sign, .. } = side;
            if light.has_ambient {
                self.write_term(shader, side, index, Term::Ambient, strength);
            }
            let diffuse = format!("{strength}max({sign}facing, 0.0) * ");
            self.write_term(shader, side, index, Term::Diffuse, &diffuse);
            if light.has_specular {
                let shininess = side.property(shader, SHININESS);
                let highlight = format!("pow(max({sign}glint, 0.0), {shininess})");
                emit!(shader, "float {name}Highlight = {sign}facing > 0.0 ? {highlight} : 0.0;");
                let specular = format!("{strength}{name}Highlight * ");
                self.write_term(shader, side, index, Term::Specular, &specular);
            }
        }
    }

    fn write_term(&self, shader: &mut Writer, side: Side, light: usize, term: Term, factors: &str) {
        let mut light_color = |of: &str| {
            shader.uniform("vec4", format_args!("{of}{light}_{}", PROPERTY_NAMES[term as usize]))
        };
        let (mut sum, mut color) = (".rgb", String::new());
        if side.tracked.contains(term) {
            (sum, color) = ("Light", light_color("LightSource"));
        } else if side.varies(term as usize) {
            color += &light_color("LightSource");
            color += &format!(".rgb * {}", side.property(shader, term as usize));
        } else {
            color += &light_color(&format!("{:?}LightProduct", side.face));
        }
        if term == Term::Specular && self.has_separate_specular {
            sum = "Specular";
        }
        emit!(shader, "{}{sum} += {factors}{color}.rgb;", side.name);
    }

    fn write_color(&self, shader: &mut Writer, side: Side) {
        let Side { face, name, tracked, .. } = side;
        if self.is_tinted(side) {
            emit!(shader, "{name}.rgb += {name}Light * gl_Color.rgb;");
        }
        if tracked.contains(Term::Emission) {
            emit!(shader, "{name}.rgb += gl_Color.rgb;");
        }
        if tracked.contains(Term::Diffuse) {
            emit!(shader, "{name}.a = gl_Color.a;");
        }
        emit!(shader, "gl_{face:?}Color = {name};");
    }

    fn write_secondary_color(&self, shader: &mut Writer, side: Side) {
        let Side { face, name, tracked, .. } = side;
        let color = match (self.has_separate_specular, tracked.contains(Term::Specular)) {
            (true, true) => format!("{name}Specular * gl_Color.rgb"),
            (true, false) => format!("{name}Specular"),
            (false, _) => "0.0, 0.0, 0.0".into(),
        };
        emit!(shader, "gl_{face:?}SecondaryColor = vec4({color}, 1.0);");
    }
}
