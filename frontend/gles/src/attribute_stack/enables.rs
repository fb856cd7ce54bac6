//! `GL_ENABLE_BIT`, which takes a little from most other groups.

use crate::{
    Context, draw::Dirty, error::Result, gl, texture::TextureEnables, vertex_array::TEXTURE_COORDS,
};

const SINGLE: [u32; 20] = [
    gl::ALPHA_TEST,
    gl::AUTO_NORMAL,
    gl::COLOR_LOGIC_OP,
    gl::COLOR_MATERIAL,
    gl::COLOR_SUM,
    gl::FOG,
    gl::INDEX_LOGIC_OP,
    gl::LIGHTING,
    gl::LINE_SMOOTH,
    gl::LINE_STIPPLE,
    gl::NORMALIZE,
    gl::POINT_SMOOTH,
    gl::POINT_SPRITE,
    gl::POLYGON_OFFSET_LINE,
    gl::POLYGON_OFFSET_POINT,
    gl::POLYGON_SMOOTH,
    gl::POLYGON_STIPPLE,
    gl::RESCALE_NORMAL,
    gl::VERTEX_PROGRAM_POINT_SIZE,
    gl::VERTEX_PROGRAM_TWO_SIDE,
];

/// Each capability, with the texture unit on which to ask for it.
fn capabilities() -> impl Iterator<Item = (usize, u32)> {
    let of_context = (SINGLE.into_iter())
        .chain(gl::LIGHT0..=gl::LIGHT7)
        .chain(gl::CLIP_PLANE0..gl::CLIP_PLANE0 + 8)
        .chain(gl::MAP1_COLOR_4..=gl::MAP1_VERTEX_4)
        .chain(gl::MAP2_COLOR_4..=gl::MAP2_VERTEX_4);
    let of_unit = |unit| (gl::TEXTURE_GEN_S..=gl::TEXTURE_GEN_Q).map(move |name| (unit, name));
    of_context.map(|name| (0, name)).chain((0..TEXTURE_COORDS).flat_map(of_unit))
}

/// The capabilities that OpenGL ES lacks. The others are saved with the rest of its state.
pub(super) struct SavedEnables {
    textures: TextureEnables,
    /// A bit for each of [`capabilities`].
    others: u128,
}

impl Context {
    fn on_unit<T>(&mut self, unit: usize, action: impl FnOnce(&mut Self) -> T) -> T {
        let active = std::mem::replace(&mut self.units.active, unit);
        let result = action(self);
        self.units.active = active;
        result
    }

    pub(super) fn save_enables(&mut self) -> SavedEnables {
        let bits = capabilities().enumerate().map(|(bit, (unit, name))| {
            u128::from(self.on_unit(unit, |context| context.is_enabled(name)) == Ok(true)) << bit
        });
        SavedEnables { others: bits.sum(), textures: self.units.enabled }
    }

    pub(super) fn restore_enables(&mut self, saved: &SavedEnables) -> Result {
        self.units.enabled = saved.textures;
        self.dirty |= Dirty::SHADER_KEY;
        capabilities().enumerate().try_for_each(|(bit, (unit, name))| {
            self.on_unit(unit, |context| context.set_enabled(name, saved.others >> bit & 1 != 0))
        })
    }
}
