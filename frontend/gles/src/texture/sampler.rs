//! How textures are filtered: the state that a texture has, and that a sampler object replaces.

use tilepipe_pipe::{CompareFunc, Filter, Sampler, Wrap};

use super::{TexTarget, TexelFormat, UNITS};
use crate::{
    Context, Version,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_PARAMETER, Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    gl,
    names::Shared,
    query::Value,
    state::GlEnum,
};

const MIN_FILTERS: [(u32, Filter, Option<Filter>); 6] = [
    (gl::NEAREST, Filter::Nearest, None),
    (gl::LINEAR, Filter::Linear, None),
    (gl::NEAREST_MIPMAP_NEAREST, Filter::Nearest, Some(Filter::Nearest)),
    (gl::LINEAR_MIPMAP_NEAREST, Filter::Linear, Some(Filter::Nearest)),
    (gl::NEAREST_MIPMAP_LINEAR, Filter::Nearest, Some(Filter::Linear)),
    (gl::LINEAR_MIPMAP_LINEAR, Filter::Linear, Some(Filter::Linear)),
];

/// `GL_MAX_TEXTURE_LOD_BIAS`. A shader's bias may be greater, and then passes every level.
pub(super) const MAX_LOD_BIAS: f32 = 16.0;

/// The state of a sampler object, which each texture has too.
#[derive(Clone, Copy)]
pub(crate) struct SamplerObject {
    wrap: [Wrap; 3],
    min: Filter,
    mag: Filter,
    pub(super) mip: Option<Filter>,
    lod_range: [f32; 2],
    max_anisotropy: f32,
    pub(super) compares: bool,
    compare_func: CompareFunc,
    pub(super) lod_bias: f32,
    pub(super) border: [f32; 4],
}

impl Default for SamplerObject {
    fn default() -> Self {
        Self {
            wrap: [Wrap::Repeat; 3],
            min: Filter::Nearest,
            mag: Filter::Linear,
            mip: Some(Filter::Linear),
            lod_range: [-1000.0, 1000.0],
            max_anisotropy: 1.0,
            compares: false,
            compare_func: CompareFunc::LessEqual,
            lod_bias: 0.0,
            border: [0.0; 4],
        }
    }
}

impl SamplerObject {
    /// That of a new texture.
    pub(super) fn initial(target: TexTarget) -> Self {
        if target != TexTarget::Rectangle {
            return Self::default();
        }
        Self { wrap: [Wrap::ClampToEdge; 3], min: Filter::Linear, mip: None, ..Self::default() }
    }

    /// Whether any filter mixes texels.
    pub(super) fn mixes(&self) -> bool {
        [Some(self.min), Some(self.mag), self.mip].contains(&Some(Filter::Linear))
    }

    /// The wrap modes, with a border only where a filter can reach it.
    fn effective_wrap(&self, target: TexTarget) -> [Wrap; 3] {
        let is_nearest = [self.min, self.mag] == [Filter::Nearest; 2];
        std::array::from_fn(|axis| match self.wrap[axis] {
            Wrap::Clamp if is_nearest => Wrap::ClampToEdge,
            wrap if wrap.has_border() && axis >= target.dimensions() => Wrap::ClampToEdge,
            wrap => wrap,
        })
    }

    /// A shadow sampler always compares, as it is undefined in the other mode.
    pub(super) fn to_pipe(
        self,
        (target, format): (TexTarget, TexelFormat),
        is_shadow: bool,
        unit_bias: f32,
        version: Version,
    ) -> Sampler {
        let fixed = |levels: f32| (levels * 256.0).round() as i16;
        let wrap = self.effective_wrap(target);
        let has_border = wrap.into_iter().any(Wrap::has_border);
        Sampler {
            wrap,
            min: self.min,
            mag: self.mag,
            mip: self.mip,
            compare: is_shadow.then_some(self.compare_func),
            lod_range: self.lod_range.map(fixed),
            max_anisotropy: (self.max_anisotropy as u8).min(Sampler::MAX_ANISOTROPY),
            seamless: version == Version::Es3,
            switches_at_zero: version != Version::Es2,
            lod_bias: fixed((self.lod_bias + unit_bias).clamp(-MAX_LOD_BIAS, MAX_LOD_BIAS)),
            border: if has_border { format.border(self.border).map(f32::to_bits) } else { [0; 4] },
            adds_srgb_curve: format.sampled() != format.stored,
        }
    }
}

/// A parameter's value as an integer, however it was given.
pub(super) fn whole(value: f64) -> i32 {
    value.round() as i32
}

impl Context {
    pub(super) fn has_anisotropy(&self) -> bool {
        self.offers("GL_EXT_texture_filter_anisotropic")
    }

    fn wrap_mode(&self, name: u32) -> Result<Wrap> {
        let wrap = Wrap::from_gl(name)?;
        invalid_enum("OpenGL ES has no borders").unless(self.is_desktop() || !wrap.has_border())?;
        Ok(wrap)
    }

    pub(super) fn set_sampler_state(
        &self,
        sampler: &mut SamplerObject,
        name: u32,
        value: f64,
    ) -> Result {
        let enumerant = whole(value) as u32;
        match name {
            gl::TEXTURE_WRAP_S => sampler.wrap[0] = self.wrap_mode(enumerant)?,
            gl::TEXTURE_WRAP_T => sampler.wrap[1] = self.wrap_mode(enumerant)?,
            gl::TEXTURE_WRAP_R => sampler.wrap[2] = self.wrap_mode(enumerant)?,
            gl::TEXTURE_MAG_FILTER => sampler.mag = Filter::from_gl(enumerant)?,
            gl::TEXTURE_MIN_FILTER => {
                let filter = MIN_FILTERS.into_iter().find(|filter| filter.0 == enumerant);
                (_, sampler.min, sampler.mip) = filter.ok_or(invalid_enum("unknown filter"))?;
            }
            gl::TEXTURE_MAX_ANISOTROPY_EXT if self.has_anisotropy() => {
                invalid_value("the anisotropy is less than 1").unless(value >= 1.0)?;
                sampler.max_anisotropy = value.min(Sampler::MAX_ANISOTROPY.into()) as f32;
            }
            _ if !self.has_es3() => return Err(BAD_PARAMETER),
            gl::TEXTURE_MIN_LOD => sampler.lod_range[0] = value as f32,
            gl::TEXTURE_MAX_LOD => sampler.lod_range[1] = value as f32,
            gl::TEXTURE_COMPARE_FUNC => sampler.compare_func = CompareFunc::from_gl(enumerant)?,
            gl::TEXTURE_COMPARE_MODE => {
                invalid_enum("unknown mode of comparison")
                    .unless(matches!(enumerant, gl::NONE | gl::COMPARE_REF_TO_TEXTURE))?;
                sampler.compares = enumerant != gl::NONE;
            }
            _ => return Err(BAD_PARAMETER),
        }
        Ok(())
    }

    pub(super) fn sampler_state(&self, sampler: &SamplerObject, name: u32) -> Result<Value> {
        Ok(match name {
            gl::TEXTURE_WRAP_S => sampler.wrap[0].to_gl().into(),
            gl::TEXTURE_WRAP_T => sampler.wrap[1].to_gl().into(),
            gl::TEXTURE_WRAP_R => sampler.wrap[2].to_gl().into(),
            gl::TEXTURE_MAG_FILTER => sampler.mag.to_gl().into(),
            gl::TEXTURE_MIN_FILTER => MIN_FILTERS
                .into_iter()
                .find(|&(_, min, mip)| (min, mip) == (sampler.min, sampler.mip))
                .map_or(gl::NONE, |filter| filter.0)
                .into(),
            gl::TEXTURE_MAX_ANISOTROPY_EXT if self.has_anisotropy() => {
                Value::numbers([sampler.max_anisotropy])
            }
            _ if !self.has_es3() => return Err(BAD_PARAMETER),
            gl::TEXTURE_MIN_LOD => Value::numbers([sampler.lod_range[0]]),
            gl::TEXTURE_MAX_LOD => Value::numbers([sampler.lod_range[1]]),
            gl::TEXTURE_COMPARE_FUNC => sampler.compare_func.to_gl().into(),
            gl::TEXTURE_COMPARE_MODE if sampler.compares => gl::COMPARE_REF_TO_TEXTURE.into(),
            gl::TEXTURE_COMPARE_MODE => gl::NONE.into(),
            _ => return Err(BAD_PARAMETER),
        })
    }

    fn sampler(&self, name: u32) -> Result<Shared<SamplerObject>> {
        self.shared.samplers.lock().get(name).cloned().ok_or(invalid_operation("no such sampler"))
    }

    /// Unlike other objects, a sampler exists as soon as it has a name.
    pub(crate) fn gen_samplers(&mut self, count: i32, names: Out<u32>) -> Result {
        let count: usize = unsigned(count)?;
        if !names.is_null() {
            let mut samplers = self.shared.samplers.lock();
            names.fill((0..count).map(|_| {
                let name = samplers.reserve();
                samplers.bind(name);
                name
            }));
        }
        Ok(())
    }

    pub(crate) fn delete_samplers(&mut self, count: i32, names: In<u32>) -> Result {
        let deleted = self.shared.samplers.lock().delete(count, names)?;
        for sampler in deleted {
            for binding in &mut self.units.samplers {
                sampler.unbind_from(binding);
            }
        }
        self.dirty |= Dirty::TEXTURES;
        Ok(())
    }

    pub(crate) fn is_sampler(&mut self, name: u32) -> bool {
        self.sampler(name).is_ok()
    }

    pub(crate) fn bind_sampler(&mut self, unit: u32, name: u32) -> Result {
        invalid_value("there is no such texture unit").unless((unit as usize) < UNITS)?;
        self.units.samplers[unit as usize] = (name != 0).then(|| self.sampler(name)).transpose()?;
        self.dirty |= Dirty::TEXTURES;
        Ok(())
    }

    fn set_sampler_parameter(&mut self, sampler: u32, name: u32, value: f64) -> Result {
        self.set_sampler_state(&mut self.sampler(sampler)?.lock(), name, value)?;
        self.dirty |= Dirty::TEXTURES;
        Ok(())
    }

    pub(crate) fn sampler_parameteri(&mut self, sampler: u32, name: u32, value: i32) -> Result {
        self.set_sampler_parameter(sampler, name, value.into())
    }

    pub(crate) fn sampler_parameterf(&mut self, sampler: u32, name: u32, value: f32) -> Result {
        self.set_sampler_parameter(sampler, name, value.into())
    }

    pub(crate) fn sampler_parameteriv(
        &mut self,
        sampler: u32,
        name: u32,
        value: In<i32>,
    ) -> Result {
        self.sampler_parameteri(sampler, name, value.get(0).unwrap_or_default())
    }

    pub(crate) fn sampler_parameterfv(
        &mut self,
        sampler: u32,
        name: u32,
        value: In<f32>,
    ) -> Result {
        self.sampler_parameterf(sampler, name, value.get(0).unwrap_or_default())
    }

    pub(crate) fn get_sampler_parameterfv(
        &mut self,
        sampler: u32,
        name: u32,
        out: Out<f32>,
    ) -> Result {
        self.sampler_state(&self.sampler(sampler)?.lock(), name)
            .map(|value| value.write_floats(out))
    }

    pub(crate) fn get_sampler_parameteriv(
        &mut self,
        sampler: u32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        self.sampler_state(&self.sampler(sampler)?.lock(), name)
            .map(|value| value.write_integers(out))
    }
}
