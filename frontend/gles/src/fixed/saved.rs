//! The fixed functions' part of `glPushAttrib`. Their part of `GL_ENABLE_BIT` goes through
//! `glEnable`, like any other.

use super::{
    KEY_AND_VALUES, environment::Environment, fog::Fog, light::Lighting, lowered::ColorBuffer,
    points::Points, texgen::Generators, transform::Transform,
};
use crate::{
    Context, draw::Dirty, evaluator::EvaluatorSettings, gl, texture::UNITS,
    vertex_array::TEXTURE_COORDS,
};

pub(crate) struct SavedFixed {
    transform: Option<Transform>,
    lighting: Option<Lighting>,
    texturing: Option<([Generators; TEXTURE_COORDS], [Environment; UNITS])>,
    fog: Option<Fog>,
    points: Option<Points>,
    color_buffer: Option<ColorBuffer>,
    evaluators: Option<EvaluatorSettings>,
}

/// Puts back a group if it was saved, and gives `dirty` then.
fn restore<T>(place: &mut T, saved: Option<T>, dirty: Dirty) -> Dirty {
    let Some(saved) = saved else { return Dirty::empty() };
    *place = saved;
    dirty
}

impl Context {
    pub(crate) fn save_fixed(&mut self, mask: u32) -> SavedFixed {
        self.settle_materials();
        let (fixed, has) = (&self.fixed, |bit| mask & bit != 0);
        SavedFixed {
            transform: has(gl::TRANSFORM_BIT).then(|| fixed.transform.clone()),
            lighting: has(gl::LIGHTING_BIT).then(|| fixed.lighting.clone()),
            texturing: has(gl::TEXTURE_BIT).then_some((fixed.generators, fixed.environments)),
            fog: has(gl::FOG_BIT).then(|| fixed.fog.clone()),
            points: has(gl::POINT_BIT).then(|| fixed.points.clone()),
            color_buffer: has(gl::COLOR_BUFFER_BIT).then(|| fixed.color_buffer.clone()),
            evaluators: has(gl::EVAL_BIT).then(|| self.evaluators.settings.clone()),
        }
    }

    pub(crate) fn restore_fixed(&mut self, saved: SavedFixed) {
        let (fixed, (generators, environments)) = (&mut self.fixed, saved.texturing.unzip());
        let is_sized_by_shader = fixed.points.is_sized_by_shader;
        self.dirty |= restore(&mut fixed.transform, saved.transform, KEY_AND_VALUES)
            | restore(&mut fixed.lighting, saved.lighting, KEY_AND_VALUES)
            | restore(&mut fixed.generators, generators, KEY_AND_VALUES)
            | restore(&mut fixed.environments, environments, KEY_AND_VALUES)
            | restore(&mut fixed.fog, saved.fog, KEY_AND_VALUES)
            | restore(&mut fixed.points, saved.points, KEY_AND_VALUES)
            | restore(&mut fixed.color_buffer, saved.color_buffer, KEY_AND_VALUES | Dirty::BLEND)
            | restore(&mut self.evaluators.settings, saved.evaluators, Dirty::empty());
        fixed.points.is_sized_by_shader = is_sized_by_shader;
    }
}
