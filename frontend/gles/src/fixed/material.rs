//! Materials, and their colours that follow the current colour.
//!
//! `glColor` is too frequent to update them. So a following colour is read from the current one,
//! and is stored only when it is about to stop following.

use super::{
    FixedFunction, KEY_AND_VALUES,
    arguments::{Arguments, getters, setters},
    change,
    light::{BLACK, DARK_GREY, Lighting, MAX_EXPONENT},
};
use crate::{
    Context,
    draw::Dirty,
    error::{BAD_PARAMETER, Error, Result, invalid_enum},
    gl,
    query::Value,
    state::{GlEnum, gl_enum},
    vertex_array::Slot,
};

/// A material has four colours, in the order of [`Term`], and then a shininess.
pub(super) const PROPERTIES: usize = 5;

const BAD_FACE: Error = invalid_enum("unknown face");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Face {
    Front,
    Back,
}

impl Face {
    pub const BOTH: [Self; 2] = [Self::Front, Self::Back];

    fn named(name: u32) -> Result<&'static [Self]> {
        match name {
            gl::FRONT => Ok(&[Self::Front]),
            gl::BACK => Ok(&[Self::Back]),
            gl::FRONT_AND_BACK => Ok(&Self::BOTH),
            _ => Err(BAD_FACE),
        }
    }
}

/// One of a material's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Emission,
    Ambient,
    Diffuse,
    Specular,
}

gl_enum! { Term, "material colour":
    EMISSION => Emission, AMBIENT => Ambient, DIFFUSE => Diffuse, SPECULAR => Specular,
}

/// A set of a material's colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Terms(u8);

impl Terms {
    fn named(name: u32) -> Result<Self> {
        Ok(Self(match name {
            gl::AMBIENT_AND_DIFFUSE => 1 << Term::Ambient as u8 | 1 << Term::Diffuse as u8,
            _ => 1 << Term::from_gl(name)? as u8,
        }))
    }

    pub fn contains(self, term: Term) -> bool {
        self.0 >> term as u8 & 1 != 0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Material {
    /// By [`Term`].
    colors: [[f32; 4]; 4],
    pub shininess: f32,
    color_indexes: [f32; 3],
}

impl Default for Material {
    fn default() -> Self {
        let colors = [BLACK, DARK_GREY, [0.8, 0.8, 0.8, 1.0], BLACK];
        Self { colors, shininess: 0.0, color_indexes: [0.0, 1.0, 1.0] }
    }
}

impl Material {
    pub fn color(&self, term: Term) -> [f32; 4] {
        self.colors[term as usize]
    }

    fn with_color(mut self, terms: Terms, color: [f32; 4]) -> Self {
        for (index, old) in self.colors.iter_mut().enumerate() {
            if terms.0 >> index & 1 != 0 {
                *old = color;
            }
        }
        self
    }
}

/// The arguments of `glColorMaterial`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ColorMaterial {
    pub face: u32,
    pub mode: u32,
}

impl Default for ColorMaterial {
    fn default() -> Self {
        Self { face: gl::FRONT_AND_BACK, mode: gl::AMBIENT_AND_DIFFUSE }
    }
}

impl Lighting {
    /// The colours of a face that follow the current colour.
    pub fn tracked(&self, face: Face) -> Terms {
        let ColorMaterial { face: faces, mode } = self.color_material;
        let follows = self.tracks_color && Face::named(faces).is_ok_and(|it| it.contains(&face));
        Terms::named(mode).ok().filter(|_| follows).unwrap_or_default()
    }
}

impl FixedFunction {
    /// Whether the current colour is part of a material.
    pub fn tracks_color(&self) -> bool {
        self.lighting.tracks_color
    }
}

impl Context {
    setters! { set_material(faces, name): materialf materialfv materiali materialiv }
    getters! { get_material: get_materialfv get_materialiv }

    pub(super) fn material(&self, face: Face) -> Material {
        let lighting = &self.fixed.lighting;
        lighting.materials[face as usize]
            .with_color(lighting.tracked(face), self.attribute_value(Slot::COLOR))
    }

    /// The [`PROPERTIES`] of the front material and then of the back one, without the current colour.
    pub(crate) fn material_values(&self) -> [[f32; 4]; 2 * PROPERTIES] {
        std::array::from_fn(|index| {
            let material = &self.fixed.lighting.materials[index / PROPERTIES];
            let color = material.colors.get(index % PROPERTIES).copied();
            color.unwrap_or([material.shininess, 0.0, 0.0, 1.0])
        })
    }

    pub(crate) fn set_material_values(&mut self, values: [[f32; 4]; 2 * PROPERTIES]) {
        let materials = self.fixed.lighting.materials.iter_mut();
        for (old, &[colors @ .., [shininess, ..]]) in
            materials.zip(values.as_chunks::<PROPERTIES>().0)
        {
            self.dirty |= change(old, Material { colors, shininess, ..*old }, KEY_AND_VALUES);
        }
    }

    /// Stores the colours that follow the current one.
    pub(super) fn settle_materials(&mut self) {
        self.fixed.lighting.materials = Face::BOTH.map(|face| self.material(face));
    }

    fn set_material(&mut self, faces: u32, name: u32, values: Arguments) -> Result {
        // A material without a specular colour gets a shader without highlights.
        let dirty = if name == gl::SPECULAR { KEY_AND_VALUES } else { Dirty::BUILT_INS };
        for &face in Face::named(faces)? {
            let old = &mut self.fixed.lighting.materials[face as usize];
            let new = match name {
                gl::SHININESS => Material { shininess: values.number_up_to(MAX_EXPONENT)?, ..*old },
                gl::COLOR_INDEXES => Material { color_indexes: values.vector()?, ..*old },
                _ => old.with_color(Terms::named(name)?, values.color()?),
            };
            self.dirty |= change(old, new, dirty);
        }
        Ok(())
    }

    fn get_material(&self, face: u32, name: u32) -> Result<Value> {
        let &[face] = Face::named(face)? else { return Err(BAD_FACE) };
        let material = self.material(face);
        Ok(match name {
            gl::SHININESS => Value::numbers([material.shininess]),
            gl::COLOR_INDEXES => Value::numbers(material.color_indexes),
            _ => Value::fractions(material.color(Term::from_gl(name).or(Err(BAD_PARAMETER))?)),
        })
    }

    pub(crate) fn color_material(&mut self, face: u32, mode: u32) -> Result {
        Face::named(face)?;
        Terms::named(mode)?;
        self.settle_materials();
        let new = ColorMaterial { face, mode };
        self.dirty |= change(&mut self.fixed.lighting.color_material, new, KEY_AND_VALUES);
        Ok(())
    }
}
