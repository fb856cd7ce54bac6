//! The `[vertex data]` section: a row of `NAME/TYPE/SHAPE[/COLUMN]`, then one row a vertex.

use std::ops::RangeInclusive;

use glow::Program;
use tilepipe_client::{self as client, Conventional, Gl};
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
    /// `GL_FLOAT`, unless it feeds an integer attribute.
    ty: u32,
    divisor: u32,
    words: Vec<u32>,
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
                column.words.push(column.value(word)?);
            }
        }
        Ok(())
    }

    /// Fails if a column feeds no attribute of `program`.
    pub fn check_names(&self, gl: &Gl, program: Program) -> Result {
        if let Some(Column { name, .. }) =
            self.columns.iter().find(|column| column.ty != glow::FLOAT && !gl.is_es3())
        {
            let message = format!("`{name}` is for an integer attribute, which needs GLSL ES 3.00");
            return at_line(self.header_line, Err(message));
        }
        match self.columns.iter().find(|column| column.location(gl, program).is_none()) {
            Some(Column { name, .. }) => at_line(
                self.header_line,
                Err(format!("the program has no active attribute `{name}`")),
            ),
            None => Ok(()),
        }
    }

    /// Has an attribute take a row for each so many instances, or for each vertex again.
    pub fn set_divisor(&mut self, name: &str, divisor: u32) -> Result {
        let own = self.columns.iter_mut().filter(|column| column.name == name);
        match own.map(|column| column.divisor = divisor).count() {
            0 => Err(format!("[vertex data] has no column `{name}`")),
            _ => Ok(()),
        }
    }

    /// The columns, for so many instances of a draw that ends before the vertex `end`.
    pub fn arrays(
        &self,
        gl: &Gl,
        program: Program,
        end: i32,
        instances: i32,
    ) -> Result<Vec<(Option<Conventional>, client::Column)>> {
        let [end, instances] = [end, instances].map(|count| usize::try_from(count).unwrap_or(0));
        let rows = |column: &Column<'_>| match column.divisor {
            0 => end,
            divisor => instances.div_ceil(divisor as usize),
        };
        if let Some(needed) =
            self.columns.iter().map(rows).max().filter(|&rows| rows > self.vertices)
        {
            return Err(format!(
                "the draw needs {needed} vertices, but there are {}",
                self.vertices
            ));
        }
        let column = |column: &Column<'_>| {
            let (location, &Column { components, ty, divisor, .. }) =
                (column.location(gl, program)?, column);
            let words = column.words.clone();
            Some((
                column.conventional(gl),
                client::Column { location, components, ty, divisor, words },
            ))
        };
        Ok(self.columns.iter().filter_map(column).collect())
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
        let (components, scalar) = match (shape.parse::<u8>(), &integers) {
            (Ok(count @ 1..=4), None) => (count, Scalar::Float),
            (Ok(count @ 1..=4), Some(range)) if *range.start() < 0 => (count, Scalar::Int),
            (Ok(count @ 1..=4), Some(_)) => (count, Scalar::Uint),
            _ => numeric_type(shape).map(|ty| (ty.rows, ty.scalar)).map_err(|_| malformed())?,
        };
        let ty = match (scalar, &integers) {
            (Scalar::Float, _) => glow::FLOAT,
            (Scalar::Int, Some(_)) => glow::INT,
            (Scalar::Uint, Some(_)) => glow::UNSIGNED_INT,
            (Scalar::Bool, _) | (_, None) => return Err(malformed()),
        };
        let (components, offset) = (components.into(), offset.into());
        Ok(Self { name, integers, components, offset, ty, divisor: 0, words: Vec::new() })
    }

    /// The bits that the attribute gets.
    fn value(&self, word: &str) -> Result<u32> {
        let Some(range) = &self.integers else { return float(word).map(f32::to_bits) };
        let bits = integer(word)?;
        let value: i64 = if *range.start() < 0 { bits.into() } else { bits.cast_unsigned().into() };
        let bits = if self.ty == glow::FLOAT { (value as f32).to_bits() } else { value as u32 };
        let fitting = range.contains(&value).then_some(bits);
        fitting.ok_or_else(|| format!("{word} does not fit the type of `{}`", self.name))
    }

    fn conventional(&self, gl: &Gl) -> Option<Conventional> {
        Conventional::named(self.name).filter(|_| gl.is_desktop())
    }

    /// A number in place of the name is a location. That of a conventional attribute means nothing.
    fn location(&self, gl: &Gl, program: Program) -> Option<u32> {
        let given =
            self.name.parse::<u8>().ok().map(u32::from).or(self.conventional(gl).and(Some(0)));
        Some(given.or_else(|| gl.attribute(program, self.name))? + self.offset)
    }
}
