//! The `[vertex data]` section: a row of `NAME/TYPE/SHAPE[/COLUMN]`, then one row a vertex.

use std::ops::RangeInclusive;

use glow::Program;
use tilepipe_client::{Array, Gl};
use tilepipe_glsl::Scalar;

use super::sections::Line;
use crate::outcome::{Result, at_line};
use crate::value::{float, integer, numeric_type};

struct Column<'a> {
    name: &'a str,
    /// What its type can hold, unless that is `float`.
    integers: Option<RangeInclusive<i64>>,
    components: usize,
    /// Which column of a matrix it feeds.
    offset: u32,
    values: Vec<f32>,
}

#[derive(Default)]
pub struct VertexData<'a> {
    columns: Vec<Column<'a>>,
    vertices: usize,
    header_line: usize,
}

impl<'a> VertexData<'a> {
    pub fn parse(lines: &[Line<'a>]) -> Result<Self> {
        let [header, rows @ ..] = lines else { return Ok(Self::default()) };
        let columns =
            at_line(header.number, header.words().into_iter().map(Column::parse).collect())?;
        let mut data = Self { columns, vertices: rows.len(), header_line: header.number };
        rows.iter().try_for_each(|row| at_line(row.number, data.add_row(&row.words())))?;
        Ok(data)
    }

    fn add_row(&mut self, mut words: &[&str]) -> Result {
        for column in &mut self.columns {
            let own = words.split_off(..column.components);
            for word in own.ok_or_else(|| format!("`{}` lacks a value", column.name))? {
                column.values.push(column.value(word)?);
            }
        }
        Ok(())
    }

    /// Fails if a column feeds no attribute of `program`.
    pub fn check_names(&self, gl: &Gl, program: Program) -> Result {
        match self.columns.iter().find(|column| column.location(gl, program).is_none()) {
            Some(Column { name, .. }) => at_line(
                self.header_line,
                Err(format!("the program has no active attribute `{name}`")),
            ),
            None => Ok(()),
        }
    }

    /// The columns, for a draw that ends before the vertex `end`.
    pub fn arrays(&self, gl: &Gl, program: Program, end: i32) -> Result<Vec<Array>> {
        if !self.columns.is_empty() && usize::try_from(end).is_ok_and(|end| end > self.vertices) {
            return Err(format!("the draw needs {end} vertices, but there are {}", self.vertices));
        }
        let array = |column: &Column<'_>| {
            let location = column.location(gl, program)?;
            Some(Array { location, components: column.components, values: column.values.clone() })
        };
        Ok(self.columns.iter().filter_map(array).collect())
    }
}

impl<'a> Column<'a> {
    fn parse(header: &'a str) -> Result<Self> {
        let malformed = || format!("`{header}` is not a column like `position/float/3`");
        let (name, ty, shape, offset) = match header.split('/').collect::<Vec<_>>()[..] {
            [name, ty, shape] => (name, ty, shape, 0),
            [name, ty, shape, column] => (
                name,
                ty,
                shape,
                column.parse::<u8>().ok().filter(|&column| column < 4).ok_or_else(malformed)?,
            ),
            _ => return Err(malformed()),
        };
        let integers = match ty {
            "float" => None,
            "byte" => Some(i8::MIN.into()..=i8::MAX.into()),
            "ubyte" => Some(0..=u8::MAX.into()),
            "short" => Some(i16::MIN.into()..=i16::MAX.into()),
            "ushort" => Some(0..=u16::MAX.into()),
            "int" => Some(i32::MIN.into()..=i32::MAX.into()),
            "uint" => Some(0..=u32::MAX.into()),
            _ => return Err(malformed()),
        };
        // After a bare count, the attribute has the type of the data.
        let (components, feeds_floats) = match shape.parse::<u8>() {
            Ok(count @ 1..=4) => (count, integers.is_none()),
            _ => numeric_type(shape)
                .map(|ty| (ty.rows, ty.scalar == Scalar::Float))
                .map_err(|_| malformed())?,
        };
        if !feeds_floats {
            return Err(format!("`{header}` is for an integer attribute, which needs GLSL 1.30"));
        }
        let (components, offset) = (components.into(), offset.into());
        Ok(Self { name, integers, components, offset, values: Vec::new() })
    }

    fn value(&self, word: &str) -> Result<f32> {
        let Some(range) = &self.integers else { return float(word) };
        let bits = integer(word)?;
        let value = if *range.start() < 0 { bits.into() } else { bits.cast_unsigned().into() };
        let fitting = range.contains(&value).then_some(value as f32);
        fitting.ok_or_else(|| format!("{word} does not fit the type of `{}`", self.name))
    }

    /// A number in place of the name is a location.
    fn location(&self, gl: &Gl, program: Program) -> Option<u32> {
        let given = self.name.parse::<u8>().ok().map(u32::from);
        Some(given.or_else(|| gl.attribute(program, self.name))? + self.offset)
    }
}
