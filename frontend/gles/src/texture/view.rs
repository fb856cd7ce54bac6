//! What a shader's sampler reads from a texture unit.

use tilepipe_pipe::{
    Channel, Format, Sampler, SamplerView, TextureDesc, TextureKind,
    ir::{ReturnType, SamplerType},
};

use super::{SamplerObject, TexTarget, TexelFormat, Texture, format::base_swizzle, return_type};
use crate::{Context, Version, device::Driver, error::Result, resource::Surface};

impl Texture {
    /// The format's swizzle, and then the application's.
    fn whole_swizzle(&self, format: TexelFormat) -> [Channel; 4] {
        let own = match format.is_depth() && !format.is_sized {
            true => base_swizzle(self.depth_mode),
            false => format.swizzle(),
        };
        self.swizzle.map(|channel| match channel {
            Channel::Red => own[0],
            Channel::Green => own[1],
            Channel::Blue => own[2],
            Channel::Alpha => own[3],
            Channel::Zero | Channel::One => channel,
        })
    }
}

/// Integers are never mixed, and sized depths only once they are compared.
fn can_filter(sampler: &SamplerObject, format: TexelFormat) -> bool {
    let is_raw_depth = format.is_depth() && format.is_sized && !sampler.compares;
    !sampler.mixes() || format.stored.info().is_filterable && !is_raw_depth
}

impl Context {
    /// A texture that is incomplete, or holds other numbers than the shader expects, reads as
    /// (0, 0, 0, 1).
    pub(crate) fn unit_view(
        &self,
        driver: &mut Driver,
        binding: (usize, TexTarget),
        wanted: SamplerType,
    ) -> Result<Option<SamplerView>> {
        let view = self.complete_view(driver, binding, wanted)?;
        if view.is_some() || wanted.returns == ReturnType::Float {
            return Ok(view);
        }
        // Without a view the 1 would be a float.
        let kind = TextureKind::of(wanted.target);
        let blank = &mut self.units.blank_integers.borrow_mut()[kind as usize];
        let layers = kind.fixed_layers().unwrap_or(1);
        let shape = TextureDesc { kind, layers, ..TextureDesc::flat(Format::R8ui, 1, 1) };
        let texture = match blank {
            Some(blank) => blank.storage.id,
            None => blank.insert(driver.create_texture(shape)?).storage.id,
        };
        Ok(Some(SamplerView::new(texture, Sampler::default())))
    }

    fn complete_view(
        &self,
        driver: &mut Driver,
        (unit, target): (usize, TexTarget),
        wanted: SamplerType,
    ) -> Result<Option<SamplerView>> {
        let mut texture = self.units.get(unit, target).lock();
        self.resolve_for_use(driver, texture.surfaces());
        let sampler = self.units.samplers[unit].as_ref().map_or(texture.sampler, |it| *it.lock());
        let Some((base, mipmap)) = texture.base() else { return Ok(None) };
        let format = base.format;
        if return_type(format.stored) != wanted.returns || !can_filter(&sampler, format) {
            return Ok(None);
        }
        // `textureSize` sees the levels even if no filter does.
        let is_mipmap = sampler.mip.is_some()
            || self.version == Version::Es3 && texture.is_complete(base, mipmap);
        let levels = if is_mipmap { mipmap } else { mipmap.first_alone() };
        if !texture.is_complete(base, levels) {
            return Ok(None);
        }
        let first_and_storage =
            |home: &Surface| (home.level, home.storage.id, home.storage.desc.levels);
        let (first, id, stored_levels) = match texture.gathered_home(levels) {
            Some(home) if texture.siblings.is_empty() => first_and_storage(home),
            _ => {
                let base = base.clone();
                let (home, has_copies) = texture.gather(driver, &base, levels, levels.count)?;
                self.units.has_copies.update(|had| had || has_copies);
                first_and_storage(&home)
            }
        };
        let hides_levels = first > 0 || self.has_es3() && levels.count < stored_levels;
        let is_shadow = wanted.target.reference_axis().is_some() && format.is_depth();
        Ok(Some(SamplerView {
            texture: id,
            levels: match hides_levels {
                true => [first, first + levels.count - 1],
                false => SamplerView::ALL_LEVELS,
            },
            swizzle: texture.whole_swizzle(format),
            sampler: sampler.to_pipe(
                (target, format),
                is_shadow,
                self.units.lod_bias[unit],
                self.version,
            ),
        }))
    }
}
