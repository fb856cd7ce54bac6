//! The generated vertex shader.

mod coordinates;
mod light;
mod lighting;

use coordinates::CoordinateKey;
use lighting::LightingKey;

use super::{
    DrawTraits, Varyings,
    matrix::Shape,
    writer::{Writer, emit},
};
use crate::{Context, vertex_array::TEXTURE_COORDS};

/// All that the shader's text depends on. State that no wanted output depends on is left out, so
/// that it makes no second shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VertexKey {
    has_color: bool,
    has_secondary_color: bool,
    lighting: Option<LightingKey>,
    coordinates: [Option<CoordinateKey>; TEXTURE_COORDS],
    /// `None` if nothing reads the normal.
    normal: Option<NormalLength>,
    fog: Option<FogSource>,
    is_clipped: bool,
    point_size: Option<PointSize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum NormalLength {
    AsTransformed,
    Rescaled,
    Normalized,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum FogSource {
    Depth,
    Attribute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum PointSize {
    Constant,
    Attenuated,
}

impl Context {
    /// The key of a shader that writes just the `wanted` varyings.
    pub(crate) fn vertex_key(&self, draw: DrawTraits, wanted: Varyings) -> VertexKey {
        let fixed = &self.fixed;
        let is_lit = fixed.lighting.is_enabled
            && wanted.intersects(Varyings::COLOR | Varyings::SECONDARY_COLOR);
        let lighting =
            is_lit.then(|| LightingKey::new(&fixed.lighting, self.immediate.varying_materials()));
        let coordinates = std::array::from_fn(|unit| {
            wanted.contains(Varyings::texture_coord(unit)).then(|| CoordinateKey {
                generated: fixed.generators[unit].modes(),
                has_matrix: fixed.matrices.texture(unit).shape() != Shape::Identity,
            })
        });
        let reads_normal = lighting.as_ref().is_some_and(LightingKey::reads_normal)
            || coordinates.iter().flatten().any(CoordinateKey::reads_normal);
        let normal = match (fixed.transform.normalizes, fixed.transform.rescales) {
            (true, _) => NormalLength::Normalized,
            (false, true) => NormalLength::Rescaled,
            (false, false) => NormalLength::AsTransformed,
        };
        let fog = if fixed.fog.reads_attribute { FogSource::Attribute } else { FogSource::Depth };
        let size =
            if fixed.points.is_attenuated() { PointSize::Attenuated } else { PointSize::Constant };
        VertexKey {
            has_color: wanted.contains(Varyings::COLOR),
            has_secondary_color: wanted.contains(Varyings::SECONDARY_COLOR),
            lighting,
            coordinates,
            normal: reads_normal.then_some(normal),
            fog: wanted.contains(Varyings::FOG).then_some(fog),
            is_clipped: fixed.transform.clips.contains(&true),
            point_size: draw.is_points.then_some(size),
        }
    }
}

impl VertexKey {
    pub fn source(&self) -> String {
        let mut shader = Writer::default();
        self.write_transforms(&mut shader);
        match &self.lighting {
            Some(lighting) => lighting.write(&mut shader, self.has_color, self.has_secondary_color),
            None => self.write_unlit_colors(&mut shader),
        }
        coordinates::write(&mut shader, &self.coordinates);
        if let Some(source) = self.fog {
            shader.heading("Fog");
            shader.line(match source {
                FogSource::Depth => "gl_FogFragCoord = abs(eye.z);",
                FogSource::Attribute => "gl_FogFragCoord = gl_FogCoord;",
            });
        }
        match self.point_size {
            None => {}
            Some(PointSize::Constant) => {
                let size = shader.uniform("float", "PointSize");
                emit!(shader, "gl_PointSize = {size};");
            }
            Some(PointSize::Attenuated) => write_attenuated_size(&mut shader),
        }
        shader.finish("vertex")
    }

    /// The locations of the generic attributes that carry materials, if those change between the
    /// vertices of a primitive.
    pub fn attribute_bindings(&self) -> Vec<(String, u32)> {
        self.lighting.iter().flat_map(LightingKey::material_attributes).collect()
    }

    fn reads_eye(&self) -> bool {
        self.is_clipped
            || self.point_size == Some(PointSize::Attenuated)
            || self.fog == Some(FogSource::Depth)
            || self.lighting.as_ref().is_some_and(LightingKey::reads_eye)
            || self.coordinates.iter().flatten().any(CoordinateKey::reads_eye)
    }

    fn write_transforms(&self, shader: &mut Writer) {
        shader.line("gl_Position = ftransform();");
        if self.reads_eye() {
            shader.line("vec4 eye = gl_ModelViewMatrix * gl_Vertex;");
        }
        if self.is_clipped {
            shader.line("gl_ClipVertex = eye;");
        }
        match self.normal {
            None => {}
            Some(NormalLength::AsTransformed) => {
                shader.line("vec3 normal = gl_NormalMatrix * gl_Normal;");
            }
            Some(NormalLength::Rescaled) => {
                let matrix = shader.uniform("mat3", "RescaledNormalMatrix");
                emit!(shader, "vec3 normal = {matrix} * gl_Normal;");
            }
            Some(NormalLength::Normalized) => {
                shader.line("vec3 normal = normalize(gl_NormalMatrix * gl_Normal);");
            }
        }
    }

    fn write_unlit_colors(&self, shader: &mut Writer) {
        if self.has_color {
            shader.line("gl_FrontColor = gl_Color;");
        }
        if self.has_secondary_color {
            shader.line("gl_FrontSecondaryColor = gl_SecondaryColor;");
        }
    }
}

fn write_attenuated_size(shader: &mut Writer) {
    let factors = shader.uniform("vec3", "Point_attenuation");
    let [size, least, greatest] =
        ["Point_size", "Point_sizeMin", "Point_sizeMax"].map(|name| shader.uniform("float", name));
    // OpenGL 2.1 names the true distance, but Mesa takes the depth, and piglit expects that.
    shader.heading("Points shrink with their depth");
    shader.line("float range = abs(eye.z);");
    emit!(shader, "float shrinkage = {factors}.x + range * ({factors}.y + range * {factors}.z);");
    emit!(shader, "gl_PointSize = clamp({size} * inversesqrt(shrinkage), {least}, {greatest});");
}
