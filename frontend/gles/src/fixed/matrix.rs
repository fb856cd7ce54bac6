//! The matrix stacks, and the matrices that derive from their tops.

use std::cell::OnceCell;

use glam::{Mat3, Mat4, Vec4};

use crate::{
    error::{Error, Result},
    gl,
    vertex_array::TEXTURE_COORDS,
};

pub(super) const STACK_DEPTH: usize = 32;

/// A matrix, with what has been derived from it so far.
#[derive(Clone, Default)]
pub(super) struct Matrix {
    value: Mat4,
    inverse: OnceCell<Mat4>,
    for_normals: OnceCell<Mat3>,
}

/// How much of a texture matrix a shader needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Identity,
    /// It leaves `q` alone.
    Affine,
    Projective,
}

impl Matrix {
    fn new(value: Mat4) -> Self {
        Self { value, ..Self::default() }
    }

    pub fn value(&self) -> Mat4 {
        self.value
    }

    /// The identity for a singular matrix, as in Mesa.
    pub fn inverse(&self) -> Mat4 {
        *self.inverse.get_or_init(|| {
            let inverse = self.value.as_dmat4().inverse().as_mat4();
            if inverse.is_finite() { inverse } else { Mat4::IDENTITY }
        })
    }

    /// The inverse transpose of the upper 3×3.
    pub fn for_normals(&self) -> Mat3 {
        *self.for_normals.get_or_init(|| {
            let inverse = Mat3::from_mat4(self.value).as_dmat3().inverse().as_mat3();
            if inverse.is_finite() { inverse.transpose() } else { Mat3::IDENTITY }
        })
    }

    /// The factor of `GL_RESCALE_NORMAL`.
    pub fn normal_scale(&self) -> f32 {
        Some(self.for_normals().z_axis.length_recip()).filter(|it| it.is_finite()).unwrap_or(1.0)
    }

    /// The plane that holds the transformed points of `plane`.
    pub fn transform_plane(&self, plane: [f32; 4]) -> [f32; 4] {
        (self.inverse().transpose() * Vec4::from(plane)).into()
    }

    pub fn shape(&self) -> Shape {
        if self.value == Mat4::IDENTITY {
            Shape::Identity
        } else if self.value.row(3) == Vec4::W {
            Shape::Affine
        } else {
            Shape::Projective
        }
    }
}

#[derive(Default)]
pub(super) struct Stack {
    top: Matrix,
    below: Vec<Matrix>,
}

impl Stack {
    pub fn top(&self) -> &Matrix {
        &self.top
    }

    pub fn depth(&self) -> usize {
        self.below.len() + 1
    }

    pub fn load(&mut self, value: Mat4) {
        if self.top.value != value {
            self.top = Matrix::new(value);
        }
    }

    pub fn push(&mut self) -> Result {
        Error::new(gl::STACK_OVERFLOW, "the matrix stack is full")
            .unless(self.depth() < STACK_DEPTH)?;
        self.below.push(self.top.clone());
        Ok(())
    }

    pub fn pop(&mut self) -> Result {
        const EMPTY: Error = Error::new(gl::STACK_UNDERFLOW, "no matrix has been pushed");
        self.top = self.below.pop().ok_or(EMPTY)?;
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StackName {
    ModelView,
    Projection,
    Texture(usize),
}

#[derive(Default)]
pub(super) struct Matrices {
    model_view: Stack,
    projection: Stack,
    texture: [Stack; TEXTURE_COORDS],
    combined: OnceCell<Matrix>,
}

impl Matrices {
    pub fn stack(&self, name: StackName) -> &Stack {
        match name {
            StackName::ModelView => &self.model_view,
            StackName::Projection => &self.projection,
            StackName::Texture(unit) => &self.texture[unit],
        }
    }

    pub fn stack_mut(&mut self, name: StackName) -> &mut Stack {
        let stack = match name {
            StackName::ModelView => &mut self.model_view,
            StackName::Projection => &mut self.projection,
            StackName::Texture(unit) => return &mut self.texture[unit],
        };
        self.combined.take();
        stack
    }

    pub fn model_view(&self) -> &Matrix {
        &self.model_view.top
    }

    pub fn projection(&self) -> &Matrix {
        &self.projection.top
    }

    pub fn texture(&self, unit: usize) -> &Matrix {
        &self.texture[unit].top
    }

    pub fn model_view_projection(&self) -> &Matrix {
        self.combined.get_or_init(|| Matrix::new(self.projection().value * self.model_view().value))
    }
}
