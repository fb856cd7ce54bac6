//! The uniforms through which shaders read the fixed functions' state.
//!
//! GLSL has them as arrays and structs, which take all their registers once a shader names any
//! part: `gl_LightSource` takes 96. So generated shaders declare just the parts that they read,
//! under names such as `tp_LightSource0_diffuse` for `gl_LightSource[0].diffuse`. They also have
//! parts that GLSL lacks, which spare the device all work on uniforms alone.

mod values;

use super::{
    CLIP_PLANES, LIGHTS,
    material::{Face, Term},
};
use crate::vertex_array::TEXTURE_COORDS;

/// A uniform, or an array of them from one element on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BuiltIn {
    kind: Kind,
    element: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Matrix { of: MatrixName, is_inverse: bool, is_transposed: bool },
    NormalMatrix { is_rescaled: bool },
    Vector(Vector),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum MatrixName {
    ModelView,
    Projection,
    ModelViewProjection,
    Texture,
}

/// What takes one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Vector {
    NormalScale,
    ClipPlane,
    ClipSpacePlane,
    EyePlane(u8),
    ObjectPlane(u8),
    EnvironmentColor,
    AlphaReference,
    ModelAmbient,
    /// The model's ambient light, and that of the lights that are equally strong everywhere.
    AmbientLight,
    SceneColor(Face),
    /// The emission, the reflected [`Self::AmbientLight`] and the alpha, less what follows the
    /// current colour.
    BaseColor(Face),
    MaterialColor(Face, Term),
    Shininess(Face),
    Product(Face, Term),
    Light(LightField),
    Fog(FogField),
    Point(PointField),
}

/// An enum of a struct's fields, with their names.
macro_rules! fields {
    ($name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            fn named(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
}

fields!(LightField {
    Ambient = "ambient",
    Diffuse = "diffuse",
    Specular = "specular",
    Position = "position",
    HalfVector = "halfVector",
    SpotDirection = "spotDirection",
    SpotExponent = "spotExponent",
    SpotCutoff = "spotCutoff",
    SpotCosCutoff = "spotCosCutoff",
    Constant = "constantAttenuation",
    Linear = "linearAttenuation",
    Quadratic = "quadraticAttenuation",
    /// All three factors.
    Attenuation = "attenuation",
    /// The position, divided by its `w`.
    Point = "point",
    /// The position, normalised.
    Direction = "direction",
    /// The spot direction, normalised.
    SpotAxis = "spotAxis",
});

fields!(FogField {
    Color = "color",
    Density = "density",
    Start = "start",
    End = "end",
    Scale = "scale",
    /// The slope and the intercept of linear fog.
    Line = "line",
    /// The density for powers of two.
    ExpRate = "expRate",
    /// The same for an exponent that is squared.
    Exp2Rate = "exp2Rate",
});

fields!(PointField {
    Size = "size",
    Least = "sizeMin",
    Greatest = "sizeMax",
    FadeThreshold = "fadeThresholdSize",
    Constant = "distanceConstantAttenuation",
    Linear = "distanceLinearAttenuation",
    Quadratic = "distanceQuadraticAttenuation",
    /// All three factors.
    Attenuation = "attenuation",
    /// The size, between the least and the greatest.
    Clamped = "clampedSize",
});

impl BuiltIn {
    /// Takes a name as the linker reflects it, such as `gl_TextureMatrix` or `gl_Fog.color`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("gl_").or_else(|| name.strip_prefix("tp_"))?;
        let (variable, field) = name.split_once(['.', '_']).unwrap_or((name, ""));
        let stem = variable.trim_end_matches(|it: char| !it.is_ascii_alphabetic());
        let element = match variable[stem.len()..].trim_matches(['[', ']']) {
            "" => 0,
            digits => digits.parse().ok()?,
        };
        let kind = match (stem, field) {
            ("NormalMatrix", "") => Kind::NormalMatrix { is_rescaled: false },
            ("RescaledNormalMatrix", "") => Kind::NormalMatrix { is_rescaled: true },
            _ => matrix(stem).or_else(|| vector(stem, field).map(Kind::Vector))?,
        };
        (usize::from(element) < kind.elements()).then_some(Self { kind, element })
    }
}

impl Kind {
    fn elements(self) -> usize {
        match self {
            Self::Matrix { of: MatrixName::Texture, .. }
            | Self::Vector(
                Vector::EyePlane(_) | Vector::ObjectPlane(_) | Vector::EnvironmentColor,
            ) => TEXTURE_COORDS,
            Self::Vector(Vector::ClipPlane | Vector::ClipSpacePlane) => CLIP_PLANES,
            Self::Vector(Vector::Light(_) | Vector::Product(..)) => LIGHTS,
            _ => 1,
        }
    }
}

fn matrix(name: &str) -> Option<Kind> {
    let (of, form) = name.split_once("Matrix")?;
    let of = match of {
        "ModelView" => MatrixName::ModelView,
        "Projection" => MatrixName::Projection,
        "ModelViewProjection" => MatrixName::ModelViewProjection,
        "Texture" => MatrixName::Texture,
        _ => return None,
    };
    let form =
        ["", "Inverse", "Transpose", "InverseTranspose"].iter().position(|&it| it == form)?;
    Some(Kind::Matrix { of, is_inverse: form & 1 != 0, is_transposed: form & 2 != 0 })
}

fn vector(name: &str, field: &str) -> Option<Vector> {
    if let Some(name) = name.strip_prefix("Front") {
        return of_face(Face::Front, name, field);
    } else if let Some(name) = name.strip_prefix("Back") {
        return of_face(Face::Back, name, field);
    }
    let coordinate = |prefix| {
        let letter = name.strip_prefix(prefix)?;
        ["S", "T", "R", "Q"].iter().position(|&it| it == letter).map(|index| index as u8)
    };
    Some(match (name, field) {
        ("NormalScale", "") => Vector::NormalScale,
        ("ClipPlane", "") => Vector::ClipPlane,
        ("ClipSpacePlane", "") => Vector::ClipSpacePlane,
        ("TextureEnvColor", "") => Vector::EnvironmentColor,
        ("AlphaReference", "") => Vector::AlphaReference,
        ("AmbientLight", "") => Vector::AmbientLight,
        ("PointSize", "") => Vector::Point(PointField::Clamped),
        ("LightModel", "ambient") => Vector::ModelAmbient,
        ("LightSource", _) => Vector::Light(LightField::named(field)?),
        ("Fog", _) => Vector::Fog(FogField::named(field)?),
        ("Point", _) => Vector::Point(PointField::named(field)?),
        _ => (coordinate("EyePlane").map(Vector::EyePlane))
            .or_else(|| coordinate("ObjectPlane").map(Vector::ObjectPlane))?,
    })
}

fn of_face(face: Face, name: &str, field: &str) -> Option<Vector> {
    let term = match field {
        "emission" => Some(Term::Emission),
        "ambient" => Some(Term::Ambient),
        "diffuse" => Some(Term::Diffuse),
        "specular" => Some(Term::Specular),
        _ => None,
    };
    Some(match (name, field) {
        ("BaseColor", "") => Vector::BaseColor(face),
        ("LightModelProduct", "sceneColor") => Vector::SceneColor(face),
        ("Material", "shininess") => Vector::Shininess(face),
        ("Material", _) => Vector::MaterialColor(face, term?),
        ("LightProduct", _) => Vector::Product(face, term?),
        _ => return None,
    })
}
