//! The commands for matrices and clip planes.

use glam::{DMat4, DVec3, DVec4, Mat4, Vec3};

use super::{
    CLIP_PLANES,
    arguments::Arguments,
    change, index_from,
    matrix::{Stack, StackName},
};
use crate::{
    Context,
    abi::{In, Out},
    draw::Dirty,
    error::{Error, Result, invalid_enum, invalid_operation, invalid_value},
    gl,
    state::{GlEnum, gl_enum},
    vertex_array::TEXTURE_COORDS,
};

const EMPTY_VOLUME: Error = invalid_value("opposite planes of the view volume coincide");

#[derive(Clone, Copy, Default)]
pub(super) enum MatrixMode {
    #[default]
    ModelView,
    Projection,
    Texture,
}

gl_enum! { MatrixMode, "matrix mode":
    MODELVIEW => ModelView, PROJECTION => Projection, TEXTURE => Texture,
}

/// The state of `GL_TRANSFORM_BIT`.
#[derive(Clone, Default)]
pub(super) struct Transform {
    pub mode: MatrixMode,
    pub normalizes: bool,
    pub rescales: bool,
    /// In eye coordinates.
    pub planes: [[f32; 4]; CLIP_PLANES],
    pub clips: [bool; CLIP_PLANES],
}

fn plane_index(name: u32) -> Result<usize> {
    index_from(gl::CLIP_PLANE0, CLIP_PLANES, name).ok_or(invalid_enum("there is no such plane"))
}

fn read_matrix(values: Arguments) -> Result<Mat4> {
    values.vector().map(|values| Mat4::from_cols_array(&values))
}

macro_rules! matrix_commands {
    ($type:ty, $form:ident: $load:ident $load_rows:ident $mult:ident $mult_rows:ident
        $translate:ident $scale:ident $rotate:ident) => {
        pub(crate) fn $load(&mut self, columns: In<$type>) -> Result {
            self.load_matrix(read_matrix(Arguments::$form(columns))?)
        }

        pub(crate) fn $load_rows(&mut self, rows: In<$type>) -> Result {
            self.load_matrix(read_matrix(Arguments::$form(rows))?.transpose())
        }

        pub(crate) fn $mult(&mut self, columns: In<$type>) -> Result {
            self.multiply_matrix(read_matrix(Arguments::$form(columns))?)
        }

        pub(crate) fn $mult_rows(&mut self, rows: In<$type>) -> Result {
            self.multiply_matrix(read_matrix(Arguments::$form(rows))?.transpose())
        }

        pub(crate) fn $translate(&mut self, x: $type, y: $type, z: $type) -> Result {
            self.multiply_matrix(Mat4::from_translation(Vec3::new(x as f32, y as f32, z as f32)))
        }

        pub(crate) fn $scale(&mut self, x: $type, y: $type, z: $type) -> Result {
            self.multiply_matrix(Mat4::from_diagonal([x as f32, y as f32, z as f32, 1.0].into()))
        }

        pub(crate) fn $rotate(&mut self, degrees: $type, x: $type, y: $type, z: $type) -> Result {
            self.rotate_matrix(degrees.into(), [x, y, z].map(f64::from).into())
        }
    };
}

impl Context {
    /// The active texture unit, for state that only sets of texture coordinates have.
    pub(super) fn active_coordinates(&self) -> Result<usize> {
        invalid_operation("the active texture unit has no texture coordinates")
            .unless(self.units.active < TEXTURE_COORDS)?;
        Ok(self.units.active)
    }

    fn edit_stack(&mut self, edit: impl FnOnce(&mut Stack) -> Result) -> Result {
        let name = match self.fixed.transform.mode {
            MatrixMode::ModelView => StackName::ModelView,
            MatrixMode::Projection => StackName::Projection,
            MatrixMode::Texture => StackName::Texture(self.active_coordinates()?),
        };
        let stack = self.fixed.matrices.stack_mut(name);
        let shape =
            |stack: &Stack| matches!(name, StackName::Texture(_)).then(|| stack.top().shape());
        let (old_value, old_shape) = (stack.top().value(), shape(stack));
        edit(stack)?;
        if stack.top().value() != old_value {
            self.dirty |= Dirty::BUILT_INS;
        }
        if shape(stack) != old_shape {
            self.dirty |= Dirty::SHADER_KEY;
        }
        Ok(())
    }

    fn load_matrix(&mut self, matrix: Mat4) -> Result {
        self.replace_matrix(|_| matrix)
    }

    fn multiply_matrix(&mut self, factor: Mat4) -> Result {
        self.replace_matrix(|top| top * factor)
    }

    fn replace_matrix(&mut self, new: impl FnOnce(Mat4) -> Mat4) -> Result {
        self.edit_stack(|stack| {
            stack.load(new(stack.top().value()));
            Ok(())
        })
    }

    /// Without an axis nothing turns.
    fn rotate_matrix(&mut self, degrees: f64, axis: DVec3) -> Result {
        let rotation = |axis| DMat4::from_axis_angle(axis, degrees.to_radians()).as_mat4();
        self.multiply_matrix(axis.try_normalize().map_or(Mat4::IDENTITY, rotation))
    }

    matrix_commands! { f32, Floats: load_matrixf load_transpose_matrixf
        mult_matrixf mult_transpose_matrixf translatef scalef rotatef
    }
    matrix_commands! { f64, Doubles: load_matrixd load_transpose_matrixd
        mult_matrixd mult_transpose_matrixd translated scaled rotated
    }

    pub(crate) fn matrix_mode(&mut self, mode: u32) -> Result {
        self.fixed.transform.mode = MatrixMode::from_gl(mode)?;
        Ok(())
    }

    pub(crate) fn load_identity(&mut self) -> Result {
        self.load_matrix(Mat4::IDENTITY)
    }

    pub(crate) fn push_matrix(&mut self) -> Result {
        self.edit_stack(Stack::push)
    }

    pub(crate) fn pop_matrix(&mut self) -> Result {
        self.edit_stack(Stack::pop)
    }

    pub(crate) fn ortho(
        &mut self,
        left: f64,
        right: f64,
        bottom: f64,
        top: f64,
        near: f64,
        far: f64,
    ) -> Result {
        EMPTY_VOLUME.unless(left != right && bottom != top && near != far)?;
        self.multiply_matrix(
            DMat4::orthographic_rh_gl(left, right, bottom, top, near, far).as_mat4(),
        )
    }

    pub(crate) fn frustum(
        &mut self,
        left: f64,
        right: f64,
        bottom: f64,
        top: f64,
        near: f64,
        far: f64,
    ) -> Result {
        EMPTY_VOLUME.unless(left != right && bottom != top && near != far)?;
        invalid_value("a plane is not in front of the eye").unless(near > 0.0 && far > 0.0)?;
        let (width, height, depth) = (right - left, top - bottom, far - near);
        let matrix = DMat4::from_cols(
            DVec4::X * (2.0 * near / width),
            DVec4::Y * (2.0 * near / height),
            DVec4::new(
                (right + left) / width,
                (top + bottom) / height,
                -(far + near) / depth,
                -1.0,
            ),
            DVec4::Z * (-2.0 * far * near / depth),
        );
        self.multiply_matrix(matrix.as_mat4())
    }

    pub(crate) fn clip_plane(&mut self, name: u32, equation: In<f64>) -> Result {
        let (index, equation) = (plane_index(name)?, Arguments::Doubles(equation).vector()?);
        let plane = self.fixed.matrices.model_view().transform_plane(equation);
        self.dirty |= change(&mut self.fixed.transform.planes[index], plane, Dirty::BUILT_INS);
        Ok(())
    }

    pub(crate) fn get_clip_plane(&mut self, name: u32, out: Out<f64>) -> Result {
        out.fill(self.fixed.transform.planes[plane_index(name)?].map(f64::from));
        Ok(())
    }
}
