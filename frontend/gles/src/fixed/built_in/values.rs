//! What each built-in uniform holds.

use std::f32::consts::LOG2_E;

use glam::{Mat4, Vec3, Vec4};
use tilepipe_pipe::ir;

use super::{BuiltIn, FogField, Kind, LightField, MatrixName, PointField, Vector};
use crate::{
    Context,
    fixed::{
        fog::Fog,
        light::{Light, Lighting},
        material::{Material, Term, Terms},
    },
};

fn scalar(value: f32) -> Vec4 {
    Vec4::new(value, 0.0, 0.0, 0.0)
}

impl Context {
    /// Fills a register for each column, of as many elements as `registers` has room for.
    pub(crate) fn built_in_value(&self, built_in: BuiltIn, registers: &mut [ir::Vec4]) {
        let mut registers = registers.iter_mut();
        for element in usize::from(built_in.element)..built_in.kind.elements() {
            if registers.len() == 0 {
                break;
            }
            let mut fill = |columns: &[Vec4]| {
                for (column, register) in columns.iter().zip(&mut registers) {
                    *register = column.to_array().map(f32::to_bits);
                }
            };
            match built_in.kind {
                Kind::Matrix { of, is_inverse, is_transposed } => {
                    let matrix = self.built_in_matrix(of, element, is_inverse);
                    let matrix = if is_transposed { matrix.transpose() } else { matrix };
                    fill(&[matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.w_axis]);
                }
                Kind::NormalMatrix { is_rescaled } => {
                    let model_view = self.fixed.matrices.model_view();
                    let scale = if is_rescaled { model_view.normal_scale() } else { 1.0 };
                    let matrix = model_view.for_normals() * scale;
                    fill(&[matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|it| it.extend(0.0)));
                }
                Kind::Vector(vector) => fill(&[self.built_in_vector(vector, element)]),
            }
        }
    }

    fn built_in_matrix(&self, name: MatrixName, unit: usize, is_inverse: bool) -> Mat4 {
        let matrices = &self.fixed.matrices;
        let matrix = match name {
            MatrixName::ModelView => matrices.model_view(),
            MatrixName::Projection => matrices.projection(),
            MatrixName::ModelViewProjection => matrices.model_view_projection(),
            MatrixName::Texture => matrices.texture(unit),
        };
        if is_inverse { matrix.inverse() } else { matrix.value() }
    }

    fn built_in_vector(&self, vector: Vector, index: usize) -> Vec4 {
        let (fixed, lighting) = (&self.fixed, &self.fixed.lighting);
        let generator = |coordinate: u8| &fixed.generators[index].0[usize::from(coordinate)];
        match vector {
            Vector::NormalScale => scalar(fixed.matrices.model_view().normal_scale()),
            Vector::ClipPlane => fixed.transform.planes[index].into(),
            Vector::ClipSpacePlane => {
                fixed.matrices.projection().transform_plane(fixed.transform.planes[index]).into()
            }
            Vector::EyePlane(coordinate) => generator(coordinate).eye_plane.into(),
            Vector::ObjectPlane(coordinate) => generator(coordinate).object_plane.into(),
            Vector::EnvironmentColor => fixed.environments[index].color.into(),
            Vector::AlphaReference => scalar(fixed.color_buffer.alpha_reference),
            Vector::ModelAmbient => lighting.ambient.into(),
            Vector::AmbientLight => even_ambient_light(lighting),
            Vector::SceneColor(face) => {
                unlit_color(&self.material(face), lighting.ambient.into(), Terms::default())
            }
            Vector::BaseColor(face) => {
                let material = &lighting.materials[face as usize];
                unlit_color(material, even_ambient_light(lighting), lighting.tracked(face))
            }
            Vector::MaterialColor(face, term) => self.material(face).color(term).into(),
            Vector::Shininess(face) => scalar(lighting.materials[face as usize].shininess),
            Vector::Product(face, term) => {
                let (light, material) = (&lighting.lights[index], self.material(face).color(term));
                let color = match term {
                    Term::Emission => [0.0; 4],
                    Term::Ambient => light.ambient,
                    Term::Diffuse => light.diffuse,
                    Term::Specular => light.specular,
                };
                Vec4::from(color) * Vec4::from(material)
            }
            Vector::Light(field) => light_field(&lighting.lights[index], field),
            Vector::Fog(field) => fog_field(&fixed.fog, field),
            Vector::Point(field) => self.point_field(field),
        }
    }

    fn point_field(&self, field: PointField) -> Vec4 {
        let points = &self.fixed.points;
        scalar(match field {
            PointField::Size => points.size,
            PointField::Least => points.least_size,
            PointField::Greatest => self.greatest_point_size(),
            PointField::FadeThreshold => points.fade_threshold,
            PointField::Constant => points.attenuation[0],
            PointField::Linear => points.attenuation[1],
            PointField::Quadratic => points.attenuation[2],
            PointField::Clamped => self.clamped_point_size(),
            PointField::Attenuation => return Vec3::from(points.attenuation).extend(0.0),
        })
    }
}

fn even_ambient_light(lighting: &Lighting) -> Vec4 {
    let even = lighting.lights.iter().filter(|light| light.is_enabled && light.is_even());
    even.fold(lighting.ambient.into(), |sum, light| sum + Vec4::from(light.ambient))
}

/// The emission and the reflected ambient light, with the alpha of the diffuse colour.
fn unlit_color(material: &Material, ambient_light: Vec4, left_out: Terms) -> Vec4 {
    let color =
        |term| if left_out.contains(term) { Vec4::ZERO } else { material.color(term).into() };
    (color(Term::Emission) + color(Term::Ambient) * ambient_light).with_w(color(Term::Diffuse).w)
}

fn light_field(light: &Light, field: LightField) -> Vec4 {
    let direction = || light.position.truncate().normalize_or_zero();
    match field {
        LightField::Ambient => light.ambient.into(),
        LightField::Diffuse => light.diffuse.into(),
        LightField::Specular => light.specular.into(),
        LightField::Position => light.position,
        LightField::Point => light.position / light.position.w,
        LightField::Direction => direction().extend(0.0),
        LightField::HalfVector => (direction() + Vec3::Z).normalize_or_zero().extend(1.0),
        LightField::SpotDirection => light.spot_direction.extend(0.0),
        LightField::SpotAxis => light.spot_direction.normalize_or_zero().extend(0.0),
        LightField::SpotExponent => scalar(light.spot_exponent),
        LightField::SpotCutoff => scalar(light.spot_cutoff),
        LightField::SpotCosCutoff => scalar(f64::from(light.spot_cutoff).to_radians().cos() as f32),
        LightField::Constant => scalar(light.attenuation[0]),
        LightField::Linear => scalar(light.attenuation[1]),
        LightField::Quadratic => scalar(light.attenuation[2]),
        LightField::Attenuation => Vec3::from(light.attenuation).extend(0.0),
    }
}

fn fog_field(fog: &Fog, field: FogField) -> Vec4 {
    match field {
        FogField::Color => fog.color.into(),
        FogField::Density => scalar(fog.density),
        FogField::Start => scalar(fog.start),
        FogField::End => scalar(fog.end),
        FogField::Scale => scalar(fog.scale()),
        FogField::Line => Vec4::new(-fog.scale(), fog.end * fog.scale(), 0.0, 0.0),
        FogField::ExpRate => scalar(fog.density * LOG2_E),
        FogField::Exp2Rate => scalar(fog.density * LOG2_E.sqrt()),
    }
}
