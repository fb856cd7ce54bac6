//! The `draw` commands.

use tilepipe_client::{Array, Column, Conventional, Gl};

use super::{Script, flag};
use crate::outcome::Result;
use crate::piglit::raw;
use crate::value::{floats, integers};

impl Script<'_> {
    pub(super) fn draw_arrays(&mut self, words: &[&str], captures: bool) -> Result {
        let (is_instanced, [mode, numbers @ ..]) = flag(words, "instanced") else {
            return Err("expected `draw arrays [instanced] MODE FIRST COUNT [INSTANCES]`".into());
        };
        let ([first, count], program) = (integers(numbers)?, self.program()?);
        let [instances] = if is_instanced { integers(&numbers[2..])? } else { [1] };
        if count < 1 {
            return Err("a draw needs at least one vertex".into());
        }
        let (gl, mode, end) = (self.gl, raw::enumerant(mode)?, first.saturating_add(count));
        with_arrays(gl, &self.vertex_data.arrays(gl, program, end, instances)?, &|| {
            if captures {
                gl.begin_transform_feedback(mode);
            }
            draw(gl, mode, [first, count], is_instanced.then_some(instances));
            if captures {
                gl.end_transform_feedback();
            }
        })
    }

    pub(super) fn draw_rect(&mut self, words: &[&str], is_instanced: bool) -> Result {
        let (in_pixels, words) = flag(words, "ortho");
        let instances = is_instanced.then(|| integers(words).map(|[count]| count)).transpose()?;
        let words = &words[usize::from(is_instanced)..];
        let (textured, words) = flag(words, "tex");
        let mut rect = floats(words)?;
        if in_pixels {
            let ([x, y, w, h], [width, height]) =
                (rect, self.framebuffers.draw.size.map(|size| size as f32));
            rect =
                [2.0 * x / width - 1.0, 2.0 * y / height - 1.0, 2.0 * w / width, 2.0 * h / height];
        }
        let (gl, program) = (self.gl, self.program()?);
        // As in piglit, `piglit_vertex` decides for both.
        let is_generic = !gl.is_desktop() || gl.attribute(program, "piglit_vertex").is_some();
        let mut arrays = vec![(Some(Conventional::Vertex), corners(0, rect))];
        if textured {
            arrays.push((Some(Conventional::MultiTexCoord(0)), corners(1, floats(&words[4..])?)));
        }
        for (conventional, _) in arrays.iter_mut().filter(|_| is_generic) {
            *conventional = None;
        }
        with_arrays(gl, &arrays, &|| draw(gl, glow::TRIANGLE_STRIP, [0, 4], instances))
    }
}

/// Each column feeds its conventional attribute, or else its location.
fn with_arrays(gl: &Gl, arrays: &[(Option<Conventional>, Column)], draw: &dyn Fn()) -> Result {
    let [(conventional, column), rest @ ..] = arrays else {
        draw();
        return Ok(());
    };
    let mut drawn = Ok(());
    let mut go_on = || drawn = with_arrays(gl, rest, draw);
    match *conventional {
        Some(attribute) => {
            let values = bytemuck::cast_slice(&column.words);
            gl.with_conventional(attribute, column.components, values, go_on)?
        }
        None => gl.with_columns(std::slice::from_ref(column), &mut go_on)?,
    }
    drawn
}

fn draw(gl: &Gl, mode: u32, [first, count]: [i32; 2], instances: Option<i32>) {
    match instances {
        Some(instances) => gl.draw_arrays_instanced(mode, first, count, instances),
        None => gl.draw_arrays(mode, first, count),
    }
}

fn corners(location: u32, [x, y, width, height]: [f32; 4]) -> Column {
    let (right, top) = (x + width, y + height);
    let values = vec![x, y, right, y, x, top, right, top];
    Column::from(&Array { location, components: 2, values })
}
