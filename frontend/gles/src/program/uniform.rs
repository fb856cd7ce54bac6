//! Setting and reading uniforms.

use tilepipe_glsl::{Numeric, Scalar, UniformType};

use super::executable::Slot;
use crate::{
    Context,
    abi::{In, Out},
    draw::Dirty,
    error::{Error, Result, invalid_operation, invalid_value, unsigned},
    query::Value,
    texture::UNITS,
};

const NO_SUCH_LOCATION: Error = invalid_operation("the program has no such uniform location");
const WRONG_TYPE: Error = invalid_operation("the command does not suit the uniform's type");

/// A number as the application gives it.
pub(crate) trait Component: Copy + PartialEq + Default + bytemuck::Pod {
    const SCALAR: Scalar;
    const ONE: Self;
}

impl Component for f32 {
    const SCALAR: Scalar = Scalar::Float;
    const ONE: Self = 1.0;
}

impl Component for i32 {
    const SCALAR: Scalar = Scalar::Int;
    const ONE: Self = 1;
}

impl Component for u32 {
    const SCALAR: Scalar = Scalar::Uint;
    const ONE: Self = 1;
}

/// Where matrices that are given row by row have what is at `index` column by column.
fn in_row_order(index: usize, columns: usize, rows: usize) -> usize {
    let within = index % (columns * rows);
    index - within + within % rows * columns + within / rows
}

macro_rules! vector_commands {
    ($($type:ty: $scalars:ident $vector:ident $rows:literal ($($value:ident)+);)+) => {$(
        pub(crate) fn $scalars(&mut self, location: i32, $($value: $type),+) -> Result {
            self.set_uniform::<$type, 1, $rows>(location, 1, |i| [$($value),+][i])
        }

        pub(crate) fn $vector(&mut self, location: i32, count: i32, values: In<$type>) -> Result {
            let value = |i| values.get(i).unwrap_or_default();
            self.set_uniform::<$type, 1, $rows>(location, count, value)
        }
    )+};
}

macro_rules! matrix_commands {
    ($($name:ident $columns:literal $rows:literal;)+) => {$(
        pub(crate) fn $name(
            &mut self,
            location: i32,
            count: i32,
            transpose: bool,
            values: In<f32>,
        ) -> Result {
            let value = |i| values.get(i).unwrap_or_default();
            if !transpose {
                return self.set_uniform::<f32, $columns, $rows>(location, count, value);
            }
            invalid_value("OpenGL ES 2.0 cannot transpose").unless(self.has_es3())?;
            let transposed = |i| value(in_row_order(i, $columns, $rows));
            self.set_uniform::<f32, $columns, $rows>(location, count, transposed)
        }
    )+};
}

impl Context {
    /// Sets `count` elements; `value` gives their components, column by column.
    #[inline]
    fn set_uniform<T: Component, const COLUMNS: usize, const ROWS: usize>(
        &mut self,
        location: i32,
        count: i32,
        value: impl Fn(usize) -> T,
    ) -> Result {
        let count: u32 = unsigned(count)?;
        let program = self.program.as_ref().ok_or(invalid_operation("no program is in use"))?;
        if location == -1 {
            return Ok(());
        }
        let executable = &program.executable;
        let slot = executable.slots.get(location as usize).ok_or(NO_SUCH_LOCATION)?;
        invalid_operation("the uniform is not an array").unless(count <= 1 || slot.in_array)?;
        let (first, count) = (slot.register as usize, count.min(slot.remaining) as usize);
        let mut values = executable.values.lock();
        match slot.ty {
            UniformType::Numeric(Numeric { scalar, columns, rows }) => {
                let same_shape = (usize::from(columns), usize::from(rows)) == (COLUMNS, ROWS);
                WRONG_TYPE.unless(same_shape && (scalar == T::SCALAR || scalar == Scalar::Bool))?;
                let bits = |given: T| match scalar {
                    Scalar::Bool => u32::from(given != T::default()).wrapping_neg(),
                    _ => bytemuck::cast(given),
                };
                let mut changed = false;
                for (i, register) in
                    values.constants[first..][..count * COLUMNS].iter_mut().enumerate()
                {
                    let column: [u32; ROWS] =
                        std::array::from_fn(|row| bits(value(i * ROWS + row)));
                    changed |= register[..ROWS] != column;
                    register[..ROWS].copy_from_slice(&column);
                }
                values.changed |= changed;
                values.revision += u64::from(changed);
            }
            UniformType::Sampler(_) => {
                WRONG_TYPE.unless(T::SCALAR == Scalar::Int && ROWS == 1)?;
                let units = (0..count).map(|i| bytemuck::cast::<T, u32>(value(i)));
                invalid_value("there is no such texture unit")
                    .unless(units.clone().all(|unit| (unit as usize) < UNITS))?;
                values.units[first..].iter_mut().zip(units).for_each(|(to, unit)| *to = unit as u8);
                values.revision += 1;
                self.dirty |= Dirty::TEXTURES;
            }
        }
        Ok(())
    }

    vector_commands! {
        f32: uniform1f uniform1fv 1 (x);
        f32: uniform2f uniform2fv 2 (x y);
        f32: uniform3f uniform3fv 3 (x y z);
        f32: uniform4f uniform4fv 4 (x y z w);
        i32: uniform1i uniform1iv 1 (x);
        i32: uniform2i uniform2iv 2 (x y);
        i32: uniform3i uniform3iv 3 (x y z);
        i32: uniform4i uniform4iv 4 (x y z w);
        u32: uniform1ui uniform1uiv 1 (x);
        u32: uniform2ui uniform2uiv 2 (x y);
        u32: uniform3ui uniform3uiv 3 (x y z);
        u32: uniform4ui uniform4uiv 4 (x y z w);
    }

    matrix_commands! {
        uniform_matrix2fv 2 2;
        uniform_matrix3fv 3 3;
        uniform_matrix4fv 4 4;
        uniform_matrix2x3fv 2 3;
        uniform_matrix2x4fv 2 4;
        uniform_matrix3x2fv 3 2;
        uniform_matrix3x4fv 3 4;
        uniform_matrix4x2fv 4 2;
        uniform_matrix4x3fv 4 3;
    }

    fn uniform_value(&self, program: u32, location: i32) -> Result<Value> {
        let executable = self.shared.programs.lock().executable(program)?;
        let &Slot { ty, register, .. } =
            executable.slots.get(location as usize).ok_or(NO_SUCH_LOCATION)?;
        let values = executable.values.lock();
        let UniformType::Numeric(Numeric { scalar, columns, rows }) = ty else {
            return Ok(u32::from(values.units[register as usize]).into());
        };
        let registers = &values.constants[register as usize..][..columns.into()];
        let components = registers.iter().flat_map(|column| &column[..rows.into()]);
        Ok(Value::of_bits(scalar, components.copied()))
    }

    pub(crate) fn get_uniformfv(&mut self, program: u32, location: i32, out: Out<f32>) -> Result {
        self.uniform_value(program, location).map(|value| value.write_floats(out))
    }

    pub(crate) fn get_uniformiv(&mut self, program: u32, location: i32, out: Out<i32>) -> Result {
        self.uniform_value(program, location).map(|value| value.write_integers(out))
    }

    pub(crate) fn get_uniformuiv(&mut self, program: u32, location: i32, out: Out<u32>) -> Result {
        self.uniform_value(program, location).map(|value| value.write_unsigned(out))
    }
}
