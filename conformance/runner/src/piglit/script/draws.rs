//! The `draw` commands.

use tilepipe_client::{Array, Column, Gl};

use super::{Script, flag};
use crate::outcome::Result;
use crate::piglit::raw;
use crate::value::{floats, integers};

impl Script<'_> {
    pub(super) fn draw_arrays(&mut self, words: &[&str], captures: bool) -> Result {
        let (is_instanced, [mode, numbers @ ..]) = flag(words, "instanced") else {
            return Err("expected `draw arrays [instanced] MODE FIRST COUNT [INSTANCES]`".into());
        };
        let ([first, count], program) = (integers(numbers)?, self.prepare_draw()?);
        let [instances] = if is_instanced { integers(&numbers[2..])? } else { [1] };
        if count < 1 {
            return Err("a draw needs at least one vertex".into());
        }
        let (gl, mode, end) = (self.gl, raw::enumerant(mode)?, first.saturating_add(count));
        gl.with_columns(&self.vertex_data.columns(gl, program, end, instances)?, || {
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
        let mut arrays = vec![corners(0, rect)];
        if textured {
            arrays.push(corners(1, floats(&words[4..])?));
        }
        self.prepare_draw()?;
        self.gl.with_columns(&arrays, || draw(self.gl, glow::TRIANGLE_STRIP, [0, 4], instances))
    }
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
