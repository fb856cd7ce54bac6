//! What `glPushAttrib` keeps of textures.

use super::{SamplerObject, TexTarget, Texture, UNITS, enables::TextureEnables};
use crate::{Context, draw::Dirty, names::Shared};

/// All that `glTexParameter*` sets.
#[derive(Clone, Copy)]
struct Parameters {
    sampler: SamplerObject,
    levels: [u32; 2],
    depth_mode: u32,
    generates_mipmap: bool,
    priority: f32,
}

impl Parameters {
    fn of(texture: &Texture) -> Self {
        let &Texture {
            sampler, base_level, max_level, depth_mode, generates_mipmap, priority, ..
        } = texture;
        Self { sampler, levels: [base_level, max_level], depth_mode, generates_mipmap, priority }
    }

    fn apply(self, texture: &mut Texture) {
        texture.sampler = self.sampler;
        [texture.base_level, texture.max_level] = self.levels;
        texture.depth_mode = self.depth_mode;
        texture.generates_mipmap = self.generates_mipmap;
        texture.priority = self.priority;
    }
}

/// `GL_TEXTURE_BIT`, less the environments and the generation of coordinates.
#[derive(Clone)]
pub(crate) struct SavedTextures {
    active: usize,
    enabled: TextureEnables,
    lod_bias: [f32; UNITS],
    defaults: [Parameters; TexTarget::ALL.len()],
    /// Each with its unit.
    bound: Vec<(usize, Shared<Texture>, Parameters)>,
}

impl Context {
    pub(crate) fn saved_textures(&self) -> SavedTextures {
        let units = &self.units;
        let bound = units.bound.iter().enumerate().flat_map(|(unit, textures)| {
            textures.iter().flatten().map(move |it| (unit, it.clone(), Parameters::of(&it.lock())))
        });
        SavedTextures {
            active: units.active,
            enabled: units.enabled,
            lod_bias: units.lod_bias,
            defaults: units.defaults.each_ref().map(|texture| Parameters::of(&texture.lock())),
            bound: bound.collect(),
        }
    }

    /// Texture 0 takes the place of one that has been deleted meanwhile.
    pub(crate) fn restore_textures(&mut self, saved: &SavedTextures) {
        let units = &mut self.units;
        (units.active, units.enabled, units.lod_bias) =
            (saved.active, saved.enabled, saved.lod_bias);
        for (texture, parameters) in units.defaults.iter().zip(saved.defaults) {
            parameters.apply(&mut texture.lock());
        }
        units.bound = Default::default();
        for (unit, texture, parameters) in &saved.bound {
            if self.shared.textures.lock().get(texture.name()) == Some(texture) {
                let mut state = texture.lock();
                parameters.apply(&mut state);
                units.bound[*unit][state.target as usize] = Some(texture.clone());
            }
        }
        self.dirty |= Dirty::TEXTURES | Dirty::SHADER_KEY;
    }
}
