//! The fixed vertex and fragment functions of OpenGL 2.1, as generated shaders.
//!
//! The state falls into two parts. What decides the shaders' code goes into a [`VertexKey`] and a
//! [`FragmentKey`], and the rest reaches them as [`BuiltIn`] uniforms. State that also applies to an
//! application's shaders, such as the alpha test, is [`lowered`] by the linker.

mod arguments;
mod built_in;
mod environment;
mod fog;
mod fragment;
mod light;
mod lowered;
mod material;
mod matrix;
mod points;
mod query;
mod saved;
mod texgen;
mod transform;
mod vertex;
mod writer;

pub(crate) use arguments::value_count;
pub(crate) use built_in::BuiltIn;
pub(crate) use fragment::{FragmentKey, sampler_unit};
pub(crate) use saved::SavedFixed;
pub(crate) use vertex::VertexKey;

use crate::{Context, draw::Dirty, gl, texture::UNITS, vertex_array::TEXTURE_COORDS};

const LIGHTS: usize = 8;
const CLIP_PLANES: usize = 8;

/// For a change that alters both the shaders and their uniforms.
const KEY_AND_VALUES: Dirty = Dirty::SHADER_KEY.union(Dirty::BUILT_INS);

#[derive(Default)]
pub(crate) struct FixedFunction {
    matrices: matrix::Matrices,
    transform: transform::Transform,
    lighting: light::Lighting,
    generators: [texgen::Generators; TEXTURE_COORDS],
    environments: [environment::Environment; UNITS],
    fog: fog::Fog,
    pub points: points::Points,
    color_buffer: lowered::ColorBuffer,
    /// `GL_VERTEX_PROGRAM_TWO_SIDE`.
    shader_is_two_sided: bool,
}

bitflags::bitflags! {
    /// The conventional varyings that a fragment stage reads.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Varyings: u16 {
        const TEXTURE_COORDS = (1 << TEXTURE_COORDS) - 1;
        const COLOR = 1 << 8;
        const SECONDARY_COLOR = 1 << 9;
        const FOG = 1 << 10;
    }
}

impl Varyings {
    pub const fn texture_coord(unit: usize) -> Self {
        Self::from_bits_retain(1 << unit)
    }
}

/// What a draw's own vertices let the shaders leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DrawTraits {
    pub is_points: bool,
    /// A bit for each set of texture coordinates whose `q` may not be 1.
    pub projective: u8,
}

/// A bit for each flag, from the lowest.
fn bit_set(flags: impl DoubleEndedIterator<Item = bool>) -> u8 {
    flags.rfold(0, |set, flag| set << 1 | u8::from(flag))
}

/// Assigns `value`, and gives `dirty` only if that is a change: programs repeat themselves a lot.
#[must_use]
fn change<T: PartialEq>(place: &mut T, value: T, dirty: Dirty) -> Dirty {
    if *place == value {
        return Dirty::empty();
    }
    *place = value;
    dirty
}

/// The position of `name` among `count` consecutive enumerants.
fn index_from(first: u32, count: usize, name: u32) -> Option<usize> {
    Some(name.wrapping_sub(first) as usize).filter(|&index| index < count)
}

impl Context {
    pub(crate) fn fixed_switch(&mut self, capability: u32) -> Option<(&mut bool, Dirty)> {
        if capability == gl::COLOR_MATERIAL {
            self.settle_materials();
        }
        let fixed = &mut self.fixed;
        if let Some(light) = index_from(gl::LIGHT0, LIGHTS, capability) {
            return Some((&mut fixed.lighting.lights[light].is_enabled, KEY_AND_VALUES));
        }
        if let Some(plane) = index_from(gl::CLIP_PLANE0, CLIP_PLANES, capability) {
            return Some((&mut fixed.transform.clips[plane], Dirty::SHADER_KEY));
        }
        if let Some(coordinate) = index_from(gl::TEXTURE_GEN_S, 4, capability) {
            let generators = fixed.generators.get_mut(self.units.active)?;
            return Some((&mut generators.0[coordinate].is_enabled, Dirty::SHADER_KEY));
        }
        let flag = match capability {
            gl::COLOR_MATERIAL => return Some((&mut fixed.lighting.tracks_color, KEY_AND_VALUES)),
            gl::INDEX_LOGIC_OP => {
                return Some((&mut fixed.color_buffer.has_index_logic_op, Dirty::empty()));
            }
            gl::COLOR_LOGIC_OP => {
                let dirty = Dirty::SHADER_KEY | Dirty::BLEND;
                return Some((&mut fixed.color_buffer.has_logic_op, dirty));
            }
            gl::ALPHA_TEST => &mut fixed.color_buffer.has_alpha_test,
            gl::LIGHTING => &mut fixed.lighting.is_enabled,
            gl::NORMALIZE => &mut fixed.transform.normalizes,
            gl::RESCALE_NORMAL => &mut fixed.transform.rescales,
            gl::FOG => &mut fixed.fog.is_enabled,
            gl::COLOR_SUM => &mut fixed.fog.sums_colors,
            gl::POINT_SMOOTH => &mut fixed.points.is_smooth,
            gl::POINT_SPRITE => &mut fixed.points.is_sprite,
            gl::VERTEX_PROGRAM_POINT_SIZE => &mut fixed.points.is_sized_by_shader,
            gl::VERTEX_PROGRAM_TWO_SIDE => &mut fixed.shader_is_two_sided,
            _ => return None,
        };
        Some((flag, Dirty::SHADER_KEY))
    }
}
